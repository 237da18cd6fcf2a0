"""Times commands as whole processes, each from the same state of the machine."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .check import check_output
from .engines import Command, output_of
from .job import Job
from .tools import run


@dataclass(frozen=True, order=True)
class Timing:
    seconds: float
    engine: str
    setting: str


def load_into_cache(path: Path) -> None:
    with path.open("rb", buffering=0) as file:
        while file.read(1 << 20):
            pass


def time_once(job: Job, command: Command, folder: Path) -> float:
    (folder / output_of(job)).unlink(missing_ok=True)
    os.sync()  # or this run would pay for writing back the last one's output
    for path in (path for table in job.tables for path in table.paths(folder)):
        load_into_cache(path)
    if any(table.layout for table in job.tables):
        for path in filter(Path.is_file, folder.glob("_catalog_/**/*")):
            load_into_cache(path)
    start = time.perf_counter()
    run(command.words, folder, command.env)
    return time.perf_counter() - start


def time_job(job: Job, commands: Sequence[Command], folder: Path, repeats: int, check: bool) -> list[Timing]:
    """The best time of each command. They take turns, so that a slow spell of the machine hits them all."""
    best = [float("inf")] * len(commands)
    for repeat in range(repeats):
        for index, command in enumerate(commands):
            label = f"{command.engine} ({command.setting})"
            seconds = time_once(job, command, folder)
            best[index] = min(best[index], seconds)
            print(f"  {job.name}: {label} {seconds:.2f} s", file=sys.stderr, flush=True)
            if check and repeat == 0:
                check_output(job, folder, label)
    (folder / output_of(job)).unlink(missing_ok=True)
    return [Timing(seconds, command.engine, command.setting) for seconds, command in zip(best, commands)]
