#pragma once

#include <deque>
#include <future>

#include "observe/density_camera.hpp"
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
    void save(ObserverState& state) const override;

    void write(const std::filesystem::path& path, const Simulation& simulation);

private:
    void waitUntilOnly(std::size_t pending);

    const RunFolder& folder_;
    std::optional<DensityCamera> camera_;  ///< The run's first picture fixes it.
    double meanMass_ = 0;
    std::deque<std::future<void>> tasks_;  ///< Last, so that they end before the camera goes.
};

}  // namespace pmsim
