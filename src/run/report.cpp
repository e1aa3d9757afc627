#include "run/report.hpp"

#include <algorithm>
#include <cmath>
#include <csignal>
#include <string>

#include "core/text.hpp"
#include "run/memory_needs.hpp"
#include "settings/external_codec.hpp"

namespace pmsim {
namespace {

std::string formatDuration(double seconds) {
    if (seconds < 120) return fmt::format("{:.0f} s", seconds);
    if (seconds < 7200) return fmt::format("{:.0f} min", seconds / 60);
    return fmt::format("{:.1f} h", seconds / 3600);
}

void printPatches(Console& console, const PmConfig& mesh) {
    std::int64_t cells = 0;
    for (const Patch& patch : mesh.nesting.patches) cells += volume(patch.cells);
    console.print(
        "levels     {}, down to cells of {:.3g}; {} patches with {:.1f} million cells, above {:g} "
        "particles a cell",
        mesh.meshes().back().level + 1, mesh.smallestCell(), mesh.nesting.patches.size(),
        static_cast<double>(cells) / 1e6, mesh.nesting.refineAbove);
}

void printMethod(Console& console, const PmConfig& mesh, Precision /*precision*/) {
    console.print("mesh       {} x {} x {}, {} assignment, differences of order {}{}", mesh.cells.x,
                  mesh.cells.y, mesh.cells.z, nameOf(assignmentNames, mesh.assignment),
                  mesh.gradientOrder, mesh.green == GreenKind::Compensated ? ", compensated" : "");
    if (mesh.boundary == Boundary::Isolated) {
        const Vec3d sides = mesh.sides();
        console.print(
            "boundary   isolated; the mesh covers {:.4g} x {:.4g} x {:.4g} about ({:.4g}, {:.4g}, "
            "{:.4g})",
            sides.x, sides.y, sides.z, mesh.centre.x, mesh.centre.y, mesh.centre.z);
    } else {
        console.print("boundary   periodic, box {:g}", mesh.box);
    }
    if (mesh.isNested()) {
        printPatches(console, mesh);
        console.print("softening  {:g}, and by the cells where they are wider", mesh.softening);
        return;
    }
    console.print("softening  {}by the mesh, whose cells are {:.4g} wide",
                  mesh.softening > 0 ? fmt::format("{:g}, and ", mesh.softening) : "",
                  mesh.finestSpacing());
}

void printMethod(Console& console, const DirectConfig& direct, Precision precision) {
    console.print(
        "method     {}, in {} precision",
        direct.selfGravity ? "direct summation" : "none: particles do not pull on each other",
        nameOf(precisionNames, precision));
    console.print("boundary   open (isolated)");
    if (direct.selfGravity) console.print("softening  {:g}", direct.softening);
}

/// Quotes a path only if a shell would need that.
std::string shellWord(const std::string& text) {
    const auto isPlain = [](unsigned char c) {
        return std::isalnum(c) != 0 ||
               std::string_view("/._-").find(static_cast<char>(c)) != std::string_view::npos;
    };
    if (std::ranges::all_of(text, isPlain)) return text;
    std::string quoted = "'";
    for (const char c : text) quoted += c == '\'' ? R"('\'')" : std::string(1, c);
    return quoted + "'";
}

}  // namespace

void printMethod(Console& console, const Job& job) {
    std::visit(
        [&](const auto& config) { printMethod(console, config, job.input.snapshot.precision()); },
        job.gravity);
}

void printSetUp(Console& console, const Job& job) {
    const Snapshot& snapshot = job.input.snapshot;
    console.print("input      {}, {} particles", job.settings.source().filename().string(),
                  snapshot.size());
    console.print("units      {}{}", describe(job.units),
                  job.input.unitsAssumed ? ", as this format usually means" : "");
    if (const auto& c = snapshot.cosmology) {
        console.print(
            "cosmology  Omega_m {:g}, Omega_Lambda {:g}, h {:g}, w0 {:g}, wa {:g}; lengths and "
            "masses are over h",
            c->omegaMatter, c->omegaLambda, c->hubble, c->w0, c->wa);
    }
    console.print("device     {}", job.device.name);
    if (const RankPlace& place = job.device.ranks.place(); place.count > 1) {
        const std::string_view path =
            place.sendsFromGpu ? "; MPI sends from the GPU" : "; MPI sends through pinned memory";
        console.print("ranks      {}, with {} on this node{}", place.count, place.countOnNode,
                      job.device.isGpu() ? path : "");
    }
    printMethod(console, job);
    printExternal(console, snapshot.external);
}

void printExternal(Console& console, const ExternalPotentials& potentials) {
    for (const ExternalPotential& potential : potentials) {
        console.print("{:10} {}", potential.partOfModel ? "rigid" : "external",
                      describe(potential));
    }
}

void printKernel(Console& console, const Job& job) {
    const auto print = [&](std::string_view name, bool hasBlocks, int blockSize) {
        console.print("kernel     {}{}", name,
                      hasBlocks ? fmt::format(", {} threads a block", blockSize) : "");
    };
    if (const auto* mesh = std::get_if<PmConfig>(&job.gravity)) {
        print(nameOf(pmKernelNames, mesh->kernel), mesh->kernel != PmKernel::Fused,
              mesh->blockSize);
    } else if (const auto& direct = std::get<DirectConfig>(job.gravity); direct.selfGravity) {
        print(nameOf(directKernelNames, direct.kernel), job.device.isGpu(), direct.blockSize);
    }
}

void printRunChoices(Console& console, const Job& job, const Schedule& schedule) {
    printKernel(console, job);
    const bool gpu = job.device.isGpu();
    const auto needs =
        MemoryNeeds::of(job.gravity, static_cast<std::int64_t>(job.input.snapshot.size()),
                        job.settings.output.fields, job.device);
    console.print(
        "memory     up to {} of {}{}", formatBytes(gpu ? needs.onGpu : needs.onHost),
        formatBytes(static_cast<double>(job.device.availableBytes)),
        job.device.ranks.alone() ? "" : " on each rank, if the particles are spread evenly");
    if (const auto& integrator = job.settings.time.integrator) {
        console.print("time       {} steps of {:.4g} in {}, from z = {:g} to {:g}",
                      nameOf(integratorNames, *integrator), schedule.dt.value_or(0),
                      schedule.logarithmic ? "log a" : "a", 1 / schedule.start - 1,
                      1 / schedule.end.value_or(1) - 1);
        return;
    }
    console.print("time       dt {}, from t = {:g} {}",
                  schedule.dt ? fmt::format("= {:g}", *schedule.dt) : "automatic", schedule.start,
                  schedule.end ? fmt::format("to {:g}", *schedule.end)
                               : fmt::format("for {} steps", schedule.steps.value_or(0)));
}

void printNotes(Console& console, const Notes& notes) {
    for (const std::string& note : notes) console.print("note       {}", note);
}

void printStageTimes(Console& console, const Timeline& timeline, const StageTimes& times) {
    std::string stages;
    for (const auto& [name, stage] : stageNames) {
        if (times[stage] > 0) stages += fmt::format("  {} {:.3f}", name, times[stage]);
    }
    console.print("step {}:{}  total {:.3f} ms", timeline.step(), stages, times.total());
}

void printEnding(Console& console, const std::filesystem::path& folder, bool hasSnapshots,
                 std::optional<int> signal, double seconds) {
    if (signal) {
        console.print("Saved and stopped {}. To go on: pmsim --resume {}",
                      *signal == SIGALRM ? "at the wall limit" : "on a signal",
                      shellWord(folder.string()));
        return;
    }
    console.print("Done in {:.2f} s. {} in {}", seconds,
                  hasSnapshots ? "The snapshots and their pictures (density_*.png) are"
                               : "No snapshots were asked for. The other output is",
                  (folder / "").string());
}

Progress::Progress(Console& console, const Timeline& timeline, bool cosmological)
    : console_(console),
      timeline_(timeline),
      firstStep_(timeline.step()),
      firstFraction_(timeline.fractionDone()),
      cosmological_(cosmological) {}

std::string Progress::describeTime() const {
    return cosmological_ ? fmt::format("z = {:.4g}", 1 / timeline_.time() - 1)
                         : fmt::format("t = {:g}", timeline_.time());
}

void Progress::printSummary(double steppingSeconds) const {
    const std::int64_t steps = timeline_.step() - firstStep_;
    if (steps == 0) return;
    console_.print("{} steps to {}, {:.4g} ms a step; {} by {:+.1e}", steps, describeTime(),
                   1e3 * steppingSeconds / static_cast<double>(steps),
                   cosmological_ ? "the Layzer-Irvine balance is off" : "the energy changed",
                   energyError_);
    if (std::abs(energyError_) > 0.15) {
        console_.print(
            "note       Unless a bar did that work, the mesh or the steps were too coarse for "
            "these particles.");
    }
}

void Progress::update() {
    const double now = running_.seconds();
    // In a pipe the lines grow rarer, so that a run of days leaves a short log.
    const double pause = console_.isTerminal() ? 0.2 : std::max(5.0, 0.1 * now);
    if (now - lastShown_ < pause) return;
    lastShown_ = now;

    const double done = timeline_.fractionDone();
    console_.showStatus(
        fmt::format("{}  step {}  {:.4g} steps/s  energy {:+.1e}  {} left", describeTime(),
                    timeline_.step(), static_cast<double>(timeline_.step() - firstStep_) / now,
                    energyError_, formatDuration(now * (1 - done) / (done - firstFraction_))));
}

}  // namespace pmsim
