#pragma once

#include "domain/slabs.hpp"
#include "fft/fourier_mesh.hpp"
#include "fft/pencil_transpose.hpp"

namespace pmsim {

/// Whole, unnormalised transforms in place, for what is done seldom. Each rank has its slab of the
/// mesh, and the same slab of the modes.
template <class Backend>
class RealFft {
public:
    RealFft(const Int3& cells, const Ranks& ranks)
        : cells_(cells),
          slabs_(cells.x, ranks),
          planes_(slabs_.ownPartOf(cells)),
          transpose_(PencilLayout::inOneRow(cells.y * (cells.z / 2 + 1), planes_.planeStride(),
                                            slabs_.ownPartOf(cells).x),
                     cells.x, ranks),
          alongX_(transpose_.layout()) {}

    [[nodiscard]] const Ranks& ranks() const { return slabs_.ranks(); }

    /// The complex numbers that a mesh takes.
    [[nodiscard]] std::size_t size() const { return slabs_.own().count * planes_.planeStride(); }

    [[nodiscard]] FourierMesh over(Complex* memory) const {
        const Int3 modes = slabs_.ownPartOf({0, cells_.y, cells_.z / 2 + 1});
        return {cells_,
                static_cast<int>(slabs_.own().first),
                {memory, modes, modes.z, planes_.planeStride()}};
    }

    void forward(const FourierMesh& mesh) {
        planes_.forward(mesh.modes.data);
        transpose_(mesh.modes.data,
                   [&](Complex* pencils, int /*first*/) { alongX_.forward(pencils); });
    }

    void inverse(const FourierMesh& mesh) {
        transpose_(mesh.modes.data,
                   [&](Complex* pencils, int /*first*/) { alongX_.inverse(pencils); });
        planes_.inverse(mesh.modes.data);
    }

private:
    Int3 cells_;
    Slabs slabs_;
    Backend::PlaneFft planes_;
    PencilTranspose<Backend> transpose_;
    Backend::PencilFft alongX_;
};

}  // namespace pmsim
