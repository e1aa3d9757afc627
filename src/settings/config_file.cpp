#include "settings/config_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/error.hpp"
#include "core/text.hpp"
#include "models/models.hpp"
#include "settings/external_codec.hpp"
#include "settings/yaml.hpp"

namespace pmsim {
namespace {

bool isSection(const std::string& key) {
    const std::string prefix = lowerCase(key) + ".";
    return std::ranges::any_of(
        settingTable(), [&](const Setting& setting) { return setting.key.starts_with(prefix); });
}

bool isSetting(const std::string& key) {
    return std::ranges::count(settingTable(), lowerCase(key), &Setting::key) > 0;
}

/// Descends only into known sections and flat lists, so aliases cannot multiply the work.
class ConfigParser {
public:
    explicit ConfigParser(std::filesystem::path source) : source_(std::move(source)) {}

    std::vector<SettingText> parse(const std::string& text) {
        addSection(parseYaml(text, source_), "");
        return std::move(settings_);
    }

private:
    [[nodiscard]] std::string originOf(const YAML::Mark& mark) const {
        return pmsim::originOf(mark, source_);
    }

    [[noreturn]] void reject(const YAML::Mark& mark, std::string_view problem) const {
        throw InputError("{}: {}", originOf(mark), problem);
    }

    void addSection(const YAML::Node& section, const std::string& prefix) {
        if (section.IsNull()) return;
        if (!section.IsMap()) reject(section.Mark(), "expected lines of the form \"key: value\".");
        for (const auto& entry : section) {
            const std::string key = prefix + entry.first.Scalar();
            const YAML::Mark mark = entry.first.Mark();
            if (!seen_.insert(lowerCase(key)).second)
                reject(mark, fmt::format("{} is given twice. Keep one.", key));
            if (isSection(key)) {
                addSection(entry.second, key + ".");
            } else {
                addSetting(key, entry.second, mark);
            }
        }
    }

    void addSetting(std::string key, const YAML::Node& node, const YAML::Mark& mark) {
        for (const char* section : {"disc", "disk", "bulge", "halo", "galaxies", "builtin"}) {
            if (lowerCase(key) == section)
                reject(mark, "this is a model, not a run's config. Pass it with --model.");
        }
        // A misspelt section is best explained by its first key.
        if (node.IsMap() && node.size() > 0 && !isSetting(key))
            key += "." + node.begin()->first.Scalar();
        const Setting& setting = findSetting(key, originOf(mark));

        std::string value;
        if (setting.kind == Setting::Kind::Potentials && (node.IsSequence() || node.IsMap())) {
            value = codec::PotentialList::format(readPotentials(node, source_));
        } else if (setting.key == "gravity.softening" && node.IsMap() &&
                   node.size() <= particleTypeCount) {
            for (const auto& entry : node) {
                value += fmt::format("{}{}={}", value.empty() ? "" : ",", entry.first.Scalar(),
                                     entry.second.Scalar());
            }
        } else if (node.IsScalar() && node.Tag() == "tag:yaml.org,2002:binary") {
            const std::vector<unsigned char> bytes = YAML::DecodeBase64(node.Scalar());
            value.assign(bytes.begin(), bytes.end());
        } else if (const auto text = flatTextOf(node);
                   text && (node.IsScalar() || setting.kind == Setting::Kind::Word)) {
            value = *text;
        } else {
            reject(mark, fmt::format("{} needs a value. It takes: {}.", key, setting.expects));
        }
        const bool isBuiltIn =
            setting.key == "model" &&
            (codec::Choice{builtInModels}.parse(value) || lowerCase(value) == cosmologicalModel);
        if (setting.kind == Setting::Kind::Path && !value.empty() && !isBuiltIn)
            value = pathIn(source_, value, originOf(mark));
        settings_.push_back({.key = std::move(key), .value = value, .origin = originOf(mark)});
    }

    std::filesystem::path source_;
    std::set<std::string> seen_;
    std::vector<SettingText> settings_;
};

void emitValue(YAML::Emitter& out, const Setting& setting, const std::string& value) {
    if (setting.kind == Setting::Kind::Path) {
        // YAML is Unicode, and a path is any bytes.
        YAML::Emitter quoted;
        quoted << YAML::DoubleQuoted << value;
        if (YAML::Load(quoted.c_str()).Scalar() == value) {
            out << YAML::DoubleQuoted << value;
        } else {
            out << YAML::Binary(reinterpret_cast<const unsigned char*>(value.data()), value.size());
        }
    } else if (setting.kind == Setting::Kind::Potentials) {
        out << YAML::Load(value);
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
    std::vector<SettingText> settings = parseConfig(readYamlText(path), path);
    refuseIf(settings.empty(),
             "{}: has no settings. Write lines of \"key: value\", ending in LF or CRLF, "
             "not in CR alone.",
             path.string());
    return settings;
}

bool namesAModel(const std::filesystem::path& path) {
    return YamlSection(parseYaml(readYamlText(path), path), path, "the model").has("model");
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
