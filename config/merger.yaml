# Two galaxies pass, throw out tails and merge.
#
#   pmsim -c config/merger.yaml
model: ../initial_conditions/merger.yaml
gravity:
  mesh: [384, 384, 256]
  box: 200 kpc
time:
  dt: 1 Myr
  end: 1.5 Gyr
output:
  every: 250 Myr
  frames_every: 10 Myr
  image_width: 160 kpc
