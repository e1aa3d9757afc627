// Questions about all the particles, answered on the device that holds them. Weights are masses
// over the mean mass. They are added in fixed point, so no answer depends on the particles' order.
//
// A tally is of one of three kinds. It gives a particle's `extremes`; or its `terms` in a few sums,
// each at most its weight in size, and none if the first is 0; or it `spread`s its weight over
// `binCount()` bins. The first two kinds name their numbers in an `Answer` that has only doubles.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <functional>
#include <variant>
#include <vector>

#include "particles/bodies.hpp"
#include "physics/mesh.hpp"

namespace pmsim {

namespace tally {

/// Measures from a centre, to the nearest image if there is a periodic box.
struct Frame {
    Vec3d centre{};
    double box = 0;

    [[nodiscard]] PMSIM_HD Vec3d offsetOf(const Vec3d& position) const {
        const Vec3d d = position - centre;
        return box == 0 ? d : Vec3d{nearestImage(d.x), nearestImage(d.y), nearestImage(d.z)};
    }

    [[nodiscard]] PMSIM_HD double nearestImage(double d) const {
        return d + (d < -box / 2 ? box : 0) - (d >= box / 2 ? box : 0);
    }
};

/// Bins of a squared length, 16 to the octave, that reach 2^16 times `scale` either way.
struct LogBins {
    static constexpr int count = 1024;

    double scale;

    static LogBins reaching(double longest) { return {longest * 0x1p-16}; }

    [[nodiscard]] PMSIM_HD int binOf(double lengthSquared) const {
        const float x =
            clamped(static_cast<float>(lengthSquared * square(1 / scale)), 0x1p-32F, 0x1.fp31F);
        return static_cast<int>(std::bit_cast<std::uint32_t>(x) >> droppedBits) - firstCode;
    }

    /// `place` counts bins, and may lie within one.
    [[nodiscard]] double lengthAt(double place) const {
        const auto bin = static_cast<int>(place);
        return std::lerp(lowerEdgeOf(bin), lowerEdgeOf(bin + 1), place - bin);
    }

private:
    [[nodiscard]] double lowerEdgeOf(int bin) const {
        if (bin == 0) return 0;
        return scale * std::sqrt(double{std::bit_cast<float>((bin + firstCode) << droppedBits)});
    }

    static constexpr int droppedBits = 19;
    static constexpr int firstCode = (127 - 32) * 16;
};

template <class Answer>
using NumbersOf = std::array<double, sizeof(Answer) / sizeof(double)>;

struct Reach {
    struct Answer {
        double squaredDistance, squaredSpeed;
    };
    Frame frame;

    [[nodiscard]] PMSIM_HD Answer extremes(const Bodies& bodies, std::int64_t i) const {
        const Vec3d d = frame.offsetOf(bodies.positionOf(i));
        const Vec3d v = bodies.velocityOf(i);
        return {dot(d, d), dot(v, v)};
    }
};

/// Within a sphere.
struct SphereMass {
    struct Answer {
        double count, weight;
        Vec3d offset;  ///< Weighted, and in units of the radius.
    };
    Frame frame;
    double radius;
    TypeSelection types{};

    [[nodiscard]] PMSIM_HD Answer terms(const Bodies& bodies, std::int64_t i) const {
        const Vec3d d = frame.offsetOf(bodies.positionOf(i)) * (1 / radius);
        if (dot(d, d) > 1 || !bodies.isAmong(i, types)) return {};
        const double w = bodies.weightOf(i);
        return {1, w, d * w};
    }
};

/// Within a sphere: weighted sums, in units of the radius and of `speed`.
struct SphereMotion {
    struct Answer {
        double weight;
        Vec3d offset, velocity, angularMomentum, squaredVelocity;
    };
    Frame frame;
    double radius;
    double speed;
    TypeSelection types;

    [[nodiscard]] PMSIM_HD Answer terms(const Bodies& bodies, std::int64_t i) const {
        if (!bodies.isAmong(i, types)) return {};
        const Vec3d d = frame.offsetOf(bodies.positionOf(i)) * (1 / radius);
        if (dot(d, d) > 1) return {};
        const double w = bodies.weightOf(i);
        const Vec3d v = bodies.velocityOf(i) * (1 / speed);
        const Vec3d p = v * w;
        return {w, d * w, p, cross(d, p), {p.x * v.x, p.y * v.y, p.z * v.z}};
    }
};

/// Within a cylinder that is as high as it is wide: weighted sums, with z = (x + i y) / radius.
struct Harmonics {
    struct Phasor {
        double re, im;
    };
    struct Answer {
        double weight;
        std::array<Phasor, 4> modes;  ///< (z / |z|)^m for m = 1 to 4.
        Phasor bar;                   ///< (1 - |z|^2)^2 z^2 (Dehnen, Semczuk and Schoenrich 2023).
        Phasor barRate;               ///< Its rate of change, in units of speed / radius.
    };
    Frame frame;
    Vec3d velocity;
    Vec3d xAxis, yAxis;
    double radius;
    double speed;
    TypeSelection types;

    [[nodiscard]] PMSIM_HD Answer terms(const Bodies& bodies, std::int64_t i) const {
        if (!bodies.isAmong(i, types)) return {};
        const Vec3d d = frame.offsetOf(bodies.positionOf(i)) * (1 / radius);
        const double x = dot(d, xAxis);
        const double y = dot(d, yAxis);
        const double squared = x * x + y * y;
        if (squared >= 1 || squared == 0 || dot(d, d) - squared > 1) return {};

        Answer own{};
        const double w = own.weight = bodies.weightOf(i);
        const double inverse = 1 / std::sqrt(squared);
        Phasor mode{w, 0};
        PMSIM_UNROLL
        for (Phasor& stored : own.modes) {
            stored = mode = {(mode.re * x - mode.im * y) * inverse,
                             (mode.re * y + mode.im * x) * inverse};
        }

        const Vec3d v = (bodies.velocityOf(i) - velocity) * (1 / speed);
        const double vx = dot(v, xAxis);
        const double vy = dot(v, yAxis);
        const double window = w * square(1 - squared);
        const double windowRate = -4 * w * (1 - squared) * (x * vx + y * vy);
        own.bar = {window * (x * x - y * y), window * 2 * x * y};
        own.barRate = {windowRate * (x * x - y * y) + window * 2 * (x * vx - y * vy),
                       windowRate * 2 * x * y + window * 2 * (x * vy + y * vx)};
        return own;
    }
};

/// The particles that a mesh does not hold.
struct OutsideMesh {
    struct Answer {
        double count, weight;
    };
    MeshGeometry mesh;

    [[nodiscard]] PMSIM_HD Answer terms(const Bodies& bodies, std::int64_t i) const {
        if (mesh.holds(bodies.positionOf(i).as<float>())) return {};
        return {1, bodies.weightOf(i)};
    }
};

/// By radius: all particles, and then those of `types`.
struct RadialBins {
    Frame frame;
    LogBins bins;
    TypeSelection types;

    [[nodiscard]] static int binCount() { return 2 * LogBins::count; }

    template <class Add>
    PMSIM_HD void spread(const Bodies& bodies, std::int64_t i, const Add& add) const {
        const Vec3d d = frame.offsetOf(bodies.positionOf(i));
        const int bin = bins.binOf(dot(d, d));
        add(bin);
        if (bodies.isAmong(i, types)) add(LogBins::count + bin);
    }
};

/// By offset along x, y and z, each from the most negative to the most positive.
struct AxisBins {
    Vec3d centre;
    LogBins bins;

    [[nodiscard]] static int binCount() { return 6 * LogBins::count; }

    template <class Add>
    PMSIM_HD void spread(const Bodies& bodies, std::int64_t i, const Add& add) const {
        const Vec3d d = bodies.positionOf(i) - centre;
        PMSIM_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            const int bin = bins.binOf(square(d[axis]));
            add((2 * axis + 1) * LogBins::count + (d[axis] < 0 ? -1 - bin : bin));
        }
    }
};

/// By place in a square, row by row from the bottom. `right` and `up` are unit vectors.
struct Projection {
    Frame frame;
    Vec3d right, up;
    double width;
    double depth;  ///< Of the slab that is seen.
    int binsPerSide;
    TypeSelection types{};

    [[nodiscard]] int binCount() const { return binsPerSide * binsPerSide; }

    template <class Add>
    PMSIM_HD void spread(const Bodies& bodies, std::int64_t i, const Add& add) const {
        const Vec3d d = frame.offsetOf(bodies.positionOf(i));
        const double column = (dot(d, right) * (1 / width) + 0.5) * binsPerSide;
        const double row = (dot(d, up) * (1 / width) + 0.5) * binsPerSide;
        if (column >= 0 && column < binsPerSide && row >= 0 && row < binsPerSide &&
            2 * std::abs(dot(d, cross(right, up))) <= depth && bodies.isAmong(i, types)) {
            add(static_cast<int>(row) * binsPerSide + static_cast<int>(column));
        }
    }
};

}  // namespace tally

using Tally =
    std::variant<tally::Reach, tally::SphereMass, tally::SphereMotion, tally::Harmonics,
                 tally::OutsideMesh, tally::RadialBins, tally::AxisBins, tally::Projection>;

/// Answers tallies about one set of particles, with their `Answer` or else their bins.
class ParticleStats {
public:
    using Numbers = std::function<std::vector<double>(const Tally&)>;
    explicit ParticleStats(Numbers numbers) : numbers_(std::move(numbers)) {}

    template <class Question>
    auto operator()(const Question& question) const {
        if constexpr (requires { typename Question::Answer; }) {
            tally::NumbersOf<typename Question::Answer> numbers{};
            std::copy_n(numbers_(question).begin(), numbers.size(), numbers.begin());
            return std::bit_cast<typename Question::Answer>(numbers);
        } else {
            return numbers_(question);
        }
    }

private:
    Numbers numbers_;
};

}  // namespace pmsim
