#pragma once

#include <string_view>

#include "core/interface.hpp"
#include "particles/snapshot.hpp"
#include "particles/tallies.hpp"

namespace pmsim {

/// What the host can ask of a ParticleSet, whatever its device and precision.
class DeviceParticles : public Interface {
public:
    virtual ParticleStats stats() = 0;

    /// Overwrites the positions and velocities of the snapshot that they came from, or of a copy.
    virtual void download(Snapshot& snapshot) = 0;

    /// In input order. Empty if the set has no such column.
    virtual HostArray<double> downloadColumn(std::string_view name) = 0;
};

}  // namespace pmsim
