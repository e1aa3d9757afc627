#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

#include "core/snapshot.hpp"
#include "stepper/pm_config.hpp"

namespace pmsim {

struct DeviceRequest {
    std::optional<int> gpu;  ///< None is the CPU.
};

enum class Boundary : std::uint8_t { Periodic };

inline constexpr NameTable<Boundary, 1> boundaryNames{{{"periodic", Boundary::Periodic}}};

/// The time between outputs.
struct Interval {
    std::optional<double> time;  ///< None is never.
};

/// What the user asked for. An empty optional is `auto`; setting_table.cpp declares each member's
/// key, flag, default, range and help.
struct Settings {
    std::filesystem::path input;
    std::optional<DeviceRequest> device;
    std::optional<int> threads;

    struct Gravity {
        std::optional<PmKernel> kernel;
        std::optional<int> blockSize;
        std::optional<Int3> mesh;
        std::optional<Boundary> boundary;
        std::optional<double> box;
        Assignment assignment{};
        int gradientOrder{};
    } gravity;

    struct Time {
        std::optional<double> dt;
        std::optional<double> end;
        std::optional<std::int64_t> steps;
    } time;

    struct Output {
        std::filesystem::path directory;
        std::optional<Interval> every;
        std::vector<double> times;
        Fields fields;
        std::int64_t diagnosticsEvery{};
        bool timings{};
    } output;
};

}  // namespace pmsim
