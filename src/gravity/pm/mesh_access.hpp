// What the host can ask of a force's mesh. Each kind of mesh offers only what it has.
#pragma once

#include "core/interface.hpp"
#include "gravity/pm/pm_config.hpp"
#include "gravity/pm/power_spectrum.hpp"
#include "particles/snapshot.hpp"

namespace pmsim {

class MassMesh : public Interface {
public:
    virtual DensityMesh density() = 0;
};

class PeriodicMesh : public Interface {
public:
    /// The particles' potential energy, with no pass over them.
    virtual double energy() = 0;
    virtual PowerSpectrum powerSpectrum() = 0;
};

class IsolatedMesh : public Interface {
public:
    /// Gives it another centre, size and patches, which does change the run.
    virtual void moveTo(const PmConfig& moved) = 0;
};

}  // namespace pmsim
