// Element-wise kernels that move particle data about.
#pragma once

#include <cstdint>

#include "particles/bodies.hpp"
#include "particles/particle_view.hpp"

namespace pmsim::shuffle {

template <class Real>
struct SplitColumns {
    const Vec3<Real>* slice;
    std::int64_t first;
    VectorColumnsOf<Real> columns;

    PMSIM_HD void operator()(std::int64_t i) const { columns.store(first + i, slice[i]); }
};

template <class Real>
struct Divide {
    Real* values;
    double unit;

    PMSIM_HD void operator()(std::int64_t i) const {
        values[i] = static_cast<Real>(values[i] / unit);
    }
};

template <class Column>
struct Initialise {
    Column column;
    Bodies bodies;
    Column::Value* values;

    PMSIM_HD void operator()(std::int64_t i) const { values[i] = column(bodies, i); }
};

/// Moves all but what goes to the places [firstSkipped, endSkipped).
template <class Bits>
struct Scatter {
    using Word [[gnu::may_alias]] = Bits;

    const Word* from;
    const std::uint32_t* destination;
    Word* to;
    std::int64_t firstSkipped, endSkipped;

    PMSIM_HD void operator()(std::int64_t i) const {
        const std::int64_t place = destination[i];
        if (place < firstSkipped || place >= endSkipped) to[place] = from[i];
    }
};

/// Collects the particles whose `place` lies in [first, first + count). With no places, each keeps
/// its own.
template <class Source, class T>
struct Collect {
    Source source;
    const std::uint32_t* place;
    std::int64_t first;
    std::int64_t count;
    T* slice;

    PMSIM_HD void operator()(std::int64_t i) const {
        const std::int64_t inSlice = (place != nullptr ? place[i] : i) - first;
        if (inSlice >= 0 && inSlice < count) slice[inSlice] = static_cast<T>(source.load(i));
    }
};

template <class T>
struct Stored {
    const T* values;

    [[nodiscard]] PMSIM_HD T load(std::int64_t i) const { return values[i]; }
};

}  // namespace pmsim::shuffle
