# A star cluster by direct summation. Each `auto` is also the default.
#
#   pmsim -c config/cluster.yaml
input: ../cluster.hdf5  # Make it with: pmsim ic plummer -n 16384 -o cluster.hdf5
gravity:
  method: direct
  softening: auto   # Half the typical distance between neighbours.
  precision: auto   # Single; double if the softening is 0.
time:
  dt: auto          # Follows the largest acceleration.
  end: 10
  wall_limit: 30 min  # Then it saves and stops; go on with pmsim --resume.
output:
  every: 2
  fields: [potential]
