"""Projects a snapshot's mass along z with yt, and prints its total in solar masses.

Usage: python project_with_yt.py SNAPSHOT PICTURE.png
"""

import sys

import h5py
import numpy as np
import yt


def load(path: str) -> yt.data_objects.static_output.Dataset:
    """An isolated snapshot has no box, so yt needs to be given one that holds its particles."""
    with h5py.File(path) as snapshot:
        if snapshot["Header"].attrs["BoxSize"] > 0:
            return yt.load(path)
        types = [snapshot[name] for name in snapshot if name.startswith("PartType")]
        reach = 1.1 * max(float(np.abs(group["Coordinates"][:]).max()) for group in types)
    return yt.load(path, bounding_box=[[-reach, reach]] * 3)


def main(path: str, picture: str) -> None:
    dataset = load(path)
    mass = ("all", "particle_mass")
    print(f"mass {float(dataset.all_data()[mass].to('Msun').sum()):.6g} Msun")
    plot = yt.ParticleProjectionPlot(dataset, "z", mass)
    plot.set_unit(mass, "Msun")
    plot.save(picture)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2])
