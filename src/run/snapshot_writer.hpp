#pragma once

#include <future>
#include <string>
#include <vector>

#include "run/picture_writer.hpp"

namespace pmsim {

/// Writes snapshots, with their sidecars and pictures, in the background while the run goes on; and
/// the density alone, where that is due and no snapshot holds it.
class SnapshotWriter : public Observer {
public:
    /// A resumed run goes on after the snapshot `resumedIndex`.
    SnapshotWriter(RunOutput& output, PictureWriter& pictures, const Simulation& simulation,
                   std::optional<int> resumedIndex);

    [[nodiscard]] bool isDue(const Timeline& timeline) const override {
        return timeline.snapshotDue() || (writesGrids_ && timeline.outputDue());
    }
    void observe(const Simulation& simulation) override;
    void wait() override;

    /// Starts to write a snapshot. If none is due, the next takes its place.
    void write(const Simulation& simulation);

    /// At the end of a run, removes such a snapshot if no later one has replaced it.
    void dropStopSnapshot();

    /// Throws if a write has failed, without waiting for one.
    void checkForFailure();

    /// Waits until everything is on the disk. Throws if a write failed.
    void finish();

    [[nodiscard]] int count() const { return count_; }

private:
    void writeGrid(const Simulation& simulation);
    void addGrid(const Snapshot& like, int index, double time);
    void writeSidecars(const Snapshot& snapshot, int index);
    void writeSeries();

    RunOutput& output_;
    const RunFolder& folder_;
    PictureWriter& pictures_;
    bool writesGrids_;
    bool lastWasOffSchedule_ = false;
    int count_ = 0;
    std::vector<std::string> grids_;
    bool seriesIsCurrent_ = true;
    std::future<void> data_;  ///< Last, so that its thread ends before what it uses goes.
};

}  // namespace pmsim
