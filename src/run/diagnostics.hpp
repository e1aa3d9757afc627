#pragma once

#include "observe/structure.hpp"
#include "run/run_output.hpp"

namespace pmsim {

/// Writes diagnostics.csv, and tells the user of force errors and of mass that the mesh has lost.
class Diagnostics : public Observer {
public:
    Diagnostics(RunOutput& output, const Simulation& simulation)
        : output_(output),
          table_(output.folder, "diagnostics.csv", headingFor(simulation.plan()), simulation) {
        if (simulation.plan().structure) disc_ = discOf(simulation.system());
    }

    [[nodiscard]] bool isDue(const Timeline& timeline) const override {
        return timeline.diagnosticsDue() || timeline.snapshotDue();
    }
    [[nodiscard]] StepNeeds needs() const override { return {.potential = true}; }

    void observe(const Simulation& simulation) override {
        const Timeline& timeline = simulation.timeline();
        const Conserved sums = simulation.conserved();
        const Vec3d p = sums.momentum;
        const Vec3d l = sums.angularMomentum;
        std::string row = fmt::format("{},{},{},{},{},{},{},{},{}", sums.kinetic, sums.potential,
                                      sums.energy(), p.x, p.y, p.z, l.x, l.y, l.z);
        if (timeline.schedule().comoving)
            row += fmt::format(",{:.10g},{:.6g}", timeline.redshift(), simulation.energyError());
        const double box = simulation.system().box.value_or(0);
        if (disc_) row += "," + Structure::of(simulation.stats(), box, *disc_).csvRow();
        if (const auto& follower = simulation.meshFollower())
            row += meshColumns(simulation, *follower);
        if (const auto meshes = simulation.meshHierarchy()) {
            row += fmt::format(",0,0,{:.6g},{},{}", meshes->finestCell, meshes->levels,
                               meshes->blocks);
        }
        if (simulation.plan().checksForces()) row += forceErrorColumns(simulation);
        table_.add(timeline, row);
    }

private:
    static std::string headingFor(const Plan& plan) {
        std::string heading = "kinetic,potential,total,px,py,pz,lx,ly,lz";
        if (plan.schedule.comoving) heading += ",redshift,layzer_irvine";
        if (plan.structure) heading += fmt::format(",{}", Structure::csvHeading());
        if (plan.isolatedMesh() != nullptr || plan.adaptive() != nullptr)
            heading += ",outside,outside_mass,cell,levels,patches";
        if (plan.checksForces()) heading += ",force_error,force_error_90";
        return heading;
    }

    /// It notes the mass outside the mesh whenever that has doubled.
    std::string meshColumns(const Simulation& simulation, const MeshFollower& follower) {
        const PmConfig& mesh = follower.mesh();
        const auto outside = simulation.stats()(tally::OutsideMesh{mesh.geometry()});
        const double fraction = outside.weight / static_cast<double>(simulation.system().size());
        if (fraction >= nextNotedFraction_) {
            output_.console.print(
                "note       At t = {:g}, {:.0f}% of the mass is outside the mesh, where it feels "
                "the rest but pulls on nothing. {}",
                simulation.timeline().time(), 100 * fraction,
                simulation.plan().schedule.dt > follower.longestStep()
                    ? "The mesh cannot follow at this --dt."
                    : "A larger --box would hold it.");
            nextNotedFraction_ = 2 * fraction;
        }
        return fmt::format(",{:.0f},{:.6g},{:.6g},1,0", outside.count, fraction,
                           mesh.finestSpacing());
    }

    /// A sample needs the particles on the host, where they are at the start and for a snapshot.
    std::string forceErrorColumns(const Simulation& simulation) {
        const Timeline& timeline = simulation.timeline();
        if (timeline.step() > 0 && !timeline.snapshotDue()) return ",nan,nan";
        const ForceError error = output_.timed([&] { return simulation.forceError().value(); });
        // Direct summation only rounds.
        if (!std::isnan(error.median) &&
            (simulation.plan().method() == Method::Pm || timeline.step() == 0)) {
            output_.console.print(
                "forces     At t = {:g}, half are within {:.2g}% of {} summation, and nine in "
                "ten within {:.2g}%.",
                timeline.time(), 100 * error.median, simulation.system().box ? "Ewald" : "direct",
                100 * error.ninetieth);
        }
        if (simulation.plan().isolatedMesh() != nullptr && error.isTooLarge()) {
            output_.console.print(
                "note       That is too coarse. Try a finer --mesh, more --softening, or --levels "
                "auto.");
        }
        return fmt::format(",{:.3g},{:.3g}", error.median, error.ninetieth);
    }

    RunOutput& output_;
    RunTable table_;
    std::optional<TypeSelection> disc_;  ///< None if the structure is not wanted.
    double nextNotedFraction_ = 0.05;
};

}  // namespace pmsim
