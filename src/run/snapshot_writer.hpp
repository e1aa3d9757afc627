#pragma once

#include <future>
#include <optional>
#include <string>
#include <vector>

#include "io/gadget_hdf5.hpp"
#include "run/picture_writer.hpp"
#include "run/run_folder.hpp"
#include "run/timeline.hpp"
#include "stepper/stepper.hpp"

namespace pmsim {

/// Writes snapshots, sidecars and pictures on background threads while the run goes on. It holds
/// one copy of the particles, so a snapshot waits for the one before it.
class SnapshotWriter {
public:
    /// `snapshot` is the one that the stepper was made from. A `record` at the very start of a run
    /// has no camera yet.
    SnapshotWriter(const RunFolder& folder, const Settings& resolved, Snapshot snapshot,
                   RunRecord record);

    /// Goes on after the snapshot `index`, which the stepper was made from. Its sidecars and its
    /// picture are written again, in case the run was killed before they were.
    void resumeAfter(int index, Stepper& stepper);

    /// Takes the stepper's particles, with their accelerations if the caller needs those. Throws if
    /// the last write failed.
    const Snapshot& take(Stepper& stepper, double time, bool withAccelerations);

    /// Starts to write what was just taken.
    void write(Stepper& stepper, const Timeline& timeline);

    /// Between `take` and `write`, these note what else the run has to remember.
    void noteMesh(const RunRecord::Mesh& state) { record_.mesh = state; }
    void noteExpansionWork(double work) { record_.expansionWork = work; }

    /// The density alone, where no snapshot holds it.
    void writeGrid(Stepper& stepper, const Timeline& timeline);

    /// At the end of a run, removes a snapshot that a stop saved and no later one has replaced.
    void dropStopSnapshot();

    void writeFrame(Stepper& stepper, std::int64_t index, double time);

    /// Throws if a write has failed, without waiting for one.
    void checkForFailure();

    /// Waits until everything is on the disk. Throws if a write failed.
    void finish();

    [[nodiscard]] int count() const { return count_; }

private:
    void wait();
    void writeData(int index);
    void addGrid(int index, double time);
    void writeSidecars(int index);
    void writeSeries();
    PictureWriter& pictures();

    const RunFolder& folder_;
    Fields fields_;
    Snapshot snapshot_;
    RunRecord record_;
    View view_;
    int count_ = 0;
    std::vector<std::string> grids_;
    bool seriesIsCurrent_ = true;

    // Last, so that their threads end before what they use goes.
    std::future<void> data_;
    std::optional<PictureWriter> pictures_;
};

}  // namespace pmsim
