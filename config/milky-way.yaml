# A bar forms in a Milky Way. diagnostics.csv follows its strength, a2, and its pattern_speed, in
# km/s/kpc.
#
#   pmsim -c config/milky-way.yaml
model: ../initial_conditions/milky-way.yaml
gravity:
  softening: 150 pc
time:
  dt: 0.5 Myr
  end: 3 Gyr
output:
  every: 500 Myr
  frames_every: 20 Myr
  image_width: 40 kpc
