#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "backend/backend.hpp"
#include "core/interface.hpp"
#include "domain/ghost_planes.hpp"
#include "fft/pencil_transpose.hpp"
#include "gravity/pm/green_store.hpp"
#include "gravity/pm/pm_config.hpp"

namespace pmsim {

/// One mesh on a backend's device, or this rank's slab of it: its mass, its Green's function and
/// its potential. A solve transforms the planes, convolves the pencils across them, and transforms
/// the planes back.
template <class Backend>
class SolvedMesh : Immovable {
public:
    SolvedMesh(const PmConfig& config, double quantum, const Ranks& ranks = {})
        : config_(config),
          slabs_(config.cells.x, ranks),
          geometry_(slabs_.cut(config.geometry())),
          planes_(slabs_.ownPartOf(config.cells), config.transformLengths(),
                  2 * slabs_.ghostPlanes()),
          transpose_(planes_.pencilLayout(), config.cells.x, ranks),
          alongX_(transpose_.layout(), config.transformLengths().x),
          green_(config, quantum, ownPencils()),
          ghosts_(slabs_),
          firstModes_(2) {
        if (ranks.alone()) wholeSolve_ = typename Backend::Routine([this] { convolve(); });
    }

    /// Takes another place and size, with the same cell counts.
    void moveTo(const PmConfig& config) {
        if (std::exchange(config_, config).box != config.box) green_.rescale(config);
        geometry_ = slabs_.cut(config.geometry());
    }

    /// Says how many planes outside their slabs the particles are, at most.
    void setOverhang(int planes) { overhang_ = planes; }

    /// Completes a slab's mass with what other ranks have deposited in it.
    void collectMass() {
        if (geometry_.slab.isCut()) ghosts_.fold(mass(), overhang_ + Slabs::reach);
    }

    void clearMass() { Backend::forEach(volume(geometry_.cells), ClearMass{mass().data}); }

    /// Computes the potential of the mass, and leaves that empty.
    void solve() {
        if (!geometry_.slab.isCut()) return wholeSolve_();
        ghosts_.fold(mass(), overhang_ + 1);  // No cloud reaches further.
        convolve();
        ghosts_.fill(planes_.potential(), overhang_ + 1 + config_.gradientOrder / 2);
        if (geometry_.periodic) return;
        float total = 0;
        Backend::download(firstModes_.data(), 1, &total);
        total = slabs_.ranks().fromRoot(total);
        Backend::upload(&total, 1, firstModes_.data());
    }

    [[nodiscard]] const PmConfig& config() const { return config_; }
    [[nodiscard]] const Slabs& slabs() const { return slabs_; }
    [[nodiscard]] const MeshGeometry& geometry() const { return geometry_; }
    [[nodiscard]] MeshView<Quanta> mass() { return planes_.mass(); }
    [[nodiscard]] MeshView<const float> potential() {
        const auto [data, cells, rowStride, planeStride] = planes_.potential();
        return {data, cells, rowStride, planeStride};
    }

    /// The mass that an isolated mesh's potential is that of, in the device's memory.
    [[nodiscard]] const float* totalQuanta() const { return firstModes_.data(); }

    [[nodiscard]] double energy(Backend::Reducer& reducer) const {
        return slabs_.ranks().sum(green_.energy(reducer));
    }

private:
    [[nodiscard]] std::vector<PencilMode> ownPencils() const {
        const IndexRange own = transpose_.own();
        std::vector<PencilMode> modes(own.count);
        const std::int64_t end = std::min<std::int64_t>(own.end(), planes_.pencilLayout().count());
        for (auto n = own.first; n < end; ++n)
            modes[n - own.first] = planes_.modeOf(static_cast<int>(n));
        return modes;
    }

    void convolve() {
        planes_.forward();
        transpose_(planes_.spectrum(), [&](Complex* pencils, int first) {
            alongX_(pencils, green_.function().from(first),
                    firstModes_.data() + (first == 0 ? 0 : 1));
        });
        planes_.inverse();
    }

    PmConfig config_;
    Slabs slabs_;
    MeshGeometry geometry_;
    Backend::PlaneTransform planes_;
    PencilTranspose<Backend> transpose_;
    Backend::PencilConvolver alongX_;
    GreenStore<Backend> green_;
    GhostPlanes<Backend> ghosts_;
    int overhang_ = 0;
    ArrayOn<Backend, float> firstModes_;  ///< Of the first round's pencils, and of any other's.
    Backend::Routine wholeSolve_;
};

}  // namespace pmsim
