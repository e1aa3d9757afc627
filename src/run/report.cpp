#include "run/report.hpp"

#include <algorithm>
#include <csignal>
#include <string>

#include "core/text.hpp"
#include "plan/memory_needs.hpp"
#include "settings/external_codec.hpp"

namespace pmsim {
namespace {

void printMethod(Console& console, const AdaptiveConfig& adaptive, RunPrecision precision,
                 const Snapshot& snapshot) {
    console.print("method     adaptive meshes and pairs, in {} precision",
                  nameOf(runPrecisionNames, precision));
    if (adaptive.isPeriodic()) {
        console.print("boundary   periodic, box {:g}", adaptive.outermost.box);
    } else {
        console.print("boundary   open (isolated)");
    }
    printSoftening(console, adaptive.softening, snapshot);
}

void printMethod(Console& console, const PmConfig& mesh, RunPrecision /*precision*/,
                 const Snapshot& /*snapshot*/) {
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
    console.print("softening  {}by the mesh, whose cells are {:.4g} wide",
                  mesh.softening > 0 ? fmt::format("{:g}, and ", mesh.softening) : "",
                  mesh.finestSpacing());
}

void printMethod(Console& console, const DirectConfig& direct, RunPrecision precision,
                 const Snapshot& snapshot) {
    console.print(
        "method     {}, in {} precision",
        direct.selfGravity ? "direct summation" : "none: particles do not pull on each other",
        nameOf(runPrecisionNames, precision));
    console.print("boundary   open (isolated)");
    if (direct.selfGravity) printSoftening(console, direct.softening, snapshot);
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

void printSoftening(Console& console, const Softening& softening, const Snapshot& snapshot) {
    console.print("softening  {}{}", describe(softening, snapshot.countByType),
                  softening.kernel == SofteningKernel::Spline ? ", as a spline" : "");
}

void printMethod(Console& console, const Plan& plan, const Snapshot& snapshot) {
    std::visit([&](const auto& config) { printMethod(console, config, plan.precision, snapshot); },
               plan.gravity);
}

void printSetUp(Console& console, const PlannedInput& planned) {
    const auto& [plan, input] = planned;
    const Snapshot& snapshot = input.snapshot;
    console.print("input      {}, {} particles", plan.request.source().filename().string(),
                  snapshot.size());
    console.print("units      {}{}", describe(snapshot.units.value()),
                  input.unitsAssumed ? ", as this format usually means" : "");
    if (const auto& c = snapshot.cosmology) {
        console.print(
            "cosmology  Omega_m {:g}, Omega_Lambda {:g}, h {:g}, w0 {:g}, wa {:g}; lengths and "
            "masses are over h",
            c->omegaMatter, c->omegaLambda, c->hubble, c->w0, c->wa);
    }
    console.print("device     {}", plan.device.name);
    if (const RankPlace& place = plan.device.ranks.place(); place.count > 1) {
        const std::string_view path =
            place.sendsFromGpu ? "; MPI sends from the GPU" : "; MPI sends through pinned memory";
        console.print("ranks      {}, with {} on this node{}", place.count, place.countOnNode,
                      plan.device.isGpu() ? path : "");
    }
    printMethod(console, plan, snapshot);
    printExternal(console, snapshot.external);
}

void printExternal(Console& console, const ExternalPotentials& potentials) {
    for (const ExternalPotential& potential : potentials) {
        console.print("{:10} {}", potential.partOfModel ? "rigid" : "external",
                      describe(potential));
    }
}

void printKernel(Console& console, const Plan& plan) {
    const auto print = [&](std::string_view name, bool hasBlocks, int blockSize) {
        console.print("kernel     {}{}", name,
                      hasBlocks ? fmt::format(", {} threads a block", blockSize) : "");
    };
    if (const auto* mesh = std::get_if<PmConfig>(&plan.gravity)) {
        print(nameOf(pmKernelNames, mesh->kernel), mesh->kernel != PmKernel::Fused,
              mesh->blockSize);
    } else if (const auto* direct = std::get_if<DirectConfig>(&plan.gravity);
               direct != nullptr && direct->selfGravity && direct->softening.isOnePlummerLength()) {
        print(nameOf(directKernelNames, direct->kernel), plan.device.isGpu(), direct->blockSize);
    }
}

void printRunChoices(Console& console, const Plan& plan, const Snapshot& snapshot) {
    const Schedule& schedule = plan.schedule;
    printKernel(console, plan);
    const bool gpu = plan.device.isGpu();
    const auto needs =
        MemoryNeeds::of(plan.gravity, ParticleLoad::of(snapshot), plan.output, plan.device);
    console.print(
        "memory     up to {} of {}{}", formatBytes(gpu ? needs.onGpu : needs.onHost),
        formatBytes(static_cast<double>(plan.device.availableBytes)),
        plan.device.ranks.alone() ? "" : " on each rank, if the particles are spread evenly");
    if (const auto& integrator = schedule.comoving) {
        console.print("time       {} steps of {:.4g} in {}, from z = {:g} to {:g}",
                      nameOf(comovingSchemeNames, *integrator), schedule.dt.value_or(0),
                      schedule.logarithmic ? "log a" : "a", 1 / schedule.start - 1,
                      1 / schedule.end.value_or(1) - 1);
        return;
    }
    console.print("time       dt {}, from t = {:g} {}",
                  schedule.dt ? fmt::format("= {:g}", *schedule.dt) : "automatic", schedule.start,
                  schedule.end ? fmt::format("to {:g}", *schedule.end)
                               : fmt::format("for {} steps", schedule.steps.value_or(0)));
}

NoteSink notePrinter(Console& console) {
    return [&console](const std::string& note) { console.print("note       {}", note); };
}

void printNotes(Console& console, const Notes& notes) {
    std::ranges::for_each(notes, notePrinter(console));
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

}  // namespace pmsim
