#pragma once

namespace pmsim {

/// The base of classes that are never copied or moved.
struct Pinned {
    Pinned() = default;
    Pinned(const Pinned&) = delete;
    Pinned& operator=(const Pinned&) = delete;
    Pinned(Pinned&&) = delete;
    Pinned& operator=(Pinned&&) = delete;
    ~Pinned() = default;
};

/// The base of abstract classes, which are owned through pointers.
struct Interface : Pinned {
    virtual ~Interface() = default;
};

}  // namespace pmsim
