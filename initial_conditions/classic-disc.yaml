# The disc of Stars-PM, in its periodic box of side 6, with G = 1. It has no halo: a bar forms near
# t = 4 and wrecks it.
#
#   pmsim ic initial_conditions/classic-disc.yaml -o exp128.a.bin
builtin: exp-disc
particles: 2097152
