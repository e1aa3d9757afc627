#include "cli/force_tests.hpp"

#include <cmath>

#include "core/error.hpp"
#include "core/stopwatch.hpp"
#include "observe/force_check.hpp"
#include "observe/sample.hpp"

namespace pmsim::cli {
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
    subset.countByType[haloType] = chosen.size();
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

/// Relative, in a sample of accelerations.
double rmsError(const Dynamics& dynamics, Snapshot& snapshot, const DirectConfig& config,
                ExactSummer summer) {
    dynamics.download(snapshot, {.acceleration = true});
    const auto forces = sampleForces(snapshot, errorSampleSize, config.gravitationalConstant,
                                     config.softening, summer);
    double squares = 0;
    for (const SampledForce& force : forces) squares += square(force.relativeError());
    return std::sqrt(squares / static_cast<double>(forces.size()));
}

}  // namespace

Table compareDirectKernels(const PlannedInput& planned, std::optional<std::int64_t> steps,
                           Console& console) {
    constexpr double flopsPerPair = 20;
    const Plan& plan = planned.plan;
    const Snapshot& all = planned.input.snapshot;
    DirectConfig config = std::get<DirectConfig>(plan.gravity);
    refuseIf(!config.softening.isOnePlummerLength(),
             "The kernels that compare times have one Plummer softening. Give one length to "
             "--softening, and --softening-kernel plummer.");
    Table table{{{"kernel", "device", "threads", "timed on", "step", "G pairs/s", "GFLOP/s",
                  "speed-up", "error"}}};
    double firstRate = 0;
    const auto addRung = [&](const Device& device, DirectKernel kernel) {
        const DeviceScope scope(device);
        config.kernel = kernel;
        Snapshot some = device.isGpu() ? all : subsetOf(all, largestCountOnCpu(kernel));
        const Dynamics dynamics = makeDynamics(device, config, some);
        const double error = rmsError(dynamics, some, config, exactSummerOf(device));
        const double rate =
            square(static_cast<double>(some.size())) / secondsPerStep(*dynamics.integrator, steps);
        if (firstRate == 0) firstRate = rate;
        table.rows.push_back(
            {std::string(nameOf(directKernelNames, kernel)), device.isGpu() ? "gpu" : "cpu",
             std::to_string(device.isGpu() ? config.blockSize : device.threads),
             std::to_string(some.size()),
             milliseconds(1e3 * square(static_cast<double>(all.size())) / rate),
             fmt::format("{:.2f}", 1e-9 * rate), fmt::format("{:.1f}", 1e-9 * flopsPerPair * rate),
             fmt::format("{:.1f}", rate / firstRate), fmt::format("{:.1e}", error)});
    };
    addRung(describeCpu(1), DirectKernel::Scalar);
    addRung(describeCpu(1), DirectKernel::Simd);
    if (plan.device.threads > 1) addRung(describeCpu(plan.device.threads), DirectKernel::Simd);
    addRung(describeCpu(plan.device.threads), DirectKernel::Symmetric);
    for (const DirectKernel kernel :
         plan.device.isGpu() ? directKernelsOn(true) : std::span<const DirectKernel>()) {
        config.blockSize = plan.request.gravity.blockSize.value_or(
            fastestDirectBlockSize(kernel, static_cast<std::int64_t>(all.size())));
        addRung(plan.device, kernel);
    }
    console.print(
        "\n{}\n\nA step is in milliseconds, for all particles; a row timed on fewer is scaled by "
        "N^2.\n"
        "Threads are the CPU's, or a block's. A step counts N^2 pairs, of 20 operations each.\n"
        "The error is the rms, relative, of sampled accelerations against double precision.",
        table.aligned());
    return table;
}

}  // namespace pmsim::cli
