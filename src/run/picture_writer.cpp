#include "run/picture_writer.hpp"

#include "io/png.hpp"
#include "observe/caption.hpp"
#include "particles/mass_range.hpp"

namespace pmsim {
namespace {

constexpr const char* cameraName = "Camera";

DensityCamera cameraOf(const Simulation& simulation) {
    View view;
    if (const auto& width = simulation.plan().request.output.imageWidth) view.width = width->value;
    const auto& record = simulation.resumedFrom();
    DensityCamera::Settings settings{};
    if (record && record->observers.contains(cameraName)) {
        const std::vector<double>& saved = record->observers.at(cameraName);
        std::copy_n(saved.begin(), std::min(saved.size(), settings.size()), settings.begin());
    } else {
        settings = DensityCamera(*simulation.snapshot(), view).settings();
    }
    return {settings, simulation.system(), view};
}

}  // namespace

void PictureWriter::write(const std::filesystem::path& path, const Simulation& simulation) {
    constexpr std::size_t mostPending = 8;
    waitUntilOnly(mostPending - 1);
    if (!camera_) {
        camera_ = cameraOf(simulation);
        meanMass_ = massRangeOf(simulation.system()).mean();
    }
    const Snapshot& system = simulation.system();
    Caption caption = Caption::of(system);
    caption.time = simulation.timeline().time();
    DensityCamera::Exposure taken = camera_->expose(simulation.stats(), system, meanMass_);
    if (!system.ranks.isRoot()) return;
    tasks_.push_back(std::async(
        std::launch::async, [&camera = *camera_, path, caption, exposure = std::move(taken)] {
            writePng(path, withCaption(camera.develop(exposure), camera, caption));
        }));
}

void PictureWriter::save(ObserverState& state) const {
    if (!camera_) return;
    const DensityCamera::Settings settings = camera_->settings();
    state[cameraName].assign(settings.begin(), settings.end());
}

void PictureWriter::waitUntilOnly(std::size_t pending) {
    while (tasks_.size() > pending) {
        std::future<void> oldest = std::move(tasks_.front());
        tasks_.pop_front();
        oldest.get();
    }
}

}  // namespace pmsim
