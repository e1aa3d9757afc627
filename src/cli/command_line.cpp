// The only source file that sees CLI11, which is slow to compile.
#include "cli/command_line.hpp"

#include <exception>
#include <map>
#include <new>

#include "cli/commands.hpp"
#include "cli/setting_flags.hpp"
#include "domain/mpi/launcher.hpp"
#include "io/formats.hpp"
#include "models/models.hpp"
#include "run/run.hpp"
#include "settings/codecs.hpp"

namespace pmsim::cli {
namespace {

/// Only one command is ever parsed, so all of them share these.
class Program {
public:
    Program(const Ranks& ranks, Console& console) : ranks_(ranks), console_(console) {
        app_.set_version_flag("--version", std::string(version()));
        app_.require_subcommand(0, 1);
        declareRun();
        declareCompare();
        declareCheck();
        declareIc();
        declareConvertAndInfo();
        declareRender();
        declareAnalyze();
        declare("devices", "List the CPU and each GPU, with the largest run that fits",
                [this] { devices(console_); });
        declare("settings", "List every key of a config, with its flag and default",
                [this] { listSettings(console_); });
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
            throw InputError("{}. See pmsim --help.", error.what());
        }

        if (app_.get_subcommands().empty()) {
            const std::optional<int> signal =
                resume_.empty()
                    ? runSimulation(flags_.settings(), target_.overwrite, ranks_, console_)
                    : resumeSimulation(resume_, flags_.typed(), ranks_, console_);
            return signal ? exitStopped + *signal : exitDone;
        }
        const std::string name = app_.get_subcommands().front()->get_name();
        if (arguments.front() != name)
            throw InputError("Put \"{}\" first, before its options.", name);
        if (!ranks_.alone() && name != "ic")
            throw InputError("\"{}\" is not distributed. Run it without MPI.", name);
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
        flags_.add(command, {"input", "model", "particles", "seed", "columns", "units", "device",
                             "threads", "gravity.", "time.dt", "time.steps"});
        command.remove_option(command.get_option("--kernel"));
        command.get_option("--steps")->description("How many steps to time");
        addTarget(command, "--csv", "Also write the table to this file", false);
    }

    void declareCheck() {
        CLI::App& command =
            declare("check", "Measure the force error against direct summation",
                    [this] { check(flags_.settings(), sampleSize_, target_, console_); });
        flags_.addConfigAndSet(command);
        flags_.add(command, {"input", "model", "particles", "seed", "columns", "units", "device",
                             "threads", "gravity."});
        command.add_option("--sample", sampleSize_, "How many particles to check. Default: 1000.")
            ->type_name("N");
        addTarget(command, "--csv", "Also write the table to this file", false);
    }

    void declareIc() {
        CLI::App& command = declare("ic", "Make initial conditions", [this] {
            ic(flags_.typed(), target_, output_, ranks_, console_);
        });
        flags_.addArgument(command, "model", "model",
                           "A YAML model, a config that names one, or cosmological, " +
                               codec::Choice{builtInModels}.expects());
        flags_.addSet(command);
        flags_.add(command, {"particles", "seed", "gravity.box", "device", "threads"});
        addParticleOutput(command, "-o,--output");
    }

    static void addText(CLI::App& command, const std::string& name, std::string& text,
                        const std::string& help) {
        command
            .add_option(name, text,
                        text.empty() ? help : fmt::format("{}. Default: {}.", help, text))
            ->type_name("VALUE");
    }

    void addSnapshotOptions(CLI::App& command, SnapshotOptions& options) {
        command
            .add_option("snapshots", options.arguments,
                        "Particle files of any format, or a run's folder")
            ->type_name("PATH")
            ->required();
        addText(command, "--type", options.types,
                "all, or any of halo, disc, bulge, stars and the numbers 1 to 5");
        addText(command, "--centre,--center", options.centre,
                "X,Y,Z; by default that of the particles");
        addInputFlags(command);
        flags_.add(command, {"threads"});
    }

    void declareAnalyze() {
        CLI::App& command =
            declare("analyze", "Radial profiles, the bar, or the power spectrum, as CSV",
                    [this] { analyze(flags_.settings(), analyze_, target_, console_); });
        addSnapshotOptions(command, analyze_.common);
        command.add_flag("--structure", analyze_.structure,
                         "One row a snapshot: the centre, Lagrangian radii, and the bar's strength "
                         "and pattern speed");
        command
            .add_flag("--profiles", analyze_.profiles,
                      "Radial profiles by type: the default, unless the snapshot is cosmological")
            ->excludes("--structure");
        command.add_flag("--power", analyze_.power, "The matter power spectrum, on --mesh")
            ->excludes("--structure", "--profiles");
        flags_.add(command, {"gravity.mesh", "device"});
        addText(command, "--bins", analyze_.bins, "The number of radial bins");
        addText(command, "--range", analyze_.range,
                "MIN,MAX of the radius. Bins are logarithmic, or equal if MIN is 0");
        addTarget(command, "-o,--output", "The CSV file to write, in place of printing it", false);
    }

    void declareRender() {
        CLI::App& command =
            declare("render",
                    "Draw the surface density, with one region and colour scale for all snapshots",
                    [this] { render(flags_.settings(), render_, target_, console_); });
        addSnapshotOptions(command, render_.common);
        addText(command, "--axis", render_.axes,
                "The line of sight of each panel; by default z,y, or z for a cosmological box");
        addText(command, "--size", render_.size, "A panel's side in pixels");
        addText(command, "--width", render_.width,
                "The side of the region; by default it frames the particles");
        addText(command, "--depth", render_.depth,
                "Shows only a slab this thick, about the centre");
        addText(command, "--range", render_.range,
                "MIN,MAX of the colour scale, as surface densities in the snapshot's units");
        addTarget(command, "-o,--output",
                  "A .png file, or a folder; by default each goes beside its snapshot", false);
    }

    void declareConvertAndInfo() {
        CLI::App& converting =
            declare("convert", "Write a particle file in another format",
                    [this] { convert(flags_.settings(), target_, output_, console_); });
        CLI::App& describing = declare("info", "Describe a particle file",
                                       [this] { info(flags_.settings(), console_); });
        for (CLI::App* command : {&converting, &describing}) {
            flags_.addArgument(*command, "file", "input", "A particle file of any format");
            addInputFlags(*command);
        }
        flags_.add(converting, {"gravity.boundary"});
        addParticleOutput(converting, "output");
    }

    /// What a particle file may lack.
    void addInputFlags(CLI::App& command) {
        flags_.add(command, {"columns", "units", "gravity.box"});
        command.get_option("--box")->description(
            "The side of the periodic box, if the file has none");
        flags_.addSet(command);
    }

    void addParticleOutput(CLI::App& command, const std::string& name) {
        addTarget(command, name, "The file to write, ending in one of" + writableEndings(), true);
        addText(
            command, "--output-units", output_.units,
            "Converts the numbers to these units, named as for --units. For kpc/h, give galactic");
        addText(command, "--precision", output_.precision,
                "single or double; by default as it is, but single in GADGET binary");
    }

    Ranks ranks_;
    Console& console_;
    CLI::App app_{
        "pmsim: N-body simulations, by particle-mesh or direct summation, on CPU and GPU.\n"
        "Without a subcommand it runs one: pmsim -f exp128.a.bin",
        "pmsim"};
    std::map<std::string, std::function<void()>> actions_;
    SettingFlags flags_;
    Target target_;
    OutputOptions output_;
    std::filesystem::path resume_;
    std::string sampleSize_ = "1000";
    AnalyzeOptions analyze_;
    RenderOptions render_;
};

}  // namespace

int execute(const std::vector<std::string>& arguments, Console& console, std::ostream& errors) {
    Transport* transport = nullptr;
    const auto report = [&](const std::string& message, int status) {
        if (transport != nullptr && transport->place().rank > 0)
            transport->reportToRoot({message, status});
        console.clearStatus();
        errors << "pmsim: " << message << '\n' << std::flush;
        if (transport != nullptr) transport->endAll(status);
        return status;
    };
    try {
        transport = joinOtherRanks();
        const Ranks ranks = transport != nullptr ? Ranks(*transport) : Ranks();
        if (!ranks.alone()) console.shareAmongRanks(ranks.isRoot());
        const int status = Program(ranks, console).execute(arguments);
        if (status == exitDone && ranks.isRoot() && console.hasFailed())
            throw std::runtime_error("cannot write to the standard output, so some of it is lost.");
        if (transport != nullptr) transport->finish();
        return status;
    } catch (const RankFailure& failure) {
        return report(failure.what(), failure.status());
    } catch (const InputError& error) {
        return report(error.what(), exitBadInput);
    } catch (const std::bad_alloc&) {
        return report("Out of memory. Close other programs, or run a smaller job.", exitFailed);
    } catch (const std::exception& error) {
        return report(error.what(), exitFailed);
    }
}

}  // namespace pmsim::cli
