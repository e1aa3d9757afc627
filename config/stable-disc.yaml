# A disc that keeps its shape, on a flat mesh, for two rotations at its half-mass radius and more.
#
#   pmsim -c config/stable-disc.yaml
model: ../initial_conditions/stable-disc.yaml
gravity:
  levels: 1
  mesh: [256, 256, 48]  # Cells are cubes, so the mesh is as flat as its counts.
  box: 48 kpc
time:
  dt: 0.5 Myr
  end: 500 Myr
