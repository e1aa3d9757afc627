#include "run/diagnostics.hpp"

#include "analysis/structure.hpp"

namespace pmsim {

Diagnostics::Diagnostics(const Job& job, MeshKeeper* keeper)
    : keeper_(keeper), box_(job.input.snapshot.box.value_or(0)) {
    if (job.settings.output.structure.value_or(false)) disc_ = discOf(job.input.snapshot);
}

std::string Diagnostics::heading() const {
    std::string heading = "kinetic,potential,total,px,py,pz,lx,ly,lz";
    if (disc_) heading += fmt::format(",{}", Structure::csvHeading());
    if (keeper_ != nullptr) heading += ",outside,outside_mass,cell";
    return heading;
}

std::string Diagnostics::row(const Conserved& sums, Stepper& stepper, const Timeline& timeline,
                             Console& console) {
    const Vec3d p = sums.momentum;
    const Vec3d l = sums.angularMomentum;
    std::string row = fmt::format("{},{},{},{},{},{},{},{},{}", sums.kinetic, sums.potential,
                                  sums.energy(), p.x, p.y, p.z, l.x, l.y, l.z);
    if (disc_) row += fmt::format(",{}", Structure::of(stepper.census(), box_, *disc_).csvRow());
    if (keeper_ != nullptr) {
        const auto [count, massFraction] = keeper_->countOutside(stepper, timeline, console);
        row +=
            fmt::format(",{},{:.6g},{:.6g}", count, massFraction, keeper_->mesh().finestSpacing());
    }
    return row;
}

}  // namespace pmsim
