#include "run/diagnostics.hpp"

#include <cmath>

#include "analysis/structure.hpp"

namespace pmsim {

Diagnostics::Diagnostics(const Job& job, MeshKeeper* keeper, const Expansion* expansion,
                         double startEnergy)
    : keeper_(keeper),
      expansion_(expansion),
      startEnergy_(startEnergy),
      box_(job.input.snapshot.box.value_or(0)),
      gravitationalConstant_(job.units.gravitationalConstant),
      checksForces_(job.checksForces()) {
    if (job.settings.output.structure.value_or(false)) disc_ = discOf(job.input.snapshot);
}

std::string Diagnostics::heading() const {
    std::string heading = "kinetic,potential,total,px,py,pz,lx,ly,lz";
    if (expansion_ != nullptr) heading += ",redshift,layzer_irvine";
    if (disc_) heading += fmt::format(",{}", Structure::csvHeading());
    if (keeper_ != nullptr) heading += ",outside,outside_mass,cell,levels,patches";
    if (checksForces_) heading += ",force_error,force_error_90";
    return heading;
}

double Diagnostics::energyError(const Conserved& sums, double time) const {
    if (expansion_ == nullptr)
        return startEnergy_ == 0 ? 0 : (sums.energy() - startEnergy_) / std::abs(startEnergy_);
    const double held = Expansion::heldBy(Expansion::physical(sums, time), time);
    return held == 0 ? 0 : (held + expansion_->work() - startEnergy_) / held;
}

std::string Diagnostics::row(Conserved sums, const std::optional<ForceError>& forceError,
                             Stepper& stepper, const Timeline& timeline, Console& console) {
    const double time = timeline.time();
    const double error = energyError(sums, time);
    if (expansion_ != nullptr) sums = Expansion::physical(sums, time);
    const Vec3d p = sums.momentum;
    const Vec3d l = sums.angularMomentum;
    std::string row = fmt::format("{},{},{},{},{},{},{},{},{}", sums.kinetic, sums.potential,
                                  sums.energy(), p.x, p.y, p.z, l.x, l.y, l.z);
    if (expansion_ != nullptr) row += fmt::format(",{:.10g},{:.6g}", 1 / time - 1, error);
    if (disc_) row += fmt::format(",{}", Structure::of(stepper.census(), box_, *disc_).csvRow());
    if (keeper_ != nullptr) {
        const auto [count, massFraction] = keeper_->countOutside(stepper, timeline, console);
        const PmConfig& mesh = keeper_->mesh();
        row += fmt::format(",{},{:.6g},{:.6g},{},{}", count, massFraction, mesh.smallestCell(),
                           mesh.meshes().back().level + 1, mesh.nesting.patches.size());
    }
    if (checksForces_) {
        const auto [median, ninetieth] = forceError.value_or(ForceError{NAN, NAN});
        row += fmt::format(",{:.3g},{:.3g}", median, ninetieth);
    }
    if (forceError) print(*forceError, timeline, console);
    return row;
}

void Diagnostics::print(const ForceError& error, const Timeline& timeline, Console& console) const {
    if (keeper_ == nullptr && timeline.step() > 0) return;  // Direct summation only rounds.
    console.print(
        "forces     At t = {:g}, half are within {:.2g}% of direct summation, and nine in ten "
        "within {:.2g}%.",
        timeline.time(), 100 * error.median, 100 * error.ninetieth);
    if (keeper_ == nullptr || !error.isTooLarge()) return;
    console.print("note       That is too coarse. Try {}, more --softening, or --method direct.",
                  keeper_->mesh().isNested() ? "a smaller --refine-above" : "a finer --mesh");
}

}  // namespace pmsim
