#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <utility>

#include "core/snapshot.hpp"
#include "physics/mass_quantum.hpp"
#include "physics/mesh.hpp"
#include "stepper/bodies.hpp"
#include "stepper/lattice_maker.hpp"
#include "stepper/particle_view.hpp"

namespace pmsim {

/// Element-wise kernels that move particle data about.
namespace shuffle {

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

}  // namespace shuffle

/// Owns the particles on the backend's device, in whatever order suits the kernels.
template <class Backend>
class ParticleStore {
    template <class T>
    using Array = Backend::template Array<T>;

public:
    ParticleStore(const Snapshot& start, const MassRange& masses, const MeshGeometry& mesh)
        : count_(masses.count),
          commonQuanta_(static_cast<float>(masses.heaviest / masses.quantum())),
          meanQuanta_(masses.mean() / masses.quantum()),
          inputIndex_(count_),
          quanta_(masses.allEqual ? 0 : count_) {
        for (auto& column : phaseSpace_) column = Array<float>(count_);
        if (start.lattice) {
            makeLattice<Backend>(*start.lattice, start.box.value(), view());
        } else {
            const auto& particles = std::get<Particles<float>>(start.particles);
            upload(particles.position, view().position);
            upload(particles.velocity, view().velocity);
            Backend::upload(particles.mass.data(), quanta_.size(), quanta_.data());
        }
        Backend::forEach(count_,
                         shuffle::Normalise{view().position, view().velocity, wordsOf(inputIndex_),
                                            quanta(), masses.quantum(), mesh});
    }

    [[nodiscard]] ParticleView view() {
        const auto columns = [&](int first) {
            return VectorColumns{{phaseSpace_[first].data(), phaseSpace_[first + 1].data(),
                                  phaseSpace_[first + 2].data()}};
        };
        return {count_, columns(0), columns(3), quanta(), commonQuanta_};
    }

    [[nodiscard]] Bodies bodies() {
        const auto columns = [](const VectorColumns& vectors) {
            return Vec3<Column>{Column::of(vectors.column.x), Column::of(vectors.column.y),
                                Column::of(vectors.column.z)};
        };
        return {count_,
                columns(view().position),
                columns(view().velocity),
                Column::of(quanta()),
                1 / meanQuanta_,
                wordsOf(inputIndex_)};
    }

    /// Puts the particles in the order of their tiles, one array at a time to save memory. Returns
    /// where each tile starts, followed by the particle count.
    template <class Tiles>
    std::span<const std::uint32_t> sortBy(const Tiles& tiling) {
        if (spare_.empty()) {
            spare_ = Array<float>(count_);
            destination_ = Array<std::uint32_t>(count_);
        }
        const auto tileStarts = sorter_.place(tiling, view(), destination_.data());
        const auto move = [&](Array<float>& column) {
            Backend::forEach(
                count_, shuffle::Scatter{wordsOf(column), destination_.data(), wordsOf(spare_)});
            std::swap(column, spare_);
        };
        for (auto& column : phaseSpace_) move(column);
        if (!quanta_.empty()) move(quanta_);
        move(inputIndex_);
        return tileStarts;
    }

    /// Gives up the memory that only sorting needs, until the next sort.
    void shrink() {
        spare_ = Array<float>();
        destination_ = Array<std::uint32_t>();
    }

    /// Copies `source.load(i)` of each particle to the host, in input order.
    template <class Source, class T>
    void download(const Source& source, HostArray<T>& values) {
        values.resize(count_);
        inSlices<T>([&](T* slice, std::int64_t first, std::int64_t count) {
            Backend::forEach(count_, shuffle::RestoreOrder<Source, T>{source, wordsOf(inputIndex_),
                                                                      first, count, slice});
            Backend::download(slice, count, values.data() + first);
        });
    }

private:
    static std::uint32_t* wordsOf(Array<float>& array) {
        return reinterpret_cast<std::uint32_t*>(array.data());
    }
    float* quanta() { return quanta_.empty() ? nullptr : quanta_.data(); }

    void upload(const HostArray<Vec3f>& values, const VectorColumns& columns) {
        inSlices<Vec3f>([&](Vec3f* slice, std::int64_t first, std::int64_t count) {
            Backend::upload(values.data() + first, count, slice);
            Backend::forEach(count, shuffle::SplitColumns{slice, first, columns});
        });
    }

    /// Large transfers go a quarter at a time, so that they need little device memory.
    template <class T, class Transfer>
    void inSlices(const Transfer& transfer) {
        const std::int64_t sliceSize =
            std::min(count_, std::max(std::int64_t{1} << 22, (count_ + 3) / 4));
        Array<T> slice(sliceSize);
        for (std::int64_t first = 0; first < count_; first += sliceSize) {
            transfer(slice.data(), first, std::min(sliceSize, count_ - first));
        }
    }

    std::int64_t count_;
    float commonQuanta_;
    double meanQuanta_;
    std::array<Array<float>, 6> phaseSpace_;  ///< x, y, z, vx, vy, vz.
    Array<float> inputIndex_;  ///< Whole numbers, in an array that can trade places with the spare.
    Array<float> quanta_;
    Array<float> spare_;
    Array<std::uint32_t> destination_;
    Backend::TileSorter sorter_;
};

}  // namespace pmsim
