#include "io/hdf5.hpp"

#include <fmt/format.h>

#include <cmath>

#include "io/file.hpp"

namespace pmsim::hdf5 {
namespace {

constexpr std::size_t maxAttributeLength = 8192;

/// Readies the library for the calling thread: we report errors ourselves. HDF5's own clean-up at
/// exit crashes on a file that could not be closed, as on a full disk, and has nothing else to do.
void prepareLibrary() {
    static_cast<void>(H5dont_atexit());  // Fails, harmlessly, from the second call on.
    check(H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr), "the HDF5 library");
}

Handle makeSpace(const Shape& shape, const std::string& subject) {
    if (shape.empty()) return {H5Screate(H5S_SCALAR), subject};
    return {H5Screate_simple(static_cast<int>(shape.size()), shape.data(), nullptr), subject};
}

/// `size` counts the terminating zero.
Handle makeStringType(std::size_t size, const std::string& subject) {
    Handle type(H5Tcopy(H5T_C_S1), subject);
    check(H5Tset_size(type.id(), size), subject);
    return type;
}

Handle untimedProperties(hid_t propertyClass, const std::string& subject) {
    Handle properties(H5Pcreate(propertyClass), subject);
    check(H5Pset_obj_track_times(properties.id(), false), subject);
    return properties;
}

/// HDF5's own locks fail on file systems that have none, such as some NFS and Lustre mounts. We
/// need none to write, since a file gets its name only when it is whole.
Handle unlockedAccess(const std::string& subject) {
    Handle access(H5Pcreate(H5P_FILE_ACCESS), subject);
    check(H5Pset_file_locking(access.id(), false, true), subject);
    return access;
}

}  // namespace

hid_t check(hid_t result, const std::string& subject) {
    if (result >= 0) return result;
    std::string cause = "unknown error";
    const auto keepInnermost = [](unsigned depth, const H5E_error2_t* error, void* text) -> herr_t {
        if (depth == 0) *static_cast<std::string*>(text) = error->desc;
        return 0;
    };
    static_cast<void>(H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keepInnermost, &cause));
    // Where the system refused, its reason is all that is of use in a long dump.
    constexpr std::string_view reasonMark = "error message = '";
    if (const std::size_t mark = cause.find(reasonMark); mark != std::string::npos) {
        cause.erase(0, mark + reasonMark.size());
        throw SystemError(fmt::format("{}: {}", subject, cause.substr(0, cause.find('\''))));
    }
    throw Error(fmt::format("{}: {}", subject, cause));
}

Handle::~Handle() {
    if (id_ >= 0) static_cast<void>(H5Idec_ref(id_));
}

void Handle::close(const std::string& subject) {
    check(H5Idec_ref(std::exchange(id_, H5I_INVALID_HID)), subject);
}

void Object::setAttribute(const std::string& name, const std::string& text) const {
    writeAttribute(name, makeStringType(text.size() + 1, name_).id(), {}, text.c_str());
}

std::vector<std::string> Object::attributeNames() const {
    std::vector<std::string> names;
    const H5A_operator2_t add = [](hid_t, const char* name, const H5A_info_t*, void* list) {
        static_cast<std::vector<std::string>*>(list)->emplace_back(name);
        return 0;
    };
    check(H5Aiterate2(id(), H5_INDEX_NAME, H5_ITER_INC, nullptr, add, &names), name_);
    return names;
}

bool Object::hasAttribute(const std::string& name) const {
    return check(H5Aexists(id(), name.c_str()), name_) > 0;
}

std::string Object::textAttribute(const std::string& name) const {
    const Handle attribute = openAttribute(name);
    const Handle type(H5Aget_type(attribute.id()), name_);
    const std::size_t size = H5Tget_size(type.id()) + 1;
    std::string text(size * lengthOf(attribute), '\0');
    check(H5Aread(attribute.id(), makeStringType(size, name_).id(), text.data()), name_);
    return text.substr(0, text.find('\0'));
}

Handle Object::openAttribute(const std::string& name) const {
    return {H5Aopen(id(), name.c_str(), H5P_DEFAULT), name_ + "/" + name};
}

std::size_t Object::lengthOf(const Handle& attribute) const {
    const Handle space(H5Aget_space(attribute.id()), name_);
    const auto length =
        static_cast<std::size_t>(check(H5Sget_simple_extent_npoints(space.id()), name_));
    if (length == 0 || length > maxAttributeLength)
        throw Error(fmt::format("{}: an attribute has {} values", name_, length));
    return length;
}

void Object::writeAttribute(const std::string& name, hid_t type, const Shape& shape,
                            const void* data) const {
    const Handle space = makeSpace(shape, name_);
    const Handle attribute(
        H5Acreate2(id(), name.c_str(), type, space.id(), H5P_DEFAULT, H5P_DEFAULT), name_);
    check(H5Awrite(attribute.id(), type, data), name_);
}

Shape Dataset::shape() const {
    const Handle space(H5Dget_space(id()), name());
    Shape shape(check(H5Sget_simple_extent_ndims(space.id()), name()));
    check(H5Sget_simple_extent_dims(space.id(), shape.data(), nullptr), name());
    return shape;
}

bool Dataset::holdsFloats() const {
    return H5Tget_class(Handle(H5Dget_type(id()), name()).id()) == H5T_FLOAT;
}

std::size_t Dataset::elementBytes() const {
    return H5Tget_size(Handle(H5Dget_type(id()), name()).id());
}

std::uint64_t Dataset::storedBytes() const {
    return H5Dget_storage_size(id());
}

bool Dataset::isStored() const {
    const Shape whole = shape();
    const Handle properties(H5Dget_create_plist(id()), name());
    if (H5Pget_layout(properties.id()) != H5D_CHUNKED) return storedBytes() > 0;

    // Filters may shrink a chunk to almost nothing, so its size says nothing.
    Shape chunk(whole.size());
    check(H5Pget_chunk(properties.id(), static_cast<int>(chunk.size()), chunk.data()), name());
    double needed = 1;
    for (std::size_t n = 0; n < whole.size(); ++n)
        needed *= std::ceil(static_cast<double>(whole[n]) / static_cast<double>(chunk[n]));
    hsize_t stored = 0;
    check(H5Dget_num_chunks(id(), Handle(H5Dget_space(id()), name()).id(), &stored), name());
    return static_cast<double>(stored) >= needed;
}

std::string Dataset::readText() const {
    if (!shape().empty() || elementBytes() > storedBytes()) throw Error(name() + ": is not a text");
    std::string text(elementBytes(), '\0');
    check(H5Dread(id(), makeStringType(text.size(), name()).id(), H5S_ALL, H5S_ALL, H5P_DEFAULT,
                  text.data()),
          name());
    return text.substr(0, text.find('\0'));
}

std::pair<Handle, Handle> Dataset::selectRows(hsize_t firstRow, hsize_t rowCount) const {
    Shape count = shape();
    Shape start(count.size());
    start.front() = firstRow;
    count.front() = rowCount;
    Handle inFile(H5Dget_space(id()), name());
    check(H5Sselect_hyperslab(inFile.id(), H5S_SELECT_SET, start.data(), nullptr, count.data(),
                              nullptr),
          name());
    return {makeSpace(count, name()), std::move(inFile)};
}

Group Group::createFile(const std::filesystem::path& path) {
    prepareLibrary();
    const Handle creation = untimedProperties(H5P_FILE_CREATE, path);
    // Without a sieve buffer, a failure to write shows in the call that writes.
    const Handle access = unlockedAccess(path);
    check(H5Pset_sieve_buf_size(access.id(), 0), path);
    // From the format of HDF5 1.8 on, the library checksums groups and attributes itself.
    check(H5Pset_libver_bounds(access.id(), H5F_LIBVER_V18, H5F_LIBVER_V18), path);
    return {H5Fcreate(path.c_str(), H5F_ACC_TRUNC, creation.id(), access.id()), path};
}

Group Group::openFile(const std::filesystem::path& path) {
    prepareLibrary();
    if (const OpenFile file(std::fopen(path.c_str(), "re")); file && !tryToLock(file, Lock::Shared))
        throw SystemError(fmt::format("{}: is locked", path.string()));
    return {H5Fopen(path.c_str(), H5F_ACC_RDONLY, unlockedAccess(path).id()), path};
}

bool Group::isFile(const std::filesystem::path& path) {
    prepareLibrary();
    return check(H5Fis_hdf5(path.c_str()), path) > 0;
}

bool Group::has(const std::string& name) const {
    return check(H5Lexists(id(), name.c_str(), H5P_DEFAULT), pathOf(name)) > 0;
}

Group Group::openGroup(const std::string& name) const {
    return {H5Gopen2(id(), name.c_str(), H5P_DEFAULT), pathOf(name)};
}

Dataset Group::openDataset(const std::string& name) const {
    return {H5Dopen2(id(), name.c_str(), H5P_DEFAULT), pathOf(name)};
}

Group Group::createGroup(const std::string& name) const {
    const Handle properties = untimedProperties(H5P_GROUP_CREATE, pathOf(name));
    return {H5Gcreate2(id(), name.c_str(), H5P_DEFAULT, properties.id(), H5P_DEFAULT),
            pathOf(name)};
}

Dataset Group::createDataset(const std::string& name, hid_t type, const Shape& shape) const {
    const Handle properties = untimedProperties(H5P_DATASET_CREATE, pathOf(name));
    const Handle space = makeSpace(shape, pathOf(name));
    return {
        H5Dcreate2(id(), name.c_str(), type, space.id(), H5P_DEFAULT, properties.id(), H5P_DEFAULT),
        pathOf(name)};
}

Dataset Group::writeText(const std::string& name, const std::string& text) const {
    const Handle type = makeStringType(text.size() + 1, pathOf(name));
    Dataset created = createDataset(name, type.id(), {});
    const Handle dataset(H5Dopen2(id(), name.c_str(), H5P_DEFAULT), pathOf(name));
    check(H5Dwrite(dataset.id(), type.id(), H5S_ALL, H5S_ALL, H5P_DEFAULT, text.c_str()),
          pathOf(name));
    return created;
}

std::string Group::pathOf(const std::string& child) const {
    return name() + "/" + child;
}

}  // namespace pmsim::hdf5
