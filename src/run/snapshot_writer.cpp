#include "run/snapshot_writer.hpp"

#include <bit>
#include <chrono>
#include <utility>

#include "core/error.hpp"
#include "io/gadget/hdf5_layout.hpp"
#include "io/xdmf.hpp"

namespace pmsim {

/// The last snapshot's sidecars and picture are written again, in case the run was killed first.
SnapshotWriter::SnapshotWriter(RunOutput& output, PictureWriter& pictures,
                               const Simulation& simulation, std::optional<int> resumedIndex)
    : output_(output),
      folder_(output.folder),
      pictures_(pictures),
      writesGrids_(simulation.plan().output.fields.density) {
    if (!resumedIndex) return;
    const auto snapshot = simulation.snapshot();
    for (const int earlier :
         folder_.isWritable() ? folder_.snapshotIndices() : std::vector<int>()) {
        try {
            if (earlier < *resumedIndex)
                addToSeries(*snapshot, earlier, readSnapshotTime(folder_.snapshot(earlier)));
        } catch (const InputError&) {
            continue;  // A damaged snapshot has no place in the series, and is no reason to stop.
        }
    }
    writeSidecars(*snapshot, *resumedIndex);
    pictures_.write(folder_.picture(*resumedIndex), simulation);
    lastWasOffSchedule_ = simulation.resumedFrom().value().offSchedule;
    count_ = *resumedIndex + 1;
}

void SnapshotWriter::observe(const Simulation& simulation) {
    const Timeline& timeline = simulation.timeline();
    const Stopwatch watch;
    if (timeline.snapshotDue()) {
        write(simulation);
    } else if (writesGrids_ && timeline.outputDue()) {
        writeGrid(simulation);
    } else if (data_.valid() &&
               data_.wait_for(std::chrono::seconds(0)) == std::future_status::ready) {
        wait();
    }
    output_.seconds += watch.seconds();
}

void SnapshotWriter::write(const Simulation& simulation) {
    std::ignore = simulation.conserved();  // It throws for a state that has gone wrong.
    wait();
    // So that numbers mean the same however often the run was stopped.
    if (std::exchange(lastWasOffSchedule_, !simulation.timeline().snapshotDue())) {
        --count_;
        series_.pop_back();
    }
    std::shared_ptr<const Snapshot> snapshot = simulation.snapshot();
    pictures_.write(folder_.picture(count_), simulation);
    RunRecord record = simulation.record();
    record.offSchedule = lastWasOffSchedule_;
    // All ranks take part, and only their main threads may.
    const bool alone = snapshot->ranks.alone();
    data_ = std::async(alone ? std::launch::async : std::launch::deferred,
                       [this, index = count_++, snapshot = std::move(snapshot), record] {
                           writeCheckpoint(folder_.snapshot(index), *snapshot, record);
                           writeSidecars(*snapshot, index);
                       });
    if (!alone) wait();
}

void SnapshotWriter::writeGrid(const Simulation& simulation) {
    wait();  // HDF5 serves one thread at a time.
    const Snapshot& system = simulation.system();
    Snapshot grid;
    grid.ranks = system.ranks;
    grid.time = simulation.timeline().time();
    grid.box = system.box;
    grid.units = system.units;
    grid.cosmology = system.cosmology;
    grid.density = simulation.density();
    std::filesystem::path path = folder_.grid(simulation.timeline().landingNumber());
    pmsim::writeGrid(path, grid);
    if (!folder_.isWritable()) return;
    const std::string sidecar = xdmfGrid(grid, path.filename().string(), grid.time);
    writeFile(path.replace_extension(".xmf2"), xdmfDocument(std::span(&sidecar, 1)));
}

void SnapshotWriter::dropStopSnapshot() {
    if (!std::exchange(lastWasOffSchedule_, false)) return;
    pictures_.wait();
    wait();
    --count_;
    series_.pop_back();
    if (!folder_.isWritable()) return;
    if (series_.empty()) std::filesystem::remove(folder_.runSidecar());
    seriesIsCurrent_ = series_.empty();
    folder_.removeSnapshot(count_);
}

void SnapshotWriter::finish(const Simulation& simulation) {
    if (simulation.timeline().finished()) {
        dropStopSnapshot();
    } else if (!simulation.timeline().snapshotDue()) {
        write(simulation);
    }
    wait();
    pictures_.wait();
    completeSeries();
}

void SnapshotWriter::wait() {
    if (data_.valid()) data_.get();
}

void SnapshotWriter::addToSeries(const Snapshot& like, int index, double time) {
    series_.push_back(xdmfGrid(like, folder_.snapshot(index).filename().string(), time));
}

void SnapshotWriter::writeSidecars(const Snapshot& snapshot, int index) {
    addToSeries(snapshot, index, snapshot.time);
    if (!folder_.isWritable()) return;
    writeFile(folder_.sidecar(index), xdmfDocument(std::span(series_).last(1)));
    // Rewriting a long series for every snapshot would take time as its square.
    seriesIsCurrent_ = false;
    if (series_.size() % (std::bit_floor(series_.size()) / 64 + 1) == 0) completeSeries();
}

void SnapshotWriter::completeSeries() {
    if (!std::exchange(seriesIsCurrent_, true))
        writeFile(folder_.runSidecar(), xdmfDocument(series_));
}

}  // namespace pmsim
