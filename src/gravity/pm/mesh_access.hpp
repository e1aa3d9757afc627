// What the host can ask of a force's mesh. Each kind of mesh offers only what it has.
#pragma once

#include <vector>

#include "core/interface.hpp"
#include "gravity/pm/pm_config.hpp"
#include "particles/snapshot.hpp"

namespace pmsim {

/// The modes from n up to n + 1 times the box's fundamental wavenumber.
struct PowerBin {
    double k;  ///< Their mean.
    double power;
    double modes;  ///< Independent ones: k and -k count once.
};

struct PowerSpectrum {
    std::vector<PowerBin> bins;  ///< From n = 1 up to the mesh's Nyquist frequency.
    double shotNoise;            ///< What a Poisson sample would add. It is not subtracted.
};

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
    /// Gives it another centre and size, which does change the run.
    virtual void moveTo(const PmConfig& moved) = 0;
};

/// What adaptive meshes are like at one time.
struct MeshHierarchy {
    int levels;  ///< From the outermost mesh down.
    int blocks;
    double finestCell;
};

class AdaptiveMeshes : public Interface {
public:
    [[nodiscard]] virtual MeshHierarchy hierarchy() const = 0;
};

}  // namespace pmsim
