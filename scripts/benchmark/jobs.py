"""The groups of jobs. To add a job, add it to one."""

from __future__ import annotations

from .file_jobs import FILES
from .h2o_jobs import H2O
from .job import Job
from .query_jobs import CORE, LANGUAGE
from .table_jobs import TABLES
from .tpch_jobs import TPCH

GROUPS = {"tpch": TPCH, "h2o": H2O, "core": CORE, "language": LANGUAGE, "files": FILES, "tables": TABLES}
JOBS = [job for group in GROUPS.values() for job in group]

# Does next to nothing, so its time is that of starting and stopping.
START_UP = Job(
    "start-up",
    "write one constant row",
    [],
    usql="@result = SELECT * FROM (VALUES (1)) AS t(one);",
    sql="SELECT 1 AS one",
    polars='pl.LazyFrame({"one": [1]})',
)
