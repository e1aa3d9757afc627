#include "io/table/npy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <regex>

#include "core/text.hpp"
#include "io/binary.hpp"
#include "io/table/table_particles.hpp"

namespace pmsim {
namespace {

using table::Column;

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t maxHeaderBytes = 10'000;  // NumPy's own limit.
constexpr std::size_t maxColumns = 200;
constexpr std::size_t bytesPerBlock = 1 << 20;

/// One column. Its first number is `offset` bytes into the data.
struct Field {
    std::string name;
    char kind;  ///< f, i or u for a number.
    std::size_t width;
    bool swap;
    std::uint64_t offset = 0;

    [[nodiscard]] bool isNumber() const {
        return kind == 'f'
                   ? width == 4 || width == 8
                   : (kind == 'i' || kind == 'u') && std::has_single_bit(width) && width <= 8;
    }

    [[nodiscard]] std::uint64_t bitsAt(const char* bytes) const {
        std::uint64_t bits = 0;
        std::memcpy(&bits, bytes, width);
        return swap ? swappedIf(true, bits) >> (64 - 8 * width) : bits;
    }

    [[nodiscard]] double valueOf(std::uint64_t bits) const {
        if (kind == 'u') return static_cast<double>(bits);
        const std::size_t unused = 64 - 8 * width;
        if (kind == 'i')
            return static_cast<double>(static_cast<std::int64_t>(bits << unused) >> unused);
        return width == 8 ? std::bit_cast<double>(bits)
                          : std::bit_cast<float>(static_cast<std::uint32_t>(bits));
    }
};

/// The array as a table, whose rows or whose columns are contiguous.
class Array {
public:
    explicit Array(const InputFile& file) : file_(file) {
        const bool isVersion1 = file.read<char>(magic.size()) == 1;
        const std::size_t start = magic.size() + (isVersion1 ? 4 : 6);
        const std::size_t length = isVersion1 ? file.read<std::uint16_t>(magic.size() + 2)
                                              : file.read<std::uint32_t>(magic.size() + 2);
        if (length > maxHeaderBytes) rejectLayout("a header that is too long");
        dataStart_ = start + length;
        std::string header(length, '\0');
        file.read(start, std::span(header));
        std::erase_if(header, [](char c) { return c == ' ' || c == '\n'; });
        layOut(header);
    }

    [[nodiscard]] std::uint64_t rowCount() const { return rowCount_; }
    [[nodiscard]] const std::vector<Field>& fields() const { return fields_; }
    [[nodiscard]] std::size_t rowsPerBlock() const { return bytesPerBlock / rowBytes_ + 1; }

    /// Calls `action(row, column, bits)` for those of `count` rows' cells that are numbers, in
    /// order.
    template <class Action>
    void forEachNumber(std::uint64_t first, std::size_t count, HostArray<char>& buffer,
                       const Action& action) const {
        buffer.resize(count * rowBytes_);
        const std::size_t width = fields_.front().width;
        for (std::size_t c = 0; byColumn_ && c < fields_.size(); ++c) {
            file_.read(dataStart_ + (c * rowCount_ + first) * width,
                       std::span(buffer).subspan(c * count * width, count * width));
        }
        if (!byColumn_) file_.read(dataStart_ + first * rowBytes_, std::span(buffer));
        for (std::size_t row = 0; row < count; ++row) {
            for (std::size_t c = 0; c < fields_.size(); ++c) {
                const Field& field = fields_[c];
                const std::size_t at =
                    byColumn_ ? (c * count + row) * width : row * rowBytes_ + field.offset;
                if (field.isNumber()) action(first + row, c, field.bitsAt(&buffer[at]));
            }
        }
    }

private:
    [[noreturn]] void rejectLayout(std::string_view what) const {
        file_.reject(
            "is a NumPy array with {}. Save one row of numbers a particle, such as m x "
            "y z vx vy vz.",
            what);
    }

    void layOut(const std::string& header) {
        static const std::regex shapePattern(R"('shape':\(([0-9L,]{0,99})\))");
        std::smatch match;
        if (!std::regex_search(header, match, shapePattern)) rejectLayout("no shape");
        const std::string shapeText = match.str(1);
        std::vector<double> shape;
        for (const std::string_view size : splitAtAny(shapeText, "L,"))
            shape.push_back(parseNumber(size).value_or(0));

        const bool hasRecords = header.find("'descr':[") != std::string::npos;
        if (shape.size() != (hasRecords ? 1 : 2))
            rejectLayout(fmt::format("the shape ({})", shapeText));
        addFields(header);
        if (!hasRecords) {
            byColumn_ = header.find("'fortran_order':True") != std::string::npos;
            // As from numpy.array([m, x, y, z, vx, vy, vz]).
            if (shape[0] >= 7 && shape[0] <= 9 && shape[1] > 2 * shape[0]) {
                std::swap(shape[0], shape[1]);
                byColumn_ = !byColumn_;
            }
            if (shape[1] < 1 || shape[1] > maxColumns)
                rejectLayout(fmt::format("{} columns", shape[1]));
            if (!fields_.front().isNumber())
                rejectLayout("elements that are not real numbers of 4 or 8 bytes");
            fields_.resize(static_cast<std::size_t>(shape[1]), Field(fields_.front()));
        }
        for (Field& field : fields_)
            field.offset = std::exchange(rowBytes_, rowBytes_ + field.width);

        const double bytes =
            static_cast<double>(dataStart_) + shape[0] * static_cast<double>(rowBytes_);
        if (bytes != static_cast<double>(file_.size())) {
            file_.reject(
                "its header gives {} rows, which take {} bytes, but it has {}. It is cut short, or "
                "holds several arrays; save it again.",
                shape[0], bytes, file_.size());
        }
        rowCount_ = static_cast<std::uint64_t>(shape[0]);
    }

    /// A field with three elements, such as "pos", becomes "posx", "posy" and "posz".
    void addFields(const std::string& header) {
        static const std::regex fieldPattern(
            R"((?:'descr':|\('([^']{0,99})',)'([<>|=])([A-Za-z])(\d{0,4})[^']{0,9}'(?:,\(([^)]{0,99})\))?)");
        for (std::sregex_iterator match(header.begin(), header.end(), fieldPattern), end;
             match != end; ++match) {
            const char kind = match->str(3).front();
            const auto width = static_cast<std::size_t>(parseNumber(match->str(4)).value_or(0));
            const Field field{match->str(1), kind, kind == 'U' ? 4 * width : width,
                              match->str(2) == ">"};
            const std::string elements = match->str(5);
            if (kind == 'O' || width == 0) rejectLayout("Python objects");
            if (!elements.empty() && elements != "3,")
                rejectLayout(fmt::format("a field {} of shape ({})", field.name, elements));
            for (const char axis : std::string(elements.empty() ? "" : "xyz"))
                fields_.emplace_back(field).name += axis;
            if (elements.empty()) fields_.push_back(field);
        }
        // A nested record has a list of its own.
        if (fields_.empty() || header.find("',[") != std::string::npos)
            rejectLayout("nested or unknown fields");
    }

    const InputFile& file_;
    std::uint64_t dataStart_ = 0;
    std::uint64_t rowCount_ = 0;
    std::size_t rowBytes_ = 0;
    bool byColumn_ = false;
    std::vector<Field> fields_;
};

std::vector<Column> columnsOf(const Array& array, const InputFile& file, const ReadOptions& options,
                              Notes& notes) {
    const std::vector<Field>& fields = array.fields();
    std::vector<std::string_view> names(options.columns.begin(), options.columns.end());
    if (!names.empty() && names.size() != fields.size()) {
        table::rejectColumns(file, fmt::format("--columns has {} columns, but the array has {}",
                                               names.size(), fields.size()));
    }
    if (!names.empty()) return table::namedColumns(names, "--columns", file, notes);
    if (std::ranges::any_of(fields, [](const Field& field) { return !field.name.empty(); })) {
        std::ranges::transform(fields, std::back_inserter(names), &Field::name);
        return table::namedColumns(names, "its dtype", file, notes);
    }
    std::vector sample(std::min<std::size_t>(array.rowCount(), table::sampleRows),
                       std::vector<double>(fields.size()));
    HostArray<char> buffer;
    array.forEachNumber(0, sample.size(), buffer,
                        [&](std::size_t row, std::size_t c, std::uint64_t bits) {
                            sample[row][c] = fields[c].valueOf(bits);
                        });
    return table::customaryColumns(sample, file);
}

}  // namespace

bool isNpy(const InputFile& file) {
    return file.head(magic.size()) == magic;
}

ParticleInput readNpy(const InputFile& file, const ReadOptions& options) {
    const Array array(file);
    if (array.rowCount() == 0) file.reject("holds no particles.");
    ParticleInput result;
    result.format = "NumPy table";
    result.unitsAssumed = result.mayHideBox = true;
    Snapshot& snapshot = result.snapshot;
    snapshot.ranks = options.ranks;

    const std::vector<Field>& fields = array.fields();
    const std::vector<Column> columns = columnsOf(array, file, options, result.notes);
    std::size_t lastUsed = 0;
    for (std::size_t c = 0; c < columns.size(); ++c) {
        if (columns[c] == Column::Unused) continue;
        if (!fields[c].isNumber())
            file.reject("its field {} is not a real number. Convert it.", fields[c].name);
        lastUsed = c;
    }

    table::Row first;
    HostArray<char> buffer;
    array.forEachNumber(0, 1, buffer, [&](std::size_t /*row*/, std::size_t c, std::uint64_t bits) {
        if (columns[c] != Column::Unused) first[columns[c]] = fields[c].valueOf(bits);
    });
    table::TableParticles particles(file, columns, array.rowCount(), first, snapshot);
    const IndexRange held = snapshot.held();
    forEachBlockInParallel<char>(
        held.count, array.rowsPerBlock(),
        [&](std::size_t start, std::size_t count, HostArray<char>& block) {
            table::Row values;
            array.forEachNumber(
                held.first + start, count, block,
                [&](std::size_t row, std::size_t c, std::uint64_t bits) {
                    const Column column = columns[c];
                    if (column == Column::Unused) return;
                    const double value = values[column] = fields[c].valueOf(bits);
                    if (const char* fault = particles.faultIn(column, value))
                        file.reject("element [{}, {}]: {} {}", row, c, value, fault);
                    if (column == Column::Id && fields[c].kind != 'f')
                        values.exactId = value >= 0 ? std::optional(bits) : std::nullopt;
                    if (c == lastUsed) particles.store(row - held.first, values);
                });
        });
    particles.finish();
    return result;
}

}  // namespace pmsim
