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

    /// With the diagnostics, it looks whether a write has failed.
    [[nodiscard]] bool isDue(const Timeline& timeline) const override {
        return timeline.outputDue() || timeline.diagnosticsDue();
    }
    void observe(const Simulation& simulation) override;
    void wait() override;

    /// A stop gets a snapshot, which the next takes the place of, or the end removes.
    void finish(const Simulation& simulation) override;

    /// The run's sidecar may lag behind until this is called.
    void completeSeries();

    [[nodiscard]] int count() const { return count_; }

private:
    void write(const Simulation& simulation);
    void dropStopSnapshot();
    void writeGrid(const Simulation& simulation);
    void addToSeries(const Snapshot& like, int index, double time);
    void writeSidecars(const Snapshot& snapshot, int index);

    RunOutput& output_;
    const RunFolder& folder_;
    PictureWriter& pictures_;
    bool writesGrids_;
    bool lastWasOffSchedule_ = false;
    int count_ = 0;
    std::vector<std::string> series_;  ///< The XDMF of each snapshot.
    bool seriesIsCurrent_ = true;
    std::future<void> data_;  ///< Last, so that its thread ends before what it uses goes.
};

}  // namespace pmsim
