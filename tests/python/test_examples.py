"""Runs the Python examples on a small galaxy, and checks what they print against its model."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from matplotlib.image import imread

ROOT = Path(__file__).parents[2]
DISC_MASS = 2e10
SCALE_LENGTH = 3


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("examples") / "run"
    model = ROOT / "initial_conditions/stable-disc.yaml"
    flags = ["-n", "30000", "--mesh", "32", "--steps", "2", "--device", "cpu"]
    subprocess.run([ROOT / "build/pmsim", "--model", model, "-o", folder, *flags], check=True)
    return folder


def example(name, *arguments):
    command = [sys.executable, ROOT / "tools/python" / name, *arguments]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def is_drawn(picture):
    return len(np.unique(imread(picture))) > 20


def test_h5py_finds_the_half_mass_radius(run):
    words = example("read_with_h5py.py", run / "snapshot_0000.hdf5").split()
    assert int(words[words.index("count") + 1]) == 30000
    assert float(words[-1]) == pytest.approx(1.678 * SCALE_LENGTH, rel=0.02)


def test_yt_sees_all_the_mass(run):
    output = example("project_with_yt.py", run / "snapshot_0000.hdf5", run / "yt.png")
    assert float(output.split()[1]) == pytest.approx(DISC_MASS, rel=1e-4)
    assert is_drawn(run / "yt.png")


def test_pynbody_finds_the_exponential_profile(run):
    rows = example("profile_with_pynbody.py", run / "snapshot_0000.hdf5").splitlines()
    radius, density, rotation = np.loadtxt(rows, delimiter=",", skiprows=1)[1:-1].T
    expected = DISC_MASS / (2 * np.pi * SCALE_LENGTH**2) * np.exp(-radius / SCALE_LENGTH)
    assert density == pytest.approx(expected, rel=0.05)  # The bins are wide.
    assert all(rotation > 50)


def test_the_diagnostics_are_plotted(run):
    assert "pattern speed" in example("plot_diagnostics.py", run, run / "diagnostics.png")
    assert is_drawn(run / "diagnostics.png")
