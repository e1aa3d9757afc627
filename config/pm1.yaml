# The force is computed on the host as in pm0, but a kernel updates the velocities: one thread
# per particle, one launch per axis.
#
#   pmsim -c config/pm1.yaml
input: ../exp128.a.bin  # Make it with: pmsim ic exp-disc -n 2097152 -o exp128.a.bin
gravity:
  kernel: pm1
  block_size: 128  # Threads per block, 1 to 1024.
time:
  steps: 10
output:
  every: none    # No snapshots: this run is for its timings.
  timings: true  # Print the time of each stage, every step.
