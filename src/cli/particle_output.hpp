#pragma once

#include "cli/commands.hpp"
#include "io/particle_file.hpp"

namespace pmsim::cli {

/// The file that `convert` or `ic` writes.
class ParticleOutput {
public:
    /// Refuses bad options, and a file that may not be written, before any work is done.
    ParticleOutput(Target target, const OutputOptions& options, const Ranks& ranks = {});

    /// Prints the notes of `input`, and what the format could not hold.
    void write(ParticleInput& input, Console& console) const;

private:
    Target target_;
    std::optional<Units> units_;
    std::optional<Precision> precision_;
};

}  // namespace pmsim::cli
