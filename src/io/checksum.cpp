#include "io/checksum.hpp"

#include <xxhash.h>

#include <new>

namespace pmsim {

// With a state in hand, xxHash's calls cannot fail.

Checksum::Checksum() : state_(XXH3_createState(), XXH3_freeState) {
    if (!state_) throw std::bad_alloc();
    XXH3_64bits_reset(state_.get());
}

void Checksum::addBytes(std::span<const std::byte> bytes) {
    XXH3_64bits_update(state_.get(), bytes.data(), bytes.size());
}

std::uint64_t Checksum::value() const {
    return XXH3_64bits_digest(state_.get());
}

}  // namespace pmsim
