#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>
#include <vector>

#include "backend/backend.hpp"
#include "backend/reduction.hpp"
#include "backend/stage_times.hpp"
#include "core/interface.hpp"
#include "gravity/adaptive/near_pairs.hpp"
#include "gravity/adaptive/open_solve.hpp"
#include "gravity/adaptive/periodic_solve.hpp"
#include "gravity/adaptive/solver_setup.hpp"

namespace pmsim::adaptive {

struct AddNotANumber {
    GravitySums<float> sums;

    PMSIM_HD void operator()(std::int64_t i) const {
        constexpr float nan = std::numeric_limits<float>::quiet_NaN();
        sums.add(i, {{nan, nan, nan}, nan}, nan);
    }
};

/// Gravity among any list of bodies, at a cost that follows its length. It keeps nothing from one
/// list to the next, so its bits depend on the list alone.
template <class Backend>
class Solver : Immovable {
public:
    Solver(const SolverSetup& setup, std::int64_t mostBodies, Backend::StageClock& clock)
        : setup_(setup),
          clock_(clock),
          high_(mostBodies + SortedBodies::padding),
          low_(mostBodies + SortedBodies::padding),
          onBodies_(mostBodies),
          blocks_(setup.blockRoom()),
          neighbours_(blocks_.size() * setup.species.sources * directions),
          groups_(setup.groupRoom(mostBodies, Backend::NearPairSummer::groupSize)),
          scratch_(setup.scratchBytes(mostBodies)),
          sizeOnDevice_(1),
          mesher_(setup.blockRoom()) {
        const std::vector<OutermostTerm> terms = outermostTerms();
        terms_ = ArrayOn<Backend, OutermostTerm>(terms.size());
        Backend::upload(terms.data(), terms.size(), terms_.data());
        partials_ = ArrayOn<Backend, OpenSolve::Partial>(2 * terms.size() * nodesInBlock);
        meshes_.taps = LevelTaps::make();
        meshes_.onBodies = onBodies_.data();
        meshes_.tree = {{},
                        setup.species,
                        {high_.data(), low_.data()},
                        blocks_.data(),
                        neighbours_.data(),
                        groups_.data()};
    }

    /// Finds the meshes' gravity on `count` bodies, at least one. `bodyAt(i)` gives a Body.
    template <class BodyAt>
    void place(std::int64_t count, const BodyAt& bodyAt) {
        count_ = count;
        size_ = {};
        const StageBody<BodyAt> stage{bodyAt, setup_.periodic ? 1.0F : 0.0F,
                                      inScratch<StagedBody>(0)};
        const Bounds bounds = reducer_(count, stage, Sum{});
        const std::optional<Lattice> lattice = setup_.latticeAround(bounds);
        if (!lattice) return;
        meshes_.tree.lattice = *lattice;
        sortAndGrow(setup_.coreOf(*lattice, bounds));
        solveMeshes();
    }

    /// Adds that and their pairs to `sums`, in the order of the list. The units are those of a unit
    /// mass at a unit distance. A body at no finite place makes every sum a NaN.
    void addTo(const GravitySums<float>& sums, double accelerationUnit, double potentialUnit) {
        if (size_.blocks == 0) {
            Backend::forEach(count_, AddNotANumber{sums});
            return;
        }
        Backend::NearPairSummer::sum(
            {meshes_.tree, meshPull_, onBodies_.data(), static_cast<float>(accelerationUnit),
             static_cast<float>(potentialUnit), sums},
            size_.groups);
        clock_.lap(Stage::Pairs);
    }

    [[nodiscard]] const TreeSize& size() const { return size_; }
    [[nodiscard]] double finestCell() const {
        return meshes_.tree.lattice.cellOf(std::max(size_.levels - 1, 0));
    }

private:
    template <class T>
    T* inScratch(std::int64_t byte) {
        return reinterpret_cast<T*>(scratch_.data() + byte);
    }

    /// Most trees are far shallower than they might be, so it starts with one key.
    void sortAndGrow(const Core& core) {
        Refinement refinement = setup_.refinementOn(meshes_.tree.lattice);
        const int useful = refinement.sortedLevels;
        refinement.core = core;
        refinement.outermostLevel = meshes_.outermostLevel = setup_.outermostLevelFor(count_);
        refinement.sortedLevels =
            core.level > 0 ? Core::levels : std::min(useful, int{levelsPerKey});
        while (true) {
            TreeGrowth growth = sort(refinement);
            clock_.lap(Stage::Sort);
            grow(growth);
            while (!setup_.holds(size_)) {
                growth.refinement.mostPairs *= 2;
                growth.refinement.mostInLeaf *= 2;
                grow(growth);
            }
            clock_.lap(Stage::Levels);
            if (size_.wantsLongerKeys == 0) return;
            refinement.core = {};
            refinement.sortedLevels =
                std::min(useful, ((refinement.sortedLevels + 1) / levelsPerKey + 1) * levelsPerKey);
        }
    }

    /// The sort is stable, so bodies with the same keys stay in the order of the list.
    TreeGrowth sort(const Refinement& refinement) {
        const auto* staged = inScratch<StagedBody>(0);
        auto* keys = inScratch<std::uint64_t>(count_ * sizeof(StagedBody));
        auto* order = reinterpret_cast<std::uint32_t*>(keys + 2 * count_);
        KeyedOrder sorted{{keys, keys + count_}, {order, order + count_}};
        const auto speciesBits = static_cast<int>(std::bit_width(setup_.species.count - 1U));
        const int finest = (refinement.sortedLevels - 1) / levelsPerKey * levelsPerKey;
        int bits = 0;
        for (int first = finest; first >= 0; first -= levelsPerKey) {
            bits = 3 * std::min(refinement.sortedLevels - first, int{levelsPerKey}) +
                   (refinement.core.level > 0 ? Core::zoneBits : 0);
            Backend::forEach(count_,
                             MakeKey{staged, meshes_.tree.lattice, refinement.core, first, bits,
                                     first == finest, sorted.order[0], sorted.keys[0]});
            sorter_.sort(sorted, count_, bits + speciesBits);
        }
        Backend::forEach(count_, GatherBody{staged, sorted.order[0], meshes_.tree.bodies});
        return {meshes_.tree,
                refinement,
                sorted.keys[0],
                bits,
                static_cast<std::uint32_t>(count_),
                setup_.blockRoom(),
                Backend::NearPairSummer::groupSize,
                rootSelfDepths(setup_.species, meshes_.tree.lattice),
                sizeOnDevice_.data()};
    }

    void grow(const TreeGrowth& growth) {
        Backend::forEachInStages(growth);
        Backend::download(sizeOnDevice_.data(), 1, &size_);
    }

    void solveMeshes() {
        meshes_.mass = inScratch<BlockMass>(0);
        meshes_.gravity = inScratch<BlockGravity>(size_.blocks * sizeof(BlockMass));
        mesher_.deposit(meshes_, size_);
        clock_.lap(Stage::Deposit);
        if (setup_.periodic) {
            periodicSolve_(meshes_, size_);
        } else {
            Backend::forEachInStages(OpenSolve{meshes_.tree, meshes_.mass, meshes_.gravity,
                                               terms_.data(), static_cast<int>(terms_.size()),
                                               partials_.data()});
        }
        mesher_.solveAndGather(meshes_, size_);
        clock_.lap(Stage::Solve);
    }

    SolverSetup setup_;
    Backend::StageClock& clock_;
    MeshPull meshPull_ = MeshPull::make();
    ArrayOn<Backend, PointMass<float>> high_;
    ArrayOn<Backend, LowPart> low_;
    ArrayOn<Backend, Gravity> onBodies_;
    ArrayOn<Backend, Block> blocks_;
    ArrayOn<Backend, int> neighbours_;
    ArrayOn<Backend, TargetGroup> groups_;
    ArrayOn<Backend, std::byte> scratch_;
    ArrayOn<Backend, TreeSize> sizeOnDevice_;
    ArrayOn<Backend, OutermostTerm> terms_;
    ArrayOn<Backend, OpenSolve::Partial> partials_;
    PeriodicSolve<Backend> periodicSolve_;
    Backend::BlockMesher mesher_;
    Backend::KeySorter sorter_;
    Backend::Reducer reducer_;
    BlockMeshes meshes_{};
    TreeSize size_{};
    std::int64_t count_ = 0;
};

}  // namespace pmsim::adaptive
