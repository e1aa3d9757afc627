// Every snapshot of a run is a checkpoint.
#pragma once

#include <optional>
#include <span>

#include "io/gadget/hdf5_layout.hpp"
#include "run/run_folder.hpp"
#include "settings/setting_table.hpp"

namespace pmsim {

struct Checkpoint {
    int index = 0;  ///< In the snapshot's name.
    RunRecord record;
    ParticleInput file;
};

/// The newest snapshot that is whole, if any is. `notes` gets one for each newer one that is not.
std::optional<Checkpoint> newestCheckpoint(const RunFolder& folder, const Ranks& ranks,
                                           Notes& notes);

/// The run's own settings, with `changes` that cannot alter what it has computed so far.
Settings settingsToResumeWith(const RunFolder& folder, const std::optional<Checkpoint>& checkpoint,
                              std::span<const SettingText> changes);

}  // namespace pmsim
