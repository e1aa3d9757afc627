#include "run/run.hpp"

#include <future>
#include <utility>

#include "input/input.hpp"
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
PlannedInput loadAndPlan(const Settings& request, const Ranks& ranks) {
    auto reading = std::async(ranks.alone() ? std::launch::async : std::launch::deferred, [&] {
        const DeviceScope scope(describeCpu(request.threads, ranks));
        return loadInput(request, ranks);
    });
    const Device device = takeDevice(request, ranks);
    return makePlan(request, reading.get(), device);
}

/// Says what was chosen, and then computes the first forces, which may take long.
Simulation start(PlannedInput planned, const std::optional<Checkpoint>& checkpoint,
                 Console& console) {
    const auto& [plan, input] = planned;
    printSetUp(console, planned);
    printRunChoices(console, plan, input.snapshot);
    printNotes(console, input.notes);
    const Fields& fields = plan.output.fields;
    const NoteSink note = notePrinter(console);
    if (plan.schedule.withoutSnapshots && (fields.acceleration || fields.potential))
        note("Only snapshots hold accelerations and potentials, and this run writes none.");
    if (checkpoint) return {std::move(planned), checkpoint->record, note};
    Simulation simulation(std::move(planned), note);
    if (simulation.plan().refinements > 0)
        printMethod(console, simulation.plan(), simulation.system());
    return simulation;
}

std::optional<int> runInFolder(Simulation started, const RunFolder& folder,
                               std::optional<int> resumedIndex, const Stopwatch& sinceLaunch,
                               Console& console) {
    RunOutput output{folder, console};
    Simulation simulation = std::move(started);  // Its observers must go before the output does.
    const Plan& plan = simulation.plan();
    const DeviceScope scope(plan.device);
    const StopRequest stop(plan.request.time.wallLimit, sinceLaunch, plan.device.ranks);
    folder.writeConfig(pinnedSettings(plan));
    console.print("output     {}", folder.path().string());

    // A step's rows are written before its snapshot, so that a resumed run finds them.
    simulation.add<TimingsLog>(output, simulation);
    if (plan.output.power) simulation.add<PowerLog>(output, simulation);
    simulation.add<Diagnostics>(output, simulation);
    auto& pictures = simulation.add<PictureWriter>(output);
    auto& snapshots = simulation.add<SnapshotWriter>(output, pictures, simulation, resumedIndex);
    simulation.add<Progress>(output, simulation);

    std::optional<int> signal;
    try {
        simulation.run([&] { return (signal = stop.signal()).has_value(); });
    } catch (const RunFailure& failure) {
        snapshots.completeSeries();
        throw RunFailure(fmt::format("{} The snapshots so far are sound.", failure.what()));
    }
    printEnding(console, folder.path(), snapshots.count() > 0, signal, sinceLaunch.seconds());
    return signal;
}

}  // namespace

std::optional<int> runSimulation(const Settings& request, bool overwrite, const Ranks& ranks,
                                 Console& console) {
    const Stopwatch sinceLaunch;
    PlannedInput planned = loadAndPlan(request, ranks);
    const FilesRead inputs = planned.input.sources;
    if (ranks.isRoot()) RunFolder::checkAvailable(request, inputs, overwrite);
    Simulation simulation = start(std::move(planned), {}, console);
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
    if (!checkpoint) folder.checkInputIsUnchanged(settings.source());
    PlannedInput planned =
        checkpoint ? restorePlan(settings, checkpoint->record, std::move(checkpoint->file),
                                 takeDevice(settings, ranks))
                   : loadAndPlan(settings, ranks);
    notes.push_back(checkpoint ? fmt::format("Resuming from {}, at step {}, t = {:g}.",
                                             folder.snapshot(checkpoint->index).filename().string(),
                                             checkpoint->record.step, planned.input.snapshot.time)
                               : "No snapshot is whole, so the run starts again from its input.");
    std::ranges::copy(notes, std::back_inserter(planned.input.notes));
    Simulation simulation = start(std::move(planned), checkpoint, console);
    const auto index = checkpoint ? std::optional(checkpoint->index) : std::nullopt;
    folder.setAsideFrom(index.value_or(-1) + 1);
    return runInFolder(std::move(simulation), folder, index, sinceLaunch, console);
}

}  // namespace pmsim
