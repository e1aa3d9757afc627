"""Prints each particle type's count, mass and half-mass radius.

Usage: python read_with_h5py.py SNAPSHOT
"""

import sys

import h5py
import numpy as np


def main(path: str) -> None:
    with h5py.File(path) as snapshot:
        print(f"time {snapshot['Header'].attrs['Time']:g}")
        for name in filter(lambda name: name.startswith("PartType"), snapshot):
            masses = snapshot[name]["Masses"][:].astype(float)
            positions = snapshot[name]["Coordinates"][:]
            radii = np.linalg.norm(positions - np.median(positions, axis=0), axis=1)
            order = np.argsort(radii)
            half = radii[order][np.searchsorted(np.cumsum(masses[order]), masses.sum() / 2)]
            print(f"{name} count {len(masses)} mass {masses.sum():.6g} half-mass radius {half:.6g}")


if __name__ == "__main__":
    main(sys.argv[1])
