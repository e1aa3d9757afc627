#include "cli/direct_comparison.hpp"

#include <algorithm>
#include <cmath>

#include "core/stopwatch.hpp"
#include "observe/force_check.hpp"
#include "observe/sample.hpp"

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
double secondsPerStep(Integrator& integrator, std::optional<std::int64_t> steps) {
    const auto time = [&](std::int64_t count) {
        const Stopwatch watch;
        for (std::int64_t n = 0; n < count; ++n) integrator.advance(StepFactors::newtonian(0), {});
        integrator.wait();
        return watch.seconds() / static_cast<double>(count);
    };
    const double first = time(1);
    if (!steps && first > secondsPerRung) return first;
    return time(steps.value_or(static_cast<std::int64_t>(std::ceil(secondsPerRung / first))));
}

RungResult timeRung(const Device& device, const DirectConfig& config, Snapshot snapshot,
                    std::optional<std::int64_t> steps) {
    const DeviceScope scope(device);
    const Dynamics dynamics = makeDynamics(device, config, snapshot);
    dynamics.download(snapshot, {.acceleration = true});
    const auto forces =
        sampleForces(snapshot, errorSampleSize, config.gravitationalConstant, config.softening);
    double squares = 0;
    for (const SampledForce& force : forces) squares += std::pow(force.relativeError(), 2);

    const double seconds = secondsPerStep(*dynamics.integrator, steps);
    return {.kernel = config.kernel,
            .onGpu = device.isGpu(),
            .threads = device.isGpu() ? config.blockSize : device.threads,
            .particleCount = static_cast<std::int64_t>(snapshot.size()),
            .interactionsPerSecond = std::pow(static_cast<double>(snapshot.size()), 2) / seconds,
            .error = std::sqrt(squares / static_cast<double>(forces.size()))};
}

}  // namespace

std::vector<RungResult> compareDirectKernels(const Plan& plan, const Snapshot& snapshot,
                                             std::optional<std::int64_t> steps) {
    DirectConfig config = std::get<DirectConfig>(plan.gravity);
    std::vector<RungResult> results;

    const int allThreads = plan.device.threads;
    const auto addCpuRung = [&](DirectKernel kernel, int threads) {
        config.kernel = kernel;
        results.push_back(timeRung(describeCpu(threads), config,
                                   subsetOf(snapshot, largestCountOnCpu(kernel)), steps));
    };
    addCpuRung(DirectKernel::Scalar, 1);
    addCpuRung(DirectKernel::Simd, 1);
    if (allThreads > 1) addCpuRung(DirectKernel::Simd, allThreads);
    addCpuRung(DirectKernel::Symmetric, allThreads);
    if (!plan.device.isGpu()) return results;

    for (const DirectKernel kernel : directKernelsOn(true)) {
        config.kernel = kernel;
        config.blockSize = plan.request.gravity.blockSize.value_or(
            fastestDirectBlockSize(kernel, static_cast<std::int64_t>(snapshot.size())));
        results.push_back(timeRung(plan.device, config, snapshot, steps));
    }
    return results;
}

}  // namespace pmsim
