#include "run/simulation.hpp"

#include <cmath>
#include <utility>

#include "core/error.hpp"
#include "run/checked_start.hpp"
#include "run/checkpoint.hpp"
#include "run/choose_schedule.hpp"
#include "run/driver.hpp"
#include "run/job.hpp"
#include "run/memory_needs.hpp"

namespace pmsim {
namespace {

/// Where in a run a simulation takes over.
struct Origin {
    RunRecord record;
    std::optional<int> snapshotIndex;  ///< None at the very start.
};

Schedule scheduleOf(Job& job, double start) {
    if (!job.input.snapshot.cosmology)
        return chooseSchedule(job.settings, job.input, job.units, start);
    return chooseComovingSchedule(job.settings, std::get<PmConfig>(job.gravity), job.units, start);
}

/// Goes through three stages, of which only the last writes anything.
class Simulation {
public:
    /// Makes the quick checks.
    Simulation(Job job, Origin origin)
        : job_(std::move(job)),
          origin_(std::move(origin)),
          timeline_(scheduleOf(job_, origin_.record.startTime), origin_.record.step,
                    job_.input.snapshot.time) {
        if (timeline_.overrun()) {
            throw InputError(
                fmt::format("The run is already at step {}, t = {:g}. Give a later --t-end or "
                            "--z-end, or more --steps, counted from its start.",
                            timeline_.step(), timeline_.time()));
        }
        if (PmConfig* mesh = isolatedMesh(); mesh != nullptr && origin_.snapshotIndex) {
            MeshKeeper::restore(*mesh, origin_.record.mesh);
        }
        checkMemory(job_.device, job_.gravity,
                    static_cast<std::int64_t>(job_.input.snapshot.size()),
                    job_.settings.output.fields);
    }

    [[nodiscard]] const Settings& settings() const { return job_.settings; }

    /// Says what was chosen, and then computes the first forces, which may take long.
    void start(Console& console) {
        printSetUp(console, job_);
        noteUnwrittenFields();
        printRunChoices(console, job_, timeline_.schedule());
        printNotes(console, job_.input.notes);
        if (origin_.snapshotIndex) {
            stepper_ = makeStepper(job_.device, job_.gravity, job_.input.snapshot,
                                   job_.settings.output.fields);
        } else {
            CheckedStart checked = startChecked(job_, console);
            stepper_ = std::move(checked.stepper);
            startError_ = checked.error;
        }
        if (job_.input.snapshot.cosmology) {
            expansion_ = std::make_unique<Expansion>(job_, timeline_.schedule(), *stepper_,
                                                     origin_.record.expansionWork);
        }
        if (origin_.snapshotIndex) return;
        const Conserved sums = stepper_->measure();
        const double a = timeline_.time();
        origin_.record.startEnergy =
            expansion_ ? Expansion::heldBy(Expansion::physical(sums, a), a) : sums.energy();
        if (!std::isfinite(sums.energy())) {
            throw InputError(
                fmt::format("{}: its energy is not a finite number. Check the units, the box and "
                            "the softening.",
                            job_.settings.source().string()));
        }
        if (job_.meshIsAutomatic && startError_ && startError_->median > ForceError::acceptable) {
            throw InputError(
                fmt::format("{}: on the finest automatic mesh, the median force error is still "
                            "{:.2g}%. Heed any note above, give a larger --softening, or use "
                            "--method direct; or accept "
                            "that error by giving --mesh.",
                            job_.settings.source().string(), 100 * startError_->median));
        }
    }

    std::optional<int> run(const RunFolder& folder, const Stopwatch& sinceLaunch,
                           Console& console) {
        const StopRequest stop(job_.settings.time.wallLimit, sinceLaunch, job_.device.ranks);
        folder.writeConfig(job_.settings);
        console.print("output     {}", folder.path().string());

        std::unique_ptr<MeshKeeper> keeper;
        if (const PmConfig* mesh = isolatedMesh()) {
            keeper = std::make_unique<MeshKeeper>(*mesh, origin_.record.mesh, job_.settings.gravity,
                                                  job_.input.snapshot.size());
        }
        Diagnostics diagnostics(job_, keeper.get(), expansion_.get(), origin_.record.startEnergy);
        RunLog log(folder, diagnostics.heading(), job_.settings.output.power.value_or(false),
                   origin_.snapshotIndex ? std::optional(timeline_.step()) : std::nullopt);
        SnapshotWriter writer(folder, job_.settings, std::move(job_.input.snapshot),
                              origin_.record);
        Driver driver({job_.settings, timeline_, *stepper_, keeper.get(), expansion_.get(),
                       diagnostics, log, writer, console});
        if (origin_.snapshotIndex) {
            writer.resumeAfter(*origin_.snapshotIndex, *stepper_);
        } else {
            driver.recordStart(startError_);
        }
        const std::optional<int> signal = driver.run(stop);
        printEnding(console, folder.path(), writer.count() > 0, signal, sinceLaunch.seconds());
        return signal;
    }

private:
    void noteUnwrittenFields() {
        const Fields& fields = job_.settings.output.fields;
        if (!timeline_.schedule().withoutSnapshots || !(fields.acceleration || fields.potential))
            return;
        job_.input.notes.emplace_back(
            "Only snapshots hold accelerations and potentials, and this run writes none.");
    }

    PmConfig* isolatedMesh() {
        auto* mesh = std::get_if<PmConfig>(&job_.gravity);
        return mesh != nullptr && mesh->boundary == Boundary::Isolated ? mesh : nullptr;
    }

    Job job_;
    Origin origin_;
    Timeline timeline_;
    std::unique_ptr<Stepper> stepper_;
    std::unique_ptr<Expansion> expansion_;
    std::optional<ForceError> startError_;
};

Origin veryStartOf(const Job& job) {
    Origin origin;
    origin.record.startTime = job.input.snapshot.time;
    return origin;
}

}  // namespace

std::optional<int> runSimulation(const Settings& requested, bool overwrite, const Ranks& ranks,
                                 Console& console) {
    const Stopwatch sinceLaunch;
    Job job = prepareJob(requested, ranks);
    const Origin origin = veryStartOf(job);
    const FilesRead inputs = job.input.sources;
    Simulation simulation(std::move(job), origin);
    if (ranks.isRoot()) RunFolder::checkAvailable(simulation.settings(), inputs, overwrite);
    simulation.start(console);
    return simulation.run(RunFolder::create(simulation.settings(), inputs, overwrite, ranks),
                          sinceLaunch, console);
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

    // A point mass keeps the softening that it got from the run's first mesh.
    const ExternalPotentials external =
        checkpoint ? checkpoint->file.snapshot.external : ExternalPotentials();
    Job job = checkpoint ? prepareJob(settings, std::move(checkpoint->file))
                         : prepareJob(settings, ranks);
    if (checkpoint) job.input.snapshot.external = external;
    const Origin origin =
        checkpoint ? Origin{checkpoint->record, checkpoint->index} : veryStartOf(job);
    notes.push_back(checkpoint ? fmt::format("Resuming from {}, at step {}, t = {:g}.",
                                             folder.snapshot(checkpoint->index).filename().string(),
                                             origin.record.step, job.input.snapshot.time)
                               : "No snapshot is whole, so the run starts again from its input.");
    job.input.notes.insert(job.input.notes.end(), notes.begin(), notes.end());

    Simulation simulation(std::move(job), origin);
    simulation.start(console);
    folder.setAsideFrom(origin.snapshotIndex.value_or(-1) + 1);
    return simulation.run(folder, sinceLaunch, console);
}

}  // namespace pmsim
