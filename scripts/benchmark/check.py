"""Compares each engine's output, by value, with DuckDB's."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Mapping
from pathlib import Path

from .engines import DuckDb, output_of, sql_view
from .job import Job
from .tables import Form
from .tools import BenchError, query, run

TOLERANCE = 1e-9  # relative; floating-point sums depend on the order of their terms
SMALL = 1e-5  # nearer to zero, a value is what cancelling left, and is held to this one's tolerance
LARGE = 200 << 20  # bytes of a result that is too large to keep, and slow to sort


def agreement(name: str, kind: str) -> str:
    same = f'e."{name}" IS NOT DISTINCT FROM g."{name}"'
    close = (
        f'coalesce(abs(e."{name}" - g."{name}") <= {TOLERANCE} * greatest(abs(e."{name}"), {SMALL}), false)'
    )
    return f"({same} OR {close})" if kind == "DOUBLE" else same


class Checker:
    """Takes the outputs of one job as they are written, and checks them once the timing is over."""

    def __init__(self, job: Job, folder: Path) -> None:
        self.job, self.folder, self.output = job, folder, folder / output_of(job)
        self.views = "".join(map(sql_view, job.tables))
        stamps = [(folder / table.file).stat().st_mtime_ns for table in job.tables]
        digest = hashlib.sha256(f"{self.views}{job.sql}{stamps}".encode()).hexdigest()[:12]
        self.expected = self.output.with_name(f"{job.name}.expected-{digest}")
        self.taken: dict[str, Path] = {}

    def take_expected(self) -> None:
        for stale in self.expected.parent.glob(f"{self.job.name}.expected-*"):
            stale.unlink()
        self.output.rename(self.expected)

    def take_output(self, author: str) -> None:
        self.taken[author] = self.output.rename(self.output.with_suffix(f".{len(self.taken)}"))

    def check(self) -> None:
        if self.taken and not self.expected.exists():
            [command] = DuckDb(len(os.sched_getaffinity(0))).commands(self.job, self.folder)
            run(command.words, self.folder)
            self.take_expected()
        for author, path in self.taken.items():
            if difference := self.difference(path):
                raise BenchError(f"{self.job.name}: {author} wrote a wrong {path}: {difference}")
            path.unlink()
        if self.is_large():
            self.expected.unlink()

    def is_large(self) -> bool:
        return self.expected.exists() and self.expected.stat().st_size > LARGE

    def rows_of(self, path: Path, types: Mapping[str, str]) -> str:
        if self.job.output_form is Form.PARQUET:
            return f"read_parquet('{path}')"
        return (
            f"read_csv('{path}', auto_detect = false, header = false, delim = ',', quote = '\"', "
            f"escape = '\"', allow_quoted_nulls = false, columns = {types})"
        )

    def difference(self, path: Path) -> str:
        described = f"{self.views} SELECT column_name, column_type FROM (DESCRIBE {self.job.sql})"
        # A timestamp reads both spellings of a date.
        types = {name: kind.replace("DATE", "TIMESTAMP") for name, kind in query(described, self.folder)}
        sides = [self.rows_of(side, types) for side in (self.expected, path)]
        if self.is_large() and not self.job.ordered and self.hash_alike(sides, types):
            return ""
        exact_first = sorted(types, key=lambda name: types[name] == "DOUBLE")
        order = "" if self.job.ordered else "ORDER BY " + ", ".join(f'"{name}"' for name in exact_first)
        # Where one side runs out of rows, its `present` is null.
        agree = " AND ".join(agreement(name, kind) for name, kind in {**types, "present": "BOOLEAN"}.items())
        expected, got = (f"(SELECT *, true AS present FROM {side} {order})" for side in sides)
        wrong = query(
            f"""SELECT 'expected ' || e::VARCHAR || ', got ' || g::VARCHAR
                FROM {expected} AS e POSITIONAL JOIN {got} AS g WHERE NOT ({agree}) LIMIT 1""",
            self.folder,
        )
        return "|".join(wrong[0]) if wrong else ""

    def hash_alike(self, sides: list[str], types: Mapping[str, str]) -> bool:
        """Whether the rows are exactly the same, which can be told without sorting them."""
        columns = ", ".join(f'"{name}"' for name in types)
        expected, got = (query(f"SELECT sum(hash({columns})) FROM {side}", self.folder) for side in sides)
        return expected == got
