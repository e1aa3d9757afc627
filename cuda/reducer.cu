#include "cuda/reducer.cuh"

#include "particles/tallier.hpp"

namespace pmsim::gpu {

std::vector<double> Reducer::answer(const Tally& question, const Bodies& bodies,
                                    const Ranks& ranks) {
    return pmsim::answer(question, bodies, ranks, *this);
}

}  // namespace pmsim::gpu
