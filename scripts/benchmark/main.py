"""Time usql-mpi, the DuckDB CLI and Polars on the same cores, file in and file out.

Times are those of whole processes, with the input in the page cache: the best of several runs and, for a
peer, of its settings. Each job's scripts are left in the data folder, to be run or profiled by hand.
"""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from . import capped, chart, csharp, datax, limits, results, second, stored, tables
from .engines import POLARS_SETTINGS, DuckDb, Engine, Polars, Spark, UsqlMpi
from .job import Job
from .jobs import GROUPS, JOBS, START_UP
from .results import Result, print_table
from .timing import Checking, Timing, time_job
from .tools import CACHE, BenchError

CROWD = 8  # ranks for each core in the oversubscribed runs


def some_of(names: Sequence[str], groups: Mapping[str, Sequence[str]]) -> Callable[[str], list[str]]:
    sets = {**groups, "all": names, "none": []}

    def parse(text: str) -> list[str]:
        chosen = [name for word in text.split(",") for name in sets.get(word, [word])]
        if not set(chosen) <= set(names):
            raise argparse.ArgumentTypeError(f"choose from {', '.join([*names, *sets])}")
        return chosen

    return parse


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be 1 or more")
    return int(text)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog="\n\n".join(
            f"{name} jobs:" + "".join(f"\n  {job.name:18}{job.about}" for job in group)
            for name, group in {
                **GROUPS,
                "csharp": [pair.jobs()[0] for pair in csharp.PAIRS],
                "datax": [flow.job() for flow in datax.FLOWS],
            }.items()
        ),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    groups = {name: [job.name for job in group] for name, group in GROUPS.items()}
    groups["csharp"] = [pair.name for pair in csharp.PAIRS]
    groups["datax"] = [flow.name for flow in datax.FLOWS]
    groups["limits"] = list(limits.JOBS)
    jobs = some_of([name for group in groups.values() for name in group], groups)
    engines = some_of([UsqlMpi.name, DuckDb.name, Polars.name, Spark.name], {})
    program = Path(__file__).resolve().parents[2] / "build" / "usql-mpi"
    add = parser.add_argument
    add("--jobs", type=jobs, default="all", help="a comma list of jobs and groups (default: all)")
    add(
        "--engines",
        type=engines,
        default="usql-mpi,duckdb,polars",
        help="a comma list of these (the default) and spark: %(default)s",
    )
    add(
        "--scaling", type=jobs, default="scan,join", help="jobs to run at other rank counts too (%(default)s)"
    )
    names = [job.name for job in capped.CAPPED]
    add(
        "--capped",
        type=some_of(names, {}),
        default="none",
        help=f"jobs to run under a memory cap: all, {', '.join(names)} (%(default)s)",
    )
    add(
        "--polars",
        type=some_of(POLARS_SETTINGS, {}),
        default="all",
        help="its engines to try: streaming, in-memory (all)",
    )
    add("--ranks", type=positive, default=2, help="ranks, threads of the peers, and cores (%(default)s)")
    add("--repeats", type=positive, default=3, help="runs of each command (%(default)s)")
    add("--scale", type=float, default=1, help="size of the data; 1 is over 1 GB for each job (%(default)s)")
    add("--second", action="store_true", help="use the second data set, and compare with the first's results")
    add("--data", type=Path, default=CACHE / "bench", help="where the data is kept (%(default)s)")
    add("--engine", type=Path, default=program, help="the usql-mpi to time (build/usql-mpi)")
    add("--check", type=Checking, default="all", help="whose results to check: all, ours or none (all)")
    add("--chart", type=Path, help="draw the latest result of every job in this SVG file")
    return parser.parse_args()


def ratio(a: float, b: float) -> str:
    """A tiny job, less start-up, can seem to take no time."""
    return f"{a / b:.2f}x" if min(a, b) > 0 else "-"


class Bench:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.first_folder: Path = options.data.resolve() / f"scale-{options.scale:g}"
        self.folder = self.first_folder / "second" if options.second else self.first_folder
        self.ours = UsqlMpi(options.engine.resolve(), options.ranks)
        known: list[Engine] = [
            self.ours,
            DuckDb(options.ranks),
            Polars(options.ranks, options.polars),
            Spark(options.ranks),
        ]
        self.engines = [engine for engine in known if engine.name in options.engines]
        self.groups = {
            name: [second.vary(job) if options.second else job for job in group if job.name in options.jobs]
            for name, group in GROUPS.items()
        }
        self.jobs = [job for group in self.groups.values() for job in group]
        self.pairs = [
            pair for pair in csharp.PAIRS if pair.name in options.jobs and self.ours in self.engines
        ]
        self.capped = [job for job in capped.CAPPED if job.name in options.capped]

    def prepare(self) -> None:
        if self.ours in self.engines and not self.ours.program.is_file():
            raise BenchError(f"there is no {self.ours.program}: build it with scripts/demo, or pass --engine")
        (self.folder / "out").mkdir(parents=True, exist_ok=True)
        limited = [job for name, job in limits.JOBS.items() if name in self.options.jobs]
        for job in [*self.jobs, *self.capped, *limited, *(pair.jobs()[0] for pair in self.pairs)]:
            for table in job.tables:
                tables.ensure(table, self.options.scale, self.folder)
                if table.layout and self.ours in self.engines:
                    stored.load(self.ours, table, self.folder)
            self.ours.commands(job, self.folder)  # writes the U-SQL script, whichever engines run
        cores = sorted(os.sched_getaffinity(0))[: self.options.ranks]
        os.sched_setaffinity(0, cores)  # every engine inherits this
        for engine in self.engines:
            print(engine.version())
        print(f"{len(cores)} cores, best of {self.options.repeats}, in seconds; data in {self.folder}")
        print(f"Results checked: {self.options.check.value}")

    def time(self, job: Job, engines: Sequence[Engine]) -> list[Timing]:
        commands = [command for engine in engines for command in engine.commands(job, self.folder)]
        return time_job(job, commands, self.folder, self.options.repeats, self.options.check)

    def compare(self, group: str, jobs: Sequence[Job]) -> None:
        measured = []
        for job in jobs:
            timings = self.time(job, self.engines)
            best = [min(t for t in timings if t.engine == engine.name) for engine in self.engines]
            size = sum(path.stat().st_size for table in job.tables for path in table.paths(self.folder))
            measured.append(Result(job.name, group, size, best))
            if {UsqlMpi.name, DuckDb.name, Polars.name} == set(self.options.engines):
                results.save(self.folder, measured[-1])
        print_table(results.table(measured, results.load(self.first_folder) if self.options.second else {}))

    def scale(self, jobs: Sequence[Job]) -> None:
        """Times one rank, one for each core, and many more than there are cores."""
        counts = [1, self.ours.ranks, self.ours.ranks * CROWD]
        engines = [UsqlMpi(self.ours.program, count) for count in counts]
        one, usual, crowd = names = [f"-n {count}" for count in counts]
        idle = [timing.seconds for timing in self.time(START_UP, engines)]
        rows = [
            ["job", *names, f"{one} / {usual}", "less start-up", f"{crowd} / {usual}, less start-up"],
            [START_UP.name, *(f"{seconds:.2f} s" for seconds in idle), "-", "-", "-"],
        ]
        for job in jobs:
            whole = [timing.seconds for timing in self.time(job, engines)]
            net = [seconds - start_up for seconds, start_up in zip(whole, idle)]
            ratios = [ratio(whole[0], whole[1]), ratio(net[0], net[1]), ratio(net[2], net[1])]
            rows.append([job.name, *(f"{seconds:.2f} s" for seconds in whole), *ratios])
        print_table(rows)

    def run(self) -> None:
        self.prepare()
        for name, jobs in self.groups.items():
            if self.engines and jobs:
                self.compare(name, jobs)
        if self.ours in self.engines and all(job in self.jobs for job in GROUPS["tables"]):
            print_table(stored.lookups(self.ours, self.folder))
        if self.pairs and not csharp.can_run(self.ours):
            print("\nThe csharp jobs are left out: usql-mpi was built without a .NET SDK.")
        elif self.pairs:
            repeats, scale = self.options.repeats, self.options.scale
            rows = [csharp.time_pair(pair, self.ours, self.folder, repeats, scale) for pair in self.pairs]
            print_table([csharp.HEADINGS, *rows])
        if self.ours in self.engines and (flows := [f for f in datax.FLOWS if f.name in self.options.jobs]):
            tables.ensure(datax.TELEMETRY, self.options.scale, self.folder)
            print_table(
                datax.compare(flows, self.ours, self.folder, self.options.repeats, self.options.check)
            )
        if "fused-loop" in self.options.jobs:
            print_table(limits.fused_loop(self.ours, self.folder, self.options.repeats))
        if "start-up" in self.options.jobs:
            print_table(limits.start_up(self.ours, self.folder))
        scaled = [job for job in self.jobs if job.name in self.options.scaling]
        if scaled and self.ours in self.engines:
            self.scale(scaled)
        if self.capped:
            with_duckdb = DuckDb.name in self.options.engines
            rows = [capped.time_capped(job, self.ours, self.folder, with_duckdb) for job in self.capped]
            print_table([capped.HEADINGS, *rows])
        if self.options.chart:
            saved = results.load(self.folder)
            self.options.chart.write_text(chart.draw([saved[job.name] for job in JOBS if job.name in saved]))


def main() -> int:
    try:
        Bench(parse_options()).run()
    except (BenchError, OSError) as error:
        print(f"bench: error: {error}", file=sys.stderr)
        return 1
    return 0
