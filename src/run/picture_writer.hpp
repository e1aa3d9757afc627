#pragma once

#include <deque>
#include <future>

#include "io/png.hpp"
#include "observe/caption.hpp"
#include "observe/density_camera.hpp"
#include "particles/mass_range.hpp"
#include "run/run_output.hpp"

namespace pmsim {

/// Writes a movie's frames, and any other picture that it is asked for, all with one camera. It
/// projects the particles on their device, and colours and writes in the background.
class PictureWriter : public Observer {
public:
    explicit PictureWriter(const RunOutput& output) : folder_(output.folder) {}

    [[nodiscard]] bool isDue(const Timeline& timeline) const override {
        return timeline.frameDue().has_value();
    }
    void observe(const Simulation& simulation) override {
        write(folder_.frame(simulation.timeline().frameDue().value()), simulation);
    }
    void wait() override { waitUntilOnly(0); }

    void save(ObserverState& state) const override {
        if (!camera_) return;
        const DensityCamera::Settings settings = camera_->settings();
        state[cameraName].assign(settings.begin(), settings.end());
    }

    void write(const std::filesystem::path& path, const Simulation& simulation) {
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

private:
    static constexpr const char* cameraName = "Camera";

    static DensityCamera cameraOf(const Simulation& simulation) {
        View view;
        if (const auto& width = simulation.plan().request.output.imageWidth)
            view.width = width->value;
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

    void waitUntilOnly(std::size_t pending) {
        while (tasks_.size() > pending) {
            std::future<void> oldest = std::move(tasks_.front());
            tasks_.pop_front();
            oldest.get();
        }
    }

    const RunFolder& folder_;
    std::optional<DensityCamera> camera_;  ///< The run's first picture fixes it.
    double meanMass_ = 0;
    std::deque<std::future<void>> tasks_;  ///< Last, so that they end before the camera goes.
};

}  // namespace pmsim
