#pragma once

#include <array>
#include <optional>

#include "analysis/mesh_fit.hpp"
#include "run/console.hpp"
#include "run/timeline.hpp"
#include "settings/settings.hpp"
#include "stepper/stepper.hpp"

namespace pmsim {

/// Keeps an isolated mesh on its particles, and tells the user when it cannot. It looks before
/// every eighth step, or sooner if they move fast, whatever the run writes.
class MeshKeeper {
public:
    /// All that a resumed run needs: the centre, the box, and the time and crossing rate of the
    /// last look.
    using State = std::array<double, 6>;

    /// Puts `mesh` where `state` has it.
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
    PmConfig mesh_;
    MeshFreedom freedom_;
    std::int64_t particleCount_;
    double lookedAt_;
    double crossingRate_;  ///< The rms speed over the side, along the axis where that is highest.
    double nextNotedFraction_ = 0.05;
};

}  // namespace pmsim
