"""The second data set, which shows whether the ratios hold on data that the engine was not tuned to.

Its tables have another seed, the second of each `either`, more columns, longer strings and nulls.
"""

from __future__ import annotations

from dataclasses import replace

from .job import Job
from .tables import Table, Type, choose, one_of, sometimes_null, words

SEED = 2
NULL_PERCENT = 8
# Measures on which the three languages agree when some are null.
WITH_NULLS = {"l_discount", "l_tax", "tax", "spend", "v1", "v2", "v3"}
LONGER = {
    **dict.fromkeys(["id1", "id2", "id3", "id4", "id5", "id6"], "'account-' || {}"),
    **dict.fromkeys(
        ["comment", "l_comment", "o_comment", "note"], f"concat_ws(' ', {words(200, 1, 3)}, {{}})"
    ),
    **dict.fromkeys(["phrase", "title"], "'looking for ' || {}"),
}
# In the file, before the others, but in no job.
SPARE = [
    ("batch", Type.INT, "draw(i, 210, 900)"),
    ("origin", Type.STRING, sometimes_null(211, 30, one_of(212, "web|store|partner-portal|phone"))),
]


def vary_column(name: str, kind: Type, sql: str) -> tuple[str, Type, str]:
    sql = choose(sql, second=True)
    if name in WITH_NULLS and kind is not Type.INT:
        return name, Type[f"{kind.name}_OR_NULL"], sometimes_null(213, NULL_PERCENT, sql)
    return name, kind, LONGER.get(name, "{}").replace("{}", sql) if kind is Type.STRING else sql


def vary_table(table: Table) -> Table:
    columns = [vary_column(*column) for column in table.columns]
    return replace(table, columns=columns, spare=SPARE, order=choose(table.order, second=True), seed=SEED)


def vary(job: Job) -> Job:
    return replace(job, tables=[vary_table(table) for table in job.tables])
