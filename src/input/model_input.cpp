#include "input/model_input.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/memory.hpp"
#include "cpu/particles/host_stats.hpp"
#include "input/input.hpp"
#include "io/formats.hpp"
#include "models/assembly.hpp"
#include "models/models.hpp"
#include "observe/structure.hpp"
#include "settings/model_file.hpp"

namespace pmsim {
namespace {

Recipe recipeOf(const Settings& settings, const Ranks& ranks) {
    const std::filesystem::path& source = settings.source();
    Recipe recipe;
    if (isModelFile(source) || std::filesystem::is_regular_file(source)) {
        recipe = readRecipe(source);
    } else if (const auto maker = codec::Choice{builtInModels}.parse(source.string())) {
        if (!settings.particles)
            throw InputError("The model {} needs a number of particles. Give -n.", source.string());
        recipe.members.push_back({BuiltInModel{std::string(nameOf(builtInModels, *maker)), 1}});
    } else {
        throw InputError("The model cannot be \"{}\". It takes: cosmological, {}, or a YAML file.",
                         source.string(), codec::Choice{builtInModels}.expects());
    }
    if (settings.particles) recipe.setParticleCount(*settings.particles);
    if (settings.seed) recipe.seed = *settings.seed;
    // Several systems are copied into one.
    checkRoomForParticles(settings.particles ? "-n" : source.string(), recipe.particleCount(),
                          (recipe.members.size() > 1 ? 14 : 7) * sizeof(float), ranks);
    return recipe;
}

bool isMoved(const Member& member) {
    return member.position != Vec3d{} || member.velocity != Vec3d{} || member.inclination != 0 ||
           member.node != 0;
}

/// Where a system from elsewhere is, and how it moves.
PhasePoint placeOf(const Snapshot& snapshot) {
    const Structure structure = Structure::of(statsOf(snapshot), snapshot.box.value_or(0), {});
    return {structure.centre, structure.velocity};
}

Part readPart(const std::filesystem::path& path, const Units& units, const Ranks& ranks,
              ParticleInput& model) {
    ParticleInput file = readParticleFile(path, {.ranks = ranks});
    Notes& notes = model.notes;
    model.sources.add(file.sources);
    refuseIf(file.snapshot.cosmology || !file.cosmologyFault.empty(),
             "{} is cosmological, and cannot be placed as a galaxy. Make a halo "
             "physical first, with pmsim convert --boundary isolated.",
             path.string());
    const std::optional<Units> own = file.unitsAssumed ? std::nullopt : file.snapshot.units;
    if (own && (*own == Units::nbody()) != (units == Units::nbody())) {
        throw InputError(
            "{} has the units {}, and the model {}. Change the model's, or relabel the file with "
            "pmsim convert --units.",
            path.string(), describe(*own), describe(units));
    }
    if (!own) {
        notes.push_back(fmt::format(
            "{} does not give its units, and is taken to be in the model's.", path.string()));
    }
    notes.insert(notes.end(), file.notes.begin(), file.notes.end());
    if (!file.snapshot.external.empty()) {
        notes.push_back(
            fmt::format("The external potentials of {} are left behind.", path.string()));
    }
    file.snapshot.units = own.value_or(units);
    const PhasePoint place = placeOf(file.snapshot);
    return {std::move(file.snapshot), place};
}

Part makePart(const Recipe& recipe, std::size_t number, const Ranks& ranks, ParticleInput& model) {
    const auto& source = recipe.members[number].source;
    if (const auto* path = std::get_if<std::filesystem::path>(&source))
        return readPart(*path, recipe.units, ranks, model);
    if (const auto* galaxy = std::get_if<GalaxyModel>(&source)) {
        Snapshot snapshot = makeGalaxy(*galaxy, recipe.units, recipe.seed, number, ranks);
        TypeLengths lengths;
        if (galaxy->halo) lengths[haloType] = galaxy->halo->softening;
        if (galaxy->disc) lengths[discType] = galaxy->disc->softening;
        if (galaxy->bulge) lengths[bulgeType] = galaxy->bulge->softening;
        snapshot.softening = Softening::from(lengths, snapshot.countByType);
        return {std::move(snapshot), {}};
    }
    const auto& [name, count] = std::get<BuiltInModel>(source);
    // Seeds are below 2^53.
    Snapshot snapshot = codec::parseOrReject(codec::Choice{builtInModels}, name, "")(
        count, recipe.seed + (number << 53), ranks);
    const double middle = snapshot.box.value_or(0) / 2;
    return {std::move(snapshot), {{middle, middle, middle}, {}}};
}

ParticleInput makeGalaxies(const Settings& settings, const Ranks& ranks) {
    const Recipe recipe = recipeOf(settings, ranks);
    const bool asItIs =
        recipe.members.size() == 1 && !isMoved(recipe.members.front()) &&
        !std::holds_alternative<std::filesystem::path>(recipe.members.front().source);
    ParticleInput result;
    result.format = "model";
    std::vector<Part> parts;
    for (const Member& member : recipe.members) {
        try {
            parts.push_back(makePart(recipe, parts.size(), ranks, result));
            if (!asItIs && std::ranges::any_of(parts.back().snapshot.external,
                                               &ExternalPotential::partOfModel)) {
                throw InputError(
                    "a rigid component stays at the origin, so its galaxy cannot be placed. Make "
                    "it live.");
            }
        } catch (const InputError& error) {
            throw InputError("{}: {}", member.origin, error.what());
        }
    }
    result.snapshot = asItIs ? std::move(parts.front().snapshot) : assemble(recipe, parts);
    result.classic = result.snapshot.box.has_value();
    return result;
}

}  // namespace

bool isModelFile(const std::filesystem::path& path) {
    const std::string ending = lowerCase(path.extension().string());
    return ending == ".yaml" || ending == ".yml";
}

ParticleInput makeModel(const Settings& settings, const Ranks& ranks) {
    ParticleInput model = settings.isCosmologicalModel() ? makeCosmologicalModel(settings, ranks)
                                                         : makeGalaxies(settings, ranks);
    model.sources.add(settings.source());
    model.sources.add(settings.universe.powerSpectrum);
    return model;
}

}  // namespace pmsim
