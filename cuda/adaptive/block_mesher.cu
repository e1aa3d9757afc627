#include "cuda/adaptive/block_mesher.cuh"

#include "cuda/adaptive/block_deposit.cuh"
#include "cuda/adaptive/block_solve.cuh"

namespace pmsim::gpu {

void BlockMesher::deposit(const adaptive::BlockMeshes& meshes, const adaptive::TreeSize& size) {
    launch(deposit::depositOnBlocks,
           Grid{.blocks = dim3(size.blocks), .threads = dim3(deposit::threads)}, meshes,
           BlockQueue(progress_.data(), size.blocks));
}

void BlockMesher::solveAndGather(const adaptive::BlockMeshes& meshes,
                                 const adaptive::TreeSize& size) {
    launch(solve::solveBlocks, Grid{.blocks = dim3(size.blocks), .threads = dim3(solve::threads)},
           meshes, BlockQueue(progress_.data(), size.blocks));
}

}  // namespace pmsim::gpu
