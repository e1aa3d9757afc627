#include <algorithm>
#include <span>
#include <utility>

#include "cli/commands.hpp"
#include "cli/force_tests.hpp"
#include "cli/table.hpp"
#include "input/input.hpp"
#include "io/file.hpp"
#include "observe/force_check.hpp"
#include "observe/sample.hpp"
#include "plan/choose_gravity.hpp"
#include "settings/codecs.hpp"
#include "sim/simulation.hpp"

namespace pmsim::cli {
namespace {

/// Each shell has as many particles of the sample, and enough for its percentiles.
constexpr std::size_t mostShells = 8;
constexpr std::size_t fewestPerShell = 100;

struct ErrorAtRadius {
    double radius;
    double error;
};

std::vector<std::string> rowOf(const std::string& name, std::span<const ErrorAtRadius> shell) {
    std::vector<double> errors(shell.size());
    std::ranges::transform(shell, errors.begin(), &ErrorAtRadius::error);
    std::vector row{name, fmt::format("{:.4g}", shell.front().radius),
                    fmt::format("{:.4g}", shell.back().radius), std::to_string(shell.size())};
    for (const double fraction : {0.5, 0.9, 0.99, 1.0})
        row.push_back(fmt::format("{:.2e}", quantile(errors, fraction)));
    return row;
}

Table tabulate(const std::vector<SampledForce>& forces, const Vec3d& centre,
               const std::optional<double>& box) {
    std::vector<ErrorAtRadius> errors(forces.size());
    std::ranges::transform(forces, errors.begin(), [&](const SampledForce& force) {
        return ErrorAtRadius{norm(separation(force.position, centre, box)), force.relativeError()};
    });
    std::ranges::sort(errors, {}, &ErrorAtRadius::radius);

    Table table{
        {{"shell", "from", "to", "count", "median", "90%", "99%", "worst"}, rowOf("all", errors)}};
    const std::size_t shells = std::min(mostShells, errors.size() / fewestPerShell);
    for (std::size_t shell = 0; shells > 1 && shell < shells; ++shell) {
        const std::size_t begin = shell * errors.size() / shells;
        const std::size_t end = (shell + 1) * errors.size() / shells;
        table.rows.push_back(
            rowOf(std::to_string(shell + 1), std::span(errors).subspan(begin, end - begin)));
    }
    return table;
}

}  // namespace

void check(Settings settings, const std::string& sampleSize, const Target& csv, Console& console) {
    const auto wanted = codec::parseOrReject(codec::WholeNumber<std::int64_t>{1, maxParticles},
                                             sampleSize, "--sample");
    if (!csv.path.empty()) checkNewFile(csv.path, csv.overwrite);

    // A periodic mesh takes no softening, but the sum that it is judged by may.
    ParticleInput input = loadInput(settings);
    input.sources.protectFrom(csv.path);

    const bool onMesh =
        chooseMethod(settings.gravity, input) == Method::Pm && isPeriodic(settings.gravity, input);
    Quantity meshSoftening =
        onMesh ? std::exchange(settings.gravity.softening, {}).value_or(Quantity{}) : Quantity{};
    PlannedInput planned = planForceTest(settings, std::move(input), console);
    const Plan& plan = planned.plan;
    const DeviceScope scope(plan.device);
    Snapshot& snapshot = planned.input.snapshot;
    const Units units = snapshot.units.value();
    const double softening = snapshot.softening.value_or(
        toRunUnits(meshSoftening, Dimension::Length, units, "gravity.softening"));

    printKernel(console, plan);
    printNotes(console, planned.input.notes);
    const Dynamics dynamics = startChecked(planned, notePrinter(console)).first;
    if (plan.refinements > 0) printMethod(console, plan);
    dynamics.download(snapshot, {.acceleration = true});
    const auto forces = sampleForces(snapshot, wanted, units.gravitationalConstant, softening);
    const Vec3d centre =
        middleOf(positionsAt(snapshot, sampleIndices(snapshot.size(), 20'000)), snapshot.box);
    const Table table = tabulate(forces, centre, snapshot.box);

    console.print("\n{}\n", table.aligned());
    console.print(
        "Errors are |a - exact| / |exact|, against {} in double precision with\n"
        "softening {:g}. Radii are from ({:.4g}, {:.4g}, {:.4g}).",
        snapshot.box ? "Ewald summation" : "direct summation", softening, centre.x, centre.y,
        centre.z);
    if (!csv.path.empty()) writeFile(csv.path, table.csv());
}

}  // namespace pmsim::cli
