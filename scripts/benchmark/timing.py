"""Times commands as whole processes, each from the same state of the machine."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from .check import Checker
from .engines import Command, DuckDb, UsqlMpi, output_of
from .job import Job
from .tools import measure


class Checking(Enum):
    ALL = "all"
    OURS = "ours"
    NONE = "none"


@dataclass(frozen=True, order=True)
class Timing:
    seconds: float
    engine: str
    setting: str
    peak: int  # bytes. For usql-mpi, those of its largest rank times the ranks, which is at least their sum


def load_into_cache(path: Path) -> None:
    with path.open("rb", buffering=0) as file:
        while file.read(1 << 20):
            pass


def time_once(job: Job, command: Command, folder: Path) -> Timing:
    (folder / output_of(job)).unlink(missing_ok=True)
    os.sync()  # or this run would pay for writing back the last one's output
    for path in (path for table in job.tables for path in table.paths(folder)):
        load_into_cache(path)
    if any(table.layout for table in job.tables):
        for path in filter(Path.is_file, folder.glob("_catalog_/**/*")):
            load_into_cache(path)
    outcome = measure(command.words, folder, command.env)
    return Timing(outcome.seconds, command.engine, command.setting, outcome.peak * command.processes)


def time_job(
    job: Job, commands: Sequence[Command], folder: Path, repeats: int, check: Checking
) -> list[Timing]:
    """The best run of each command. They take turns, so that a slow spell of the machine hits them all."""
    runs: list[list[Timing]] = [[] for _ in commands]
    checker = Checker(job, folder)
    for repeat in range(repeats):
        for timings, command in zip(runs, commands):
            label = f"{command.engine} ({command.setting})"
            timings.append(time_once(job, command, folder))
            print(f"  {job.name}: {label} {timings[-1].seconds:.2f} s", file=sys.stderr, flush=True)
            if repeat > 0 or check is Checking.NONE:
                continue
            if command.engine == DuckDb.name:
                checker.take_expected()
            elif check is Checking.ALL or command.engine == UsqlMpi.name:
                checker.take_output(label)
    checker.check()
    (folder / output_of(job)).unlink(missing_ok=True)
    return [min(timings) for timings in runs]
