#include "models/assembly.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/error.hpp"
#include "core/memory.hpp"
#include "physics/mass_quantum.hpp"

namespace pmsim {
namespace {

/// The second body as the first sees it. Pericentre lies on the x axis.
PhasePoint relativeMotion(const Orbit& orbit, double gravitationalMass) {
    const double e = orbit.eccentricity;
    const double semiLatusRectum = orbit.pericentre * (1 + e);
    const double anomaly =
        e > 0 ? -std::acos(std::clamp((semiLatusRectum / orbit.separation - 1) / e, -1.0, 1.0)) : 0;
    const Vec3d direction = Rotation::aboutZ(anomaly).x;
    return {direction * orbit.separation, Vec3d{-direction.y, e + direction.x, 0} *
                                              std::sqrt(gravitationalMass / semiLatusRectum)};
}

double ratioOf(Dimension dimension, const Part& part, const Recipe& recipe) {
    return part.snapshot.units.value_or(recipe.units).of(dimension) / recipe.units.of(dimension);
}

std::vector<PhasePoint> placesOf(const Recipe& recipe, std::span<const Part> parts) {
    std::vector<PhasePoint> places;
    places.reserve(parts.size());
    for (const Member& member : recipe.members)
        places.push_back({member.position, member.velocity});
    if (!recipe.orbit) return places;

    const auto massOf = [&](const Part& part) {
        return massRangeOf(part.snapshot).total * ratioOf(Dimension::Mass, part, recipe);
    };
    const double total = massOf(parts[0]) + massOf(parts[1]);
    if (total == 0) {
        throw InputError(
            "Galaxies without mass have no orbit. Give each a position and a velocity.");
    }
    const PhasePoint relative =
        relativeMotion(*recipe.orbit, recipe.units.gravitationalConstant * total);
    const auto share = [&](double mass) {
        return PhasePoint{relative.position * (mass / total), relative.velocity * (mass / total)};
    };
    return {share(-massOf(parts[1])), share(massOf(parts[0]))};
}

}  // namespace

Snapshot assemble(const Recipe& recipe, std::span<const Part> parts) {
    Snapshot whole;
    whole.units = recipe.units;
    for (const Part& part : parts) {
        std::ranges::transform(whole.countByType, part.snapshot.countByType,
                               whole.countByType.begin(), std::plus{});
    }
    const std::size_t count = whole.firstOfType(particleTypeCount);
    checkRoomForParticles("The model", count, 14 * sizeof(float));
    auto& to = whole.particles.emplace<Particles<float>>(count);

    const std::vector<PhasePoint> places = placesOf(recipe, parts);
    std::array<std::size_t, particleTypeCount> placed{};
    for (std::size_t n = 0; n < parts.size(); ++n) {
        const Part& part = parts[n];
        const Member& member = recipe.members[n];
        const Rotation turn = Rotation::aboutZ(member.node * degree)
                                  .after(Rotation::aboutX(member.inclination * degree));
        const double mass = ratioOf(Dimension::Mass, part, recipe);
        const double length = ratioOf(Dimension::Length, part, recipe);
        const double speed = ratioOf(Dimension::Velocity, part, recipe);
        const auto copy = [&](const auto& from, std::size_t i, std::size_t j) {
            to.mass[j] = static_cast<float>(from.mass[i] * mass);
            const Vec3d offset = from.position[i].template as<double>() - part.centre.position;
            const Vec3d velocity = from.velocity[i].template as<double>() - part.centre.velocity;
            to.position[j] = (places[n].position + turn(offset * length)).as<float>();
            to.velocity[j] = (places[n].velocity + turn(velocity * speed)).as<float>();
        };
        for (int type = 0; type < particleTypeCount; ++type) {
            const std::size_t source = part.snapshot.firstOfType(type);
            const std::size_t target = whole.firstOfType(type) + placed[type];
            const std::size_t size = part.snapshot.countByType[type];
            std::visit(
                [&](const auto& from) {
                    for (std::size_t i = 0; i < size; ++i) copy(from, source + i, target + i);
                },
                part.snapshot.particles);
            placed[type] += size;
        }
    }
    return whole;
}

}  // namespace pmsim
