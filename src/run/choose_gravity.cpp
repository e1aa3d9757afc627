#include "run/choose_gravity.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "analysis/bulk.hpp"
#include "analysis/mesh_fit.hpp"
#include "analysis/sample.hpp"
#include "physics/mass_quantum.hpp"
#include "run/choose_mesh.hpp"
#include "run/gravity_checks.hpp"
#include "run/input.hpp"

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

void checkKernelAndBlockSize(const DirectConfig& config, const Device& device) {
    const auto kernels = directKernelsOn(device.isGpu());
    if (std::ranges::count(kernels, config.kernel) == 0) {
        std::vector<std::string_view> names;
        for (const DirectKernel kernel : kernels)
            names.push_back(nameOf(directKernelNames, kernel));
        throw InputError(fmt::format(
            "{} has no kernel {}. Change --device, or use --kernel auto, {}.", device.name,
            nameOf(directKernelNames, config.kernel), fmt::join(names, ", ")));
    }
    refuseIf(config.blockSize % directBlockSizeStep != 0 || config.blockSize > maxDirectBlockSize,
             fmt::format("For direct summation, --block-size is a multiple of {} up to {}.",
                         directBlockSizeStep, maxDirectBlockSize));
}

DirectConfig chooseDirect(Settings::Gravity& gravity, ParticleFile& input, const Units& units,
                          const Device& device) {
    Snapshot& snapshot = input.snapshot;
    refuseIf(gravity.boundary == Boundary::Periodic || gravity.box || gravity.centre,
             "Direct summation has open boundaries. Drop --boundary periodic, --box and --centre, "
             "or use "
             "--method pm.");
    refuseIf(gravity.mesh.has_value(),
             "Direct summation has no mesh. Use --mesh auto, or --method pm.");
    refuseIf(asksForNesting(gravity),
             "Direct summation has no meshes to nest. Drop --levels and --refine-above, or use "
             "--method pm.");
    refuseIf(gravity.green.has_value(), "Direct summation has no Green's function. Drop --green.");
    gravity.boundary = Boundary::Isolated;
    if (snapshot.box || !input.oblongBox.empty()) {
        input.notes.emplace_back(
            "The input has a periodic box, but direct summation has open boundaries.");
    }
    snapshot.box.reset();

    const bool selfGravity = gravity.method == Method::Direct;
    if (!gravity.softening) gravity.softening = {selfGravity ? automaticSoftening(snapshot) : 0};
    const double softening =
        toRunUnits(*gravity.softening, Dimension::Length, units, "gravity.softening");
    if (selfGravity) snapshot.softening = softening;
    if (settle(gravity.precision, automaticPrecision(snapshot, softening)) == Precision::Single) {
        useSinglePrecision(snapshot);
    } else {
        snapshot.setPrecision(Precision::Double);
    }
    if (const auto pair = softening == 0 && selfGravity ? findCoincident(snapshot) : std::nullopt) {
        throw InputError(
            fmt::format("Particles {} and {} are at the same place, where gravity is infinite. "
                        "Remove one, or give --softening.",
                        pair->first + 1, pair->second + 1));
    }

    const auto count = static_cast<std::int64_t>(snapshot.size());
    const auto kernel =
        kernelOf<DirectKernel>(settle(gravity.kernel, fastestDirectKernel(device.isGpu(), count)));
    const DirectConfig config{
        .gravitationalConstant = units.gravitationalConstant,
        .softening = softening,
        .kernel = kernel,
        .blockSize = settle(gravity.blockSize, fastestDirectBlockSize(kernel, count)),
        .selfGravity = selfGravity};
    checkKernelAndBlockSize(config, device);
    return config;
}

}  // namespace

/// Half the spacing is near the softening with the least force error in a Plummer sphere.
double softeningForSpacing(const Snapshot& snapshot) {
    // A halo's wide spacing must not blur the disc in it, but a razor-thin one sets no scale.
    const double spacing = typicalSpacing(snapshot);
    return roundedToTwoFigures(std::clamp(discScaleHeight(snapshot), spacing / 10, spacing) / 2);
}

bool isPeriodic(const Settings::Gravity& gravity, const ParticleFile& input) {
    return gravity.boundary ? *gravity.boundary == Boundary::Periodic
                            : input.snapshot.box || !input.oblongBox.empty();
}

Method chooseMethod(const Settings::Gravity& gravity, const ParticleFile& input) {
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

GravityConfig chooseGravity(Settings::Gravity& gravity, ParticleFile& input, const Units& units,
                            const Device& device) {
    const Snapshot& snapshot = input.snapshot;
    refuseIf(snapshot.cosmology && (chooseMethod(gravity, input) != Method::Pm ||
                                    !isPeriodic(gravity, input) || !snapshot.external.empty()),
             "A cosmological run has a periodic mesh and no external potentials. Drop what asks "
             "for anything else.");
    if (settle(gravity.method, chooseMethod(gravity, input)) == Method::Pm)
        return chooseMesh(gravity, input, units, device);
    return chooseDirect(gravity, input, units, device);
}

}  // namespace pmsim
