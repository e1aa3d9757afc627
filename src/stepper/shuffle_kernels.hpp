// Element-wise kernels that move particle data about.
#pragma once

#include <cmath>
#include <cstdint>

#include "physics/mesh.hpp"
#include "stepper/bodies.hpp"
#include "stepper/particle_view.hpp"

namespace pmsim::shuffle {

struct SplitColumns {
    const Vec3f* slice;
    std::int64_t first;
    VectorColumns columns;

    PMSIM_HD void operator()(std::int64_t i) const { columns.store(first + i, slice[i]); }
};

struct Normalise {
    VectorColumns position;
    VectorColumns velocity;
    std::uint32_t* inputIndex;
    float* mass;  ///< May be null.
    double quantum;
    MeshGeometry mesh;

    PMSIM_HD void operator()(std::int64_t i) const {
        // The remainder is exact however far outside the box the input lies.
        const Vec3f p = position.load(i);
        const auto reduced = [&](float x) {
            return mesh.periodic ? std::fmod(x, mesh.side) : x + 0;
        };
        position.store(i, mesh.wrap(Vec3f{reduced(p.x), reduced(p.y), reduced(p.z)}));
        velocity.store(i, velocity.load(i) + Vec3f{});  // A kick of 0 would turn -0 into 0 anyway.
        inputIndex[i] = static_cast<std::uint32_t>(i);
        if (mass != nullptr) mass[i] = static_cast<float>(mass[i] / quantum);
    }
};

struct Scatter {
    using Word [[gnu::may_alias]] = std::uint32_t;

    const Word* from;
    const std::uint32_t* destination;
    Word* to;

    PMSIM_HD void operator()(std::int64_t i) const { to[destination[i]] = from[i]; }
};

/// Only what goes outside the places [first, end).
struct ScatterExcept {
    Scatter scatter;
    std::int64_t first, end;

    PMSIM_HD void operator()(std::int64_t i) const {
        const std::int64_t place = scatter.destination[i];
        if (place < first || place >= end) scatter(i);
    }
};

/// Collects the particles whose input index lies in [first, first + count).
template <class Source, class T>
struct RestoreOrder {
    Source source;
    const std::uint32_t* inputIndex;
    std::int64_t first;
    std::int64_t count;
    T* slice;

    PMSIM_HD void operator()(std::int64_t i) const {
        const std::int64_t place = inputIndex[i] - first;
        if (place >= 0 && place < count) slice[place] = source.load(i);
    }
};

struct IssuePassports {
    TypeSelection types;
    std::uint32_t home;
    Passport* passport;

    PMSIM_HD void operator()(std::int64_t i) const {
        passport[i] = {static_cast<std::uint32_t>(types.typeOf(static_cast<std::uint32_t>(i))),
                       home};
    }
};

/// The rank whose slab each particle is in.
struct FindOwner {
    VectorColumns position;
    MeshGeometry mesh;
    int rankCount;
    std::uint32_t* rank;

    PMSIM_HD void operator()(std::int64_t i) const {
        const auto plane = static_cast<int>(mesh.coordinatesOf(position.load(i)).x);
        rank[i] = wrapNearIndex(plane, mesh.slab.period) * rankCount / mesh.slab.period;
    }
};

struct FindHome {
    const Passport* passport;
    std::uint32_t* rank;

    PMSIM_HD void operator()(std::int64_t i) const { rank[i] = passport[i].home; }
};

template <class Source, class T>
struct Pack {
    Source source;
    const std::uint32_t* destination;
    T* to;

    PMSIM_HD void operator()(std::int64_t i) const { to[destination[i]] = source.load(i); }
};

template <class T>
struct Stored {
    const T* values;

    [[nodiscard]] PMSIM_HD T load(std::int64_t i) const { return values[i]; }
};

}  // namespace pmsim::shuffle
