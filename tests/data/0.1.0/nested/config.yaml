# The settings of this run, as pmsim resolved them.
# To repeat it: pmsim -c config.yaml -o NEW_FOLDER
input: ""
model: "plummer"
particles: 200
seed: auto
columns: none
units: auto
device: cpu
threads: 2
external: auto
cosmology:
  omega_matter: auto
  omega_lambda: auto
  omega_baryon: auto
  hubble: auto
  w0: auto
  wa: auto
  power_spectrum: ""
  table_redshift: auto
  spectral_index: auto
  sigma8: auto
  start_redshift: auto
  lpt_order: auto
  fixed: auto
  paired: auto
gravity:
  method: pm
  kernel: fused
  block_size: 128
  mesh: [64, 64, 64]
  boundary: isolated
  box: auto
  centre: auto
  assignment: tsc
  gradient_order: 4
  green: auto
  softening: 0.15
  levels: auto
  refine_above: 0.12
  patch_cells: 134217728
  precision: single
time:
  dt: 0.1
  dt_factor: 1
  end: auto
  steps: 4
  final_redshift: auto
  spacing: auto
  integrator: auto
  wall_limit: none
output:
  directory: "."
  every: 0.2
  times: none
  redshifts: none
  power: false
  fields: none
  frames_every: none
  image_width: auto
  structure: false
  diagnostics_every: 2
  timings: false
