#include "cli/commands.hpp"
#include "cli/particle_output.hpp"
#include "core/error.hpp"
#include "input/model_input.hpp"
#include "particles/mass_range.hpp"
#include "run/report.hpp"
#include "settings/config_file.hpp"

namespace pmsim::cli {

namespace {

/// The first of `typed` that sets the model may instead name a config that does.
Settings settingsOf(std::vector<SettingText> typed) {
    Settings settings;
    const auto model = std::ranges::find(typed, "model", &SettingText::key);
    if (isModelFile(model->value) && namesAModel(model->value)) {
        settings.configFile = model->value;
        applySettings(settings, readConfig(model->value));
        typed.erase(model);
    }
    applySettings(settings, typed);
    if (!settings.isCosmologicalModel() && std::ranges::any_of(typed, [](const SettingText& text) {
            return text.key != "model" && text.key != "particles" && text.key != "seed" &&
                   text.key != "device" && text.key != "threads";
        })) {
        throw InputError(
            "--box and --set are for the model `cosmological`. Drop them, or edit the model's "
            "file.");
    }
    return settings;
}

}  // namespace

void ic(std::vector<SettingText> typed, const Target& target, const OutputOptions& options,
        const Ranks& ranks, Console& console) {
    const Settings settings = settingsOf(std::move(typed));
    const ParticleOutput output(target, options, ranks);
    const DeviceScope scope(describeCpu(settings.threads, ranks));
    ParticleInput model = makeModel(settings, ranks);
    Snapshot& snapshot = model.snapshot;
    if (snapshot.lattice) realiseLattice(takeDevice(settings, ranks), snapshot);
    model.sources.add(settings.configFile);
    output.write(model, console);

    for (int type = 0; type < particleTypeCount; ++type) {
        const std::uint64_t count = snapshot.countByType[type];
        if (count == 0) continue;
        console.print("type {}     {} particles, of mass {:.6g} in all", type, count,
                      massRangeOf(snapshot, type).total);
    }
    printExternal(console, snapshot.external);
}

}  // namespace pmsim::cli
