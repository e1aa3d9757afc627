#pragma once

#include "io/file.hpp"

namespace pmsim {

/// Throws an InputError, with its name and a remedy, if the file has a format that we know and do
/// not read.
void rejectForeignFormat(const InputFile& file);

}  // namespace pmsim
