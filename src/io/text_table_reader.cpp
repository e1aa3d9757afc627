// Two passes over blocks of the file, each on all threads: one counts the rows, so that memory is
// taken once and exactly, and one parses them into place.
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>

#include "core/memory.hpp"
#include "core/text.hpp"
#include "io/parallel_blocks.hpp"
#include "io/text_cells.hpp"
#include "io/text_layout.hpp"
#include "io/text_table.hpp"

namespace pmsim {
namespace {

using text::Column;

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
    if (std::ranges::any_of(cell, [](char c) { return c < 0; })) {
        return "It has a character outside ASCII, such as a typographic minus or space.";
    }
    return "Correct it, or start the line with #.";
}

class TableReader {
public:
    TableReader(const InputFile& file, const text::Layout& layout) : file_(file), layout_(layout) {
        for (std::uint64_t at = layout.firstRowOffset; at < file.size(); at += blockBytes) {
            blocks_.push_back({.begin = at, .end = std::min(at + blockBytes, file.size())});
        }
    }

    void read(Snapshot& snapshot) {
        const std::uint64_t count = countRows();
        checkRoomForParticles(file_.path().string(), count, 8 * sizeof(double), snapshot.ranks);
        particles_ = &snapshot.allocate<double>(static_cast<std::int64_t>(count));
        const IndexRange held = snapshot.held();
        ids_.resize(has(Column::Id) ? held.count : 0);
        types_.resize(has(Column::Type) ? held.count : 0);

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
                parseRow(cells, line, row - 1 - held.first);
            }
        });
        snapshot.ids = std::move(ids_);
        if (has(Column::Type)) {
            groupByType(snapshot);
        } else {
            snapshot.countByType[haloType] = count;
        }
    }

private:
    [[nodiscard]] bool has(Column column) const {
        return std::ranges::count(layout_.columns, column) > 0;
    }

    std::uint64_t countRows() {
        inParallel([&](Block& block, std::string_view lines) {
            for (; !lines.empty(); ++block.line) {
                block.rows.count += text::hasCells(text::takeLine(lines, layout_.lineEnd)) ? 1 : 0;
            }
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
                fmt::format("the number before its rows says that there are {} particles, but "
                            "there are {}. Correct it, or start that line with #.",
                            *layout_.declaredCount, row));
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
            file_.reject(
                fmt::format("the line at byte {} is longer than {}. Put one particle on each line.",
                            block.end, formatBytes(text::maxLineBytes)));
        }
        if (!isFirst) text::takeLine(lines, layout_.lineEnd);
        return lines;
    }

    void parseRow(const std::vector<std::string_view>& cells, std::uint64_t line,
                  std::uint64_t row) {
        if (cells.size() != layout_.columns.size()) {
            file_.reject(
                fmt::format("line {} has {} columns, where the first row has {}. Correct it, or "
                            "start the line with #.",
                            line, cells.size(), layout_.columns.size()));
        }
        std::array<double, static_cast<std::size_t>(Column::Unused)> values{};
        for (std::size_t c = 0; c < cells.size(); ++c) {
            const Column column = layout_.columns[c];
            if (column == Column::Unused) continue;
            const auto reject = [&](std::string_view problem, std::string_view advice) {
                file_.reject(fmt::format("line {}, column {}: \"{}\" {}. {}", line, c + 1,
                                         cells[c].substr(0, 40), problem, advice));
            };
            const double value = parseNumber(cells[c]).value_or(NAN);
            if (!std::isfinite(value)) reject("is not a finite number", adviceFor(cells[c]));
            if (column == Column::Mass && value < 0) {
                reject("is a negative mass", "If that column is something else, give --columns.");
            }
            if (column == Column::Type &&
                (value < 0 || value >= particleTypeCount || value != std::floor(value))) {
                reject("is not a particle type", "Use 0 to 5.");
            }
            if (column == Column::Id) ids_[row] = idOf(cells[c], value);
            values[static_cast<std::size_t>(column)] = value;
        }
        const auto of = [&](Column column) { return values[static_cast<std::size_t>(column)]; };
        particles_->mass[row] = of(Column::Mass);
        particles_->position[row] = {of(Column::X), of(Column::Y), of(Column::Z)};
        particles_->velocity[row] = {of(Column::Vx), of(Column::Vy), of(Column::Vz)};
        if (!types_.empty()) types_[row] = static_cast<std::uint8_t>(of(Column::Type));
    }

    /// Digits are read exactly, beyond what a double holds. A placeholder such as -1 becomes 0.
    static std::uint64_t idOf(std::string_view cell, double value) {
        std::uint64_t id = 0;
        if (std::from_chars(cell.begin(), cell.end(), id).ptr == cell.end()) return id;
        return value >= 0 && value < 0x1p63 ? static_cast<std::uint64_t>(value) : 0;
    }

    void groupByType(Snapshot& snapshot) {
        std::vector<std::int64_t> own(particleTypeCount);
        for (const std::uint8_t type : types_) ++own[type];
        const auto regroup = [&]<class T>(HostArray<T>& values) {
            Ranks::Routes next = Ranks::endToEnd(own);
            HostArray<T> grouped(values.size());
            for (std::size_t i = 0; i < values.size(); ++i)
                grouped[next[types_[i]].first++] = values[i];
            values.swap(grouped);
        };
        if (!std::ranges::is_sorted(types_)) {
            regroup(particles_->mass);
            regroup(particles_->position);
            regroup(particles_->velocity);
            regroup(snapshot.ids);
        }

        std::vector<IndexRange> places;
        for (int type = 0; type < particleTypeCount; ++type) {
            const Ranks::Routes byRank = Ranks::endToEnd(snapshot.ranks.gather(own[type]));
            snapshot.countByType[type] = byRank.back().end();
            places.push_back(
                {snapshot.ofType(type).first + byRank[snapshot.ranks.rank()].first, own[type]});
        }
        if (!snapshot.ranks.alone()) snapshot.reorder(places);
    }

    const InputFile& file_;
    const text::Layout& layout_;
    std::vector<Block> blocks_;
    Particles<double>* particles_ = nullptr;
    HostArray<std::uint64_t> ids_;
    HostArray<std::uint8_t> types_;
};

}  // namespace

bool isText(const InputFile& file) {
    std::string start(std::min<std::uint64_t>(file.size(), 4096), '\0');
    file.read(0, std::span(start));
    // Text has no control characters but those that lay it out, and DOS's end of file.
    return std::ranges::none_of(
        start, [](unsigned char c) { return c < '\t' || (c > '\r' && c < ' ' && c != '\x1a'); });
}

ParticleFile readTextTable(const InputFile& file, const ReadOptions& options) {
    ParticleFile result;
    result.format = "text table";
    result.unitsAssumed = true;
    result.snapshot.ranks = options.ranks;
    const text::Layout layout = text::findLayout(file, options, result);
    TableReader(file, layout).read(result.snapshot);
    return result;
}

}  // namespace pmsim
