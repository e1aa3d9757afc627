#include "cli/snapshot_options.hpp"

#include "input/input.hpp"
#include "particles/bodies.hpp"
#include "run/run_folder.hpp"

namespace pmsim::cli {
namespace {

Units unitsOf(const Snapshot& snapshot) {
    return snapshot.units.value_or(Units::nbody());
}

}  // namespace

std::vector<std::filesystem::path> SnapshotOptions::snapshots() const {
    std::vector<std::filesystem::path> paths;
    for (const std::string& argument : arguments) {
        if (!std::filesystem::is_directory(argument)) {
            paths.emplace_back(argument);
            continue;
        }
        const std::vector<std::filesystem::path> ofRun = RunFolder::snapshotsIn(argument);
        refuseIf(ofRun.empty(), "{}: holds no snapshots of a pmsim run. Name the files.", argument);
        paths.insert(paths.end(), ofRun.begin(), ofRun.end());
    }
    return paths;
}

std::optional<unsigned> SnapshotOptions::typesIn(const Snapshot& snapshot,
                                                 const std::filesystem::path& path) const {
    if (types.empty()) return std::nullopt;
    if (lowerCase(types) == "all") return TypeSelection::allTypes;
    unsigned mask = 0;
    std::uint64_t count = 0;
    for (const std::string_view item : codec::listItems(types)) {
        const int type = codec::parseOrReject(codec::Choice{typeNames}, item, "--type");
        mask |= 1U << type;
        count += snapshot.countByType[type];
    }
    if (count > 0) return mask;
    throw InputError("{}: has no particles of --type {}. `pmsim info` lists its types.",
                     path.string(), types);
}

std::optional<Vec3d> SnapshotOptions::centreIn(const Snapshot& snapshot) const {
    if (centre.empty()) return std::nullopt;
    auto triple = codec::parseOrReject(codec::Triple{Dimension::Length}, centre, "--centre");
    return toRunUnits(triple, Dimension::Length, unitsOf(snapshot), "--centre");
}

ParticleInput readSnapshot(Settings settings, const std::filesystem::path& path) {
    settings.input = path;
    ParticleInput file = readInput(settings);
    Snapshot& snapshot = file.snapshot;
    if (auto& box = settings.gravity.box; box && !snapshot.cosmology)
        snapshot.box = toRunUnits(*box, Dimension::Length, unitsOf(snapshot), "--box");
    return file;
}

std::optional<double> parseLength(const std::string& text, std::string_view flag,
                                  const Snapshot& snapshot) {
    if (text.empty()) return std::nullopt;
    Quantity length =
        codec::parseOrReject(codec::Measure{Dimension::Length, codec::positiveNumber}, text, flag);
    return toRunUnits(length, Dimension::Length, unitsOf(snapshot), flag);
}

std::optional<std::array<double, 2>> parseRange(const std::string& text, std::string_view flag,
                                                codec::Number::Sign sign,
                                                const Snapshot& snapshot) {
    if (text.empty()) return std::nullopt;
    std::vector<double> ends;
    for (const std::string_view item : codec::listItems(text, ",;")) {
        Quantity end = codec::parseOrReject(codec::Measure{Dimension::Length, {sign}}, item, flag);
        ends.push_back(toRunUnits(end, Dimension::Length, unitsOf(snapshot), flag));
    }
    if (ends.size() == 2 && ends[0] < ends[1]) return std::array{ends[0], ends[1]};
    throw InputError("{} cannot be \"{}\". It takes two ascending numbers, such as 0.1,20.", flag,
                     text);
}

}  // namespace pmsim::cli
