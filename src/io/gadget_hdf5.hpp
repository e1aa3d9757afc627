// GADGET's HDF5 layout. We read it as GADGET-4, AREPO, SWIFT and pmsim write it, and write it so
// that yt and pynbody open it with no arguments. docs/formats.md gives the reason for each oddity.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "core/patch.hpp"
#include "io/file.hpp"
#include "io/particle_file.hpp"

namespace pmsim {

inline constexpr std::int32_t snapshotFormatVersion = 1;

/// What a snapshot keeps of its run, so that the run can go on from it.
struct RunRecord {
    std::int64_t step = 0;
    bool offSchedule =
        false;  ///< Written only because the run was stopped; the next one replaces it.
    double startTime = 0;
    double startEnergy = 0;
    double expansionWork = 0;        ///< The integral in the Layzer-Irvine equation.
    std::array<double, 6> camera{};  ///< The pictures' region and colour scale.
    std::string config;              ///< The resolved settings, as YAML.

    /// Where an isolated mesh is, and what its keeper knows.
    struct Mesh {
        Vec3d centre{};
        double box = 0;
        double lookedAt = 0;
        double crossingRate = 0;
        std::vector<Patch> patches;
    } mesh;
};

bool isHdf5(const InputFile& file);
ParticleFile readHdf5(const InputFile& file, const ReadOptions& options);
Notes writeHdf5(const std::filesystem::path& path, const Snapshot& snapshot);

/// The file gets its name only when it is whole.
void writeCheckpoint(const std::filesystem::path& path, const Snapshot& snapshot,
                     const RunRecord& run);

/// The same for a snapshot with a density and no particles.
void writeGrid(const std::filesystem::path& path, const Snapshot& snapshot);

/// These two read only a little of the file. They throw InputError if they cannot.
RunRecord readRunRecord(const std::filesystem::path& path);
double readSnapshotTime(const std::filesystem::path& path);

/// Whether the file has a format version that only a later pmsim knows.
bool isFromLaterVersion(const std::filesystem::path& path);

}  // namespace pmsim
