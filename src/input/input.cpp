#include "input/input.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "core/error.hpp"
#include "core/text.hpp"
#include "input/cosmology_settings.hpp"
#include "input/model_input.hpp"
#include "io/formats.hpp"
#include "observe/sample.hpp"

namespace pmsim {
namespace {

constexpr std::array<std::string_view, 6> usualUnits{
    "nbody", "galactic", "cosmological", "pc,Msun,km/s", "kpc,Msun,km/s", "AU,Msun,AU/yr"};

double virialRatioIn(std::string_view units, const Bulk& bulk) {
    return bulk.virialRatio(codec::unitSystem.parse(units).value().units.gravitationalConstant)
        .value_or(0);
}

/// Half of a uniform cube lies beyond 0.49 of its side from the centre, and half of a ball beyond
/// 0.40.
bool looksLikeComovingBox(const Snapshot& snapshot) {
    if (snapshot.time < 0 || snapshot.time > 1.001) return false;
    const Bulk bulk = Bulk::of(snapshot);
    const auto [x, y, z] = bulk.highest - bulk.lowest;
    const double side = std::max({x, y, z});
    // With no time to go by, it takes a large cube with about our universe's density.
    const auto givesOurOmega = [&](const Units& units) {
        return std::abs(bulk.mass / std::pow(side, 3) / units.criticalDensity() - 0.3) < 0.1;
    };
    if (snapshot.time == 0 &&
        (side < 10 || std::ranges::none_of(usualComovingUnits(), givesOurOmega)))
        return false;
    return std::min({x, y, z}) > 0.98 * side &&
           medianDistanceFrom((bulk.lowest + bulk.highest) * 0.5, snapshot) > 0.44 * side;
}

ReadOptions readOptionsOf(const Settings& settings, const Ranks& ranks) {
    const Settings::Universe& universe = settings.universe;
    ReadOptions options{
        .columns = settings.columns,
        .cosmology = {universe.comoving, universe.startRedshift, universe.omegaMatter,
                      universe.omegaLambda, universe.hubble, universe.w0, universe.wa},
        .ranks = ranks};
    if (settings.units) options.units = settings.units->units;
    // An isolated run's box is only its mesh's.
    if (const auto& box = settings.gravity.box;
        box && box->unit.empty() && settings.gravity.boundary != Boundary::Isolated) {
        options.comovingBox = box->value;
    }
    return options;
}

}  // namespace

/// A collapse from rest has a ratio of 0 and a fly-by a few. The usual mistakes in G, from years,
/// parsecs or kiloparsecs, give 39, 0.004 and 43,000 times the true ratio.
bool contradictsNbodyUnits(const Snapshot& snapshot) {
    const Bulk bulk = Bulk::of(snapshot);
    if (bulk.virialRatio(1).value_or(0) <= 0) return false;
    const auto misfit = [&](std::string_view units) {
        const double ratio = virialRatioIn(units, bulk);
        return std::max(ratio, 1 / ratio);
    };
    const double best = misfit(std::ranges::min(usualUnits, {}, misfit));
    return misfit("nbody") > 5 * best || virialRatioIn("nbody", bulk) > 20 || misfit("nbody") > 100;
}

std::string describeVirialRatio(const Bulk& bulk, const std::optional<Units>& units) {
    if (!bulk.virialRatio(1)) return "";
    if (units)
        return fmt::format("{:.3g}", bulk.virialRatio(units->gravitationalConstant).value_or(0));
    std::vector<std::string> ratios(usualUnits.size());
    std::ranges::transform(usualUnits, ratios.begin(), [&](std::string_view name) {
        return fmt::format("{:.3g} with {}", virialRatioIn(name, bulk), name);
    });
    return fmt::format("{}", fmt::join(ratios, "; "));
}

ParticleInput readInput(const Settings& settings, const Ranks& ranks) {
    refuseIf(settings.source().empty(),
             "No input was given. Pass -f FILE, or set `input` or `model` in the config.");
    const bool fromModel = !settings.model.empty() || isModelFile(settings.input);
    if (!fromModel && (settings.particles || settings.seed)) {
        throw InputError("{}: is a particle file, and -n and --seed are for models. Drop them.",
                         settings.input.string());
    }
    ParticleInput input = fromModel
                              ? makeModel(settings, ranks)
                              : readParticleFile(settings.input, readOptionsOf(settings, ranks));
    if (fromModel && settings.units) replaceUnits(input, settings.units->units);
    input.sources.add(settings.configFile);
    refuseUnusedCosmology(settings, input);
    return input;
}

ParticleInput loadInput(const Settings& settings, const Ranks& ranks) {
    ParticleInput input = readInput(settings, ranks);
    const Snapshot& snapshot = input.snapshot;
    if (!input.cosmologyFault.empty() && !snapshot.box &&
        settings.gravity.boundary == Boundary::Isolated) {
        input.cosmologyFault +=
            " With --boundary isolated, --box is only the mesh's, so first convert the file to "
            "HDF5 without that.";
    }
    refuseCosmologyFault(input, settings.source());
    if (snapshot.cosmology && settings.gravity.boundary == Boundary::Isolated &&
        isCutOutOfItsBox(snapshot))
        isolateHalo(input, settings.source());
    return input;
}

bool seemsToHideABox(const ParticleInput& input, const Settings& settings) {
    return input.mayHideBox && !input.snapshot.cosmology && !settings.gravity.boundary &&
           !settings.universe.comoving && looksLikeComovingBox(input.snapshot);
}

void refuseCosmologyFault(const ParticleInput& input, const std::filesystem::path& path) {
    if (!input.cosmologyFault.empty())
        throw InputError("{}: {}", path.string(), input.cosmologyFault);
}

Units unitsToRunIn(const ParticleInput& input, const std::filesystem::path& path,
                   bool selfGravitating) {
    const std::optional<Units>& units = input.snapshot.units;
    if (units && !(input.unitsAssumed && selfGravitating && contradictsNbodyUnits(input.snapshot)))
        return *units;

    const std::string ratios = describeVirialRatio(Bulk::of(input.snapshot), std::nullopt);
    throw InputError(
        "{}: {} Give --units nbody (G = 1), galactic (kpc, 1e10 Msun, km/s), cosmological (Mpc/h), "
        "or your own, such as pc,Msun,km/s.{}",
        path.string(),
        units ? "this format usually means G = 1, but this system would be far from equilibrium."
              : "the file does not give its units in a form that pmsim can rely on.",
        ratios.empty()
            ? ""
            : " The virial ratio 2K/|W|, which is 1 in equilibrium, would be " + ratios + ".");
}

double roundedToTwoFigures(double value) {
    return parseNumber(fmt::format("{:.1e}", value)).value_or(value);
}

}  // namespace pmsim
