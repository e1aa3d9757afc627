#include "run/checkpoint.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <utility>

#include "core/error.hpp"
#include "io/formats.hpp"
#include "settings/config_file.hpp"

namespace pmsim {
namespace {

/// A kernel may have to change with the device.
constexpr std::array<std::string_view, 11> changeableKeys{"device",
                                                          "threads",
                                                          "gravity.kernel",
                                                          "gravity.block_size",
                                                          "time.end",
                                                          "time.steps",
                                                          "time.final_redshift",
                                                          "time.wall_limit",
                                                          "output.every",
                                                          "output.diagnostics_every",
                                                          "output.timings"};

/// The folder's config has the end that was last asked for, which may be newer than any snapshot.
Settings settingsOf(const RunFolder& folder, const std::optional<Checkpoint>& checkpoint) {
    Settings settings;
    applySettings(settings, readConfig(folder.config()));
    if (!checkpoint) return settings;
    const Settings::Time latest = std::exchange(settings, {}).time;
    applySettings(settings,
                  parseConfig(checkpoint->record.config, folder.snapshot(checkpoint->index)));
    const std::optional<Quantity> formerEnd = std::exchange(settings.time.end, latest.end);
    settings.time.steps = latest.steps;
    const std::optional<double> formerRedshift =
        std::exchange(settings.time.finalRedshift, latest.finalRedshift);
    settings.time.wallLimit = latest.wallLimit;
    // The former end was a step boundary. Listing it lets the new config repeat the whole run.
    const double now = checkpoint->file.snapshot.time;
    const bool hadEnded =
        formerRedshift ? 1 / (1 + *formerRedshift) == now : formerEnd && formerEnd->value == now;
    if (hadEnded) settings.time.formerEnds.push_back(now);
    return settings;
}

}  // namespace

std::optional<Checkpoint> newestCheckpoint(const RunFolder& folder, const Ranks& ranks,
                                           Notes& notes) {
    std::vector<int> indices =
        ranks.concatenate(ranks.isRoot() ? folder.snapshotIndices() : std::vector<int>());
    std::ranges::reverse(indices);
    for (const int index : indices) {
        const std::filesystem::path path = folder.snapshot(index);
        try {
            Checkpoint checkpoint;
            checkpoint.index = index;
            ranks.together([&] { checkpoint.record = readRunRecord(path); });
            checkpoint.file = readParticleFile(path, {.ranks = ranks});
            return checkpoint;
        } catch (const UnavailableError&) {
            throw;
        } catch (const InputError& error) {
            if (isFromLaterVersion(path)) throw;
            notes.push_back(fmt::format("{} is not whole, and is set aside as *{} ({})",
                                        path.filename().string(), RunFolder::damagedSuffix,
                                        error.what()));
        }
    }
    return std::nullopt;
}

Settings settingsToResumeWith(const RunFolder& folder, const std::optional<Checkpoint>& checkpoint,
                              std::span<const SettingText> changes) {
    for (const SettingText& change : changes) {
        const std::string_view key = findSetting(change.key, change.origin).key;
        refuseIf(std::ranges::count(changeableKeys, key) == 0,
                 "{}: --resume cannot change {}. Start a new run from a snapshot with -f, or "
                 "change only {}.",
                 change.origin, key, fmt::to_string(fmt::join(changeableKeys, ", ")));
    }
    Settings settings = settingsOf(folder, checkpoint);
    const Settings::Time before = settings.time;
    const auto isChanged = [&](std::string_view key) {
        return std::ranges::any_of(
            changes, [&](const SettingText& change) { return lowerCase(change.key) == key; });
    };
    // Only in a cosmological run can --steps 0 stand beside an end, which it then overrides.
    if (settings.time.steps == 0 && isChanged("time.final_redshift")) settings.time.steps.reset();
    const auto isOnGpu = [&] { return settings.device && settings.device->gpu; };
    const bool wasOnGpu = isOnGpu();
    applySettings(settings, changes);
    // A run that starts again must not lose the grid and the spectrum of its former end.
    if (!checkpoint && (settings.output.fields.density || settings.output.power == true)) {
        if (before.finalRedshift > settings.time.finalRedshift)
            settings.time.formerEnds.push_back(1 / (1 + before.finalRedshift.value()));
        if (before.end && (isChanged("time.end") || isChanged("time.steps")))
            settings.time.formerEnds.push_back(before.end->value);
    }
    // Each kind of device has its own kernels for direct summation.
    if (settings.gravity.method != Method::Pm && (!settings.device || isOnGpu() != wasOnGpu)) {
        if (!isChanged("gravity.kernel")) settings.gravity.kernel.reset();
        if (!isChanged("gravity.block_size")) settings.gravity.blockSize.reset();
    }
    refuseIf(
        settings.time.integrator && settings.time.dt && settings.time.steps,
        "A cosmological run keeps the length of its steps. To go on for longer, give --z-end.");
    return settings;
}

}  // namespace pmsim
