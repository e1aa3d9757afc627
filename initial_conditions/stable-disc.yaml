# A warm, light disc in a rigid halo. It keeps its shape, which makes it a test of a mesh, and a
# quiet stage for a perturber.
#
#   pmsim ic initial_conditions/stable-disc.yaml -o stable-disc.hdf5
units: galactic
quiet_start: true
disc:
  particles: 1e6
  mass: 2e10 Msun
  scale_length: 3 kpc
  scale_height: 600 pc
  toomre_q: 2
halo:
  profile: hernquist
  rigid: true  # An external potential, which the HDF5 file carries along.
  mass: 6e11 Msun
  scale_radius: 15 kpc
