// The power spectrum from two TSC deposits half a cell apart. Their mean cancels the odd aliases
// (interlacing; Sefusatti et al. 2016), and is divided by the window.
#pragma once

#include <array>
#include <cmath>
#include <numbers>
#include <vector>

#include "fft/real_fft.hpp"
#include "gravity/pm/mesh_force.hpp"

namespace pmsim {

namespace power {

/// In cells. Away from the nodes by an eighth, a lattice of particles also loses its second alias.
inline constexpr std::array<double, 2> shifts{0.125, 0.625};

/// Converts the mass mesh to the density contrast, and leaves it empty.
struct TakeContrast {
    Quanta* mass;
    double inverseMean;
    FourierMesh contrast;

    PMSIM_HD void operator()(std::int64_t cell) const {
        contrast.real()[nodeOf(cell, contrast.cells)] =
            static_cast<float>(static_cast<double>(mass[cell]) * inverseMean - 1);
        mass[cell] = 0;
    }
};

/// What each axis's mode is multiplied by.
struct AxisFactors {
    Complex realign;  ///< Takes the second deposit to the first one's frame.
    float inverseWindow;
};

/// PowerBin one shell in one plane of kx, in a fixed order. Neighbouring threads take neighbouring
/// shells, and so neighbouring modes.
struct SumShell {
    FourierMesh first, second;
    Vec3<const AxisFactors*> factors;
    int shells;
    PowerBin* sums;

    /// The least kz >= 0 whose square is at least `squared`.
    PMSIM_HD static int reaching(int squared) {
        return squared <= 0 ? 0
                            : static_cast<int>(std::ceil(std::sqrt(static_cast<double>(squared))));
    }

    PMSIM_HD void operator()(std::int64_t i) const {
        const auto x = static_cast<int>(i / shells);
        const int shell = static_cast<int>(i % shells) + 1;
        PowerBin sum{};
        for (int y = 0; y < first.cells.y; ++y) {
            const Int3 row = first.wavevectorOf({x, y, 0});
            const int end = reaching(square(shell + 1) - dot(row, row));
            for (int z = reaching(square(shell) - dot(row, row)); z < end; ++z) {
                const AxisFactors fx = factors.x[first.firstPlane + x];
                const AxisFactors fy = factors.y[y];
                const AxisFactors fz = factors.z[z];
                const Complex both =
                    first.modes[{x, y, z}] +
                    second.modes[{x, y, z}].times(fx.realign.times(fy.realign).times(fz.realign));
                const auto mode =
                    both.scaled(fx.inverseWindow * fy.inverseWindow * fz.inverseWindow / 2);
                const double weight = z == 0 ? 0.5 : 1;
                sum = {sum.k + weight * std::sqrt(static_cast<double>(dot(row, row) + z * z)),
                       sum.power + weight * (square<double>(mode.re) + square<double>(mode.im)),
                       sum.modes + weight};
            }
        }
        sums[i] = sum;
    }
};

inline std::vector<AxisFactors> factorsFor(const Int3& cells) {
    std::vector<AxisFactors> factors;
    for (int axis = 0; axis < 3; ++axis) {
        for (int n = 0; n < cells[axis]; ++n) {
            const double half = std::numbers::pi * wavenumberOf(n, cells[axis]) / cells[axis];
            factors.push_back(
                {{static_cast<float>(std::cos(half)), static_cast<float>(std::sin(half))},
                 static_cast<float>(1 / windowOf(Tsc::support, half))});
        }
    }
    return factors;
}

}  // namespace power

/// What a periodic mesh can tell. The spectrum borrows its mass mesh and the particles' scratch.
template <class Backend>
class PowerMeter final : public PeriodicMesh {
public:
    explicit PowerMeter(MeshForce<Backend>& force) : force_(force) {}

    double energy() override { return force_.mesh().energy(force_.particles().reducer()); }

    PowerSpectrum powerSpectrum() override {
        const MassRange& masses = force_.particles().masses();
        force_.particles().freeScratch();
        if (!fft_) fft_.emplace(force_.config().cells, force_.particles().ranks());
        return {measure(*fft_),
                std::pow(force_.config().box, 3) * masses.sumOfSquares / square(masses.total)};
    }

private:
    /// By TSC, with every particle moved by that many cells along each axis.
    void depositShifted(double cells) {
        Sweep shifted = force_.sweep();
        shifted.assignment = assignmentOf<Tsc>;
        shifted.mesh.origin = (force_.config().spacing() * -cells).template as<float>();
        force_.sweeper().step(shifted);
        force_.mesh().collectMass();
    }

    std::vector<PowerBin> measure(RealFft<Backend>& fft) {
        const double box = force_.config().box;
        const double totalQuanta =
            force_.particles().masses().total / force_.particles().massUnit();
        ArrayOn<Backend, Complex> modes(2 * fft.size());
        const std::array meshes{fft.over(modes.data()), fft.over(modes.data() + fft.size())};
        const Int3 cells = meshes[0].cells;
        const Int3 own = meshes[0].real().cells;
        const auto cellCount = static_cast<double>(volume(cells));
        for (std::size_t n = 0; n < meshes.size(); ++n) {
            depositShifted(power::shifts[n]);
            Backend::forEach(volume(own), power::TakeContrast{force_.mesh().mass().data,
                                                              cellCount / totalQuanta, meshes[n]});
            fft.forward(meshes[n]);
        }

        const std::vector<power::AxisFactors> hostFactors = power::factorsFor(cells);
        ArrayOn<Backend, power::AxisFactors> factors(hostFactors.size());
        Backend::upload(hostFactors.data(), factors.size(), factors.data());
        const int shells = std::min({cells.x, cells.y, cells.z}) / 2 - 1;
        std::vector<PowerBin> sums(std::size_t{1} * own.x * shells);
        ArrayOn<Backend, PowerBin> onDevice(sums.size());
        Backend::forEach(std::ssize(sums),
                         power::SumShell{meshes[0],
                                         meshes[1],
                                         {factors.data(), factors.data() + cells.x,
                                          factors.data() + cells.x + cells.y},
                                         shells,
                                         onDevice.data()});
        Backend::download(onDevice.data(), sums.size(), sums.data());

        std::vector<PowerBin> bins(shells);
        const auto add = [](const PowerBin& bin, const PowerBin& more) -> PowerBin {
            return {bin.k + more.k, bin.power + more.power, bin.modes + more.modes};
        };
        for (std::size_t n = 0; n < sums.size(); ++n)
            bins[n % shells] = add(bins[n % shells], sums[n]);
        fft.ranks().combineEach(std::span(bins), add);
        for (PowerBin& bin : bins) {
            bin.k *= 2 * std::numbers::pi / box / bin.modes;
            bin.power *= std::pow(box, 3) / square(cellCount) / bin.modes;
        }
        return bins;
    }

    MeshForce<Backend>& force_;
    std::optional<RealFft<Backend>> fft_;
};

}  // namespace pmsim
