#include <numeric>

#include "cli/commands.hpp"
#include "cli/table.hpp"
#include "core/error.hpp"
#include "io/file.hpp"
#include "run/comparison.hpp"
#include "run/report.hpp"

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

}  // namespace

void compare(const Settings& settings, const CompareOptions& options, Console& console) {
    const std::int64_t steps = settings.time.steps.value_or(defaultSteps);
    if (steps == 0) throw InputError("compare needs a step to time. Give --steps 1 or more.");
    if (!options.csv.empty()) checkNewFile(options.csv, options.overwrite);

    const Job job = prepareJob(settings);
    printSetUp(console, job);
    const Table table = tabulate(compareKernels(job, steps));
    console.print("\n{}\n", table.aligned());
    console.print(
        "Milliseconds a step, averaged over {0}. The total of fused includes its drift and "
        "deposit.\n"
        "The speed-up is of the whole step over pm0's. max dv is the largest difference from\n"
        "pm0's velocities after {1} steps.",
        steps, 2 * steps + 1);
    if (!options.csv.empty()) writeFile(options.csv, table.csv());
}

}  // namespace pmsim::cli
