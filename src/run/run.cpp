#include "run/run.hpp"

#include <future>
#include <utility>

#include "input/input.hpp"
#include "plan/stored_plan.hpp"
#include "run/checkpoint.hpp"
#include "run/diagnostics.hpp"
#include "run/power_log.hpp"
#include "run/progress.hpp"
#include "run/report.hpp"
#include "run/snapshot_writer.hpp"
#include "run/stop_request.hpp"
#include "run/timings_log.hpp"

namespace pmsim {
namespace {

/// CUDA takes a few tenths of a second to start, which is time to read the file in. But only the
/// main thread may talk to other ranks.
std::pair<Plan, ParticleInput> loadAndPlan(const Settings& request, const Ranks& ranks) {
    auto reading = std::async(ranks.alone() ? std::launch::async : std::launch::deferred, [&] {
        const DeviceScope scope(describeCpu(request.threads, ranks));
        return loadInput(request, ranks);
    });
    const Device device = takeDevice(request, ranks);
    ParticleInput input = reading.get();
    return {makePlan(request, input, device), std::move(input)};
}

void printPlan(Console& console, const Plan& plan, const ParticleInput& input) {
    printSetUp(console, plan, input);
    printRunChoices(console, plan, input.snapshot);
    printNotes(console, input.notes);
    const Fields& fields = plan.measures.fields;
    if (plan.schedule.withoutSnapshots && (fields.acceleration || fields.potential))
        printNotes(console,
                   {"Only snapshots hold accelerations and potentials, and this run writes none."});
}

/// Says what was chosen, and then computes the first forces, which may take long.
Simulation start(const Plan& plan, ParticleInput input, Console& console) {
    printPlan(console, plan, input);
    Simulation simulation(plan, std::move(input), notePrinter(console));
    if (simulation.plan().refinements > 0) printMethod(console, simulation.plan());
    return simulation;
}

std::optional<int> runInFolder(Simulation started, const RunFolder& folder,
                               std::optional<int> resumedIndex, const Stopwatch& sinceLaunch,
                               Console& console) {
    RunOutput output{folder, console};
    Simulation simulation = std::move(started);  // Its observers must go before the output does.
    const Plan& plan = simulation.plan();
    const StopRequest stop(plan.request.time.wallLimit, sinceLaunch, plan.device.ranks);
    folder.writeConfig(pinnedSettings(plan));
    console.print("output     {}", folder.path().string());

    // A step's rows are written before its snapshot, so that a resumed run finds them.
    simulation.add<TimingsLog>(output, simulation);
    if (plan.measures.power) simulation.add<PowerLog>(output, simulation);
    simulation.add<Diagnostics>(output, simulation);
    auto& pictures = simulation.add<PictureWriter>(output);
    auto& snapshots = simulation.add<SnapshotWriter>(output, pictures, simulation, resumedIndex);
    const auto& progress = simulation.add<Progress>(output, simulation);

    const Timeline& timeline = simulation.timeline();
    std::optional<int> signal;
    try {
        while (!timeline.finished() && !signal) {
            simulation.step();
            snapshots.checkForFailure();
            if (!timeline.finished()) signal = stop.signal();
        }
        if (signal && !timeline.snapshotDue()) snapshots.write(simulation);
    } catch (const RunFailure& failure) {
        snapshots.finish();
        throw RunFailure(fmt::format("{} The snapshots so far are sound.", failure.what()));
    }
    if (!signal) snapshots.dropStopSnapshot();
    snapshots.finish();
    progress.printSummary(simulation);
    printEnding(console, folder.path(), snapshots.count() > 0, signal, sinceLaunch.seconds());
    return signal;
}

}  // namespace

std::optional<int> runSimulation(const Settings& request, bool overwrite, const Ranks& ranks,
                                 Console& console) {
    const Stopwatch sinceLaunch;
    auto [plan, input] = loadAndPlan(request, ranks);
    const DeviceScope scope(plan.device);
    const FilesRead inputs = input.sources;
    if (ranks.isRoot()) RunFolder::checkAvailable(request, inputs, overwrite);
    Simulation simulation = start(plan, std::move(input), console);
    return runInFolder(std::move(simulation), RunFolder::create(request, inputs, overwrite, ranks),
                       {}, sinceLaunch, console);
}

std::optional<int> resumeSimulation(const std::filesystem::path& directory,
                                    std::span<const SettingText> changes, const Ranks& ranks,
                                    Console& console) {
    const Stopwatch sinceLaunch;
    const RunFolder folder = RunFolder::reopen(directory, ranks);
    Notes notes;
    std::optional<Checkpoint> checkpoint = newestCheckpoint(folder, ranks, notes);
    const Settings settings = settingsToResumeWith(folder, checkpoint, changes);
    if (!checkpoint) {
        folder.checkInputIsUnchanged(settings.source());
        auto [plan, input] = loadAndPlan(settings, ranks);
        const DeviceScope scope(plan.device);
        notes.emplace_back("No snapshot is whole, so the run starts again from its input.");
        std::ranges::copy(notes, std::back_inserter(input.notes));
        Simulation simulation = start(plan, std::move(input), console);
        folder.setAsideFrom(0);
        return runInFolder(std::move(simulation), folder, {}, sinceLaunch, console);
    }

    auto& [index, record, input] = *checkpoint;
    const Plan plan = restorePlan(settings, record, input, takeDevice(settings, ranks));
    const DeviceScope scope(plan.device);
    notes.push_back(fmt::format("Resuming from {}, at step {}, t = {:g}.",
                                folder.snapshot(index).filename().string(), record.step,
                                input.snapshot.time));
    std::ranges::copy(notes, std::back_inserter(input.notes));
    printPlan(console, plan, input);
    Simulation simulation(plan, std::move(input.snapshot), record, notePrinter(console));
    folder.setAsideFrom(index + 1);
    return runInFolder(std::move(simulation), folder, index, sinceLaunch, console);
}

}  // namespace pmsim
