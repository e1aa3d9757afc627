// The only source file that sees CLI11, which is slow to compile.
#include "cli/command_line.hpp"

#include <exception>
#include <map>
#include <new>

#include "cli/commands.hpp"
#include "cli/setting_flags.hpp"
#include "models/models.hpp"
#include "run/simulation.hpp"
#include "settings/codecs.hpp"

namespace pmsim::cli {
namespace {

/// Only one command is ever parsed, so all of them share these.
class Program {
public:
    explicit Program(Console& console) : console_(console) {
        app_.set_version_flag("--version", "pmsim " PMSIM_VERSION);
        app_.require_subcommand(0, 1);
        declareRun();
        declareCompare();
        declareCheck();
        declareIc();
        declareConvertAndInfo();
        declare("devices", "List the CPU and each GPU, with the largest run that fits",
                [this] { devices(console_); });
    }

    int execute(const std::vector<std::string>& arguments) {
        try {
            app_.parse(std::vector(arguments.rbegin(), arguments.rend()));
        } catch (const CLI::CallForVersion& version) {
            console_.print("{}", version.what());
            return exitDone;
        } catch (const CLI::CallForHelp&) {
            console_.print("{}", app_.help());
            return exitDone;
        } catch (const CLI::ParseError& error) {
            throw InputError(fmt::format("{}. See pmsim --help.", error.what()));
        }

        if (app_.get_subcommands().empty()) {
            const std::optional<int> signal =
                resume_.empty() ? runSimulation(flags_.settings(), target_.overwrite, console_)
                                : resumeSimulation(resume_, flags_.typed(), console_);
            return signal ? exitStopped + *signal : exitDone;
        }
        const std::string name = app_.get_subcommands().front()->get_name();
        if (arguments.front() != name)
            throw InputError(fmt::format("Put \"{}\" first, before its options.", name));
        actions_.at(name)();
        return exitDone;
    }

private:
    CLI::App& declare(const std::string& name, const std::string& help,
                      std::function<void()> action) {
        actions_[name] = std::move(action);
        return *app_.add_subcommand(name, help);
    }

    void addTarget(CLI::App& command, const std::string& name, const std::string& help,
                   bool required) {
        addPath(command, name, target_.path, help)->required(required);
        command.add_flag("--overwrite", target_.overwrite, "Replace that file if it exists");
    }

    void declareRun() {
        flags_.addConfigAndSet(app_);
        flags_.add(app_, {""});
        app_.add_flag("--overwrite", target_.overwrite,
                      "Replace the run that the output folder holds");
        addPath(app_, "--resume", resume_, "Go on from the newest whole snapshot in this folder")
            ->excludes("--config", "--overwrite");
    }

    void declareCompare() {
        CLI::App& command =
            declare("compare", "Time every kernel variant on one input, and show that they agree",
                    [this] { compare(flags_.settings(), target_, console_); });
        flags_.addConfigAndSet(command);
        flags_.add(command, {"input", "columns", "units", "device", "threads", "gravity.",
                             "time.dt", "time.steps"});
        command.remove_option(command.get_option("--kernel"));
        command.get_option("--steps")->description("How many steps to time");
        addTarget(command, "--csv", "Also write the table to this file", false);
    }

    void declareCheck() {
        CLI::App& command =
            declare("check", "Measure the force error against direct summation",
                    [this] { check(flags_.settings(), sampleSize_, target_, console_); });
        flags_.addConfigAndSet(command);
        flags_.add(command, {"input", "columns", "units", "device", "threads", "gravity."});
        command.add_option("--sample", sampleSize_, "How many particles to check. Default: 1000.")
            ->type_name("N");
        addTarget(command, "--csv", "Also write the table to this file", false);
    }

    void declareIc() {
        CLI::App& command =
            declare("ic", "Make initial conditions", [this] { ic(ic_, target_, console_); });
        command.add_option("model", ic_.model, codec::Choice{builtInModels}.expects())->required();
        command.add_option("-n,--count", ic_.count, "The number of particles")
            ->type_name("N")
            ->required();
        command.add_option("--seed", ic_.seed, "The random seed. Default: 1.")->type_name("S");
        addTarget(command, "-o,--output", targetHelp, true);
    }

    void declareConvertAndInfo() {
        CLI::App& converting = declare("convert", "Write a particle file in another format",
                                       [this] { convert(flags_.settings(), target_, console_); });
        CLI::App& describing = declare("info", "Describe a particle file",
                                       [this] { info(flags_.settings(), console_); });
        for (CLI::App* command : {&converting, &describing}) {
            flags_.addInputArgument(*command);
            flags_.add(*command, {"columns", "units"});
        }
        addTarget(converting, "output", targetHelp, true);
    }

    static constexpr const char* targetHelp =
        "The file to write: .hdf5, .a.bin, .gadget, .tipsy, .txt or .csv";

    Console& console_;
    CLI::App app_{
        "pmsim: N-body simulations, by particle-mesh or direct summation, on CPU and GPU.\n"
        "Without a subcommand it runs one: pmsim -f exp128.a.bin",
        "pmsim"};
    std::map<std::string, std::function<void()>> actions_;
    SettingFlags flags_;
    Target target_;
    std::filesystem::path resume_;
    std::string sampleSize_ = "1000";
    IcOptions ic_;
};

}  // namespace

int execute(const std::vector<std::string>& arguments, Console& console, std::ostream& errors) {
    const auto report = [&](std::string_view message, int status) {
        console.clearStatus();
        errors << "pmsim: " << message << '\n';
        return status;
    };
    try {
        return Program(console).execute(arguments);
    } catch (const InputError& error) {
        return report(error.what(), exitBadInput);
    } catch (const std::bad_alloc&) {
        return report("Out of memory. Close other programs, or run a smaller job.", exitFailed);
    } catch (const std::exception& error) {
        return report(error.what(), exitFailed);
    }
}

}  // namespace pmsim::cli
