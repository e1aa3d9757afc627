#include "run/direct_comparison.hpp"

#include <omp.h>

#include <algorithm>
#include <cmath>

#include "analysis/sample.hpp"
#include "run/force_check.hpp"
#include "run/stopwatch.hpp"

namespace pmsim {
namespace {

constexpr double secondsPerRung = 0.3;
constexpr std::size_t errorSampleSize = 256;

/// A CPU's rate has levelled off well before these counts, which take about a second.
std::size_t largestCountOnCpu(DirectKernel kernel) {
    return kernel == DirectKernel::Scalar ? 1 << 14 : 1 << 16;
}

Snapshot subsetOf(const Snapshot& snapshot, std::size_t count) {
    const std::vector<std::size_t> chosen = sampleIndices(snapshot.size(), count);
    Snapshot subset;
    std::visit(
        [&]<class Real>(const Particles<Real>& all) {
            auto& some = subset.particles.emplace<Particles<Real>>(chosen.size());
            for (std::size_t n = 0; n < chosen.size(); ++n) {
                some.mass[n] = all.mass[chosen[n]];
                some.position[n] = all.position[chosen[n]];
                some.velocity[n] = all.velocity[chosen[n]];
            }
        },
        snapshot.particles);
    return subset;
}

/// The steps have no length, so that every kernel works on the same positions throughout.
double secondsPerStep(Stepper& stepper, std::optional<std::int64_t> steps) {
    const auto time = [&](std::int64_t count) {
        const Stopwatch watch;
        for (std::int64_t n = 0; n < count; ++n) stepper.advance(StepFactors::newtonian(0));
        stepper.wait();
        return watch.seconds() / static_cast<double>(count);
    };
    const double first = time(1);
    if (!steps && first > secondsPerRung) return first;
    return time(steps.value_or(static_cast<std::int64_t>(std::ceil(secondsPerRung / first))));
}

RungResult timeRung(const Device& device, const DirectConfig& config, Snapshot snapshot,
                    int threads, std::optional<std::int64_t> steps) {
    const int usualThreads = omp_get_max_threads();
    const auto stepper = makeStepper(device, config, snapshot);
    const auto forces = sampleForces(*stepper, snapshot, errorSampleSize,
                                     config.gravitationalConstant, config.softening);
    double squares = 0;
    for (const SampledForce& force : forces) squares += std::pow(force.relativeError(), 2);

    if (!device.isGpu()) omp_set_num_threads(threads);
    const double seconds = secondsPerStep(*stepper, steps);
    omp_set_num_threads(usualThreads);
    return {.kernel = config.kernel,
            .onGpu = device.isGpu(),
            .threads = threads,
            .particleCount = static_cast<std::int64_t>(snapshot.size()),
            .interactionsPerSecond = std::pow(static_cast<double>(snapshot.size()), 2) / seconds,
            .error = std::sqrt(squares / static_cast<double>(forces.size()))};
}

}  // namespace

std::vector<RungResult> compareDirectKernels(const Job& job, std::optional<int> blockSize,
                                             std::optional<std::int64_t> steps) {
    const Snapshot& snapshot = job.input.snapshot;
    DirectConfig config = std::get<DirectConfig>(job.gravity);
    std::vector<RungResult> results;

    const int allThreads = omp_get_max_threads();
    const auto addCpuRung = [&](DirectKernel kernel, int threads) {
        config.kernel = kernel;
        results.push_back(timeRung(describeCpu(), config,
                                   subsetOf(snapshot, largestCountOnCpu(kernel)), threads, steps));
    };
    addCpuRung(DirectKernel::Scalar, 1);
    addCpuRung(DirectKernel::Simd, 1);
    if (allThreads > 1) addCpuRung(DirectKernel::Simd, allThreads);
    addCpuRung(DirectKernel::Symmetric, allThreads);
    if (!job.device.isGpu()) return results;

    for (const DirectKernel kernel : directKernelsOn(true)) {
        config.kernel = kernel;
        config.blockSize = blockSize.value_or(
            fastestDirectBlockSize(kernel, static_cast<std::int64_t>(snapshot.size())));
        results.push_back(timeRung(job.device, config, snapshot, config.blockSize, steps));
    }
    return results;
}

}  // namespace pmsim
