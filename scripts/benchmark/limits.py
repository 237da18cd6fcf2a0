"""Times usql-mpi beside what no engine could beat: a hand-fused loop, and an empty MPI program."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from .engines import MPI_ENV, Command, UsqlMpi, output_of
from .job import Job
from .query_jobs import SCAN
from .results import Rows
from .tables import LINEITEM
from .timing import Checking, time_job
from .tools import run

HERE = Path(__file__).resolve().parent
TEN_ROWS = replace(SCAN, name="ten-rows", tables=[replace(LINEITEM, rows=10, stem="lineitem-ten")])
JOBS = {"fused-loop": SCAN, "start-up": TEN_ROWS}
SHORT_REPEATS = 20  # runs of a command that takes a moment
OUR_MPI_SETTINGS = {"OMPI_MCA_pml": "ob1", "OMPI_MCA_mpi_yield_when_idle": "0"}  # as in cluster/cluster.c


def build(name: str, folder: Path) -> str:
    flags = ["-O3", "-march=native", "-D_GNU_SOURCE", f"-I{HERE.parents[1] / 'src'}"]
    run(["mpicc", *flags, "-Wl,--as-needed", str(HERE / f"{name}.c"), "-o", str(folder / name)])
    return str(folder / name)


def best_seconds(
    job: Job, commands: list[Command], folder: Path, repeats: int, check: Checking
) -> list[float]:
    return [timing.seconds for timing in time_job(job, commands, folder, repeats, check)]


def fused_loop(ours: UsqlMpi, folder: Path, repeats: int) -> Rows:
    program = build("fused_scan", folder)
    rows = [["scan", "pread", "fused loop", "usql-mpi", "loop, of pread's speed", "usql-mpi, of the loop's"]]
    for engine in [UsqlMpi(ours.program, 1, has_launcher=False), ours]:
        cores, words = f"-n {engine.ranks}", [program, LINEITEM.file, str(engine.ranks)]
        commands = [Command("loop", cores, [*words, output_of(SCAN)]), *engine.commands(SCAN, folder)]
        loop, whole = best_seconds(SCAN, commands, folder, repeats, Checking.ALL)
        [read] = best_seconds(SCAN, [Command("pread", cores, words)], folder, repeats, Checking.NONE)
        label = f"mpirun -n {engine.ranks}" if engine.has_launcher else "one core, no launcher"
        seconds = [f"{value:.3f}" for value in (read, loop, whole)]
        rows.append([label, *seconds, f"{read / loop:.0%}", f"{loop / whole:.0%}"])
    return rows


def start_up(ours: UsqlMpi, folder: Path) -> Rows:
    words = [*ours.launcher(), build("empty_mpi", folder)]
    commands = [
        Command("empty program", f"-n {ours.ranks}", words, {**MPI_ENV, **OUR_MPI_SETTINGS}),
        *ours.commands(TEN_ROWS, folder),
        *UsqlMpi(ours.program, 1, has_launcher=False).commands(TEN_ROWS, folder),
    ]
    empty, launched, alone = best_seconds(TEN_ROWS, commands, folder, SHORT_REPEATS, Checking.NONE)
    return [
        [f"empty program, -n {ours.ranks}", f"ten rows, -n {ours.ranks}", "ratio", "ten rows, no launcher"],
        [
            f"{empty * 1e3:.0f} ms",
            f"{launched * 1e3:.0f} ms",
            f"{launched / empty:.2f}x",
            f"{alone * 1e3:.0f} ms",
        ],
    ]
