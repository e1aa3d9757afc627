#include <algorithm>
#include <iterator>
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
    int type;
    bool isHeavy;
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
        return ErrorAtRadius{norm(separation(force.position, centre, box)), force.relativeError(),
                             force.type, force.isHeavy};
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
    const auto addRowOfSome = [&](const std::string& name, const auto& isAmong) {
        std::vector<ErrorAtRadius> some;
        std::ranges::copy_if(errors, std::back_inserter(some), isAmong);
        if (!some.empty() && some.size() < errors.size()) table.rows.push_back(rowOf(name, some));
    };
    for (int type = gasType + 1; type < particleTypeCount; ++type) {
        addRowOfSome(fmt::format("type{}", type),
                     [&](const ErrorAtRadius& one) { return one.type == type; });
    }
    addRowOfSome("heaviest", &ErrorAtRadius::isHeavy);
    return table;
}

/// A single periodic mesh takes no softening, but the sum that it is judged by may. Naming one of
/// its settings asks for that.
bool judgesSingleMesh(const Settings::Gravity& gravity, const ParticleInput& input) {
    return chooseMethod(gravity, input) == Method::Pm && isPeriodic(gravity, input) &&
           (gravity.assignment || gravity.mesh || gravity.kernel || gravity.green ||
            gravity.gradientOrder || gravity.levels == 1) &&
           !asksForLevels(gravity);
}

}  // namespace

void check(Settings settings, const std::string& sampleSize, const Target& csv, Console& console) {
    const auto wanted = codec::parseOrReject(codec::WholeNumber<std::int64_t>{1, maxParticles},
                                             sampleSize, "--sample");
    if (!csv.path.empty()) checkNewFile(csv.path, csv.overwrite);

    ParticleInput input = loadInput(settings);
    input.sources.protectFrom(csv.path);

    Settings::Gravity ofSum;
    if (judgesSingleMesh(settings.gravity, input)) {
        std::swap(ofSum.softening, settings.gravity.softening);
        std::swap(ofSum.softeningKernel, settings.gravity.softeningKernel);
        input.snapshot.isFullResolution = false;
    }
    PlannedInput planned = planForceTest(settings, std::move(input), console);
    const Plan& plan = planned.plan;
    const DeviceScope scope(plan.device);
    Snapshot& snapshot = planned.input.snapshot;
    const Units units = snapshot.units.value();
    if (ofSum.softening) toRunUnits(*ofSum.softening, units);
    ofSum.softeningKernel = ofSum.softeningKernel.value_or(SofteningKernel::Plummer);
    const Softening softening =
        snapshot.softening.value_or(chooseSoftening(ofSum, snapshot, [] { return 0.0; }));

    printKernel(console, plan);
    printNotes(console, planned.input.notes);
    const Dynamics dynamics = startChecked(planned, notePrinter(console)).first;
    if (plan.refinements > 0) printMethod(console, plan, snapshot);
    dynamics.download(snapshot, {.acceleration = true});
    const auto forces = sampleForces(snapshot, wanted, units.gravitationalConstant, softening,
                                     exactSummerOf(plan.device));
    const Vec3d centre =
        middleOf(positionsAt(snapshot, sampleIndices(snapshot.size(), 20'000)), snapshot.box);
    const Table table = tabulate(forces, centre, snapshot.box);

    console.print("\n{}\n", table.aligned());
    console.print(
        "Errors are |a - exact| / |exact|, against {} in double precision with\n"
        "softening {}. Radii are from ({:.4g}, {:.4g}, {:.4g}).\nThe rms error is {:.2e} of the "
        "rms force.",
        snapshot.box ? "Ewald summation" : "direct summation",
        describe(softening, snapshot.countByType), centre.x, centre.y, centre.z,
        errorOverRmsForce(forces));
    if (!csv.path.empty()) writeFile(csv.path, table.csv());
}

}  // namespace pmsim::cli
