#include "io/comoving_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "particles/mass_range.hpp"

namespace pmsim {
namespace {

constexpr std::string_view ifNotComoving =
    "If it is not comoving, give --set cosmology.comoving=false.";

/// The same lengths and masses, as units that are meant over h.
Units overH(Units units, double hubble) {
    units.length *= hubble;
    units.mass *= hubble;
    return units;
}

/// The usual units in which the particles make `omegaMatter`. With h they are a factor of two
/// apart, and else ten or more. The margin admits a file without its baryons.
std::optional<Units> unitsThatFit(const Snapshot& snapshot, double omegaMatter, double hubble) {
    const double density = massRangeOf(snapshot).total / std::pow(snapshot.box.value(), 3);
    for (const double h : {1.0, hubble}) {
        for (const Units& usual : usualComovingUnits()) {
            const Units units = overH(usual, h);
            if (std::abs(density / units.criticalDensity() / omegaMatter - 1) < 0.25) return units;
        }
    }
    return std::nullopt;
}

bool agree(double time, double redshift) {
    return std::abs(time * (1 + redshift) - 1) < 0.01;
}

/// Many runs without expansion have Omega0 and a box set, but none has a redshift.
bool isComoving(const ParticleInput& file, const StatedCosmology& given) {
    const StatedCosmology& own = file.stated;
    const Snapshot& snapshot = file.snapshot;
    if (given.comoving) return *given.comoving;
    if (given.omegaMatter || given.redshift) return true;
    if (own.comoving) return *own.comoving;
    const double redshift = own.redshift.value_or(0);
    if (redshift > 0 || (redshift < 0 && agree(snapshot.time, redshift))) return true;
    if (!own.omegaMatter || !snapshot.box) return false;
    return agree(snapshot.time, 0) || unitsThatFit(snapshot, *own.omegaMatter, 1);
}

/// None if the header has neither a time nor a redshift, or two that disagree.
std::optional<double> scaleFactorOf(const ParticleInput& file, const StatedCosmology& given) {
    if (given.redshift) return 1 / (1 + *given.redshift);
    const double time = file.snapshot.time;
    const double redshift = file.stated.redshift.value_or(0);
    if (time == 0 && redshift > 0) return 1 / (1 + redshift);
    const bool isSound = time > 0 && (redshift == 0 || agree(time, redshift));
    return isSound ? std::optional(time) : std::nullopt;
}

StatedCosmology merged(ParticleInput& file, const StatedCosmology& given) {
    StatedCosmology all = file.stated;
    const auto take = [&](std::optional<double> StatedCosmology::* member, std::string_view key) {
        const std::optional<double> own = all.*member;
        const std::optional<double> value = given.*member;
        if (own && value && *own != *value)
            file.notes.push_back(fmt::format("cosmology.{} replaces the file's {:g}.", key, *own));
        if (value) all.*member = value;
    };
    take(&StatedCosmology::omegaMatter, "omega_matter");
    take(&StatedCosmology::omegaLambda, "omega_lambda");
    take(&StatedCosmology::hubble, "hubble");
    take(&StatedCosmology::w0, "w0");
    take(&StatedCosmology::wa, "wa");
    return all;
}

/// What a Tipsy file's 1 is in a snapshot with this box and these units.
Scales tipsyScales(double box, const Units& units, double a) {
    return {.mass = units.criticalDensity() * std::pow(box, 3),
            .length = box,
            .velocity = std::sqrt(a * 3 / (8 * std::numbers::pi)) * units.hubbleConstant() * box};
}

void shiftPositions(Snapshot& snapshot, double shift) {
    snapshot.transform([&](const PhasePoint& point) {
        return PhasePoint{point.position + Vec3d{shift, shift, shift}, point.velocity};
    });
}

/// Some programs write Tipsy's layout with GADGET's numbers. The box then is not 1 wide.
bool isInUnitBox(const Snapshot& snapshot) {
    const auto outside = std::visit(
        [](const auto& particles) {
            return std::ranges::count_if(particles.position, [](const auto& p) {
                return std::max({std::abs(p.x), std::abs(p.y), std::abs(p.z)}) > 0.6;
            });
        },
        snapshot.particles);
    return snapshot.ranks.sum(outside) == 0;
}

std::string describeLack(const ParticleInput& file, const std::vector<std::string_view>& settings) {
    const auto redshift = file.stated.redshift;
    const std::string header =
        redshift ? fmt::format(", with a redshift of {:g} and a time of {:g} in its header",
                               *redshift, file.snapshot.time)
                 : "";
    return fmt::format("is cosmological{}, but does not say enough. Give {}. {}", header,
                       fmt::join(settings, ", "), ifNotComoving);
}

void toGadgetConvention(ParticleInput& file, const ReadOptions& options) {
    Snapshot& snapshot = file.snapshot;
    const Cosmology& cosmology = snapshot.cosmology.value();
    if (file.convention == ComovingConvention::Tipsy && isInUnitBox(snapshot)) {
        snapshot.units = options.units.value_or(Units::cosmological());
        const double box = std::exchange(snapshot.box, 1).value();
        shiftPositions(snapshot, 0.5);
        snapshot.scale(tipsyScales(box, *snapshot.units, snapshot.time));
        file.notes.emplace_back("The numbers are converted from Tipsy's cosmological units.");
    } else if (file.unitsAssumed) {
        snapshot.units.reset();
    }
    file.unitsAssumed = false;

    if (file.convention == ComovingConvention::Swift) {
        snapshot.scale({.velocity = 1 / std::sqrt(snapshot.time)});
        file.notes.emplace_back(
            "Velocities are divided by sqrt(a), from SWIFT's convention to GADGET's.");
    }
    if (snapshot.units && (file.convention == ComovingConvention::Swift ||
                           file.convention == ComovingConvention::WithoutH)) {
        snapshot.units = overH(*snapshot.units, cosmology.hubble);
    }
    if (snapshot.units || options.units || !snapshot.box) return;
    snapshot.units = unitsThatFit(snapshot, cosmology.omegaMatter, cosmology.hubble);
    if (snapshot.units)
        file.notes.emplace_back("The units follow from Omega0, the box and the total mass.");
}

}  // namespace

void resolveCosmology(ParticleInput& file, const ReadOptions& options) {
    if (!isComoving(file, options.cosmology)) return;
    Snapshot& snapshot = file.snapshot;
    if (!snapshot.box && file.oblongBox.empty()) snapshot.box = options.comovingBox;
    const StatedCosmology all = merged(file, options.cosmology);
    const std::optional<double> a = scaleFactorOf(file, options.cosmology);
    const bool needsH = file.convention == ComovingConvention::Swift ||
                        file.convention == ComovingConvention::WithoutH;

    std::vector<std::string_view> lacking;
    if (!all.omegaMatter) lacking.emplace_back("Omega0 with --set cosmology.omega_matter=...");
    if (!all.hubble && needsH) lacking.emplace_back("h with --set cosmology.hubble=...");
    if (!a) lacking.emplace_back("its true redshift with --set cosmology.start_redshift=...");
    // One halo needs no box, unless that is its unit of length.
    if (!snapshot.box && (!lacking.empty() || file.convention == ComovingConvention::Tipsy))
        lacking.emplace_back("the box's side with --box, as a plain number");
    if (!lacking.empty()) {
        file.cosmologyFault = describeLack(file, lacking);
        return;
    }

    if (const auto own = scaleFactorOf(file, {});
        own && (file.stated.comoving == true || file.stated.redshift > 0) &&
        !agree(*own, 1 / a.value() - 1)) {
        file.cosmologyFault =
            fmt::format("is at z = {:g}. Set cosmology.start_redshift to auto.", 1 / *own - 1);
        return;
    }

    snapshot.time = a.value();
    const double omegaMatter = all.omegaMatter.value();
    snapshot.cosmology = {omegaMatter, all.omegaLambda.value_or(1 - omegaMatter),
                          all.hubble.value_or(1), all.w0.value_or(-1), all.wa.value_or(0)};
    if (!all.hubble) {
        file.notes.emplace_back(
            "The file has no h, which only labels the units, so it is 1. cosmology.hubble gives "
            "it.");
    }
    toGadgetConvention(file, options);
    if (all.omegaRadiationAndNeutrinos > 0 && !options.cosmology.omegaLambda) {
        file.cosmologyFault = fmt::format(
            "has radiation or neutrinos, with Omega_r + Omega_nu = {:.3g}, and pmsim's universe "
            "has neither. To leave them out and keep the curvature, give --set "
            "cosmology.omega_lambda={:.7g}.",
            all.omegaRadiationAndNeutrinos,
            snapshot.cosmology->omegaLambda + all.omegaRadiationAndNeutrinos);
    }
}

double omegaOfParticles(const Snapshot& snapshot, const Units& units) {
    return massRangeOf(snapshot).total / std::pow(snapshot.box.value(), 3) /
           units.criticalDensity();
}

void toTipsyUnits(Snapshot& snapshot) {
    const Scales one = tipsyScales(snapshot.box.value(), snapshot.units.value(), snapshot.time);
    snapshot.scale({1 / one.mass, 1 / one.length, 1 / one.velocity});
    shiftPositions(snapshot, -0.5);
}

}  // namespace pmsim
