#pragma once

#include "io/file.hpp"
#include "io/particle_file.hpp"

namespace pmsim {

/// Makes what any reader gave into what the rest of pmsim relies on: finite numbers, no negative
/// mass, no gas, and distinct IDs. Throws an InputError that names `source` where it cannot.
void tidyUp(ParticleInput& file, const InputFile& source);

}  // namespace pmsim
