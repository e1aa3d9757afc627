// Ewald's split of gravity in a unit box, with G = 1. Smoothing each mass with a Gaussian gives a
// field that a few Fourier modes describe. What the smoothing removed dies out within half a box,
// so it is a sum over the nearest images of Newton's pull less the smoothed one.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <span>
#include <vector>

#include "physics/pair_force.hpp"

namespace pmsim::ewald {

/// What is cut off, in space and in modes, is under 1e-6 of the pull at half a box.
inline constexpr double alpha = 8;
inline constexpr int highestMode = 10;
inline constexpr double reachSquared = 0.25;

/// The pull of one smoothed unit mass over the offset, at even steps of the squared distance.
struct SmoothPull {
    static constexpr int entries = 1 << 14;

    const double* table;

    static std::vector<double> makeTable();

    PMSIM_HD double operator()(double distanceSquared) const {
        const double place = -larger(-distanceSquared, -reachSquared) * (entries / reachSquared);
        const auto below = static_cast<int>(place);
        return table[below] + (table[below + 1] - table[below]) * (place - below);
    }
};

struct Phasor {
    double re, im;

    [[nodiscard]] PMSIM_HD Phasor times(const Phasor& other) const {
        return {re * other.re - im * other.im, re * other.im + im * other.re};
    }
};

/// The modes (x, y, z) for each z from -highestMode to highestMode.
struct Line {
    int x, y;
};

using LineSums = std::array<Phasor, 2 * highestMode + 1>;

/// Those that cross the sphere of modes, with x >= 0. Each stands for its mirror image too, unless
/// x is 0.
std::vector<Line> linesOfModes();

/// exp(2 pi i u) along each axis.
struct FirstWaves {
    const PointMass<double>* bodies;
    Vec3<Phasor>* waves;

    PMSIM_HD void operator()(std::int64_t i) const {
        PMSIM_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            const double angle = 2 * std::numbers::pi * bodies[i].position[axis];
            waves[i][axis] = {std::cos(angle), std::sin(angle)};
        }
    }
};

/// Sums m exp(2 pi i mode . u) for one line and one stretch of the bodies, `Lanes` at a time.
template <int Lanes>
struct SumLine {
    const PointMass<double>* bodies;
    const Vec3<Phasor>* waves;
    int count;
    const Line* lines;
    int lineCount;
    int stretches;
    LineSums* sums;  ///< [stretch][line]

    PMSIM_HD void operator()(std::int64_t item) const {
        const Line line = lines[item % lineCount];
        const auto startOf = [&](std::int64_t n) {
            return static_cast<int>(n * count / stretches);
        };
        const int end = startOf(item / lineCount + 1);
        std::array<Phasors, 2 * highestMode + 1> total{};
        for (int first = startOf(item / lineCount); first < end; first += Lanes) {
            Vec3<Phasors> wave;
            Phasors up;
            for (int n = 0; n < Lanes; ++n) {
                const int i = std::min(first + n, end - 1);
                for (int axis = 0; axis < 3; ++axis) wave[axis].set(n, waves[i][axis]);
                up.set(n, {first + n < end ? bodies[i].mass : 0, 0});
            }
            for (int x = 0; x < line.x; ++x) up.turn(wave.x, 1);
            for (int y = 0; y < std::abs(line.y); ++y) up.turn(wave.y, line.y > 0 ? 1 : -1);
            Phasors down = up;
            total[highestMode].add(up);
            PMSIM_UNROLL
            for (int z = 1; z <= highestMode; ++z) {
                total[highestMode + z].add(up.turn(wave.z, 1));
                total[highestMode - z].add(down.turn(wave.z, -1));
            }
        }
        PMSIM_UNROLL
        for (int z = 0; z <= 2 * highestMode; ++z) sums[item][z] = total[z].sum();
    }

private:
    struct Phasors {
        std::array<double, Lanes> re, im;

        PMSIM_HD void set(int n, const Phasor& value) {
            re[n] = value.re;
            im[n] = value.im;
        }
        PMSIM_HD Phasors& turn(const Phasors& by, double sign) {
            PMSIM_ROLLED
            for (int n = 0; n < Lanes; ++n)
                set(n, Phasor{re[n], im[n]}.times({by.re[n], sign * by.im[n]}));
            return *this;
        }
        PMSIM_HD void add(const Phasors& other) {
            PMSIM_ROLLED
            for (int n = 0; n < Lanes; ++n) set(n, {re[n] + other.re[n], im[n] + other.im[n]});
        }
        [[nodiscard]] PMSIM_HD Phasor sum() const {
            Phasor all{};
            for (int n = 0; n < Lanes; ++n) all = {all.re + re[n], all.im + im[n]};
            return all;
        }
    };
};

/// From all smoothed masses and their images, given the sums for each of `linesOfModes`.
Vec3d smoothAcceleration(const Vec3d& position, std::span<const LineSums> sums);

}  // namespace pmsim::ewald
