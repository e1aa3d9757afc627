#pragma once

#include <memory>

#include "stepper/fused_stepper.hpp"
#include "stepper/variant_stepper.hpp"

namespace pmsim {

template <class Backend>
std::unique_ptr<Stepper> makePmStepper(const PmConfig& config, const Particles<float>& particles) {
    if (config.kernel == PmKernel::Fused) {
        return std::make_unique<FusedStepper<Backend>>(config, particles);
    }
    return withSchemeAndStencil(config, [&](auto scheme, auto stencil) -> std::unique_ptr<Stepper> {
        using Variant = VariantStepper<Backend, decltype(scheme), decltype(stencil)>;
        return std::make_unique<Variant>(config, particles);
    });
}

}  // namespace pmsim
