#pragma once

#include "gravity/adaptive/block_meshes.hpp"
#include "gravity/adaptive/tree_growth.hpp"

namespace pmsim::cpu {

/// The work on the nodes of adaptive meshes.
struct BlockMesher {
    explicit BlockMesher(int /*mostBlocks*/) {}

    /// Gives each block the mass of its leaves and its children.
    static void deposit(const adaptive::BlockMeshes& meshes, const adaptive::TreeSize& size);

    /// From the masses, and the gravity of the outermost level, gives each body its gravity.
    static void solveAndGather(const adaptive::BlockMeshes& meshes, const adaptive::TreeSize& size);
};

}  // namespace pmsim::cpu
