// XDMF 2 sidecars, through which ParaView reads the HDF5 snapshots.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "particles/snapshot.hpp"

namespace pmsim {

/// The grid that describes particles like `snapshot`'s at `time`, stored as `fileName`: one of our
/// own names, without a folder, which needs no escaping.
std::string xdmfGrid(const Snapshot& snapshot, std::string_view fileName, double time);

/// A sidecar for a time series of one or more grids.
std::string xdmfDocument(std::span<const std::string> grids);

}  // namespace pmsim
