// NumPy's .npy: a table as an array of two dimensions, or as records with named fields.
#pragma once

#include "io/particle_file.hpp"

namespace pmsim {

bool isNpy(const InputFile& file);
ParticleInput readNpy(const InputFile& file, const ReadOptions& options);

}  // namespace pmsim
