# The original scheme of Stars-PM, on its disc: a bar forms near t = 4 and wrecks the disc.
#
#   pmsim -c config/classic.yaml
input: ../exp128.a.bin  # Make it with: pmsim ic exp-disc -n 2097152 -o exp128.a.bin
gravity:
  mesh: auto          # M cells a side for M^3 particles.
  assignment: ngp     # Each particle's mass goes to the cell that holds it.
  gradient_order: 2
time:
  dt: 0.01
  end: 7.5
output:
  every: 0.5
