#include "cli/commands.hpp"
#include "io/formats.hpp"
#include "physics/mass_quantum.hpp"
#include "run/model_input.hpp"
#include "run/report.hpp"

namespace pmsim::cli {

void ic(const Settings& settings, const Target& output, Console& console) {
    checkOutputFile(output.path, output.overwrite);
    const ParticleFile model = makeModel(settings);
    const Snapshot& snapshot = model.snapshot;
    const Notes losses = writeSnapshot(output.path, snapshot);

    for (int type = 0; type < particleTypeCount; ++type) {
        const std::uint64_t count = snapshot.countByType[type];
        if (count == 0) continue;
        console.print("type {}     {} particles, of mass {:.6g} in all", type, count,
                      massRangeOf(snapshot, type).total);
    }
    printExternal(console, snapshot.external);
    printNotes(console, model.notes);
    printNotes(console, losses);
    console.print("Wrote {} particles to {}", snapshot.size(), output.path.string());
}

}  // namespace pmsim::cli
