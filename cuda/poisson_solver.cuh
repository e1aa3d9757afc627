#pragma once

#include <cstddef>

#include "cuda/fft_plan.cuh"
#include "cuda/runtime.cuh"
#include "physics/green_function.hpp"
#include "physics/mass_quantum.hpp"
#include "physics/mesh.hpp"

namespace pmsim::gpu {

/// Solves Poisson's equation with cuFFT, as one CUDA graph.
class PoissonSolver {
public:
    PoissonSolver(const Int3& cells, const GreenTable& green);

    [[nodiscard]] MeshView<Quanta> mass() { return MeshView<Quanta>::dense(mass_.data(), cells_); }
    [[nodiscard]] MeshView<const float> potential() const {
        return MeshView<const float>::dense(real_.data(), cells_);
    }

    /// Computes the potential of the mass mesh, and leaves that mesh empty.
    void solve() { graph_.replay(); }

private:
    void enqueue(const GreenFunction& green);

    Int3 cells_;
    FftPlan forward_;
    FftPlan inverse_;
    DeviceArray<Quanta> mass_;
    DeviceArray<float> real_;  ///< The mass going in, the potential coming out.
    DeviceArray<cufftComplex> spectrum_;
    DeviceArray<std::byte> workArea_;
    DeviceArray<float> eigenvalues_;
    Graph graph_;
};

}  // namespace pmsim::gpu
