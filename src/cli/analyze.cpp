#include <fmt/format.h>

#include <cmath>

#include "analysis/profiles.hpp"
#include "cli/commands.hpp"
#include "cli/snapshot_options.hpp"
#include "cpu/census.hpp"
#include "io/csv.hpp"
#include "io/file.hpp"

namespace pmsim::cli {
namespace {

constexpr std::string_view profileHeading =
    "type,radius,count,density,enclosed_mass,surface_density,v_circ,v_rot,sigma_r,sigma_phi,sigma_"
    "z,toomre_q,thickness,a2,phase";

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
    explicit Analyzer(const AnalyzeOptions& options)
        : options_(options),
          bins_(codec::parseOrReject(codec::WholeNumber<int>{1, 10'000}, options.bins, "--bins")) {}

    [[nodiscard]] std::string heading() const {
        return options_.structure ? Structure::csvHeading() : std::string(profileHeading);
    }

    [[nodiscard]] std::vector<std::string> rowsOf(const Snapshot& snapshot,
                                                  const std::filesystem::path& path) const {
        const std::optional<unsigned> types = options_.common.typesIn(snapshot, path);
        const TypeSelection disc =
            options_.structure && types ? TypeSelection::of(snapshot, *types) : discOf(snapshot);
        const Census census = censusOf(snapshot);
        const double box = snapshot.box.value_or(0);
        const std::optional<Vec3d> centre = options_.common.centreIn(snapshot);
        const Structure structure = centre ? Structure::about(*centre, census, box, disc)
                                           : Structure::of(census, box, disc);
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
    const AnalyzeOptions& options_;
    int bins_;
};

}  // namespace

void analyze(const Settings& settings, const AnalyzeOptions& options, const Target& csv,
             Console& console) {
    const Analyzer analyzer(options);
    if (!csv.path.empty()) checkNewFile(csv.path, csv.overwrite);
    std::string table = "snapshot,time," + analyzer.heading();
    for (const std::filesystem::path& path : options.common.snapshots()) {
        const Snapshot snapshot = loadSnapshot(settings, path);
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
    console.print("Wrote {}", csv.path.string());
}

}  // namespace pmsim::cli
