#include "tests/support/samples.hpp"

#include <cstdlib>
#include <numeric>
#include <random>

namespace pmsim::test {

Snapshot snapshotOf(const std::vector<Body>& bodies, Precision precision) {
    Particles<double> particles(bodies.size());
    for (std::size_t i = 0; i < bodies.size(); ++i) {
        particles.mass[i] = bodies[i].mass;
        particles.position[i] = bodies[i].position;
        particles.velocity[i] = bodies[i].velocity;
    }
    Snapshot snapshot;
    snapshot.particles = std::move(particles);
    snapshot.countByType[haloType] = bodies.size();
    snapshot.box = box;
    snapshot.setPrecision(precision);
    return snapshot;
}

Snapshot isolatedOf(const std::vector<Body>& bodies) {
    Snapshot snapshot = snapshotOf(bodies);
    snapshot.box.reset();
    return snapshot;
}

std::vector<Body> clumpyBodies(int count, unsigned seed, double speed) {
    std::mt19937 engine(seed);
    std::uniform_real_distribution<double> uniform;
    std::normal_distribution<double> normal;
    const auto three = [&](auto& law) { return Vec3d{law(engine), law(engine), law(engine)}; };

    std::vector<Body> bodies;
    for (int i = 0; i < count; ++i) {
        Vec3d position = i % 2 == 0 ? three(uniform) * box : three(normal) * 0.4;
        for (int axis = 0; axis < 3; ++axis) position[axis] += position[axis] < 0 ? box : 0;
        const double mass = (0.5 + uniform(engine)) / count;
        bodies.push_back({.mass = mass, .position = position, .velocity = three(normal) * speed});
    }
    return bodies;
}

const Particles<float>& particlesOf(const Snapshot& snapshot) {
    return std::get<Particles<float>>(snapshot.particles);
}

bool sameState(const Snapshot& a, const Snapshot& b) {
    return std::visit(
        [&]<class Real>(const Particles<Real>& first) {
            const auto& second = std::get<Particles<Real>>(b.particles);
            return sameBytes(first.position, second.position) &&
                   sameBytes(first.velocity, second.velocity);
        },
        a.particles);
}

double meshMass(const Snapshot& snapshot) {
    const DensityMesh& mesh = snapshot.density.value();
    return std::accumulate(mesh.values.begin(), mesh.values.end(), 0.0) * mesh.spacing.x *
           mesh.spacing.y * mesh.spacing.z;
}

std::filesystem::path referenceFile(const std::string& name) {
    const char* folder = std::getenv("PMSIM_REFERENCE_DATA");
    return std::filesystem::path(folder != nullptr ? folder : PMSIM_REFERENCE_DATA) / name;
}

}  // namespace pmsim::test
