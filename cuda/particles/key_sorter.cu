#include "cuda/particles/key_sorter.cuh"

#include <cub/device/device_radix_sort.cuh>

namespace pmsim::gpu {

void KeySorter::sort(KeyedOrder& items, std::int64_t count, int bits) {
    cub::DoubleBuffer keys(items.keys[0], items.keys[1]);
    cub::DoubleBuffer order(items.order[0], items.order[1]);
    std::size_t bytes = 0;
    const auto sortWith = [&](void* tables) {
        PMSIM_CHECK(cub::DeviceRadixSort::SortPairs(
            tables, bytes, keys, order, static_cast<int>(count), 0, bits, cudaStreamPerThread));
    };
    sortWith(nullptr);  // Only says how much it needs.
    if (bytes > tables_.size()) tables_ = DeviceArray<std::byte>(bytes);
    sortWith(tables_.data());
    items = {{keys.Current(), keys.Alternate()}, {order.Current(), order.Alternate()}};
}

}  // namespace pmsim::gpu
