"""Plots a run's energy and, if it has them, its Lagrangian radii, harmonics and pattern speed.

Usage: python plot_diagnostics.py RUN_FOLDER PICTURE.png
"""

import sys
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

PANELS = {
    "energy": ["kinetic", "potential", "total"],
    "Lagrangian radii": ["r10", "r25", "r50", "r75", "r90"],
    "Fourier amplitudes": ["a1", "a2", "a3", "a4"],
    "pattern speed": ["pattern_speed"],
}
WEAKEST_BAR = 0.05


def main(folder: Path, picture: str) -> None:
    table = np.genfromtxt(folder / "diagnostics.csv", delimiter=",", names=True, ndmin=1)
    names = table.dtype.names or ()
    panels = {title: columns for title, columns in PANELS.items() if columns[0] in names}
    if "pattern_speed" in names:  # Without a bar it is only noise.
        table["pattern_speed"][table["a2"] < WEAKEST_BAR] = np.nan

    figure = Figure(figsize=(7, 2.4 * len(panels)), layout="constrained")
    grid = figure.subplots(len(panels), sharex=True, squeeze=False)
    for (axes,), (title, columns) in zip(grid, panels.items(), strict=True):
        for column in columns:
            axes.plot(table["time"], table[column], label=column)
        axes.set_ylabel(title)
        axes.legend(fontsize="small")
    figure.supxlabel("time")
    figure.savefig(picture)
    print(f"Plotted {', '.join(panels)}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
