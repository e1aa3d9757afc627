#include "cli/commands.hpp"
#include "core/memory.hpp"
#include "io/formats.hpp"
#include "models/models.hpp"
#include "run/report.hpp"
#include "settings/codecs.hpp"

namespace pmsim::cli {

void ic(const IcOptions& options, const Target& output, Console& console) {
    using Count = codec::WholeNumber<std::int64_t>;
    constexpr std::int64_t largestSeed = (std::int64_t{1} << 53) - 1;
    const ModelMaker makeModel =
        codec::parseOrReject(codec::Choice{builtInModels}, options.model, "The model");
    const auto count = codec::parseOrReject(Count{1, maxParticles}, options.count, "-n");
    const auto seed = codec::parseOrReject(Count{0, largestSeed}, options.seed, "--seed");
    checkOutputFile(output.path, output.overwrite);
    checkRoomForParticles("-n", count, 7 * sizeof(float));

    const Notes losses = writeSnapshot(output.path, makeModel(count, seed));
    printNotes(console, losses);
    console.print("Wrote {} particles to {}", count, output.path.string());
}

}  // namespace pmsim::cli
