#include "run/picture_writer.hpp"

#include "analysis/caption.hpp"
#include "io/png.hpp"

namespace pmsim {

void PictureWriter::write(const std::filesystem::path& path, Stepper& stepper, double time) {
    constexpr std::size_t mostPending = 8;
    waitUntilOnly(mostPending - 1);
    Caption caption = Caption::of(like_);
    caption.time = time;
    DensityCamera::Exposure taken = camera_.expose(stepper.census(), like_, meanMass_);
    if (!like_.ranks.isRoot()) return;
    tasks_.push_back(
        std::async(std::launch::async, [this, path, caption, exposure = std::move(taken)] {
            writePng(path, withCaption(camera_.develop(exposure), camera_, caption));
        }));
}

void PictureWriter::waitUntilOnly(std::size_t pending) {
    while (tasks_.size() > pending) {
        std::future<void> oldest = std::move(tasks_.front());
        tasks_.pop_front();
        oldest.get();
    }
}

}  // namespace pmsim
