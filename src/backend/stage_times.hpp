#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <numeric>

#include "core/names.hpp"

namespace pmsim {

/// The parts of a step that are timed. A kernel uses some of them.
enum class Stage : std::uint8_t {
    ForceX,
    ForceY,
    ForceZ,
    VelocityX,
    VelocityY,
    VelocityZ,
    Transfer,
    Drift,
    Deposit,
    Sort,
    Sweep,  ///< The fused kernel: force, kick, drift and deposit in one.
    Solve,
    Levels,  ///< Growing the tree of adaptive meshes.
    Gather,
    Pairs,  ///< All of them, or those that adaptive meshes leave over.
};

inline constexpr NameTable<Stage, 15> stageNames{{{"Fx", Stage::ForceX},
                                                  {"Fy", Stage::ForceY},
                                                  {"Fz", Stage::ForceZ},
                                                  {"Vx", Stage::VelocityX},
                                                  {"Vy", Stage::VelocityY},
                                                  {"Vz", Stage::VelocityZ},
                                                  {"transfer", Stage::Transfer},
                                                  {"drift", Stage::Drift},
                                                  {"deposit", Stage::Deposit},
                                                  {"sort", Stage::Sort},
                                                  {"sweep", Stage::Sweep},
                                                  {"solve", Stage::Solve},
                                                  {"levels", Stage::Levels},
                                                  {"gather", Stage::Gather},
                                                  {"pairs", Stage::Pairs}}};

inline constexpr std::array forceStages{Stage::ForceX, Stage::ForceY, Stage::ForceZ};
inline constexpr std::array velocityStages{Stage::VelocityX, Stage::VelocityY, Stage::VelocityZ};

/// Milliseconds spent in each stage.
class StageTimes {
public:
    double& operator[](Stage stage) { return milliseconds_[static_cast<std::size_t>(stage)]; }
    double operator[](Stage stage) const { return milliseconds_[static_cast<std::size_t>(stage)]; }

    [[nodiscard]] double total() const {
        return std::accumulate(milliseconds_.begin(), milliseconds_.end(), 0.0);
    }

private:
    std::array<double, stageNames.size()> milliseconds_{};
};

}  // namespace pmsim
