#include "io/formats.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/error.hpp"
#include "core/names.hpp"
#include "core/text.hpp"
#include "io/abin/abin.hpp"
#include "io/comoving_file.hpp"
#include "io/gadget/binary.hpp"
#include "io/gadget/hdf5_layout.hpp"
#include "io/nemo/nemo.hpp"
#include "io/table/npy.hpp"
#include "io/table/text_table.hpp"
#include "io/tipsy/tipsy.hpp"

namespace pmsim {
namespace {

namespace fs = std::filesystem;

struct Reader {
    std::string_view name;
    bool (*recognises)(const InputFile&);
    ParticleInput (*read)(const InputFile&, const ReadOptions&);
};

/// A broken .a.bin file has no signature, but deserves to be told what is wrong with it.
bool isNamedAbin(const InputFile& file) {
    return file.path().string().ends_with(".a.bin");
}

/// Text is what is left when no other format claims a file, not even one that we do not read.
bool isTable(const InputFile& file) {
    if (!isNamedAbin(file)) rejectForeignFormat(file);
    return isText(file);
}

/// From the most to the least distinctive.
constexpr std::array readers{Reader{"GADGET HDF5", isHdf5, readHdf5},
                             Reader{".a.bin", isAbin, readAbin},
                             Reader{".npy", isNpy, readNpy},
                             Reader{"GADGET binary", isGadgetBinary, readGadgetBinary},
                             Reader{"Tipsy", isTipsy, readTipsy},
                             Reader{"NEMO", isNemo, readNemo},
                             Reader{"a text table", isTable, readTextTable},
                             Reader{"", isNamedAbin, readAbin}};

using Writer = Notes (*)(const fs::path&, const Snapshot&);

constexpr NameTable<Writer, 8> writers{{{".hdf5", writeHdf5},
                                        {".h5", writeHdf5},
                                        {".a.bin", writeAbin},
                                        {".gadget", writeGadgetBinary},
                                        {".tipsy", writeTipsy},
                                        {".nemo", writeNemo},
                                        {".txt", writeTextTable},
                                        {".csv", writeCsvTable}}};

Writer writerFor(const fs::path& path) {
    for (const auto& [ending, writer] : writers)
        if (lowerCase(path.string()).ends_with(ending)) return writer;
    throw InputError("{}: the name must end in one of{}", path.string(), writableEndings());
}

/// GADGET's users name a snapshot in several files without the number.
fs::path firstFileOf(const fs::path& path) {
    std::error_code ignored;
    for (const char* ending : {"", ".0", ".0.hdf5"}) {
        if (fs::path named = fs::path(path) += ending; fs::exists(named, ignored)) return named;
    }
    return path;
}

}  // namespace

std::string writableEndings() {
    std::string endings;
    for (const auto& writer : writers) endings += fmt::format(" {}", writer.name);
    return endings;
}

ParticleInput readParticleFile(const fs::path& path, const ReadOptions& options) {
    const InputFile file(firstFileOf(path));
    if (file.size() == 0) file.reject("is empty. Copy or generate it again.");
    const auto* reader =
        std::ranges::find_if(readers, [&](const Reader& r) { return r.recognises(file); });
    if (reader == readers.end()) {
        std::string names;
        for (const Reader& known : readers)
            names += known.name.empty() ? "" : fmt::format(", {}", known.name);
        file.reject("is none of {}. Convert it to one of those.", names.substr(2));
    }
    ParticleInput result = reader->read(file, options);
    result.sources.add(file.path());
    tidyUp(result, file);
    if (!result.snapshot.units && !result.snapshot.box) result.mayHideBox = true;
    resolveCosmology(result, options);
    if (options.units) replaceUnits(result, *options.units);
    return result;
}

void replaceUnits(ParticleInput& file, const Units& units) {
    if (const auto& own = file.snapshot.units; own && !file.unitsAssumed && *own != units) {
        file.notes.push_back(fmt::format(
            "--units replaces the file's own ({}). No number is converted.", describe(*own)));
    }
    file.snapshot.units = units;
    file.unitsAssumed = false;
}

bool takesDoublesOnlyOnRequest(const fs::path& path) {
    return writerFor(path) == writeGadgetBinary;
}

void checkOutputFile(const fs::path& path, bool overwrite, const Ranks& ranks) {
    if (writerFor(path) != writeHdf5 && !ranks.alone()) {
        throw InputError("{}: under MPI, only HDF5 is written. End the name in .hdf5.",
                         path.string());
    }
    if (ranks.isRoot()) checkNewFile(path, overwrite);
}

Notes writeSnapshot(const fs::path& path, const Snapshot& snapshot) {
    if (!snapshot.ranks.isRoot()) return writeHdf5(path, snapshot);
    StagedFile staged(path);
    Notes notes = writerFor(path)(staged.path(), snapshot);
    staged.commit();
    return notes;
}

}  // namespace pmsim
