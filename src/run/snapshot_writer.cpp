#include "run/snapshot_writer.hpp"

#include <bit>
#include <chrono>
#include <utility>

#include "core/error.hpp"
#include "io/png.hpp"
#include "io/xdmf.hpp"
#include "settings/config_file.hpp"

namespace pmsim {
namespace {

/// Leaves out what cannot change the particles, so that reruns give identical files.
std::string configForSnapshots(Settings settings) {
    settings.threads.reset();
    settings.time.wallLimit.reset();
    settings.output.directory.clear();
    return formatConfig(settings);
}

}  // namespace

SnapshotWriter::SnapshotWriter(const RunFolder& folder, const Settings& resolved, Snapshot snapshot,
                               RunRecord record)
    : folder_(folder),
      fields_(resolved.output.fields),
      snapshot_(std::move(snapshot)),
      record_(std::move(record)) {
    record_.config = configForSnapshots(resolved);
}

void SnapshotWriter::resumeAfter(int index, Stepper& stepper) {
    stepper.download(snapshot_, fields_);
    for (const int earlier : folder_.snapshotIndices()) {
        try {
            if (earlier < index) addGrid(earlier, readSnapshotTime(folder_.snapshot(earlier)));
        } catch (const InputError&) {
            continue;  // A damaged snapshot has no place in the series, and is no reason to stop.
        }
    }
    writeSidecars(index);
    writePicture(index);
    count_ = index + 1;
}

void SnapshotWriter::write(Stepper& stepper, const Timeline& timeline) {
    wait();
    // So that numbers mean the same however often the run was stopped.
    if (record_.offSchedule) {
        --count_;
        grids_.pop_back();
    }
    record_.offSchedule = !timeline.snapshotDue();
    stepper.download(snapshot_, fields_);
    snapshot_.time = timeline.time();
    record_.step = timeline.step();
    if (count_ == 0) record_.camera = DensityCamera(snapshot_).settings();
    data_ = std::async(std::launch::async, &SnapshotWriter::writeData, this, count_);
    picture_ = std::async(std::launch::async, &SnapshotWriter::writePicture, this, count_);
    ++count_;
}

void SnapshotWriter::checkForFailure() {
    for (std::future<void>* task : {&data_, &picture_}) {
        if (task->valid() && task->wait_for(std::chrono::seconds(0)) == std::future_status::ready)
            task->get();
    }
}

void SnapshotWriter::finish() {
    wait();
    if (!seriesIsCurrent_) writeSeries();
}

void SnapshotWriter::wait() {
    if (data_.valid()) data_.get();
    if (picture_.valid()) picture_.get();
}

void SnapshotWriter::writeData(int index) {
    StagedFile staged(folder_.snapshot(index));
    writeCheckpoint(staged.path(), snapshot_, record_);
    staged.commit();
    writeSidecars(index);
}

void SnapshotWriter::addGrid(int index, double time) {
    grids_.push_back(xdmfGrid(snapshot_, folder_.snapshot(index).filename().string(), time));
}

void SnapshotWriter::writeSidecars(int index) {
    addGrid(index, snapshot_.time);
    writeFile(folder_.sidecar(index), xdmfDocument(std::span(grids_).last(1)));
    // Rewriting a long series for every snapshot would take time as its square.
    seriesIsCurrent_ = false;
    if (grids_.size() % (std::bit_floor(grids_.size()) / 64 + 1) == 0) writeSeries();
}

void SnapshotWriter::writeSeries() {
    writeFile(folder_.runSidecar(), xdmfDocument(grids_));
    seriesIsCurrent_ = true;
}

void SnapshotWriter::writePicture(int index) const {
    writePng(folder_.picture(index),
             DensityCamera(record_.camera, snapshot_.size()).draw(snapshot_));
}

}  // namespace pmsim
