// Two passes over blocks of the file, each on all threads: one counts the rows, so that memory is
// taken once and exactly, and one parses them into place.
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>

#include "core/text.hpp"
#include "io/parallel_blocks.hpp"
#include "io/table/table_particles.hpp"
#include "io/table/text_cells.hpp"
#include "io/table/text_layout.hpp"
#include "io/table/text_table.hpp"

namespace pmsim {
namespace {

using table::Column;

constexpr std::uint64_t blockBytes = 1 << 20;

/// The lines that start in one range of bytes.
struct Block {
    std::uint64_t begin;
    std::uint64_t end;
    std::uint64_t line =
        0;  ///< After the first pass, how many it has; then, the first one's number.
    IndexRange rows{};
};

/// The first thing that is wrong with a cell that is no number.
std::string_view adviceFor(std::string_view cell) {
    if (cell.empty()) return "Fill it in.";
    if (cell.find(',') != std::string_view::npos)
        return "Use a decimal point, and no comma inside a number.";
    if (std::ranges::any_of(cell, [](char c) { return static_cast<unsigned char>(c) > 127; }))
        return "It has a character outside ASCII, such as a typographic minus or space.";
    return "Correct it, or start the line with #.";
}

class TableReader {
public:
    TableReader(const InputFile& file, const text::Layout& layout) : file_(file), layout_(layout) {
        for (std::uint64_t at = layout.firstRowOffset; at < file.size(); at += blockBytes)
            blocks_.push_back({.begin = at, .end = std::min(at + blockBytes, file.size())});
    }

    void read(Snapshot& snapshot) {
        table::TableParticles particles(file_, layout_.columns, countRows(), firstRow(), snapshot);
        const IndexRange held = snapshot.held();
        std::erase_if(blocks_,
                      [&](const Block& block) { return held.partOf(block.rows).count == 0; });
        inParallel([&](const Block& block, std::string_view lines) {
            std::vector<std::string_view> cells;
            std::int64_t row = block.rows.first;
            for (std::uint64_t line = block.line; !lines.empty(); ++line) {
                const std::string_view text = text::takeLine(lines, layout_.lineEnd);
                if (!text::hasCells(text)) continue;
                if (row >= block.rows.end())
                    file_.reject("changed while it was being read. Try again.");
                if (!held.contains(row++)) continue;
                text::splitCells(text, layout_.separator, cells);
                particles.store(row - 1 - held.first, parseRow(cells, line, particles));
            }
        });
        particles.finish();
    }

private:
    /// A cell that is no number is left for `parseRow` to name.
    [[nodiscard]] table::Row firstRow() const {
        std::vector<std::string_view> cells;
        text::splitCells(layout_.firstRow, layout_.separator, cells);
        table::Row row;
        for (std::size_t c = 0; c < cells.size(); ++c) {
            if (const Column column = layout_.columns[c]; column != Column::Unused)
                row[column] = parseNumber(cells[c]).value_or(0);
        }
        return row;
    }

    std::uint64_t countRows() {
        inParallel([&](Block& block, std::string_view lines) {
            for (; !lines.empty(); ++block.line)
                block.rows.count += text::hasCells(text::takeLine(lines, layout_.lineEnd)) ? 1 : 0;
        });
        std::uint64_t line = layout_.firstRowLine;
        std::int64_t row = 0;
        for (Block& block : blocks_) {
            line += std::exchange(block.line, line);
            block.rows.first = row;
            row = block.rows.end();
        }
        if (layout_.declaredCount && *layout_.declaredCount != static_cast<double>(row)) {
            file_.reject(
                "the number before its rows says that there are {} particles, but "
                "there are {}. If it is cut short, copy it again; else correct that number.",
                *layout_.declaredCount, row);
        }
        return row;
    }

    /// Calls `action(block, its lines)`.
    template <class Action>
    void inParallel(const Action& action) {
        forEachBlockInParallel<char>(blocks_.size(), 1,
                                     [&](std::size_t b, std::size_t, HostArray<char>& buffer) {
                                         action(blocks_[b], linesOf(blocks_[b], buffer));
                                     });
    }

    std::string_view linesOf(const Block& block, HostArray<char>& buffer) const {
        // The byte before the block tells whether a line starts exactly on its edge.
        const bool isFirst = block.begin == layout_.firstRowOffset;
        const std::uint64_t from = isFirst ? block.begin : block.begin - 1;
        const std::uint64_t to = std::min(block.end + text::maxLineBytes, file_.size());
        buffer.resize(to - from);
        file_.read(from, std::span(buffer));

        std::string_view lines(buffer.data(), buffer.size());
        const std::size_t lastEnd = lines.find(layout_.lineEnd, block.end - 1 - from);
        if (lastEnd != std::string_view::npos) {
            lines = lines.substr(0, lastEnd + 1);
        } else if (to < file_.size()) {
            file_.reject("the line at byte {} is longer than {}. Put one particle on each line.",
                         block.end, formatBytes(text::maxLineBytes));
        }
        if (!isFirst) text::takeLine(lines, layout_.lineEnd);
        return lines;
    }

    [[nodiscard]] table::Row parseRow(const std::vector<std::string_view>& cells,
                                      std::uint64_t line,
                                      const table::TableParticles& particles) const {
        if (cells.size() != layout_.columns.size()) {
            file_.reject(
                "line {} has {} columns, where the first row has {}. Correct it, or "
                "start the line with #.",
                line, cells.size(), layout_.columns.size());
        }
        table::Row row;
        for (std::size_t c = 0; c < cells.size(); ++c) {
            const Column column = layout_.columns[c];
            if (column == Column::Unused) continue;
            const std::string_view cell = cells[c];
            const auto reject = [&](std::string_view problem) {
                file_.reject("line {}, column {}: \"{}\" {}", line, c + 1, cell.substr(0, 40),
                             problem);
            };
            const double value = row[column] = parseNumber(cell).value_or(NAN);
            if (!std::isfinite(value))
                reject(fmt::format("is not a finite number. {}", adviceFor(cell)));
            if (const char* fault = particles.faultIn(column, value)) reject(fault);
            if (std::uint64_t id = 0;
                column == Column::Id &&
                std::from_chars(cell.begin(), cell.end(), id).ptr == cell.end())
                row.exactId = id;
        }
        return row;
    }

    const InputFile& file_;
    const text::Layout& layout_;
    std::vector<Block> blocks_;
};

}  // namespace

bool isText(const InputFile& file) {
    // Text has no control characters but those that lay it out, and DOS's end of file.
    return std::ranges::none_of(file.head(4096), [](unsigned char c) {
        return c < '\t' || (c > '\r' && c < ' ' && c != '\x1a');
    });
}

ParticleInput readTextTable(const InputFile& file, const ReadOptions& options) {
    ParticleInput result;
    result.format = "text table";
    result.unitsAssumed = true;
    result.snapshot.ranks = options.ranks;
    const text::Layout layout = text::findLayout(file, options, result);
    TableReader(file, layout).read(result.snapshot);
    return result;
}

}  // namespace pmsim
