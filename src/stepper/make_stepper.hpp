#pragma once

#include <memory>

#include "stepper/direct_stepper.hpp"
#include "stepper/fused_stepper.hpp"
#include "stepper/gravity_config.hpp"
#include "stepper/nested_stepper.hpp"
#include "stepper/variant_stepper.hpp"

namespace pmsim {

template <class Backend>
std::unique_ptr<Stepper> makeMeshStepper(const PmConfig& config, const Snapshot& start) {
    if (config.isNested()) return std::make_unique<NestedStepper<Backend>>(config, start);
    if (config.kernel == PmKernel::Fused) {
        return std::make_unique<FusedStepper<Backend>>(config, start);
    }
    return withSchemeAndStencil(config, [&](auto scheme, auto stencil) -> std::unique_ptr<Stepper> {
        using Variant = VariantStepper<Backend, decltype(scheme), decltype(stencil)>;
        return std::make_unique<Variant>(config, start);
    });
}

/// A mesh stepper needs particles in single precision.
template <class Backend>
std::unique_ptr<Stepper> makeStepperOn(const GravityConfig& config, const Snapshot& snapshot) {
    if (const auto* mesh = std::get_if<PmConfig>(&config)) {
        return makeMeshStepper<Backend>(*mesh, snapshot);
    }
    return std::visit(
        [&]<class Real>(const Particles<Real>& /*particles*/) -> std::unique_ptr<Stepper> {
            return std::make_unique<DirectStepper<Backend, Real>>(std::get<DirectConfig>(config),
                                                                  snapshot);
        },
        snapshot.particles);
}

}  // namespace pmsim
