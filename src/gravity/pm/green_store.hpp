#pragma once

#include <array>
#include <utility>
#include <vector>

#include "backend/backend.hpp"
#include "backend/reduction.hpp"
#include "gravity/pm/green_tables.hpp"

namespace pmsim {

struct Product {
    const float* first;
    const float* second;

    PMSIM_HD double operator()(std::int64_t i) const { return double{first[i]} * second[i]; }
};

/// Keeps a mesh's Green's function on the backend's device, at an address that never changes.
template <class Backend>
class GreenStore {
public:
    /// `pencils` lists the solver's pencils in its own order.
    GreenStore(const PmConfig& config, double massUnit, std::vector<PencilMode> pencils)
        : massUnit_(massUnit), length_(config.transformLengths().x), pencils_(std::move(pencils)) {
        // A pencil also stands for its mirror image in kz, which is not stored.
        std::vector<float> copies;
        copies.reserve(pencils_.size());
        for (const auto& [y, z] : pencils_)
            copies.push_back(z == 0 || 2 * z == config.transformLengths().z ? 1 : 2);
        copies_ = uploaded(copies);
        pencils_.resize(divideRoundingUp<std::size_t>(pencils_.size(), pencilsPerBundle) *
                        pencilsPerBundle);
        energyOfPencil_ = Array(pencils_.size());
        if (config.boundary == Boundary::Isolated) {
            table_ = Array(pencils_.size() * (length_ / 2 + 1));
            rescale(config);
            return;
        }
        const PeriodicGreenTables tables(config, massUnit, pencils_);
        terms_ = {uploaded(tables.eigenvalueAlongX), uploaded(tables.weightAlongX),
                  uploaded(tables.eigenvalueOfPencil), uploaded(tables.weightOfPencil)};
    }

    /// Follows a change in the size of an isolated mesh's cells.
    void rescale(const PmConfig& config) {
        const IsolatedGreenTables tables(config, massUnit_, pencils_);
        const Array alongX = uploaded(tables.alongX);
        const Array ofPencil = uploaded(tables.ofPencil);
        Backend::forEach(static_cast<std::int64_t>(table_.size()) / pencilsPerBundle,
                         SumGreenTerms{tables.terms, length_ / 2 + 1, alongX.data(),
                                       ofPencil.data(), table_.data()});
        Backend::wait();
    }

    [[nodiscard]] GreenFunction function() {
        return {.alongX = {terms_[0].data(), terms_[1].data()},
                .ofPencil = {terms_[2].data(), terms_[3].data()},
                .table = table_.empty() ? nullptr : table_.data(),
                .length = length_,
                .energyOfPencil = energyOfPencil_.data()};
    }

    /// Half the sum of mass times potential over a periodic mesh, at the last solve.
    [[nodiscard]] double energy(Backend::Reducer& reducer) const {
        return massUnit_ / 2 *
               reducer(static_cast<std::int64_t>(copies_.size()),
                       Product{copies_.data(), energyOfPencil_.data()}, Sum{});
    }

private:
    using Array = ArrayOn<Backend, float>;

    static Array uploaded(const std::vector<float>& values) {
        Array copy(values.size());
        Backend::upload(values.data(), values.size(), copy.data());
        return copy;
    }

    double massUnit_;
    int length_;
    std::vector<PencilMode> pencils_;
    std::array<Array, 4> terms_;
    Array table_;
    Array copies_;
    Array energyOfPencil_;
};

}  // namespace pmsim
