// Turns what was asked for into what will be done. Choices depend only on the settings and the
// input, never on how much memory happens to be free.
#pragma once

#include "io/run_record.hpp"
#include "plan/device.hpp"
#include "plan/mesh_fit.hpp"
#include "plan/schedule.hpp"

namespace pmsim {

/// Everything that is decided about a run. No step changes it.
struct Plan {
    Settings request;  ///< As it was given, but in the run's units.
    Device device;
    GravityConfig gravity;  ///< An isolated mesh is where the run starts or resumes with it.
    RunPrecision precision{};
    Schedule schedule{};
    OutputNeeds output{};
    bool structure = false;  ///< Whether the diagnostics include it.
    MeshFreedom meshFreedom{};
    bool meshIsAutomatic = false;  ///< An isolated one, whose error pmsim answers for at the start.
    int refinements = 0;           ///< How often the first choice of a mesh proved too coarse.
    bool changesSolver = false;    ///< At a resume, which gives the energy a jump.

    [[nodiscard]] Method method() const;

    /// Null unless it has a single one.
    [[nodiscard]] const PmConfig* isolatedMesh() const;

    [[nodiscard]] const AdaptiveConfig* adaptive() const {
        return std::get_if<AdaptiveConfig>(&gravity);
    }

    /// Whether the run can be, and is, checked against direct summation as it goes.
    [[nodiscard]] bool checksForces() const {
        return isolatedMesh() != nullptr || adaptive() != nullptr || method() == Method::Direct;
    }
};

/// A plan, and its input with the precision, box, softening and potentials to match, and with
/// notes on the choices.
struct PlannedInput {
    Plan plan;
    ParticleInput input;
};

/// Throws InputError.
PlannedInput makePlan(const Settings& request, ParticleInput input, const Device& device);

/// Goes over to the next finer automatic mesh, if there is one that fits the device.
bool refineMesh(PlannedInput& planned);

/// The request, with each decision in place of its `auto`: the form in which a plan is stored. An
/// isolated mesh's box and centre stay open, since that is what lets it follow the particles.
Settings pinnedSettings(const Plan& plan);

/// The plan of a run at the `checkpoint`, from `pinned` settings. It consults no default that could
/// change the particles. Throws InputError.
PlannedInput restorePlan(const Settings& pinned, const RunRecord& record, ParticleInput checkpoint,
                         const Device& device);

}  // namespace pmsim
