#include "settings/yaml.hpp"

#include <yaml-cpp/eventhandler.h>

#include <algorithm>
#include <sstream>
#include <utility>

#include "io/file.hpp"

namespace pmsim {
namespace {

// NOLINTBEGIN(readability-named-parameter)
struct IgnoreEvents final : YAML::EventHandler {
    using Mark = YAML::Mark;
    using Style = YAML::EmitterStyle::value;

    void OnDocumentStart(const Mark&) override {}
    void OnDocumentEnd() override {}
    void OnNull(const Mark&, YAML::anchor_t) override {}
    void OnAlias(const Mark&, YAML::anchor_t) override {}
    void OnScalar(const Mark&, const std::string&, YAML::anchor_t, const std::string&) override {}
    void OnSequenceStart(const Mark&, const std::string&, YAML::anchor_t, Style) override {}
    void OnSequenceEnd() override {}
    void OnMapStart(const Mark&, const std::string&, YAML::anchor_t, Style) override {}
    void OnMapEnd() override {}
};
// NOLINTEND(readability-named-parameter)

/// YAML::Load ignores what follows the first document, and YAML::LoadAll never returns from
/// a stray comma.
bool hasSecondDocument(const std::string& text) {
    std::istringstream stream(text);
    YAML::Parser parser(stream);
    IgnoreEvents handler;
    parser.HandleNextDocument(handler);
    return parser.HandleNextDocument(handler);
}

/// Both spellings are in common use.
std::string normalKey(const std::string& typed) {
    const std::string key = lowerCase(typed);
    if (key.ends_with("center")) return key.substr(0, key.size() - 2) + "re";
    return key == "disk" ? "disc" : key;
}

}  // namespace

std::string readYamlText(const std::filesystem::path& path) {
    const InputFile file(path);
    if (file.size() > maxYamlBytes) {
        file.reject(fmt::format(
            "is larger than {}, the limit for a config or a model. Particle files go after -f.",
            formatBytes(maxYamlBytes)));
    }
    return file.head(maxYamlBytes);
}

YAML::Node parseYaml(const std::string& text, const std::filesystem::path& source) {
    try {
        if (!hasSecondDocument(text)) return YAML::Load(text);
    } catch (const YAML::Exception& error) {
        throw InputError(
            "{}: this is not valid YAML ({}). Check the indentation, which takes "
            "spaces, and start comments with #.",
            originOf(error.mark, source), error.msg);
    }
    throw InputError(
        "{}: more follows its first YAML document. Remove the --- or stray comma that ends it.",
        source.string());
}

std::string originOf(const YAML::Mark& mark, const std::filesystem::path& source) {
    return fmt::format("{}, line {}", source.string(), std::max(mark.line, 0) + 1);
}

std::filesystem::path pathIn(const std::filesystem::path& source, const std::string& typed,
                             std::string_view origin) {
    if (!typed.starts_with('~')) return source.parent_path() / typed;
    throw InputError("{}: only a shell expands ~. Write the path in full.", origin);
}

std::optional<std::string> flatTextOf(const YAML::Node& node) {
    if (node.IsScalar()) return node.Scalar();
    if (!node.IsSequence()) return std::nullopt;
    std::string text;
    for (const YAML::Node& item : node) {
        if (!item.IsScalar() || text.size() > maxYamlBytes) return std::nullopt;
        text += (text.empty() ? "" : ",") + item.Scalar();
    }
    return text;
}

YamlSection::YamlSection(const YAML::Node& node, std::filesystem::path source, std::string name)
    : source_(std::move(source)), name_(std::move(name)), mark_(node.Mark()) {
    constexpr std::size_t mostKeys = 100;
    if (!node.IsMap() || node.size() > mostKeys)
        reject("takes a few lines of the form \"key: value\", ending in LF or CRLF.");
    for (const auto& entry : node) {
        const std::string key = normalKey(entry.first.Scalar());
        if (has(key)) {
            throw InputError("{}: {} is given twice. Keep one.",
                             originOf(entry.first.Mark(), source_), key);
        }
        entries_.push_back({key, entry.first.Mark(), entry.second});
    }
}

void YamlSection::allowOnly(const std::vector<std::string_view>& keys) const {
    for (const Entry& entry : entries_) {
        if (std::ranges::count(keys, entry.key) > 0) continue;
        const auto nearest = std::ranges::min(
            keys, {}, [&](std::string_view key) { return editDistance(entry.key, key); });
        const bool isNear = 2 * editDistance(entry.key, nearest) < nearest.size();
        throw InputError("{}: {} has no key \"{}\". {}It takes: {}.", originOf(entry.mark, source_),
                         name_, entry.key, isNear ? fmt::format("Did you mean {}? ", nearest) : "",
                         fmt::join(keys, ", "));
    }
}

std::string YamlSection::origin() const {
    return originOf(mark_, source_);
}

void YamlSection::reject(std::string_view problem) const {
    throw InputError("{}: {} {}", origin(), name_, problem);
}

void YamlSection::reject(std::string_view key, std::string_view problem) const {
    throw InputError("{} {}", subject(key), problem);
}

std::string YamlSection::subject(std::string_view key) const {
    return fmt::format("{}: {}", originOf(entryOf(key)->mark, source_), key);
}

std::filesystem::path YamlSection::path(std::string_view key) const {
    const std::string text = textOf(key, "a path");
    return pathIn(source_, text, subject(key));
}

YamlSection YamlSection::section(std::string_view key) const {
    if (!has(key)) reject(fmt::format("needs a section {}.", key));
    if (!entryOf(key)->value.IsMap())
        reject(key, "takes indented lines of the form \"key: value\".");
    return {entryOf(key)->value, source_, fmt::format("the {}", key)};
}

std::vector<YamlSection> YamlSection::list(std::string_view key, std::size_t most) const {
    return listOf(entryOf(key)->value, source_, key, most);
}

std::vector<YamlSection> YamlSection::listOf(const YAML::Node& node,
                                             const std::filesystem::path& source,
                                             std::string_view name, std::size_t most) {
    const std::string entryName = fmt::format("an entry of {}", name);
    std::vector<YamlSection> sections;
    if (!node.IsSequence()) {
        sections.emplace_back(node, source, entryName);
        return sections;
    }
    if (node.size() > most) {
        throw InputError("{}: {} has {} entries. The limit is {}.", originOf(node.Mark(), source),
                         name, node.size(), most);
    }
    for (const YAML::Node& item : node) sections.emplace_back(item, source, entryName);
    return sections;
}

const YamlSection::Entry* YamlSection::entryOf(std::string_view key) const {
    const auto found = std::ranges::find(entries_, key, &Entry::key);
    return found == entries_.end() ? nullptr : &*found;
}

std::string YamlSection::textOf(std::string_view key, std::string_view expects) const {
    if (!has(key)) reject(fmt::format("needs {}. It takes: {}.", key, expects));
    if (auto text = flatTextOf(entryOf(key)->value)) return *std::move(text);
    reject(key, fmt::format("needs a value. It takes: {}.", expects));
}

}  // namespace pmsim
