#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/file.hpp"
#include "io/files_read.hpp"
#include "particles/snapshot.hpp"

namespace pmsim {

/// Things that the user should know about a file, each a sentence.
using Notes = std::vector<std::string>;

/// As much of an expanding universe as a header or the settings give.
struct StatedCosmology {
    std::optional<bool> comoving{};
    std::optional<double> redshift{};
    std::optional<double> omegaMatter{}, omegaLambda{}, hubble{}, w0{}, wa{};
    double omegaRadiationAndNeutrinos = 0;
};

/// How a code stores an expanding universe.
enum class ComovingConvention : std::uint8_t {
    Gadget,    ///< Lengths and masses are over h, and velocities are sqrt(a) dx/dt. Ours too.
    WithoutH,  ///< The same, but the units have no h.
    Swift,     ///< The units have no h, and velocities are a dx/dt.
    Tipsy,     ///< The box, G and the critical density are 1, and velocities are dx/dt.
};

/// What a reader made of a file.
struct ParticleInput {
    Snapshot snapshot;
    std::string format;
    Notes notes;
    FilesRead sources;
    bool unitsAssumed = false;  ///< G = 1 is only the format's custom.
    bool classic = false;       ///< An .a.bin file, which has its own time step and end time.
    bool mayHideBox = false;    ///< The format cannot say that it is cosmological.

    /// A reader gives these two, from which `snapshot.cosmology` is then made.
    StatedCosmology stated;
    ComovingConvention convention = ComovingConvention::Gadget;

    // Each of these is empty, or names what the header has that the snapshot does not.
    std::string oblongBox;        ///< What says that the periodic box is not a cube.
    std::string externalGravity;  ///< What says that its run had an external potential.
    std::string cosmologyFault;   ///< Why its expansion cannot be followed, and the remedy.
};

/// What settings can tell a reader. They take the place of what the file says.
struct ReadOptions {
    std::vector<std::string> columns{};  ///< A table's.
    std::optional<Units> units{};
    StatedCosmology cosmology{};
    std::optional<double> comovingBox{};  ///< Only for a cosmological file that has none.
    Ranks ranks{};                        ///< Each reads its own share.
};

}  // namespace pmsim
