// First- and second-order Lagrangian perturbation theory: x = q + psi1 + secondOrder psi2, with
//   div psi1 = -delta,   div psi2 = ((div psi1)^2 - sum over i, j of (d psi1_i / d q_j)^2) / 2.
// It takes two meshes besides the particles' own arrays, which hold the sums on the way.
#pragma once

#include <Random123/philox.h>

#include <cmath>
#include <numbers>

#include "backend/backend.hpp"
#include "fft/real_fft.hpp"
#include "particles/lattice.hpp"
#include "particles/particle_view.hpp"

namespace pmsim {

namespace lpt {

/// The Nyquist planes have no odd derivatives, and the mean has no displacement.
PMSIM_HD bool isKept(const Int3& k, int side) {
    return dot(k, k) > 0 && 2 * k.x != side && 2 * k.y != side && 2 * k.z != side;
}

/// A mode depends on the seed and its wavevector alone, so it is the same at every resolution.
struct DrawMode {
    FourierMesh density;
    const float* amplitudes;
    std::uint64_t seed;
    bool fixed;
    float sign;

    PMSIM_HD void operator()(std::int64_t i) const {
        const Int3 mode = nodeOf(i, density.modes.cells);
        const Int3 k = density.wavevectorOf(mode);
        // A real field's mode at -k is the conjugate of that at k.
        const int side = k.z == 0 && (k.y < 0 || (k.y == 0 && k.x < 0)) ? -1 : 1;
        const auto words = (k * side).as<std::uint32_t>();
        const auto bits = r123::Philox4x32{}(
            {{words.x, words.y, words.z, 0}},
            {{static_cast<std::uint32_t>(seed), static_cast<std::uint32_t>(seed >> 32)}});
        const float phase = static_cast<float>(static_cast<std::int32_t>(bits[0])) *
                            (0x1p-31F * std::numbers::pi_v<float>);
        const float spread =
            fixed ? 1 : std::sqrt(-std::log((static_cast<float>(bits[1]) + 0.5F) * 0x1p-32F));
        const float size = sign * spread * amplitudes[dot(k, k)];
        density.modes[mode] = {size * std::cos(phase),
                               static_cast<float>(side) * size * std::sin(phase)};
    }
};

/// The displacement along `axis` whose divergence is minus `source`, times `factor`; or with a
/// `secondAxis`, minus its derivative along that one. Lengths are in units of box / 2 pi.
struct Differentiate {
    static constexpr int noAxis = -1;

    FourierMesh source;
    FourierMesh result;
    float factor;
    int axis;
    int secondAxis;

    PMSIM_HD void operator()(std::int64_t i) const {
        const Int3 mode = nodeOf(i, source.modes.cells);
        const Int3 k = source.wavevectorOf(mode);
        const auto along = [&](int n) {
            return static_cast<float>(dot(k, Int3{n == 0 ? 1 : 0, n == 1 ? 1 : 0, n == 2 ? 1 : 0}));
        };
        const float gain =
            isKept(k, source.cells.x) ? factor * along(axis) / static_cast<float>(dot(k, k)) : 0;
        const Complex value = source.modes[mode].scaled(gain);
        result.modes[mode] = secondAxis == noAxis ? value.timesMinusI().scaled(-1.0F)
                                                  : value.scaled(along(secondAxis));
    }
};

struct Keep {
    FourierMesh mesh;
    float* values;

    PMSIM_HD void operator()(std::int64_t i) const {
        values[i] = mesh.real()[nodeOf(i, mesh.cells)];
    }
};

/// Adds one element of the deformation to the sums that make the second order's source.
struct AddDeformation {
    FourierMesh element;
    bool isFirst;
    bool isDiagonal;
    float* trace;
    float* squares;

    PMSIM_HD void operator()(std::int64_t i) const {
        const float value = element.real()[nodeOf(i, element.cells)];
        squares[i] = (isFirst ? 0 : squares[i]) + (isDiagonal ? 1.0F : 2.0F) * value * value;
        if (isDiagonal) trace[i] = (isFirst ? 0 : trace[i]) + value;
    }
};

struct StoreSource {
    FourierMesh source;
    const float* trace;
    const float* squares;

    PMSIM_HD void operator()(std::int64_t i) const {
        source.real()[nodeOf(i, source.cells)] = (square(trace[i]) - squares[i]) / 2;
    }
};

/// Along one axis. `position` comes in as the first-order displacement.
struct Place {
    FourierMesh secondOrder;  ///< Not read if its velocity is 0.
    int axis;
    double spacing;
    float firstOrderVelocity;
    float secondOrderVelocity;
    float* position;
    float* velocity;

    PMSIM_HD void operator()(std::int64_t i) const {
        const Int3 node = nodeOf(i, secondOrder.cells);
        const float second = secondOrderVelocity != 0 ? secondOrder.real()[node] : 0;
        velocity[i] = position[i] * firstOrderVelocity + second * secondOrderVelocity;
        position[i] =
            static_cast<float>((node[axis] + (axis == 0 ? secondOrder.firstPlane : 0)) * spacing +
                               (position[i] + second));
    }
};

}  // namespace lpt

/// Fills in this rank's planes of the lattice: the positions, which are not yet wrapped, and the
/// velocities.
template <class Backend>
void makeLattice(const PerturbedLattice& lattice, double box, const Ranks& ranks,
                 const ParticleView& particles) {
    const Int3 cells{lattice.side, lattice.side, lattice.side};
    RealFft<Backend> fft(cells, ranks);
    ArrayOn<Backend, Complex> sourceModes(fft.size());
    ArrayOn<Backend, Complex> workModes(fft.size());
    ArrayOn<Backend, float> amplitudes(lattice.amplitudes.size());
    Backend::upload(lattice.amplitudes.data(), amplitudes.size(), amplitudes.data());
    const FourierMesh source = fft.over(sourceModes.data());
    const FourierMesh work = fft.over(workModes.data());
    const std::int64_t modeCount = volume(source.modes.cells);
    const auto differentiate = [&](double factor, int axis, int secondAxis) {
        Backend::forEach(modeCount, lpt::Differentiate{source, work, static_cast<float>(factor),
                                                       axis, secondAxis});
        fft.inverse(work);
    };

    const double length = box / (2 * std::numbers::pi);
    Backend::forEach(modeCount, lpt::DrawMode{source, amplitudes.data(), lattice.seed,
                                              lattice.fixed, lattice.paired ? -1.0F : 1.0F});
    for (int axis = 0; axis < 3; ++axis) {
        differentiate(length, axis, lpt::Differentiate::noAxis);
        Backend::forEach(particles.count, lpt::Keep{work, particles.position.column[axis]});
    }

    const bool secondOrder = lattice.secondOrder != 0;
    if (secondOrder) {
        float* trace = particles.velocity.column.x;
        float* squares = particles.velocity.column.y;
        for (int i = 0; i < 3; ++i) {
            for (int j = i; j < 3; ++j) {
                differentiate(1, i, j);
                Backend::forEach(particles.count,
                                 lpt::AddDeformation{work, j == 0, i == j, trace, squares});
            }
        }
        Backend::forEach(particles.count, lpt::StoreSource{source, trace, squares});
        fft.forward(source);
    }
    for (int axis = 0; axis < 3; ++axis) {
        if (secondOrder) {
            differentiate(-lattice.secondOrder * length / static_cast<double>(lattice.count()),
                          axis, lpt::Differentiate::noAxis);
        }
        Backend::forEach(
            particles.count,
            lpt::Place{work, axis, box / lattice.side,
                       static_cast<float>(lattice.firstOrderVelocity),
                       secondOrder ? static_cast<float>(lattice.secondOrderVelocity) : 0,
                       particles.position.column[axis], particles.velocity.column[axis]});
    }
    Backend::wait();
}

}  // namespace pmsim
