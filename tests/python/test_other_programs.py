"""Files that NumPy, h5py and pynbody really write or read."""

import subprocess
from pathlib import Path

import h5py
import numpy as np
import pynbody
import pytest

PROGRAM = Path(__file__).parents[2] / "build/pmsim"
TABLE = np.c_[np.full(40_000, 1 / 40_000), np.random.default_rng(1).normal(size=(40_000, 6))]


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def pmsim(command):
    subprocess.run([PROGRAM, *command.split()], check=True)


def as_read(name):
    pmsim(f"convert {name} read.hdf5")
    with h5py.File("read.hdf5") as file:
        group = file["PartType1"]
        return np.c_[group["Masses"], group["Coordinates"], group["Velocities"]]


@pytest.mark.parametrize(
    "array",
    [
        TABLE,
        np.asfortranarray(TABLE),
        TABLE.T,
        np.array(list(TABLE.T)),
        np.c_[np.arange(len(TABLE)), TABLE].astype(">f8"),
        np.rec.fromarrays(TABLE.T[::-1], names="vz,vy,vx,z,y,x,mass"),
        np.array(
            [("a", row[0], row[1:4], row[4:]) for row in TABLE],
            np.dtype([("name", "U3"), ("m", "f8"), ("pos", "f8", 3), ("v", "f8", 3)], align=True),
        ),
    ],
)
def test_each_layout_of_npy_gives_the_same_particles(array):
    np.save("table.npy", array)
    assert np.array_equal(as_read("table.npy"), TABLE)


def test_equal_masses_that_a_filter_shrinks_to_nothing_are_read():
    with h5py.File("lossy.hdf5", "w") as file:
        file.create_group("Header").attrs["NumPart_ThisFile"] = [0, len(TABLE)]
        file["PartType1/Coordinates"], file["PartType1/Velocities"] = TABLE[:, 1:4], TABLE[:, 4:]
        masses = np.full(len(TABLE), 0.5)
        file.create_dataset("PartType1/Masses", data=masses, chunks=masses.shape, scaleoffset=5)
    assert np.array_equal(as_read("lossy.hdf5")[:, 0], masses)


def test_pynbody_makes_comoving_gravity_physical():
    flags = "--z-end 1 --steps 2 --redshifts 1 --fields potential,acceleration --device cpu"
    pmsim(f"--model cosmological -n 8^3 --box 50 {flags} -o run")
    snapshot = pynbody.load("run/snapshot_0001.hdf5")
    with h5py.File("run/snapshot_0001.hdf5") as file:
        potential = file["PartType1/Potential"][:]
        acceleration = file["PartType1/Acceleration"][:]
    # They are stored as G M / x and G M / x^2, and distances are a x, with a = 0.5.
    assert np.allclose(snapshot["phi"].in_units("km^2 s^-2"), 2 * potential, rtol=1e-5)
    physical = snapshot["Acceleration"].in_units("km^2 s^-2 Mpc^-1")
    assert np.allclose(physical, 4 * 0.677 * acceleration, rtol=1e-5)
