#include "plan/choose_gravity.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <limits>

#include "input/input.hpp"
#include "observe/bulk.hpp"
#include "observe/sample.hpp"
#include "particles/mass_range.hpp"
#include "plan/mesh_fit.hpp"

namespace pmsim {
namespace {

/// Up to here, direct summation is no slower than the mesh that a galaxy needs.
constexpr std::size_t mostForDirect = 100'000;

/// Single precision must hold positions to a small part of the softening. It cannot for a compact
/// system far from the origin, or with no softening, where steps can be arbitrarily short.
Precision automaticPrecision(const Snapshot& snapshot, double softening) {
    const double rounding =
        std::numeric_limits<float>::epsilon() * medianDistanceFrom({}, snapshot);
    return rounding < 1e-4 * softening ? Precision::Single : Precision::Double;
}

double automaticSoftening(const Snapshot& snapshot) {
    if (snapshot.softening) return *snapshot.softening;
    return massRangeOf(snapshot).isFewBodySystem() ? 0 : softeningForSpacing(snapshot);
}

DirectConfig chooseDirect(const Settings::Gravity& gravity, bool selfGravity, ParticleInput& input,
                          const Device& device) {
    Snapshot& snapshot = input.snapshot;
    refuseIf(gravity.boundary == Boundary::Periodic || gravity.box || gravity.centre,
             "Direct summation has open boundaries. Drop --boundary periodic, --box and --centre, "
             "or use --method pm.");
    refuseIf(gravity.mesh.has_value(),
             "Direct summation has no mesh. Use --mesh auto, or --method pm.");
    refuseIf(asksForNesting(gravity),
             "Direct summation has no meshes to nest. Drop --levels and --refine-above, or use "
             "--method pm.");
    refuseIf(gravity.green.has_value(), "Direct summation has no Green's function. Drop --green.");

    if (snapshot.box || !input.oblongBox.empty()) {
        input.notes.emplace_back(
            "The input has a periodic box, but direct summation has open boundaries.");
    }
    snapshot.box.reset();

    double softening = gravity.softening.value_or(Quantity{}).value;
    if (!gravity.softening && selfGravity) softening = automaticSoftening(snapshot);
    if (selfGravity) snapshot.softening = softening;
    if (gravity.precision.value_or(automaticPrecision(snapshot, softening)) == Precision::Single) {
        useSinglePrecision(snapshot);
    } else {
        snapshot.setPrecision(Precision::Double);
    }
    if (const auto pair = softening == 0 && selfGravity ? findCoincident(snapshot) : std::nullopt) {
        throw InputError(
            "Particles {} and {} are at the same place, where gravity is infinite. "
            "Remove one, or give --softening.",
            pair->first + 1, pair->second + 1);
    }

    return directConfigOf(gravity, selfGravity, softening, snapshot, device);
}

}  // namespace

DirectConfig directConfigOf(const Settings::Gravity& gravity, bool selfGravity, double softening,
                            const Snapshot& snapshot, const Device& device) {
    const auto count = static_cast<std::int64_t>(snapshot.size());
    const auto kernel =
        kernelOf<DirectKernel>(gravity.kernel.value_or(fastestDirectKernel(device.isGpu(), count)));
    const auto kernels = directKernelsOn(device.isGpu());
    if (std::ranges::count(kernels, kernel) == 0) {
        std::vector<std::string_view> names;
        for (const DirectKernel other : kernels) names.push_back(nameOf(directKernelNames, other));
        throw InputError("{} has no kernel {}. Change --device, or use --kernel auto, {}.",
                         device.name, nameOf(directKernelNames, kernel), fmt::join(names, ", "));
    }
    const int blockSize = gravity.blockSize.value_or(fastestDirectBlockSize(kernel, count));
    refuseIf(blockSize % directBlockSizeStep != 0 || blockSize > maxDirectBlockSize,
             "For direct summation, --block-size is a multiple of {} up to {}.",
             directBlockSizeStep, maxDirectBlockSize);
    return {snapshot.gravitationalConstant(), softening, kernel, blockSize, selfGravity};
}

/// Half the spacing is near the softening with the least force error in a Plummer sphere.
double softeningForSpacing(const Snapshot& snapshot) {
    // A halo's wide spacing must not blur the disc in it, but a razor-thin one sets no scale.
    const double spacing = typicalSpacing(snapshot);
    return roundedToTwoFigures(std::clamp(discScaleHeight(snapshot), spacing / 10, spacing) / 2);
}

bool isPeriodic(const Settings::Gravity& gravity, const ParticleInput& input) {
    return gravity.boundary ? *gravity.boundary == Boundary::Periodic
                            : input.snapshot.box || !input.oblongBox.empty();
}

Method chooseMethod(const Settings::Gravity& gravity, const ParticleInput& input) {
    if (gravity.method) return *gravity.method;
    if (gravity.kernel)
        return std::holds_alternative<PmKernel>(*gravity.kernel) ? Method::Pm : Method::Direct;
    const Snapshot& snapshot = input.snapshot;
    if (isPeriodic(gravity, input) || gravity.mesh || gravity.box || gravity.centre ||
        gravity.levels || asksForNesting(gravity))
        return Method::Pm;
    const MassRange masses = massRangeOf(snapshot);
    if (masses.total == 0) return Method::None;
    const bool needsPairs = masses.isFewBodySystem() || gravity.precision == Precision::Double;
    return needsPairs || snapshot.size() <= mostForDirect ? Method::Direct : Method::Pm;
}

GravityConfig chooseGravity(const Settings::Gravity& gravity, ParticleInput& input,
                            const Device& device) {
    const Snapshot& snapshot = input.snapshot;
    const Method method = chooseMethod(gravity, input);
    refuseIf(snapshot.cosmology && (method != Method::Pm || !isPeriodic(gravity, input) ||
                                    !snapshot.external.empty()),
             "A cosmological run has a periodic mesh and no external potentials. Drop what asks "
             "for anything else.");
    if (method == Method::Pm) return chooseMesh(gravity, input, device);
    return chooseDirect(gravity, method == Method::Direct, input, device);
}

}  // namespace pmsim
