#include "input/cosmology_settings.hpp"

#include <cmath>

#include "core/error.hpp"
#include "cosmology/background.hpp"
#include "io/comoving_file.hpp"
#include "settings/setting_table.hpp"

namespace pmsim {
namespace {

/// Refuses any setting that `isUnused` by its key, and that is not at its default.
template <class IsUnused>
void refuseUnused(const Settings& settings, std::string_view use, const IsUnused& isUnused) {
    for (const Setting& setting : settingTable()) {
        refuseIf(isUnused(setting.key) && setting.format(settings) != setting.defaultValue,
                 "{} is for {}, which {} is not. Drop it.", setting.key, use,
                 settings.source().string());
    }
}

template <class T>
T fillIn(std::optional<T>& setting, T usual) {
    return setting.emplace(setting.value_or(usual));
}

}  // namespace

/// Planck's, rounded. Omega_Lambda stays `auto`, so that space stays flat when Omega_m is changed.
Settings::Universe withDefaults(Settings::Universe universe) {
    refuseIf(universe.comoving == false,
             "The cosmological model is comoving. Drop cosmology.comoving.");
    const bool fromTable = !universe.powerSpectrum.empty();
    refuseIf(fromTable && !universe.omegaMatter,
             "A power spectrum's table does not say which universe it is for. Give "
             "cosmology.omega_matter too.");
    refuseIf(fromTable && (universe.omegaBaryon || universe.spectralIndex),
             "cosmology.omega_baryon and spectral_index shape only the Eisenstein-Hu fit. Set them "
             "to auto, or drop the table.");
    refuseIf(!fromTable && universe.tableRedshift.has_value(),
             "cosmology.table_redshift needs cosmology.power_spectrum.");
    fillIn(universe.omegaMatter, 0.31);
    fillIn(universe.hubble, 0.677);
    fillIn(universe.w0, -1.0);
    fillIn(universe.wa, 0.0);
    fillIn(universe.startRedshift, 49.0);
    fillIn(universe.lptOrder, 2);
    fillIn(universe.fixed, false);
    fillIn(universe.paired, false);
    if (fromTable) return universe;
    refuseIf(fillIn(universe.omegaBaryon, 0.049) >= universe.omegaMatter,
             "cosmology.omega_baryon is part of omega_matter, and must be less.");
    fillIn(universe.spectralIndex, 0.965);
    fillIn(universe.sigma8, 0.81);
    return universe;
}

void refuseUnusedCosmology(const Settings& settings, const ParticleInput& input) {
    if (settings.isCosmologicalModel()) return;
    constexpr std::array<std::string_view, 6> ofAnyUniverse{
        "omega_matter", "omega_lambda", "hubble", "w0", "wa", "start_redshift"};
    constexpr std::string_view section = "cosmology.";
    const auto isOfAnyUniverse = [&](std::string_view key) {
        return key.starts_with(section) &&
               std::ranges::count(ofAnyUniverse, key.substr(section.size())) > 0;
    };
    refuseUnused(settings, "the model `cosmological`", [&](std::string_view key) {
        return key.starts_with(section) && !isOfAnyUniverse(key) && key != "cosmology.comoving";
    });
    if (input.snapshot.cosmology || !input.cosmologyFault.empty()) return;
    refuseUnused(settings, "a cosmological input", [&](std::string_view key) {
        return isOfAnyUniverse(key) ||
               (key == "cosmology.comoving" && settings.universe.comoving == true);
    });
}

void checkComovingBox(const ParticleInput& input, const std::filesystem::path& path) {
    if (!input.snapshot.cosmology) return;
    const std::string name = path.string();
    refuseIf(!input.oblongBox.empty(),
             "{}: its {} says that its box is not a cube, which comoving runs need.", name,
             input.oblongBox);
    refuseIf(!input.snapshot.box,
             "{}: is cosmological, but has no periodic box. Give its side with --box, as "
             "a plain number, or --boundary isolated for a single halo.",
             name);
}

void refuseComovingSchedule(const Settings& settings) {
    refuseUnused(settings, "a cosmological input", [](std::string_view key) {
        return key == "time.final_redshift" || key == "time.spacing" || key == "time.integrator" ||
               key == "output.redshifts";
    });
}

void checkComovingMass(const Snapshot& snapshot, const Units& units, const std::string& name) {
    refuseIf(snapshot.time < Background::earliest,
             "{}: starts at a = {:g}, before the limit of {:g}.", name, snapshot.time,
             Background::earliest);
    const double omega = omegaOfParticles(snapshot, units);
    refuseIf(std::abs(omega / snapshot.cosmology.value().omegaMatter - 1) > 0.01,
             "{}: its particles make Omega0 = {:.4g}, but it is given as {:g}. Check the "
             "units and h, and that no kind of particle is missing. For a single halo, give "
             "--boundary isolated.",
             name, omega, snapshot.cosmology.value().omegaMatter);
}

}  // namespace pmsim
