#include "run/snapshot_writer.hpp"

#include <bit>
#include <chrono>
#include <utility>

#include "core/error.hpp"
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
    if (const auto& width = resolved.output.imageWidth) view_.width = width->value;
}

void SnapshotWriter::resumeAfter(int index, Stepper& stepper) {
    stepper.download(snapshot_, fields_);
    for (const int earlier :
         folder_.isWritable() ? folder_.snapshotIndices() : std::vector<int>()) {
        try {
            if (earlier < index) addGrid(earlier, readSnapshotTime(folder_.snapshot(earlier)));
        } catch (const InputError&) {
            continue;  // A damaged snapshot has no place in the series, and is no reason to stop.
        }
    }
    writeSidecars(index);
    pictures().write(folder_.picture(index), stepper, snapshot_.time);
    count_ = index + 1;
}

const Snapshot& SnapshotWriter::take(Stepper& stepper, double time, bool withAccelerations) {
    wait();
    Fields fields = fields_;
    fields.acceleration = fields.acceleration || withAccelerations;
    stepper.download(snapshot_, fields);
    snapshot_.time = time;
    return snapshot_;
}

void SnapshotWriter::write(Stepper& stepper, const Timeline& timeline) {
    if (!fields_.acceleration) snapshot_.dropAccelerations();
    // So that numbers mean the same however often the run was stopped.
    if (record_.offSchedule) {
        --count_;
        grids_.pop_back();
    }
    record_.offSchedule = !timeline.snapshotDue();
    record_.step = timeline.step();
    pictures().write(folder_.picture(count_), stepper, snapshot_.time);
    if (snapshot_.ranks.alone()) {
        data_ = std::async(std::launch::async, &SnapshotWriter::writeData, this, count_);
    } else {
        writeData(count_);  // All ranks take part, and only their main threads may.
    }
    ++count_;
}

void SnapshotWriter::writeGrid(Stepper& stepper, const Timeline& timeline) {
    take(stepper, timeline.time(), false);
    Snapshot grid;
    grid.ranks = snapshot_.ranks;
    grid.time = snapshot_.time;
    grid.box = snapshot_.box;
    grid.units = snapshot_.units;
    grid.cosmology = snapshot_.cosmology;
    grid.density = snapshot_.density;
    std::filesystem::path path = folder_.grid(timeline.landingNumber());
    pmsim::writeGrid(path, grid);
    if (!folder_.isWritable()) return;
    const std::string sidecar = xdmfGrid(grid, path.filename().string(), grid.time);
    writeFile(path.replace_extension(".xmf2"), xdmfDocument(std::span(&sidecar, 1)));
}

void SnapshotWriter::dropStopSnapshot() {
    if (!std::exchange(record_.offSchedule, false)) return;
    wait();
    --count_;
    grids_.pop_back();
    if (!folder_.isWritable()) return;
    if (grids_.empty()) std::filesystem::remove(folder_.runSidecar());
    seriesIsCurrent_ = grids_.empty();
    folder_.removeSnapshot(count_);
}

void SnapshotWriter::writeFrame(Stepper& stepper, std::int64_t index, double time) {
    pictures().write(folder_.frame(index), stepper, time);
}

/// The first picture fixes the camera.
PictureWriter& SnapshotWriter::pictures() {
    if (pictures_) return *pictures_;
    if (record_.camera == DensityCamera::Settings{})
        record_.camera = DensityCamera(snapshot_, view_).settings();
    return pictures_.emplace(DensityCamera(record_.camera, snapshot_, view_), snapshot_);
}

void SnapshotWriter::checkForFailure() {
    if (data_.valid() && data_.wait_for(std::chrono::seconds(0)) == std::future_status::ready)
        data_.get();
}

void SnapshotWriter::finish() {
    wait();
    if (!seriesIsCurrent_) writeSeries();
}

void SnapshotWriter::wait() {
    if (data_.valid()) data_.get();
    if (pictures_) pictures_->wait();
}

void SnapshotWriter::writeData(int index) {
    writeCheckpoint(folder_.snapshot(index), snapshot_, record_);
    writeSidecars(index);
}

void SnapshotWriter::addGrid(int index, double time) {
    grids_.push_back(xdmfGrid(snapshot_, folder_.snapshot(index).filename().string(), time));
}

void SnapshotWriter::writeSidecars(int index) {
    addGrid(index, snapshot_.time);
    if (!folder_.isWritable()) return;
    writeFile(folder_.sidecar(index), xdmfDocument(std::span(grids_).last(1)));
    // Rewriting a long series for every snapshot would take time as its square.
    seriesIsCurrent_ = false;
    if (grids_.size() % (std::bit_floor(grids_.size()) / 64 + 1) == 0) writeSeries();
}

void SnapshotWriter::writeSeries() {
    writeFile(folder_.runSidecar(), xdmfDocument(grids_));
    seriesIsCurrent_ = true;
}

}  // namespace pmsim
