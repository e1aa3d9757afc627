#pragma once

#include <cstdint>

#include "core/host_device.hpp"

namespace pmsim {

/// Where the pencils along x lie in a spectrum: in rows, side by side.
struct PencilLayout {
    int rows;
    int perRow;
    std::int64_t rowStride;
    std::int64_t elementStride;
    int stored;  ///< Elements in memory. The rest of the transform is zeros.

    static PencilLayout inOneRow(int count, std::int64_t elementStride, int stored) {
        return {1, count, 0, elementStride, stored};
    }

    [[nodiscard]] PMSIM_HD int count() const { return rows * perRow; }
    [[nodiscard]] PMSIM_HD std::int64_t offsetOf(int pencil) const {
        return rows == 1 ? pencil : pencil / perRow * rowStride + pencil % perRow;
    }
};

}  // namespace pmsim
