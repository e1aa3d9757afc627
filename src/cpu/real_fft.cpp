#include "cpu/real_fft.hpp"

#include <algorithm>
#include <stdexcept>

#include "core/host_array.hpp"

namespace pmsim::cpu {
namespace {

constexpr std::int64_t width = 16;
constexpr FftBatch::Layout sideBySide{width, 1};

fftwf_complex* cast(Complex* values) {
    return reinterpret_cast<fftwf_complex*>(values);
}

}  // namespace

RealFft::RealFft(const Int3& cells)
    : cells_(cells),
      pencils_(std::int64_t{cells.y} * (cells.z / 2 + 1)),
      // An odd number of bundles spreads a pencil over the cache's sets.
      planeStride_((divideRoundingUp(pencils_, width) | 1) * width),
      planeForward_(nullptr, fftwf_destroy_plan),
      planeInverse_(nullptr, fftwf_destroy_plan),
      xForward_(cells.x, width, sideBySide, sideBySide, FftBatch::Direction::Forward),
      xInverse_(cells.x, width, sideBySide, sideBySide, FftBatch::Direction::Inverse) {
    HostArray<Complex> aligned(1);
    planeForward_.reset(fftwf_plan_dft_r2c_2d(cells.y, cells.z, &aligned[0].re,
                                              cast(aligned.data()), FFTW_ESTIMATE));
    planeInverse_.reset(fftwf_plan_dft_c2r_2d(cells.y, cells.z, cast(aligned.data()),
                                              &aligned[0].re, FFTW_ESTIMATE));
    if (!planeForward_ || !planeInverse_)
        throw std::runtime_error("FFTW could not plan a transform");
}

FourierMesh RealFft::over(Complex* memory) const {
    const Int3 modes = FourierMesh::modeCountsOf(cells_);
    return {cells_, {memory, modes, modes.z, planeStride_}};
}

void RealFft::forward(const FourierMesh& mesh) const {
#pragma omp parallel for schedule(static)
    for (int x = 0; x < cells_.x; ++x) {
        fftwf_execute_dft_r2c(planeForward_.get(), &mesh.real()[{x, 0, 0}],
                              cast(&mesh.modes[{x, 0, 0}]));
    }
    alongX(mesh, xForward_);
}

void RealFft::inverse(const FourierMesh& mesh) const {
    alongX(mesh, xInverse_);
#pragma omp parallel for schedule(static)
    for (int x = 0; x < cells_.x; ++x) {
        fftwf_execute_dft_c2r(planeInverse_.get(), cast(&mesh.modes[{x, 0, 0}]),
                              &mesh.real()[{x, 0, 0}]);
    }
}

void RealFft::alongX(const FourierMesh& mesh, const FftBatch& transform) const {
#pragma omp parallel
    {
        HostArray<Complex> before(cells_.x * width, Complex{});
        HostArray<Complex> after(before.size());
#pragma omp for schedule(static)
        for (std::int64_t first = 0; first < pencils_; first += width) {
            const std::int64_t count = std::min(width, pencils_ - first);
            Complex* bundle = mesh.modes.data + first;
            for (int x = 0; x < cells_.x; ++x)
                std::copy_n(bundle + x * planeStride_, count, &before[x * width]);
            transform(before.data(), after.data());
            for (int x = 0; x < cells_.x; ++x)
                std::copy_n(&after[x * width], count, bundle + x * planeStride_);
        }
    }
}

}  // namespace pmsim::cpu
