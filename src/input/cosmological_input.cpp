#include "input/model_input.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numbers>

#include "core/error.hpp"
#include "core/memory.hpp"
#include "cosmology/background.hpp"
#include "input/cosmology_settings.hpp"
#include "io/table/power_table.hpp"

namespace pmsim {
namespace {

using Universe = Settings::Universe;

int latticeSideOf(const Settings& settings) {
    refuseIf(!settings.particles,
             "The cosmological model needs a number of particles. Give -n, such as -n 128^3.");
    const std::int64_t count = settings.particles.value_or(0);
    const auto side = static_cast<int>(std::lround(std::cbrt(static_cast<double>(count))));
    refuseIf(side < minCellsPerSide || volume({side, side, side}) != count,
             "The cosmological model fills a cubic lattice, which {} particles do not. Give -n "
             "{}^3.",
             count, std::max(count <= 1290 ? static_cast<int>(count) : side, minCellsPerSide));
    return side;
}

/// The spectrum's shape, and what its amplitude must be multiplied by to be that of z = 0.
struct NormalisedPower {
    LinearPower shape;
    double factor;
};

NormalisedPower powerOf(const Universe& universe, const Background& background, double leastK,
                        double mostK, Notes& notes) {
    if (universe.powerSpectrum.empty()) {
        LinearPower fit =
            eisensteinHuPower({universe.omegaMatter.value(), universe.omegaBaryon.value(),
                               universe.hubble.value(), universe.spectralIndex.value()});
        const double factor = universe.sigma8.value() / fit.sigma8();
        return {std::move(fit), factor};
    }
    const std::string name = universe.powerSpectrum.string();
    const PowerTable table = readPowerTable(universe.powerSpectrum);
    LinearPower shape(table.samples);
    // A power law stands in for the rest of sigma_8, which is then good to 0.05%, or to a few per
    // cent where it only guards the amplitude.
    leastK = std::min(leastK, 0.01);
    mostK = std::max(mostK, universe.sigma8 ? 1.0 : 0.3);
    refuseIf(shape.leastK() > leastK || shape.mostK() < mostK,
             "{}: covers k from {:.3g} to {:.3g} h/Mpc, but this box and sigma_8 need "
             "{:.3g} to {:.3g}. Compute it over a wider range.",
             name, shape.leastK(), shape.mostK(), leastK, mostK);
    // A spectrum rises as k^n_s up to its peak, unless it is a power law throughout.
    const auto slopeAt = [&](double k) { return std::log2(shape(2 * k) / shape(k)); };
    const double firstSlope = slopeAt(shape.leastK() / 2);
    refuseIf(slopeAt(0.15) < firstSlope - 0.3 && (firstSlope < 0.1 || slopeAt(0.15) > 0),
             "{}: is flat at low k, or still rises at k = 0.2, like a transfer function. "
             "Give P(k) itself.",
             name);
    refuseIf(shape(2) > 100 * shape(0.02),
             "{}: rises steeply with k, like k^3 P(k). Give P(k) itself.", name);
    const double redshift = universe.tableRedshift.value_or(table.redshift.value_or(0));
    refuseIf(redshift < 0,
             "{}: its header gives a negative redshift. Give cosmology.table_redshift.", name);
    const double today =
        shape.sigma8() * background.growth(1).first / background.growth(1 / (1 + redshift)).first;
    refuseIf(!universe.sigma8 && (today < 0.4 || today > 1.5),
             "{}: gives sigma_8 = {:.3g} at z = 0. If it is for another redshift, give "
             "cosmology.table_redshift; "
             "if that amplitude is meant, or any other, give cosmology.sigma8.",
             name, today);
    notes.push_back(fmt::format(
        "The table, for z = {:g}, gives sigma_8 = {:.4f} at z = 0{}.", redshift, today,
        universe.sigma8 ? fmt::format(", and is scaled to {:g}", *universe.sigma8) : ""));
    const double factor = universe.sigma8.value_or(today) / shape.sigma8();
    return {std::move(shape), factor};
}

}  // namespace

ParticleInput makeCosmologicalModel(const Settings& settings, const Ranks& ranks) {
    const Universe universe = withDefaults(settings.universe);
    const Units units = Units::cosmological();
    refuseIf(settings.units && settings.units->units != units,
             "The cosmological model is in Mpc/h, 1e10 Msun/h and km/s. Drop --units.");
    refuseIf(!settings.gravity.box || !settings.gravity.box->unit.empty(),
             "The cosmological model needs a --box, as a plain number of Mpc/h.");
    const double box = settings.gravity.box.value().value;
    const int side = latticeSideOf(settings);
    refuseIf(side < ranks.count(),
             "Each rank needs a plane of the lattice, which has {}. Use fewer ranks.", side);
    // Only their count is checked here: on a GPU, they need never be on the host.
    checkRoomForParticles(
        "-n", volume({ranks.count(), side, side}) * divideRoundingUp(side, ranks.count()), 1,
        ranks);

    ParticleInput result;
    result.format = "model";
    Snapshot& snapshot = result.snapshot;
    snapshot.ranks = ranks;
    snapshot.firstHeld = ranks.ownShareOf(side).first * side * side;
    snapshot.units = units;
    snapshot.box = box;
    snapshot.time = 1 / (1 + universe.startRedshift.value());
    snapshot.countByType[haloType] = volume({side, side, side});
    const Background background(
        snapshot.cosmology.emplace(
            Cosmology{universe.omegaMatter.value(),
                      universe.omegaLambda.value_or(1 - universe.omegaMatter.value()),
                      universe.hubble.value(), universe.w0.value(), universe.wa.value()}),
        units);

    const double fundamental = 2 * std::numbers::pi / box;
    const int mostSquared = 3 * square(side / 2);
    const NormalisedPower power = powerOf(universe, background, fundamental,
                                          fundamental * std::sqrt(mostSquared), result.notes);
    const Growth growth = background.growth(snapshot.time);
    const double factor =
        power.factor * growth.first / background.growth(1).first / std::pow(box, 1.5);
    std::vector<float> amplitudes(mostSquared + 1);
    for (int squared = 1; squared <= mostSquared; ++squared) {
        amplitudes[squared] =
            static_cast<float>(factor * std::sqrt(power.shape(fundamental * std::sqrt(squared))));
    }

    const double velocityPerRate = background.velocityPerRate(snapshot.time);
    snapshot.lattice = {
        .side = side,
        .particleMass = background.meanDensity() * std::pow(box / side, 3),
        .amplitudes = {},
        .seed = static_cast<std::uint64_t>(settings.seed.value_or(1)),
        .fixed = universe.fixed.value(),
        .paired = universe.paired.value(),
        .secondOrder = universe.lptOrder == 2 ? growth.second / square(growth.first) : 0,
        .firstOrderVelocity = velocityPerRate * growth.firstRate / growth.first,
        .secondOrderVelocity = velocityPerRate * growth.secondRate / growth.second};
    snapshot.lattice->amplitudes = std::move(amplitudes);
    return result;
}

}  // namespace pmsim
