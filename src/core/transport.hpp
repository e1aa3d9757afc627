#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>

#include "core/index_range.hpp"
#include "core/interface.hpp"

namespace pmsim {

/// What the root's next collective call throws once another rank has failed.
class RankFailure : public std::runtime_error {
public:
    RankFailure(const std::string& message, int status)
        : std::runtime_error(message), status_(status) {}

    [[nodiscard]] int status() const { return status_; }

private:
    int status_;
};

/// Where a process stands among those that share a run.
struct RankPlace {
    int rank = 0;
    int count = 1;
    int rankOnNode = 0;
    int countOnNode = 1;
    bool sendsFromGpu = false;  ///< Whether `allToAll` takes a GPU's memory.
};

/// All that pmsim asks of MPI. `Ranks` is the way to use it.
class Transport : public Interface {
public:
    [[nodiscard]] virtual RankPlace place() const = 0;

    virtual void allGather(std::span<const std::byte> own, void* all) = 0;
    virtual void addUp(void* words, std::size_t count) = 0;  ///< Of 64 bits, which wrap round.
    virtual void allToAll(const void* from, std::span<const IndexRange> sends, void* to,
                          std::span<const IndexRange> receives, std::size_t unitBytes) = 0;

    /// Hands a failure to the root, and waits to be ended.
    [[noreturn]] virtual void reportToRoot(const RankFailure& failure) = 0;
    [[noreturn]] virtual void endAll(int status) = 0;

    /// Waits until every rank has succeeded, and closes MPI.
    virtual void finish() = 0;
};

}  // namespace pmsim
