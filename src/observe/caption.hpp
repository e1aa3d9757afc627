#pragma once

#include <optional>

#include "observe/density_camera.hpp"

namespace pmsim {

/// What a caption says of a snapshot.
struct Caption {
    double time;
    std::optional<Units> units;
    bool cosmological;

    static Caption of(const Snapshot& snapshot) {
        return {snapshot.time, snapshot.units, snapshot.cosmology.has_value()};
    }
};

/// Adds a strip below the camera's picture, with the time, a scale bar and the colour scale.
Picture withCaption(Picture picture, const DensityCamera& camera, const Caption& caption);

}  // namespace pmsim
