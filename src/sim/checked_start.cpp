#include "sim/checked_start.hpp"

#include <fmt/format.h>

#include <cmath>

namespace pmsim {

CheckedStart startChecked(const Plan& plan, ParticleInput& input, const NoteSink& onNote) {
    Snapshot& snapshot = input.snapshot;
    CheckedStart start{plan};
    for (ForceError before{INFINITY, INFINITY};;) {
        start.dynamics = makeDynamics(plan.device, start.plan.gravity, snapshot, plan.measures);
        if (!plan.checksForces()) return start;
        start.dynamics.download(snapshot, {.acceleration = true});
        const ForceError error = start.error.emplace(ForceError::of(snapshot));
        snapshot.dropAccelerations();

        const bool helps =
            error.median < 0.97 * before.median || error.ninetieth < 0.97 * before.ninetieth;
        if (!plan.meshIsAutomatic() || !error.isTooLarge() || !helps) return start;
        input.notes = {
            fmt::format("The median force error is {:.2g}%, and one in ten is over {:.2g}%, so the "
                        "mesh is refined.",
                        100 * error.median, 100 * error.ninetieth)};
        std::optional<Plan> finer = finerPlan(start.plan, input);
        if (!finer) return start;
        if (onNote) std::ranges::for_each(input.notes, onNote);
        const Dynamics coarse = std::move(start.dynamics);  // Freed before the next is made.
        start.plan = std::move(*finer);
        before = error;
    }
}

}  // namespace pmsim
