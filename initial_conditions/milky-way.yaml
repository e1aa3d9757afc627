# A galaxy like the Milky Way before its bar formed, with every component live.
#
#   pmsim ic initial_conditions/milky-way.yaml -o milky-way.hdf5
units: galactic  # kpc, 1e10 Msun and km/s. Any number may also carry a unit of its own.
disc:
  particles: 1e6
  mass: 5e10 Msun
  scale_length: 2.8 kpc
  scale_height: 500 pc  # The density falls as sech^2(z / scale_height).
  toomre_q: 1.2
bulge:
  profile: hernquist
  particles: 1e5
  mass: 5e9 Msun
  scale_radius: 0.8 kpc
halo:
  profile: nfw
  particles: 2e6
  mass: 1e12 Msun  # Within `concentration` scale radii, were it not to fade out there.
  scale_radius: 20 kpc
  concentration: 10
