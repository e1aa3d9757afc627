# The default. One kernel gathers the force, kicks, drifts and deposits, tile by tile, and no
# force mesh is stored.
#
#   pmsim -c config/fused.yaml
input: ../exp128.a.bin  # Make it with: pmsim ic exp-disc -n 2097152 -o exp128.a.bin
gravity:
  kernel: fused
time:
  steps: 10
output:
  every: none    # No snapshots: this run is for its timings.
  timings: true  # Print the time of each stage, every step.
