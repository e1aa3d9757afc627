#pragma once

#include <memory>
#include <stdexcept>

#include "observe/force_check.hpp"
#include "sim/expansion.hpp"
#include "sim/mesh_follower.hpp"

namespace pmsim {

/// The particles have come to a state that no step can follow.
class RunFailure : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Puts the particles on their device and samples their force error, if the plan checks that. An
/// automatic mesh is refined until it is acceptable, or for as long as that is possible and helps.
std::pair<Dynamics, std::optional<ForceError>> startChecked(PlannedInput& planned,
                                                            const NoteSink& onNote);

/// A run in memory: particles on a device, which step as a plan says, and their observers.
///
/// It touches no file, stream or signal, and shares nothing with other simulations, so each may
/// have a thread of its own. No const call changes what the next steps do.
class Simulation {
public:
    /// Starts a run, and refines an automatic mesh until it is fine enough. Throws InputError.
    explicit Simulation(PlannedInput planned, const NoteSink& onNote = {});

    /// Goes on from a snapshot and its record, to the same bits as if the run had never stopped.
    Simulation(PlannedInput restored, RunRecord record, const NoteSink& onNote = {});

    /// Makes an observer from the `arguments`. Observers are served in the order of these calls.
    template <class Kind, class... Arguments>
    Kind& add(Arguments&&... arguments) {
        auto observer = std::make_unique<Kind>(std::forward<Arguments>(arguments)...);
        Kind& added = *observer;
        adopt(std::move(observer));
        return added;
    }

    /// Takes the next step, and serves the observers that are due. Throws RunFailure.
    void step();

    /// Steps to the end of the schedule, or until `stops` says so, and lets the observers finish.
    void run(const std::function<bool()>& stops = {});

    [[nodiscard]] const Plan& plan() const { return plan_; }
    [[nodiscard]] const Timeline& timeline() const { return timeline_; }
    [[nodiscard]] const std::optional<RunRecord>& resumedFrom() const { return resumedFrom_; }

    /// For what no step changes: the masses, types, IDs, box and units. Not to be kept.
    [[nodiscard]] const Snapshot& system() const { return *snapshot_; }

    /// The particles as they are now, with the plan's fields. Later steps leave it as it is.
    [[nodiscard]] std::shared_ptr<const Snapshot> snapshot() const;

    /// What a resume needs besides that.
    [[nodiscard]] RunRecord record() const;

    /// Sums and histograms, which are made on the device.
    [[nodiscard]] ParticleStats stats() const;

    /// One of particles/columns.hpp, in input order. Empty if this system does not need it.
    [[nodiscard]] HostArray<double> column(std::string_view name) const;

    /// In an expanding universe, peculiar energies and canonical momenta. Throws RunFailure.
    [[nodiscard]] Conserved conserved() const;

    /// How far the energy is from where it should be: as a fraction of that at the start, or in an
    /// expanding universe of the kinetic energy.
    [[nodiscard]] double energyError() const;

    /// Of the last step, if an observer needed them.
    [[nodiscard]] const StageTimes& stageTimes() const { return now_.stageTimes; }

    // Each of these is empty unless the plan has what it takes.
    [[nodiscard]] std::optional<ForceError> forceError() const;
    [[nodiscard]] std::optional<PowerSpectrum> powerSpectrum() const;
    [[nodiscard]] std::optional<DensityMesh> density() const;
    [[nodiscard]] std::optional<MeshHierarchy> meshHierarchy() const;
    [[nodiscard]] const std::optional<MeshFollower>& meshFollower() const { return follower_; }

private:
    void begin(PlannedInput planned, const RunRecord& record, const NoteSink& onNote);
    void adopt(std::unique_ptr<Observer> observer);
    StepFactors nextStep();
    void download(const Fields& fields) const;
    [[nodiscard]] const Conserved& sums() const;
    [[nodiscard]] double potentialEnergyOfBox() const;
    [[nodiscard]] double conservedEnergy() const;
    void require(bool sound, std::string_view problem) const;

    /// What has been found since the last step, so that no observer pays for it again.
    struct Cache {
        StageTimes stageTimes{};
        std::optional<Conserved> sums{};
        std::optional<ForceError> forceError{};
        bool snapshotIsCurrent = false;
    };

    Plan plan_;
    mutable std::shared_ptr<Snapshot> snapshot_;
    Timeline timeline_;
    std::optional<RunRecord> resumedFrom_;
    Dynamics dynamics_;
    std::optional<MeshFollower> follower_;
    std::optional<Expansion> expansion_;
    double startEnergy_ = 0;
    mutable Cache now_;
    std::vector<std::unique_ptr<Observer>> observers_;
};

}  // namespace pmsim
