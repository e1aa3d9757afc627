
#include <set>

#include "cli/commands.hpp"
#include "cli/snapshot_options.hpp"
#include "io/file.hpp"
#include "io/png.hpp"
#include "observe/caption.hpp"
#include "plan/device.hpp"

namespace pmsim::cli {
namespace {

namespace fs = std::filesystem;

std::optional<std::vector<int>> parseAxes(const std::string& text) {
    if (text.empty()) return std::nullopt;
    constexpr codec::Choice axis{NameTable<int, 3>{{{"x", 0}, {"y", 1}, {"z", 2}}}};
    std::vector<int> axes;
    for (const std::string_view item : codec::listItems(text))
        axes.push_back(codec::parseOrReject(axis, item, "--axis"));
    if (axes.empty() || axes.size() > 3)
        throw InputError("--axis takes one to three of x, y and z, such as z,y.");
    return axes;
}

/// Beside each snapshot, unless `output` is a folder for them or the name of the only picture.
std::vector<fs::path> picturesOf(const std::vector<fs::path>& snapshots, const Target& output) {
    if (!output.path.empty() && !output.path.has_extension()) fs::create_directories(output.path);
    const bool inFolder = fs::is_directory(output.path);
    if (!output.path.empty() && !inFolder &&
        (snapshots.size() > 1 || lowerCase(output.path.extension().string()) != ".png")) {
        throw InputError("{}: -o takes a folder, or for one snapshot a name that ends in .png.",
                         output.path.string());
    }
    std::vector<fs::path> pictures;
    std::set<fs::path> taken;
    FilesRead inputs;
    for (const fs::path& snapshot : snapshots) inputs.add(snapshot);
    for (const fs::path& snapshot : snapshots) {
        fs::path picture = parseNumber(snapshot.extension().string())
                               ? fs::path(snapshot) += ".png"
                               : fs::path(snapshot).replace_extension(".png");
        if (!output.path.empty())
            picture = inFolder ? output.path / picture.filename() : output.path;
        refuseIf(!taken.insert(picture).second,
                 "{}: two snapshots would both be drawn there. Render them one at a time.",
                 picture.string());
        inputs.protectFrom(picture);
        checkNewFile(picture, output.overwrite);
        pictures.push_back(picture);
    }
    return pictures;
}

}  // namespace

void render(const Settings& settings, const RenderOptions& options, const Target& output,
            Console& console) {
    const DeviceScope scope(describeCpu(settings.threads));
    View view{.linesOfSight = parseAxes(options.axes),
              .panelPixels =
                  codec::parseOrReject(codec::WholeNumber<int>{200, 8192}, options.size, "--size")};
    const std::vector<fs::path> snapshots = options.common.snapshots();
    const std::vector<fs::path> pictures = picturesOf(snapshots, output);

    std::optional<DensityCamera> camera;
    for (std::size_t n = 0; n < snapshots.size(); ++n) {
        const ParticleInput file = readSnapshot(settings, snapshots[n]);
        const Snapshot& snapshot = file.snapshot;
        file.sources.protectFrom(pictures[n]);
        view.types = options.common.typesIn(snapshot, snapshots[n]);
        if (!camera) {
            view.centre = options.common.centreIn(snapshot);
            view.width = parseLength(options.width, "--width", snapshot);
            view.depth = parseLength(options.depth, "--depth", snapshot);
            view.colourRange =
                parseRange(options.range, "--range", codec::Number::Sign::Positive, Snapshot{});
            camera.emplace(snapshot, view);
        }
        writePng(pictures[n], withCaption(camera->draw(snapshot), *camera, Caption::of(snapshot)));
        console.print("Wrote {}", pictures[n].string());
    }
}

}  // namespace pmsim::cli
