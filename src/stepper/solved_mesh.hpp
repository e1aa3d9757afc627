#pragma once

#include <utility>

#include "stepper/green_store.hpp"
#include "stepper/pm_config.hpp"

namespace pmsim {

/// One mesh on a backend's device: its mass, its Green's function and its potential.
template <class Backend>
class SolvedMesh {
public:
    SolvedMesh(const PmConfig& config, double quantum)
        : config_(config),
          geometry_(config.geometry()),
          solver_(config.cells, config.transformLengths()),
          green_(config, quantum, solver_.pencilModes()) {
        solver_.setGreenFunction(green_.function());
    }

    /// Takes another place and size, with the same cell counts.
    void moveTo(const PmConfig& config) {
        if (std::exchange(config_, config).box != config.box) green_.rescale(config);
        geometry_ = config.geometry();
    }

    /// Computes the potential of the mass, and leaves that empty.
    void solve() { solver_.solve(); }

    [[nodiscard]] const PmConfig& config() const { return config_; }
    [[nodiscard]] const MeshGeometry& geometry() const { return geometry_; }
    [[nodiscard]] MeshView<Quanta> mass() { return solver_.mass(); }
    [[nodiscard]] MeshView<const float> potential() const { return solver_.potential(); }
    [[nodiscard]] const float* totalQuanta() const { return solver_.totalQuanta(); }
    [[nodiscard]] double energy(Backend::Reducer& reducer) const { return green_.energy(reducer); }

private:
    PmConfig config_;
    MeshGeometry geometry_;
    Backend::PoissonSolver solver_;
    GreenStore<Backend> green_;
};

}  // namespace pmsim
