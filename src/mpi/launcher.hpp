#pragma once

#include "core/transport.hpp"

namespace pmsim {

/// Starts MPI if `mpirun` or `srun` started this process, and otherwise gives null. Throws an
/// InputError if pmsim has no MPI to start.
Transport* joinOtherRanks();

}  // namespace pmsim
