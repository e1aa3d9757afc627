#pragma once

#include <functional>

#include "core/error.hpp"
#include "io/losses.hpp"
#include "io/particle_file.hpp"
#include "plan/device.hpp"
#include "settings/settings.hpp"

namespace pmsim {

/// As is asked for, or else as the input is.
bool isPeriodic(const Settings::Gravity& gravity, const ParticleInput& input);

/// The method that is asked for, or else the one that the other settings and the input call for.
Method chooseMethod(const Settings::Gravity& gravity, const ParticleInput& input);

/// Decides what the settings leave open, and gives the input the box, softening and precision to
/// match. Throws an InputError for settings that the method would have to ignore.
GravityConfig chooseGravity(const Settings::Gravity& gravity, ParticleInput& input,
                            const Device& device);

/// With a kernel that suits the device. Every kernel sums the same pairs.
DirectConfig directConfigOf(const Settings::Gravity& gravity, bool selfGravity,
                            const Softening& softening, const Snapshot& snapshot,
                            const Device& device);

/// The automatic softening in open space.
double softeningForSpacing(const Snapshot& snapshot);

/// For each type, the length that is asked for, or else the input's, or else the `automatic` one.
Softening chooseSoftening(const Settings::Gravity& gravity, const Snapshot& snapshot,
                          const std::function<double()>& automatic);

/// Throws an InputError if two unsoftened particles are at one place.
void refuseCoincident(const Softening& softening, const Snapshot& snapshot);

/// Along each axis: exactly for a lattice, and else as near as suits the FFT.
Int3 twoCellsAParticle(const Snapshot& snapshot);

/// Gives the mesh a kernel that suits the ranks. Every kernel finds the same forces.
void chooseKernel(PmConfig& config, const Settings::Gravity& gravity, const Ranks& ranks);

/// Gives the input its box, and returns the side.
double choosePeriodicBox(const Settings::Gravity& gravity, ParticleInput& input);

/// A single mesh, with either boundary.
PmConfig chooseMesh(const Settings::Gravity& gravity, ParticleInput& input, const Device& device);

/// The FFT-friendly cube nearest `perSide` cells a particle along each axis.
Int3 cellsForEachParticle(double perSide, const Snapshot& snapshot);

/// Whether a mesh with these settings has finer ones and pairs. Throws InputError if they ask for
/// that and rule it out.
bool isAdaptive(const Settings::Gravity& gravity, const ParticleInput& input);

AdaptiveConfig chooseAdaptive(const Settings::Gravity& gravity, ParticleInput& input,
                              const Device& device);

/// With the limits that are asked for, or else that suit the particles.
AdaptiveConfig adaptiveConfigOf(const Settings::Gravity& gravity, const PmConfig& outermost,
                                const Softening& softening, const Snapshot& snapshot);

/// Gives the outermost of adaptive meshes in open space its cells, size and centre.
void placeOutermostMesh(PmConfig& config, const Settings::Gravity& gravity,
                        const Snapshot& snapshot, double softening);

/// Completes `config`, whose scheme is chosen.
void chooseIsolatedMesh(PmConfig& config, const Settings::Gravity& gravity, ParticleInput& input);

/// Whether the settings leave a single mesh's reach and resolution to pmsim.
bool leavesMeshOpen(const Settings::Gravity& gravity);

/// From the pinned settings of `mesh`, those of the next finer automatic mesh; none past the
/// finest.
std::optional<Settings::Gravity> finerThan(Settings::Gravity gravity, const PmConfig& mesh);

inline bool asksForLevels(const Settings::Gravity& gravity) {
    return gravity.levels > 1 || gravity.refineAbove || gravity.patchCells;
}

template <class Wanted>
Wanted kernelOf(const Kernel& kernel) {
    if (const auto* wanted = std::get_if<Wanted>(&kernel)) return *wanted;
    throw InputError(
        "gravity.kernel names a kernel of the other method. Use --kernel auto, or change "
        "--method.");
}

inline void useSinglePrecision(Snapshot& snapshot) {
    checkFitsSinglePrecision(snapshot,
                             "Rescale the input, or use --method direct --precision double.");
    snapshot.setPrecision(Precision::Single);
}

}  // namespace pmsim
