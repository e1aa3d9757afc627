#include "run/snapshot_writer.hpp"

#include <utility>

#include "io/png.hpp"
#include "io/xdmf.hpp"
#include "settings/config_file.hpp"

namespace pmsim {
namespace {

/// Leaves out what cannot change the particles, so that reruns give identical files.
std::string configForSnapshots(Settings settings) {
    settings.threads.reset();
    settings.output.directory.clear();
    return formatConfig(settings);
}

}  // namespace

SnapshotWriter::SnapshotWriter(const RunFolder& folder, const Settings& resolved, Snapshot snapshot)
    : folder_(folder),
      fields_(resolved.output.fields),
      snapshot_(std::move(snapshot)),
      record_{.config = configForSnapshots(resolved)} {}

void SnapshotWriter::write(Stepper& stepper, const Timeline& timeline) {
    finish();
    stepper.download(snapshot_, fields_);
    snapshot_.time = timeline.time();
    record_.step = timeline.step();
    data_ = std::async(std::launch::async, &SnapshotWriter::writeData, this, count_);
    picture_ = std::async(std::launch::async, &SnapshotWriter::writePicture, this, count_);
    ++count_;
}

void SnapshotWriter::finish() {
    if (data_.valid()) data_.get();
    if (picture_.valid()) picture_.get();
}

void SnapshotWriter::writeData(int index) {
    StagedFile staged(folder_.snapshot(index));
    writeHdf5(staged.path(), snapshot_, &record_);
    staged.commit();

    grids_.push_back(xdmfGrid(snapshot_, folder_.snapshot(index).filename().string()));
    writeFile(folder_.sidecar(index), xdmfDocument(std::span(grids_).last(1)));
    writeFile(folder_.runSidecar(), xdmfDocument(grids_));
}

void SnapshotWriter::writePicture(int index) {
    if (!camera_) camera_.emplace(snapshot_);
    writePng(folder_.picture(index), camera_->draw(snapshot_));
}

}  // namespace pmsim
