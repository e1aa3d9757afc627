"""A Milky Way on nested meshes, beside a tree code on the same particles, with their errors."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path

import h5py
import numpy as np
from peers import Work, compiled, least_milliseconds
from program import Floats, Program

RECIPE = Path(__file__).parents[2] / "initial_conditions/milky-way.yaml"
SOFTENING = 0.05  # In kpc.
SAMPLE_SIZE = 400


def gather(snapshot: h5py.File, name: str) -> Floats:
    return np.concatenate([snapshot[key][name][:] for key in snapshot if key.startswith("Part")])


def plummer_sum(targets: Floats, positions: Floats, masses: Floats) -> Floats:
    """The exact accelerations, with G = 1."""

    def pull_on(target: Floats) -> Floats:
        offsets = positions.T - target[:, None]
        squares = np.square(offsets).sum(axis=0) + SOFTENING**2
        return np.asarray((offsets * (masses / squares / np.sqrt(squares))).sum(1, dtype=float))

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return np.array(list(pool.map(pull_on, targets)))


def median_error(computed: Floats, exact: Floats) -> float:
    errors = np.linalg.norm(computed - exact, axis=1) / np.linalg.norm(exact, axis=1)
    return float(np.median(errors))


def jzfmm(positions: Floats, masses: Floats) -> Work:
    import jax
    from jzfmm import FMMConfig, PlummerKernel
    from jzfmm.fmm import fast_multipole_method
    from jztree.data import PosMass

    settings, on_device = FMMConfig(kernel=PlummerKernel(SOFTENING)), jax.device_put(masses)
    return compiled(
        lambda x: fast_multipole_method(PosMass(pos=x, mass=on_device), settings).force(), positions
    )


def pytreegrav(positions: Floats, masses: Floats, sample: slice) -> tuple[Work, Floats]:
    """Its kernel is a spline, so it has its own exact sum."""
    from pytreegrav import Accel, AccelTarget

    wide, weights = positions.astype(float), masses.astype(float)
    radii = np.full(len(masses), 2.8 * SOFTENING)
    exact = AccelTarget(wide[sample], wide, weights, radii[sample], radii, method="bruteforce")
    return lambda: Accel(wide, weights, radii, method="tree", parallel=True), exact


def all_codes(program: Program) -> Iterator[tuple[str, float, float]]:
    """The name, the milliseconds for pmsim's step or a peer's force, and the median error."""
    count, steps = (10**7, 200) if program.device == "gpu" else (10**6, 24)
    (program.folder / "galaxy.yaml").write_text(RECIPE.read_text())
    program.call(f"ic galaxy.yaml -n {count} -o galaxy.hdf5")
    run = f"-f galaxy.hdf5 --softening {SOFTENING}"
    program.call(f"{run} --device {program.device} --steps 0 --fields acceleration -o forces")
    with h5py.File(program.folder / "forces/snapshot_0000.hdf5") as snapshot:
        positions, masses, ours = (
            gather(snapshot, name) for name in ("Coordinates", "Masses", "Acceleration")
        )
        ours /= snapshot["pmsim"].attrs["GravitationalConstant"]
    sample = slice(0, None, count // SAMPLE_SIZE)
    exact = plummer_sum(positions[sample], np.asfortranarray(positions), masses)
    yield "pmsim", program.step(f"{run} --steps {steps}"), median_error(ours[sample], exact)

    name = "jzfmm" if program.device == "gpu" else "pytreegrav"
    if not find_spec(name):
        return
    if name == "jzfmm":
        work = jzfmm(positions, masses)
    else:
        work, exact = pytreegrav(positions, masses, sample)
    yield name, least_milliseconds(work), median_error(np.asarray(work())[sample], exact)
