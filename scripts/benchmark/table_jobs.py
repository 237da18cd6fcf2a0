"""The jobs over catalog tables. The peers read the Parquet files from which those were loaded."""

from __future__ import annotations

from dataclasses import replace

from .file_jobs import PARQUET_LINEITEM
from .query_jobs import CORE
from .tables import ORDERS, Form

BY_ORDER = "INDEX ix CLUSTERED (orderkey) DISTRIBUTED BY HASH (orderkey)"
STORED_LINEITEM = replace(PARQUET_LINEITEM, layout=BY_ORDER)
STORED_ORDERS = replace(ORDERS, form=Form.PARQUET, layout=BY_ORDER)

STORED = {table.name: table for table in (STORED_LINEITEM, STORED_ORDERS)}
ABOUT = {
    "scan": "the scan, over a table",
    "group-int": "GROUP BY on a table's distribution key",
    "join": "join 30 million rows to 1.5 million on their distribution key",
}

TABLES = [
    replace(job, name=f"table-{job.name}", about=ABOUT[job.name], tables=[STORED[t.name] for t in job.tables])
    for job in CORE
    if job.name in ABOUT
]
