"""Turns a job into scripts and commands for each engine. All paths are relative to the data folder."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from textwrap import dedent

from .jobs import Job
from .tables import Table
from .tools import duckdb, polars_python, run

MPI_ENV = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    # Open MPI has one slot for each physical core, and the peers may use hardware threads too.
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
}


@dataclass(frozen=True)
class Command:
    """One way to run a job. An engine's time is that of its fastest way."""

    engine: str
    setting: str
    words: Sequence[str]
    env: Mapping[str, str] = field(default_factory=dict)


def output_of(job: Job) -> str:
    return f"out/{job.name}.csv"


def write_script(path: Path, parts: Sequence[str]) -> str:
    path.write_text("".join(dedent(part).strip() + "\n" for part in parts))
    return path.name


def usql_extract(table: Table) -> str:
    schema = ", ".join(f"{name} {kind.usql}" for name, kind, _ in table.columns)
    return f'@{table.name} =\n    EXTRACT {schema}\n    FROM "/{table.file}" USING Extractors.Csv();'


def sql_view(table: Table) -> str:
    schema = {name: kind.sql for name, kind, _ in table.columns}
    return (
        f"CREATE VIEW {table.name} AS FROM read_csv('{table.file}', auto_detect = false, header = false, "
        f"""delim = ',', quote = '"', escape = '"', new_line = '\\n', columns = {schema});"""
    )


def polars_scan(table: Table) -> str:
    schema = ", ".join(f'"{name}": {kind.polars}' for name, kind, _ in table.columns)
    return f'{table.name} = pl.scan_csv("{table.file}", has_header=False, schema={{{schema}}})'


@dataclass(frozen=True)
class UsqlMpi:
    program: Path
    ranks: int
    name = "usql-mpi"

    def version(self) -> str:
        return f"{run([str(self.program), '--version'])}, {run(['mpirun', '--version']).splitlines()[0]}"

    def commands(self, job: Job, folder: Path) -> list[Command]:
        output = f'OUTPUT @result TO "/{output_of(job)}" {job.output_order} USING Outputters.Csv();'
        script = write_script(folder / f"{job.name}.usql", [*map(usql_extract, job.tables), job.usql, output])
        launcher = ["mpirun", "-n", str(self.ranks)]
        if len(os.sched_getaffinity(0)) != os.cpu_count():
            launcher += ["--bind-to", "none"]  # else mpirun would pick cores of its own
        words = [*launcher, str(self.program), script]
        return [Command(self.name, f"-n {self.ranks}", words, {**MPI_ENV, "USQL_DATA_ROOT": str(folder)})]


@dataclass(frozen=True)
class DuckDb:
    threads: int
    name = "duckdb"

    def version(self) -> str:
        return f"DuckDB {run([*duckdb(), '--version'])}"

    def commands(self, job: Job, folder: Path) -> list[Command]:
        copy = f"COPY ({dedent(job.sql)}) TO '{output_of(job)}' (FORMAT csv, HEADER false);"
        script = write_script(folder / f"{job.name}.sql", [*map(sql_view, job.tables), copy])
        settings = {"in order": True} if job.ordered else {"in order": True, "any order": False}
        return [Command(self.name, name, self.words(script, keep)) for name, keep in settings.items()]

    def words(self, script: str, keep_order: bool) -> list[str]:
        settings = f"SET threads = {self.threads}; SET preserve_insertion_order = {keep_order}"
        return [*duckdb(), "-c", settings, "-c", f".read {script}"]


@dataclass(frozen=True)
class Polars:
    threads: int
    name = "polars"

    def version(self) -> str:
        return f"Polars {run([polars_python(), '-c', 'import polars; print(polars.__version__)'])}"

    def commands(self, job: Job, folder: Path) -> list[Command]:
        target = f'"{output_of(job)}", include_header=False'
        writers = {
            "streaming": f'result.sink_csv({target}, engine="streaming", maintain_order={job.ordered})',
            "in-memory": f'result.collect(engine="in-memory").write_csv({target})',
        }
        start = ["import polars as pl", "from polars import col", *map(polars_scan, job.tables)]
        commands = []
        for setting, writer in writers.items():
            parts = [*start, "result = (", job.polars, ")", writer]
            words = [polars_python(), write_script(folder / f"{job.name}-{setting}.py", parts)]
            commands.append(Command(self.name, setting, words, {"POLARS_MAX_THREADS": str(self.threads)}))
        return commands
