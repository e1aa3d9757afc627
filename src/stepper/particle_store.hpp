#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <utility>

#include "core/snapshot.hpp"
#include "physics/mass_quantum.hpp"
#include "stepper/device_exchange.hpp"
#include "stepper/lattice_maker.hpp"
#include "stepper/shuffle_kernels.hpp"
#include "stepper/tiling.hpp"

namespace pmsim {

/// Owns the particles on the backend's device, in whatever order suits the kernels. They start on
/// the rank whose snapshot holds them, their home, and may migrate to others.
template <class Backend>
class ParticleStore {
    template <class T>
    using Array = Backend::template Array<T>;

public:
    ParticleStore(const Snapshot& start, const MassRange& masses, const MeshGeometry& mesh)
        : count_(start.held().count),
          homeCount_(count_),
          equalMasses_(masses.allEqual),
          exchange_(start.ranks),
          commonQuanta_(static_cast<float>(masses.heaviest / masses.quantum())),
          meanQuanta_(masses.mean() / masses.quantum()),
          inputIndex_(count_),
          quanta_(masses.allEqual ? 0 : count_),
          passport_(start.ranks.alone() ? 0 : count_) {
        for (auto& column : phaseSpace_) column = Array<float>(count_);
        if (start.lattice) {
            makeLattice<Backend>(*start.lattice, start.box.value(), start.ranks, view());
        } else {
            const auto& particles = std::get<Particles<float>>(start.particles);
            upload(particles.position, view().position);
            upload(particles.velocity, view().velocity);
            Backend::upload(particles.mass.data(), quanta_.size(), quanta_.data());
        }
        Backend::forEach(count_,
                         shuffle::Normalise{view().position, view().velocity, wordsOf(inputIndex_),
                                            quanta(), masses.quantum(), mesh});
        Backend::forEach(
            std::ssize(passport_),
            shuffle::IssuePassports{TypeSelection::of(start, 0),
                                    static_cast<std::uint32_t>(ranks().rank()), passports()});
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
                wordsOf(inputIndex_),
                passports()};
    }

    /// Puts the particles in the order of their tiles, one array at a time to save memory. Returns
    /// where each tile starts, followed by the particle count.
    template <class Tiles>
    std::span<const std::uint32_t> sortBy(const Tiles& tiling) {
        const auto tileStarts = sorter_.place(tiling, view(), destination());
        forEachColumn([&](Array<float>& column) {
            scatterToSpare(column);
            std::swap(column, spare_);
        });
        return tileStarts;
    }

    /// Sends each particle to the rank whose slab it is in. If there is room, those that arrive go
    /// at the end, and those that left stay behind as copies, for `keepFirst` to drop after a sort.
    void migrate(const MeshGeometry& mesh) {
        Backend::forEach(count_,
                         shuffle::FindOwner{view().position, mesh, ranks().count(), destination()});
        auto [sends, receives] = placeByRank();
        const IndexRange staying = sends[ranks().rank()];
        const std::int64_t count = receives.back().end();
        const std::int64_t withCopies = count_ + count - staying.count;
        const std::int64_t room = std::ssize(inputIndex_);
        if (withCopies > room || count < room / 2) return moveAll(sends, receives);

        sends[ranks().rank()] = receives[ranks().rank()] = {};
        receives = Ranks::endToEnd(Ranks::countsOf(receives));
        forEachColumn([&, &sends = sends, &receives = receives](Array<float>& column) {
            Backend::forEach(count_, shuffle::ScatterExcept{
                                         {wordsOf(column), destination_.data(), wordsOf(spare_)},
                                         staying.first,
                                         staying.end()});
            exchange_(wordsOf(spare_), sends, wordsOf(column) + count_, receives);
        });
        count_ = withCopies;
    }

    void keepFirst(std::int64_t count) { count_ = count; }

    /// Gives up the memory that only sorting needs, until the next sort.
    void shrink() {
        spare_ = Array<float>();
        destination_ = Array<std::uint32_t>();
    }

    /// Copies `source.load(i)` of each particle to the host of its home, in input order.
    template <class Source, class T>
    void download(const Source& source, HostArray<T>& values) {
        if (ranks().alone()) return restoreOrder(source, wordsOf(inputIndex_), values);
        Backend::forEach(count_, shuffle::FindHome{passports(), destination()});
        const auto [sends, receives] = placeByRank();
        Array<std::uint32_t> inputIndex(homeCount_);
        scatterToSpare(inputIndex_);
        exchange_(wordsOf(spare_), sends, inputIndex.data(), receives);

        Array<T> leaving(count_);
        Array<T> arrived(homeCount_);
        Backend::forEach(count_, shuffle::Pack<Source, T>{source, destination(), leaving.data()});
        exchange_(leaving.data(), sends, arrived.data(), receives);
        leaving = Array<T>();
        restoreOrder(shuffle::Stored<T>{arrived.data()}, inputIndex.data(), values);
    }

private:
    static std::uint32_t* wordsOf(Array<float>& array) {
        return reinterpret_cast<std::uint32_t*>(array.data());
    }
    float* quanta() { return equalMasses_ ? nullptr : quanta_.data(); }
    Passport* passports() { return reinterpret_cast<Passport*>(passport_.data()); }
    [[nodiscard]] const Ranks& ranks() const { return exchange_.ranks(); }

    template <class Action>
    void forEachColumn(const Action& action) {
        for (auto& column : phaseSpace_) action(column);
        if (!equalMasses_) action(quanta_);
        if (!ranks().alone()) action(passport_);
        action(inputIndex_);
    }

    std::uint32_t* destination() {
        if (spare_.empty()) {
            spare_ = Array<float>(inputIndex_.size());
            destination_ = Array<std::uint32_t>(inputIndex_.size());
        }
        return destination_.data();
    }

    void scatterToSpare(Array<float>& column) {
        Backend::forEach(count_,
                         shuffle::Scatter{wordsOf(column), destination_.data(), wordsOf(spare_)});
    }

    /// Migrates into new arrays, one at a time, with room to grow.
    void moveAll(const Ranks::Routes& sends, const Ranks::Routes& receives) {
        const std::int64_t count = receives.back().end();
        if (count > maxParticlesOnRank)
            throw std::runtime_error("One rank's slab has over 2^31 particles. Use more ranks.");
        forEachColumn([&](Array<float>& column) {
            scatterToSpare(column);
            column = Array<float>();
            column = Array<float>(count + count / 8);
            exchange_(wordsOf(spare_), sends, wordsOf(column), receives);
        });
        count_ = count;
        shrink();
    }

    /// Turns each `destination` from a rank into a place in what is sent. Returns the routes out
    /// and in.
    std::pair<Ranks::Routes, Ranks::Routes> placeByRank() {
        const auto starts =
            sorter_.place(GivenBins{destination(), static_cast<std::uint32_t>(ranks().count())},
                          view(), destination());
        Ranks::Routes sends(ranks().count());
        for (std::size_t n = 0; n < sends.size(); ++n)
            sends[n] = {starts[n], starts[n + 1] - starts[n]};
        return {sends, ranks().receivesFor(sends)};
    }

    template <class Source, class T>
    void restoreOrder(const Source& source, const std::uint32_t* inputIndex, HostArray<T>& values) {
        values.resize(homeCount_);
        inSlices<T>([&](T* slice, std::int64_t first, std::int64_t count) {
            Backend::forEach(homeCount_, shuffle::RestoreOrder<Source, T>{source, inputIndex, first,
                                                                          count, slice});
            Backend::download(slice, count, values.data() + first);
        });
    }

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
            std::min(homeCount_, std::max(std::int64_t{1} << 22, (homeCount_ + 3) / 4));
        Array<T> slice(sliceSize);
        for (std::int64_t first = 0; first < homeCount_; first += sliceSize) {
            transfer(slice.data(), first, std::min(sliceSize, homeCount_ - first));
        }
    }

    std::int64_t count_;  ///< The arrays are all of one size, which may be larger.
    std::int64_t homeCount_;
    bool equalMasses_;
    DeviceExchange<Backend> exchange_;
    float commonQuanta_;
    double meanQuanta_;
    std::array<Array<float>, 6> phaseSpace_;  ///< x, y, z, vx, vy, vz.
    Array<float> inputIndex_;  ///< Whole numbers, in an array that can trade places with the spare.
    Array<float> quanta_;
    Array<float> passport_;
    Array<float> spare_;
    Array<std::uint32_t> destination_;
    Backend::TileSorter sorter_;
};

}  // namespace pmsim
