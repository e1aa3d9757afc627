#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "core/vec3.hpp"

namespace pmsim {

/// Numbers that observers remember, each under a name of its own.
using ObserverState = std::map<std::string, std::vector<double>>;

/// What a snapshot keeps of its run, so that the run can go on from it.
struct RunRecord {
    std::string config;  ///< The plan, as pinned settings in YAML.
    std::int64_t step = 0;
    bool offSchedule = false;  ///< Written only for a stop; the next snapshot replaces it.
    double startTime = 0;
    double startEnergy = 0;
    double expansionWork = 0;  ///< The integral in the Layzer-Irvine equation.
    ObserverState observers;

    /// Where an isolated mesh is, and what its follower knows.
    struct Mesh {
        Vec3d centre{};
        double box = 0;
        double lookedAt = 0;
        double crossingRate = 0;
    } mesh;
};

}  // namespace pmsim
