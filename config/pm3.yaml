# As pm2, but the z kernel first stages its line of potential in shared memory.
#
#   pmsim -c config/pm3.yaml
input: ../exp128.a.bin  # Make it with: pmsim ic exp-disc -n 2097152 -o exp128.a.bin
gravity:
  kernel: pm3
  block_size: 128  # Threads per block, 1 to 1024.
time:
  steps: 10
output:
  every: none    # No snapshots: this run is for its timings.
  timings: true  # Print the time of each stage, every step.
