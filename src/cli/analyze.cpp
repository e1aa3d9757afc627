#include <fmt/format.h>

#include <cmath>
#include <iomanip>
#include <sstream>

#include "cli/commands.hpp"
#include "cli/snapshot_options.hpp"
#include "cpu/particles/host_stats.hpp"
#include "input/input.hpp"
#include "io/file.hpp"
#include "observe/profiles.hpp"
#include "particles/mass_range.hpp"
#include "plan/choose_gravity.hpp"
#include "plan/device.hpp"
#include "run/power_log.hpp"

namespace pmsim::cli {
namespace {

constexpr std::string_view profileHeading =
    "type,radius,count,density,enclosed_mass,surface_density,v_circ,v_rot,sigma_r,sigma_phi,sigma_"
    "z,toomre_q,thickness,a2,phase";

/// A user's text as one cell, which no spreadsheet takes for a formula.
std::string csvText(const std::string& text) {
    std::ostringstream cell;
    cell << std::quoted(text.find_first_of("=+-@\t\r") == 0 ? "'" + text : text, '"', '"');
    return cell.str();
}

std::string csvOf(int type, const ProfileRow& row) {
    std::string text = fmt::format("{},{:.6g},{}", type, row.radius, row.count);
    for (const double value : {row.density, row.enclosedMass, row.surfaceDensity, row.circularSpeed,
                               row.rotation, row.dispersion.x, row.dispersion.y, row.dispersion.z,
                               row.toomreQ, row.thickness, row.barAmplitude, row.barPhase}) {
        text += std::isfinite(value) ? fmt::format(",{:.6g}", value) : ",";
    }
    return text;
}

class Analyzer {
public:
    Analyzer(const Settings& settings, const AnalyzeOptions& options)
        : settings_(settings),
          options_(options),
          bins_(codec::parseOrReject(codec::WholeNumber<int>{1, 10'000}, options.bins, "--bins")) {}

    /// The first snapshot decides what is measured, unless a flag does.
    [[nodiscard]] std::string start(const Snapshot& first) {
        power_ = options_.power || (first.cosmology && !options_.profiles && !options_.structure);
        if (power_) return std::string(powerHeading);
        if (settings_.gravity.mesh)
            throw InputError("--mesh is for the power spectrum. Drop it, or give --power.");
        return options_.structure ? Structure::csvHeading() : std::string(profileHeading);
    }

    [[nodiscard]] std::vector<std::string> rowsOf(Snapshot& snapshot,
                                                  const std::filesystem::path& path) const {
        if (power_) return spectrumOf(snapshot, path);
        const std::optional<unsigned> types = options_.common.typesIn(snapshot, path);
        const TypeSelection disc =
            options_.structure && types ? TypeSelection{*types} : discOf(snapshot);
        const ParticleStats stats = statsOf(snapshot);
        const double box = snapshot.box.value_or(0);
        const std::optional<Vec3d> centre = options_.common.centreIn(snapshot);
        const Structure structure =
            centre ? Structure::about(*centre, stats, box, disc) : Structure::of(stats, box, disc);
        if (options_.structure) return {structure.csvRow()};

        const auto range =
            parseRange(options_.range, "--range", codec::Number::Sign::NotNegative, snapshot);
        const Profiler profiler(snapshot, structure);
        std::vector<std::string> rows;
        for (int type = 0; type < particleTypeCount; ++type) {
            if (snapshot.countByType[type] == 0 || (types && (*types >> type & 1) == 0)) continue;
            const RadialBinning binning = range ? RadialBinning{(*range)[0], (*range)[1], bins_}
                                                : profiler.binningFor(type, bins_);
            for (const ProfileRow& row : profiler.profileOf(type, binning))
                rows.push_back(csvOf(type, row));
        }
        return rows;
    }

private:
    [[nodiscard]] std::vector<std::string> spectrumOf(Snapshot& snapshot,
                                                      const std::filesystem::path& path) const {
        if (!snapshot.box || massRangeOf(snapshot).total == 0) {
            throw InputError(
                "{}: has no periodic box with mass in it, which a power spectrum needs.",
                path.string());
        }
        if (!options_.common.types.empty() || !options_.common.centre.empty() ||
            !options_.range.empty()) {
            throw InputError(
                "The power spectrum is of all matter in the box. Drop --type, --centre and "
                "--range, or give --profiles.");
        }
        useSinglePrecision(snapshot);
        snapshot.external.clear();
        const PmConfig mesh{.cells = settings_.gravity.mesh.value_or(twoCellsAParticle(snapshot)),
                            .box = *snapshot.box};
        const Dynamics dynamics =
            makeDynamics(takeDevice(settings_), mesh, snapshot, {.power = true});
        return powerRows(dynamics.periodicMesh->powerSpectrum(), snapshot.redshift());
    }

    const Settings& settings_;
    const AnalyzeOptions& options_;
    int bins_;
    bool power_ = false;
};

}  // namespace

void analyze(const Settings& settings, const AnalyzeOptions& options, const Target& csv,
             Console& console) {
    const DeviceScope scope(describeCpu(settings.threads));
    Analyzer analyzer(settings, options);
    if (!csv.path.empty()) checkNewFile(csv.path, csv.overwrite);
    std::string table;
    bool lacksUnits = false;
    for (const std::filesystem::path& path : options.common.snapshots()) {
        ParticleInput file = readSnapshot(settings, path);
        Snapshot& snapshot = file.snapshot;
        if (!snapshot.cosmology) refuseCosmologyFault(file, path);
        file.sources.protectFrom(csv.path);
        lacksUnits = lacksUnits || !snapshot.units;
        if (table.empty()) table = fmt::format("snapshot,time,{}", analyzer.start(snapshot));
        for (const std::string& row : analyzer.rowsOf(snapshot, path)) {
            table += fmt::format("\n{},{:.15g},{}", csvText(path.filename().string()),
                                 snapshot.time, row);
        }
    }
    if (csv.path.empty()) {
        console.print("{}", table);
        return;
    }
    writeFile(csv.path, table + '\n');
    if (lacksUnits)
        console.print("note       Without --units, v_circ and toomre_q are left empty.");
    console.print("Wrote {}", csv.path.string());
}

}  // namespace pmsim::cli
