#include "cuda/reducer.cuh"

#include "stepper/tallier.hpp"

namespace pmsim::gpu {

std::vector<double> Reducer::answer(const Tally& question, const Bodies& bodies) {
    return pmsim::answer(question, bodies, *this);
}

}  // namespace pmsim::gpu
