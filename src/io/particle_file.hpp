#pragma once

#include <string>
#include <vector>

#include "core/snapshot.hpp"

namespace pmsim {

/// Things that the user should know about a file, each a sentence.
using Notes = std::vector<std::string>;

/// What a reader made of a file.
struct ParticleFile {
    Snapshot snapshot;
    std::string format;
    Notes notes;
    bool unitsAssumed = false;  ///< G = 1 is only the format's custom.
    bool classic = false;       ///< An .a.bin file, which has its own time step and end time.
    bool mayHideBox = false;    ///< The format is much used for boxes, but cannot say so.
    bool oblongBox = false;     ///< Periodic, but not a cube, so `snapshot.box` is not set.
};

struct ReadOptions {
    std::vector<std::string> columns{};  ///< Names a text table's columns, in place of its header.
    Ranks ranks{};                       ///< Each reads its own share.
};

}  // namespace pmsim
