// The only file that sees CLI11, which is slow to compile.
#include "cli/command_line.hpp"

#include <CLI/CLI.hpp>

#include <exception>
#include <new>

#include "cli/commands.hpp"
#include "core/error.hpp"
#include "models/models.hpp"
#include "run/driver.hpp"
#include "settings/codecs.hpp"
#include "settings/config_file.hpp"

namespace pmsim::cli {
namespace {

/// Gives a command a flag for every setting, with -c and --set.
class SettingFlags {
public:
    /// Settings in the `hiddenSection` can still come from a config, but have no flags.
    explicit SettingFlags(CLI::App& command, std::string_view hiddenSection = "none") {
        command.add_option("-c,--config", config_, "A YAML file of settings, which flags override")
            ->type_name("PATH");
        for (const Setting& setting : settingTable()) {
            if (!setting.flags.empty() && !setting.key.starts_with(hiddenSection)) {
                addFlag(command, setting);
            }
        }
        command.add_option("--set", assignments_, "Sets any key, as in --set output.times=1,2.5")
            ->type_name("KEY=VALUE")
            ->allow_extra_args(false);
    }

    [[nodiscard]] Settings read() const {
        std::vector<SettingText> typed = flags_;
        for (const std::string& assignment : assignments_) {
            const std::size_t equals = assignment.find('=');
            if (equals == std::string::npos) {
                throw InputError(fmt::format("--set takes KEY=VALUE, not \"{}\".", assignment));
            }
            typed.push_back({.key = assignment.substr(0, equals),
                             .value = assignment.substr(equals + 1),
                             .origin = "--set"});
        }
        Settings settings = defaultSettings();
        if (!config_.empty()) applySettings(settings, readConfig(config_));
        applySettings(settings, typed);
        return settings;
    }

private:
    void addFlag(CLI::App& command, const Setting& setting) {
        const std::string flags(setting.flags);
        const auto store = [this, &setting, flags](const std::string& value) {
            flags_.push_back({.key = std::string(setting.key),
                              .value = value,
                              .origin = flags.substr(flags.find("--"))});
        };
        const std::string help(setting.help);
        if (setting.kind == Setting::Kind::Switch) {
            command.add_flag_callback(flags, [store] { store("true"); }, help);
        } else if (setting.kind == Setting::Kind::Path) {
            command.add_option_function<std::string>(flags, store, help)->type_name("PATH");
        } else {
            const std::string details = fmt::format("{}\nTakes: {}. Default: {}.", help,
                                                    setting.expects, setting.defaultValue);
            command.add_option_function<std::string>(flags, store, details)->type_name("VALUE");
        }
    }

    std::string config_;
    std::vector<SettingText> flags_;
    std::vector<std::string> assignments_;
};

void addPathOption(CLI::App& command, const std::string& name, std::filesystem::path& path,
                   const std::string& help, bool required) {
    command
        .add_option_function<std::string>(
            name, [&path](const std::string& text) { path = text; }, help)
        ->type_name("PATH")
        ->required(required);
}

CLI::App& addCompare(CLI::App& program, CompareOptions& options) {
    CLI::App& command = *program.add_subcommand(
        "compare", "Time every kernel variant on one input, and show that they agree");
    addPathOption(command, "--csv", options.csv, "Also write the table to this file", false);
    command.add_flag("--overwrite", options.overwrite, "Replace that file if it exists");
    return command;
}

CLI::App& addIc(CLI::App& program, IcOptions& options) {
    CLI::App& command = *program.add_subcommand("ic", "Make initial conditions");
    command.add_option("model", options.model, codec::Choice{builtInModels}.expects())->required();
    command.add_option("-n,--count", options.count, "The number of particles")
        ->type_name("N")
        ->required();
    command.add_option("--seed", options.seed, "The random seed. Default: 1.")->type_name("S");
    addPathOption(command, "-o,--output", options.output, "The file to write", true);
    command.add_flag("--overwrite", options.overwrite, "Replace that file if it exists");
    return command;
}

void parseAndRun(const std::vector<std::string>& arguments, Console& console) {
    CLI::App program(
        "pmsim: particle-mesh N-body simulations on CPU and GPU.\n"
        "Without a subcommand it runs one: pmsim -f exp128.a.bin",
        "pmsim");
    program.set_version_flag("--version", "pmsim " PMSIM_VERSION);
    program.require_subcommand(0, 1);
    SettingFlags runFlags(program);  // NOLINT(misc-const-correctness): parsing fills it.
    bool overwrite = false;
    program.add_flag("--overwrite", overwrite, "Replace the run that the output folder holds");

    CompareOptions compareOptions;
    CLI::App& compareCommand = addCompare(program, compareOptions);
    SettingFlags compareFlags(compareCommand, "output.");  // NOLINT(misc-const-correctness)
    IcOptions icOptions;
    const CLI::App& icCommand = addIc(program, icOptions);
    const CLI::App& devicesCommand = *program.add_subcommand(
        "devices", "List the CPU and each GPU, with the largest run that fits");

    try {
        program.parse(std::vector(arguments.rbegin(), arguments.rend()));
    } catch (const CLI::CallForVersion& version) {
        console.print("{}", version.what());
        return;
    } catch (const CLI::CallForHelp&) {
        console.print("{}", program.help());
        return;
    } catch (const CLI::ParseError& error) {
        throw InputError(fmt::format("{}. See pmsim --help.", error.what()));
    }

    const auto chosen = program.get_subcommands();
    if (!chosen.empty() && arguments.front() != chosen.front()->get_name()) {
        throw InputError(
            fmt::format("Put \"{}\" first, before its options.", chosen.front()->get_name()));
    }
    if (compareCommand.parsed()) {
        compare(compareFlags.read(), compareOptions, console);
    } else if (icCommand.parsed()) {
        ic(icOptions, console);
    } else if (devicesCommand.parsed()) {
        devices(console);
    } else {
        runSimulation(runFlags.read(), overwrite, console);
    }
}

}  // namespace

int execute(const std::vector<std::string>& arguments, Console& console, std::ostream& errors) {
    const auto report = [&](std::string_view message, int status) {
        console.clearStatus();
        errors << "pmsim: " << message << '\n';
        return status;
    };
    try {
        parseAndRun(arguments, console);
        return exitDone;
    } catch (const InputError& error) {
        return report(error.what(), exitBadInput);
    } catch (const std::bad_alloc&) {
        return report("Out of memory. Close other programs, or run a smaller job.", exitFailed);
    } catch (const std::exception& error) {
        return report(error.what(), exitFailed);
    }
}

}  // namespace pmsim::cli
