"""Times one installed peer, in a process of its own so that it has the device to itself.

Usage: python peers.py NAME POSITIONS.npy

Positions lie in the unit cube. Prints the least milliseconds of a few calls, after one to warm up.
The mesh codes compute only the force, with one cell a particle, CIC and second-order differences
where they have that choice.
"""

import sys
import time
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Positions: TypeAlias = NDArray[np.float32]
Work = Callable[[], object]
SOFTENING = 1e-3


def side_of(positions: Positions) -> int:
    return round(len(positions) ** (1 / 3))


def lattice(side: int) -> Positions:
    return np.indices((side,) * 3, dtype=np.float32).reshape(3, -1).T / np.float32(side)


def compiled(function: Callable[[Any], object], argument: Positions) -> Work:
    import jax

    on_device = jax.device_put(argument)
    jitted = jax.jit(function)
    return lambda: jax.block_until_ready(jitted(on_device))


def discodj(positions: Positions) -> Work:
    from discodj.nbody.acc import calc_acc_PM

    side = side_of(positions)
    along, last = (
        2 * np.pi * side * f(side).astype(np.float32) for f in (np.fft.fftfreq, np.fft.rfftfreq)
    )
    waves = [along[:, None, None], along[None, :, None], last[None, None, :]]
    settings = {"boxsize": 1.0, "antialias": 0, "grad_order": 2, "lap_order": 0, "dtype_num": 32}
    return compiled(
        lambda psi: calc_acc_PM(psi, 3, side, side, None, waves, **settings),
        positions - lattice(side),
    )


def pmwd(positions: Positions) -> Work:
    from pmwd import Configuration, Particles, SimpleLCDM
    from pmwd.gravity import gravity

    side = side_of(positions)
    configuration = Configuration(1.0, (side,) * 3, mesh_shape=1)
    cosmology = SimpleLCDM(configuration)
    grid = Particles.gen_grid(configuration)
    displacement = ((positions - lattice(side) + 0.5) % 1 - 0.5) * side
    return compiled(
        lambda d: gravity(1.0, grid.replace(disp=d), cosmology, configuration), displacement
    )


def jaxpm(positions: Positions) -> Work:
    from jaxpm.pm import pm_forces

    shape = (side_of(positions),) * 3
    return compiled(
        lambda x: pm_forces(x, mesh_shape=shape), positions.reshape(*shape, 3) * shape[0]
    )


def pysco(positions: Positions) -> Work:
    import numba
    import pandas as pd
    import pysco as package

    sys.path.append(package.__path__[0])  # Its modules import each other by their bare names.
    from pysco import solver, utils

    settings = pd.Series(
        {
            "ncoarse": side_of(positions).bit_length() - 1,
            "npart": len(positions),
            "nthreads": numba.get_num_threads(),
            "theory": "newton",
            "mass_scheme": "CIC",
            "linear_newton_solver": "fft_7pt",
            "gradient_stencil_order": 3,
            "save_power_spectrum": "no",
            "Om_m": 0.31,
            "aexp": 1.0,
        }
    )
    ordered = utils.reorder_particles(positions)
    return lambda: solver.pm(ordered, settings)


def jzfmm(positions: Positions) -> Work:
    import jax.numpy as jnp
    from jzfmm import DirectSummationConfig
    from jzfmm.fmm import direct_summation
    from jztree.data import PosMass

    masses = jnp.ones(len(positions), jnp.float32)
    return compiled(
        lambda x: direct_summation(PosMass(pos=x, mass=masses), DirectSummationConfig()), positions
    )


def pytreegrav(positions: Positions) -> Work:
    from pytreegrav import Accel

    wide, ones = positions.astype(float), np.ones(len(positions))
    return lambda: Accel(wide, ones, 0 * ones, method="bruteforce", parallel=True)


def rebound(positions: Positions) -> Work:
    import rebound as package

    simulation = package.Simulation()
    simulation.integrator, simulation.softening, simulation.dt = "leapfrog", SOFTENING, 1e-9
    for x, y, z in positions.tolist():
        simulation.add(m=1, x=x, y=y, z=z)
    return lambda: simulation.steps(1)


MESH = {"gpu": [discodj, pmwd, jaxpm], "cpu": [pysco]}
DIRECT = {"gpu": [jzfmm], "cpu": [pytreegrav, rebound]}


def least_milliseconds(work: Work) -> float:
    work()
    times = []
    for _ in range(3):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return 1e3 * min(times)


if __name__ == "__main__":
    print(least_milliseconds(globals()[sys.argv[1]](np.load(sys.argv[2]))))
