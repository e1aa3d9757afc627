#pragma once

namespace pmsim {

/// The base of abstract classes, which are owned through pointers and never copied.
class Interface {
public:
    Interface() = default;
    Interface(const Interface&) = delete;
    Interface& operator=(const Interface&) = delete;
    Interface(Interface&&) = delete;
    Interface& operator=(Interface&&) = delete;
    virtual ~Interface() = default;
};

}  // namespace pmsim
