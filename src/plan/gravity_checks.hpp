// What the choice of a mesh and the choice of direct summation share.
#pragma once

#include "core/error.hpp"
#include "io/losses.hpp"
#include "settings/settings.hpp"

namespace pmsim {

inline bool asksForNesting(const Settings::Gravity& gravity) {
    return gravity.levels > 1 || gravity.refineAbove || gravity.patchCells;
}

template <class Wanted>
Wanted kernelOf(const Kernel& kernel) {
    const auto* wanted = std::get_if<Wanted>(&kernel);
    if (wanted != nullptr) return *wanted;
    throw InputError(
        "gravity.kernel names a kernel of the other method. Use --kernel auto, or change "
        "--method.");
}

inline void useSinglePrecision(Snapshot& snapshot) {
    checkFitsSinglePrecision(snapshot,
                             "Rescale the input, or use --method direct --precision double.");
    snapshot.setPrecision(Precision::Single);
}

}  // namespace pmsim
