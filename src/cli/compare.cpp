#include <cmath>

#include "cli/commands.hpp"
#include "cli/direct_comparison.hpp"
#include "cli/force_test.hpp"
#include "cli/pm_comparison.hpp"
#include "cli/table.hpp"
#include "core/error.hpp"
#include "input/input.hpp"
#include "io/file.hpp"
#include "plan/choose_gravity.hpp"
#include "plan/schedule.hpp"

namespace pmsim::cli {
namespace {

constexpr std::int64_t defaultSteps = 10;

constexpr std::array axisStages{Stage::ForceX,    Stage::ForceY,    Stage::ForceZ,
                                Stage::VelocityX, Stage::VelocityY, Stage::VelocityZ};

std::string milliseconds(double time) {
    return time > 0 ? fmt::format("{:.3f}", time) : "";
}

Table tabulate(const std::vector<KernelResult>& results) {
    Table table{{{"kernel", "Fx", "Fy", "Fz", "Vx", "Vy", "Vz", "total", "transfers", "step",
                  "speed-up", "max dv"}}};
    for (const KernelResult& result : results) {
        auto& row = table.rows.emplace_back();
        row.emplace_back(nameOf(pmKernelNames, result.kernel));
        double total = result.stages[Stage::Sweep];
        for (const Stage stage : axisStages) {
            row.push_back(milliseconds(result.stages[stage]));
            total += result.stages[stage];
        }
        row.push_back(milliseconds(total));
        row.push_back(milliseconds(result.stages[Stage::Transfer]));
        row.push_back(milliseconds(result.wholeStep));
        row.push_back(fmt::format("{:.1f}", results.front().wholeStep / result.wholeStep));
        row.push_back(fmt::format("{:.2g}", result.largestDifference));
    }
    return table;
}

Table tabulate(const std::vector<RungResult>& results, std::size_t particleCount) {
    constexpr double flopsPerPair = 20;
    const double pairs = std::pow(static_cast<double>(particleCount), 2);
    Table table{{{"kernel", "device", "threads", "timed on", "step", "G pairs/s", "GFLOP/s",
                  "speed-up", "error"}}};
    for (const RungResult& result : results) {
        const double rate = result.interactionsPerSecond;
        table.rows.push_back({std::string(nameOf(directKernelNames, result.kernel)),
                              result.onGpu ? "gpu" : "cpu", std::to_string(result.threads),
                              std::to_string(result.particleCount),
                              milliseconds(1e3 * pairs / rate), fmt::format("{:.2f}", 1e-9 * rate),
                              fmt::format("{:.1f}", 1e-9 * flopsPerPair * rate),
                              fmt::format("{:.1f}", rate / results.front().interactionsPerSecond),
                              fmt::format("{:.1e}", result.error)});
    }
    return table;
}

Table compareMesh(const Plan& plan, const ParticleInput& input, const Settings& request,
                  Console& console) {
    const Settings::Time time = inRunUnits(request, input.snapshot).time;
    const std::int64_t steps = time.steps.value_or(defaultSteps);
    Table table = tabulate(
        comparePmKernels(plan, input.snapshot, steps, fixedStep(time, input), time.dtFactor));
    console.print("\n{}\n", table.aligned());
    console.print(
        "Milliseconds a step, averaged over {0}. The total of fused includes its drift and "
        "deposit.\n"
        "The speed-up is of the whole step over pm0's. max dv is the largest difference from\n"
        "pm0's velocities after {1} steps.",
        steps, 2 * steps + 1);
    return table;
}

Table compareDirect(const Plan& plan, const Snapshot& snapshot, const Settings& request,
                    Console& console) {
    Table table =
        tabulate(compareDirectKernels(plan, snapshot, request.time.steps), snapshot.size());
    console.print("\n{}\n", table.aligned());
    console.print(
        "A step is in milliseconds, for all particles; a row timed on fewer is scaled by N^2.\n"
        "Threads are the CPU's, or a block's. A step counts N^2 pairs, of 20 operations each.\n"
        "The error is the rms, relative, of sampled accelerations against double precision.");
    return table;
}

}  // namespace

void compare(Settings settings, const Target& csv, Console& console) {
    if (settings.time.steps == 0)
        throw InputError("compare needs a step to time. Give --steps 1 or more.");
    if (!csv.path.empty()) checkNewFile(csv.path, csv.overwrite);

    ParticleInput input = loadInput(settings);
    input.sources.protectFrom(csv.path);
    if (chooseMethod(settings.gravity, input) == Method::Pm) {
        refuseIf(settings.gravity.levels > 1,
                 "The kernels that compare times have a single mesh. Drop --levels.");
        settings.gravity.levels = 1;
    }
    const Plan plan = planForceTest(settings, input, console);
    const DeviceScope scope(plan.device);
    printNotes(console, input.notes);
    const Table table = plan.method() == Method::Pm
                            ? compareMesh(plan, input, settings, console)
                            : compareDirect(plan, input.snapshot, settings, console);
    if (!csv.path.empty()) writeFile(csv.path, table.csv());
}

}  // namespace pmsim::cli
