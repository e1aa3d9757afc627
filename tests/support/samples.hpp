// Inputs for tests, and measures of how far apart two results are.
#pragma once

#include <cstring>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "particles/snapshot.hpp"

namespace pmsim::test {

inline constexpr double box = 6;

struct Body {
    double mass;
    Vec3d position;
    Vec3d velocity{};
};

/// In the periodic box.
Snapshot snapshotOf(const std::vector<Body>& bodies, Precision precision = Precision::Single);

/// In open space.
Snapshot isolatedOf(const std::vector<Body>& bodies);

/// Unequal masses that add up to about 1. Half the bodies are spread over the box, and half form
/// a clump on its corner, so that there are dense tiles, sparse tiles and clouds that wrap.
std::vector<Body> clumpyBodies(int count, unsigned seed, double speed = 1);

const Particles<float>& particlesOf(const Snapshot& snapshot);

template <class T>
bool sameBytes(const HostArray<T>& a, const HostArray<T>& b) {
    return a.size() == b.size() && std::memcmp(a.data(), b.data(), a.size() * sizeof(T)) == 0;
}

/// Whether positions and velocities have the same bits.
bool sameState(const Snapshot& a, const Snapshot& b);

/// The rms of the differences, over the rms of `expected`.
template <class Actual, class Expected>
double relativeError(const Actual& actual, const Expected& expected) {
    const auto widen = []<class T>(const T& value) {
        if constexpr (std::is_arithmetic_v<T>) {
            return Vec3d{static_cast<double>(value), 0, 0};
        } else {
            return value.template as<double>();
        }
    };
    double error = 0;
    double size = 0;
    for (std::size_t i = 0; i < expected.size(); ++i) {
        const Vec3d difference = widen(actual.at(i)) - widen(expected[i]);
        error += dot(difference, difference);
        size += dot(widen(expected[i]), widen(expected[i]));
    }
    return error == 0 ? 0 : std::sqrt(error / size);
}

double meshMass(const Snapshot& snapshot);

/// A file written by another code. The environment's PMSIM_REFERENCE_DATA overrides the folder.
std::filesystem::path referenceFile(const std::string& name);

}  // namespace pmsim::test
