// The one-dimensional parts from which Green's functions are put together.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "gravity/pm/pm_config.hpp"
#include "physics/green_function.hpp"

namespace pmsim {

/// The mode that a pencil along x has on the other two axes.
struct PencilMode {
    int y, z;
};

struct PeriodicGreenTables {
    std::vector<float> eigenvalueAlongX, weightAlongX;
    std::vector<float> eigenvalueOfPencil, weightOfPencil;

    /// `massUnit` is the mass that a mesh value of 1 stands for.
    PeriodicGreenTables(const PmConfig& config, double massUnit,
                        std::span<const PencilMode> pencils);
};

/// The free-space kernel -G / sqrt(r^2 + softening^2) as a sum of Gaussians. Each is a product
/// over the axes, and so is its transform, which spares a transform of the whole padded mesh.
struct IsolatedGreenTables {
    int terms = 0;
    std::vector<float> alongX;    ///< [|kx|][term]
    std::vector<float> ofPencil;  ///< [bundle][term][pencil in the bundle]

    IsolatedGreenTables(const PmConfig& config, double massUnit,
                        std::span<const PencilMode> pencils);
};

/// Sums the terms for one row of GreenFunction::table.
struct SumGreenTerms {
    int terms;
    int rowsPerBundle;
    const float* alongX;
    const float* ofPencil;
    float* table;

    PMSIM_HD void operator()(std::int64_t row) const {
        const float* x = alongX + row % rowsPerBundle * terms;
        const float* yz = ofPencil + row / rowsPerBundle * terms * pencilsPerBundle;
        std::array<float, pencilsPerBundle> sums{};
        for (int term = 0; term < terms; ++term, yz += pencilsPerBundle) {
            PMSIM_UNROLL
            for (int n = 0; n < pencilsPerBundle; ++n) sums[n] += x[term] * yz[n];
        }
        PMSIM_UNROLL
        for (int n = 0; n < pencilsPerBundle; ++n) table[row * pencilsPerBundle + n] = sums[n];
    }
};

}  // namespace pmsim
