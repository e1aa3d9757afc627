#include "io/losses.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <limits>

#include "core/error.hpp"

namespace pmsim {
namespace {

bool idsAreInOrder(const HostArray<std::uint64_t>& ids) {
    return std::ranges::all_of(ids, [&](const std::uint64_t& id) {
        return id == static_cast<std::uint64_t>(&id - ids.data()) + 1;
    });
}

}  // namespace

Notes lossesIn(std::string_view format, const Capacity& capacity, const Snapshot& snapshot) {
    refuseIf(std::ranges::any_of(snapshot.external, &ExternalPotential::partOfModel),
             "{} cannot hold the model's rigid components, without which it would fly apart. Write "
             "HDF5 instead.",
             format);
    std::vector<std::string> lost;
    if (!snapshot.external.empty()) lost.emplace_back("the external potentials");
    if (!capacity.doublePrecision && snapshot.precision() == Precision::Double) {
        checkFitsSinglePrecision(snapshot, "Write HDF5 or text instead.");
        lost.emplace_back("double precision");
    }
    if (!capacity.types && std::ranges::max(snapshot.countByType) != snapshot.size())
        lost.emplace_back("the particle types");
    if (!capacity.ids && !idsAreInOrder(snapshot.ids)) lost.emplace_back("the IDs");
    if (!capacity.time && snapshot.time != 0)
        lost.push_back(fmt::format("the time ({})", snapshot.time));
    if (!capacity.box && snapshot.box) {
        lost.push_back(fmt::format("the periodic box ({}--box {})",
                                   snapshot.cosmology ? "" : "--boundary periodic ",
                                   *snapshot.box));
    }
    if (!capacity.units && snapshot.units && *snapshot.units != Units::nbody() &&
        !snapshot.cosmology) {
        lost.push_back(
            fmt::format("the units ({}; give --units to run it)", describe(*snapshot.units)));
    }
    const auto& c = snapshot.cosmology;
    if (!capacity.cosmology && c) {
        lost.push_back(fmt::format(
            "the cosmology (--set cosmology.omega_matter={} --set cosmology.omega_lambda={} --set "
            "cosmology.hubble={}{})",
            c->omegaMatter, c->omegaLambda, c->hubble,
            capacity.time
                ? ""
                : fmt::format(" --set cosmology.start_redshift={}", snapshot.redshift())));
    }
    if (!capacity.darkEnergy && c && (c->w0 != -1 || c->wa != 0)) {
        lost.push_back(fmt::format("the dark energy (--set cosmology.w0={} --set cosmology.wa={})",
                                   c->w0, c->wa));
    }
    if (!capacity.softening && snapshot.softening) {
        lost.push_back(
            fmt::format("the softening ({})", describe(*snapshot.softening, snapshot.countByType)));
    }
    if (lost.empty()) return {};
    return {fmt::format("{} cannot hold {}.", format, fmt::join(lost, ", "))};
}

void checkFitsSinglePrecision(const Snapshot& snapshot, std::string_view remedy) {
    const auto* particles = std::get_if<Particles<double>>(&snapshot.particles);
    if (particles == nullptr) return;
    for (std::size_t i = 0; i < particles->size(); ++i) {
        const double mass = particles->mass[i];
        const double largest =
            std::max({mass, norm(particles->position[i]), norm(particles->velocity[i])});
        if (largest <= std::numeric_limits<float>::max() &&
            (mass == 0 || mass >= std::numeric_limits<float>::min())) {
            continue;
        }
        throw InputError("Particle {} has numbers outside the range of single precision. {}",
                         snapshot.firstHeld + i + 1, remedy);
    }
}

}  // namespace pmsim
