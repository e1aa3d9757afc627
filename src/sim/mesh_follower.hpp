#pragma once

#include "plan/plan.hpp"
#include "sim/observer.hpp"

namespace pmsim {

/// Keeps an isolated mesh on the particles, and tells the user when it grows. It
/// looks before every eighth step, or sooner if they move fast, whatever the run writes.
class MeshFollower {
public:
    MeshFollower(const Plan& plan, const RunRecord::Mesh& state, NoteSink onNote);

    void beforeStep(const Dynamics& dynamics, const Timeline& timeline);

    /// The step in which the particles cannot outrun the mesh.
    [[nodiscard]] double longestStep() const;

    [[nodiscard]] const PmConfig& mesh() const { return mesh_; }
    [[nodiscard]] RunRecord::Mesh state() const;

private:
    PmConfig mesh_;
    MeshFreedom freedom_;
    double lookedAt_;
    double crossingRate_;
    NoteSink onNote_;
};

}  // namespace pmsim
