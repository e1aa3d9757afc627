#pragma once

namespace pmsim {

/// The base of classes that are never copied or moved.
struct Immovable {
    Immovable() = default;
    Immovable(const Immovable&) = delete;
    Immovable& operator=(const Immovable&) = delete;
    Immovable(Immovable&&) = delete;
    Immovable& operator=(Immovable&&) = delete;
    ~Immovable() = default;
};

/// The base of abstract classes, which are owned through pointers.
struct Interface : Immovable {
    virtual ~Interface() = default;
};

}  // namespace pmsim
