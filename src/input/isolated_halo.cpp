#include "input/input.hpp"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "core/error.hpp"
#include "cosmology/background.hpp"
#include "io/comoving_file.hpp"
#include "observe/bulk.hpp"
#include "observe/sample.hpp"

namespace pmsim {
namespace {

/// The usual ones give values of G that are a thousand times apart, or more.
Units unitsThatBind(const Snapshot& physical, const std::filesystem::path& path) {
    const Bulk bulk = Bulk::of(physical);
    for (const Units& units : usualComovingUnits()) {
        const double ratio = bulk.virialRatio(units.gravitationalConstant).value_or(0);
        if (ratio > 0.1 && ratio < 10) return units;
    }
    throw InputError(
        "{}: does not give its units, and is near equilibrium in none of the usual ones. Give "
        "--units galactic for kpc/h, or cosmological for Mpc/h.",
        path.string());
}

}  // namespace

bool isCutOutOfItsBox(const Snapshot& snapshot) {
    return !snapshot.box || !snapshot.units ||
           omegaOfParticles(snapshot, *snapshot.units) <
               0.75 * snapshot.cosmology.value().omegaMatter;
}

void isolateHalo(ParticleInput& input, const std::filesystem::path& path) {
    Snapshot& snapshot = input.snapshot;
    const Vec3d middle = middleOf(snapshot);
    snapshot.transform([&](const PhasePoint& point) {
        return PhasePoint{middle + separation(point.position, middle, snapshot.box),
                          point.velocity};
    });
    snapshot.box.reset();
    input.oblongBox.clear();

    const Cosmology cosmology = std::exchange(snapshot.cosmology, std::nullopt).value();
    const double a = std::exchange(snapshot.time, 0);
    const double h = cosmology.hubble;
    snapshot.scale({.mass = 1 / h, .length = a / h, .velocity = std::sqrt(a)});
    if (!snapshot.units) {
        snapshot.units = unitsThatBind(snapshot, path);
        input.notes.emplace_back("The units are the usual ones in which it is near equilibrium.");
    }
    const double hubbleRate = h * Background(cosmology, *snapshot.units).hubbleRate(a);
    snapshot.transform([&](const PhasePoint& point) {
        return PhasePoint{point.position,
                          point.velocity + (point.position - middle * (a / h)) * hubbleRate};
    });
    input.notes.push_back(fmt::format(
        "The input is part of a box at z = {:g}, with h = {:g}. Its lengths, masses and velocities "
        "are now physical, with the Hubble flow, and its time starts at 0.",
        1 / a - 1, h));
}

}  // namespace pmsim
