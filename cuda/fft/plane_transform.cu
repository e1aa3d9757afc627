#include "cuda/fft/plane_transform.cuh"

#include <algorithm>
#include <cstdint>

#include "cuda/fft/mass_transform.cuh"
#include "cuda/runtime.cuh"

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

/// The same for one row a warp, which it pads with zeros.
__global__ void takeMassPadded(const MeshView<Quanta> mass, const MeshView<float> real,
                               int length) {
    const Int3 row{static_cast<int>(blockIdx.x * blockDim.y + threadIdx.y),
                   static_cast<int>(blockIdx.y), 0};
    if (row.x >= mass.cells.x) return;
    Quanta* from = &mass[row];
    float* to = &real[row];
    for (auto first = static_cast<int>(threadIdx.x); first < length;
         first += itemsPerThread * lanesPerWarp) {
        std::array<Quanta, itemsPerThread> quanta{};
        PMSIM_UNROLL
        for (int item = 0; item < itemsPerThread; ++item) {
            const int z = first + item * lanesPerWarp;
            if (z < mass.cells.z) quanta[item] = __ldcs(from + z);
        }
        PMSIM_UNROLL
        for (int item = 0; item < itemsPerThread; ++item) {
            const int z = first + item * lanesPerWarp;
            if (z < length) to[z] = static_cast<float>(quanta[item]);
            if (quanta[item] != 0) from[z] = 0;
        }
    }
}

__global__ void copyRows(const MeshView<float> from, const MeshView<float> to) {
    const Int3 row{static_cast<int>(blockIdx.x), static_cast<int>(blockIdx.y), 0};
    for (auto z = static_cast<int>(threadIdx.x); z < from.cells.z; z += blockSize)
        (&to[row])[z] = (&from[row])[z];
}

std::int64_t evenCount(const Int3& extent) {
    return volume(extent) + volume(extent) % 2;
}

bool goesByRows(const Int3& cells, const Int3& lengths) {
    return lengths.y != cells.y ||
           (canTransformMass(cells.z) && PencilConvolver::takesAnyLayout(lengths.x));
}

}  // namespace

PlaneTransform::PlaneTransform(const Int3& cells, const Int3& lengths, int ghostPlanes)
    : cells_(cells),
      stored_(cells + Int3{ghostPlanes, 0, 0}),
      lengths_(lengths),
      byRows_(goesByRows(cells, lengths)),
      // Rows start on whole sectors of memory. What their spare places hold is never used.
      rowLength_(byRows_ ? divideRoundingUp(lengths.z / 2 + 1, 4) * 4 : lengths.z / 2 + 1),
      mass_(evenCount(stored_)),
      real_(evenCount({byRows_ ? cells.x : stored_.x, cells.y, lengths.z})),
      spectrum_(volume({cells.x, lengths.y, rowLength_})),
      withGhosts_(byRows_ && ghostPlanes > 0 ? volume(stored_) : 0) {
    if (byRows_) {
        const std::int64_t rows = std::int64_t{cells.x} * cells.y;
        const FftPlan::Layout space{.element = 1, .transform = lengths.z};
        const FftPlan::Layout modes{.element = 1, .transform = rowLength_};
        const FftPlan::Layout pencils{.element = pencilLayout().rowStride, .transform = 1};
        toSpace_.emplace(CUFFT_C2R, lengths.z, rows, modes, space);
        alongY_.emplace(CUFFT_C2C, lengths.y, pencils.element, pencils, pencils);
        if (canTransformMass(lengths.z)) {
            alongZ_.emplace(PencilTables::of(lengths.z).value());
            workArea_ = shareWorkArea({&*toSpace_, &*alongY_});
        } else {
            workArea_ = shareWorkArea({&toModes_.emplace(CUFFT_R2C, lengths.z, rows, space, modes),
                                       &*toSpace_, &*alongY_});
        }
    } else {
        const FftPlan::Extent plane{cells.y, cells.z};
        workArea_ = shareWorkArea({&toModes_.emplace(CUFFT_R2C, plane, cells.x),
                                   &toSpace_.emplace(CUFFT_C2R, plane, cells.x)});
    }
    mass_.setToZero();
    real_.setToZero();
    spectrum_.setToZero();
    withGhosts_.setToZero();
}

PencilLayout PlaneTransform::pencilLayout() const {
    if (byRows_) {
        return {.rows = lengths_.y,
                .perRow = rowLength_,
                .rowStride = std::int64_t{cells_.x} * rowLength_,
                .elementStride = rowLength_,
                .stored = cells_.x};
    }
    const int plane = cells_.y * rowLength_;
    return PencilLayout::inOneRow(plane, plane, cells_.x);
}

PencilMode PlaneTransform::modeOf(int pencil) const {
    return {pencil / rowLength_, std::min(pencil % rowLength_, lengths_.z / 2)};
}

MeshView<float> PlaneTransform::realRows() {
    return {real_.data(), cells_, std::int64_t{cells_.x} * lengths_.z, lengths_.z};
}

MeshView<float> PlaneTransform::potential() {
    if (!byRows_) return MeshView<float>::dense(real_.data(), stored_);
    return withGhosts_.empty() ? realRows() : MeshView<float>::dense(withGhosts_.data(), stored_);
}

void PlaneTransform::forward() {
    byRows_ ? forwardByRows() : forwardByPlanes();
}

void PlaneTransform::forwardByPlanes() {
    const std::int64_t pairCount = evenCount(cells_) / 2;
    launch(takeMass,
           {.blocks = dim3(divideRoundingUp<std::int64_t>(pairCount, itemsPerBlock)),
            .threads = dim3(blockSize)},
           reinterpret_cast<ulonglong2*>(mass_.data()), reinterpret_cast<float2*>(real_.data()),
           pairCount);
    toModes_.value().forward(real_.data(), spectrum_.data());
}

void PlaneTransform::forwardByRows() {
    const auto own = MeshView<Quanta>::dense(mass_.data(), cells_);
    if (alongZ_) {
        enqueueMassTransform(own, alongZ_.value().get(),
                             {spectrum_.data(), cells_, pencilLayout().rowStride, rowLength_});
    } else {
        constexpr int rowsPerBlock = blockSize / lanesPerWarp;
        launch(takeMassPadded,
               {.blocks = dim3(divideRoundingUp(cells_.x, rowsPerBlock), cells_.y),
                .threads = dim3(lanesPerWarp, rowsPerBlock)},
               own, realRows(), lengths_.z);
        toModes_.value().forward(real_.data(), spectrum_.data());
    }
    if (const std::size_t filled = volume({cells_.x, cells_.y, rowLength_});
        filled < spectrum_.size()) {
        PMSIM_CHECK(cudaMemsetAsync(spectrum_.data() + filled, 0,
                                    (spectrum_.size() - filled) * sizeof(Complex),
                                    cudaStreamPerThread));
    }
    alongY_.value().forward(spectrum_.data(), spectrum_.data());
}

void PlaneTransform::inverse() {
    if (byRows_) alongY_.value().inverse(spectrum_.data(), spectrum_.data());
    toSpace_.value().inverse(spectrum_.data(), real_.data());
    if (withGhosts_.empty()) return;
    launch(copyRows, {.blocks = dim3(cells_.x, cells_.y), .threads = dim3(blockSize)}, realRows(),
           potential());
}

}  // namespace pmsim::gpu
