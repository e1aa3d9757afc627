#include "gravity/adaptive/kernel_split.hpp"

#include <cmath>

namespace pmsim::adaptive {
namespace {

double rateOf(int term) {
    return steepRate * std::exp2(-0.5 * term);
}

/// An integral over the wavenumbers k = 2 `rate` u.
template <class Wanted>
Wanted tapsOf(double rate) {
    constexpr double highestU = 6;
    constexpr double step = 0.05;
    const auto modes = static_cast<int>(highestU / step);
    std::array<Smoothed<double>, blockNodes> sums{};
    for (int mode = 0; mode <= modes; ++mode) {
        const double k = 2 * rate * mode * step;
        const double amplitude = (mode == 0 ? 1 : 2) * std::exp(-square(mode * step)) *
                                 influenceAt(k) * step * std::numbers::inv_sqrtpi;
        for (int n = 0; n < std::ssize(sums); ++n) {
            sums[n].value += amplitude * std::cos(k * n);
            sums[n].slope -= amplitude * k * std::sin(k * n);
        }
    }
    // The last tap stands for those beyond it, so that a smooth density gets the whole Gaussian.
    for (int n = Wanted::reach + 1; n < std::ssize(sums); ++n) {
        sums[Wanted::reach].value += sums[n].value;
        sums[Wanted::reach].slope += sums[n].slope * n / Wanted::reach;
    }
    Wanted taps{};
    for (int n = 0; n <= Wanted::reach; ++n)
        taps.tap[n] = {static_cast<float>(sums[n].value), static_cast<float>(sums[n].slope)};
    return taps;
}

/// Just beyond their reach, pairs lose up to 1.4% of their force. Those within it make up for that
/// on average, by this share at the reach itself and less further in.
constexpr double boost = 0.003;

Pull<double> pullOfGaussians(double sSquared) {
    constexpr int termsThatMatter = 64;
    const double strength = -boost / std::pow(pairReach, 3);
    Pull<double> sum{strength, strength * (square(pairReach) - sSquared) / 2};
    for (int term = 0; term < termsThatMatter; ++term) {
        const double rate = rateOf(term);
        const double depth = weightPerRate * rate * std::exp(-rate * rate * sSquared);
        sum = {sum.strength + 2 * rate * rate * depth, sum.depth + depth};
    }
    return sum;
}

}  // namespace

LevelTaps LevelTaps::make() {
    return {tapsOf<decltype(steep)>(steepRate), tapsOf<decltype(flat)>(flatRate)};
}

std::vector<OutermostTerm> outermostTerms() {
    using Whole = decltype(OutermostTerm::taps);
    // The rest give under 1e-4 of the force across the block's diagonal.
    constexpr int count = 16;
    std::vector<OutermostTerm> terms;
    for (int term = 0; term < count; ++term) {
        const double rate = rateOf(term);
        terms.push_back({static_cast<float>(rate * rate), static_cast<float>(weightPerRate * rate),
                         tapsOf<Whole>(rate)});
    }
    // A last, constant term stands for the rest, whose weights are a geometric series.
    const double rest = weightPerRate * rateOf(count - 1) / (std::numbers::sqrt2 - 1);
    terms.push_back({0, static_cast<float>(rest), tapsOf<Whole>(0)});
    return terms;
}

/// Lagrange's polynomial through Chebyshev's nodes, moved outward, where Newton's pull is weaker.
MeshPull MeshPull::make() {
    const auto nodeAt = [](int n) {
        const double place = square(std::sin(std::numbers::pi * (n + 0.5) / (2 * (degree + 1))));
        return square(double{pairReach}) * std::pow(place, 0.7);
    };
    std::array<Pull<double>, degree + 1> sums{};
    for (int node = 0; node <= degree; ++node) {
        std::array<double, degree + 1> basis{};
        basis.back() = 1;
        for (int other = 0; other <= degree; ++other) {
            for (int n = 0; n <= degree && other != node; ++n) {
                basis[n] = ((n < degree ? basis[n + 1] : 0) - nodeAt(other) * basis[n]) /
                           (nodeAt(node) - nodeAt(other));
            }
        }
        const Pull<double> pull = pullOfGaussians(nodeAt(node));
        for (int n = 0; n <= degree; ++n) {
            sums[n] = {sums[n].strength + basis[n] * pull.strength,
                       sums[n].depth + basis[n] * pull.depth};
        }
    }
    MeshPull fit{};
    for (int n = 0; n <= degree; ++n) {
        fit.coefficient[n] = {static_cast<float>(sums[n].strength),
                              static_cast<float>(sums[n].depth)};
    }
    return fit;
}

}  // namespace pmsim::adaptive
