#include "run/choose_gravity.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "analysis/bulk.hpp"
#include "analysis/sample.hpp"
#include "core/error.hpp"
#include "io/losses.hpp"
#include "physics/mass_quantum.hpp"
#include "run/input.hpp"

namespace pmsim {
namespace {

constexpr int smallestAutoMesh = 32;

void refuseIf(bool wrong, std::string_view message) {
    if (wrong) throw InputError(std::string(message));
}

template <class Wanted>
Wanted kernelOf(const Kernel& kernel) {
    const auto* wanted = std::get_if<Wanted>(&kernel);
    if (wanted != nullptr) return *wanted;
    throw InputError(
        "gravity.kernel names a kernel of the other method. Use --kernel auto, or change "
        "--method.");
}

void useSinglePrecision(Snapshot& snapshot) {
    checkFitsSinglePrecision(snapshot,
                             "Rescale the input, or use --method direct --precision double.");
    snapshot.setPrecision(Precision::Single);
}

std::vector<Vec3d> samplePositions(const Snapshot& snapshot) {
    return positionsAt(snapshot, sampleIndices(snapshot.size(), 1001));
}

double medianDistanceFrom(const Vec3d& centre, const Snapshot& snapshot,
                          const std::optional<double>& box) {
    const std::vector<Vec3d> sample = samplePositions(snapshot);
    std::vector<double> distances(sample.size());
    std::ranges::transform(sample, distances.begin(),
                           [&](const Vec3d& p) { return norm(separation(p, centre, box)); });
    return quantile(distances, 0.5);
}

/// Many files of isolated systems have a box size that their own code never used.
void checkParticlesAreInside(ParticleFile& input, double box, bool boxIsCertain) {
    const auto& positions = std::get<Particles<float>>(input.snapshot.particles).position;
    const auto outside = std::ranges::count_if(positions, [&](const Vec3f& p) {
        return std::min({p.x, p.y, p.z}) < 0 || std::max({p.x, p.y, p.z}) > box;
    });
    refuseIf(
        !boxIsCertain && outside > std::ssize(positions) / 10,
        fmt::format("The input gives a box from 0 to {:g}, but {} particles lie outside it. Give "
                    "--boundary isolated, or --boundary periodic to wrap them.",
                    box, outside));
    if (outside == 0) return;
    input.notes.push_back(
        fmt::format("{} particles lie outside the box, and are wrapped into it.", outside));
}

Int3 automaticMesh(const ParticleFile& input, double box) {
    const Snapshot& snapshot = input.snapshot;
    const int side = fftFriendlySize(
        std::max<double>(std::cbrt(static_cast<double>(snapshot.size())), smallestAutoMesh));
    if (!input.classic && snapshot.size() > 1) {
        const double radius =
            medianDistanceFrom(middleOf(samplePositions(snapshot), box), snapshot, box);
        refuseIf(
            radius < box / side,
            fmt::format(
                "Half the particles lie within {:.3g} of their centre, but the automatic mesh has "
                "cells of {:.3g}. Give --boundary isolated, or a finer --mesh.",
                radius, box / side));
    }
    return {side, side, side};
}

PmConfig chooseMesh(Settings::Gravity& gravity, ParticleFile& input, const Units& units) {
    Snapshot& snapshot = input.snapshot;
    refuseIf(gravity.boundary == Boundary::Isolated,
             "Mesh gravity needs a periodic box. For isolated boundaries, use --method direct.");
    refuseIf(input.oblongBox && !gravity.box,
             "The input's periodic box is not a cube, which pmsim needs. Give --box, or --boundary "
             "isolated.");
    refuseIf(!snapshot.box && !gravity.box,
             "Mesh gravity needs a periodic box, and the input has none. Give --box, or use "
             "--method direct.");
    refuseIf(gravity.precision == Precision::Double,
             "Mesh gravity is in single precision. For --precision double, use --method direct.");
    refuseIf(
        gravity.softening && gravity.softening->value > 0,
        "Periodic mesh gravity is softened by its cells. Choose --mesh in place of --softening, or "
        "use --method direct.");
    const bool boxIsCertain = input.classic || gravity.boundary || gravity.box;
    gravity.boundary = Boundary::Periodic;
    gravity.precision = Precision::Single;

    const double box = toRunUnits(settle(gravity.box, {snapshot.box.value_or(0)}),
                                  Dimension::Length, units, "gravity.box");
    snapshot.box = box;
    snapshot.softening.reset();
    useSinglePrecision(snapshot);
    checkParticlesAreInside(input, box, boxIsCertain);
    if (!gravity.mesh) gravity.mesh = automaticMesh(input, box);
    return {.cells = *gravity.mesh,
            .box = box,
            .gravitationalConstant = units.gravitationalConstant,
            .assignment = gravity.assignment,
            .gradientOrder = gravity.gradientOrder,
            .kernel = kernelOf<PmKernel>(settle(gravity.kernel, PmKernel::Fused)),
            .blockSize = settle(gravity.blockSize, defaultBlockSize)};
}

/// Half the spacing is near the softening with the least force error in a Plummer sphere.
double automaticSoftening(const Snapshot& snapshot) {
    if (snapshot.softening) return *snapshot.softening;
    const auto masses = std::visit(
        [](const auto& set) { return MassRange::of(std::span(set.mass)); }, snapshot.particles);
    if (masses.isFewBodySystem()) return 0;
    return roundedToTwoFigures(typicalSpacing(snapshot) / 2);
}

/// Single precision must hold positions to a small part of the softening. It cannot for a compact
/// system far from the origin, or with no softening, where steps can be arbitrarily short.
Precision automaticPrecision(const Snapshot& snapshot, double softening) {
    const double rounding =
        std::numeric_limits<float>::epsilon() * medianDistanceFrom({}, snapshot, std::nullopt);
    return rounding < 1e-4 * softening ? Precision::Single : Precision::Double;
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
    refuseIf(gravity.boundary == Boundary::Periodic || gravity.box,
             "Direct summation has open boundaries. Drop --boundary periodic and --box, or use "
             "--method pm.");
    refuseIf(
        gravity.mesh.has_value(),
        "Direct summation has no mesh. Use --mesh auto, or --method pm with a periodic --box.");
    gravity.boundary = Boundary::Isolated;
    if (snapshot.box || input.oblongBox) {
        input.notes.emplace_back(
            "The input has a periodic box, but direct summation has open boundaries.");
    }
    snapshot.box.reset();

    if (!gravity.softening) gravity.softening = {automaticSoftening(snapshot)};
    const double softening =
        toRunUnits(*gravity.softening, Dimension::Length, units, "gravity.softening");
    snapshot.softening = softening;
    if (settle(gravity.precision, automaticPrecision(snapshot, softening)) == Precision::Single) {
        useSinglePrecision(snapshot);
    } else {
        snapshot.setPrecision(Precision::Double);
    }
    if (const auto pair = softening == 0 ? findCoincident(snapshot) : std::nullopt) {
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
        .blockSize = settle(gravity.blockSize, fastestDirectBlockSize(kernel, count))};
    checkKernelAndBlockSize(config, device);
    return config;
}

bool isFftFriendly(int size) {
    if (size % 2 != 0) return false;
    for (const int prime : {2, 3, 5}) {
        while (size % prime == 0) size /= prime;
    }
    return size == 1;
}

}  // namespace

Method chooseMethod(const Settings::Gravity& gravity, const ParticleFile& input) {
    if (gravity.method) return *gravity.method;
    if (gravity.kernel)
        return std::holds_alternative<PmKernel>(*gravity.kernel) ? Method::Pm : Method::Direct;
    if (gravity.boundary)
        return *gravity.boundary == Boundary::Periodic ? Method::Pm : Method::Direct;
    return input.snapshot.box || input.oblongBox || gravity.box ? Method::Pm : Method::Direct;
}

GravityConfig chooseGravity(Settings::Gravity& gravity, ParticleFile& input, const Units& units,
                            const Device& device) {
    if (settle(gravity.method, chooseMethod(gravity, input)) == Method::Pm)
        return chooseMesh(gravity, input, units);
    return chooseDirect(gravity, input, units, device);
}

int fftFriendlySize(double wanted) {
    int below = std::max(2, static_cast<int>(wanted));
    int above = below;
    while (!isFftFriendly(below)) --below;
    while (above < wanted || !isFftFriendly(above)) ++above;
    return wanted - below < above - wanted ? below : above;
}

}  // namespace pmsim
