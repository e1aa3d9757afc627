"""Prints the reference orbits of tests/run/external_test.cpp. It needs galpy."""

import numpy as np
from galpy import potential
from galpy.orbit import Orbit

POTENTIALS = {
    "point_mass": potential.KeplerPotential(amp=1.5),
    "plummer": potential.PlummerPotential(amp=2, b=0.7),
    "hernquist": potential.HernquistPotential(amp=2 * 3, a=0.6),
    "nfw": potential.NFWPotential(amp=12 / (np.log(11) - 10 / 11), a=1.5),
    "miyamoto_nagai": potential.MiyamotoNagaiPotential(amp=2, a=0.8, b=0.2),
    "logarithmic": potential.LogarithmicHaloPotential(amp=1.1**2, core=0.3, q=0.8),
    "bar": potential.SoftenedNeedleBarPotential(
        amp=2, a=0.9, b=0.2, c=0.3, omegab=0.6, pa=np.radians(25)
    ),
}

for name, field in POTENTIALS.items():
    orbit = Orbit([1.2, 0.2, 0.9, 0.3, -0.25, 0])  # R, vR, vT, z, vz, phi
    orbit.integrate(np.linspace(0, 10, 1001), field, method="dop853_c")
    print(name, ", ".join(f"{value(10):.7f}" for value in (orbit.x, orbit.y, orbit.z)))
