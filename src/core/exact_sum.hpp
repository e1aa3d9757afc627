#pragma once

#include <cmath>
#include <cstdint>

#include "core/host_device.hpp"

namespace pmsim {

/// Splits terms into two parts that each add up without rounding, so that a floating-point sum
/// does not depend on the order of its terms (pre-rounding, after Demmel and Nguyen).
///
/// If the terms outgrow the stated bound, the sum stays accurate and is merely rounded as usual.
class ExactSplitter {
public:
    struct Parts {
        double coarse;
        double fine;
    };

    ExactSplitter() = default;

    /// For `count` terms whose magnitudes add up to at most `bound`.
    ExactSplitter(double bound, std::int64_t count)
        : coarseShift_(shiftFor(bound)),
          fineShift_(shiftFor(std::ldexp(coarseShift_, -52) * static_cast<double>(count))) {}

    [[nodiscard]] PMSIM_HD Parts split(double term) const {
        const double coarse = (term + coarseShift_) - coarseShift_;
        return {.coarse = coarse, .fine = ((term - coarse) + fineShift_) - fineShift_};
    }

private:
    /// Adding this and taking it away rounds to a grid on which sums up to `bound` are exact.
    static double shiftFor(double bound) {
        int exponent = 0;
        std::frexp(bound, &exponent);
        return std::ldexp(3.0, exponent);
    }

    double coarseShift_ = 0;
    double fineShift_ = 0;
};

}  // namespace pmsim
