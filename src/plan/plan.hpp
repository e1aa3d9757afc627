// Turns what was asked for into what will be done. Choices depend only on the settings and the
// input, never on how much memory happens to be free.
#pragma once

#include "plan/device.hpp"
#include "plan/mesh_fit.hpp"
#include "plan/schedule.hpp"

namespace pmsim {

/// Everything that is decided about a run. Nothing changes a plan once it is made.
struct Plan {
    Settings request;  ///< As it was given, but in the run's units.
    Device device;
    GravityConfig gravity;  ///< An isolated mesh is where the run starts or resumes with it.
    Precision precision{};
    Schedule schedule{};
    Measures measures{};
    bool structure = false;  ///< Whether the diagnostics include it.
    int refinements = 0;     ///< How often the first choice of a mesh proved too coarse.

    [[nodiscard]] Method method() const;

    /// Null unless it has one.
    [[nodiscard]] const PmConfig* isolatedMesh() const;

    /// Whether pmsim chose an isolated mesh, and so answers for its error.
    [[nodiscard]] bool meshIsAutomatic() const;

    /// Whether the run can be, and is, checked against direct summation as it goes.
    [[nodiscard]] bool checksForces() const {
        return isolatedMesh() != nullptr || method() == Method::Direct;
    }
};

/// Gives the input the precision, box, softening and potentials that the plan has, and notes on
/// the choices. Throws InputError.
Plan makePlan(const Settings& request, ParticleInput& input, const Device& device);

/// The plan with the next finer automatic mesh, if there is one that fits the device.
std::optional<Plan> finerPlan(Plan plan, ParticleInput& input);

/// With every quantity as a plain number in the snapshot's units.
Settings inRunUnits(Settings settings, const Snapshot& snapshot);

/// Throws InputError unless the device and its ranks can hold the run.
void checkFits(const Plan& plan, const Snapshot& snapshot);

}  // namespace pmsim
