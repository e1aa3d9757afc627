#include "run/plan.hpp"

#include <fmt/format.h>
#include <omp.h>

#include <algorithm>
#include <cmath>
#include <future>

#include "core/error.hpp"
#include "io/formats.hpp"

namespace pmsim {
namespace {

constexpr double classicDt = 0.01;
constexpr double classicEnd = 7.5;
constexpr int smallestAutoMesh = 32;
constexpr double defaultSnapshotCount = 5;

/// Replaces `auto` by `choice`, and returns the setting's value.
template <class T>
T settle(std::optional<T>& setting, const std::type_identity_t<T>& choice) {
    if (!setting) setting = choice;
    return *setting;
}

PmConfig resolveGravity(Settings::Gravity& gravity, Snapshot& snapshot) {
    const int side = fftFriendlySize(
        std::max<double>(std::cbrt(static_cast<double>(snapshot.size())), smallestAutoMesh));
    settle(gravity.boundary, Boundary::Periodic);
    const double box = settle(gravity.box, snapshot.box.value_or(0));
    snapshot.box = box;
    return {.cells = settle(gravity.mesh, {side, side, side}),
            .box = box,
            .gravitationalConstant = snapshot.units.gravitationalConstant,
            .assignment = gravity.assignment,
            .gradientOrder = gravity.gradientOrder,
            .kernel = settle(gravity.kernel, PmKernel::Fused),
            .blockSize = settle(gravity.blockSize, defaultBlockSize)};
}

Schedule resolveSchedule(Settings::Time& time, Settings::Output& output, double start) {
    const double dt = settle(time.dt, classicDt);
    const double end =
        time.steps ? start + static_cast<double>(*time.steps) * dt : settle(time.end, classicEnd);
    if (end < start) {
        throw InputError(fmt::format(
            "time.end is {}, but the input starts at t = {}. Give a later --t-end.", end, start));
    }
    if (dt < 1e-12 * std::max(std::abs(start), std::abs(end))) {
        throw InputError(fmt::format(
            "time.dt is {}, under 1e-12 of the run's times, which cannot be counted that finely. "
            "Give a larger --dt.",
            dt));
    }
    for (const double listed : output.times) {
        if (listed >= start && listed <= end + 1e-6 * dt) continue;
        throw InputError(fmt::format(
            "output.times lists {}, but the run goes from {} to {}. Remove it, or run for longer.",
            listed, start, end));
    }
    const double fifth = end > start ? (end - start) / defaultSnapshotCount : dt;
    return {.start = start,
            .dt = dt,
            .end = time.end,
            .steps = time.steps,
            .snapshotInterval = settle(output.every, {fifth}).time,
            .outputTimes = output.times};
}

bool isFftFriendly(int size) {
    if (size % 2 != 0) return false;
    for (const int prime : {2, 3, 5}) {
        while (size % prime == 0) size /= prime;
    }
    return size == 1;
}

}  // namespace

Job prepareJob(const Settings& requested) {
    if (requested.input.empty()) {
        throw InputError("No input was given. Pass -f FILE, or set `input` in the config.");
    }
    // CUDA takes a few tenths of a second to start, which is time to read the file in.
    auto reading = std::async(std::launch::async, readSnapshot, requested.input);
    Job job;
    job.plan.settings = requested;
    job.plan.device = takeDevice(requested);
    job.snapshot = reading.get();

    Settings& settings = job.plan.settings;
    settings.input = std::filesystem::absolute(settings.input).lexically_normal();
    settings.device = job.plan.device.request;
    settings.threads = omp_get_max_threads();
    job.plan.gravity = resolveGravity(settings.gravity, job.snapshot);
    job.plan.schedule = resolveSchedule(settings.time, settings.output, job.snapshot.time);
    return job;
}

int fftFriendlySize(double wanted) {
    int below = std::max(2, static_cast<int>(wanted));
    int above = below;
    while (!isFftFriendly(below)) --below;
    while (above < wanted || !isFftFriendly(above)) ++above;
    return wanted - below < above - wanted ? below : above;
}

}  // namespace pmsim
