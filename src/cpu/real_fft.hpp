#pragma once

#include <cstddef>
#include <memory>

#include "cpu/fft_batch.hpp"
#include "stepper/fourier_mesh.hpp"

namespace pmsim::cpu {

/// Whole, unnormalised transforms in place, for what is done seldom. Fixed plans for planes and
/// pencils give the same bits on any number of threads.
class RealFft {
public:
    explicit RealFft(const Int3& cells);

    /// The complex numbers that a mesh takes.
    [[nodiscard]] std::size_t size() const { return cells_.x * planeStride_; }
    [[nodiscard]] FourierMesh over(Complex* memory) const;

    void forward(const FourierMesh& mesh) const;
    void inverse(const FourierMesh& mesh) const;

private:
    using Plan = std::unique_ptr<fftwf_plan_s, decltype(&fftwf_destroy_plan)>;

    void alongX(const FourierMesh& mesh, const FftBatch& transform) const;

    Int3 cells_;
    std::int64_t pencils_;
    std::int64_t planeStride_;
    Plan planeForward_, planeInverse_;
    FftBatch xForward_, xInverse_;
};

}  // namespace pmsim::cpu
