#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>
#include <vector>

#include "stepper/power_spectrum.hpp"

namespace pmsim {

inline constexpr std::string_view powerHeading = "redshift,k,power,modes,shot_noise";

inline std::vector<std::string> powerRows(const PowerSpectrum& spectrum, double redshift) {
    std::vector<std::string> rows;
    rows.reserve(spectrum.bins.size());
    for (const auto& [k, power, modes] : spectrum.bins) {
        rows.push_back(fmt::format("{:.10g},{:.7g},{:.7g},{},{:.7g}", redshift, k, power, modes,
                                   spectrum.shotNoise));
    }
    return rows;
}

}  // namespace pmsim
