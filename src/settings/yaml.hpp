// Strict reading of YAML. Every fault is an InputError that names the file and the line.
#pragma once

#include <yaml-cpp/yaml.h>

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "settings/physical_codecs.hpp"

namespace pmsim {

inline constexpr std::size_t maxYamlBytes = 1 << 20;

std::string readYamlText(const std::filesystem::path& path);

/// Messages name the text as `source`.
YAML::Node parseYaml(const std::string& text, const std::filesystem::path& source);

/// Such as "run.yaml, line 3".
std::string originOf(const YAML::Mark& mark, const std::filesystem::path& source);

/// `typed`, as a path in the file `source`: a relative one starts from the folder it lies in.
std::filesystem::path pathIn(const std::filesystem::path& source, const std::string& typed,
                             std::string_view origin);

/// Lines of "key: value". It descends only into what is asked for, so aliases cannot multiply the
/// work. Keys may be in any letter case.
class YamlSection {
public:
    /// `name` says what the section is, as in "the disc".
    YamlSection(const YAML::Node& node, std::filesystem::path source, std::string name);

    /// Refuses any other key, and names the nearest of these.
    void allowOnly(const std::vector<std::string_view>& keys) const;

    [[nodiscard]] bool has(std::string_view key) const { return entryOf(key) != nullptr; }
    [[nodiscard]] std::string origin() const;
    [[noreturn]] void reject(std::string_view problem) const;
    [[noreturn]] void reject(std::string_view key, std::string_view problem) const;

    template <class Codec>
    [[nodiscard]] std::optional<typename Codec::Value> find(std::string_view key,
                                                            const Codec& codec) const {
        if (!has(key)) return std::nullopt;
        return get(key, codec);
    }

    template <class Codec>
    [[nodiscard]] Codec::Value get(std::string_view key, const Codec& codec) const {
        const std::string text = textOf(key, codec.expects());
        return codec::parseOrReject(codec, text, subject(key));
    }

    /// The origin of a key that is there, and its name.
    [[nodiscard]] std::string subject(std::string_view key) const;

    [[nodiscard]] std::filesystem::path path(std::string_view key) const;
    [[nodiscard]] YamlSection section(std::string_view key) const;
    [[nodiscard]] std::vector<YamlSection> list(std::string_view key, std::size_t most) const;

    /// The sections in a list, or the one section that stands in its place.
    static std::vector<YamlSection> listOf(const YAML::Node& node,
                                           const std::filesystem::path& source,
                                           std::string_view name, std::size_t most);

private:
    struct Entry {
        std::string key;
        YAML::Mark mark;
        YAML::Node value;
    };

    [[nodiscard]] const Entry* entryOf(std::string_view key) const;
    [[nodiscard]] std::string textOf(std::string_view key, std::string_view expects) const;

    std::filesystem::path source_;
    std::string name_;
    YAML::Mark mark_;
    std::vector<Entry> entries_;
};

/// A scalar's text, or that of a flat list with commas between its items.
std::optional<std::string> flatTextOf(const YAML::Node& node);

}  // namespace pmsim
