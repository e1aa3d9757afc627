# Two galaxies pass, throw out tails and merge.
#
#   pmsim -c config/merger.yaml
model: ../initial_conditions/merger.yaml
gravity:
  softening: 300 pc  # Each galaxy gets its own nest of meshes, until they meet.
time:
  dt: 1 Myr
  end: 1.5 Gyr
output:
  every: 250 Myr
  frames_every: 10 Myr
  image_width: 160 kpc
