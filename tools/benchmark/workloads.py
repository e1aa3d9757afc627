"""The headline workloads, each beside the peers that are installed and the hardware's floor."""

import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from importlib.util import find_spec

import numpy as np
import peers
from program import BOX, Program, box_flags


@dataclass
class Result:
    """Times are milliseconds a step."""

    name: str
    ours: float
    peers: dict[str, float]
    floor: float | None = None


def time_peers(
    program: Program, candidates: Sequence[Callable[..., object]], positions: peers.Positions
) -> dict[str, float]:
    file = program.folder / "positions.npy"
    np.save(file, np.minimum(positions, np.float32(1 - 1e-7)))
    times = {}
    for name in filter(find_spec, (peer.__name__ for peer in candidates)):
        done = subprocess.run(
            [sys.executable, peers.__file__, name, file],
            capture_output=True,
            text=True,
            check=False,
        )
        if done.returncode == 0:
            times[name] = float(done.stdout.split()[-1])
        else:
            print(f"{name} failed: {done.stderr[-300:]}", file=sys.stderr)
    return times


def nvidia_sample(count: int) -> dict[str, float]:
    if not shutil.which("nbody"):
        return {}
    output = subprocess.check_output(["nbody", "-benchmark", f"-numbodies={count}"], text=True)
    rate = re.search(r"(\S+) billion interactions", output)
    return {"nbody": count**2 / float(rate[1]) / 1e6} if rate else {}


def discs(program: Program) -> Iterator[Result]:
    for side in (128, 256) if program.device == "gpu" else (128,):
        file = program.model("exp-disc", side**3)
        floor = program.floor(side)
        yield Result(f"Disc {side}, NGP", program.step(f"-f {file} --assignment ngp"), {}, floor)
        others = (
            time_peers(program, peers.MESH[program.device], program.read(file)[1] / BOX)
            if side == 128
            else {}
        )
        yield Result(f"Disc {side}, CIC", program.step(f"-f {file}"), others, floor)


def boxes(program: Program) -> Iterator[Result]:
    for side in (128, 256, 512) if program.device == "gpu" else (128, 256):
        program.call(
            f"{box_flags(side)} --steps 10 --redshifts 0 --power false "
            f"--device {program.device} -o box --overwrite"
        )
        positions = program.read("box/snapshot_0001.hdf5")[1] / side
        shutil.rmtree(program.folder / "box")
        others = time_peers(program, peers.MESH[program.device], positions)
        yield Result(f"Box {side}", program.box_step(side), others, program.floor(side))


def direct_sums(program: Program) -> Iterator[Result]:
    on_gpu = program.device == "gpu"
    for count, steps in (
        [(1 << 20, 5), (102_400, 100), (16_384, 1000)] if on_gpu else [(16_384, 50)]
    ):
        file = program.model("plummer", count, ".hdf5")
        masses, positions, velocities = program.read(file)
        in_cube = np.clip(positions / 1e4 + 0.5, 0, 1)
        others = time_peers(program, peers.DIRECT[program.device], in_cube) | (
            nvidia_sample(count) if on_gpu else {}
        )
        run = f"--method direct --steps {steps}"
        yield Result(f"Direct {count}", program.step(f"-f {file} {run}"), others)
        if not on_gpu:
            yield Result(
                f"Direct {count}, double",
                program.step(f"-f {file} {run} --precision double"),
                others,
            )
        elif count == 1 << 20:
            program.write(
                "unequal.a.bin",
                masses * np.random.default_rng(1).uniform(0.5, 1.5, count),
                positions,
                velocities,
            )
            yield Result(
                f"Direct {count}, unequal", program.step(f"-f unequal.a.bin {run}"), others
            )


def all_workloads(program: Program) -> Iterator[Result]:
    for group in (discs, boxes, direct_sums):
        yield from group(program)
