// A block takes a few pairs of rows, each pair as one complex pencil. It reads and writes them
// along z, and transforms them with its threads across the pairs.
#include "cuda/fft/mass_transform.cuh"

#include <algorithm>

namespace pmsim::gpu {
namespace {

template <class Plan>
constexpr int pairsPerBlock = std::min(16, 4096 / Plan::length);

/// The odd pitch and the skew keep threads in different banks, whether they lie across the pairs,
/// along z, or along the digit-reversed modes.
template <class Plan>
struct SkewedPencil {
    Complex* first;

    PMSIM_HD static constexpr int offsetOf(int n) {
        return n * (pairsPerBlock<Plan> + 1) +
               static_cast<int>(static_cast<unsigned>(n) / (Plan::length / Plan::radixOf(0)));
    }

    [[nodiscard]] __device__ Complex load(int n) const { return first[offsetOf(n)]; }
    __device__ void store(int n, const Complex& value) const { first[offsetOf(n)] = value; }
};

template <class Plan>
__global__ void __launch_bounds__(pencilBlockSize, 4)
    transformMass(const MeshView<Quanta> mass, const Plan plan, const MeshView<Complex> modes) {
    constexpr int pairs = pairsPerBlock<Plan>;
    constexpr int length = Plan::length;
    using Rows = BlockRows<pairs>;
    Rows::assumeWithinBlock();
    const unsigned thread = threadIdx.y * pairs + threadIdx.x;
    const auto pencilOf = [](unsigned pair) {
        return SkewedPencil<Plan>{sharedMemory<Complex>() + pair};
    };
    const Int3 corner{static_cast<int>(blockIdx.y), static_cast<int>(blockIdx.x) * 2 * pairs, 0};
    const int rows = mass.cells.y - corner.y;

    constexpr int inFlight = 4;
    Quanta* const from = &mass[corner];
    for (unsigned first = thread; first < unsigned{pairs * length};
         first += inFlight * pencilBlockSize) {
        const auto forEachCell = [&](const auto& action) {
            PMSIM_UNROLL
            for (int n = 0; n < 2 * inFlight; ++n) {
                const unsigned element = first + n / 2 * pencilBlockSize;
                const int row = static_cast<int>(element / length) * 2 + n % 2;
                const auto z = static_cast<int>(element % length);
                const int offset = row * mass.cells.z + z;
                if (row < rows && z < mass.cells.z) action(n, from + offset);
            }
        };
        std::array<Quanta, std::size_t{2} * inFlight> quanta{};
        forEachCell([&](int n, const Quanta* cell) { quanta[n] = __ldcs(cell); });
        forEachCell([&](int n, Quanta* cell) {
            if (quanta[n] != 0) *cell = 0;
        });
        PMSIM_UNROLL
        for (int n = 0; n < 2 * inFlight; n += 2) {
            const unsigned element = first + n / 2 * pencilBlockSize;
            pencilOf(element / length)
                .store(static_cast<int>(element % length),
                       {static_cast<float>(quanta[n]), static_cast<float>(quanta[n + 1])});
        }
    }
    Rows::wait();
    PencilConvolution<Rows, Plan>(plan).transform(pencilOf(threadIdx.x));
    Rows::wait();

    constexpr int modeCount = length / 2 + 1;
    Complex* const to = &modes[corner];
    for (unsigned element = thread; element < unsigned{pairs * modeCount};
         element += pencilBlockSize) {
        const auto row = static_cast<int>(element / modeCount) * 2;
        const auto k = static_cast<int>(element % modeCount);
        const auto pencil = pencilOf(element / modeCount);
        const auto [a, b] = separated(pencil.load(Plan::placeOf(k)),
                                      pencil.load(Plan::placeOf((length - k) & (length - 1))));
        if (row < rows) to[row * modes.rowStride + k] = a;
        if (row + 1 < rows) to[(row + 1) * modes.rowStride + k] = b;
    }
}

}  // namespace

bool canTransformMass(int length) {
    return withFixedPlan(
        {.length = length, .stages = 0, .radices = {}, .roots = nullptr, .firstMode = nullptr},
        [](auto /*plan*/) {});
}

void enqueueMassTransform(const MeshView<Quanta>& mass, const PencilPlan& plan,
                          const MeshView<Complex>& modes) {
    withFixedPlan(plan, [&]<class Plan>(const Plan& fixed) {
        constexpr int pairs = pairsPerBlock<Plan>;
        launch(transformMass<Plan>,
               Grid{.blocks = dim3(divideRoundingUp(mass.cells.y, 2 * pairs), mass.cells.x),
                    .threads = dim3(pairs, pencilBlockSize / pairs),
                    .sharedBytes = SkewedPencil<Plan>::offsetOf(Plan::length) * sizeof(Complex)},
               mass, fixed, modes);
    });
}

}  // namespace pmsim::gpu
