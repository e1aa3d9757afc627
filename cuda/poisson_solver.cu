#include "cuda/poisson_solver.cuh"

#include <algorithm>
#include <cstdint>

namespace pmsim::gpu {
namespace {

constexpr int blockSize = 256;
constexpr int itemsPerThread = 4;
constexpr int itemsPerBlock = blockSize * itemsPerThread;

/// Converts pairs of cells to float and empties them. A galaxy leaves most cells empty already,
/// and not rewriting those saves a third of the traffic.
__global__ void takeMass(ulonglong2* mass, float2* real, std::int64_t pairCount) {
    const std::int64_t first = std::int64_t{blockIdx.x} * itemsPerBlock + threadIdx.x;
    std::array<ulonglong2, itemsPerThread> pairs{};
    PMSIM_UNROLL
    for (int item = 0; item < itemsPerThread; ++item) {
        const std::int64_t i = first + std::int64_t{item} * blockSize;
        if (i < pairCount) pairs[item] = __ldcs(mass + i);
    }
    PMSIM_UNROLL
    for (int item = 0; item < itemsPerThread; ++item) {
        const std::int64_t i = first + std::int64_t{item} * blockSize;
        if (i >= pairCount) return;
        real[i] = {static_cast<float>(pairs[item].x), static_cast<float>(pairs[item].y)};
        if ((pairs[item].x | pairs[item].y) != 0) mass[i] = {0, 0};
    }
}

/// A thread takes one (ky, kz) in a few consecutive x planes.
__global__ void applyGreen(cufftComplex* spectrum, const Int3 modes, const GreenFunction green) {
    const int planeSize = modes.y * modes.z;
    const auto inPlane = static_cast<int>(blockIdx.x * blockSize + threadIdx.x);
    if (inPlane >= planeSize) return;
    const Int3 first{static_cast<int>(blockIdx.y) * itemsPerThread, inPlane / modes.z,
                     inPlane % modes.z};
    cufftComplex* column = spectrum + (std::int64_t{first.x} * planeSize + inPlane);

    // A plane past the end repeats the last one, so that all loads can start at once.
    std::array<cufftComplex, itemsPerThread> values{};
    PMSIM_UNROLL
    for (int item = 0; item < itemsPerThread; ++item) {
        values[item] = column[std::int64_t{min(item, modes.x - 1 - first.x)} * planeSize];
    }
    std::array<float, itemsPerThread> factors{};
    PMSIM_UNROLL
    for (int item = 0; item < itemsPerThread; ++item) {
        factors[item] = green({min(first.x + item, modes.x - 1), first.y, first.z});
    }
    PMSIM_UNROLL
    for (int item = 0; item < itemsPerThread; ++item) {
        if (first.x + item >= modes.x) return;
        column[std::int64_t{item} * planeSize] = {values[item].x * factors[item],
                                                  values[item].y * factors[item]};
    }
}

Int3 modesOf(const Int3& cells) {
    return {cells.x, cells.y, cells.z / 2 + 1};
}

std::int64_t evenCellCount(const Int3& cells) {
    return volume(cells) + volume(cells) % 2;
}

}  // namespace

PoissonSolver::PoissonSolver(const Int3& cells, const GreenTable& green)
    : cells_(cells),
      forward_(cells, CUFFT_R2C),
      inverse_(cells, CUFFT_C2R),
      mass_(evenCellCount(cells)),
      real_(evenCellCount(cells)),
      spectrum_(volume(modesOf(cells))),
      workArea_(std::max({forward_.workBytes(), inverse_.workBytes(), std::size_t{1}})),
      eigenvalues_(green.eigenvalues().size()) {
    PMSIM_CHECK(cufftSetWorkArea(forward_.handle(), workArea_.data()));
    PMSIM_CHECK(cufftSetWorkArea(inverse_.handle(), workArea_.data()));
    mass_.setToZero();
    real_.setToZero();
    copyAsync(green.eigenvalues().data(), eigenvalues_.size(), eigenvalues_.data());
    waitForStream();
    graph_ = Graph([&] { enqueue(green.over(eigenvalues_.data())); });
}

void PoissonSolver::enqueue(const GreenFunction& green) {
    const std::int64_t pairCount = evenCellCount(cells_) / 2;
    launch(takeMass,
           {.blocks = dim3(divideRoundingUp<std::int64_t>(pairCount, itemsPerBlock)),
            .threads = dim3(blockSize)},
           reinterpret_cast<ulonglong2*>(mass_.data()), reinterpret_cast<float2*>(real_.data()),
           pairCount);
    PMSIM_CHECK(cufftExecR2C(forward_.handle(), real_.data(), spectrum_.data()));

    const Int3 modes = modesOf(cells_);
    launch(applyGreen,
           {.blocks = dim3(divideRoundingUp(modes.y * modes.z, blockSize),
                           divideRoundingUp(modes.x, itemsPerThread)),
            .threads = dim3(blockSize)},
           spectrum_.data(), modes, green);
    PMSIM_CHECK(cufftExecC2R(inverse_.handle(), spectrum_.data(), real_.data()));
}

}  // namespace pmsim::gpu
