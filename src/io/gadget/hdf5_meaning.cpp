#include "io/gadget/hdf5_meaning.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <initializer_list>

#include "core/arithmetic.hpp"
#include "core/text.hpp"
#include "io/gadget/family.hpp"

namespace pmsim::gadget {
namespace {

using Names = std::initializer_list<std::string>;

class Attributes {
public:
    explicit Attributes(const hdf5::Group& root) : root_(root) {}

    [[nodiscard]] bool has(const std::string& group, const std::string& name) const {
        return root_.has(group) && root_.openGroup(group).hasAttribute(name);
    }

    /// The first of `names` that any of `groups` has.
    [[nodiscard]] std::optional<double> number(Names groups, Names names) const {
        for (const std::string& name : names) {
            for (const std::string& group : groups)
                if (has(group, name)) return root_.openGroup(group).attribute<double>(name);
        }
        return std::nullopt;
    }

    /// From wherever GADGET's relatives keep their parameters.
    [[nodiscard]] std::optional<double> parameter(Names names) const {
        return number({"Header", "Parameters", "Units"}, names);
    }

    /// The first of these options that the code was compiled with; empty if none.
    [[nodiscard]] std::string compiledWith(Names options) const {
        const auto* found = std::ranges::find_if(
            options, [&](const std::string& option) { return has("Config", option); });
        return found == options.end() ? "" : *found;
    }

    [[nodiscard]] const hdf5::Group& root() const { return root_; }

private:
    const hdf5::Group& root_;
};

void setBox(const Attributes& attributes, ParticleInput& file) {
    if (!attributes.has("Header", "BoxSize")) return;
    const auto sides = attributes.root().openGroup("Header").attributes<double>("BoxSize");
    if (sides.front() <= 0) return;
    file.oblongBox =
        std::ranges::adjacent_find(sides, std::not_equal_to{}) != sides.end()
            ? "BoxSize"
            : attributes.compiledWith({"LONG_X", "LONG_Y", "LONG_Z", "LONG_X_BITS", "LONG_Y_BITS",
                                       "LONG_Z_BITS", "GRAVITY_TALLBOX"});
    if (file.oblongBox.empty()) file.snapshot.box = sides.front();
}

std::optional<bool> asFlag(std::optional<double> number) {
    return number ? std::optional(*number != 0) : std::nullopt;
}

/// The comoving length, or outside cosmology the physical one, of dark matter and of the rest.
void setSwiftSoftening(const Attributes& attributes, ParticleInput& file) {
    const auto lengthOf = [&](std::string_view kind) {
        const auto comoving = attributes.number(
            {"GravityScheme"},
            {fmt::format("Comoving {} softening length (Plummer equivalent)  [internal units]",
                         kind)});
        return comoving > 0 && std::isfinite(comoving.value_or(0)) ? comoving : std::nullopt;
    };
    TypeLengths lengths;
    lengths.fill(lengthOf("baryon"));
    lengths[haloType] = lengths[discType] = lengthOf("DM");
    file.snapshot.softening = Softening::from(lengths, file.snapshot.countByType);
}

/// Its snapshots have a /Cosmology. Initial conditions have part of one, or only a redshift.
void stateSwiftCosmology(const Attributes& attributes, ParticleInput& file) {
    const auto number = [&](Names names) {
        return attributes.number({"Cosmology", "Header"}, names);
    };
    StatedCosmology& stated = file.stated;
    file.convention = ComovingConvention::Swift;
    stated.comoving = asFlag(number({"Cosmological run"}));
    if (stated.comoving == false) return;
    stated.redshift = number({"Redshift"});
    // Time is the universe's age in a snapshot, and SWIFT ignores it in initial conditions.
    if (const auto a = attributes.number({"Cosmology"}, {"Scale-factor"}); a && stated.comoving) {
        file.snapshot.time = *a;
    } else if (stated.redshift > 0) {
        file.snapshot.time = 1 / (1 + stated.redshift.value());
    }
    stated.omegaMatter = ifPositive(number({"Omega_m", "Omega0"}));
    if (const auto cold = number({"Omega_cdm"}); cold && !stated.omegaMatter)
        stated.omegaMatter = *cold + number({"Omega_b"}).value_or(0);
    stated.omegaLambda = number({"Omega_lambda", "OmegaLambda"});
    stated.hubble = ifPositive(number({"h", "HubbleParam"}));
    stated.w0 = number({"w_0"});
    stated.wa = number({"w_a"});
    stated.omegaRadiationAndNeutrinos =
        number({"Omega_r"}).value_or(0) + number({"Omega_nu_0"}).value_or(0);
}

void interpretSwift(const Attributes& attributes, ParticleInput& file) {
    file.format = "SWIFT HDF5";
    const auto unit = [&](const std::string& name) {
        return attributes.number({"Units"}, {name}).value_or(0);
    };
    const double length = unit("Unit length in cgs (U_L)");
    Units& units = file.snapshot.units.emplace(Units::physical(
        length, unit("Unit mass in cgs (U_M)"), length / unit("Unit time in cgs (U_t)")));

    // A run's G is in its internal units, which a snapshot's need not be.
    if (attributes.root().has("PhysicalConstants")) {
        if (const auto g = attributes.number({"PhysicalConstants/InternalUnits"}, {"newton_G"})) {
            const auto ratio = [&](const std::string& name) {
                return attributes.number({"InternalCodeUnits"}, {name}).value_or(unit(name)) /
                       unit(name);
            };
            units.gravitationalConstant = *g * std::pow(ratio("Unit length in cgs (U_L)"), 3) /
                                          ratio("Unit mass in cgs (U_M)") /
                                          square(ratio("Unit time in cgs (U_t)"));
        }
    }

    const std::string periodicKey = "InitialConditions:periodic";
    const bool periodic =
        attributes.has("Parameters", periodicKey)
            ? trimmed(attributes.root().openGroup("Parameters").textAttribute(periodicKey)) != "0"
            : attributes.number({"RuntimePars"}, {"PeriodicBoundariesOn"}) != 0;
    if (periodic) setBox(attributes, file);
    if (attributes.number({"Policy"}, {"external gravity"}) > 0)
        file.externalGravity = "/Policy/external gravity";
    if (const auto count = attributes.number({"Header"}, {"Dimension"}); count && *count != 3) {
        file.notes.push_back(
            fmt::format("The file has {:g} dimensions, but its gravity will have three.", *count));
    }
    setSwiftSoftening(attributes, file);
    stateSwiftCosmology(attributes, file);
}

/// GADGET-4 and AREPO give each type a class, and each class a Plummer-equivalent length. GIZMO
/// gives each type the support of its spline.
void setSoftening(const Attributes& attributes, const std::string& word, ParticleInput& file) {
    const std::string ofGizmo = "Fixed_ForceSoftening_Keplerian_Kernel_Extent";
    std::vector<double> supports;
    if (attributes.has("Header", ofGizmo))
        supports = attributes.root().openGroup("Header").attributes<double>(ofGizmo);
    TypeLengths lengths;
    for (int type = 0; type < particleTypeCount; ++type) {
        if (type < std::ssize(supports)) lengths[type] = supports[type] / splineSupport;
        if (const auto index =
                attributes.parameter({fmt::format("Softening{}OfPartType{}", word, type)})) {
            lengths[type] =
                attributes.parameter({fmt::format("SofteningComoving{}{}", word, *index)});
        }
        if (!std::isfinite(lengths[type].value_or(0))) lengths[type].reset();
    }
    file.snapshot.softening = Softening::from(lengths, file.snapshot.countByType);
}

void setUnits(const Attributes& attributes, ParticleInput& file) {
    const auto length = attributes.parameter({"UnitLength_in_cm", "UnitLength_In_CGS"});
    const auto mass = attributes.parameter({"UnitMass_in_g", "UnitMass_In_CGS"});
    const auto velocity = attributes.parameter({"UnitVelocity_in_cm_per_s", "UnitVelocity_In_CGS"});
    const auto g = ifPositive(attributes.number({"pmsim", "Header", "Parameters"},
                                                {"GravitationalConstant", "GravityConstantInternal",
                                                 "Gravitational_Constant_In_Code_Inits"}));
    if (!length || !mass || !velocity) return;
    Units& units = file.snapshot.units.emplace(Units::physical(*length, *mass, *velocity));
    units.gravitationalConstant = g.value_or(units.gravitationalConstant);
    // GIZMO has divided these by h already.
    if (!attributes.parameter({"UnitLength_in_cm"})) file.convention = ComovingConvention::WithoutH;
}

void stateCosmology(const Attributes& attributes, ParticleInput& file) {
    StatedCosmology& stated = file.stated;
    stated.comoving = asFlag(attributes.parameter({"ComovingIntegrationOn"}));
    stated.redshift = attributes.parameter({"Redshift"});
    stated.omegaMatter = ifPositive(attributes.parameter({"Omega0", "Omega_Matter"}));
    if (stated.omegaMatter)
        stated.omegaLambda = attributes.parameter({"OmegaLambda", "Omega_Lambda"});
    stated.hubble = ifPositive(attributes.parameter({"HubbleParam"}));
    stated.omegaRadiationAndNeutrinos =
        attributes.parameter({"Omega_Radiation", "OmegaRadiation"}).value_or(0);

    // GADGET-4 does without h if its Hubble is not 100 km/s/Mpc, in code units.
    const auto rate = ifPositive(attributes.parameter({"Hubble"}));
    const std::optional<Units>& units = file.snapshot.units;
    if (!rate || !units || stated.hubble.value_or(1) != 1) return;
    if (const double h = *rate / units->hubbleConstant(); std::abs(h - 1) > 1e-3) {
        stated.hubble = h;
        file.convention = ComovingConvention::WithoutH;
    }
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

void interpretOwnGroup(const hdf5::Group& own, ParticleInput& file) {
    file.format = "pmsim HDF5";
    if (own.hasAttribute("Softening")) {
        const std::vector<double> lengths = own.attributes<double>("Softening");
        Softening& softening = file.snapshot.softening.emplace(Softening::of(lengths.front()));
        if (lengths.size() > 1) own.readAttribute("Softening", softening.length);
        if (own.hasAttribute("Spline")) softening.kernel = SofteningKernel::Spline;
        file.snapshot.isFullResolution = own.hasAttribute("FullResolution");
    }
    file.snapshot.external = readExternal(own);
    file.stated.comoving = own.hasAttribute("DarkEnergy");
    if (file.stated.comoving == false) {
        file.stated.hubble.reset();
        return;
    }
    std::array<double, 2> w{};
    own.readAttribute("DarkEnergy", w);
    file.stated.w0 = w[0];
    file.stated.wa = w[1];
}

void interpretGadget(const Attributes& attributes, ParticleInput& file) {
    const bool gadget4 = attributes.has("Parameters", "SofteningComovingClass0");
    file.format = attributes.has("Header", "GIZMO_version") ? "GIZMO HDF5" : "GADGET HDF5";
    // Both GADGET-4 and AREPO give a box size even where gravity is not periodic.
    if (gadget4 ? attributes.has("Config", "PERIODIC")
                : !attributes.has("Config", "GRAVITY_NOT_PERIODIC")) {
        setBox(attributes, file);
    }
    file.externalGravity = attributes.compiledWith({"EXTERNALGRAVITY"});
    setSoftening(attributes, gadget4 ? "Class" : "Type", file);
    setUnits(attributes, file);
    stateCosmology(attributes, file);
    if (attributes.root().has("pmsim"))
        interpretOwnGroup(attributes.root().openGroup("pmsim"), file);
}

}  // namespace

bool isFromSwift(const hdf5::Group& root) {
    return Attributes(root).has("Units", "Unit length in cgs (U_L)");
}

void interpretHdf5(const hdf5::Group& root, ParticleInput& file) {
    const Attributes attributes(root);
    file.snapshot.time = attributes.number({"Header"}, {"Time"}).value_or(0);
    file.snapshot.units.reset();
    if (isFromSwift(root)) {
        interpretSwift(attributes, file);
    } else {
        interpretGadget(attributes, file);
    }
}

}  // namespace pmsim::gadget
