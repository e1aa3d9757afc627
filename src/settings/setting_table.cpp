#include "settings/setting_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <type_traits>

#include "core/error.hpp"
#include "core/text.hpp"
#include "settings/external_codec.hpp"
#include "settings/physical_codecs.hpp"

namespace pmsim {
namespace {

/// `member` picks the setting's member out of a Settings, const or not.
template <class Codec, class Member>
Setting declare(Setting setting, const Codec& codec, Member member) {
    if constexpr (std::is_same_v<Codec, codec::Path>) setting.kind = Setting::Kind::Path;
    if constexpr (std::is_same_v<Codec, codec::Switch>) setting.kind = Setting::Kind::Switch;
    if constexpr (std::is_same_v<Codec, codec::OrWord<codec::PotentialList>>)
        setting.kind = Setting::Kind::Potentials;
    setting.expects = codec.expects();
    setting.assign = [=](Settings& settings, std::string_view text, std::string_view subject) {
        member(settings) = codec::parseOrReject(codec, text, subject);
    };
    setting.format = [=](const Settings& settings) { return codec.format(member(settings)); };
    return setting;
}

#define MEMBER(name) ([](auto& settings) -> auto& { return settings.name; })

std::vector<Setting> declareAll() {
    using namespace codec;  // NOLINT(google-build-using-namespace)
    constexpr std::int64_t mostSteps = 1'000'000'000'000;
    constexpr NameTable<int, 2> gradientOrders{{{"2", 2}, {"4", 4}}};

    constexpr Measure length{Dimension::Length, positiveNumber};
    constexpr Measure duration{Dimension::Time, positiveNumber};

    return {
        declare({"input", "-f,--file", "", "The particle file to start from"}, Path{},
                MEMBER(input)),
        declare({"model", "--model", "",
                 "A model to start from, in place of a file: a YAML file, or exp-disc, plummer or "
                 "hernquist"},
                Path{}, MEMBER(model)),
        declare(
            {"particles", "-n,--count", "auto", "The model's number of particles; auto is its own"},
            orAuto(particleCount), MEMBER(particles)),
        declare({"seed", "--seed", "auto", "The model's random seed; auto is its own, or else 1"},
                orAuto(seed), MEMBER(seed)),
        declare({"columns", "--columns", "none",
                 "Names the columns of a text table, in place of its header"},
                NameList{}, MEMBER(columns)),
        declare({"units", "--units", "auto",
                 "What the input's numbers mean; auto takes that from the file"},
                orAuto(UnitSystem{}), MEMBER(units)),
        declare(
            {"device", "--device", "auto", "Where to compute; auto takes a GPU if there is one"},
            orAuto(Device{}), MEMBER(device)),
        declare({"threads", "--threads", "auto", "CPU threads; auto is as OpenMP would choose"},
                orAuto(WholeNumber<int>{1, 1024}), MEMBER(threads)),
        declare({"external", "--external", "auto",
                 "Fixed potentials to add; auto is those that the input's run had"},
                orAuto(PotentialList{}), MEMBER(external)),

        declare({"gravity.method", "--method", "auto",
                 "How particles pull on each other; auto is direct for up to 100,000 isolated "
                 "ones, none for tracers alone, else pm"},
                orAuto(Choice{methodNames}), MEMBER(gravity.method)),
        declare({"gravity.kernel", "--kernel", "auto", "The force kernel; auto is the fastest"},
                orAuto(KernelName{}), MEMBER(gravity.kernel)),
        declare({"gravity.block_size", "--block-size", "auto",
                 "Threads per block; for direct summation, a multiple of 32 up to 512"},
                orAuto(WholeNumber<int>{1, maxBlockSize}), MEMBER(gravity.blockSize)),
        declare({"gravity.mesh", "--mesh", "auto",
                 "Cells a side; auto is near N^(1/3) in a periodic box, and else what resolves the "
                 "system"},
                orAuto(MeshSize{}), MEMBER(gravity.mesh)),
        declare({"gravity.boundary", "--boundary", "auto",
                 "The boundary condition; auto is periodic if the file has a box"},
                orAuto(Choice{boundaryNames}), MEMBER(gravity.boundary)),
        declare({"gravity.box", "--box", "auto",
                 "The mesh's longest side; auto is the file's periodic box, or else fits the "
                 "particles"},
                orAuto(length), MEMBER(gravity.box)),
        declare({"gravity.centre", "--centre", "auto",
                 "Holds an isolated mesh at this place; auto follows the particles"},
                orAuto(Triple{Dimension::Length}), MEMBER(gravity.centre)),
        declare({"gravity.assignment", "--assignment", "cic", "How mass is spread over the mesh"},
                Choice{assignmentNames}, MEMBER(gravity.assignment)),
        declare({"gravity.gradient_order", "--gradient-order", "2",
                 "The order of the finite differences"},
                Choice{gradientOrders}, MEMBER(gravity.gradientOrder)),
        declare({"gravity.softening", "--softening", "auto",
                 "The Plummer length; auto is the file's, or 0 on a mesh or for a few bodies, or "
                 "half their spacing"},
                orAuto(Measure{Dimension::Length, {Number::Sign::NotNegative}}),
                MEMBER(gravity.softening)),
        declare({"gravity.precision", "--precision", "auto",
                 "auto is single, but double for direct summation with little or no softening"},
                orAuto(Choice{precisionNames}), MEMBER(gravity.precision)),

        declare({"time.dt", "--dt", "default",
                 "The time step; auto adapts it, and default is 0.01 for .a.bin, else auto"},
                orWord("default", orAuto(duration)), MEMBER(time.dt)),
        declare({"time.dt_factor", "--dt-factor", "1", "Multiplies the automatic time step"},
                positiveNumber, MEMBER(time.dtFactor)),
        declare({"time.end", "--t-end", "auto",
                 "The time to stop at; auto is 7.5 for .a.bin, else after ten dynamical times"},
                orAuto(Measure{Dimension::Time, {}}), MEMBER(time.end)),
        declare({"time.steps", "--steps", "auto",
                 "The number of steps, in place of an end time; 0 writes one snapshot"},
                orAuto(WholeNumber<std::int64_t>{0, mostSteps}), MEMBER(time.steps)),
        declare({"time.wall_limit", "--wall-limit", "none",
                 "After this long, finish the step, save and stop"},
                orWord("none", WallTime{}), MEMBER(time.wallLimit)),

        declare({"output.directory", "-o,--output", "",
                 "The run's folder; by default a new numbered one, named after the input"},
                Path{}, MEMBER(output.directory)),
        declare({"output.every", "--snapshot-every", "auto",
                 "The time between snapshots; auto is a fifth of the run"},
                orAuto(orWord("none", duration)), MEMBER(output.every)),
        declare({"output.times", "", "none", "Exact times for further snapshots"}, TimeList{},
                MEMBER(output.times)),
        declare({"output.fields", "--fields", "none", "What else snapshots hold"},  //
                FieldList{}, MEMBER(output.fields)),
        declare({"output.frames_every", "--frame-every", "none",
                 "The time between pictures for a movie"},
                orWord("none", duration), MEMBER(output.framesEvery)),
        declare({"output.image_width", "--image-width", "auto",
                 "The width of the region that pictures show"},
                orAuto(length), MEMBER(output.imageWidth)),
        declare({"output.structure", "--structure", "auto",
                 "Adds the centre, Lagrangian radii and bar to the diagnostics; auto does for "
                 "1,000 or more isolated particles"},
                orAuto(Switch{}), MEMBER(output.structure)),
        declare({"output.diagnostics_every", "--diagnostics-every", "25",
                 "Steps between rows of diagnostics.csv and timings.csv"},
                WholeNumber<std::int64_t>{1, mostSteps}, MEMBER(output.diagnosticsEvery)),
        declare({"output.timings", "--timings", "false", "Time every step, and print its stages"},
                Switch{}, MEMBER(output.timings)),
    };
}

#undef MEMBER

std::string_view lastPart(std::string_view key) {
    return key.substr(key.rfind('.') + 1);
}

using Origins = std::map<std::string_view, std::string>;

/// Settles two settings that are both set, and are two ways to say `what`. One replaces the other
/// from an earlier source, and a single source may give only one.
template <class First, class Second>
void keepOne(std::string_view firstKey, First& first, std::string_view secondKey, Second& second,
             std::string_view what, const Origins& origins) {
    if (!origins.contains(firstKey)) {
        first = First{};
    } else if (!origins.contains(secondKey)) {
        second = Second{};
    } else {
        throw InputError(fmt::format("{} ({}) and {} ({}) both say {}. Keep one.", firstKey,
                                     origins.at(firstKey), secondKey, origins.at(secondKey), what));
    }
}

}  // namespace

std::span<const Setting> settingTable() {
    static const std::vector<Setting> table = declareAll();
    return table;
}

const Setting& findSetting(std::string_view key, std::string_view origin) {
    const std::string wanted = lowerCase(key);
    const auto table = settingTable();
    const auto found = std::ranges::find(table, wanted, &Setting::key);
    if (found != table.end()) return *found;

    // A key in the wrong section is as near as one with a wrong letter.
    const auto nearest = std::ranges::min_element(table, {}, [&](const Setting& setting) {
        return std::min(editDistance(wanted, setting.key),
                        1 + editDistance(lastPart(wanted), lastPart(setting.key)));
    });
    throw InputError(
        fmt::format("{}: there is no setting \"{}\". Did you mean {}?", origin, key, nearest->key));
}

Settings defaultSettings() {
    Settings settings;
    for (const Setting& setting : settingTable()) {
        setting.assign(settings, setting.defaultValue, setting.key);
    }
    return settings;
}

void applySettings(Settings& settings, std::span<const SettingText> source) {
    Origins origins;
    for (const SettingText& text : source) {
        const Setting& setting = findSetting(text.key, text.origin);
        if (const auto [first, isNew] = origins.emplace(setting.key, text.origin); !isNew) {
            throw InputError(fmt::format("{}: {} is given twice, first at {}. Keep one.",
                                         text.origin, setting.key, first->second));
        }
        setting.assign(settings, text.value, fmt::format("{}: {}", text.origin, setting.key));
    }
    if (settings.time.end && settings.time.steps) {
        keepOne("time.end", settings.time.end, "time.steps", settings.time.steps, "when to stop",
                origins);
    }
    if (!settings.input.empty() && !settings.model.empty()) {
        keepOne("input", settings.input, "model", settings.model, "what to start from", origins);
        if (settings.model.empty() && !origins.contains("particles")) settings.particles.reset();
        if (settings.model.empty() && !origins.contains("seed")) settings.seed.reset();
    }
}

}  // namespace pmsim
