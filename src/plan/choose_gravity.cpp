#include "plan/choose_gravity.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <limits>

#include "input/input.hpp"
#include "observe/sample.hpp"
#include "particles/mass_range.hpp"

namespace pmsim {
namespace {

/// Up to here, direct summation is no slower than the mesh that a galaxy needs.
constexpr std::size_t mostForDirect = 100'000;

/// Single precision must hold offsets from the middle to a small part of the softening. It cannot
/// for systems that are far apart, or with no softening, where steps can be arbitrarily short.
RunPrecision automaticPrecision(const Snapshot& snapshot, double softening) {
    const Vec3d middle = middleOf(snapshot);
    std::vector<double> radii;
    for (const Vec3d& position : positionsAt(snapshot, sampleIndices(snapshot.size(), 1001)))
        radii.push_back(norm(position - middle));
    const double radius = std::max(quantile(radii, 0.5), quantile(radii, 0.99) / 100);
    return std::numeric_limits<float>::epsilon() * radius < 1e-4 * softening ? RunPrecision::Mixed
                                                                             : RunPrecision::Double;
}

DirectConfig chooseDirect(const Settings::Gravity& gravity, bool selfGravity, ParticleInput& input,
                          const Device& device) {
    Snapshot& snapshot = input.snapshot;
    refuseIf(gravity.boundary == Boundary::Periodic || gravity.box || gravity.centre,
             "Direct summation has open boundaries. Drop --boundary periodic, --box and --centre, "
             "or use --method pm.");
    refuseIf(gravity.mesh.has_value(),
             "Direct summation has no mesh. Use --mesh auto, or --method pm.");
    refuseIf(asksForLevels(gravity),
             "Direct summation has no meshes to refine. Drop --levels and --refine-above, or use "
             "--method pm.");
    refuseIf(gravity.green.has_value(), "Direct summation has no Green's function. Drop --green.");

    if (snapshot.box || !input.oblongBox.empty()) {
        input.notes.emplace_back(
            "The input has a periodic box, but direct summation has open boundaries.");
    }
    snapshot.box.reset();

    Softening softening;
    if (selfGravity || gravity.softening) {
        softening = chooseSoftening(gravity, snapshot, [&] {
            return massRangeOf(snapshot).isFewBodySystem() ? 0 : softeningForSpacing(snapshot);
        });
    }
    Settings::Gravity decided = gravity;
    if (!decided.precision)
        decided.precision = automaticPrecision(snapshot, leastPairSoftening(softening, snapshot));
    if (decided.precision == RunPrecision::Single) {
        useSinglePrecision(snapshot);
    } else {
        snapshot.setPrecision(Precision::Double);
    }
    if (selfGravity) {
        snapshot.softening = softening;
        refuseCoincident(softening, snapshot);
    }
    return directConfigOf(decided, selfGravity, softening, snapshot, device);
}

}  // namespace

DirectConfig directConfigOf(const Settings::Gravity& gravity, bool selfGravity,
                            const Softening& softening, const Snapshot& snapshot,
                            const Device& device) {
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
    return {snapshot.gravitationalConstant(),        softening, kernel, blockSize, selfGravity,
            gravity.precision == RunPrecision::Mixed};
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
        gravity.levels || asksForLevels(gravity))
        return Method::Pm;
    const MassRange masses = massRangeOf(snapshot);
    if (masses.total == 0) return Method::None;
    const bool needsPairs = masses.isFewBodySystem() || gravity.precision == RunPrecision::Double;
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
    if (method != Method::Pm) return chooseDirect(gravity, method == Method::Direct, input, device);
    refuseIf(gravity.precision == RunPrecision::Double,
             "Mesh gravity is in single precision. For --precision double, use --method direct.");
    if (isAdaptive(gravity, input)) return chooseAdaptive(gravity, input, device);
    return chooseMesh(gravity, input, device);
}

}  // namespace pmsim
