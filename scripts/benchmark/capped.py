"""Times jobs that must hold ten times their memory budget, beside the same jobs with memory to spare."""

from __future__ import annotations

import hashlib
import json
from dataclasses import replace
from pathlib import Path

from .engines import DuckDb, UsqlMpi, output_of
from .job import Job
from .tables import LINEITEM
from .timing import time_once
from .tools import BenchError

BUDGET_MB = 128  # for each rank
LARGE = replace(LINEITEM, rows=30_000_000, stem="lineitem-large")
COLUMNS = [name for name, _, _ in LARGE.columns]


def maxima(*aliases: str) -> str:
    """Keeps every column in use, and the result small."""
    return ", ".join(f"MAX({alias}.{name}) AS {alias}_{name}" for alias in aliases for name in COLUMNS)


def capped_job(name: str, about: str, query: str, order: str = "") -> Job:
    """The query is U-SQL, which differs from DuckDB's SQL here only in its `@` and `==`."""
    sql = f"{query.replace('@', '').replace('==', '=')} {order}"
    return Job(name, about, [LARGE], f"@result = {query};", sql, "", ordered=bool(order), output_order=order)


CAPPED = [
    capped_job(
        "capped-group",
        "GROUP BY every column",
        f"""SELECT COUNT(*) AS total, MAX(n) AS most, {maxima("g")}
            FROM (SELECT {", ".join(COLUMNS)}, COUNT(*) AS n
                  FROM @lineitem GROUP BY {", ".join(COLUMNS)}) AS g""",
    ),
    capped_job(
        "capped-join",
        "join every column to every column",
        f"""SELECT COUNT(*) AS total, {maxima("a", "b")}
            FROM @lineitem AS a INNER JOIN @lineitem AS b
            ON a.orderkey == b.orderkey AND a.linenumber == b.linenumber""",
    ),
    capped_job(
        "capped-sort", "sort every row", "SELECT * FROM @lineitem", "ORDER BY shipdate, orderkey, linenumber"
    ),
    capped_job(
        "capped-window",
        "a running sum, beside every column",
        f"""SELECT SUM(running) AS total, {maxima("w")}
            FROM (SELECT *, SUM(quantity) OVER (PARTITION BY partkey ORDER BY orderkey, linenumber
                                                ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW) AS running
                  FROM @lineitem) AS w""",
    ),
]


def digest(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "md5").digest()


def time_duckdb(job: Job, ranks: int, folder: Path) -> str:
    [command] = DuckDb(ranks).commands(job, folder)
    *words, flag, script = command.words
    limit = f"SET memory_limit = '{ranks * BUDGET_MB}MiB'"
    try:
        capped = replace(command, words=[*words, "-c", limit, flag, script])
        return f"{time_once(job, capped, folder).seconds:.1f} s"
    except BenchError as error:
        if "Out of Memory" not in str(error):
            raise
        return "out of memory"


def time_capped(job: Job, ours: UsqlMpi, folder: Path, with_duckdb: bool) -> list[str]:
    (free,) = ours.commands(job, folder)
    options = ["--memory", f"{BUDGET_MB}M", "--temp-dir", str(folder), "--stats", "capped.json"]
    free_seconds = time_once(job, free, folder).seconds
    expected = digest(folder / output_of(job))
    capped = time_once(job, replace(free, words=[*free.words, *options]), folder)
    if digest(folder / output_of(job)) != expected:
        raise BenchError(f"{job.name}: the rows differ under --memory {BUDGET_MB}M")
    stages = json.loads((folder / "capped.json").read_text())["stages"]
    spilled = sum(rank["spill_bytes"] for stage in stages for rank in stage["ranks"])
    peer = time_duckdb(job, ours.ranks, folder) if with_duckdb else "-"
    (folder / output_of(job)).unlink(missing_ok=True)
    times = [f"{free_seconds:.1f} s", f"{capped.seconds:.1f} s", f"{capped.seconds / free_seconds:.2f}x"]
    return [job.name, *times, f"{spilled / 1e9:.1f} GB", f"{capped.peak // ours.ranks >> 20} MB", peer]


HEADINGS = [
    "job",
    "in memory",
    f"--memory {BUDGET_MB}M",
    "ratio",
    "spilled",
    "peak of a rank",
    "DuckDB, capped",
]
