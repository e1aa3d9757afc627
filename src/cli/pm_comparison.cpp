#include <algorithm>
#include <cmath>

#include "cli/force_tests.hpp"
#include "core/stopwatch.hpp"
#include "settings/physical_codecs.hpp"

namespace pmsim::cli {
namespace {

/// The mean milliseconds of each stage, and of a whole step.
std::pair<StageTimes, double> timeSteps(Integrator& integrator, const StepFactors& step,
                                        std::int64_t steps) {
    const auto count = static_cast<double>(steps);
    StageTimes mean;
    integrator.advance(step, {.stageTimes = true});
    for (std::int64_t n = 0; n < steps; ++n) {
        const StageTimes times = integrator.advance(step, {.stageTimes = true});
        for (const auto& stage : stageNames) mean[stage.value] += times[stage.value] / count;
    }
    const Stopwatch watch;
    for (std::int64_t n = 0; n < steps; ++n) integrator.advance(step, {});
    integrator.wait();
    return {mean, 1e3 * watch.seconds() / count};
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

Table comparePmKernels(const PlannedInput& planned, Settings::Time time, Console& console) {
    const Snapshot& start = planned.input.snapshot;
    if (time.dt && *time.dt) toRunUnits(**time.dt, Dimension::Time, start.units.value(), "time.dt");
    std::optional<double> dt = fixedStep(time, planned.input);
    const std::int64_t steps = time.steps.value_or(10);
    Snapshot state = start;
    const auto& velocities = std::get<Particles<float>>(state.particles).velocity;
    HostArray<Vec3f> firstVelocities;
    double firstStep = 0;

    Table table{{{"kernel", "Fx", "Fy", "Fz", "Vx", "Vy", "Vz", "total", "transfers", "step",
                  "speed-up", "max dv"}}};
    for (const auto& [name, kernel] : pmKernelNames) {
        PmConfig config = std::get<PmConfig>(planned.plan.gravity);
        config.kernel = kernel;
        const Dynamics dynamics = makeDynamics(planned.plan.device, config, start);
        if (!dt) dt = dynamics.integrator->longestStep() * time.dtFactor;
        const auto [stages, step] =
            timeSteps(*dynamics.integrator, StepFactors::newtonian(*dt), steps);
        dynamics.download(state, {});
        if (kernel == PmKernel::Pm0)
            std::tie(firstVelocities, firstStep) = std::tie(velocities, step);

        auto& row = table.rows.emplace_back(1, std::string(name));
        double total = stages[Stage::Sweep];
        for (const auto& group : {forceStages, velocityStages}) {
            for (const Stage stage : group) {
                row.push_back(milliseconds(stages[stage]));
                total += stages[stage];
            }
        }
        row.insert(row.end(),
                   {milliseconds(total), milliseconds(stages[Stage::Transfer]), milliseconds(step),
                    fmt::format("{:.1f}", firstStep / step),
                    fmt::format("{:.2g}", largestDifference(velocities, firstVelocities))});
    }
    console.print(
        "\n{}\n\nMilliseconds a step, averaged over {}. The total of fused includes its drift and "
        "deposit.\nThe speed-up is of the whole step over pm0's. max dv is the largest difference "
        "from\npm0's velocities after {} steps.",
        table.aligned(), steps, 2 * steps + 1);
    return table;
}

}  // namespace pmsim::cli
