#pragma once

#include <deque>
#include <filesystem>
#include <future>

#include "analysis/density_camera.hpp"
#include "stepper/stepper.hpp"

namespace pmsim {

/// Projects the particles on their device, and colours and writes the picture in the background.
class PictureWriter {
public:
    /// `like` is the snapshot that the stepper was made from, and must outlive this.
    PictureWriter(DensityCamera camera, const Snapshot& like)
        : camera_(std::move(camera)), like_(like), meanMass_(massRangeOf(like).mean()) {}

    void write(const std::filesystem::path& path, Stepper& stepper, double time);

    /// Waits until every picture is on the disk. Throws if a write failed.
    void wait() { waitUntilOnly(0); }

private:
    void waitUntilOnly(std::size_t pending);

    DensityCamera camera_;
    const Snapshot& like_;
    double meanMass_;
    std::deque<std::future<void>> tasks_;  ///< Last, so that they end before the camera goes.
};

}  // namespace pmsim
