#pragma once

#include <filesystem>

#include "io/particle_file.hpp"

namespace pmsim {

/// Whether a cosmological snapshot holds only a part of its box, such as one halo.
bool isCutOutOfItsBox(const Snapshot& snapshot);

/// Makes such a snapshot an isolated system at t = 0, in physical lengths, masses and velocities,
/// with the Hubble flow about its middle. Throws an InputError if its units cannot be told.
void isolateHalo(ParticleInput& input, const std::filesystem::path& path);

}  // namespace pmsim
