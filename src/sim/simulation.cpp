#include "sim/simulation.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/error.hpp"
#include "settings/config_file.hpp"
#include "sim/output_mesh.hpp"

namespace pmsim {
namespace {

/// Adaptive meshes find a box's potential energy when it has grown by this much.
constexpr double expansionBetweenEnergies = 1.02;
constexpr const char* lastEnergyName = "LastPotentialEnergy";

}  // namespace

std::pair<Dynamics, std::optional<ForceError>> startChecked(PlannedInput& planned,
                                                            const NoteSink& onNote) {
    const Plan& plan = planned.plan;
    Snapshot& snapshot = planned.input.snapshot;
    for (ForceError before{INFINITY, INFINITY};;) {
        Dynamics dynamics = makeDynamics(plan.device, plan.gravity, snapshot, plan.output);
        if (!plan.checksForces()) return {std::move(dynamics), std::nullopt};
        dynamics.download(snapshot, {.acceleration = true});
        const ForceError error = ForceError::of(snapshot, exactSummerOf(plan.device));
        snapshot.dropAccelerations();

        const bool helps =
            error.median < 0.97 * before.median || error.ninetieth < 0.97 * before.ninetieth;
        planned.input.notes = {fmt::format(
            "The median force error is {:.2g}%, and one in ten is over {:.2g}%, so the mesh is "
            "refined.",
            100 * error.median, 100 * error.ninetieth)};
        if (!plan.meshIsAutomatic || !error.isTooLarge() || !helps || !refineMesh(planned))
            return {std::move(dynamics), error};
        if (onNote) std::ranges::for_each(planned.input.notes, onNote);
        before = error;
    }
}

Simulation::Simulation(PlannedInput planned, const NoteSink& onNote)
    : timeline_(planned.plan.schedule) {
    const DeviceScope scope(planned.plan.device);
    std::tie(dynamics_, now_.forceError) = startChecked(planned, onNote);
    begin(std::move(planned), {}, onNote);

    const std::string source = plan_.request.source();
    refuseIf(!std::isfinite(sums().energy()),
             "{}: its energy is not a finite number. Check the units, the box and the softening.",
             source);
    startEnergy_ = conservedEnergy();
    const double error = now_.forceError ? now_.forceError->median : 0;
    refuseIf(plan_.meshIsAutomatic && error > ForceError::acceptable,
             "{}: on the finest automatic mesh, the median force error is still {:.2g}%. Heed any "
             "note above, give a larger --softening, or use --method direct; or accept that error "
             "by giving --mesh.",
             source, 100 * error);
}

Simulation::Simulation(PlannedInput restored, RunRecord record, const NoteSink& onNote)
    : timeline_(restored.plan.schedule, record.step, restored.input.snapshot.time),
      startEnergy_(record.startEnergy) {
    const Plan& plan = restored.plan;
    const DeviceScope scope(plan.device);
    dynamics_ = makeDynamics(plan.device, plan.gravity, restored.input.snapshot, plan.output);
    begin(std::move(restored), resumedFrom_.emplace(std::move(record)), onNote);
    if (plan_.changesSolver) startEnergy_ = conservedEnergy();
}

void Simulation::begin(PlannedInput planned, const RunRecord& record, const NoteSink& onNote) {
    plan_ = std::move(planned.plan);
    snapshot_ = std::make_shared<Snapshot>(std::move(planned.input.snapshot));
    if (plan_.isolatedMesh() != nullptr) follower_.emplace(plan_, record.mesh, onNote);
    if (!plan_.schedule.comoving) return;
    Expansion::Balance balance{snapshot_->time, potentialEnergyOfBox(), record.expansionWork};
    if (const auto last = record.observers.find(lastEnergyName);
        last != record.observers.end() && last->second.size() == 2)
        balance = {last->second[0], last->second[1], balance.work};
    expansion_.emplace(*snapshot_, plan_.schedule, balance);
}

void Simulation::adopt(std::unique_ptr<Observer> observer) {
    const DeviceScope scope(plan_.device);
    Observer& added = *observers_.emplace_back(std::move(observer));
    if (!resumedFrom_ && timeline_.step() == 0 && added.isDue(timeline_)) added.observe(*this);
}

void Simulation::step() {
    require(!timeline_.finished(), "the run has ended. Plan a later end");
    const DeviceScope scope(plan_.device);
    if (follower_) follower_->beforeStep(dynamics_, timeline_);
    const StepFactors factors = nextStep();
    const bool takesEnergy =
        expansion_ && (plan_.adaptive() == nullptr ||
                       timeline_.time() >= expansionBetweenEnergies * expansion_->balance().a);
    StepNeeds needs{.potential = takesEnergy};
    for (const auto& observer : observers_) {
        if (!observer->isDue(timeline_)) continue;
        needs.potential |= observer->needs().potential;
        needs.stageTimes |= observer->needs().stageTimes;
    }
    now_ = {.stageTimes = dynamics_.integrator->advance(factors, needs)};
    if (takesEnergy) expansion_.value().take(timeline_.time(), potentialEnergyOfBox());
    for (const auto& observer : observers_)
        if (observer->isDue(timeline_)) observer->observe(*this);
}

void Simulation::run(const std::function<bool()>& stops) {
    const DeviceScope scope(plan_.device);
    try {
        for (bool stopped = false; !timeline_.finished() && !stopped;) {
            step();
            stopped = stops && !timeline_.finished() && stops();
        }
        for (const auto& observer : observers_) observer->finish(*this);
    } catch (const RunFailure&) {
        for (const auto& observer : observers_) observer->wait();
        throw;
    }
}

StepFactors Simulation::nextStep() {
    double longest = 0;
    if (!plan_.schedule.dt) {
        longest = dynamics_.integrator->longestStep() * plan_.schedule.dtFactor;
        if (follower_) longest = std::min(longest, follower_->longestStep());
        const bool movesOn = timeline_.time() + longest > timeline_.time();  // Not so for a NaN.
        require(movesOn,
                "the automatic time step has shrunk to nothing, as when two bodies collide. Give "
                "--softening");
    }
    const double before = timeline_.time();
    const double length = timeline_.advance(longest);
    return expansion_ ? expansion_->step(before, timeline_.time())
                      : StepFactors::newtonian(length, timeline_.time());
}

/// One copy on the host serves the whole run, unless someone still holds the last.
void Simulation::download(const Fields& fields) const {
    const DeviceScope scope(plan_.device);
    for (const auto& observer : observers_) observer->wait();
    if (snapshot_.use_count() > 1) snapshot_ = std::make_shared<Snapshot>(*snapshot_);
    dynamics_.download(*snapshot_, fields);
    if (fields.density && plan_.adaptive() != nullptr)
        snapshot_->density = densityOn(plan_.device, *plan_.adaptive(), *snapshot_);
    snapshot_->time = timeline_.time();
    now_.snapshotIsCurrent = true;
}

std::shared_ptr<const Snapshot> Simulation::snapshot() const {
    if (!now_.snapshotIsCurrent) download(plan_.output.fields);
    return snapshot_;
}

/// The config leaves out what cannot change the particles, so that reruns give identical files.
RunRecord Simulation::record() const {
    Settings settings = pinnedSettings(plan_);
    settings.threads.reset();
    settings.time.wallLimit.reset();
    settings.output.directory.clear();
    RunRecord record;
    record.config = formatConfig(settings);
    record.step = timeline_.step();
    record.startTime = plan_.schedule.start;
    record.startEnergy = startEnergy_;
    if (expansion_) {
        const auto [a, potentialEnergy, work] = expansion_->balance();
        record.expansionWork = work;
        if (a != timeline_.time()) record.observers[lastEnergyName] = {a, potentialEnergy};
    }
    if (const AdaptiveConfig* adaptive = plan_.adaptive())
        record.mesh = {adaptive->outermost.centre, adaptive->outermost.box};
    if (follower_) record.mesh = follower_->state();
    for (const auto& observer : observers_) observer->save(record.observers);
    return record;
}

ParticleStats Simulation::stats() const {
    return ParticleStats([this](const Tally& tally) {
        const DeviceScope scope(plan_.device);
        return dynamics_.integrator->particles().stats()(tally);
    });
}

HostArray<double> Simulation::column(std::string_view name) const {
    const DeviceScope scope(plan_.device);
    return dynamics_.integrator->particles().downloadColumn(name);
}

const Conserved& Simulation::sums() const {
    const DeviceScope scope(plan_.device);
    return now_.sums ? *now_.sums : now_.sums.emplace(dynamics_.integrator->conserved());
}

Conserved Simulation::conserved() const {
    require(std::isfinite(sums().energy()),
            "the energy is not a finite number. Check the units, or try a smaller --dt or more "
            "softening");
    return expansion_ ? Expansion::physical(sums(), timeline_.time()) : sums();
}

double Simulation::potentialEnergyOfBox() const {
    const DeviceScope scope(plan_.device);
    return dynamics_.periodicMesh ? dynamics_.periodicMesh->energy() : sums().potential;
}

/// In an expanding universe, the part that the Layzer-Irvine integral does not hold.
double Simulation::conservedEnergy() const {
    return expansion_ ? square(timeline_.time()) * conserved().kinetic : conserved().energy();
}

double Simulation::energyError() const {
    const double energy = conservedEnergy();
    const double scale = expansion_ ? energy : std::abs(startEnergy_);
    const double work =
        expansion_ ? expansion_->balanceAt(timeline_.time(), potentialEnergyOfBox()).work : 0;
    return scale == 0 ? 0 : (energy + work - startEnergy_) / scale;
}

std::optional<ForceError> Simulation::forceError() const {
    if (now_.forceError || !plan_.checksForces()) return now_.forceError;
    const DeviceScope scope(plan_.device);
    Fields fields = plan_.output.fields;
    fields.acceleration = true;
    download(fields);
    now_.forceError = ForceError::of(*snapshot_, exactSummerOf(plan_.device));
    if (!plan_.output.fields.acceleration) snapshot_->dropAccelerations();
    return now_.forceError;
}

std::optional<PowerSpectrum> Simulation::powerSpectrum() const {
    const DeviceScope scope(plan_.device);
    if (const AdaptiveConfig* adaptive = plan_.adaptive();
        adaptive != nullptr && adaptive->isPeriodic())
        return powerSpectrumOn(plan_.device, *adaptive, *snapshot());
    return dynamics_.periodicMesh ? std::optional(dynamics_.periodicMesh->powerSpectrum())
                                  : std::nullopt;
}

std::optional<DensityMesh> Simulation::density() const {
    const DeviceScope scope(plan_.device);
    if (const AdaptiveConfig* adaptive = plan_.adaptive()) {
        const auto now = snapshot();
        return now->density ? now->density : densityOn(plan_.device, *adaptive, *now);
    }
    return dynamics_.massMesh != nullptr ? std::optional(dynamics_.massMesh->density())
                                         : std::nullopt;
}

std::optional<MeshHierarchy> Simulation::meshHierarchy() const {
    if (dynamics_.adaptiveMeshes == nullptr) return std::nullopt;
    return dynamics_.adaptiveMeshes->hierarchy();
}

void Simulation::require(bool sound, std::string_view problem) const {
    if (sound) return;
    throw RunFailure(
        fmt::format("At step {} (t = {:g}) {}.", timeline_.step(), timeline_.time(), problem));
}

}  // namespace pmsim
