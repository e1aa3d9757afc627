#pragma once

#include <optional>

#include "run/console.hpp"
#include "run/diagnostics.hpp"
#include "run/report.hpp"
#include "run/run_log.hpp"
#include "run/snapshot_writer.hpp"
#include "run/stop_request.hpp"

namespace pmsim {

/// The main loop: it steps, measures and writes until the run ends or is asked to stop.
class Driver {
public:
    struct Parts {
        const Settings& settings;
        Timeline& timeline;
        Stepper& stepper;
        MeshKeeper* keeper;    ///< Null unless the run has an isolated mesh.
        Expansion* expansion;  ///< Null unless it is cosmological.
        Diagnostics& diagnostics;
        RunLog& log;
        SnapshotWriter& writer;
        Console& console;
    };

    explicit Driver(const Parts& parts);

    /// Writes what is due before the first step. A resumed run has done that already.
    void recordStart(const std::optional<ForceError>& error);

    /// Returns the signal that stopped the run before its end, once everything is saved.
    std::optional<int> run(const StopRequest& stop);

private:
    [[nodiscard]] bool diagnosticsDue() const;
    void step();
    StepFactors nextStep();
    double nextStepLength();
    /// The spectrum, the grid and the frame, as far as they are due.
    void writeLightOutputs();
    void record(bool withSnapshot, std::optional<ForceError> error = {});
    [[noreturn]] void fail(std::string_view problem);

    Parts parts_;
    Progress progress_;
    double outputSeconds_ = 0;
};

}  // namespace pmsim
