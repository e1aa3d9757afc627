# A disc's stars as tracers in a fixed halo, disc and rotating bar.
#
#   pmsim -c config/barred-potential.yaml
model: ../initial_conditions/stable-disc.yaml  # Its rigid halo stays, and these are added.
particles: 100000
external:
  - {type: miyamoto_nagai, mass: 1.5e10 Msun, scale_length: 3.5 kpc, scale_height: 400 pc}
  - type: bar
    mass: 5e9 Msun
    half_length: 3.5 kpc
    scale_width: 500 pc
    scale_height: 600 pc
    pattern_speed: 40 km/s/kpc
gravity:
  method: none  # The particles do not pull on each other.
time:
  dt: 0.2 Myr
  end: 1 Gyr
