#pragma once

#include <optional>
#include <set>
#include <string>

#include "analysis/mesh_fit.hpp"
#include "io/gadget_hdf5.hpp"
#include "run/console.hpp"
#include "run/timeline.hpp"
#include "settings/settings.hpp"
#include "stepper/stepper.hpp"

namespace pmsim {

/// Keeps an isolated mesh and its patches on the particles, and tells the user when it cannot. It
/// looks before every eighth step, or sooner if they move fast, whatever the run writes.
class MeshKeeper {
public:
    using State = RunRecord::Mesh;

    /// Puts `mesh` where `state` has it. Throws InputError if that makes no sense.
    static void restore(PmConfig& mesh, const State& state);

    MeshKeeper(const PmConfig& mesh, const State& state, const Settings::Gravity& settings,
               std::int64_t particleCount);

    void beforeStep(Stepper& stepper, const Timeline& timeline, Console& console);

    /// The step in which the particles cannot outrun the mesh.
    [[nodiscard]] double longestStep() const;

    struct Outside {
        std::int64_t count;
        double massFraction;
    };

    /// Counts the particles outside the mesh, and says so when their mass has doubled.
    Outside countOutside(Stepper& stepper, const Timeline& timeline, Console& console);

    [[nodiscard]] const PmConfig& mesh() const { return mesh_; }
    [[nodiscard]] State state() const;

private:
    [[nodiscard]] double crossingRateOf(const Census& census) const;

    PmConfig mesh_;
    MeshFreedom freedom_;
    std::int64_t particleCount_;
    double lookedAt_;
    double crossingRate_;
    double nextNotedFraction_ = 0.05;
    std::set<std::string> notedShortfalls_;
};

}  // namespace pmsim
