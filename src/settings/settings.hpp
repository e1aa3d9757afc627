#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/particle_types.hpp"
#include "core/text.hpp"
#include "core/units.hpp"
#include "cosmology/comoving_step.hpp"
#include "gravity/gravity_config.hpp"

namespace pmsim {

struct DeviceRequest {
    std::optional<int> gpu;  ///< None is the CPU.
};

enum class Method : std::uint8_t { Pm, Direct, None };

inline constexpr NameTable<Method, 3> methodNames{
    {{"pm", Method::Pm}, {"direct", Method::Direct}, {"none", Method::None}}};

enum class StepSpacing : std::uint8_t { Linear, Logarithmic };

inline constexpr NameTable<StepSpacing, 2> stepSpacingNames{
    {{"a", StepSpacing::Linear}, {"log-a", StepSpacing::Logarithmic}}};

inline constexpr std::string_view cosmologicalModel = "cosmological";

using Kernel = std::variant<PmKernel, DirectKernel>;

/// A number, perhaps with a unit.
struct Quantity {
    double value = 0;
    std::string unit{};  ///< Such as "Myr"; empty for the run's own units.
};

/// Lengths for some of the types, and perhaps one for all the rest.
struct SofteningRequest {
    std::optional<Quantity> ofRest{};
    std::array<std::optional<Quantity>, particleTypeCount> ofType{};

    [[nodiscard]] bool isAboveZero() const {
        const auto isAbove = [](const auto& length) { return length && length->value > 0; };
        return isAbove(ofRest) || std::ranges::any_of(ofType, isAbove);
    }
};

/// An external potential, whose parameters are in the order of its shape's.
struct PotentialRequest {
    std::string shape;
    std::vector<Quantity> parameters;
    Vec3<Quantity> centre;
};

struct NamedUnits {
    std::string name;
    Units units;
};

/// What the user asked for. An empty optional is `auto`; setting_table.cpp declares each member's
/// key, flag, range and help. Whatever affects the particles is by default `auto`, for the plan to
/// decide.
struct Settings {
    std::filesystem::path configFile;  ///< Not a setting, but where some came from.
    std::filesystem::path input;
    std::filesystem::path model;  ///< A file, or the name of a built-in model.
    std::optional<std::int64_t> particles;
    std::optional<std::int64_t> seed;
    std::vector<std::string> columns;
    std::optional<NamedUnits> units;
    std::optional<DeviceRequest> device;
    std::optional<int> threads;
    std::optional<std::vector<PotentialRequest>> external;

    struct Universe {
        std::optional<double> omegaMatter, omegaLambda, omegaBaryon, hubble, w0, wa;
        std::filesystem::path powerSpectrum;
        std::optional<double> tableRedshift, spectralIndex, sigma8, startRedshift;
        std::optional<int> lptOrder;
        std::optional<bool> comoving, fixed, paired;
    } universe;

    struct Gravity {
        std::optional<Method> method;
        std::optional<Kernel> kernel;
        std::optional<int> blockSize;
        std::optional<Int3> mesh;
        std::optional<Boundary> boundary;
        std::optional<Quantity> box;
        std::optional<Vec3<Quantity>> centre;
        std::optional<Assignment> assignment;
        std::optional<int> gradientOrder;
        std::optional<GreenKind> green;
        std::optional<SofteningRequest> softening;
        std::optional<SofteningKernel> softeningKernel;
        std::optional<int> levels;
        std::optional<double> refineAbove;
        std::optional<std::int64_t> patchCells;
        std::optional<RunPrecision> precision;
    } gravity;

    struct Time {
        /// Empty is the input's default; holding nothing, it is the automatic step.
        std::optional<std::optional<Quantity>> dt;
        double dtFactor = 1;
        std::optional<Quantity> end;
        std::optional<std::int64_t> steps;
        /// Where `dt` and `steps` say the same, as in a cosmological run: whether a later source
        /// gave `steps`. Empty if one source gave both.
        std::optional<bool> stepsCameLater;
        std::optional<double> finalRedshift;
        std::vector<double> formerEnds;
        std::optional<StepSpacing> spacing;
        std::optional<ComovingScheme> integrator;
        std::optional<double> wallLimit;  ///< In seconds; empty is none.
    } time;

    struct Output {
        std::filesystem::path directory;
        std::optional<std::optional<Quantity>> every;  ///< Holding nothing, it is never.
        std::vector<Quantity> times;
        std::vector<double> redshifts;
        Fields fields;
        std::optional<bool> power;
        std::optional<Quantity> framesEvery;  ///< Empty is never.
        std::optional<Quantity> imageWidth;
        std::optional<bool> structure;
        std::int64_t diagnosticsEvery = 25;
        bool timings{};
    } output;

    /// The file or model that the particles come from.
    [[nodiscard]] const std::filesystem::path& source() const {
        return model.empty() ? input : model;
    }
    [[nodiscard]] bool isCosmologicalModel() const {
        return lowerCase(model.string()) == cosmologicalModel;
    }
};

}  // namespace pmsim
