#include "run/choose_cosmology.hpp"

#include <fmt/format.h>

#include <cmath>

#include "cosmology/background.hpp"
#include "physics/mass_quantum.hpp"
#include "run/gravity_checks.hpp"
#include "run/input.hpp"
#include "settings/setting_table.hpp"

namespace pmsim {
namespace {

void refuseIgnoredSettings(const Settings& settings, bool cosmological) {
    for (const Setting& setting : settingTable()) {
        const bool ofModel = setting.key.starts_with("cosmology.");
        const bool ofRun = setting.key == "cosmology.w0" || setting.key == "cosmology.wa" ||
                           setting.key == "time.final_redshift" || setting.key == "time.spacing" ||
                           setting.key == "time.integrator" || setting.key == "output.redshifts";
        if (ofRun ? cosmological : !ofModel) continue;
        refuseIf(setting.format(settings) != setting.defaultValue,
                 fmt::format("{} is for {}, which {} is not. Drop it.", setting.key,
                             ofRun ? "a cosmological input" : "the model `cosmological`",
                             settings.source().string()));
    }
}

}  // namespace

/// Planck's, rounded. Omega_Lambda stays `auto`, so that space stays flat when Omega_m is changed.
Settings::Universe withDefaults(Settings::Universe universe) {
    const bool fromTable = !universe.powerSpectrum.empty();
    refuseIf(fromTable && !universe.omegaMatter,
             "A power spectrum's table does not say which universe it is for. Give "
             "cosmology.omega_matter too.");
    refuseIf(fromTable && (universe.omegaBaryon || universe.spectralIndex),
             "cosmology.omega_baryon and spectral_index shape only the Eisenstein-Hu fit. Set them "
             "to auto, or drop the table.");
    refuseIf(!fromTable && universe.tableRedshift.has_value(),
             "cosmology.table_redshift needs cosmology.power_spectrum.");
    settle(universe.omegaMatter, 0.31);
    settle(universe.hubble, 0.677);
    settle(universe.w0, -1.0);
    settle(universe.wa, 0.0);
    settle(universe.startRedshift, 49.0);
    settle(universe.lptOrder, 2);
    settle(universe.fixed, false);
    settle(universe.paired, false);
    if (fromTable) return universe;
    refuseIf(settle(universe.omegaBaryon, 0.049) >= universe.omegaMatter,
             "cosmology.omega_baryon is part of omega_matter, and must be less.");
    settle(universe.spectralIndex, 0.965);
    settle(universe.sigma8, 0.81);
    return universe;
}

void settleCosmology(Settings& settings, ParticleFile& input, const Units& units) {
    Snapshot& snapshot = input.snapshot;
    if (settings.isCosmologicalModel()) {
        settings.universe = withDefaults(settings.universe);
        settle(settings.seed, 1);
        return;
    }
    refuseIgnoredSettings(settings, snapshot.cosmology.has_value());
    if (!snapshot.cosmology) return;

    const std::string name = settings.source().string();
    refuseIf(
        !snapshot.box,
        fmt::format("{}: is cosmological, but has no cubic periodic box, which comoving runs need.",
                    name));
    refuseIf(snapshot.time < Background::earliest,
             fmt::format("{}: starts at a = {:g}, before the limit of {:g}.", name, snapshot.time,
                         Background::earliest));
    snapshot.cosmology->w0 = settings.universe.w0.value_or(snapshot.cosmology->w0);
    snapshot.cosmology->wa = settings.universe.wa.value_or(snapshot.cosmology->wa);
    const double ratio = massRangeOf(snapshot).total / std::pow(snapshot.box.value(), 3) /
                         Background(*snapshot.cosmology, units).meanDensity();
    refuseIf(std::abs(ratio - 1) > 0.01,
             fmt::format("{}: its particles make Omega0 = {:.4g}, but its header says {:g}. Check "
                         "--units, and that no kind of particle is missing.",
                         name, ratio * snapshot.cosmology->omegaMatter,
                         snapshot.cosmology->omegaMatter));
}

}  // namespace pmsim
