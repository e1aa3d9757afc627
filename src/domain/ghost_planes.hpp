#pragma once

#include <cstdint>

#include "backend/backend.hpp"
#include "domain/device_exchange.hpp"
#include "domain/slabs.hpp"
#include "physics/mass_quantum.hpp"

namespace pmsim {

struct AddMass {
    const Quanta* from;
    Quanta* to;

    PMSIM_HD void operator()(std::int64_t i) const { to[i] += from[i]; }
};

struct ClearMass {
    Quanta* mass;

    PMSIM_HD void operator()(std::int64_t i) const { mass[i] = 0; }
};

/// Keeps a slab's ghost planes in step with their originals, up to a `depth` on either side.
template <class Backend>
class GhostPlanes {
public:
    explicit GhostPlanes(const Slabs& slabs) : slabs_(slabs), exchange_(slabs.ranks()) {}

    /// Adds the ghosts' mass to the originals', and empties them.
    void fold(const MeshView<Quanta>& mass, int depth) {
        const Slabs::Planes ghosts = slabs_.ghosts(depth);
        const std::int64_t size = mass.planeStride;
        send(mass, ghosts, slabs_.originals(depth), [&](const Quanta* arrived, Quanta* plane) {
            Backend::forEach(size, AddMass{arrived, plane});
        });
        for (const int x : ghosts.places) Backend::forEach(size, ClearMass{&mass[{x, 0, 0}]});
    }

    void fill(const MeshView<float>& potential, int depth) {
        send(potential, slabs_.originals(depth), slabs_.ghosts(depth),
             [&](const float* arrived, float* plane) {
                 Backend::copy(arrived, potential.cells.y * potential.rowStride, plane);
             });
    }

private:
    template <class T, class Unpack>
    void send(const MeshView<T>& mesh, const Slabs::Planes& from, const Slabs::Planes& to,
              const Unpack& unpack) {
        const std::int64_t size = mesh.cells.y * mesh.rowStride;
        const std::size_t needed = (from.places.size() + to.places.size()) * size;
        if (needed > buffer_.size()) buffer_ = Array(needed);
        T* const leaving = reinterpret_cast<T*>(buffer_.data());
        T* next = leaving;
        for (const int x : from.places)
            Backend::copy(&mesh[{x, 0, 0}], size, std::exchange(next, next + size));
        exchange_(leaving, from.routes, next, to.routes, size);
        for (const int x : to.places) unpack(std::exchange(next, next + size), &mesh[{x, 0, 0}]);
    }

    using Array = ArrayOn<Backend, Quanta>;

    Slabs slabs_;
    DeviceExchange<Backend> exchange_;
    Array buffer_;
};

}  // namespace pmsim
