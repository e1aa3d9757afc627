#include "run/driver.hpp"

#include <cmath>
#include <stdexcept>
#include <utility>

#include "run/plan.hpp"
#include "run/report.hpp"
#include "run/run_log.hpp"
#include "run/snapshot_writer.hpp"

namespace pmsim {
namespace {

class Driver {
public:
    Driver(Job job, Stepper& stepper, const RunFolder& folder, Console& console)
        : output_(job.plan.settings.output),
          stepper_(stepper),
          console_(console),
          timeline_(job.plan.schedule),
          log_(folder),
          writer_(folder, job.plan.settings, std::move(job.snapshot)),
          progress_(console) {}

    void run() {
        observe();
        const Stopwatch loop;
        snapshotSeconds_ = 0;
        while (!timeline_.finished()) {
            step();
            observe();
            progress_.update(timeline_);
        }
        const double stepping = loop.seconds() - snapshotSeconds_;
        writer_.finish();

        if (timeline_.step() == 0) return;
        console_.print("{} steps to t = {:g}, {:.4g} ms a step; the energy changed by {:+.1e}",
                       timeline_.step(), timeline_.time(),
                       1e3 * stepping / static_cast<double>(timeline_.step()),
                       progress_.energyDrift());
    }

    [[nodiscard]] int snapshotCount() const { return writer_.count(); }

private:
    [[nodiscard]] bool diagnosticsDue() const {
        return timeline_.step() % output_.diagnosticsEvery == 0 || timeline_.finished();
    }

    void step() {
        const auto factors = StepFactors::newtonian(timeline_.advance());
        if (!output_.timings && !diagnosticsDue()) {
            stepper_.advance(factors);
            return;
        }
        const StageTimes times = stepper_.advanceTimed(factors);
        log_.add(timeline_, times);
        if (output_.timings) printStageTimes(console_, timeline_, times);
    }

    /// Every snapshot is measured first, so none holds a state that has gone wrong.
    void observe() {
        const bool snapshotDue = timeline_.snapshotDue();
        if (!snapshotDue && !diagnosticsDue()) return;

        const Conserved sums = stepper_.measure();
        if (!std::isfinite(sums.energy())) {
            writer_.finish();
            throw std::runtime_error(fmt::format(
                "By step {} (t = {:g}) the energy is no longer a finite number. Earlier snapshots "
                "are sound. Check the input's units, or try a smaller --dt.",
                timeline_.step(), timeline_.time()));
        }
        log_.add(timeline_, sums);
        progress_.noteEnergy(sums.energy());
        if (!snapshotDue) return;

        const Stopwatch writing;
        writer_.write(stepper_, timeline_);
        snapshotSeconds_ += writing.seconds();
    }

    Settings::Output output_;
    Stepper& stepper_;
    Console& console_;
    Timeline timeline_;
    RunLog log_;
    SnapshotWriter writer_;
    Progress progress_;
    double snapshotSeconds_ = 0;
};

}  // namespace

void runSimulation(const Settings& requested, bool overwrite, Console& console) {
    const Stopwatch whole;
    Job job = prepareJob(requested);
    const auto stepper = makeStepper(job.plan.device, job.plan.gravity, job.snapshot);
    const RunFolder folder(job.plan.settings, overwrite);
    folder.writeConfig(job.plan.settings);

    printSetUp(console, job);
    printRunChoices(console, job);
    console.print("output     {}", folder.path().string());

    Driver driver(std::move(job), *stepper, folder, console);
    driver.run();
    console.print("Done in {:.2f} s. {} in {}", whole.seconds(),
                  driver.snapshotCount() > 0
                      ? "The snapshots and their pictures (density_*.png) are"
                      : "The diagnostics are",
                  (folder.path() / "").string());
}

}  // namespace pmsim
