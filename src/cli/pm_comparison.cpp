#include "cli/pm_comparison.hpp"

#include <algorithm>
#include <cmath>

#include "core/stopwatch.hpp"

namespace pmsim {
namespace {

void timeSteps(Integrator& integrator, const StepFactors& step, std::int64_t steps,
               KernelResult& result) {
    const auto count = static_cast<double>(steps);
    integrator.advance(step, {.stageTimes = true});
    for (std::int64_t n = 0; n < steps; ++n) {
        const StageTimes times = integrator.advance(step, {.stageTimes = true});
        for (const auto& stage : stageNames)
            result.stages[stage.value] += times[stage.value] / count;
    }
    const Stopwatch watch;
    for (std::int64_t n = 0; n < steps; ++n) integrator.advance(step, {});
    integrator.wait();
    result.wholeStep = 1e3 * watch.seconds() / count;
}

double largestDifference(const HostArray<Vec3f>& a, const HostArray<Vec3f>& b) {
    double largest = 0;
    for (std::size_t i = 0; i < a.size(); ++i) {
        const Vec3d d = (a[i] - b[i]).as<double>();
        if (!isFinite(d)) return NAN;
        largest = std::max({largest, std::abs(d.x), std::abs(d.y), std::abs(d.z)});
    }
    return largest;
}

}  // namespace

std::vector<KernelResult> comparePmKernels(const Plan& plan, const Snapshot& start,
                                           std::int64_t steps, std::optional<double> dt,
                                           double dtFactor) {
    std::vector<KernelResult> results;
    Snapshot state = start;
    const auto& velocities = std::get<Particles<float>>(state.particles).velocity;
    HostArray<Vec3f> reference;

    for (const auto& [name, kernel] : pmKernelNames) {
        PmConfig config = std::get<PmConfig>(plan.gravity);
        config.kernel = kernel;
        const Dynamics dynamics = makeDynamics(plan.device, config, start);
        KernelResult result{.kernel = kernel, .stages = {}, .wholeStep = 0, .largestDifference = 0};
        if (!dt) dt = dynamics.integrator->longestStep() * dtFactor;
        timeSteps(*dynamics.integrator, StepFactors::newtonian(*dt), steps, result);

        dynamics.download(state, {});
        if (reference.empty())
            reference.insert(reference.end(), velocities.begin(), velocities.end());
        result.largestDifference = largestDifference(velocities, reference);
        results.push_back(result);
    }
    return results;
}

}  // namespace pmsim
