// Only this module sees MPI, and pmsim loads it only under a launcher.
#include <mpi.h>
#if __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

#include <omp.h>

#include <array>
#include <climits>
#include <cstdlib>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "core/transport.hpp"
#include "domain/mpi/shared_mailboxes.hpp"

namespace pmsim {
namespace {

bool isCudaAware() {
#ifdef MPIX_CUDA_AWARE_SUPPORT
    return MPIX_Query_cuda_support() != 0;
#else
    const char* cray = std::getenv("MPICH_GPU_SUPPORT_ENABLED");  // NOLINT(concurrency-mt-unsafe)
    return cray != nullptr && std::string_view(cray) == "1";
#endif
}

/// MPI's default is to end the job on any error of its own, so no call's result needs checking.
class MpiTransport final : public Transport {
public:
    MpiTransport() {
        int granted = 0;
        MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &granted);
        if (granted < MPI_THREAD_FUNNELED)
            throw std::runtime_error("This MPI does not allow threads. Use one that does.");
        MPI_Comm_rank(MPI_COMM_WORLD, &place_.rank);
        MPI_Comm_size(MPI_COMM_WORLD, &place_.count);
        MPI_Comm node = MPI_COMM_NULL;
        MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
        MPI_Comm_rank(node, &place_.rankOnNode);
        MPI_Comm_size(node, &place_.countOnNode);
        MPI_Comm_free(&node);
        MPI_Comm_dup(MPI_COMM_WORLD, &failures_);
        place_.sendsFromGpu = isCudaAware();
    }

    [[nodiscard]] RankPlace place() const override { return place_; }

    void allGather(std::span<const std::byte> own, void* all) override {
        meet();
        const auto size = static_cast<int>(own.size());
        MPI_Allgather(own.data(), size, MPI_BYTE, all, size, MPI_BYTE, MPI_COMM_WORLD);
    }

    void addUp(void* words, std::size_t count) override {
        meet();
        MPI_Allreduce(MPI_IN_PLACE, words, static_cast<int>(count), MPI_UINT64_T, MPI_SUM,
                      MPI_COMM_WORLD);
    }

    void allToAll(const void* from, std::span<const IndexRange> sends, void* to,
                  std::span<const IndexRange> receives, std::size_t unitBytes) override {
        const std::array counts{column(sends, &IndexRange::count),
                                column(receives, &IndexRange::count)};
        const std::array places{column(sends, &IndexRange::first),
                                column(receives, &IndexRange::first)};
        meet();
        if (const std::int64_t longest = longestIfWorthSharing(sends, unitBytes); longest > 0) {
            if (!mailboxes_) mailboxes_.emplace(place_);
            mailboxes_->allToAll(static_cast<const std::byte*>(from), sends,
                                 static_cast<std::byte*>(to), receives,
                                 static_cast<std::int64_t>(unitBytes), longest);
            return;
        }
        // MPI counts in 32 bits, which is enough for units such as a particle or a plane.
        const bool inWords = unitBytes % 4 == 0;
        MPI_Datatype unit = MPI_DATATYPE_NULL;
        MPI_Type_contiguous(static_cast<int>(inWords ? unitBytes / 4 : unitBytes),
                            inWords ? MPI_UINT32_T : MPI_BYTE, &unit);
        MPI_Type_commit(&unit);
        MPI_Alltoallv(from, counts[0].data(), places[0].data(), unit, to, counts[1].data(),
                      places[1].data(), unit, MPI_COMM_WORLD);
        MPI_Type_free(&unit);
    }

    void reportToRoot(const RankFailure& failure) override {
        const std::string_view message = failure.what();
        MPI_Send(message.data(), static_cast<int>(message.size()), MPI_CHAR, 0, failure.status(),
                 failures_);
        MPI_Recv(nullptr, 0, MPI_CHAR, 0, 0, failures_, MPI_STATUS_IGNORE);  // Nothing comes.
        endAll(failure.status());
    }

    void endAll(int status) override {
        MPI_Abort(MPI_COMM_WORLD, status);
        std::_Exit(status);
    }

    void finish() override {
        meet();
        if (mailboxes_) mailboxes_->close();
        MPI_Finalize();
    }

private:
    static std::vector<int> column(std::span<const IndexRange> routes,
                                   std::int64_t IndexRange::* member) {
        std::vector<int> values;
        for (const IndexRange& route : routes) {
            if (route.end() > INT_MAX)
                throw std::length_error("A message has over 2^31 items. Use more ranks.");
            values.push_back(static_cast<int>(route.*member));
        }
        return values;
    }

    /// The longest message of any rank, if threads on one node could copy it faster; otherwise 0.
    [[nodiscard]] std::int64_t longestIfWorthSharing(std::span<const IndexRange> sends,
                                                     std::size_t unitBytes) const {
        if (place_.countOnNode < place_.count || place_.sendsFromGpu) return 0;
        std::array<std::int64_t, 2> most{std::ranges::max(sends, {}, &IndexRange::count).count *
                                             static_cast<std::int64_t>(unitBytes),
                                         omp_get_max_threads()};
        MPI_Allreduce(MPI_IN_PLACE, most.data(), 2, MPI_INT64_T, MPI_MAX, MPI_COMM_WORLD);
        return most[0] >= 1 << 16 && most[1] > 2 ? most[0] : 0;
    }

    /// Waits for all ranks, so that none is left in a collective call by one that has failed. The
    /// root hears of that meanwhile.
    void meet() {
        MPI_Request barrier = MPI_REQUEST_NULL;
        MPI_Ibarrier(MPI_COMM_WORLD, &barrier);
        for (int met = 0; met == 0; MPI_Test(&barrier, &met, MPI_STATUS_IGNORE)) {
            int failed = 0;
            MPI_Status report;
            MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, failures_, &failed, &report);
            if (failed != 0) throw receive(report);
        }
    }

    RankFailure receive(const MPI_Status& report) {
        int length = 0;
        MPI_Get_count(&report, MPI_CHAR, &length);
        std::string message(length, ' ');
        MPI_Recv(message.data(), length, MPI_CHAR, report.MPI_SOURCE, report.MPI_TAG, failures_,
                 MPI_STATUS_IGNORE);
        return {message, report.MPI_TAG};
    }

    RankPlace place_;
    MPI_Comm failures_ = MPI_COMM_NULL;  ///< Carries nothing but reports of them.
    std::optional<SharedMailboxes> mailboxes_;
};

}  // namespace
}  // namespace pmsim

extern "C" pmsim::Transport* pmsimStartMpi() {
    static pmsim::MpiTransport transport;
    return &transport;
}
