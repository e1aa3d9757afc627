#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <utility>
#include <vector>

#include "backend/backend.hpp"
#include "backend/reduction.hpp"
#include "domain/device_exchange.hpp"
#include "particles/columns.hpp"
#include "particles/device_particles.hpp"
#include "particles/mass_range.hpp"
#include "particles/shuffle_kernels.hpp"
#include "particles/tiling.hpp"

namespace pmsim {

/// The particles on a backend's device: named columns that all move together, into whatever order
/// suits the kernels. They start on the rank whose snapshot holds them, their home, and may
/// migrate.
template <DeviceBackend Backend, class Real>
class ParticleSet final : public DeviceParticles {
public:
    using View = ParticleViewOf<Real>;

    /// `place(view)` gives positions and velocities to particles that `start` does not hold yet.
    template <class Place>
    ParticleSet(const Snapshot& start, const MassRange& masses, double massUnit, bool keepsOrder,
                const Place& place)
        : homeCount_(start.held().count),
          room_(homeCount_),
          masses_(masses),
          massUnit_(massUnit),
          groups_(typeGroupsOf(start)),
          exchange_(start.ranks) {
        for (const std::string_view name : {"x", "y", "z", "vx", "vy", "vz"}) addColumn<Real>(name);
        Real* mass = masses.allEqual ? nullptr : addColumn<Real>("mass");
        updateView(homeCount_);
        if (start.lattice) {
            place(view_);
        } else {
            const auto& host = std::get<Particles<Real>>(start.particles);
            upload(host.position, view_.position);
            upload(host.velocity, view_.velocity);
            if (mass != nullptr) {
                Backend::upload(host.mass.data(), homeCount_, mass);
                Backend::forEach(homeCount_, shuffle::Divide<Real>{mass, massUnit});
            }
        }
        std::apply([&](auto... each) { (addIfNeeded(decltype(each)::of(start), keepsOrder), ...); },
                   columns::All{});
    }

    /// Good until the particles are next sorted or migrated.
    [[nodiscard]] const View& view() const { return view_; }

    /// Null if there is no such column.
    template <class Value>
    [[nodiscard]] Value* column(std::string_view name) {
        for (Column& column : columns_)
            if (column.name == name) return as<Value>(column.bytes);
        return nullptr;
    }

    [[nodiscard]] const MassRange& masses() const { return masses_; }
    [[nodiscard]] double massUnit() const { return massUnit_; }
    [[nodiscard]] const Ranks& ranks() const { return exchange_.ranks(); }
    [[nodiscard]] bool isInInputOrder() const { return inInputOrder_; }
    Backend::Reducer& reducer() { return reducer_; }

    /// Of `term(i)`, which is not negative, over the particles of all ranks.
    template <class Term>
    double largest(const Term& term) {
        return ranks().largest(reducer_(view_.count, term, Largest{}));
    }

    ParticleStats stats() override {
        return ParticleStats(
            [this](const Tally& tally) { return reducer_.answer(tally, bodies(), ranks()); });
    }

    /// Puts the particles in the order of their tiles, one column at a time to save memory. Returns
    /// where each tile starts, followed by the particle count.
    template <class Tiles>
    std::span<const std::uint32_t> sortBy(const Tiles& tiling) {
        const auto tileStarts = sorter_.place(tiling, view_, destination());
        rearrange(view_.count, [&](Column& column) { std::swap(column.bytes, scatter(column)); });
        return tileStarts;
    }

    /// Sends each particle to the rank `owner.load(i)`. If there is room, those that arrive go at
    /// the end, and those that left stay behind as copies, for `keepFirst` to drop after a sort.
    template <class Owner>
    void migrate(const Owner& owner) {
        Backend::forEach(view_.count, shuffle::Collect<Owner, std::uint32_t>{
                                          owner, nullptr, 0, view_.count, destination()});
        auto [sends, receives] = placeByRank(destination());
        const IndexRange staying = sends[ranks().rank()];
        const std::int64_t count = receives.back().end();
        const std::int64_t withCopies = view_.count + count - staying.count;
        if (withCopies > room_ || count < room_ / 2) return moveAll(sends, receives);

        sends[ranks().rank()] = receives[ranks().rank()] = {};
        receives = Ranks::endToEnd(Ranks::countsOf(receives));
        rearrange(withCopies, [&, &sends = sends, &receives = receives](Column& column) {
            exchange_(scatter(column, staying).data(), sends,
                      column.bytes.data() + view_.count * column.width, receives, column.width);
        });
    }

    void keepFirst(std::int64_t count) { view_.count = count; }

    /// Frees the memory that only sorting needs, until the next sort.
    void freeScratch() {
        spares_ = {};
        destination_ = ArrayOn<Backend, std::uint32_t>();
    }

    void download(Snapshot& snapshot) override {
        auto& host = std::get<Particles<Real>>(snapshot.particles);
        if (snapshot.lattice) host.mass.assign(homeCount_, static_cast<Real>(masses_.heaviest));
        snapshot.lattice.reset();
        download(view_.position, host.position);
        download(view_.velocity, host.velocity);
    }

    HostArray<double> downloadColumn(std::string_view name) override {
        HostArray<double> values;
        const auto downloadIfNamed = [&]<class Kind>(Kind) {
            const shuffle::Stored<typename Kind::Value> stored{column<typename Kind::Value>(name)};
            const bool isThere = std::any_of(columns_.begin(), columns_.end(),
                                             [&](const Column& c) { return c.name == name; });
            if (name == Kind::name && isThere) download(stored, values);
        };
        std::apply([&](auto... each) { (downloadIfNamed(each), ...); }, columns::All{});
        return values;
    }

    /// Copies `source.load(i)` of each particle to the host of its home, in input order.
    template <class Source, class T>
    void download(const Source& source, HostArray<T>& values) {
        const std::uint32_t* inputIndex = column<std::uint32_t>(columns::InputIndex::name);
        if (ranks().alone() || inInputOrder_) return restoreOrder(source, inputIndex, values);
        const auto routes = placeByRank(column<std::uint32_t>(columns::HomeRank::name));
        ArrayOn<Backend, std::uint32_t> indexAtHome =
            sendHome<std::uint32_t>(shuffle::Stored<std::uint32_t>{inputIndex}, routes);
        ArrayOn<Backend, T> arrived = sendHome<T>(source, routes);
        restoreOrder(shuffle::Stored<T>{arrived.data()}, indexAtHome.data(), values);
    }

private:
    struct Column {
        std::string_view name;
        std::int64_t width;  ///< In bytes, for each of `room_` particles.
        ArrayOn<Backend, std::byte> bytes;
    };

    /// Out to each rank, and in from each.
    using Routes = std::pair<Ranks::Routes, Ranks::Routes>;

    template <class T>
    static T* as(ArrayOn<Backend, std::byte>& bytes) {
        return reinterpret_cast<T*>(bytes.data());
    }

    template <class Value>
    Value* addColumn(std::string_view name) {
        static_assert(sizeof(Value) == 4 || sizeof(Value) == 8);
        columns_.push_back(
            {name, sizeof(Value), ArrayOn<Backend, std::byte>(room_ * sizeof(Value))});
        return as<Value>(columns_.back().bytes);
    }

    template <class Kind>
    void addIfNeeded(const std::optional<Kind>& kind, bool keepsOrder) {
        if (!kind || (keepsOrder && requires { Kind::followsFromOrder; })) return;
        const Bodies before = bodies();
        Backend::forEach(
            view_.count,
            shuffle::Initialise<Kind>{*kind, before, addColumn<typename Kind::Value>(Kind::name)});
    }

    void updateView(std::int64_t count) {
        view_ = {count,
                 {{column<Real>("x"), column<Real>("y"), column<Real>("z")}},
                 {{column<Real>("vx"), column<Real>("vy"), column<Real>("vz")}},
                 column<Real>("mass"),
                 static_cast<Real>(masses_.heaviest / massUnit_)};
    }

    Bodies bodies() {
        const auto strided = [](const Vec3<Real*>& vector) {
            return Vec3<StridedColumn>{StridedColumn::of(vector.x), StridedColumn::of(vector.y),
                                       StridedColumn::of(vector.z)};
        };
        return {view_.count,
                strided(view_.position.column),
                strided(view_.velocity.column),
                StridedColumn::of(view_.mass),
                1 / (masses_.mean() / massUnit_),
                groups_,
                column<std::uint32_t>(columns::Type::name)};
    }

    /// Lets `move` act on each column, which leaves `count` particles.
    template <class Move>
    void rearrange(std::int64_t count, const Move& move) {
        for (Column& column : columns_) move(column);
        updateView(count);
        inInputOrder_ = false;
    }

    std::uint32_t* destination() {
        if (destination_.empty()) destination_ = ArrayOn<Backend, std::uint32_t>(room_);
        return destination_.data();
    }

    /// Returns a spare array, with the column's values at their destinations.
    ArrayOn<Backend, std::byte>& scatter(Column& column, const IndexRange& skipped = {}) {
        ArrayOn<Backend, std::byte>& spare = spares_[column.width / 8];
        if (spare.empty()) spare = ArrayOn<Backend, std::byte>(room_ * column.width);
        const auto inWords = [&]<class Word>(Word) {
            Backend::forEach(view_.count,
                             shuffle::Scatter<Word>{as<Word>(column.bytes), destination(),
                                                    as<Word>(spare), skipped.first, skipped.end()});
        };
        column.width == 4 ? inWords(std::uint32_t{}) : inWords(std::uint64_t{});
        return spare;
    }

    /// Migrates into new arrays, one at a time, with room to grow.
    void moveAll(const Ranks::Routes& sends, const Ranks::Routes& receives) {
        const std::int64_t count = receives.back().end();
        if (count > maxParticlesOnRank)
            throw std::runtime_error("One rank's slab has over 2^31 particles. Use more ranks.");
        const std::int64_t room = count + count / 8;
        rearrange(count, [&](Column& column) {
            const std::byte* leaving = scatter(column).data();
            column.bytes = ArrayOn<Backend, std::byte>();
            column.bytes = ArrayOn<Backend, std::byte>(room * column.width);
            exchange_(leaving, sends, column.bytes.data(), receives, column.width);
        });
        room_ = room;
        freeScratch();
    }

    /// Makes each destination the particle's place in what is sent to its `rank`.
    Routes placeByRank(const std::uint32_t* rank) {
        const auto starts =
            sorter_.place(GivenBins{rank, static_cast<std::uint32_t>(ranks().count())},
                          ParticleView{view_.count, {}, {}, nullptr, 0}, destination());
        Ranks::Routes sends(ranks().count());
        for (std::size_t n = 0; n < sends.size(); ++n)
            sends[n] = {starts[n], starts[n + 1] - starts[n]};
        return {sends, ranks().receivesFor(sends)};
    }

    template <class T, class Source>
    ArrayOn<Backend, T> sendHome(const Source& source, const Routes& routes) {
        ArrayOn<Backend, T> leaving(view_.count);
        ArrayOn<Backend, T> arrived(homeCount_);
        Backend::forEach(view_.count, shuffle::Collect<Source, T>{source, destination(), 0,
                                                                  view_.count, leaving.data()});
        exchange_(leaving.data(), routes.first, arrived.data(), routes.second);
        return arrived;
    }

    template <class Source, class T>
    void restoreOrder(const Source& source, const std::uint32_t* inputIndex, HostArray<T>& values) {
        values.resize(homeCount_);
        inSlices<T>([&](T* slice, std::int64_t first, std::int64_t count) {
            Backend::forEach(homeCount_,
                             shuffle::Collect<Source, T>{source, inputIndex, first, count, slice});
            Backend::download(slice, count, values.data() + first);
        });
    }

    void upload(const HostArray<Vec3<Real>>& values, const VectorColumnsOf<Real>& columns) {
        inSlices<Vec3<Real>>([&](Vec3<Real>* slice, std::int64_t first, std::int64_t count) {
            Backend::upload(values.data() + first, count, slice);
            Backend::forEach(count, shuffle::SplitColumns<Real>{slice, first, columns});
        });
    }

    /// Large transfers go in parts, so that they need little device memory. Out of order, each
    /// part takes a pass over all the particles.
    template <class T, class Transfer>
    void inSlices(const Transfer& transfer) {
        const std::int64_t sliceSize = std::min(
            homeCount_, inInputOrder_ ? std::max(std::int64_t{1} << 19, homeCount_ / 16 + 1)
                                      : std::max(std::int64_t{1} << 22, (homeCount_ + 3) / 4));
        ArrayOn<Backend, T> slice(sliceSize);
        for (std::int64_t first = 0; first < homeCount_; first += sliceSize)
            transfer(slice.data(), first, std::min(sliceSize, homeCount_ - first));
    }

    std::int64_t homeCount_;
    std::int64_t room_;
    MassRange masses_;
    double massUnit_;
    TypeGroups groups_;
    DeviceExchange<Backend> exchange_;
    std::vector<Column> columns_;
    View view_{};
    bool inInputOrder_ = true;
    std::array<ArrayOn<Backend, std::byte>, 2> spares_;  ///< For columns of 4 bytes, and of 8.
    ArrayOn<Backend, std::uint32_t> destination_;
    Backend::TileSorter sorter_;
    Backend::Reducer reducer_;
};

}  // namespace pmsim
