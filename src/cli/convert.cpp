#include "cli/commands.hpp"
#include "cli/particle_output.hpp"
#include "input/input.hpp"

namespace pmsim::cli {
namespace {

void applyBoundary(Settings::Gravity gravity, ParticleInput& input) {
    Snapshot& snapshot = input.snapshot;
    if (gravity.boundary == Boundary::Isolated) {
        refuseIf(snapshot.cosmology || gravity.box,
                 "A whole cosmological box, or a --box, is periodic. Drop --boundary isolated.");
        snapshot.box.reset();
    } else if (gravity.box) {
        const double box = toRunUnits(*gravity.box, Dimension::Length,
                                      snapshot.units.value_or(Units::nbody()), "--box");
        refuseIf(snapshot.cosmology && snapshot.box != box,
                 "A cosmological input's box fixes its density. Drop --box.");
        snapshot.box = box;
    } else if (!input.oblongBox.empty()) {
        throw InputError(
            "The input's {} says that its periodic box is not a cube, which pmsim cannot write. "
            "Give --box, or --boundary isolated.",
            input.oblongBox);
    }
    refuseIf(gravity.boundary == Boundary::Periodic && !snapshot.box,
             "--boundary periodic needs a box, and the input has none. Give --box.");
}

}  // namespace

void convert(const Settings& settings, const Target& target, const OutputOptions& options,
             Console& console) {
    const ParticleOutput output(target, options);
    ParticleInput input = loadInput(settings);
    applyBoundary(settings.gravity, input);
    // The new file would state as a fact what is only a custom of the old format.
    if (seemsToHideABox(input, settings)) {
        if (input.unitsAssumed) input.snapshot.units.reset();
        input.notes.push_back(fmt::format("The input {}", hiddenBoxAdvice));
    } else if (input.unitsAssumed && contradictsNbodyUnits(input.snapshot)) {
        input.snapshot.units.reset();
        input.notes.emplace_back(
            "With G = 1 this system is far from equilibrium, so its units count as unknown.");
    }
    if (!input.externalGravity.empty()) {
        input.notes.push_back(fmt::format(
            "The external potential of its run ({}) is not in the file.", input.externalGravity));
    }
    output.write(input, console);
}

}  // namespace pmsim::cli
