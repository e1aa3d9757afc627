# Two like disc galaxies on a bound orbit. Both turn with it, so they throw out long tails.
#
#   pmsim ic initial_conditions/merger.yaml -o merger.hdf5
units: galactic
orbit:
  pericentre: 12 kpc
  eccentricity: 0.9
  separation: 60 kpc
galaxies:  # An entry may instead be `model: other.yaml`, or `file: snapshot.hdf5`.
  - inclination: 15  # Degrees about the x axis, and then `node` degrees about z.
    disc: &disc
      particles: 5e5
      mass: 4e10 Msun
      scale_length: 3 kpc
      scale_height: 800 pc
      toomre_q: 1.6
    bulge: &bulge
      profile: hernquist
      particles: 1e5
      mass: 1e10 Msun
      scale_radius: 1 kpc
    halo: &halo
      profile: hernquist
      particles: 5e5
      mass: 6e11 Msun
      scale_radius: 15 kpc
      truncation: 30 kpc
  - inclination: 55
    node: 30
    disc: *disc
    bulge: *bulge
    halo: *halo
