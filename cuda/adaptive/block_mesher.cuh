#pragma once

#include "cuda/runtime.cuh"
#include "gravity/adaptive/block_meshes.hpp"
#include "gravity/adaptive/tree_growth.hpp"

namespace pmsim::gpu {

/// cpu::BlockMesher documents the members. Each takes all levels in one launch.
class BlockMesher {
public:
    explicit BlockMesher(int mostBlocks) : progress_(mostBlocks + 1) {}

    void deposit(const adaptive::BlockMeshes& meshes, const adaptive::TreeSize& size);
    void solveAndGather(const adaptive::BlockMeshes& meshes, const adaptive::TreeSize& size);

private:
    DeviceArray<int> progress_;  ///< Of a BlockQueue.
};

}  // namespace pmsim::gpu
