# The settings of this run, as pmsim resolved them.
# To repeat it: pmsim -c config.yaml -o NEW_FOLDER
input: ""
model: "exp-disc"
particles: 256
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
  mesh: [32, 32, 32]
  boundary: periodic
  box: 6
  centre: auto
  assignment: cic
  gradient_order: 2
  green: discrete
  softening: auto
  levels: auto
  refine_above: auto
  patch_cells: auto
  precision: single
time:
  dt: 0.01
  dt_factor: 1
  end: auto
  steps: 4
  final_redshift: auto
  spacing: auto
  integrator: auto
  wall_limit: none
output:
  directory: "."
  every: 0.02
  times: none
  redshifts: none
  power: false
  fields: [acceleration, potential]
  frames_every: none
  image_width: auto
  structure: false
  diagnostics_every: 2
  timings: false
