# The baseline. The potential is copied to the host, where serial loops compute the force and
# update the velocities, which are then copied to the device.
#
#   pmsim -c config/pm0.yaml
input: ../exp128.a.bin  # Make it with: pmsim ic exp-disc -n 2097152 -o exp128.a.bin
gravity:
  kernel: pm0
time:
  steps: 10
output:
  every: none    # No snapshots: this run is for its timings.
  timings: true  # Print the time of each stage, every step.
