#pragma once

#include <optional>

#include "analysis/mesh_fit.hpp"
#include "run/console.hpp"
#include "run/timeline.hpp"
#include "settings/settings.hpp"
#include "stepper/stepper.hpp"

namespace pmsim {

/// Keeps an isolated mesh on its particles, and tells the user when it cannot. It acts before
/// every so many steps, so a run is the same whatever it writes and wherever it is resumed.
class MeshKeeper {
public:
    MeshKeeper(const PmConfig& mesh, const Settings::Gravity& settings, std::int64_t particleCount);

    void beforeStep(Stepper& stepper, const Timeline& timeline, Console& console);

    struct Outside {
        std::int64_t count;
        double massFraction;
    };

    /// Counts the particles outside the mesh, and says so when their mass has doubled.
    Outside countOutside(Stepper& stepper, const Timeline& timeline, Console& console);

    [[nodiscard]] const PmConfig& mesh() const { return mesh_; }

private:
    PmConfig mesh_;
    MeshFreedom freedom_;
    std::int64_t particleCount_;
    double nextNotedFraction_ = 0.05;
};

}  // namespace pmsim
