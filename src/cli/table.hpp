#pragma once

#include <string>
#include <vector>

namespace pmsim {

/// Rows of cells that pmsim itself wrote, none with a comma or a quote. The first is the heading.
struct Table {
    std::vector<std::vector<std::string>> rows;

    /// In columns, the first flush left and the rest flush right, with a dash for an empty cell.
    [[nodiscard]] std::string aligned() const;
    [[nodiscard]] std::string csv() const;
};

}  // namespace pmsim
