"""Turns a job into scripts and commands for each engine. All paths are relative to the data folder."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from textwrap import dedent
from typing import Union

from .job import Job
from .tables import Form, Table, Type
from .tools import duckdb, python_with, run

POLARS_SETTINGS = ("streaming", "in-memory")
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
    processes: int = 1  # that hold data


def output_of(job: Job) -> str:
    return f"out/{job.name}{job.output_form.value}"


def write_script(path: Path, parts: Sequence[str]) -> str:
    path.write_text("".join(dedent(part).strip() + "\n" for part in parts))
    return path.name


def usql_format(form: Form) -> str:
    return {Form.JSON: "Json", Form.PARQUET: "Parquet"}.get(form, "Csv") + "()"


def usql_schema(table: Table) -> str:
    optional = "?" if table.form is Form.JSON else ""
    return ", ".join(
        f"{name} {kind.usql}{optional if kind is Type.DOUBLE else ''}" for name, kind, _ in table.file_columns
    )


def usql_extract(table: Table) -> str:
    source = f'FROM "/{table.pattern("{*}")}" USING Extractors.{usql_format(table.form)}'
    return f"@{table.name} =\n    EXTRACT {usql_schema(table)}\n    {source};"


def usql_rowset(table: Table) -> str:
    if table.layout:
        return f"@{table.name} = SELECT * FROM {table.name};"
    narrowed = f"\n@{table.name} = SELECT {', '.join(table.names)} FROM @{table.name};"
    return usql_extract(table) + (narrowed if table.spare else "")


def sql_view(table: Table) -> str:
    schema = {name: kind.sql for name, kind, _ in table.file_columns}
    sources = {
        Form.JSON: f"read_json('{table.file}', format = 'newline_delimited', columns = {schema})",
        Form.PARQUET: f"read_parquet('{table.file}')",
    }
    csv = (
        f"read_csv('{table.pattern()}', auto_detect = false, header = false, "
        f"""delim = ',', quote = '"', escape = '"', new_line = '\\n', columns = {schema})"""
    )
    return f"CREATE VIEW {table.name} AS SELECT {', '.join(table.names)} FROM {sources.get(table.form, csv)};"


def polars_scan(table: Table) -> str:
    schema = "schema={" + ", ".join(f'"{name}": {kind.polars}' for name, kind, _ in table.file_columns) + "}"
    sources = {
        Form.JSON: f'scan_ndjson("{table.file}", {schema})',
        Form.PARQUET: f'scan_parquet("{table.file}")',
    }
    csv = f'scan_csv("{table.pattern()}", has_header=False, {schema})'
    narrowed = f".select({table.names})" if table.spare else ""
    return f"{table.name} = pl.{sources.get(table.form, csv)}{narrowed}"


def spark_view(table: Table) -> str:
    schema = ", ".join(
        f"{name} {kind.sql.replace('VARCHAR', 'STRING')}" for name, kind, _ in table.file_columns
    )
    return f"""spark.read.csv("{table.pattern()}", "{schema}", escape='"').createTempView("{table.name}")"""


@dataclass(frozen=True)
class UsqlMpi:
    program: Path
    ranks: int
    has_launcher: bool = True
    name = "usql-mpi"

    def version(self) -> str:
        return f"{run([str(self.program), '--version'])}, {run(['mpirun', '--version']).splitlines()[0]}"

    def commands(self, job: Job, folder: Path) -> list[Command]:
        outputter = f"Outputters.{usql_format(job.output_form)}"
        output = f'OUTPUT @result TO "/{output_of(job)}" {job.output_order} USING {outputter};'
        script = write_script(folder / f"{job.name}.usql", [*map(usql_rowset, job.tables), job.usql, output])
        return [self.command([script], folder)]

    def launcher(self) -> list[str]:
        # Left to itself, mpirun would pick cores of its own.
        unbound = ["--bind-to", "none"] if len(os.sched_getaffinity(0)) != os.cpu_count() else []
        return ["mpirun", "-n", str(self.ranks), *unbound] if self.has_launcher else []

    def command(self, arguments: Sequence[str], folder: Path) -> Command:
        words = [*self.launcher(), str(self.program), *arguments]
        env = {**MPI_ENV, "USQL_DATA_ROOT": str(folder)}
        return Command(self.name, f"-n {self.ranks}", words, env, self.ranks)


@dataclass(frozen=True)
class DuckDb:
    threads: int
    name = "duckdb"

    def version(self) -> str:
        return f"DuckDB {run([*duckdb(), '--version'])}"

    def commands(self, job: Job, folder: Path) -> list[Command]:
        options = "FORMAT parquet" if job.output_form is Form.PARQUET else "FORMAT csv, HEADER false"
        copy = f"COPY ({dedent(job.sql)}) TO '{output_of(job)}' ({options});"
        script = write_script(folder / f"{job.name}.sql", [*map(sql_view, job.tables), copy])
        return [self.command(script, job.ordered)]

    def command(self, script: str, keep_order: bool) -> Command:
        settings = f"SET threads = {self.threads}; SET preserve_insertion_order = {keep_order}"
        words = [*duckdb(), "-c", settings, "-c", f".read {script}"]
        return Command(self.name, "in order" if keep_order else "any order", words)


@dataclass(frozen=True)
class Polars:
    threads: int
    settings: Sequence[str] = POLARS_SETTINGS
    name = "polars"

    def version(self) -> str:
        return f"Polars {run([python_with('polars'), '-c', 'import polars; print(polars.__version__)'])}"

    def commands(self, job: Job, folder: Path) -> list[Command]:
        # All three engines compress Parquet with Snappy.
        is_parquet = job.output_form is Form.PARQUET
        form, options = ("parquet", 'compression="snappy"') if is_parquet else ("csv", "include_header=False")
        target = f'"{output_of(job)}", {options}'
        writers = {
            "streaming": f'result.sink_{form}({target}, engine="streaming", maintain_order={job.ordered})',
            "in-memory": f'result.collect(engine="in-memory").write_{form}({target})',
        }
        start = ["import polars as pl", "from polars import col", *map(polars_scan, job.tables)]
        commands = []
        for setting in self.settings:
            parts = [*start, "result = (", job.polars, ")", writers[setting]]
            words = [python_with("polars"), write_script(folder / f"{job.name}-{setting}.py", parts)]
            commands.append(Command(self.name, setting, words, {"POLARS_MAX_THREADS": str(self.threads)}))
        return commands


@dataclass(frozen=True)
class Spark:
    """Runs a job's DuckDB SQL, so it serves only jobs over CSV whose SQL is standard."""

    threads: int
    name = "spark"

    def version(self) -> str:
        return f"Spark {run([python_with('pyspark'), '-c', 'import pyspark; print(pyspark.__version__)'])}"

    def commands(self, job: Job, folder: Path) -> list[Command]:
        session = f"""
            import shutil
            from pathlib import Path
            from pyspark.sql import SparkSession
            builder = SparkSession.builder.master("local[{self.threads}]").config("spark.ui.enabled", False)
            builder.config("spark.driver.memory", "8g").config("spark.driver.host", "127.0.0.1")
            spark = builder.config("spark.sql.shuffle.partitions", {self.threads * 4}).getOrCreate()"""
        write = f"""
            spark.sql({job.sql!r}).write.csv("out/spark", mode="overwrite", escape='"')
            with open("{output_of(job)}", "wb") as whole:
                for part in sorted(Path("out/spark").glob("part-*")):
                    shutil.copyfileobj(part.open("rb"), whole)
            shutil.rmtree("out/spark")"""
        script = write_script(folder / f"{job.name}-spark.py", [session, *map(spark_view, job.tables), write])
        python = Path(python_with("pyspark"))
        java = {"PATH": f"{python.parent}:{os.environ['PATH']}"}  # its environment's own, if it has one
        return [Command(self.name, f"local[{self.threads}]", [str(python), script], java)]


Engine = Union[UsqlMpi, DuckDb, Polars, Spark]
