"""Adaptive gravity beside the fastest multipole codes, on the same particles, with their errors."""

import csv
import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path

import h5py
import numpy as np
from peers import Work, compiled, least_milliseconds
from program import BOX, Floats, Program

RECIPE = Path(__file__).parents[2] / "initial_conditions/milky-way.yaml"
SOFTENING = 0.05  # In kpc.
SAMPLE_SIZE = 400
PERCENTILES = (50, 90, 99)


@dataclass
class Result:
    """Milliseconds for pmsim's step or a peer's force, and the percentiles of the error."""

    work: str
    code: str
    time: float
    errors: list[float]


def gather(path: Path, name: str) -> Floats:
    with h5py.File(path) as snapshot:
        parts = [snapshot[key][name][:] for key in snapshot if key.startswith("Part")]
    return np.concatenate(parts).astype(np.float32)


def plummer_sum(targets: Floats, positions: Floats, masses: Floats, softening: float) -> Floats:
    """The exact accelerations, with G = 1."""
    columns = np.ascontiguousarray(positions.T)

    def pull_on(target: Floats) -> Floats:
        offsets = columns - target[:, None]
        squares = np.square(offsets).sum(axis=0) + softening**2
        return np.asarray((offsets * (masses / squares / np.sqrt(squares))).sum(1, dtype=float))

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return np.array(list(pool.map(pull_on, targets)))


def jzfmm(positions: Floats, masses: Floats, softening: float) -> Work:
    import jax
    from jzfmm import FMMConfig, PlummerKernel
    from jzfmm.fmm import fast_multipole_method
    from jztree.data import PosMass

    settings, on_device = FMMConfig(kernel=PlummerKernel(softening), p=4), jax.device_put(masses)
    if len(masses) > 10**7:  # The box needs a little more than its default room for nodes.
        room = 1.25 * settings.tree.alloc_fac_nodes
        settings = replace(settings, tree=replace(settings.tree, alloc_fac_nodes=room))
    return compiled(
        lambda x: fast_multipole_method(PosMass(pos=x, mass=on_device), settings).force(), positions
    )


def pyfalcon(positions: Floats, masses: Floats, softening: float) -> Work:
    from pyfalcon import gravity

    return lambda: gravity(positions, masses, softening, theta=0.4, kernel=0)[0]


def time_peer(
    program: Program, work: str, positions: Floats, masses: Floats, softening: float
) -> Iterator[Result]:
    peer = jzfmm if program.device == "gpu" else pyfalcon
    if not find_spec(peer.__name__):
        return
    force = peer(positions, masses, softening)
    sample = slice(0, None, len(masses) // SAMPLE_SIZE)
    exact = plummer_sum(positions[sample], positions, masses, softening)
    errors = np.linalg.norm(np.asarray(force())[sample] - exact, axis=1)
    relative = np.percentile(errors / np.linalg.norm(exact, axis=1), PERCENTILES)
    yield Result(work, peer.__name__, least_milliseconds(force), list(relative))


def time_ours(program: Program, work: str, flags: str, step_flags: str = "") -> Result:
    """falcON has one thread, and so on a CPU does pmsim."""
    program.call(f"check {flags} --device {program.device} --csv errors.csv --overwrite")
    with (program.folder / "errors.csv").open() as table:
        row = next(csv.DictReader(table))
    steps = "--steps 100" if program.device == "gpu" else "--steps 10 --threads 1"
    time = program.step(f"{flags} {steps} {step_flags}")
    return Result(work, "pmsim", time, [float(row[name]) for name in ("median", "90%", "99%")])


def milky_ways(program: Program) -> Iterator[Result]:
    (program.folder / "galaxy.yaml").write_text(RECIPE.read_text())
    for power in (5, 6, 7) if program.device == "gpu" else (6,):
        work, file = f"Milky Way 10^{power}", program.folder / "galaxy.hdf5"
        program.call(f"ic galaxy.yaml -n 1e{power} -o galaxy.hdf5 --overwrite")
        yield time_ours(program, work, f"-f galaxy.hdf5 --method pm --softening {SOFTENING}")
        yield from time_peer(
            program, work, gather(file, "Coordinates"), gather(file, "Masses"), SOFTENING
        )
    by_type = "--softening halo=300pc,disc=50pc,bulge=100pc"
    yield time_ours(program, f"{work}, three softenings", f"-f galaxy.hdf5 {by_type}")


def clustered_box(program: Program) -> Iterator[Result]:
    """64^3 particles in 32 Mpc/h at z = 0, repeated four times along each axis."""
    program.call(
        "--model cosmological -n 64^3 --box 32 --softening 0.0125 --snapshot-every 1 -o box "
        f"--overwrite --device {program.device}"
    )
    one = gather(max((program.folder / "box").glob("snapshot_*.hdf5")), "Coordinates") / 32
    shifts = np.indices((4, 4, 4), np.float32).reshape(3, -1).T
    positions = (shifts[:, None] + one).reshape(-1, 3) * (BOX / 4)
    masses: Floats = np.full(len(positions), 1 / len(positions), np.float32)
    file = program.write("box.a.bin", masses, positions, 0 * positions)
    softening = 0.0125 * BOX / 128
    flags = f"-f {file} --softening {softening} --softening-kernel spline"
    yield time_ours(program, "Clustered box", flags, "--dt 1e-6")
    yield from time_peer(program, "Clustered box", positions, masses, softening)


def shapes(count: int) -> Iterator[tuple[str, Floats, Floats]]:
    """Positions and masses of systems that nothing was tuned to."""
    random = np.random.default_rng(1)
    equal, root = np.ones(count), np.sqrt(0.98 * random.random((count, 1)))
    normal = random.normal(size=(count, 3))
    cusp = normal / np.linalg.norm(normal, axis=1, keepdims=True) * root / (1 - root)
    cube, centres = random.random((count, 3)), random.random((10**4, 3))
    yield "A uniform cube", cube, equal
    yield "A thin disc", normal * (1, 1, 1e-3), equal
    yield "A cusp", cusp, equal
    yield "A line", cube * (1, 0, 0), equal
    yield "10^4 clumps", centres[random.integers(10**4, size=count)] + 1e-3 * normal, equal
    yield "Masses that span 10^6", cusp, 10 ** (6 * random.random(count))


def all_shapes(program: Program) -> Iterator[Result]:
    for name, positions, masses in shapes(4 * 10**6 if program.device == "gpu" else 10**6):
        file = program.write("shape.a.bin", masses / masses.sum(), positions, 0 * positions)
        flags = f"-f {file} --boundary isolated --softening 1e-4"
        yield time_ours(program, name, flags, "--dt 1e-6")


def all_results(program: Program) -> Iterator[Result]:
    yield from milky_ways(program)
    if program.device == "gpu":
        yield from clustered_box(program)
    yield from all_shapes(program)
