#pragma once

#include "cuda/fft/pencil_block.cuh"
#include "physics/mass_quantum.hpp"
#include "physics/mesh.hpp"

namespace pmsim::gpu {

bool canTransformMass(int length);

/// Empties the mass mesh, and writes the transform along z of each row, padded with zeros to the
/// plan's length. That saves cuFFT's trip through a mesh of floats.
void enqueueMassTransform(const MeshView<Quanta>& mass, const PencilPlan& plan,
                          const MeshView<Complex>& modes);

}  // namespace pmsim::gpu
