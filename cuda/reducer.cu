#include "cuda/reducer.cuh"

#include "stepper/tallier.hpp"

namespace pmsim::gpu {

std::vector<double> Reducer::answer(const Tally& question, const Bodies& bodies,
                                    const Ranks& ranks) {
    return pmsim::answer(question, bodies, ranks, *this);
}

}  // namespace pmsim::gpu
