#pragma once

#include <cstddef>
#include <cstdint>

#include "backend/keyed_order.hpp"
#include "cuda/runtime.cuh"

namespace pmsim::gpu {

/// cpu::KeySorter documents it.
class KeySorter {
public:
    void sort(KeyedOrder& items, std::int64_t count, int bits);

private:
    DeviceArray<std::byte> tables_;
};

}  // namespace pmsim::gpu
