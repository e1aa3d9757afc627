#include "sim/mesh_follower.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "observe/structure.hpp"

namespace pmsim {
namespace {

constexpr int mostStepsBetweenLooks = 8;

/// As a share of the mesh. Twice this may pass between looks, and a fitted mesh has more room.
constexpr double mostTravel = 0.025;

double rateAcross(const Vec3d& sides, const Vec3d& velocity) {
    return std::max({std::abs(velocity.x) / sides.x, std::abs(velocity.y) / sides.y,
                     std::abs(velocity.z) / sides.z});
}

}  // namespace

MeshFollower::MeshFollower(const Plan& plan, const RunRecord::Mesh& state, NoteSink onNote)
    : mesh_(std::get<PmConfig>(plan.gravity)),
      freedom_(plan.meshFreedom),
      lookedAt_(state.lookedAt),
      crossingRate_(state.crossingRate),
      onNote_(onNote ? std::move(onNote) : [](const std::string&) {}) {}

RunRecord::Mesh MeshFollower::state() const {
    return {mesh_.centre, mesh_.box, lookedAt_, crossingRate_};
}

void MeshFollower::beforeStep(const Dynamics& dynamics, const Timeline& timeline) {
    if (!freedom_.moves && !freedom_.grows) return;
    if (timeline.step() % mostStepsBetweenLooks != 0 &&
        (timeline.time() - lookedAt_) * crossingRate_ < 0.99 * mostTravel)
        return;

    const ParticleStats stats = dynamics.integrator->particles().stats();
    if (const std::optional<PmConfig> moved = follow(stats, mesh_, freedom_)) {
        if (moved->box != mesh_.box) {
            onNote_(fmt::format("At t = {:g} the mesh grows with the system, to cells of {:.3g}.",
                                timeline.time(), moved->finestSpacing()));
        }
        mesh_ = *moved;
        dynamics.isolatedMesh->moveTo(mesh_);
    }
    crossingRate_ = rateAcross(mesh_.sides(), motionWithin(stats, mesh_.centre, mesh_.box / 2).rms);
    lookedAt_ = timeline.time();
}

double MeshFollower::longestStep() const {
    return mostTravel / crossingRate_;
}

}  // namespace pmsim
