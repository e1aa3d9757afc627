#include "cli/commands.hpp"
#include "io/formats.hpp"
#include "run/input.hpp"
#include "run/report.hpp"

namespace pmsim::cli {

void convert(const Settings& settings, const Target& output, Console& console) {
    checkOutputFile(output.path, output.overwrite);
    ParticleFile input = loadInput(settings);
    // The new file would state as a fact what is only a custom of the old format.
    if (input.unitsAssumed && contradictsNbodyUnits(input.snapshot)) {
        input.snapshot.units.reset();
        input.notes.emplace_back(
            "With G = 1 this system is far from equilibrium, so its units count as unknown.");
    }
    if (input.oblongBox)
        input.notes.emplace_back("The periodic box is not a cube, and is left out.");

    const Notes losses = writeSnapshot(output.path, input.snapshot);
    printNotes(console, input.notes);
    printNotes(console, losses);
    console.print("Wrote {} particles to {}", input.snapshot.size(), output.path.string());
}

}  // namespace pmsim::cli
