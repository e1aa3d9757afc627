#include "gravity/pm/green_tables.hpp"

#include <cmath>
#include <numbers>

#include "core/arithmetic.hpp"
#include "fft/fourier_mesh.hpp"

namespace pmsim {
namespace {

using std::numbers::pi;

struct AxisTerm {
    double eigenvalue;  ///< In units of 4 / side^2.
    double weight;
};

/// The compensated function makes the force along k exact, as long as the mesh carries that wave
/// well. It fades out toward the Nyquist frequency, where it would amplify aliases, and would
/// resolve a lattice of particles every other cell into single ones.
AxisTerm termOf(int mode, int cells, const PmConfig& config) {
    const double half = pi * wavenumberOf(mode, cells) / cells;
    if (config.green == GreenKind::Discrete) return {square(cells * std::sin(half)), 1};
    return withSchemeAndStencil(
        config, [&]<class Scheme, class Stencil>(Scheme, Stencil) -> AxisTerm {
            const double weight = std::pow(1 - std::pow(std::sin(half), 8), 3) /
                                  square(windowOf(Scheme::support, half));
            // Products of negligible weights would be subnormal, and slow.
            return {square(cells * half) * std::max(responseOf<Stencil>(2 * half), 0.5),
                    weight > 1e-3 ? weight : 0};
        });
}

/// weight exp(-(rate r)^2), with r in cells.
struct Gaussian {
    double weight;
    double rate;
};

/// 1 / s = (2 / sqrt(pi)) * the integral of exp(-s^2 t^2) dt. With the trapezoid rule in log t,
/// at two rates to the octave, that is a sum of Gaussians, and is good to 1e-6.
constexpr double logStep = std::numbers::ln2 / 2;

Gaussian termAt(double rate, double softening) {
    return {logStep * 2 * std::numbers::inv_sqrtpi * rate * std::exp(-square(rate * softening)),
            rate};
}

/// The terms from `steepest` down, for distances up to `reach`. The last stands for all that are
/// flat over that range.
std::vector<Gaussian> termsFrom(double steepest, double softening, double reach) {
    std::vector<Gaussian> gaussians;
    do {
        gaussians.push_back(termAt(
            steepest * std::exp(-logStep * static_cast<double>(gaussians.size())), softening));
    } while (gaussians.back().rate * std::hypot(reach, softening) > 0.003);
    gaussians.push_back({gaussians.back().weight / std::expm1(logStep), 0});
    return gaussians;
}

/// For a mesh on its own. The last term stands for all that reach only their own cell.
std::vector<Gaussian> wholeKernel(double softening, double reach) {
    std::vector<Gaussian> gaussians = termsFrom(4.5 / std::max(softening, 1.0), softening, reach);
    double ownCell = 0;
    for (const Gaussian& term : gaussians) ownCell += term.weight;
    // A uniform cube of unit side and mass has the potential -2.38 at its centre.
    constexpr double cubeSoftening = 1 / 2.3800774;
    gaussians.push_back({1 / std::hypot(softening, cubeSoftening) - ownCell, 10});
    return gaussians;
}

/// The transform of each Gaussian on a ring of `length` cells, as [|mode|][term].
std::vector<double> transformsOf(const std::vector<Gaussian>& gaussians, int length) {
    const int half = length / 2;
    std::vector<double> cosines(length);
    for (int n = 0; n < length; ++n) cosines[n] = std::cos(2 * pi * n / length);

    const std::size_t terms = gaussians.size();
    std::vector<double> samples((half + 1) * terms);
    for (int x = 0; x <= half; ++x) {
        for (std::size_t term = 0; term < terms; ++term) {
            const double exponent = square(gaussians[term].rate * x);
            samples[x * terms + term] =
                exponent < 40 ? (x % half == 0 ? 1 : 2) * std::exp(-exponent) : 0;
        }
    }
    std::vector<double> transforms(samples.size());
    for (int mode = 0; mode <= half; ++mode) {
        for (int x = 0; x <= half; ++x) {
            const double cosine = cosines[mode * x % length];
            for (std::size_t term = 0; term < terms; ++term)
                transforms[mode * terms + term] += samples[x * terms + term] * cosine;
        }
    }
    // Products of what is only rounding would be subnormal, and slow.
    for (double& value : transforms) value = std::abs(value) < 1e-8 ? 0 : value;
    return transforms;
}

}  // namespace

PeriodicGreenTables::PeriodicGreenTables(const PmConfig& config, double massUnit,
                                         std::span<const PencilMode> pencils) {
    // The cell count in the density cancels the normalisation of the inverse transform.
    const double scale = -pi * config.gravitationalConstant * massUnit / config.box;
    Vec3<std::vector<AxisTerm>> terms;
    for (int axis = 0; axis < 3; ++axis) {
        for (int mode = 0; mode < config.cells[axis]; ++mode)
            terms[axis].push_back(termOf(mode, config.cells[axis], config));
    }
    for (const auto& [eigenvalue, weight] : terms.x) {
        eigenvalueAlongX.push_back(static_cast<float>(eigenvalue));
        weightAlongX.push_back(static_cast<float>(weight));
    }
    for (const auto& [y, z] : pencils) {
        eigenvalueOfPencil.push_back(
            static_cast<float>(terms.y[y].eigenvalue + terms.z[z].eigenvalue));
        weightOfPencil.push_back(static_cast<float>(scale * terms.y[y].weight * terms.z[z].weight));
    }
}

IsolatedGreenTables::IsolatedGreenTables(const PmConfig& config, double massUnit,
                                         std::span<const PencilMode> pencils) {
    const Int3 lengths = config.transformLengths();
    const double cell = config.finestSpacing();
    const double softening = config.softening / cell;
    const double reach = norm(config.cells.as<double>());
    const std::vector<Gaussian> gaussians = wholeKernel(softening, reach);
    const std::size_t count = gaussians.size();
    terms = static_cast<int>(count);

    const double scale =
        -config.gravitationalConstant * massUnit / (cell * static_cast<double>(volume(lengths)));
    const std::vector<double> x = transformsOf(gaussians, lengths.x);
    for (std::size_t n = 0; n < x.size(); ++n)
        alongX.push_back(static_cast<float>(x[n] * gaussians[n % count].weight * scale));

    const std::vector<double> y = transformsOf(gaussians, lengths.y);
    const std::vector<double> z = transformsOf(gaussians, lengths.z);
    ofPencil.resize(pencils.size() * count);
    for (std::size_t pencil = 0; pencil < pencils.size(); ++pencil) {
        const auto [ky, kz] = pencils[pencil];
        const std::size_t place = pencil % pencilsPerBundle;
        float* to = &ofPencil[(pencil - place) * count + place];
        for (std::size_t term = 0; term < count; ++term) {
            to[term * pencilsPerBundle] = static_cast<float>(
                y[std::min(ky, lengths.y - ky) * count + term] * z[kz * count + term]);
        }
    }
}

}  // namespace pmsim
