#pragma once

#include <Random123/philox.h>

#include <cmath>
#include <cstdint>
#include <numbers>

#include "core/rotation.hpp"

namespace pmsim {

/// The random numbers of one particle. They depend only on the seed and on which particle it is, so
/// any number of threads makes the same model.
class RandomStream {
public:
    RandomStream(std::uint64_t seed, std::uint64_t index, std::uint64_t component = 0)
        : key_{{seed, component}}, counter_{{0, index, 0, 0}} {}

    /// Uniform in the open interval (0, 1).
    double uniform() {
        if (used_ == block_.size()) {
            block_ = Philox{}(counter_, key_);
            ++counter_[0];
            used_ = 0;
        }
        return (static_cast<double>(block_[used_++] >> 12) + 0.5) * 0x1p-52;
    }

    double angle() { return 2 * std::numbers::pi * uniform(); }

    /// Mean 0 and variance 1, by the Box-Muller transform.
    double normal() {
        const double radius = std::sqrt(-2 * std::log(uniform()));
        return radius * std::cos(angle());
    }

    /// A unit vector.
    Vec3d direction() {
        const double z = 2 * uniform() - 1;
        const double azimuth = angle();
        const double across = std::sqrt(1 - z * z);
        return {across * std::cos(azimuth), across * std::sin(azimuth), z};
    }

private:
    using Philox = r123::Philox4x64;

    Philox::key_type key_;
    Philox::ctr_type counter_;
    Philox::ctr_type block_{};
    std::size_t used_ = Philox::ctr_type::static_size;
};

}  // namespace pmsim
