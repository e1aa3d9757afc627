#include "run/checked_start.hpp"

#include <cmath>

#include "run/report.hpp"

namespace pmsim {

CheckedStart startChecked(Job& job, Console& console) {
    Snapshot& snapshot = job.input.snapshot;
    CheckedStart start;
    for (ForceError before{INFINITY, INFINITY};;) {
        start.stepper = makeStepper(job.device, job.gravity, snapshot, job.settings.output.fields);
        if (!job.checksForces()) return start;
        start.stepper->download(snapshot, {.acceleration = true});
        const ForceError error =
            start.error.emplace(ForceError::of(snapshot, job.units.gravitationalConstant));
        snapshot.dropAccelerations();

        const bool helps =
            error.median < 0.97 * before.median || error.ninetieth < 0.97 * before.ninetieth;
        before = error;
        job.input.notes.clear();
        if (!job.meshIsAutomatic || !error.isTooLarge() || !helps || !refineMesh(job)) return start;
        console.print(
            "note       The median force error is {:.2g}%, and one in ten is over {:.2g}%, so the "
            "mesh is refined.",
            100 * error.median, 100 * error.ninetieth);
        printMethod(console, job);
        printNotes(console, job.input.notes);
        start.stepper.reset();
    }
}

}  // namespace pmsim
