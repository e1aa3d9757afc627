// Small owners for HDF5's C handles. Every call is checked, and a failure throws hdf5::Error.
// HDF5 need not be thread-safe: only one thread at a time may use these.
#pragma once

#include <hdf5.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace pmsim::hdf5 {

class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// The system refused, as for a lock or a full disk.
class SystemError : public Error {
public:
    using Error::Error;
};

/// Returns `result` unless it is HDF5's sign of failure. `subject` names what was worked on.
hid_t check(hid_t result, const std::string& subject);

/// Owns an identifier of any kind.
class Handle {
public:
    Handle(hid_t id, const std::string& subject) : id_(check(id, subject)) {}
    Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
    Handle(const Handle&) = delete;
    Handle& operator=(const Handle&) = delete;
    Handle& operator=(Handle&&) = delete;
    ~Handle();

    [[nodiscard]] hid_t id() const { return id_; }

    /// Closes now, and reports a failure, as closing something written to may be.
    void close(const std::string& subject);

private:
    hid_t id_;
};

template <class T>
hid_t nativeType() {
    if constexpr (std::is_same_v<T, float>) return H5T_NATIVE_FLOAT;
    if constexpr (std::is_same_v<T, double>) return H5T_NATIVE_DOUBLE;
    if constexpr (std::is_same_v<T, std::int32_t>) return H5T_NATIVE_INT32;
    if constexpr (std::is_same_v<T, std::int64_t>) return H5T_NATIVE_INT64;
    if constexpr (std::is_same_v<T, std::uint32_t>) return H5T_NATIVE_UINT32;
    if constexpr (std::is_same_v<T, std::uint64_t>) return H5T_NATIVE_UINT64;
}

using Shape = std::vector<hsize_t>;

/// A group or a dataset: anything with attributes.
class Object {
public:
    Object(hid_t id, std::string name) : handle_(id, name), name_(std::move(name)) {}

    [[nodiscard]] const std::string& name() const { return name_; }
    void close() { handle_.close(name_); }

    template <class T>
        requires std::is_arithmetic_v<T>
    void setAttribute(const std::string& name, T value) const {
        writeAttribute(name, nativeType<T>(), {}, &value);
    }

    template <class T, std::size_t Size>
    void setAttribute(const std::string& name, const std::array<T, Size>& values) const {
        writeAttribute(name, nativeType<T>(), {Size}, values.data());
    }

    void setAttribute(const std::string& name, const std::vector<double>& values) const {
        writeAttribute(name, nativeType<double>(), {values.size()}, values.data());
    }

    void setAttribute(const std::string& name, const std::string& text) const;

    [[nodiscard]] bool hasAttribute(const std::string& name) const;
    [[nodiscard]] std::vector<std::string> attributeNames() const;

    /// One value or more, converted from whatever numbers the file has.
    template <class T>
    [[nodiscard]] std::vector<T> attributes(const std::string& name) const {
        const Handle attribute = openAttribute(name);
        std::vector<T> values(lengthOf(attribute));
        check(H5Aread(attribute.id(), nativeType<T>(), values.data()), name_ + "/" + name);
        return values;
    }

    template <class T>
    [[nodiscard]] T attribute(const std::string& name) const {
        return attributes<T>(name).front();
    }

    /// As many values as fit. Any that the file lacks are 0.
    template <class T, std::size_t Size>
    void readAttribute(const std::string& name, std::array<T, Size>& values) const {
        std::vector<T> stored = attributes<T>(name);
        stored.resize(Size);
        std::ranges::copy(stored, values.begin());
    }

    /// A string of fixed length.
    [[nodiscard]] std::string textAttribute(const std::string& name) const;

protected:
    [[nodiscard]] hid_t id() const { return handle_.id(); }

private:
    [[nodiscard]] Handle openAttribute(const std::string& name) const;
    [[nodiscard]] std::size_t lengthOf(const Handle& attribute) const;
    void writeAttribute(const std::string& name, hid_t type, const Shape& shape,
                        const void* data) const;

    Handle handle_;
    std::string name_;
};

class Dataset : public Object {
public:
    using Object::Object;

    [[nodiscard]] Shape shape() const;

    [[nodiscard]] bool holdsFloats() const;
    [[nodiscard]] std::size_t elementBytes() const;
    [[nodiscard]] std::uint64_t storedBytes() const;

    /// Whether all of it has been written, and to this file.
    [[nodiscard]] bool isStored() const;

    /// Reads `rowCount` entries of the first dimension, from `firstRow` on.
    template <class T>
    void readRows(hsize_t firstRow, hsize_t rowCount, T* values) const {
        const auto [inMemory, inFile] = selectRows(firstRow, rowCount);
        check(H5Dread(id(), nativeType<T>(), inMemory.id(), inFile.id(), H5P_DEFAULT, values),
              name());
    }

    /// What Group::writeText stored.
    [[nodiscard]] std::string readText() const;

    template <class T>
    void writeRows(hsize_t firstRow, hsize_t rowCount, const T* values) const {
        const auto [inMemory, inFile] = selectRows(firstRow, rowCount);
        check(H5Dwrite(id(), nativeType<T>(), inMemory.id(), inFile.id(), H5P_DEFAULT, values),
              name());
    }

private:
    /// The dataspaces in memory and in the file.
    [[nodiscard]] std::pair<Handle, Handle> selectRows(hsize_t firstRow, hsize_t rowCount) const;
};

/// A group, or a file's root. Objects carry no time stamps, so equal contents give equal files.
class Group : public Object {
public:
    using Object::Object;

    static Group createFile(const std::filesystem::path& path);

    static Group openFile(const std::filesystem::path& path);
    static bool isFile(const std::filesystem::path& path);

    [[nodiscard]] bool has(const std::string& name) const;
    [[nodiscard]] Group openGroup(const std::string& name) const;
    [[nodiscard]] Dataset openDataset(const std::string& name) const;
    [[nodiscard]] Group createGroup(const std::string& name) const;

    template <class T>
    [[nodiscard]] Dataset createDataset(const std::string& name, const Shape& shape) const {
        return createDataset(name, nativeType<T>(), shape);
    }

    /// Stores a text of any length as a dataset of one string.
    [[nodiscard]] Dataset writeText(const std::string& name, const std::string& text) const;

private:
    [[nodiscard]] Dataset createDataset(const std::string& name, hid_t type,
                                        const Shape& shape) const;
    [[nodiscard]] std::string pathOf(const std::string& child) const;
};

}  // namespace pmsim::hdf5
