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
    if constexpr (std::is_same_v<Codec, codec::Plain<std::filesystem::path>>)
        setting.kind = Setting::Kind::Path;
    if constexpr (std::is_same_v<Codec, codec::Plain<bool>>) setting.kind = Setting::Kind::Switch;
    if constexpr (std::is_same_v<Codec, codec::OrWord<codec::PotentialList>>)
        setting.kind = Setting::Kind::Potentials;
    setting.expects = codec.expects();
    setting.assign = [=](Settings& settings, std::string_view text, std::string_view subject) {
        member(settings) = codec::parseOrReject(codec, text, subject);
    };
    setting.format = [=](const Settings& settings) { return codec.format(member(settings)); };
    setting.defaultValue = setting.format({});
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
        declare({"input", "-f,--file", "The particle file to start from"}, path, MEMBER(input)),
        declare({"model", "--model",
                 "A model to start from, in place of a file: a YAML file, or cosmological, "
                 "exp-disc, plummer or hernquist"},
                path, MEMBER(model)),
        declare({"particles", "-n,--count", "The model's number of particles; auto is its own"},
                orAuto(particleCount), MEMBER(particles)),
        declare({"seed", "--seed", "The model's random seed; auto is its own, or else 1"},
                orAuto(seed), MEMBER(seed)),
        declare({"columns", "--columns", "Names the columns of a table, in place of its header"},
                nameList, MEMBER(columns)),
        declare(
            {"units", "--units", "What the input's numbers mean; auto takes that from the file"},
            orAuto(unitSystem), MEMBER(units)),
        declare({"device", "--device", "Where to compute; auto takes a GPU if there is one"},
                orAuto(device), MEMBER(device)),
        declare({"threads", "--threads", "CPU threads; auto is as OpenMP would choose"},
                orAuto(WholeNumber<int>{1, 1024}), MEMBER(threads)),
        declare({"external", "--external",
                 "Fixed potentials to add; auto is those that the input's run had"},
                orAuto(PotentialList{}), MEMBER(external)),

        declare({"cosmology.comoving", "",
                 "Whether a file is of an expanding universe; auto is as its header says or hints"},
                orAuto(trueOrFalse), MEMBER(universe.comoving)),
        declare({"cosmology.omega_matter", "",
                 "Omega_m today; auto is the file's, or 0.31 for the model"},
                orAuto(Between{0.01, 10}), MEMBER(universe.omegaMatter)),
        declare({"cosmology.omega_lambda", "",
                 "Dark energy today; auto is the file's, or makes space flat"},
                orAuto(Between{-10, 10}), MEMBER(universe.omegaLambda)),
        declare({"cosmology.omega_baryon", "", "For the Eisenstein-Hu fit; auto is 0.049"},
                orAuto(Between{1e-4, 1}), MEMBER(universe.omegaBaryon)),
        declare({"cosmology.hubble", "",
                 "h, in units of 100 km/s/Mpc; auto is the file's, or 0.677 for the model"},
                orAuto(Between{0.1, 2}), MEMBER(universe.hubble)),
        declare({"cosmology.w0", "", "The dark energy's w today; auto is the file's, or -1"},
                orAuto(Between{-5, 0}), MEMBER(universe.w0)),
        declare({"cosmology.wa", "", "In w = w0 + wa (1 - a); auto is the file's, or 0"},
                orAuto(Between{-5, 5}), MEMBER(universe.wa)),
        declare({"cosmology.power_spectrum", "",
                 "A table of the linear P(k); by default the Eisenstein-Hu fit"},
                path, MEMBER(universe.powerSpectrum)),
        declare(
            {"cosmology.table_redshift", "", "What that table is for; auto is its header's, or 0"},
            orAuto(Between{0, redshift.most}), MEMBER(universe.tableRedshift)),
        declare({"cosmology.spectral_index", "", "For the Eisenstein-Hu fit; auto is 0.965"},
                orAuto(Between{0, 2}), MEMBER(universe.spectralIndex)),
        declare({"cosmology.sigma8", "",
                 "The linear amplitude at z = 0; auto is the table's own, or 0.81"},
                orAuto(Between{0, 10}), MEMBER(universe.sigma8)),
        declare({"cosmology.start_redshift", "",
                 "Of the initial conditions; auto is the file's, or 49 for the model"},
                orAuto(Between{0, redshift.most}), MEMBER(universe.startRedshift)),
        declare({"cosmology.lpt_order", "", "1 for Zel'dovich, 2 for 2LPT; auto is 2"},
                orAuto(WholeNumber<int>{1, 2}), MEMBER(universe.lptOrder)),
        declare({"cosmology.fixed", "", "Gives every mode just its rms amplitude; auto does not"},
                orAuto(trueOrFalse), MEMBER(universe.fixed)),
        declare({"cosmology.paired", "", "Reverses the sign of every mode; auto does not"},
                orAuto(trueOrFalse), MEMBER(universe.paired)),

        declare({"gravity.method", "--method",
                 "How particles pull on each other; auto is direct for up to 100,000 isolated "
                 "ones, none for tracers alone, else pm"},
                orAuto(Choice{methodNames}), MEMBER(gravity.method)),
        declare({"gravity.kernel", "--kernel", "The force kernel; auto is the fastest"},
                orAuto(kernelName), MEMBER(gravity.kernel)),
        declare({"gravity.block_size", "--block-size",
                 "Threads per block; for direct summation, a multiple of 32 up to 512"},
                orAuto(WholeNumber<int>{1, maxBlockSize}), MEMBER(gravity.blockSize)),
        declare({"gravity.mesh", "--mesh",
                 "Cells a side; auto is near N^(1/3) in a periodic box, twice that in a "
                 "cosmological one, 64 around adaptive meshes, and else what resolves the system"},
                orAuto(meshSize), MEMBER(gravity.mesh)),
        declare({"gravity.boundary", "--boundary",
                 "The boundary condition; auto is periodic if the file has a box"},
                orAuto(Choice{boundaryNames}), MEMBER(gravity.boundary)),
        declare({"gravity.box", "--box",
                 "The mesh's longest side; auto is the file's periodic box, or else fits the "
                 "particles"},
                orAuto(length), MEMBER(gravity.box)),
        declare({"gravity.centre", "--centre",
                 "Holds an isolated mesh at this place; auto follows the particles"},
                orAuto(Triple{Dimension::Length}), MEMBER(gravity.centre)),
        declare({"gravity.assignment", "--assignment",
                 "How mass is spread over a single mesh; auto is cic, but tsc where cic would beat "
                 "against a cosmological lattice, and for the density of an adaptive run"},
                orAuto(Choice{assignmentNames}), MEMBER(gravity.assignment)),
        declare(
            {"gravity.gradient_order", "--gradient-order",
             "The order of a single mesh's finite differences; auto is 2, or 4 if cosmological"},
            orAuto(Choice{gradientOrders}), MEMBER(gravity.gradientOrder)),
        declare({"gravity.green", "--green",
                 "A periodic mesh's Green's function; auto is compensated if cosmological"},
                orAuto(Choice{greenNames}), MEMBER(gravity.green)),
        declare({"gravity.softening", "--softening",
                 "The Plummer-equivalent length, which in a periodic box asks for full resolution; "
                 "auto is the file's, or 0 on a single mesh or for a few bodies, or half their "
                 "spacing"},
                orAuto(softeningLengths), MEMBER(gravity.softening)),
        declare({"gravity.softening_kernel", "--softening-kernel",
                 "Plummer's, or GADGET's spline; auto is the spline in a cosmological box, and "
                 "else plummer, unless the input's run had the other"},
                orAuto(Choice{softeningKernelNames}), MEMBER(gravity.softeningKernel)),
        declare({"gravity.levels", "--levels",
                 "The most levels of adaptive meshes, below which pairs do the rest; auto is as "
                 "many as are fastest, and 1 is a single mesh with no pairs"},
                orAuto(WholeNumber<int>{1, maxLevels}), MEMBER(gravity.levels)),
        declare({"gravity.refine_above", "--refine-above",
                 "Finer meshes take over from pairs where a cell has more particles than this; it "
                 "changes only the speed"},
                orAuto(Between{1e-6, 1e6}), MEMBER(gravity.refineAbove)),
        declare({"gravity.patch_cells", "",
                 "The most cells in all the adaptive meshes, at 20 bytes each; auto is about 3 a "
                 "particle"},
                orAuto(WholeNumber<std::int64_t>{0, std::int64_t{1} << 36}),
                MEMBER(gravity.patchCells)),
        declare({"gravity.precision", "--precision",
                 "Mixed is double for the particles and single for their forces; auto is that, but "
                 "single on a single mesh, and double for direct summation with little or no "
                 "softening"},
                orAuto(Choice{runPrecisionNames}), MEMBER(gravity.precision)),

        declare({"time.dt", "--dt",
                 "The time step; auto adapts it, and default is 0.01 for .a.bin, else auto"},
                orWord("default", orAuto(duration)), MEMBER(time.dt)),
        declare({"time.dt_factor", "--dt-factor", "Multiplies the automatic time step"},
                positiveNumber, MEMBER(time.dtFactor)),
        declare({"time.end", "--t-end",
                 "The time to stop at; auto is 7.5 for .a.bin, else after ten dynamical times"},
                orAuto(Measure{Dimension::Time, {}}), MEMBER(time.end)),
        declare({"time.steps", "--steps",
                 "The number of steps, in place of an end time, or up to the final redshift; 0 "
                 "writes one snapshot"},
                orAuto(WholeNumber<std::int64_t>{0, mostSteps}), MEMBER(time.steps)),
        declare({"time.final_redshift", "--z-end", "Where a cosmological run stops; auto is 0"},
                orAuto(redshift), MEMBER(time.finalRedshift)),
        declare(
            {"time.former_ends", "",
             "Where the run had ended before it was resumed. Steps end there, so that it repeats"},
            NumberList{{-1e30, 1e30}, "times"}, MEMBER(time.formerEnds)),
        declare(
            {"time.spacing", "--step-spacing", "What cosmological steps are equal in; auto is a"},
            orAuto(Choice{stepSpacingNames}), MEMBER(time.spacing)),
        declare({"time.integrator", "--integrator",
                 "The factors of cosmological steps; auto is bullfrog"},
                orAuto(Choice{comovingSchemeNames}), MEMBER(time.integrator)),
        declare(
            {"time.wall_limit", "--wall-limit", "After this long, finish the step, save and stop"},
            orWord("none", wallTime), MEMBER(time.wallLimit)),

        declare({"output.directory", "-o,--output",
                 "The run's folder; by default a new numbered one, named after the input"},
                path, MEMBER(output.directory)),
        declare({"output.every", "--snapshot-every",
                 "The time between snapshots; auto is a fifth of the run, and none writes none, "
                 "not even the last"},
                orAuto(orWord("none", duration)), MEMBER(output.every)),
        declare({"output.times", "", "Exact times for further snapshots"}, timeList,
                MEMBER(output.times)),
        declare(
            {"output.redshifts", "--redshifts", "Exact redshifts for snapshots and power spectra"},
            NumberList{redshift, "redshifts"}, MEMBER(output.redshifts)),
        declare({"output.power", "--power",
                 "Writes the power spectrum at each output; auto does if cosmological"},
                orAuto(trueOrFalse), MEMBER(output.power)),
        declare({"output.fields", "--fields", "What else snapshots hold"}, fieldList,
                MEMBER(output.fields)),
        declare({"output.frames_every", "--frame-every", "The time between pictures for a movie"},
                orWord("none", duration), MEMBER(output.framesEvery)),
        declare(
            {"output.image_width", "--image-width", "The width of the region that pictures show"},
            orAuto(length), MEMBER(output.imageWidth)),
        declare({"output.structure", "--structure",
                 "Adds the centre, Lagrangian radii and bar to the diagnostics; auto does for "
                 "1,000 or more isolated particles"},
                orAuto(trueOrFalse), MEMBER(output.structure)),
        declare({"output.diagnostics_every", "--diagnostics-every",
                 "Steps between rows of diagnostics.csv and timings.csv"},
                WholeNumber<std::int64_t>{1, mostSteps}, MEMBER(output.diagnosticsEvery)),
        declare({"output.timings", "--timings", "Time every step, and print its stages"},
                trueOrFalse, MEMBER(output.timings)),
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
        throw InputError("{} ({}) and {} ({}) both say {}. Keep one.", firstKey,
                         origins.at(firstKey), secondKey, origins.at(secondKey), what);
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
    throw InputError("{}: there is no setting \"{}\". Did you mean {}?", origin, key, nearest->key);
}

void applySettings(Settings& settings, std::span<const SettingText> source) {
    const std::optional<StepSpacing> spacingBefore = settings.time.spacing;
    Origins origins;
    for (const SettingText& text : source) {
        const Setting& setting = findSetting(text.key, text.origin);
        if (const auto [first, isNew] = origins.emplace(setting.key, text.origin); !isNew) {
            throw InputError("{}: {} is given twice, first at {}. Keep one.", text.origin,
                             setting.key, first->second);
        }
        setting.assign(settings, text.value, fmt::format("{}: {}", text.origin, setting.key));
    }
    if (settings.time.end && settings.time.steps) {
        keepOne("time.end", settings.time.end, "time.steps", settings.time.steps, "when to stop",
                origins);
    }
    if (const bool steps = origins.contains("time.steps"); steps || origins.contains("time.dt")) {
        settings.time.stepsCameLater =
            steps && origins.contains("time.dt") ? std::nullopt : std::optional(steps);
    }
    // A step in a is no step in log a.
    if (spacingBefore && settings.time.spacing != spacingBefore && !origins.contains("time.dt"))
        settings.time.dt.reset();
    if (!settings.input.empty() && !settings.model.empty()) {
        keepOne("input", settings.input, "model", settings.model, "what to start from", origins);
        if (settings.model.empty() && !origins.contains("particles")) settings.particles.reset();
        if (settings.model.empty() && !origins.contains("seed")) settings.seed.reset();
    }
}

}  // namespace pmsim
