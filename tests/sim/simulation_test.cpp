// A simulation in memory, as a program that embeds pmsim would use it.
#include "sim/simulation.hpp"

#include <gmock/gmock.h>
#include <omp.h>

#include <barrier>
#include <future>

#include "settings/config_file.hpp"
#include "tests/support/on_each_device.hpp"
#include "tests/support/samples.hpp"
#include "tests/support/workspace.hpp"

namespace pmsim::test {
namespace {

using testing::ElementsAre;

Settings settingsFrom(const std::string& yaml, Settings settings = {}) {
    applySettings(settings, parseConfig(yaml, "test"));
    return settings;
}

/// Each method, with automatic steps.
struct Problem {
    std::string yaml;
    Snapshot particles;
};

std::vector<Problem> problems() {
    std::vector<Body> bodies = clumpyBodies(3000, 5, 0.2);
    const Snapshot periodic = snapshotOf(bodies);
    bodies.resize(1000);
    return {{"{gravity: {mesh: 24}, time: {steps: 12}}", periodic},
            {"{gravity: {mesh: 20, kernel: pm3}, time: {steps: 12}}", periodic},
            {"{gravity: {method: direct}, time: {steps: 12}}", isolatedOf(bodies)},
            {"{gravity: {mesh: 32, levels: 2, softening: 0.1}, time: {steps: 12}}",
             isolatedOf(bodies)}};
}

class InMemory : public OnEachDevice {
protected:
    [[nodiscard]] Simulation start(const Problem& problem, int threads = 2) const {
        ParticleInput input;
        input.snapshot = problem.particles;
        Device own = device();
        own.threads = threads;
        return Simulation(makePlan(settingsFrom(problem.yaml), std::move(input), own));
    }

    [[nodiscard]] Snapshot endOf(const Problem& problem) const {
        Simulation simulation = start(problem);
        simulation.run();
        return *simulation.snapshot();
    }
};

/// Looks at everything, after every third step.
class Witness : public Observer {
public:
    [[nodiscard]] bool isDue(const Timeline& timeline) const override {
        return timeline.step() % 3 == 0;
    }
    void observe(const Simulation& simulation) override {
        steps.push_back(static_cast<double>(simulation.timeline().step()));
        snapshots.push_back(simulation.snapshot());
        EXPECT_TRUE(std::isfinite(simulation.energyError()));
        EXPECT_NE(simulation.powerSpectrum().has_value(), simulation.forceError().has_value());
        EXPECT_EQ(simulation.density().has_value(), simulation.plan().method() == Method::Pm);
    }
    void save(ObserverState& state) const override { state["Steps"] = steps; }

    std::vector<double> steps;
    std::vector<std::shared_ptr<const Snapshot>> snapshots;
};

/// It gives the standard output back even if the test throws.
class ExpectedSilence : Immovable {
public:
    ExpectedSilence() { testing::internal::CaptureStdout(); }
    ~ExpectedSilence() { EXPECT_EQ(testing::internal::GetCapturedStdout(), ""); }
};

TEST_P(InMemory, TwoRunAtOnceOnTwoThreadsAndTouchNothingElse) {
    const Workspace emptyFolder;
    const std::vector<Problem> all = problems();
    const ExpectedSilence silence;
    for (std::size_t n = 0; n < all.size(); ++n) {
        std::barrier together(2);
        const auto run = [&](const Problem& problem, int threads) {
            const int threadsBefore = omp_get_max_threads();
            together.arrive_and_wait();
            Simulation simulation = start(problem, threads);
            simulation.run();
            EXPECT_EQ(omp_get_max_threads(), threadsBefore);
            return *simulation.snapshot();
        };
        const Problem& other = all[(n + 1) % all.size()];
        auto first = std::async(std::launch::async, run, all[n], 1);
        auto second = std::async(std::launch::async, run, other, 3);
        const std::array ends{first.get(), second.get()};
        EXPECT_TRUE(sameState(ends[0], endOf(all[n]))) << all[n].yaml;
        EXPECT_TRUE(sameState(ends[1], endOf(other))) << other.yaml;
        EXPECT_FALSE(sameState(ends[0], *start(all[n]).snapshot()));
    }
    EXPECT_TRUE(std::filesystem::is_empty("."));
}

TEST_P(InMemory, AnObserverChangesNothingAndKeepsWhatItWasShown) {
    for (const Problem& problem : problems()) {
        Simulation simulation = start(problem);
        const Witness& witness = simulation.add<Witness>();
        simulation.run();
        EXPECT_THROW(simulation.step(), RunFailure);
        EXPECT_THAT(simulation.record().observers.at("Steps"), ElementsAre(0, 3, 6, 9, 12));
        EXPECT_TRUE(sameState(*witness.snapshots.front(), *start(problem).snapshot()))
            << problem.yaml;
        EXPECT_TRUE(sameState(*witness.snapshots.back(), endOf(problem))) << problem.yaml;
    }
}

/// The settings start from nothing, as if every default had changed since the record was made.
TEST_P(InMemory, ItResumesFromItsRecordWithNoDefaults) {
    for (const Problem& problem : problems()) {
        Simulation first = start(problem);
        for (int step = 0; step < 5; ++step) first.step();
        const RunRecord record = first.record();
        ParticleInput saved;
        saved.snapshot = *first.snapshot();

        Simulation second(restorePlan(settingsFrom(record.config, {}), record, saved, device()),
                          record);
        EXPECT_EQ(second.record().config, record.config);
        second.run();
        EXPECT_TRUE(sameState(*second.snapshot(), endOf(problem))) << problem.yaml;
    }
}

TEST_P(InMemory, ColumnsFollowTheirParticlesThroughSorts) {
    Snapshot mixed = snapshotOf(clumpyBodies(40'001, 6));
    mixed.countByType = {0, 1, 30'000, 10'000};
    Simulation simulation =
        start({"{gravity: {mesh: 64, levels: 1}, time: {steps: 12, dt: 0.1}}", mixed});
    simulation.run();
    EXPECT_TRUE(simulation.column("home rank").empty());
    const HostArray<double> types = simulation.column("type");
    ASSERT_EQ(types.size(), mixed.size());
    for (std::size_t i = 0; i < types.size(); ++i)
        ASSERT_EQ(types[i], i < 1 ? 1 : i <= 30'000 ? 2 : 3) << i;
}

PMSIM_ON_EACH_DEVICE(InMemory);

}  // namespace
}  // namespace pmsim::test
