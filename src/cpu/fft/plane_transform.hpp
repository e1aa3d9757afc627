#pragma once

#include <cstdint>
#include <vector>

#include "core/host_array.hpp"
#include "cpu/fft/fft_batch.hpp"
#include "fft/pencil_layout.hpp"
#include "gravity/pm/green_tables.hpp"
#include "physics/mass_quantum.hpp"
#include "physics/mesh.hpp"

namespace pmsim::cpu {

/// The first and last passes of a Poisson solve: along z and y, a plane at a time, which stays in
/// cache.
///
/// The transforms have the given `lengths`, to which the mesh is padded with zeros. Rows and planes
/// that hold only padding are neither stored nor transformed.
class PlaneTransform {
public:
    /// After the planes of its `cells`, the mass and the potential have room for `ghostPlanes`.
    PlaneTransform(const Int3& cells, const Int3& lengths, int ghostPlanes);

    [[nodiscard]] MeshView<Quanta> mass() { return MeshView<Quanta>::dense(mass_.data(), stored_); }
    [[nodiscard]] Complex* spectrum() { return spectrum_.data(); }
    [[nodiscard]] MeshView<float> potential();

    [[nodiscard]] PencilLayout pencilLayout() const;
    [[nodiscard]] PencilMode modeOf(int pencil) const {
        return {pencil % lengths_.y, pencil / lengths_.y};
    }

    /// From the mass, which it leaves empty, to the spectrum.
    void forward();

    /// From the spectrum to the potential.
    void inverse();

private:
    /// One thread's buffers.
    struct Workspace {
        HostArray<Complex> space;  ///< A batch of z rows, before the transform.
        HostArray<Complex> modes;  ///< The same, after it.
        HostArray<Complex> plane;  ///< One x plane as [y][kz].
    };

    void forwardPlane(int x, Workspace& work);
    void inversePlane(int x, Workspace& work);

    Int3 cells_;
    Int3 stored_;
    Int3 lengths_;
    int modesZ_;
    int planeRowStride_;
    std::int64_t spectrumPlaneStride_;
    FftPair alongZ_, alongY_;
    HostArray<Quanta> mass_;
    HostArray<Complex> spectrum_;  ///< [x][kz][ky]; each plane is then replaced by its potential.
    std::vector<Workspace> workspaces_;
};

}  // namespace pmsim::cpu
