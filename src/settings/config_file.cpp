#include "settings/config_file.hpp"

#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "core/error.hpp"
#include "core/text.hpp"
#include "io/file.hpp"

namespace pmsim {
namespace {

bool isSection(const std::string& key) {
    const std::string prefix = lowerCase(key) + ".";
    return std::ranges::any_of(
        settingTable(), [&](const Setting& setting) { return setting.key.starts_with(prefix); });
}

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

/// YAML::Load ignores what follows the first document, and YAML::LoadAll never returns from a
/// stray comma.
bool hasSecondDocument(const std::string& text) {
    std::istringstream stream(text);
    YAML::Parser parser(stream);
    IgnoreEvents handler;
    parser.HandleNextDocument(handler);
    return parser.HandleNextDocument(handler);
}

/// Descends only into known sections and flat lists, so aliases cannot multiply the work.
class ConfigParser {
public:
    explicit ConfigParser(std::filesystem::path source) : source_(std::move(source)) {}

    std::vector<SettingText> parse(const std::string& text) {
        try {
            addSection(YAML::Load(text), "");
            if (hasSecondDocument(text)) {
                throw InputError(
                    fmt::format("{}: more follows its first YAML document. Remove the --- or "
                                "stray comma that ends it.",
                                source_.string()));
            }
        } catch (const YAML::Exception& error) {
            reject(error.mark, fmt::format("this is not valid YAML ({}). Check the indentation, "
                                           "which takes spaces, and start comments with #.",
                                           error.msg));
        }
        return std::move(settings_);
    }

private:
    [[nodiscard]] std::string originOf(const YAML::Mark& mark) const {
        return fmt::format("{}, line {}", source_.string(), mark.line + 1);
    }

    [[noreturn]] void reject(const YAML::Mark& mark, std::string_view problem) const {
        throw InputError(fmt::format("{}: {}", originOf(mark), problem));
    }

    void addSection(const YAML::Node& section, const std::string& prefix) {
        if (section.IsNull()) return;
        if (!section.IsMap()) reject(section.Mark(), "expected lines of the form \"key: value\".");
        for (const auto& entry : section) {
            const std::string key = prefix + entry.first.Scalar();
            const YAML::Mark mark = entry.first.Mark();
            if (!seen_.insert(lowerCase(key)).second) {
                reject(mark, fmt::format("{} is given twice. Keep one.", key));
            }
            if (isSection(key)) {
                addSection(entry.second, key + ".");
            } else {
                addSetting(key, entry.second, mark);
            }
        }
    }

    void addSetting(std::string key, const YAML::Node& node, const YAML::Mark& mark) {
        // A misspelt section is best explained by its first key.
        if (node.IsMap() && node.size() > 0) key += "." + node.begin()->first.Scalar();
        const Setting& setting = findSetting(key, originOf(mark));
        const auto rejectShape = [&] {
            reject(mark, fmt::format("{} needs a value. It takes: {}.", key, setting.expects));
        };

        std::string value;
        if (node.IsSequence() && setting.kind == Setting::Kind::Word) {
            for (const YAML::Node& item : node) {
                if (!item.IsScalar() || value.size() > maxConfigBytes) rejectShape();
                value += (value.empty() ? "" : ",") + item.Scalar();
            }
        } else if (node.IsScalar()) {
            value = node.Scalar();
        } else {
            rejectShape();
        }
        if (setting.kind == Setting::Kind::Path && !value.empty()) {
            if (value.starts_with('~'))
                reject(mark, "only a shell expands ~. Write the path in full.");
            value = (source_.parent_path() / value).string();
        }
        settings_.push_back({.key = std::move(key), .value = value, .origin = originOf(mark)});
    }

    std::filesystem::path source_;
    std::set<std::string> seen_;
    std::vector<SettingText> settings_;
};

void emitValue(YAML::Emitter& out, const Setting& setting, const std::string& value) {
    if (setting.kind == Setting::Kind::Path) {
        out << YAML::DoubleQuoted << value;
    } else if (value.find(',') != std::string::npos) {
        out << YAML::Flow << YAML::BeginSeq;
        for (const std::string_view item : splitAtAny(value, ",")) out << std::string(item);
        out << YAML::EndSeq;
    } else {
        out << value;
    }
}

}  // namespace

std::vector<SettingText> parseConfig(const std::string& text, const std::filesystem::path& source) {
    return ConfigParser(source).parse(text);
}

std::vector<SettingText> readConfig(const std::filesystem::path& path) {
    const InputFile file(path);
    if (file.size() > maxConfigBytes) {
        file.reject(
            fmt::format("is larger than {}, the limit for a config. Particle files go "
                        "after -f.",
                        formatBytes(maxConfigBytes)));
    }
    std::string text(file.size(), '\0');
    file.read(0, std::span(text));
    std::vector<SettingText> settings = parseConfig(text, path);
    if (settings.empty()) {
        file.reject(
            "has no settings. Write lines of \"key: value\", ending in LF or CRLF, not in CR "
            "alone.");
    }
    return settings;
}

std::string formatConfig(const Settings& settings) {
    YAML::Emitter out;
    out << YAML::BeginMap;
    std::string_view openSection;
    for (const Setting& setting : settingTable()) {
        const std::size_t dot = setting.key.find('.');
        const std::string_view section =
            dot == std::string_view::npos ? "" : setting.key.substr(0, dot);
        if (section != openSection) {
            if (!openSection.empty()) out << YAML::EndMap;
            if (!section.empty())
                out << YAML::Key << std::string(section) << YAML::Value << YAML::BeginMap;
            openSection = section;
        }
        out << YAML::Key << std::string(setting.key.substr(dot + 1)) << YAML::Value;
        emitValue(out, setting, setting.format(settings));
    }
    if (!openSection.empty()) out << YAML::EndMap;
    out << YAML::EndMap;
    return std::string(out.c_str()) + "\n";
}

}  // namespace pmsim
