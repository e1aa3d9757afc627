#include "cpu/poisson_solver.hpp"

#include <omp.h>

#include <algorithm>
#include <utility>

#include "cpu/simd_clones.hpp"

// FFTW's real transforms are several times slower per cell than its complex ones. So two real
// rows a and b go through one complex transform as c = a + i b, and are told apart by symmetry:
//   A(k) = (C(k) + conj C(-k)) / 2,   B(k) = (C(k) - conj C(-k)) / 2i.

namespace pmsim::cpu {
namespace {

constexpr int rowPairsPerBatch = 8;
constexpr int pencilsPerBundle = 32;
constexpr int perCacheLine = 8;
constexpr int bundleStride = pencilsPerBundle + perCacheLine;

/// The next odd number of cache lines: such a stride spreads a column over all cache sets.
constexpr std::int64_t paddedStride(std::int64_t count) {
    return (divideRoundingUp<std::int64_t>(count, perCacheLine) | 1) * perCacheLine;
}

/// Without AVX-512 there is no SIMD conversion from 64 bits, but most rows need only 32.
PMSIM_SIMD_CLONES void packMassRows(Quanta* a, Quanta* b, int length, Complex* packed) {
    Quanta anyBits = 0;
    for (int z = 0; z < length; ++z) anyBits |= a[z] | b[z];

    const auto convertFrom = [&]<class Integer>(Integer /*width*/) {
        PMSIM_INDEPENDENT
        for (int z = 0; z < length; ++z) {
            packed[z].re = static_cast<float>(static_cast<Integer>(a[z]));
            packed[z].im = static_cast<float>(static_cast<Integer>(b[z]));
        }
    };
    if (anyBits >> 31 == 0) {
        convertFrom(std::int32_t{});
    } else {
        convertFrom(std::int64_t{});
    }
    if (anyBits == 0) return;
    std::fill_n(a, length, 0);
    std::fill_n(b, length, 0);
}

PMSIM_SIMD_CLONES void unpackPotentialRows(const Complex* packed, int length, float* a, float* b) {
    for (int z = 0; z < length; ++z) b[z] = packed[z].im;
    for (int z = 0; z < length; ++z) a[z] = packed[z].re;
}

/// GCC reverses whole complex numbers in SIMD registers only if it sees them as single words.
PMSIM_HD void reverse(const Complex* from, int count, Complex* to) {
    using Word [[gnu::may_alias]] = std::uint64_t;
    const auto* source = reinterpret_cast<const Word*>(from);
    auto* target = reinterpret_cast<Word*>(to);
    PMSIM_INDEPENDENT
    for (int i = 0; i < count; ++i) target[i] = source[count - 1 - i];
}

PMSIM_SIMD_CLONES void separateSpectra(const Complex* c, int length, Complex* a, Complex* b) {
    const int half = length / 2;
    a[0] = {.re = c[0].re, .im = 0};
    b[0] = {.re = c[0].im, .im = 0};
    reverse(c + length - half, half, b + 1);
    PMSIM_INDEPENDENT
    for (int k = 1; k <= half; ++k) {
        const float mirrorRe = b[k].re;
        const float mirrorIm = b[k].im;
        a[k].re = 0.5F * (c[k].re + mirrorRe);
        a[k].im = 0.5F * (c[k].im - mirrorIm);
        b[k].re = 0.5F * (c[k].im + mirrorIm);
        b[k].im = 0.5F * (mirrorRe - c[k].re);
    }
}

/// The inverse of separateSpectra. It overwrites `b`.
PMSIM_SIMD_CLONES void combineSpectra(const Complex* a, Complex* b, int length, Complex* c) {
    const int half = length / 2;
    c[0] = {.re = a[0].re, .im = b[0].re};
    PMSIM_INDEPENDENT
    for (int k = 1; k <= half; ++k) {
        const float bRe = b[k].re;
        const float bIm = b[k].im;
        c[k].re = a[k].re - bIm;
        c[k].im = a[k].im + bRe;
        b[k].re = a[k].re + bIm;
        b[k].im = bRe - a[k].im;
    }
    reverse(b + 1, half, c + length - half);
}

PMSIM_SIMD_CLONES void applyGreen(const GreenFunction green, int ky, int kz, int length,
                                  Complex* pencil) {
    PMSIM_INDEPENDENT
    for (int kx = 0; kx < length; ++kx) {
        const float factor = green({kx, ky, kz});
        pencil[kx].re *= factor;
        pencil[kx].im *= factor;
    }
}

PMSIM_SIMD_CLONES void copyBundle(const Complex* from, std::int64_t fromStride, int length,
                                  Complex* to, std::int64_t toStride) {
    for (int x = 0; x < length; ++x) {
        PMSIM_INDEPENDENT
        for (int pencil = 0; pencil < pencilsPerBundle; ++pencil) {
            to[x * toStride + pencil].re = from[x * fromStride + pencil].re;
            to[x * toStride + pencil].im = from[x * fromStride + pencil].im;
        }
    }
}

}  // namespace

PoissonSolver::PoissonSolver(const Int3& cells, GreenTable green)
    : cells_(cells),
      modesZ_(cells.z / 2 + 1),
      planeRowStride_(static_cast<int>(paddedStride(modesZ_))),
      spectrumPlaneStride_(paddedStride(std::int64_t{modesZ_} * cells.y + pencilsPerBundle)),
      green_(std::move(green)),
      alongZ_(cells.z, rowPairsPerBatch, {1, cells.z}, {1, cells.z}),
      alongY_(cells.y, modesZ_, {planeRowStride_, 1}, {1, cells.y}),
      alongX_(cells.x, pencilsPerBundle, {bundleStride, 1}, {1, cells.x}),
      mass_(volume(cells)),
      spectrum_(cells.x * spectrumPlaneStride_),
      workspaces_(omp_get_max_threads()) {
#pragma omp parallel for schedule(static)
    for (int x = 0; x < cells.x; ++x) {
        std::fill_n(&mass()[{x, 0, 0}], mass().planeStride, 0);
        std::fill_n(&spectrum_[x * spectrumPlaneStride_], spectrumPlaneStride_, Complex{});
    }
    const int batchSize = std::max(rowPairsPerBatch * cells.z, bundleStride * cells.x);
    for (Workspace& work : workspaces_) {
        work.space.assign(batchSize, {});
        work.modes.assign(batchSize, {});
        work.plane.assign(std::size_t{1} * (cells.y + 1) * planeRowStride_, {});
    }
}

MeshView<const float> PoissonSolver::potential() const {
    return {reinterpret_cast<const float*>(spectrum_.data()), cells_, cells_.z,
            2 * spectrumPlaneStride_};
}

void PoissonSolver::solve() {
    const std::int64_t pencils = std::int64_t{modesZ_} * cells_.y;
#pragma omp parallel num_threads(workspaces_.size())
    {
        Workspace& work = workspaces_[omp_get_thread_num()];
#pragma omp for schedule(static)
        for (int x = 0; x < cells_.x; ++x) forwardPlane(x, work);
#pragma omp for schedule(static)
        for (std::int64_t first = 0; first < pencils; first += pencilsPerBundle) {
            convolvePencils(first, work);
        }
#pragma omp for schedule(static)
        for (int x = 0; x < cells_.x; ++x) inversePlane(x, work);
    }
}

// An odd last row is paired with itself; its twin's spectrum goes to the plane's spare row.

void PoissonSolver::forwardPlane(int x, Workspace& work) {
    const std::int64_t length = cells_.z;
    for (int firstRow = 0; firstRow < cells_.y; firstRow += 2 * rowPairsPerBatch) {
        const int pairs = std::min(rowPairsPerBatch, (cells_.y - firstRow + 1) / 2);
        for (int pair = 0; pair < pairs; ++pair) {
            const int y = firstRow + 2 * pair;
            packMassRows(&mass()[{x, y, 0}], &mass()[{x, std::min(y + 1, cells_.y - 1), 0}],
                         cells_.z, &work.space[pair * length]);
        }
        alongZ_.forward(work.space.data(), work.modes.data());
        for (int pair = 0; pair < pairs; ++pair) {
            Complex* row = &work.plane[std::size_t{1} * (firstRow + 2 * pair) * planeRowStride_];
            separateSpectra(&work.modes[pair * length], cells_.z, row, row + planeRowStride_);
        }
    }
    alongY_.forward(work.plane.data(), &spectrum_[x * spectrumPlaneStride_]);
}

void PoissonSolver::convolvePencils(std::int64_t firstPencil, Workspace& work) {
    const GreenFunction green = green_.over(green_.eigenvalues().data());
    const std::int64_t length = cells_.x;
    // The last bundle reaches into the planes' padding, which holds zeros.
    const std::int64_t count =
        std::min<std::int64_t>(pencilsPerBundle, std::int64_t{modesZ_} * cells_.y - firstPencil);

    copyBundle(&spectrum_[firstPencil], spectrumPlaneStride_, cells_.x, work.space.data(),
               bundleStride);
    alongX_.forward(work.space.data(), work.modes.data());
    for (std::int64_t pencil = 0; pencil < count; ++pencil) {
        const auto mode = static_cast<int>(firstPencil + pencil);
        applyGreen(green, mode % cells_.y, mode / cells_.y, cells_.x, &work.modes[pencil * length]);
    }
    alongX_.inverse(work.modes.data(), work.space.data());
    copyBundle(work.space.data(), bundleStride, cells_.x, &spectrum_[firstPencil],
               spectrumPlaneStride_);
}

void PoissonSolver::inversePlane(int x, Workspace& work) {
    Complex* spectrum = &spectrum_[x * spectrumPlaneStride_];
    alongY_.inverse(spectrum, work.plane.data());

    auto* potential = reinterpret_cast<float*>(spectrum);
    const std::int64_t length = cells_.z;
    for (int firstRow = 0; firstRow < cells_.y; firstRow += 2 * rowPairsPerBatch) {
        const int pairs = std::min(rowPairsPerBatch, (cells_.y - firstRow + 1) / 2);
        for (int pair = 0; pair < pairs; ++pair) {
            const int y = firstRow + 2 * pair;
            Complex* row = &work.plane[std::size_t{1} * y * planeRowStride_];
            if (y + 1 == cells_.y) std::fill_n(row + planeRowStride_, modesZ_, Complex{});
            combineSpectra(row, row + planeRowStride_, cells_.z, &work.modes[pair * length]);
        }
        alongZ_.inverse(work.modes.data(), work.space.data());
        for (int pair = 0; pair < pairs; ++pair) {
            const int y = firstRow + 2 * pair;
            unpackPotentialRows(&work.space[pair * length], cells_.z, potential + y * length,
                                potential + std::min(y + 1, cells_.y - 1) * length);
        }
    }
}

}  // namespace pmsim::cpu
