// Prints the milliseconds that the unavoidable parts of a PM step take, for M^3 particles on an
// M^3 mesh: one read and write of positions and velocities, cuFFT there and back, one pass over the
// spectrum and one clearing of the mesh.
#include <iostream>
#include <string>

#include "cuda/fft/fft_plan.cuh"
#include "fft/fourier_mesh.hpp"

namespace pmsim::gpu {
namespace {

constexpr int blockSize = 256;

__global__ void rewrite(float4* values, std::int64_t count) {
    const std::int64_t i = std::int64_t{blockIdx.x} * blockSize + threadIdx.x;
    if (i >= count) return;
    const float4 value = values[i];
    values[i] = {value.y, value.z, value.w, value.x};
}

void rewriteAll(void* values, std::size_t bytes) {
    const auto count = static_cast<std::int64_t>(bytes / sizeof(float4));
    launch(rewrite,
           {.blocks = dim3(divideRoundingUp<std::int64_t>(count, blockSize)),
            .threads = dim3(blockSize)},
           static_cast<float4*>(values), count);
}

float floorOf(int side) {
    const Int3 cells{side, side, side};
    DeviceArray<float> particles(6 * volume(cells));
    DeviceArray<float> real(volume(cells));
    DeviceArray<Complex> modes(volume(Int3{cells.x, cells.y, cells.z / 2 + 1}));
    const FftPlan forward(CUFFT_R2C, {side, side, side}, 1);
    const FftPlan inverse(CUFFT_C2R, {side, side, side}, 1);
    const auto workArea = shareWorkArea({&forward, &inverse});
    const Graph step([&] {
        real.setToZero();
        rewriteAll(particles.data(), particles.size() * sizeof(float));
        forward.forward(real.data(), modes.data());
        rewriteAll(modes.data(), modes.size() * sizeof(Complex));
        inverse.inverse(modes.data(), real.data());
    });

    constexpr int repeats = 20;
    const Event start = makeEvent(cudaEventDefault);
    const Event end = makeEvent(cudaEventDefault);
    step();
    PMSIM_CHECK(cudaEventRecord(start.get(), cudaStreamPerThread));
    for (int n = 0; n < repeats; ++n) step();
    PMSIM_CHECK(cudaEventRecord(end.get(), cudaStreamPerThread));
    waitForStream();
    float milliseconds = 0;
    PMSIM_CHECK(cudaEventElapsedTime(&milliseconds, start.get(), end.get()));
    return milliseconds / repeats;
}

}  // namespace
}  // namespace pmsim::gpu

int main(int count, char** arguments) try {
    std::cout << pmsim::gpu::floorOf(count > 1 ? std::stoi(arguments[1]) : 128) << '\n';
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
