#pragma once

#include <array>
#include <utility>
#include <vector>

#include "stepper/green_tables.hpp"

namespace pmsim {

/// Keeps a mesh's Green's function on the backend's device, at an address that never changes.
template <class Backend>
class GreenStore {
public:
    /// `pencils` lists the solver's pencils in its own order.
    GreenStore(const PmConfig& config, double massUnit, std::vector<PencilMode> pencils)
        : massUnit_(massUnit), length_(config.transformLengths().x), pencils_(std::move(pencils)) {
        pencils_.resize(divideRoundingUp<std::size_t>(pencils_.size(), pencilsPerBundle) *
                        pencilsPerBundle);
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

    [[nodiscard]] GreenFunction function() const {
        return {.alongX = {terms_[0].data(), terms_[1].data()},
                .ofPencil = {terms_[2].data(), terms_[3].data()},
                .table = table_.empty() ? nullptr : table_.data(),
                .length = length_};
    }

private:
    using Array = Backend::template Array<float>;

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
};

}  // namespace pmsim
