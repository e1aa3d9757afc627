#include "cli/commands.hpp"
#include "core/text.hpp"
#include "io/formats.hpp"
#include "models/models.hpp"
#include "run/device.hpp"
#include "settings/codecs.hpp"

namespace pmsim::cli {

void ic(const IcOptions& options, Console& console) {
    using Count = codec::WholeNumber<std::int64_t>;
    constexpr std::int64_t largestSeed = (std::int64_t{1} << 53) - 1;
    const ModelMaker makeModel =
        codec::parseOrReject(codec::Choice{builtInModels}, options.model, "The model");
    const auto count = codec::parseOrReject(Count{1, maxParticles}, options.count, "-n");
    const auto seed = codec::parseOrReject(Count{0, largestSeed}, options.seed, "--seed");
    checkOutputFile(options.output, options.overwrite);

    const double bytes = 28 * static_cast<double>(count);
    if (const auto memory = static_cast<double>(hostMemoryBytes()); bytes > memory) {
        throw InputError(fmt::format("{} particles need {} of memory, but there is {}. Lower -n.",
                                     count, formatBytes(bytes), formatBytes(memory)));
    }
    writeSnapshot(options.output, makeModel(count, seed));
    console.print("Wrote {} particles to {}", count, options.output.string());
}

}  // namespace pmsim::cli
