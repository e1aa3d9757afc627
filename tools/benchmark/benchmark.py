"""Times pmsim through its command line, beside the installed peers and this machine's floors."""

import argparse
import os
import shutil
import tempfile
from pathlib import Path

import adaptive
import breadth
import workloads
from program import Program

PARTS = ["workloads", "breadth", "commands", "threads", "adaptive"]


def print_row(*cells: object) -> None:
    texts = (f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in cells)
    print("|", " | ".join(texts), "|", flush=True)


def print_heading(*names: str) -> None:
    print()
    print_row(*names)
    print_row(*["---"] * len(names))


def time_workloads(program: Program) -> list[workloads.Result]:
    print_heading("Workload", "ms a step", "Peers", "Speed-up", "Floor", "Over the floor")
    results = []
    for result in workloads.all_workloads(program):
        others = ", ".join(f"{name} {time:.3g}" for name, time in result.peers.items())
        speed_up = min(result.peers.values()) / result.ours if result.peers else ""
        over = result.ours / result.floor if result.floor else ""
        print_row(result.name, result.ours, others, speed_up, result.floor or "", over)
        results.append(result)
    return results


def time_breadth(program: Program) -> None:
    print_heading("Case", "ms a step", "Predicted", "Share of 0.05 ms + 3 times that")
    for name, time, predicted in breadth.all_cases(program):
        print_row(name, time, predicted, time / (0.05 + 3 * predicted))


def time_commands(program: Program) -> None:
    print_heading("Command", "Seconds for 2^21 particles", "For 2^24", "Ratio")
    small, large = (dict(breadth.all_commands(program, count)) for count in (1 << 21, 1 << 24))
    for name in small:
        print_row(name, small[name], large[name], large[name] / small[name])
    run = f"-f {program.model('exp-disc', 128**3)} --device {program.device} -o out --overwrite"
    print_row("the classic run", program.seconds(run), "", "")


def time_threads(program: Program) -> None:
    print_heading("Ranks", "Threads each", "Box 256, ms a step")
    cores = len(os.sched_getaffinity(0))
    shapes = [(1, 1), (1, cores)]
    if shutil.which("mpirun"):
        shapes += [(ranks, cores // ranks) for ranks in (2, 4) if ranks <= cores]
    for ranks, threads in shapes:
        on_cpu = Program(program.build, "cpu", program.folder, ranks)
        print_row(ranks, threads, on_cpu.box_step(256, f"--threads {threads}"))


def time_adaptive(program: Program) -> None:
    print_heading("Work", "Code", "ms", "Force error, %: median", "90th", "99th")
    for result in adaptive.all_results(program):
        print_row(result.work, result.code, result.time, *(100 * e for e in result.errors))


def plot(results: list[workloads.Result], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 1.2 + 0.3 * len(results)), layout="constrained")
    axes = figure.subplots()
    names = [result.name for result in results]
    axes.plot([result.ours for result in results], names, "o", label="pmsim")
    fastest = [min(result.peers.values(), default=float("nan")) for result in results]
    axes.plot(fastest, names, "s", label="fastest peer")
    axes.plot([result.floor or float("nan") for result in results], names, "k|", label="floor")
    axes.set(xscale="log", xlabel="milliseconds a step")
    axes.invert_yaxis()
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", choices=["cpu", "gpu"], default="cpu")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--build", type=Path, default=Path(__file__).parents[2] / "build")
    parser.add_argument("--plot", type=Path, help="a picture of the workloads to write")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        program = Program(options.build.resolve(), options.device, Path(folder))
        if "workloads" in options.only:
            results = time_workloads(program)
            if options.plot:
                plot(results, options.plot)
        for part, measure in zip(
            PARTS[1:], (time_breadth, time_commands, time_threads, time_adaptive), strict=True
        ):
            if part in options.only:
                measure(program)


if __name__ == "__main__":
    main()
