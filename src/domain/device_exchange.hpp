#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "core/ranks.hpp"

namespace pmsim {

/// `Ranks::allToAll` for arrays on a backend's device. They go straight to MPI if it can take them,
/// and otherwise through page-locked memory.
template <class Backend>
class DeviceExchange {
public:
    explicit DeviceExchange(const Ranks& ranks) : ranks_(ranks) {}

    [[nodiscard]] const Ranks& ranks() const { return ranks_; }

    template <class T>
    void operator()(const T* from, Ranks::Routes sends, T* to, Ranks::Routes receives,
                    std::int64_t unit = 1) {
        const IndexRange kept = std::exchange(sends[ranks_.rank()], {});
        const IndexRange place = std::exchange(receives[ranks_.rank()], {});
        Backend::copy(from + kept.first * unit, kept.count * unit, to + place.first * unit);
        if constexpr (!Backend::isHost) {
            if (!ranks_.place().sendsFromGpu) return throughHost(from, sends, to, receives, unit);
            Backend::wait();
        }
        ranks_.betweenOthers(from, sends, to, receives, unit);
    }

private:
    template <class T>
    void throughHost(const T* from, const Ranks::Routes& sends, T* to,
                     const Ranks::Routes& receives, std::int64_t unit) {
        const Ranks::Routes leaving = Ranks::endToEnd(Ranks::countsOf(sends));
        const Ranks::Routes arriving = Ranks::endToEnd(Ranks::countsOf(receives));
        T* out = reinterpret_cast<T*>(
            staging_.atLeast((leaving.back().end() + arriving.back().end()) * unit * sizeof(T)));
        T* in = out + leaving.back().end() * unit;
        const auto copy = [&](const T* source, const Ranks::Routes& before, T* target,
                              const Ranks::Routes& after) {
            for (std::size_t n = 0; n < before.size(); ++n) {
                Backend::copy(source + before[n].first * unit, before[n].count * unit,
                              target + after[n].first * unit);
            }
            Backend::wait();
        };
        copy(from, sends, out, leaving);
        ranks_.betweenOthers(out, leaving, in, arriving, unit);
        copy(in, arriving, to, receives);
    }

    Ranks ranks_;
    Backend::Staging staging_;
};

}  // namespace pmsim
