"""Prints the surface density and mean rotation of one particle type, with pynbody.

Usage: python profile_with_pynbody.py SNAPSHOT [TYPE]    (by default 2, the disc)
"""

import sys

import h5py
import pynbody


def main(path: str, particle_type: int) -> None:
    # pynbody joins the types 1 to 3 into its family `dm`, but keeps their order.
    with h5py.File(path) as file:
        counts = file["Header"].attrs["NumPart_ThisFile"].astype(int)
    if counts[particle_type] == 0:
        sys.exit(f"{path} has no type {particle_type}. Give one of {counts.nonzero()[0]}.")
    first = counts[:particle_type].sum()
    snapshot = pynbody.load(path)
    snapshot.physical_units()
    particles = snapshot[first : first + counts[particle_type]]

    profile = pynbody.analysis.profile.Profile(particles, type="equaln", nbins=10)
    print("radius_kpc,surface_density_msun_kpc2,rotation_km_s")
    for row in zip(profile["rbins"], profile["density"], profile["vphi"], strict=True):
        print(",".join(f"{value:.5g}" for value in row))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]) if len(sys.argv) > 2 else 2)
