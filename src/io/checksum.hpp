#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

struct XXH3_state_s;

namespace pmsim {

/// The 64-bit XXH3 hash of bytes that arrive in pieces.
class Checksum {
public:
    static constexpr const char* attributeName = "XXH3";

    Checksum();

    template <class T>
    Checksum& add(std::span<T> values) {
        addBytes(std::as_bytes(values));
        return *this;
    }

    [[nodiscard]] std::uint64_t value() const;

private:
    void addBytes(std::span<const std::byte> bytes);

    std::shared_ptr<XXH3_state_s> state_;
};

}  // namespace pmsim
