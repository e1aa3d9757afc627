#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <ranges>
#include <span>
#include <utility>
#include <vector>

#include "gravity/nested/nested_kernels.hpp"
#include "gravity/pm/mesh_force.hpp"

namespace pmsim {

/// An isolated mesh with patches within it. Each solves for its own band of scales. A particle
/// touches only the finest mesh that it is in: mass is passed up from there, and gravity down.
template <class Backend>
class NestedForce final : public MeshForce<Backend> {
public:
    NestedForce(DeviceSystem<Backend, float>& system, const PmConfig& config)
        : MeshForce<Backend>(system, config), tree_(maxPatches + 1), next_(config) {}

    /// It takes effect at the next update.
    void moveTo(const PmConfig& moved) override { next_ = moved; }

private:
    using Mesh = SolvedMesh<Backend>;

    struct Part {
        Mesh* mesh;
        Patch patch;
        NestedTiling::Mesh tiles;
        nested::SelfPotential self{};
        MeshView<Gravity> gravity{};
        std::span<const std::uint32_t> tileStarts{};  ///< Of particles in no finer mesh.
    };

    void update(double /*time*/) override {
        if (next_) arrange(*next_);
        next_.reset();
        const auto starts = this->particles().sortBy(NestedTiling{tree_.data(), tileCount_});
        for (Part& part : parts_) {
            part.tileStarts =
                starts.subspan(part.tiles.firstTile, part.tiles.tiling.tileCount() + 1);
        }
        this->lap(Stage::Sort);

        depositOnEach();
        for (const auto& patch : patches_)
            Backend::forEachNode(patch->config().cells, nested::TaperMass{patch->mass()});
        this->lap(Stage::Deposit);

        for (const Part& part : parts_) {
            part.mesh->solve();
            this->lap(Stage::Solve);
            gatherFrom(part);
        }
    }

    void deposit() override {
        depositOnEach();
        for (const auto& patch : patches_) patch->clearMass();
    }

    void depositOnEach() {
        Sweep sweep = this->sweep();
        for (const Part& part : parts_ | std::views::reverse) {
            if (part.tileStarts.back() > part.tileStarts.front()) {
                sweep.mesh = part.mesh->geometry();
                sweep.mass = part.mesh->mass();
                this->sweeper().setChunks(
                    planChunks(part.tileStarts, part.tiles.tiling, this->sweeper().policy()));
                this->sweeper().step(sweep);
            }
            if (part.mesh == &this->mesh()) return;
            withScheme(sweep.assignment, [&]<class Scheme>(Scheme) {
                const nested::PassMassUp<Scheme> pass{
                    part.mesh->mass(), parts_[part.patch.parent].mesh->mass(), part.patch.corner};
                Backend::forEachNode(pass.extent(), pass);
            });
        }
    }

    void gatherFrom(const Part& part) {
        Mesh& mesh = *part.mesh;
        MeshView<Gravity> parent{};
        if (mesh.config().level > 0) {
            parent = parts_[part.patch.parent].gravity;
            parent.data = &parent[part.patch.corner];
        }
        withSchemeAndStencil(mesh.config(), [&]<class Scheme, class Stencil>(Scheme, Stencil) {
            const nested::SumGravity<Scheme, Stencil> sum{
                mesh.potential(), mesh.geometry().cellsPerLength, mesh.config().guardCells(),
                part.gravity, parent};
            Backend::forEachNode(sum.extent(), sum);
            this->lap(Stage::Levels);
            const std::int64_t first = part.tileStarts.front();
            if (first == part.tileStarts.back()) return;
            Backend::forEach(
                part.tileStarts.back() - first,
                nested::Gather<Scheme>{mesh.geometry(), part.gravity, part.self,
                                       this->particles().view(), first, this->onCloud()});
            this->lap(Stage::Gather);
        });
    }

    double largestAccelerationSquared() override {
        return this->particles().largest(SquaredAccelerationOf<float>{this->onCloud()});
    }

    /// Takes on the meshes of `config`, which are empty until the next deposit.
    void arrange(const PmConfig& config) {
        const std::vector<PmConfig> configs = config.meshes();
        this->mesh().moveTo(config);
        keepOrMakePatches(std::span(configs).subspan(1));

        parts_.clear();
        tileCount_ = 0;
        addPart(this->mesh(), {});
        for (std::size_t n = 0; n < patches_.size(); ++n)
            addPart(*patches_[n], config.nesting.patches[n]);

        std::size_t nodes = 0;
        for (const PmConfig& mesh : configs) nodes += volume(mesh.cells);
        if (nodes > gravity_.size()) {
            gravity_ = ArrayOn<Backend, Gravity>();
            gravity_ = ArrayOn<Backend, Gravity>(nodes);
        }
        Gravity* free = gravity_.data();
        std::vector<NestedTiling::Mesh> tree;
        for (Part& part : parts_) {
            part.gravity = MeshView<Gravity>::dense(free, part.mesh->config().cells);
            free += volume(part.gravity.cells);
            tree.push_back(part.tiles);
        }
        Backend::upload(tree.data(), tree.size(), tree_.data());
    }

    /// Making a mesh takes longer than a step, and most only move.
    void keepOrMakePatches(std::span<const PmConfig> configs) {
        std::vector<std::unique_ptr<Mesh>> kept(configs.size());
        for (std::size_t n = 0; n < configs.size(); ++n) {
            const auto same =
                std::find_if(patches_.begin(), patches_.end(), [&](const auto& patch) {
                    return patch && patch->config().cells == configs[n].cells &&
                           patch->config().level == configs[n].level;
                });
            if (same == patches_.end()) continue;
            kept[n] = std::move(*same);
            kept[n]->moveTo(configs[n]);
        }
        patches_ = std::move(kept);
        for (std::size_t n = 0; n < configs.size(); ++n) {
            if (!patches_[n])
                patches_[n] = std::make_unique<Mesh>(configs[n], this->particles().massUnit());
        }
    }

    void addPart(Mesh& mesh, const Patch& patch) {
        const PmConfig& config = mesh.config();
        const Vec3d half = config.sides() * 0.5 - config.spacing() * 0.25;
        const Tiling tiling = Tiling::of(mesh.geometry(), this->sweeper().policy().tileCells);
        const auto index = static_cast<int>(parts_.size());
        parts_.push_back({&mesh,
                          patch,
                          {tiling, (config.centre - half).as<float>(),
                           (config.centre + half).as<float>(), tileCount_, 0, 0}});
        tileCount_ += tiling.tileCount();
        parts_.back().self.own = static_cast<float>(
            config.gravitationalConstant * this->particles().massUnit() * selfPotentialOf(config));
        if (index == 0) return;
        parts_.back().self.coarser =
            parts_[patch.parent].self.coarser + parts_[patch.parent].self.own;
        NestedTiling::Mesh& parent = parts_[patch.parent].tiles;
        if (parent.firstChild == 0) parent.firstChild = index;
        parent.endChild = index + 1;
    }

    ArrayOn<Backend, Gravity> gravity_;  ///< At the nodes of every mesh.
    std::vector<std::unique_ptr<Mesh>> patches_;
    std::vector<Part> parts_;  ///< The outermost mesh, and then the patches.
    ArrayOn<Backend, NestedTiling::Mesh> tree_;
    std::uint32_t tileCount_ = 0;
    std::optional<PmConfig> next_;
};

}  // namespace pmsim
