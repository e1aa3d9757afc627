# The settings of this run, as pmsim resolved them.
# To repeat it: pmsim -c config.yaml -o NEW_FOLDER
input: ""
model: "plummer"
particles: 64
seed: auto
columns: none
units: auto
device: cpu
threads: 2
external: [{type: plummer, mass: 1, scale_radius: 2, centre: [0, 0, 0]}]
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
  method: direct
  kernel: symmetric
  block_size: 32
  mesh: auto
  boundary: isolated
  box: auto
  centre: auto
  assignment: auto
  gradient_order: auto
  green: auto
  softening: 0
  levels: auto
  refine_above: auto
  patch_cells: auto
  precision: double
time:
  dt: auto
  dt_factor: 1
  end: 0.2
  steps: auto
  final_redshift: auto
  spacing: auto
  integrator: auto
  wall_limit: none
output:
  directory: "."
  every: 0.1
  times: none
  redshifts: none
  power: false
  fields: none
  frames_every: none
  image_width: auto
  structure: false
  diagnostics_every: 25
  timings: false
