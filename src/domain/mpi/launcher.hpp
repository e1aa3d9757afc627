#pragma once

#include "core/transport.hpp"

namespace pmsim {

/// Starts MPI if a launcher may have started other processes beside this one, and otherwise gives
/// null. Throws an InputError if pmsim has no MPI to start, or if MPI does not join them.
Transport* joinOtherRanks();

}  // namespace pmsim
