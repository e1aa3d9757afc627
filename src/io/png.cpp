#include "io/png.hpp"

#include <fmt/format.h>
#include <png.h>

#include <stdexcept>

#include "io/file.hpp"

namespace pmsim {

void writePng(const std::filesystem::path& path, const Picture& picture) {
    png_image image{};
    image.version = PNG_IMAGE_VERSION;
    image.width = picture.width;
    image.height = picture.height;
    image.format = PNG_FORMAT_RGB_COLORMAP;
    image.flags = PNG_IMAGE_FLAG_FAST;
    image.colormap_entries = picture.palette.size();

    StagedFile staged(path);
    if (png_image_write_to_file(&image, staged.path().c_str(), 0, picture.pixels.data(), 0,
                                picture.palette.data()) == 0) {
        throw std::runtime_error(fmt::format("cannot write {}: {}", path.string(),
                                             static_cast<const char*>(image.message)));
    }
    staged.commit();
}

}  // namespace pmsim
