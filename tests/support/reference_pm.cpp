#include "tests/support/reference_pm.hpp"

#include <cmath>
#include <complex>
#include <numbers>

namespace pmsim::test {
namespace {

using std::numbers::pi;
using Mesh = std::vector<std::complex<double>>;

/// The weight of a node `s` cells from a particle.
double window(Assignment assignment, double s) {
    const double distance = std::abs(s);
    if (assignment == assignmentOf<Ngp>) return s > -0.5 && s <= 0.5 ? 1 : 0;
    if (assignment == assignmentOf<Cic>) return std::max(0.0, 1 - distance);
    if (distance < 0.5) return 0.75 - s * s;
    return distance < 1.5 ? 0.5 * std::pow(1.5 - distance, 2) : 0;
}

class PlainMesh {
public:
    explicit PlainMesh(const PmConfig& config)
        : config_(config),
          cells_(config.cells),
          h_{config.box / cells_.x, config.box / cells_.y, config.box / cells_.z} {}

    [[nodiscard]] ReferenceGravity solve(const Particles<float>& particles) const {
        ReferenceGravity result;
        result.density.resize(volume(cells_));
        for (std::size_t i = 0; i < particles.size(); ++i) {
            forEachNodeNear(particles.position[i], [&](const Int3& node, double weight) {
                result.density[index(node)] += weight * particles.mass[i] / (h_.x * h_.y * h_.z);
            });
        }
        const Mesh phi = potentialOf({result.density.begin(), result.density.end()});
        for (const Vec3f& position : particles.position) {
            Vec3d& acceleration = result.acceleration.emplace_back();
            double& potential = result.potential.emplace_back();
            forEachNodeNear(position, [&](const Int3& node, double weight) {
                potential += weight * phi[index(node)].real();
                for (int axis = 0; axis < 3; ++axis) {
                    acceleration[axis] -= weight * derivative(phi, node, axis);
                }
            });
        }
        return result;
    }

private:
    [[nodiscard]] std::size_t index(const Int3& node) const {
        std::size_t flat = 0;
        for (int axis = 0; axis < 3; ++axis) {
            flat = flat * cells_[axis] + (node[axis] + 2 * cells_[axis]) % cells_[axis];
        }
        return flat;
    }

    [[nodiscard]] Int3 nodeAt(std::size_t flat) const {
        const int n = static_cast<int>(flat);
        return {n / cells_.z / cells_.y, n / cells_.z % cells_.y, n % cells_.z};
    }

    template <class Action>
    void forEachNodeNear(const Vec3f& position, const Action& action) const {
        const Vec3d u{position.x / h_.x, position.y / h_.y, position.z / h_.z};
        for (int neighbour = 0; neighbour < 27; ++neighbour) {
            const Int3 node =
                u.as<int>() + Int3{neighbour / 9 - 1, neighbour / 3 % 3 - 1, neighbour % 3 - 1};
            double weight = 1;
            for (int axis = 0; axis < 3; ++axis) {
                weight *= window(config_.assignment, node[axis] + 0.5 - u[axis]);
            }
            action(node, weight);
        }
    }

    void transform(Mesh& mesh, double sign) const {
        const Int3 stride{cells_.y * cells_.z, cells_.z, 1};
        for (int axis = 0; axis < 3; ++axis) {
            const int length = cells_[axis];
            Mesh roots(length);
            for (int n = 0; n < length; ++n) roots[n] = std::polar(1.0, sign * 2 * pi * n / length);
            Mesh modes(mesh.size());
#pragma omp parallel for
            for (std::size_t flat = 0; flat < mesh.size(); ++flat) {
                const int k = nodeAt(flat)[axis];
                const std::size_t step = stride[axis];
                for (int n = 0; n < length; ++n) {
                    modes[flat] += mesh[flat - k * step + n * step] * roots[k * n % length];
                }
            }
            mesh = std::move(modes);
        }
    }

    [[nodiscard]] Mesh potentialOf(Mesh mesh) const {
        transform(mesh, -1);
        mesh[0] = 0;
        for (std::size_t flat = 1; flat < mesh.size(); ++flat) {
            double laplacian = 0;
            for (int axis = 0; axis < 3; ++axis) {
                const double phase = 2 * pi * nodeAt(flat)[axis] / cells_[axis];
                laplacian += (2 * std::cos(phase) - 2) / (h_[axis] * h_[axis]);
            }
            mesh[flat] *= 4 * pi * config_.gravitationalConstant / laplacian /
                          static_cast<double>(mesh.size());
        }
        transform(mesh, +1);
        return mesh;
    }

    [[nodiscard]] double derivative(const Mesh& phi, const Int3& node, int axis) const {
        const auto slopeOver = [&](int distance) {
            Int3 offset{};
            offset[axis] = distance;
            return (phi[index(node + offset)] - phi[index(node - offset)]).real() /
                   (2 * distance * h_[axis]);
        };
        // Richardson extrapolation gives the fourth order.
        return config_.gradientOrder == 2 ? slopeOver(1) : (4 * slopeOver(1) - slopeOver(2)) / 3;
    }

    PmConfig config_;
    Int3 cells_;
    Vec3d h_;
};

}  // namespace

ReferenceGravity referencePm(const Particles<float>& particles, const PmConfig& config) {
    return PlainMesh(config).solve(particles);
}

}  // namespace pmsim::test
