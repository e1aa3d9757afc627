# A cosmological box, from a power spectrum to z = 0. power.csv has P(k) at each output.
#
#   pmsim -c config/lcdm.yaml
model: cosmological
particles: 128^3
seed: 1
cosmology:
  omega_matter: 0.31  # Dark energy makes up the rest, unless omega_lambda is given.
  hubble: 0.677
  # power_spectrum: camb_matterpower.dat  # Without one, the Eisenstein-Hu fit, shaped by:
  # omega_baryon: 0.049
  # spectral_index: 0.965
  sigma8: auto  # A table's own, or 0.81.
  start_redshift: 49
gravity:
  box: 256    # Mpc/h.
  mesh: auto  # Two cells to a particle along each axis.
time:
  steps: auto  # 40 for cells of 1 Mpc/h or more.
  final_redshift: 0
output:
  redshifts: [2, 1, 0]
