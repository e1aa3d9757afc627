#include "io/gadget_hdf5_meaning.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <initializer_list>
#include <set>

#include "core/text.hpp"
#include "io/gadget_family.hpp"

namespace pmsim::gadget {
namespace {

class Attributes {
public:
    explicit Attributes(const hdf5::Group& root) : root_(root) {}

    [[nodiscard]] bool has(const std::string& group, const std::string& name) const {
        return root_.has(group) && root_.openGroup(group).hasAttribute(name);
    }

    /// From the first of `groups` that has it.
    [[nodiscard]] std::optional<double> number(std::initializer_list<std::string> groups,
                                               const std::string& name) const {
        for (const std::string& group : groups) {
            if (has(group, name)) return root_.openGroup(group).attribute<double>(name);
        }
        return std::nullopt;
    }

    /// From wherever GADGET's relatives keep their parameters.
    [[nodiscard]] std::optional<double> parameter(const std::string& name) const {
        return number({"Header", "Parameters", "Units"}, name);
    }

    [[nodiscard]] const hdf5::Group& root() const { return root_; }

private:
    const hdf5::Group& root_;
};

void setBox(const Attributes& attributes, ParticleFile& file) {
    if (!attributes.has("Header", "BoxSize")) return;
    const auto sides = attributes.root().openGroup("Header").attributes<double>("BoxSize");
    if (sides.front() <= 0) return;
    file.oblongBox = std::ranges::adjacent_find(sides, std::not_equal_to{}) != sides.end() ||
                     attributes.has("Config", "LONG_X") || attributes.has("Config", "LONG_Y") ||
                     attributes.has("Config", "LONG_Z") ||
                     attributes.has("Config", "GRAVITY_TALLBOX");
    if (!file.oblongBox) file.snapshot.box = sides.front();
}

/// SWIFT has no factors of h, and stores peculiar velocities.
void interpretSwift(const Attributes& attributes, ParticleFile& file) {
    Snapshot& snapshot = file.snapshot;
    file.format = "SWIFT HDF5";
    const auto unit = [&](const std::string& name) {
        return attributes.number({"Units"}, name).value_or(0);
    };
    const double length = unit("Unit length in cgs (U_L)");
    const double mass = unit("Unit mass in cgs (U_M)");
    const double velocity = length / unit("Unit time in cgs (U_t)");
    snapshot.units = Units::physical(length, mass, velocity);
    // Test problems replace G. This group gives it in cgs.
    if (attributes.root().has("PhysicalConstants")) {
        if (const auto g = attributes.number({"PhysicalConstants/CGS"}, "newton_G")) {
            snapshot.units->gravitationalConstant *= *g / cgs::gravitationalConstant;
        }
    }

    const std::string periodicKey = "InitialConditions:periodic";
    const bool periodic =
        attributes.has("Parameters", periodicKey)
            ? trimmed(attributes.root().openGroup("Parameters").textAttribute(periodicKey)) != "0"
            : attributes.number({"RuntimePars"}, "PeriodicBoundariesOn") != 0;
    if (periodic) setBox(attributes, file);

    const auto cosmic = [&](const std::string& name) {
        return attributes.number({"Cosmology"}, name).value_or(0);
    };
    if (cosmic("Cosmological run") == 0) return;
    const double h = cosmic("h");
    snapshot.cosmology = {cosmic("Omega_m"), cosmic("Omega_lambda"), h,
                          attributes.number({"Cosmology"}, "w_0").value_or(-1), cosmic("w_a")};
    snapshot.time = cosmic("Scale-factor");
    snapshot.units->length *= h;
    snapshot.units->mass *= h;
    std::visit(
        [&]<class Real>(Particles<Real>& particles) {
            const auto factor = static_cast<Real>(1 / std::sqrt(snapshot.time));
            for (auto& v : particles.velocity) v = v * factor;
        },
        snapshot.particles);
    file.notes.emplace_back(
        "Velocities are divided by sqrt(a), from SWIFT's convention to GADGET's.");
}

/// GADGET-4 and AREPO give each type a class, and each class a Plummer-equivalent length.
void setSoftening(const Attributes& attributes, const std::string& word, ParticleFile& file) {
    const auto& counts = file.snapshot.countByType;
    std::uint64_t largestCount = 0;
    std::set<double> lengths;
    for (int type = 0; type < particleTypeCount; ++type) {
        const auto index = attributes.parameter(fmt::format("Softening{}OfPartType{}", word, type));
        const auto length =
            index ? attributes.parameter(fmt::format("SofteningComoving{}{}", word, *index))
                  : std::nullopt;
        if (counts[type] == 0 || !length || !std::isfinite(*length)) continue;
        lengths.insert(*length);
        if (counts[type] > largestCount) file.snapshot.softening = length;
        largestCount = std::max(largestCount, counts[type]);
    }
    if (lengths.size() < 2) return;
    file.notes.push_back(fmt::format(
        "The types' softenings range from {:g} to {:g}; that of the most numerous stands for all.",
        *lengths.begin(), *lengths.rbegin()));
}

ExternalPotentials readExternal(const hdf5::Group& own) {
    ExternalPotentials potentials;
    for (std::size_t n = 0; n < maxExternalPotentials && own.has(fmt::format("External{}", n));
         ++n) {
        const hdf5::Group group = own.openGroup(fmt::format("External{}", n));
        ExternalPotential& potential = potentials.emplace_back();
        potential.shape = group.textAttribute("Type");
        group.readAttribute("Parameters", potential.parameters);
        std::array<double, 3> centre{};
        group.readAttribute("Centre", centre);
        potential.centre = {centre[0], centre[1], centre[2]};
        potential.partOfModel = group.attribute<std::int32_t>("PartOfModel") != 0;
    }
    return potentials;
}

void interpretGadget(const Attributes& attributes, ParticleFile& file) {
    Snapshot& snapshot = file.snapshot;
    const bool ours = attributes.root().has("pmsim");
    const bool gadget4 = attributes.has("Parameters", "SofteningComovingClass0");
    file.format = ours ? "pmsim HDF5" : "GADGET HDF5";
    // Both GADGET-4 and AREPO give a box size even where gravity is not periodic.
    if (gadget4 ? attributes.has("Config", "PERIODIC")
                : !attributes.has("Config", "GRAVITY_NOT_PERIODIC")) {
        setBox(attributes, file);
    }
    snapshot.softening = attributes.number({"pmsim"}, "Softening");
    if (ours) snapshot.external = readExternal(attributes.root().openGroup("pmsim"));
    setSoftening(attributes, gadget4 ? "Class" : "Type", file);

    const auto length = attributes.parameter("UnitLength_in_cm");
    const auto mass = attributes.parameter("UnitMass_in_g");
    const auto velocity = attributes.parameter("UnitVelocity_in_cm_per_s");
    if (length && mass && velocity) {
        snapshot.units = Units::physical(*length, *mass, *velocity);
        const double g = ours ? attributes.number({"pmsim"}, "GravitationalConstant").value_or(0)
                              : attributes.parameter("GravityConstantInternal").value_or(0);
        if (g > 0) snapshot.units->gravitationalConstant = g;
    }

    const auto value = [&](const std::string& name) {
        return attributes.parameter(name).value_or(0);
    };
    const auto comoving = attributes.parameter("ComovingIntegrationOn");
    if (comoving ? *comoving != 0
                 : looksCosmological(value("Omega0"), value("BoxSize"), snapshot.time,
                                     value("Redshift"))) {
        snapshot.cosmology = {value("Omega0"), value("OmegaLambda"),
                              attributes.parameter("HubbleParam").value_or(1)};
        if (attributes.has("pmsim", "DarkEnergy")) {
            std::array<double, 2> w{};
            attributes.root().openGroup("pmsim").readAttribute("DarkEnergy", w);
            snapshot.cosmology->w0 = w[0];
            snapshot.cosmology->wa = w[1];
        }
        if (!snapshot.units) inferCosmologicalUnits(file);
    }
}

}  // namespace

void interpretHdf5(const hdf5::Group& root, ParticleFile& file) {
    const Attributes attributes(root);
    file.snapshot.time = attributes.number({"Header"}, "Time").value_or(0);
    file.snapshot.units.reset();
    if (attributes.has("Units", "Unit length in cgs (U_L)")) {
        interpretSwift(attributes, file);
    } else {
        interpretGadget(attributes, file);
    }
}

}  // namespace pmsim::gadget
