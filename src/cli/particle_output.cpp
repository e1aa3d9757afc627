#include "cli/particle_output.hpp"

#include <cmath>
#include <utility>

#include "io/formats.hpp"
#include "io/losses.hpp"
#include "run/report.hpp"
#include "settings/external_codec.hpp"
#include "settings/physical_codecs.hpp"

namespace pmsim::cli {
namespace {

void convertUnits(Snapshot& snapshot, Units to) {
    refuseIf(!snapshot.units,
             "--output-units needs the input's units, which are unknown. Give --units.");
    const Units from = snapshot.units.value();
    const Scales scales{from.mass / to.mass, from.length / to.length, from.velocity / to.velocity};
    snapshot.scale(scales);
    if (!snapshot.cosmology) snapshot.time *= from.time() / to.time();
    for (ExternalPotential& potential : snapshot.external)
        potential = converted(potential, from, to);
    // Codes differ in the fifth figure of G. More than that is a G of the file's own.
    const double g =
        from.gravitationalConstant * scales.length * square(scales.velocity) / scales.mass;
    if (std::abs(g / to.gravitationalConstant - 1) > 1e-3) to.gravitationalConstant = g;
    snapshot.units = to;
}

}  // namespace

ParticleOutput::ParticleOutput(Target target, const OutputOptions& options, const Ranks& ranks)
    : target_(std::move(target)) {
    checkOutputFile(target_.path, target_.overwrite, ranks);
    if (!options.units.empty())
        units_ = codec::parseOrReject(codec::unitSystem, options.units, "--output-units").units;
    if (!options.precision.empty()) {
        precision_ =
            codec::parseOrReject(codec::Choice{precisionNames}, options.precision, "--precision");
    }
}

void ParticleOutput::write(ParticleInput& input, Console& console) const {
    input.sources.protectFrom(target_.path);
    Snapshot& snapshot = input.snapshot;
    if (precision_ == Precision::Double) snapshot.setPrecision(Precision::Double);
    if (units_) convertUnits(snapshot, *units_);
    const bool roundsByCustom = !precision_ && snapshot.precision() == Precision::Double &&
                                takesDoublesOnlyOnRequest(target_.path);
    if (roundsByCustom) {
        input.notes.emplace_back(
            "The numbers are rounded to single precision, as GADGET-2 needs. --precision double "
            "keeps them.");
    }
    if (roundsByCustom || precision_ == Precision::Single) {
        checkFitsSinglePrecision(snapshot, "Give --precision double, or --output-units.");
        snapshot.setPrecision(Precision::Single);
    }
    const Notes losses = writeSnapshot(target_.path, snapshot);
    printNotes(console, input.notes);
    printNotes(console, losses);
    console.print("Wrote {} particles to {}", snapshot.size(), target_.path.string());
}

}  // namespace pmsim::cli
