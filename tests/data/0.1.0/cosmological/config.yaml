# The settings of this run, as pmsim resolved them.
# To repeat it: pmsim -c config.yaml -o NEW_FOLDER
input: ""
model: "cosmological"
particles: 216
seed: 1
columns: none
units: auto
device: cpu
threads: 2
external: auto
cosmology:
  omega_matter: 0.31
  omega_lambda: auto
  omega_baryon: 0.049
  hubble: 0.677
  w0: -0.9
  wa: 0
  power_spectrum: ""
  table_redshift: auto
  spectral_index: 0.965
  sigma8: 0.81
  start_redshift: 49
  lpt_order: 2
  fixed: false
  paired: false
gravity:
  method: pm
  kernel: fused
  block_size: 128
  mesh: [12, 12, 12]
  boundary: periodic
  box: 20
  centre: auto
  assignment: cic
  gradient_order: 4
  green: compensated
  softening: auto
  levels: auto
  refine_above: auto
  patch_cells: auto
  precision: single
time:
  dt: 0.245
  dt_factor: 1
  end: auto
  steps: auto
  final_redshift: 0
  spacing: a
  integrator: bullfrog
  wall_limit: none
output:
  directory: "."
  every: auto
  times: none
  redshifts: 1
  power: true
  fields: density
  frames_every: none
  image_width: auto
  structure: false
  diagnostics_every: 25
  timings: false
