"""Runs pmsim through its command line, and reads times from what it prints and writes."""

import csv
import os
import re
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import h5py
import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float32]
BOX = 6  # Of an .a.bin file.


@dataclass
class Program:
    build: Path
    device: str
    folder: Path
    ranks: int = 1

    def call(self, arguments: str) -> str:
        command = [str(self.build / "pmsim"), *arguments.split()]
        if self.ranks > 1:
            cores = f"slot:PE={len(os.sched_getaffinity(0)) // self.ranks}"
            command = ["mpirun", "-n", str(self.ranks), "--map-by", cores, *command]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            raise RuntimeError(f"pmsim {arguments}: {done.stderr}")
        return done.stdout

    def seconds(self, arguments: str) -> float:
        """Of a whole command, start-up included."""
        start = time.perf_counter()
        self.call(arguments)
        return time.perf_counter() - start

    def stepping(self, arguments: str) -> tuple[int, float]:
        """The steps of a run, and their mean milliseconds with sorts and diagnostics."""
        output = self.call(
            f"{arguments} --device {self.device} --snapshot-every none -o out --overwrite"
        )
        match = re.search(r"(\d+) steps to .*, (\S+) ms a step", output)
        assert match, output
        return int(match[1]), float(match[2])

    def step(self, arguments: str) -> float:
        return self.stepping(arguments)[1]

    def mean_stage(self, stage: str) -> float:
        """Over the timed steps of the last run."""
        with (self.folder / "out/timings.csv").open() as table:
            return float(np.mean([float(row[f"{stage}_ms"]) for row in csv.DictReader(table)]))

    def box_step(self, side: int, flags: str = "") -> float:
        """A step of the workload Box, in the second half of 40 from z = 49 to 0."""
        run = f"{box_flags(side)} --gradient-order 2 --power false --dt 0.0245 {flags}"
        early_steps, early = self.stepping(f"{run} --z-end {1 / 0.51 - 1}")
        steps, whole = self.stepping(run)
        return (steps * whole - early_steps * early) / (steps - early_steps)

    def model(self, name: str, count: int, ending: str = ".a.bin") -> str:
        file = f"{name}-{count}{ending}"
        if not (self.folder / file).exists():
            self.call(f"ic {name} -n {count} -o {file}")
        return file

    def read(self, file: str) -> tuple[Floats, Floats, Floats]:
        """The masses, positions and velocities in an .a.bin file, or of an HDF5 file's halo."""
        if file.endswith(".hdf5"):
            with h5py.File(self.folder / file) as snapshot:
                halo = snapshot["PartType1"]
                return halo["Masses"][:], halo["Coordinates"][:], halo["Velocities"][:]
        numbers = np.fromfile(self.folder / file, "<f4", offset=4)
        count = len(numbers) // 7
        return (
            numbers[:count],
            numbers[count : 4 * count].reshape(-1, 3),
            numbers[4 * count :].reshape(-1, 3),
        )

    def write(self, file: str, *arrays: NDArray[np.floating]) -> str:
        with (self.folder / file).open("wb") as out:
            np.int32(len(arrays[0])).tofile(out)
            for array in arrays:
                array.astype("<f4").tofile(out)
        return file

    def floor(self, side: int) -> float:
        program = self.build / f"floor_{self.device}"
        return float(subprocess.check_output([program, str(side)]))


def box_flags(side: int) -> str:
    return f"--model cosmological -n {side}^3 --box {side} --mesh {side} --green discrete"
