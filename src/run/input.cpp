#include "run/input.hpp"

#include <fmt/format.h>

#include "analysis/bulk.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "io/formats.hpp"
#include "run/model_input.hpp"

namespace pmsim {
namespace {

/// A collapse from rest has a ratio of 0 and a fly-by a few. The usual mistakes in G, from years,
/// parsecs or kiloparsecs, give 39, 0.004 and 43,000.
bool isAbsurd(double virialRatio) {
    return virialRatio > 20 || (virialRatio > 0 && virialRatio < 0.01);
}

}  // namespace

bool contradictsNbodyUnits(const Snapshot& snapshot) {
    return isAbsurd(Bulk::of(snapshot).virialRatio(1).value_or(1));
}

std::string describeVirialRatio(const Bulk& bulk, const std::optional<Units>& units) {
    if (!bulk.virialRatio(1)) return "";
    const auto ratio = [&](const Units& choice) {
        return bulk.virialRatio(choice.gravitationalConstant).value_or(0);
    };
    if (units) return fmt::format("{:.3g}", ratio(*units));
    return fmt::format("{:.3g} with nbody, {:.3g} with galactic and {:.3g} with cosmological",
                       ratio(Units::nbody()), ratio(Units::galactic()),
                       ratio(Units::cosmological()));
}

ParticleFile loadInput(const Settings& settings, const Ranks& ranks) {
    if (settings.source().empty()) {
        throw InputError(
            "No input was given. Pass -f FILE, or set `input` or `model` in the config.");
    }
    const bool fromModel = !settings.model.empty() || isModelFile(settings.input);
    if (!fromModel && (settings.particles || settings.seed)) {
        throw InputError(
            fmt::format("{}: is a particle file, and -n and --seed are for models. Drop them.",
                        settings.input.string()));
    }
    ParticleFile input =
        fromModel ? makeModel(settings, ranks)
                  : readParticleFile(settings.input, {.columns = settings.columns, .ranks = ranks});
    if (!settings.units) return input;

    const std::optional<Units>& own = input.snapshot.units;
    if (own && !input.unitsAssumed && *own != settings.units->units) {
        input.notes.push_back(fmt::format(
            "--units replaces the file's own ({}). No number is converted.", describe(*own)));
    }
    input.snapshot.units = settings.units->units;
    input.unitsAssumed = false;
    return input;
}

Units unitsToRunIn(const ParticleFile& input, const std::filesystem::path& path,
                   bool selfGravitating) {
    const std::optional<Units>& units = input.snapshot.units;
    if (units && !(input.unitsAssumed && selfGravitating && contradictsNbodyUnits(input.snapshot)))
        return *units;

    const std::string ratios = describeVirialRatio(Bulk::of(input.snapshot), std::nullopt);
    throw InputError(fmt::format(
        "{}: {} Give --units nbody (G = 1), galactic (kpc, 1e10 Msun, km/s), cosmological (Mpc/h), "
        "or "
        "your own, such as pc,Msun,km/s.{}",
        path.string(),
        units ? "this format usually means G = 1, but this system would be far from equilibrium."
              : "the file does not give its units in a form that pmsim can rely on.",
        ratios.empty()
            ? ""
            : " The virial ratio 2K/|W|, which is 1 in equilibrium, would be " + ratios + "."));
}

double roundedToTwoFigures(double value) {
    return parseNumber(fmt::format("{:.1e}", value)).value_or(value);
}

}  // namespace pmsim
