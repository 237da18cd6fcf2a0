"""Loads catalog tables, untimed, and measures how much of one a lookup reads."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path

from .engines import UsqlMpi, usql_extract, usql_schema, write_script
from .table_jobs import STORED_LINEITEM, STORED_ORDERS
from .tables import Table
from .tools import run

DAYS = [date(1992, 1, 1) + timedelta(days) for days in range(2400)]
DAILY_ORDERS = replace(
    STORED_ORDERS,
    name="dailyOrders",
    stem=STORED_ORDERS.name,
    layout="INDEX ix CLUSTERED (orderkey) PARTITIONED BY (orderdate) DISTRIBUTED BY HASH (orderkey)",
    partitions=[
        f"new DateTime({day.year}, {day.month}, {day.day}, 0, 0, 0, DateTimeKind.Utc)" for day in DAYS
    ],
)
LOOKUPS = [
    ("by key", STORED_LINEITEM, "orderkey == 4001"),
    ("by partition", DAILY_ORDERS, "orderdate == new DateTime(1995, 6, 17)"),
]
HEADINGS = ["lookup", "table", "bytes in the table", "bytes read", "share"]


def run_script(ours: UsqlMpi, folder: Path, name: str, parts: Sequence[str], *arguments: str) -> None:
    command = ours.command([*arguments, write_script(folder / name, parts)], folder)
    run(command.words, folder, command.env)


def load(ours: UsqlMpi, table: Table, folder: Path) -> None:
    """Does nothing if the same script has already loaded the same file."""
    parts = [
        f"// {(folder / table.file).stat().st_mtime_ns}",
        usql_extract(table),
        f"DROP TABLE IF EXISTS {table.name};",
        f"CREATE TABLE {table.name} ({usql_schema(table)}, {table.layout});",
        *(f"ALTER TABLE {table.name} ADD PARTITION ({values});" for values in table.partitions),
        f"INSERT INTO {table.name} {'ON INTEGRITY VIOLATION IGNORE' if table.partitions else ''}",
        f"SELECT * FROM @{table.name};",
    ]
    recipe = folder / f"{table.name}.loaded"
    if (folder / "_catalog_").is_dir() and recipe.exists() and recipe.read_text() == str(parts):
        return
    print(f"Loading the table {table.name}", flush=True)
    recipe.unlink(missing_ok=True)
    run_script(ours, folder, f"load-{table.name}.usql", parts)
    recipe.write_text(str(parts))


def bytes_read(ours: UsqlMpi, folder: Path, table: Table, condition: str) -> int:
    """With every column. They are aggregated, so that the whole table need not be written out."""
    greatest = ", ".join(f"MAX({name}) AS {name}" for name, _, _ in table.columns)
    parts = [
        f"@result = SELECT {greatest} FROM {table.name} WHERE {condition};",
        'OUTPUT @result TO "/out/lookup.csv" USING Outputters.Csv();',
    ]
    run_script(ours, folder, "lookup.usql", parts, "--stats", "out/lookup.json")
    stages = json.loads((folder / "out/lookup.json").read_text())["stages"]
    return sum(rank["bytes_read"] for stage in stages for rank in stage["ranks"])


def lookups(ours: UsqlMpi, folder: Path) -> list[list[str]]:
    rows = [HEADINGS]
    for name, table, condition in LOOKUPS:
        load(ours, table, folder)
        whole, part = (bytes_read(ours, folder, table, test) for test in ("true", condition))
        rows.append([name, table.name, f"{whole:,}", f"{part:,}", f"{part / whole:.2%}"])
    return rows
