// GADGET's binary formats: Fortran records for a header, positions, velocities, IDs, and the masses
// that the header does not give. Format 2 puts a record with a label before each. There are no
// units.
#pragma once

#include "io/particle_file.hpp"

namespace pmsim {

bool isGadgetBinary(const InputFile& file);
ParticleInput readGadgetBinary(const InputFile& file, const ReadOptions& options);

/// Format 1, little-endian, in the snapshot's precision.
Notes writeGadgetBinary(const std::filesystem::path& path, const Snapshot& snapshot);

}  // namespace pmsim
