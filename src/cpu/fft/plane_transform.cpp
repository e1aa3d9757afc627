#include "cpu/fft/plane_transform.hpp"

#include <omp.h>

#include <algorithm>

#include "cpu/pm/work_shares.hpp"
#include "cpu/simd_clones.hpp"

// FFTW's real transforms are several times slower per cell than its complex ones. So two real
// rows a and b go through one complex transform as c = a + i b, and are told apart by symmetry:
//   A(k) = (C(k) + conj C(-k)) / 2,   B(k) = (C(k) - conj C(-k)) / 2i.

namespace pmsim::cpu {
namespace {

constexpr int rowPairsPerBatch = 8;
constexpr int perCacheLine = 8;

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
        const auto both = separated({c[k].re, c[k].im}, {b[k].re, b[k].im});
        a[k].re = both[0].re;
        a[k].im = both[0].im;
        b[k].re = both[1].re;
        b[k].im = both[1].im;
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

}  // namespace

PlaneTransform::PlaneTransform(const Int3& cells, const Int3& lengths, int ghostPlanes)
    : cells_(cells),
      stored_(cells + Int3{ghostPlanes, 0, 0}),
      lengths_(lengths),
      modesZ_(lengths.z / 2 + 1),
      planeRowStride_(static_cast<int>(paddedStride(modesZ_))),
      // The last bundle reaches into the planes' padding, which holds zeros.
      spectrumPlaneStride_(paddedStride(std::int64_t{modesZ_} * lengths.y + pencilsPerBundle)),
      alongZ_(lengths.z, rowPairsPerBatch, {1, lengths.z}, {1, lengths.z}),
      alongY_(lengths.y, modesZ_, {planeRowStride_, 1}, {1, lengths.y}),
      mass_(volume(stored_)),
      spectrum_(stored_.x * spectrumPlaneStride_),
      workspaces_(omp_get_max_threads()) {
#pragma omp parallel for schedule(static)
    for (int x = 0; x < stored_.x; ++x) {
        std::fill_n(&mass()[{x, 0, 0}], mass().planeStride, 0);
        std::fill_n(&spectrum_[x * spectrumPlaneStride_], spectrumPlaneStride_, Complex{});
    }
    for (Workspace& work : workspaces_) {
        work.space.assign(std::size_t{rowPairsPerBatch} * lengths.z, {});
        work.modes.assign(work.space.size(), {});
        work.plane.assign(std::size_t{1} * (lengths.y + 1) * planeRowStride_, {});
    }
}

MeshView<float> PlaneTransform::potential() {
    return {reinterpret_cast<float*>(spectrum_.data()), stored_, cells_.z,
            2 * spectrumPlaneStride_};
}

PencilLayout PlaneTransform::pencilLayout() const {
    return PencilLayout::inOneRow(modesZ_ * lengths_.y, spectrumPlaneStride_, cells_.x);
}

void PlaneTransform::forward() {
    shareOut(cells_.x, workspaces_.size(), [&](std::size_t x, std::size_t thread) {
        forwardPlane(static_cast<int>(x), workspaces_[thread]);
    });
}

void PlaneTransform::inverse() {
    shareOut(cells_.x, workspaces_.size(), [&](std::size_t x, std::size_t thread) {
        inversePlane(static_cast<int>(x), workspaces_[thread]);
    });
}

// An odd last row is paired with itself; its twin's spectrum goes to the plane's spare row.

void PlaneTransform::forwardPlane(int x, Workspace& work) {
    const std::int64_t length = lengths_.z;
    for (int firstRow = 0; firstRow < cells_.y; firstRow += 2 * rowPairsPerBatch) {
        const int pairs = std::min(rowPairsPerBatch, (cells_.y - firstRow + 1) / 2);
        for (int pair = 0; pair < pairs; ++pair) {
            const int y = firstRow + 2 * pair;
            packMassRows(&mass()[{x, y, 0}], &mass()[{x, std::min(y + 1, cells_.y - 1), 0}],
                         cells_.z, &work.space[pair * length]);
            std::fill_n(work.space.data() + pair * length + cells_.z, length - cells_.z, Complex{});
        }
        alongZ_.forward(work.space.data(), work.modes.data());
        for (int pair = 0; pair < pairs; ++pair) {
            Complex* row = &work.plane[std::size_t{1} * (firstRow + 2 * pair) * planeRowStride_];
            separateSpectra(&work.modes[pair * length], lengths_.z, row, row + planeRowStride_);
        }
    }
    std::fill(work.plane.begin() + std::int64_t{cells_.y} * planeRowStride_, work.plane.end(),
              Complex{});
    alongY_.forward(work.plane.data(), &spectrum_[x * spectrumPlaneStride_]);
}

void PlaneTransform::inversePlane(int x, Workspace& work) {
    Complex* spectrum = &spectrum_[x * spectrumPlaneStride_];
    alongY_.inverse(spectrum, work.plane.data());

    auto* potential = reinterpret_cast<float*>(spectrum);
    const std::int64_t rowStride = cells_.z;
    const std::int64_t length = lengths_.z;
    for (int firstRow = 0; firstRow < cells_.y; firstRow += 2 * rowPairsPerBatch) {
        const int pairs = std::min(rowPairsPerBatch, (cells_.y - firstRow + 1) / 2);
        for (int pair = 0; pair < pairs; ++pair) {
            const int y = firstRow + 2 * pair;
            Complex* row = &work.plane[std::size_t{1} * y * planeRowStride_];
            if (y + 1 == cells_.y) std::fill_n(row + planeRowStride_, modesZ_, Complex{});
            combineSpectra(row, row + planeRowStride_, lengths_.z, &work.modes[pair * length]);
        }
        alongZ_.inverse(work.modes.data(), work.space.data());
        for (int pair = 0; pair < pairs; ++pair) {
            const int y = firstRow + 2 * pair;
            unpackPotentialRows(&work.space[pair * length], cells_.z, potential + y * rowStride,
                                potential + std::min(y + 1, cells_.y - 1) * rowStride);
        }
    }
}

}  // namespace pmsim::cpu
