#pragma once

#include <functional>

#include "integrate/integrator.hpp"
#include "io/run_record.hpp"
#include "plan/timeline.hpp"

namespace pmsim {

class Simulation;

/// Takes each thing that the user should know, as a sentence, when it happens.
using NoteSink = std::function<void(const std::string&)>;

/// Looks at a simulation between its steps, and cannot change it.
class Observer : public Interface {
public:
    /// It is asked at the start of a new run, and of the end of each step before that is taken.
    [[nodiscard]] virtual bool isDue(const Timeline& timeline) const = 0;

    /// What it wants of a step after which it is due.
    [[nodiscard]] virtual StepNeeds needs() const { return {}; }

    virtual void observe(const Simulation& simulation) = 0;

    /// Waits for what it does in the background, and throws if that failed.
    virtual void wait() {}

    /// When a run has reached its end or was asked to stop.
    virtual void finish(const Simulation& /*simulation*/) { wait(); }

    /// Adds what it needs after a resume. It finds that in `Simulation::resumedFrom`.
    virtual void save(ObserverState& /*state*/) const {}
};

}  // namespace pmsim
