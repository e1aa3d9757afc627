#include "models/assembly.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/error.hpp"
#include "core/memory.hpp"
#include "particles/mass_range.hpp"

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
    refuseIf(total == 0,
             "Galaxies without mass have no orbit. Give each a position and a velocity.");
    const PhasePoint relative =
        relativeMotion(*recipe.orbit, recipe.units.gravitationalConstant * total);
    const auto share = [&](double mass) {
        return PhasePoint{relative.position * (mass / total), relative.velocity * (mass / total)};
    };
    return {share(-massOf(parts[1])), share(massOf(parts[0]))};
}

/// Takes a part's particles to their place in the model, and to its units.
class Placement {
public:
    Placement(const Recipe& recipe, const Member& member, const Part& part, const PhasePoint& place)
        : from_(part.centre),
          to_(place),
          turn_(Rotation::aboutZ(member.node * degree)
                    .after(Rotation::aboutX(member.inclination * degree))),
          mass_(ratioOf(Dimension::Mass, part, recipe)),
          length_(ratioOf(Dimension::Length, part, recipe)),
          speed_(ratioOf(Dimension::Velocity, part, recipe)) {}

    template <class From, class To>
    void copy(const Particles<From>& source, std::size_t i, Particles<To>& target,
              std::size_t j) const {
        target.mass[j] = static_cast<To>(source.mass[i] * mass_);
        const Vec3d offset = source.position[i].template as<double>() - from_.position;
        const Vec3d velocity = source.velocity[i].template as<double>() - from_.velocity;
        target.position[j] = (to_.position + turn_(offset * length_)).template as<To>();
        target.velocity[j] = (to_.velocity + turn_(velocity * speed_)).template as<To>();
    }

private:
    PhasePoint from_, to_;
    Rotation turn_;
    double mass_, length_, speed_;
};

/// Whether single precision would blur a part, which is small for the place that it goes to.
bool needsDoublePrecision(const Recipe& recipe, const Part& part, const PhasePoint& place) {
    const double near = norm(place.position) / ratioOf(Dimension::Length, part, recipe) / 300;
    const auto isNear = [&](const auto& x) {
        return norm(x.template as<double>() - part.centre.position) < near;
    };
    const std::size_t count = part.snapshot.ranks.sum(
        std::visit([&](const auto& set) { return std::ranges::count_if(set.position, isNear); },
                   part.snapshot.particles));
    return 2 * count > part.snapshot.size();
}

/// Where parts differ in a type's softening, the least holds. A part with none leaves all
/// automatic.
std::optional<Softening> softeningOf(const Recipe& recipe, std::span<const Part> parts,
                                     const TypeCounts& counts) {
    TypeLengths lengths;
    for (const Part& part : parts) {
        if (!part.snapshot.softening) return std::nullopt;
        for (int type = 0; type < particleTypeCount; ++type) {
            const double own = part.snapshot.softening.value().length[type] *
                               ratioOf(Dimension::Length, part, recipe);
            if (part.snapshot.countByType[type] > 0)
                lengths[type] = std::min(lengths[type].value_or(own), own);
        }
    }
    return Softening::from(lengths, counts);
}

}  // namespace

Snapshot assemble(const Recipe& recipe, std::span<const Part> parts) {
    Snapshot whole;
    whole.ranks = parts.front().snapshot.ranks;
    whole.units = recipe.units;
    std::size_t heldCount = 0;
    for (const Part& part : parts) {
        std::ranges::transform(whole.countByType, part.snapshot.countByType,
                               whole.countByType.begin(), std::plus{});
        heldCount += part.snapshot.held().count;
    }
    whole.softening = softeningOf(recipe, parts, whole.countByType);
    const std::vector<PhasePoint> places = placesOf(recipe, parts);
    bool wide = false;
    for (std::size_t n = 0; n < parts.size(); ++n)
        wide |= needsDoublePrecision(recipe, parts[n], places[n]);
    checkRoomForParticles("The model", whole.firstOfType(particleTypeCount),
                          (wide ? 21 : 14) * sizeof(float), whole.ranks);
    if (wide) {
        whole.particles.emplace<Particles<double>>(heldCount);
    } else {
        whole.particles.emplace<Particles<float>>(heldCount);
    }

    std::vector<IndexRange> order;
    std::size_t copied = 0;
    std::int64_t passed = 0;
    for (int type = 0; type < particleTypeCount; ++type) {
        for (std::size_t n = 0; n < parts.size(); ++n) {
            const Snapshot& snapshot = parts[n].snapshot;
            const Placement place(recipe, recipe.members[n], parts[n], places[n]);
            const IndexRange held = snapshot.held().partOf(snapshot.ofType(type));
            std::visit(
                [&](const auto& from, auto& to) {
                    for (std::int64_t i = held.first; i < held.end(); ++i)
                        place.copy(from, i, to, copied++);
                },
                snapshot.particles, whole.particles);
            order.push_back(
                {passed + snapshot.ofType(type).partOf(snapshot.held()).first, held.count});
            passed += snapshot.ofType(type).count;
        }
    }
    if (!whole.ranks.alone()) whole.reorder(order);
    return whole;
}

}  // namespace pmsim
