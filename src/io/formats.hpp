// The way in and out for particle files of any format.
#pragma once

#include "io/particle_file.hpp"

namespace pmsim {

/// Reads a file, whose format is known by its content, and checks it. Throws InputError.
ParticleInput readParticleFile(const std::filesystem::path& path, const ReadOptions& options = {});

/// Says what the file's numbers mean, and changes none of them.
void replaceUnits(ParticleInput& file, const Units& units);

/// Whether most programs that read the format with that ending expect single precision.
bool takesDoublesOnlyOnRequest(const std::filesystem::path& path);

/// Each has a space before it.
std::string writableEndings();

/// Refuses a name whose ending gives no format, or a file that exists unless `overwrite` is set.
void checkOutputFile(const std::filesystem::path& path, bool overwrite, const Ranks& ranks = {});

/// Writes the format that the name's ending gives. Returns what that format could not hold.
Notes writeSnapshot(const std::filesystem::path& path, const Snapshot& snapshot);

/// Throws an InputError, with its name and a remedy, if the file has a format that we know and do
/// not read.
void rejectForeignFormat(const InputFile& file);

/// Makes what any reader gave into what the rest of pmsim relies on: finite numbers, no negative
/// mass, no gas, and distinct IDs. Throws an InputError that names `source` where it cannot.
void tidyUp(ParticleInput& file, const InputFile& source);

}  // namespace pmsim
