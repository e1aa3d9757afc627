#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <vector>

#include "core/memory.hpp"
#include "io/binary.hpp"
#include "io/nemo/nemo.hpp"
#include "io/softening_range.hpp"

namespace pmsim {
namespace {

struct Item {
    char type = 0;
    std::string tag;
    bool swap = false;
    std::vector<std::uint64_t> shape;
    std::uint64_t offset = 0;  ///< Of its data.
    std::uint64_t end = 0;

    [[nodiscard]] std::uint64_t width() const {
        if (type == 'd' || type == 'l') return 8;
        if (type == 'f' || type == 'i') return 4;
        if (type == 's' || type == 'h') return 2;
        return type == 'a' || type == 'b' || type == 'c' ? 1 : 0;
    }
    [[nodiscard]] bool opens() const { return type == '(' || type == '['; }
    [[nodiscard]] bool closes() const { return type == ')' || type == ']'; }
};

/// Whether the file's bytes are swapped there; none if no item starts there.
std::optional<bool> swapAt(std::string_view bytes) {
    if (bytes.size() < 4 || bytes[3] != '\0') return std::nullopt;
    for (const bool swap : {false, true}) {
        const auto byte = [&](int n) { return static_cast<std::uint8_t>(bytes[swap ? 1 - n : n]); };
        const auto magic = static_cast<std::uint16_t>(byte(0) | byte(1) << 8);
        if (magic == nemo::scalarMagic || magic == nemo::arrayMagic) return swap;
    }
    return std::nullopt;
}

Item readItem(const InputFile& file, std::uint64_t start) {
    const auto reject = [&] {
        file.reject("its NEMO item at byte {} is cut short or damaged. Copy or write it again.",
                    start);
    };
    // NEMO allows 64 characters in a tag, and 8 dimensions.
    std::string head(std::min<std::uint64_t>(128, file.size() - start), '\0');
    file.read(start, std::span(head));
    const std::optional<bool> swap = swapAt(head);
    if (!swap) reject();
    Item item{.type = head[2], .tag = {}, .swap = swap.value_or(false), .shape = {}};
    std::size_t at = 4;
    if (item.type != ')') {
        item.tag = head.substr(at, head.find('\0', at) - at);
        at += item.tag.size() + 1;
    }
    auto bytes = static_cast<double>(item.width());
    for (bool more = head[item.swap ? 0 : 1] == nemo::arrayMagic >> 8; more; at += 4) {
        if (at + 4 > head.size()) reject();
        const auto size = swappedIf(item.swap, file.read<std::uint32_t>(start + at));
        more = size > 0;
        if (more) bytes *= static_cast<double>(item.shape.emplace_back(size));
    }
    item.offset = start + at;
    if (at > head.size() || bytes > static_cast<double>(file.size() - item.offset) ||
        (bytes == 0 && !item.opens() && !item.closes())) {
        reject();
    }
    item.end = item.offset + static_cast<std::uint64_t>(bytes);
    return item;
}

/// The first snapshot that has particles: its parameters and arrays, by tag.
class Frame {
public:
    explicit Frame(const InputFile& file) : file_(file) {
        std::vector<std::string> sets;
        for (std::uint64_t at = 0; at < file.size() || !sets.empty();) {
            const Item item = readItem(file, at);
            at = item.end;
            const bool inSnapshot = sets.size() == 2 && sets[0] == "SnapShot";
            if (item.opens()) {
                sets.push_back(item.tag);
            } else if (item.closes() && !sets.empty()) {
                count_ += inSnapshot && sets[1] == "Particles" ? 1 : 0;
                sets.pop_back();
            } else if (inSnapshot && count_ == 0 && sets[1] != "Diagnostics") {
                items_[item.tag] = item;
            }
        }
        if (count_ == 0) file.reject("is a NEMO file, but holds no SnapShot with Particles.");
    }

    [[nodiscard]] int countInFile() const { return count_; }

    [[nodiscard]] const Item* find(const std::string& tag) const {
        const auto found = items_.find(tag);
        return found == items_.end() ? nullptr : &found->second;
    }

    [[nodiscard]] const Item& array(const std::string& tag,
                                    const std::vector<std::uint64_t>& shape) const {
        const Item* item = find(tag);
        if (item == nullptr) file_.reject("its first snapshot has no {}. Write it with them.", tag);
        if (item->shape != shape) {
            file_.reject(
                "its {} at byte {} does not have the shape that its particles "
                "need. Write it again.",
                tag, item->offset);
        }
        return *item;
    }

    [[nodiscard]] std::optional<double> scalar(const std::string& tag) const {
        if (find(tag) == nullptr) return std::nullopt;
        double value = 0;
        read(array(tag, {}), 0, std::span(&value, 1));
        return value;
    }

    template <class T>
    void read(const Item& item, std::uint64_t skip, std::span<T> values) const {
        const std::uint64_t offset = item.offset + skip * item.width();
        if (item.type == 'i') return readNumbers<std::int32_t>(file_, offset, item.swap, values);
        if constexpr (std::is_floating_point_v<T>) {
            if (item.type == 'f') return readNumbers<float>(file_, offset, item.swap, values);
            if (item.type == 'd') return readNumbers<double>(file_, offset, item.swap, values);
        }
        file_.reject(
            "its {} has the NEMO type '{}', which pmsim does not read there. "
            "Write it with snapcopy.",
            item.tag, item.type);
    }

private:
    const InputFile& file_;
    std::map<std::string, Item> items_;
    int count_ = 0;
};

/// Fills each of `targets` from an item that has one vector for each of them, a particle.
template <class Real>
void readVectors(const Frame& frame, const Item& item, const IndexRange& held,
                 std::initializer_list<HostArray<Vec3<Real>>*> targets) {
    const std::size_t axes = item.shape.back();
    const std::size_t each = targets.size() * axes;
    forEachBlockInParallel<Real>(
        held.count, numbersPerBlock,
        [&](std::size_t first, std::size_t count, HostArray<Real>& block) {
            block.resize(count * each);
            frame.read(item, (held.first + first) * each, std::span(block));
            const Real* next = block.data();
            for (std::size_t i = first; i < first + count; ++i) {
                for (HostArray<Vec3<Real>>* target : targets) {
                    (*target)[i] = {next[0], next[1], axes == 3 ? next[2] : 0};
                    next += axes;
                }
            }
        });
}

}  // namespace

bool isNemo(const InputFile& file) {
    const std::string head = file.head(4);
    return swapAt(head) && std::string_view("abcsilhfd([").find(head[2]) != std::string_view::npos;
}

ParticleInput readNemo(const InputFile& file, const ReadOptions& options) {
    const Frame frame(file);
    const auto system =
        static_cast<std::int64_t>(std::fmin(frame.scalar("CoordSystem").value_or(0), 1e9));
    if (system >> 16 > nemo::cartesian)
        file.reject("its CoordSystem is not Cartesian. Convert it to positions and velocities.");
    const bool together = frame.find("PhaseSpace") != nullptr;
    const Item* places = frame.find(together ? "PhaseSpace" : "Position");
    if (places == nullptr || places->shape.size() < 2 || places->shape.back() < 2 ||
        places->shape.back() > 3) {
        file.reject(
            "its first snapshot has no positions in two or three dimensions. Write it with them.");
    }
    const std::uint64_t count = places->shape.front();
    const std::uint64_t axes = places->shape.back();
    checkRoomForParticles(file.path().string(), count, 7 * places->width() + 8, options.ranks);

    ParticleInput result;
    Snapshot& snapshot = result.snapshot;
    snapshot.ranks = options.ranks;
    const auto fill = [&]<class Real>(Particles<Real>& set) {
        const IndexRange held = snapshot.held();
        if (together) {
            readVectors<Real>(frame, frame.array("PhaseSpace", {count, 2, axes}), held,
                              {&set.position, &set.velocity});
        } else {
            readVectors<Real>(frame, frame.array("Position", {count, axes}), held, {&set.position});
            readVectors<Real>(frame, frame.array("Velocity", {count, axes}), held, {&set.velocity});
        }
        frame.read(frame.array("Mass", {count}), held.first, std::span(set.mass));
    };
    if (places->type == 'd') {
        fill(snapshot.allocate<double>(static_cast<std::int64_t>(count)));
    } else {
        fill(snapshot.allocate<float>(static_cast<std::int64_t>(count)));
    }
    if (const Item* keys = frame.find("Key"); keys != nullptr && keys->type == 'i') {
        snapshot.ids.resize(snapshot.held().count);
        frame.read(frame.array("Key", {count}), snapshot.firstHeld, std::span(snapshot.ids));
    }
    if (const Item* eps = frame.find("Eps"); eps != nullptr && eps->shape == std::vector{count}) {
        HostArray<float> lengths(snapshot.held().count);
        frame.read(*eps, snapshot.firstHeld, std::span(lengths));
        SofteningRange range;
        for (const float length : lengths) range.add(length);
        if (const auto length = options.ranks.sum(range).common(result.notes))
            snapshot.softening = Softening::of(*length);
    }
    snapshot.countByType[haloType] = count;
    snapshot.time = frame.scalar("Time").value_or(0);
    result.format = fmt::format("NEMO, {}-endian", places->swap ? "big" : "little");
    result.unitsAssumed = result.mayHideBox = true;
    if (frame.countInFile() > 1) {
        result.notes.push_back(
            fmt::format("The file holds {} snapshots, and this is the first. NEMO's snaptrim picks "
                        "out another.",
                        frame.countInFile()));
    }
    return result;
}

}  // namespace pmsim
