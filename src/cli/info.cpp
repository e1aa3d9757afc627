#include <fmt/ranges.h>

#include <algorithm>

#include "cli/commands.hpp"
#include "input/input.hpp"
#include "observe/bulk.hpp"
#include "run/report.hpp"

namespace pmsim::cli {
namespace {

std::string describeCounts(const Snapshot& snapshot) {
    std::vector<std::string> types;
    for (int type = 0; type < particleTypeCount; ++type) {
        const std::uint64_t count = snapshot.countByType[type];
        if (count > 0) types.push_back(fmt::format("{} of type {}", count, type));
    }
    return fmt::format("{} ({}), in {} precision", snapshot.size(), fmt::join(types, ", "),
                       nameOf(precisionNames, snapshot.precision()));
}

std::string describeFirst(const Snapshot& snapshot) {
    return std::visit(
        [&](const auto& particles) {
            const auto& [x, y, z] = particles.position[0];
            const auto& [vx, vy, vz] = particles.velocity[0];
            return fmt::format(
                "ID {}, mass {:.9g}, at ({:.9g}, {:.9g}, {:.9g}), velocity ({:.9g}, {:.9g}, "
                "{:.9g})",
                snapshot.ids.empty() ? 1 : snapshot.ids[0], particles.mass[0], x, y, z, vx, vy, vz);
        },
        snapshot.particles);
}

std::string describeUnits(const ParticleInput& input) {
    if (!input.snapshot.units) return "unknown; give --units to run it";
    return describe(*input.snapshot.units) +
           (input.unitsAssumed ? ", as this format usually means" : "") +
           (input.snapshot.cosmology ? "; lengths and masses are over h" : "");
}

/// yt cannot work out a domain for an isolated snapshot.
std::string describeBoundary(const ParticleInput& input, const Bulk& bulk) {
    if (input.snapshot.box) return fmt::format("periodic, box {:.9g}", *input.snapshot.box);
    if (!input.oblongBox.empty())
        return fmt::format("periodic, in a box that is not a cube ({})", input.oblongBox);
    double reach = 0;
    for (int axis = 0; axis < 3; ++axis)
        reach = std::max({reach, -bulk.lowest[axis], bulk.highest[axis]});
    return fmt::format("isolated; in yt, pass bounding_box=[[-{0:g}, {0:g}]] * 3",
                       reach > 0 ? roundedToTwoFigures(1.1 * reach) : 1);
}

}  // namespace

void info(const Settings& settings, Console& console) {
    const ParticleInput input = readInput(settings);
    const Snapshot& snapshot = input.snapshot;
    const Bulk bulk = Bulk::of(snapshot);

    console.print("format     {}", input.format);
    console.print("particles  {}", describeCounts(snapshot));
    console.print("mass       {:.10g}", bulk.mass);
    console.print("extent     x {:.6g} to {:.6g}, y {:.6g} to {:.6g}, z {:.6g} to {:.6g}",
                  bulk.lowest.x, bulk.highest.x, bulk.lowest.y, bulk.highest.y, bulk.lowest.z,
                  bulk.highest.z);
    console.print("first      {}", describeFirst(snapshot));
    console.print("boundary   {}", describeBoundary(input, bulk));
    console.print("units      {}", describeUnits(input));
    if (const auto& cosmology = snapshot.cosmology) {
        console.print("time       a = {:g}, z = {:g}; Omega0 = {:g}, OmegaLambda = {:g}, h = {:g}",
                      snapshot.time, snapshot.redshift(), cosmology->omegaMatter,
                      cosmology->omegaLambda, cosmology->hubble);
    } else if (input.cosmologyFault.empty()) {
        console.print("time       {}", snapshot.time);
        if (const std::string ratios = describeVirialRatio(bulk, snapshot.units);
            !ratios.empty() && snapshot.external.empty()) {
            console.print("2K/|W|     {}", ratios);
        }
    }
    if (snapshot.softening) printSoftening(console, *snapshot.softening, snapshot);
    printExternal(console, snapshot.external);
    printNotes(console, input.notes);
    if (!input.cosmologyFault.empty()) console.print("note       It {}", input.cosmologyFault);
}

}  // namespace pmsim::cli
