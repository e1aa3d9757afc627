#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <numeric>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "core/host_array.hpp"
#include "core/transport.hpp"

namespace pmsim {

/// The processes that share a run; by default, this one alone.
///
/// Whatever involves other ranks is collective: all must make the same calls in the same order, on
/// the main thread. Sums go in the order of the ranks, so each rank gets the same bits every time.
class Ranks {
public:
    /// A range of some buffer for each rank.
    using Routes = std::vector<IndexRange>;

    Ranks() = default;
    explicit Ranks(Transport& transport) : transport_(&transport), place_(transport.place()) {}

    [[nodiscard]] const RankPlace& place() const { return place_; }
    [[nodiscard]] int rank() const { return place_.rank; }
    [[nodiscard]] int count() const { return place_.count; }
    [[nodiscard]] bool alone() const { return count() == 1; }

    /// The rank that prints and writes.
    [[nodiscard]] bool isRoot() const { return rank() == 0; }

    /// Item i belongs to the rank i * count() / `items`.
    [[nodiscard]] IndexRange shareOf(std::int64_t items, int rank) const;
    [[nodiscard]] IndexRange ownShareOf(std::int64_t items) const { return shareOf(items, rank()); }

    /// Each rank's `own`.
    template <class T>
    [[nodiscard]] std::vector<T> gather(const T& own) const {
        return gatherEach(std::span(&own, 1));
    }

    template <class T>
    [[nodiscard]] T fromRoot(const T& own) const {
        return gather(own).front();
    }

    template <class T, class Combine>
    [[nodiscard]] T combine(const T& own, const Combine& operation) const {
        if (alone()) return own;
        const std::vector<T> all = gather(own);
        return std::accumulate(all.begin() + 1, all.end(), all.front(), operation);
    }

    template <class T>
    [[nodiscard]] T sum(const T& own) const {
        return combine(own, [](T total, const T& term) { return total += term; });
    }

    template <class T>
    [[nodiscard]] T largest(const T& own) const {
        return combine(own, std::ranges::max);
    }

    /// Combines a short list, element by element, with those of the other ranks.
    template <class T, class Combine>
    void combineEach(std::span<T> values, const Combine& operation) const {
        if (alone()) return;
        const std::vector<T> all = gatherEach(std::span<const T>(values));
        for (std::size_t n = 0; n < all.size(); ++n) {
            T& value = values[n % values.size()];
            value = n < values.size() ? all[n] : operation(value, all[n]);
        }
    }

    /// The same for a sum of fixed-point numbers, in a list of any length.
    template <class Word, std::size_t Extent>
        requires(sizeof(Word) == 8 && std::is_integral_v<Word>)
    void addUp(std::span<Word, Extent> words) const {
        if (!alone()) transport_->addUp(words.data(), words.size());
    }

    /// The lists of all ranks, one after the other.
    template <class List>
    [[nodiscard]] List concatenate(const List& own) const {
        const Routes receives = endToEnd(gather<std::int64_t>(std::ssize(own)));
        List all;
        all.resize(receives.back().end());
        allToAll(own.data(), Routes(count(), {0, std::ssize(own)}), all.data(), receives);
        return all;
    }

    /// Where to put what arrives, end to end, if each rank `sends` so.
    [[nodiscard]] Routes receivesFor(const Routes& sends) const;

    /// Sends each rank its range of `from`, and receives one from each. Ranges count in units of
    /// `unit` elements.
    template <class T>
    void allToAll(const T* from, const Routes& sends, T* to, const Routes& receives,
                  std::int64_t unit = 1) const {
        std::copy_n(from + sends[rank()].first * unit, sends[rank()].count * unit,
                    to + receives[rank()].first * unit);
        betweenOthers(from, sends, to, receives, unit);
    }

    /// The same, but what a rank sends to itself is left to the caller.
    template <class T>
    void betweenOthers(const T* from, Routes sends, T* to, Routes receives,
                       std::int64_t unit) const {
        static_assert(std::is_trivially_copyable_v<T>);
        sends[rank()] = receives[rank()] = {};
        if (!alone()) transport_->allToAll(from, sends, to, receives, unit * sizeof(T));
    }

    /// Brings together equal keys: each goes to the rank `hash(key)` % count().
    template <class T, class Hash>
    [[nodiscard]] HostArray<T> dealt(HostArray<T> keys, const Hash& hash) const {
        if (alone()) return keys;
        const auto rankOf = [&](const T& key) { return hash(key) % count(); };
        std::ranges::sort(keys, {}, rankOf);
        std::vector<std::int64_t> counts(count());
        for (const T& key : keys) ++counts[rankOf(key)];
        const Routes receives = receivesFor(endToEnd(counts));
        HostArray<T> received(receives.back().end());
        allToAll(keys.data(), endToEnd(counts), received.data(), receives);
        return received;
    }

    /// Passes every rank's `ownCount` values through the root, in order, a block at a time.
    /// `read(range)` points to some of a rank's own, and the root calls `write(span)`.
    template <class T, class Read, class Write>
    void streamToRoot(std::int64_t ownCount, const Read& read, const Write& write) const {
        constexpr std::int64_t blockSize = 1 << 20;
        const std::vector<std::int64_t> counts = gather(ownCount);
        HostArray<T> arrived(isRoot() && !alone() ? blockSize : 0);
        for (int sender = 0; sender < count(); ++sender) {
            for (std::int64_t done = 0; done < counts[sender]; done += blockSize) {
                const std::int64_t size = std::min(blockSize, counts[sender] - done);
                const T* block = sender == rank() ? read(IndexRange{done, size}) : nullptr;
                Routes sends(count());
                Routes receives(count());
                if (sender == rank()) sends.front().count = size;
                if (isRoot()) receives[sender].count = size;
                if (sender > 0) betweenOthers(block, sends, arrived.data(), receives, 1);
                if (isRoot()) write(std::span<const T>(sender == 0 ? block : arrived.data(), size));
            }
        }
    }

    /// Calls `action`, which is not collective. If it throws an InputError on any rank, all throw
    /// it, and so can recover alike.
    void together(const std::function<void()>& action) const;

    static std::vector<std::int64_t> countsOf(const Routes& routes);
    static Routes endToEnd(const std::vector<std::int64_t>& counts);

private:
    template <class T, std::size_t Extent>
    [[nodiscard]] std::vector<T> gatherEach(std::span<const T, Extent> own) const {
        static_assert(std::is_trivially_copyable_v<T>);
        if (alone()) return {own.begin(), own.end()};
        std::vector<T> all(own.size() * count());
        transport_->allGather(std::as_bytes(own), all.data());
        return all;
    }

    Transport* transport_ = nullptr;
    RankPlace place_;
};

}  // namespace pmsim
