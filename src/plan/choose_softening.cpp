#include <algorithm>
#include <cmath>

#include "input/input.hpp"
#include "observe/bulk.hpp"
#include "particles/mass_range.hpp"
#include "plan/choose_gravity.hpp"
#include "plan/mesh_fit.hpp"

namespace pmsim {

/// Half the spacing is near the softening with the least force error in a Plummer sphere.
double softeningForSpacing(const Snapshot& snapshot) {
    // A halo's wide spacing must not blur the disc in it, but a razor-thin one sets no scale.
    const double spacing = typicalSpacing(snapshot);
    return roundedToTwoFigures(std::clamp(discScaleHeight(snapshot), spacing / 10, spacing) / 2);
}

Softening chooseSoftening(const Settings::Gravity& gravity, const Snapshot& snapshot,
                          const std::function<double()>& automatic) {
    const SofteningRequest request = gravity.softening.value_or(SofteningRequest{});
    TypeLengths lengths;
    std::optional<double> chosen;
    for (int type = 0; type < particleTypeCount; ++type) {
        if (snapshot.countByType[type] == 0) continue;
        if (const auto& given = request.ofType[type] ? request.ofType[type] : request.ofRest) {
            lengths[type] = given->value;
        } else if (snapshot.softening) {
            lengths[type] = snapshot.softening->length[type];
        } else {
            lengths[type] = chosen = chosen ? *chosen : automatic();
        }
    }
    Softening softening = Softening::from(lengths, snapshot.countByType).value();
    if (snapshot.softening) softening.kernel = snapshot.softening->kernel;
    if (snapshot.cosmology && !snapshot.isFullResolution)
        softening.kernel = SofteningKernel::Spline;
    softening.kernel = gravity.softeningKernel.value_or(softening.kernel);
    return softening;
}

void refuseCoincident(const Softening& softening, const Snapshot& snapshot) {
    if (leastPairSoftening(softening, snapshot) > 0) return;
    TypeSelection unsoftened{0};
    for (int type = 0; type < particleTypeCount; ++type)
        unsoftened.mask |= softening.length[type] == 0 ? 1U << type : 0;
    const auto pair = findCoincident(snapshot, unsoftened);
    if (!pair) return;
    throw InputError(
        "Particles {} and {} are at the same place, where gravity is infinite. "
        "Remove one, or give --softening.",
        pair->first + 1, pair->second + 1);
}

}  // namespace pmsim
