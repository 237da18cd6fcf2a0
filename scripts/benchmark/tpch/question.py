"""What the queries share."""

from __future__ import annotations

from collections.abc import Sequence

from ..job import Job
from ..tables import Table


def question(
    number: int,
    about: str,
    tables: Sequence[Table],
    *,
    usql: str,
    sql: str,
    polars: str,
    order: str = "",
    limit: int = 0,
) -> Job:
    """`order` and `limit` are added to the U-SQL and the SQL. The Polars has its own."""
    ordering = f"ORDER BY {order}" if order else ""
    return Job(
        f"tpch-{number}",
        about,
        tables,
        usql,
        f"{sql} {ordering}" + (f" LIMIT {limit}" if limit else ""),
        polars,
        ordered=True,
        output_order=ordering + (f" FETCH {limit} ROWS" if limit else ""),
    )
