# As pm3 for z. For x and y the threads lie along z and read the rows ahead and behind into
# registers, so every access is coalesced.
#
#   pmsim -c config/pm4.yaml
input: ../exp128.a.bin  # Make it with: pmsim ic exp-disc -n 2097152 -o exp128.a.bin
gravity:
  kernel: pm4
  block_size: 128  # Threads per block, 1 to 1024.
time:
  steps: 10
output:
  every: none    # No snapshots: this run is for its timings.
  timings: true  # Print the time of each stage, every step.
