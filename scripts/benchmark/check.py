"""Compares an engine's output, by value, with what DuckDB computes for the job."""

from __future__ import annotations

import hashlib
from pathlib import Path

from .engines import output_of, sql_view
from .job import Job
from .tables import Form
from .tools import BenchError, query

TOLERANCE = 1e-9  # relative; floating-point sums depend on the order of their terms


def expected_rows(job: Job, folder: Path) -> str:
    """Names a database that holds the table `result`, made anew when the job or its input changes."""
    sql = "".join(map(sql_view, job.tables)) + f"CREATE OR REPLACE TABLE expected.result AS {job.sql};"
    stamps = [(folder / table.file).stat().st_mtime_ns for table in job.tables]
    name = f"{job.name}.{hashlib.sha256(f'{sql}{stamps}'.encode()).hexdigest()[:12]}.db"
    if not (folder / name).exists():
        for stale in folder.glob(f"{job.name}.*.db"):
            stale.unlink()
        query(f"ATTACH '{name}.new' AS expected; {sql} DETACH expected", folder)
        (folder / f"{name}.new").rename(folder / name)
    return name


def agreement(name: str, kind: str) -> str:
    same = f'e."{name}" IS NOT DISTINCT FROM g."{name}"'
    close = f'coalesce(abs(e."{name}" - g."{name}") <= {TOLERANCE} * abs(e."{name}"), false)'
    return f"({same} OR {close})" if kind == "DOUBLE" else same


def check_output(job: Job, folder: Path, author: str) -> None:
    attach = f"ATTACH '{expected_rows(job, folder)}' AS expected (READ_ONLY);"
    columns = query(f"{attach} SELECT column_name, column_type FROM (DESCRIBE expected.result)", folder)
    # A timestamp reads both spellings of a date.
    types = {name: kind.replace("DATE", "TIMESTAMP") for name, kind in columns}
    got = (
        f"read_csv('{output_of(job)}', auto_detect = false, header = false, delim = ',', quote = '\"', "
        f"escape = '\"', allow_quoted_nulls = false, columns = {types})"
    )
    if job.output_form is Form.PARQUET:
        got = f"read_parquet('{output_of(job)}')"
    exact_first = sorted(types, key=lambda name: types[name] == "DOUBLE")
    order = "" if job.ordered else "ORDER BY " + ", ".join(f'"{name}"' for name in exact_first)
    agree = " AND ".join(agreement(name, kind) for name, kind in types.items())
    # Where one side runs out of rows, its `present` is null.
    wrong = query(
        f"""{attach}
            SELECT 'expected ' || e::VARCHAR || ', got ' || g::VARCHAR
            FROM (SELECT *, true AS present FROM expected.result {order}) AS e
            POSITIONAL JOIN (SELECT *, true AS present FROM {got} {order}) AS g
            WHERE NOT ({agree} AND {agreement("present", "BOOLEAN")}) LIMIT 1""",
        folder,
    )
    if wrong:
        raise BenchError(
            f"{job.name}: {author} wrote a wrong {folder / output_of(job)}: {'|'.join(wrong[0])}"
        )
