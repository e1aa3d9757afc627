#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <initializer_list>

#include "core/error.hpp"
#include "io/binary.hpp"
#include "io/checksum.hpp"
#include "io/gadget/family.hpp"
#include "io/gadget/hdf5_layout.hpp"
#include "io/gadget/hdf5_meaning.hpp"
#include "io/hdf5.hpp"

namespace pmsim {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void reject(const hdf5::Object& object, std::string_view problem) {
    throw InputError("{}: {}", object.name(), problem);
}

/// A failure to read is a fault in the input.
template <class Read>
auto asInput(const Read& read) {
    try {
        return read();
    } catch (const hdf5::SystemError& error) {
        throw UnavailableError(
            "{}. Close any program that has the file open for writing, check that it can be read, "
            "and try again.",
            error.what());
    } catch (const hdf5::Error& error) {
        throw InputError(
            "{}. If the file is damaged or cut short, copy it again. Attributes must be numbers, "
            "and compression must be built into HDF5, as gzip is.",
            error.what());
    }
}

std::int32_t versionOf(const hdf5::Group& root) {
    return root.has("pmsim") ? root.openGroup("pmsim").attribute<std::int32_t>("FormatVersion") : 0;
}

hdf5::Group openSnapshot(const fs::path& path) {
    hdf5::Group root = hdf5::Group::openFile(path);
    if (!root.has("Header")) reject(root, "has no /Header, so it is not in GADGET's layout.");
    if (const std::int32_t version = versionOf(root); version > snapshotFormatVersion) {
        reject(root,
               fmt::format("has format version {}, but this pmsim reads up to {}. Update pmsim.",
                           version, snapshotFormatVersion));
    }
    return root;
}

void verify(const hdf5::Dataset& dataset, const std::function<void(Checksum&)>& addValues) {
    if (!dataset.hasAttribute(Checksum::attributeName)) return;
    Checksum checksum;
    addValues(checksum);
    if (dataset.attribute<std::uint64_t>(Checksum::attributeName) == checksum.value()) return;
    reject(dataset, fmt::format("does not match its checksum, so it is damaged. If you edited it "
                                "on purpose, delete its attribute {}.",
                                Checksum::attributeName));
}

/// The particles of one type in one file.
class TypeGroup {
public:
    TypeGroup(const hdf5::Group& root, int type, std::uint64_t count)
        : group_(root.openGroup(fmt::format("PartType{}", type))),
          count_(count),
          prefersDataset_(root.has("pmsim") || gadget::isFromSwift(root)),
          coordinates_(open({"Coordinates"}, {count, 3})) {
        if (!coordinates_.holdsFloats())
            reject(coordinates_, "holds integers. Write floating-point coordinates.");
    }

    [[nodiscard]] bool isDouble() const { return coordinates_.elementBytes() > sizeof(float); }
    [[nodiscard]] bool hasIds() const { return group_.has("ParticleIDs"); }

    template <class Real>
    void read(const IndexRange& places, double tableMass, Particles<Real>& particles,
              Snapshot& snapshot) const {
        const auto [skipped, place, count] = snapshot.heldOf(places);
        // Ranks take turns at the checksums. One with no particles knows of no IDs, so those are
        // the root's.
        int turn = 0;
        const auto fill = [&, skipped = skipped, count = count](const hdf5::Dataset& dataset,
                                                                auto values) {
            if (count > 0) dataset.readRows(skipped, count, values.data());
            if (turn++ % snapshot.ranks.count() == snapshot.ranks.rank())
                verifyWhole(dataset, count == count_, values);
        };
        if (!snapshot.ids.empty())
            fill(open({"ParticleIDs"}, {count_}), std::span(snapshot.ids).subspan(place, count));
        turn = 1;
        fill(coordinates_, componentsOf(particles.position, place, count));
        fill(open({"Velocities", "Velocity"}, {count_, 3}),
             componentsOf(particles.velocity, place, count));
        const auto masses = std::span(particles.mass).subspan(place, count);
        if (tableMass != 0 && !(prefersDataset_ && group_.has("Masses"))) {
            std::ranges::fill(masses, static_cast<Real>(tableMass));
        } else {
            fill(open({"Masses", "Mass", "DynamicalMasses"}, {count_}), masses);
        }
    }

private:
    [[nodiscard]] hdf5::Dataset open(std::initializer_list<std::string> names,
                                     const hdf5::Shape& shape) const {
        const auto* name =
            std::ranges::find_if(names, [&](const std::string& n) { return group_.has(n); });
        if (name == names.end())
            reject(group_, fmt::format("has no {}. Write them too.", *names.begin()));
        hdf5::Dataset dataset = group_.openDataset(*name);
        if (dataset.shape() != shape) {
            reject(dataset, fmt::format("does not have the shape of the header's {} particles. "
                                        "Correct NumPart_ThisFile.",
                                        count_));
        }
        if (!dataset.isStored()) {
            reject(dataset, fmt::format("does not store its {} particles. If this file only points "
                                        "to others, give one of those.",
                                        count_));
        }
        return dataset;
    }

    /// Reads the dataset again, a block at a time, unless `values` is all of it.
    template <class T>
    void verifyWhole(const hdf5::Dataset& dataset, bool isAll, std::span<T> values) const {
        verify(dataset, [&](Checksum& checksum) {
            if (isAll) checksum.add(values);
            HostArray<T> block;
            for (std::uint64_t done = 0; !isAll && done < count_; done += numbersPerBlock) {
                const std::uint64_t rows = std::min(numbersPerBlock, count_ - done);
                block.resize(rows * (dataset.shape().size() == 1 ? 1 : 3));
                dataset.readRows(done, rows, block.data());
                checksum.add(std::span(block));
            }
        });
    }

    hdf5::Group group_;
    std::uint64_t count_;
    bool prefersDataset_;  ///< For masses. GADGET's other relatives prefer the header's MassTable.
    hdf5::Dataset coordinates_;
};

gadget::TypeCounts countsIn(const hdf5::Group& root) {
    const hdf5::Group header = root.openGroup("Header");
    if (!header.hasAttribute("NumPart_ThisFile"))
        reject(header, "has no NumPart_ThisFile. Add it.");
    gadget::TypeCounts counts{};
    for (std::size_t type = 0;
         const auto count : header.attributes<std::uint64_t>("NumPart_ThisFile")) {
        if (count > 0 && type >= counts.size()) {
            reject(header,
                   fmt::format("has particles of type {}, but pmsim has types 0 to 5.", type));
        }
        if (count > 0 && !root.has(fmt::format("PartType{}", type))) {
            reject(header, fmt::format("counts {} particles of type {}, but the file has none. "
                                       "Correct NumPart_ThisFile.",
                                       count, type));
        }
        const std::string coordinates = fmt::format("PartType{}/Coordinates", type);
        if (count == 0 && root.has(fmt::format("PartType{}", type)) && root.has(coordinates) &&
            root.openDataset(coordinates).storedBytes() > 0) {
            reject(header, fmt::format("counts no particles of type {}, but the file has some. "
                                       "Correct NumPart_ThisFile.",
                                       type));
        }
        if (count > 0) counts[type] = count;
        ++type;
    }
    return counts;
}

double headerNumber(const hdf5::Group& root, const std::string& name, std::size_t index = 0) {
    const hdf5::Group header = root.openGroup("Header");
    const auto values =
        header.hasAttribute(name) ? header.attributes<double>(name) : std::vector<double>{};
    return index < values.size() ? values[index] : 0;
}

/// Returns how many files there are.
std::size_t readPieces(const fs::path& path, ParticleInput& result) {
    Snapshot& snapshot = result.snapshot;
    const hdf5::Group named = openSnapshot(path);
    const double pieceCount = std::fmin(headerNumber(named, "NumFilesPerSnapshot"), 1e18);
    const auto pieces = gadget::piecesOf(
        path, pieceCount > 1 ? static_cast<std::int64_t>(pieceCount) : 1, result.sources);

    std::vector<gadget::TypeCounts> counts;
    Precision precision = Precision::Single;
    bool hasIds = true;
    for (const fs::path& piece : pieces) {
        const hdf5::Group root = openSnapshot(piece);
        gadget::checkSameTime(piece, headerNumber(root, "Time"), headerNumber(named, "Time"));
        counts.push_back(countsIn(root));
        for (int type = 0; type < particleTypeCount; ++type) {
            if (counts.back()[type] == 0) continue;
            const TypeGroup group(root, type, counts.back()[type]);
            if (group.isDouble()) precision = Precision::Double;
            hasIds = hasIds && group.hasIds();
        }
    }

    const auto places = gadget::allocate(path, counts, precision, hasIds, snapshot);
    for (std::size_t p = 0; p < pieces.size(); ++p) {
        const hdf5::Group root = openSnapshot(pieces[p]);
        for (int type = 0; type < particleTypeCount; ++type) {
            if (counts[p][type] == 0) continue;
            const TypeGroup group(root, type, counts[p][type]);
            const double mass = headerNumber(root, "MassTable", type);
            std::visit([&](auto& set) { group.read(places[p][type], mass, set, snapshot); },
                       snapshot.particles);
        }
    }
    for (int type = 0; type < particleTypeCount; ++type) {
        gadget::checkTotal(path, type, headerNumber(named, "NumPart_Total", type),
                           snapshot.countByType[type]);
    }
    return pieces.size();
}

RunRecord::Mesh readMeshRecord(const hdf5::Group& own) {
    std::array<double, 6> state{};
    own.readAttribute("Mesh", state);
    return {{state[0], state[1], state[2]}, state[3], state[4], state[5]};
}

}  // namespace

bool isHdf5(const InputFile& file) {
    return asInput([&] { return hdf5::Group::isFile(file.path()); });
}

ParticleInput readHdf5(const InputFile& file, const ReadOptions& options) {
    ParticleInput result;
    result.snapshot.ranks = options.ranks;
    std::size_t pieces = 0;
    options.ranks.together(
        [&] { pieces = asInput([&] { return readPieces(file.path(), result); }); });
    asInput([&] { gadget::interpretHdf5(openSnapshot(file.path()), result); });
    if (pieces > 1) result.format += fmt::format(", in {} files", pieces);
    return result;
}

RunRecord readRunRecord(const fs::path& path) {
    return asInput([&] {
        const hdf5::Group own = openSnapshot(path).openGroup("pmsim");
        RunRecord run;
        run.step = own.attribute<std::int64_t>("Step");
        run.offSchedule = own.attribute<std::int32_t>("OffSchedule") != 0;
        run.startTime = own.attribute<double>("StartTime");
        run.startEnergy = own.attribute<double>("StartEnergy");
        run.expansionWork = own.attribute<double>("ExpansionWork");
        for (const std::string& name : own.attributeNames())
            run.observers[name] = own.attributes<double>(name);
        run.mesh = readMeshRecord(own);
        const hdf5::Dataset config = own.openDataset("Config");
        run.config = config.readText();
        verify(config, [&](Checksum& checksum) { checksum.add(std::span(run.config)); });
        return run;
    });
}

double readSnapshotTime(const fs::path& path) {
    return asInput([&] { return headerNumber(openSnapshot(path), "Time"); });
}

bool isFromLaterVersion(const fs::path& path) {
    try {
        return versionOf(hdf5::Group::openFile(path)) > snapshotFormatVersion;
    } catch (const hdf5::Error&) {
        return false;
    }
}

}  // namespace pmsim
