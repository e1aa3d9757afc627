#pragma once

#include <cmath>

#include "physics/mesh.hpp"

namespace pmsim {

/// Keeps positions in a periodic box, if there is one.
class PeriodicImage {
public:
    /// A side of 0 is open space.
    explicit PeriodicImage(double side = 0) : side_(side) {
        if (side > 0) single_ = MeshGeometry::periodicBox({}, side);
    }

    [[nodiscard]] double side() const { return side_; }

    PMSIM_HD Vec3f operator()(const Vec3f& position) const {
        return side_ > 0 ? single_.wrap(position) : position;
    }
    PMSIM_HD Vec3d operator()(const Vec3d& position) const {
        return side_ > 0 ? Vec3d{wrap(position.x), wrap(position.y), wrap(position.z)} : position;
    }

private:
    [[nodiscard]] PMSIM_HD double wrap(double x) const {
        if (x >= 0 && x < side_) return x;
        const double image = x - side_ * std::floor(x / side_);
        return image < 0 || image >= side_ ? 0 : image;  // Rounding may leave it just outside.
    }

    double side_;
    PeriodicGeometry single_{};
};

}  // namespace pmsim
