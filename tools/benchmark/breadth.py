"""Runs that nothing was tuned to, each against what the workload Box predicts for its size."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from program import BOX, Program, box_flags

SIDE = 128
COUNT = SIDE**3
REFERENCE_SIDE = {"gpu": 256, "cpu": 128}
EXTERNAL = (
    "external:\n- {type: nfw, mass: 1, scale_radius: 1, concentration: 10, centre: [3, 3, 3]}\n"
    "- {type: miyamoto_nagai, mass: 0.1, scale_length: 0.3, scale_height: 0.1, centre: [3, 3, 3]}\n"
)


@dataclass
class Case:
    name: str
    file: str
    flags: str = ""
    count: int = COUNT
    side: int = SIDE
    assignment: str = "cic"
    boundary: str = "periodic"


def uniform(program: Program, name: str, count: int, cells_a_step: float) -> str:
    random = np.random.default_rng(1)
    velocities = random.standard_normal((count, 3)) * (cells_a_step * BOX / SIDE / 0.01)
    return program.write(
        name, np.full(count, 1e-3 / count), random.random((count, 3)) * BOX, velocities
    )


def cases(program: Program) -> Iterator[Case]:
    disc = program.model("exp-disc", COUNT)
    masses, positions, velocities = program.read(disc)
    random = np.random.default_rng(1)
    yield Case("TSC", disc, assignment="tsc")
    yield Case("4th order", disc, "--gradient-order 4")
    yield Case("automatic step", disc, "--dt auto")
    yield Case("diagnostics every step", disc, "--diagnostics-every 1")
    for spread in (10, 1e8):
        scaled = masses * spread ** random.random(COUNT)
        file = program.write("unequal.a.bin", scaled / scaled.sum(), positions, velocities)
        yield Case(f"masses over a range of {spread:g}", file)
    order = random.permutation(COUNT)
    yield Case(
        "shuffled", program.write("shuffled.a.bin", masses, positions[order], velocities[order])
    )

    masses, positions, velocities = program.read(program.model("hernquist", COUNT, ".hdf5"))
    yield Case(
        "cuspy halo",
        program.write("cusp.a.bin", masses * 1e-3, positions * 0.01 + 3, velocities * 0.3),
    )
    for cells in (1, 10):
        yield Case(f"{cells} cells a step", uniform(program, "fast.a.bin", COUNT, cells))
    for side in (96, 200, 384):
        yield Case(f"mesh of {side}", disc, side=side)
    yield Case("64 particles a cell", uniform(program, "dense.a.bin", COUNT, 0.5), side=32)
    yield Case(
        "1 particle in 64 cells",
        uniform(program, "sparse.a.bin", 64**3, 0.1),
        count=64**3,
        side=256,
    )
    yield Case("1,000 particles", program.model("exp-disc", 1000), count=1000, side=32)
    yield Case("isolated", disc, boundary="isolated")
    yield Case("isolated, 256", disc, side=256, boundary="isolated")
    (program.folder / "external.yaml").write_text(EXTERNAL)
    yield Case("external potentials", disc, "-c external.yaml")


def all_cases(program: Program) -> Iterator[tuple[str, float, float]]:
    """The name, and the milliseconds a step that it takes and that Box predicts."""
    side = REFERENCE_SIDE[program.device]

    @cache
    def per_particle(assignment: str) -> float:
        whole = program.step(
            f"{box_flags(side)} --gradient-order 2 --assignment {assignment} --power false"
        )
        return (whole - program.mean_stage("solve")) / side**3

    @cache
    def per_cell(boundary: str) -> float:
        program.step(
            f"-f {program.model('exp-disc', 1000)} --mesh {side} "
            f"--boundary {boundary} --levels 1 --steps 10 --timings"
        )
        return program.mean_stage("solve") / side**3

    steps = 200 if program.device == "gpu" else 25
    for case in cases(program):
        time = program.step(
            f"-f {case.file} --mesh {case.side} --assignment {case.assignment} "
            f"--boundary {case.boundary} --levels 1 --steps {steps} {case.flags}"
        )
        yield (
            case.name,
            time,
            case.count * per_particle(case.assignment) + case.side**3 * per_cell(case.boundary),
        )


def all_commands(program: Program, count: int) -> Iterator[tuple[str, float]]:
    """The seconds that each whole command takes."""
    recipe = Path(__file__).parents[2] / "initial_conditions/milky-way.yaml"
    (program.folder / "galaxy.yaml").write_text(recipe.read_text())
    side = round(count ** (1 / 3))
    device = f"--device {program.device}"
    for name, command in {
        "ic, the classic disc": f"ic exp-disc -n {count} -o big.hdf5",
        "ic, Hernquist": f"ic hernquist -n {count} -o big.hdf5",
        "ic, cosmological": f"ic cosmological -n {side}^3 --box {side} {device} -o big.hdf5",
        "analyze, the spectrum": f"analyze big.hdf5 {device} -o big.csv",
        "ic, a galaxy": f"ic galaxy.yaml -n {count} -o big.hdf5",
        "convert, to GADGET": "convert big.hdf5 big.gadget",
        "render": "render big.hdf5",
        "analyze, profiles": "analyze big.hdf5 -o big.csv",
        "check": f"check -f big.hdf5 {device}",
    }.items():
        yield name, program.seconds(f"{command} --overwrite")
