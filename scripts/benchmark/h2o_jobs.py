"""The group-by and join questions of the H2O db-benchmark, each with sorted, shuffled and skewed keys.

The tables have that benchmark's columns and cardinalities. Skewed keys follow Zipf's law.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from .job import Job
from .tables import SHUFFLED, Table, Type, either

ROWS = 20_000_000
FEW = either(100, 60)  # the benchmark's K
MANY = f"scaled({either(ROWS // 100, ROWS // 60)})"
SIDE_ROWS = {"small": ROWS // 1_000_000, "medium": ROWS // 1000, "big": ROWS}
VARIANTS = ["sorted", "shuffled", "skewed"]


def key(variant: str, salt: int, count: str) -> str:
    """A number from 1 to `count`."""
    if variant == "skewed":
        return f"floor(pow({count} + 1, draw(i, {salt}, 1e9) / 1e9))::BIGINT"
    return f"(1 + draw(i, {salt}, {count}))"


def measure(salt: int) -> str:
    """Up to 100, with six decimals."""
    return f"draw(i, {salt}, 1e8) / 1e6"


def group_table(variant: str) -> Table:
    keys = [key(variant, 100 + n, count) for n, count in enumerate([FEW, FEW, MANY] * 2)]
    columns = [
        ("id1", Type.STRING, f"printf('id%03d', {keys[0]})"),
        ("id2", Type.STRING, f"printf('id%03d', {keys[1]})"),
        ("id3", Type.STRING, f"printf('id%010d', {keys[2]})"),
        ("id4", Type.INT, keys[3]),
        ("id5", Type.INT, keys[4]),
        ("id6", Type.INT, keys[5]),
        ("v1", Type.INT, "1 + draw(i, 106, 5)"),
        ("v2", Type.INT, "1 + draw(i, 107, 15)"),
        ("v3", Type.DOUBLE, measure(108)),
    ]
    order = ", ".join([*keys, "i"]) if variant == "sorted" else ""
    return Table("x", ROWS, columns, stem=f"h2o-groups-{variant}", order=order)


def keyed_columns(keys: Sequence[str], value: str, salt: int) -> list[tuple[str, Type, str]]:
    """Each key as a number and as a string, and then a value."""
    return [
        *((f"id{n}", Type.INT, sql) for n, sql in enumerate(keys, 1)),
        *((f"id{n}", Type.STRING, f"'id' || {sql}") for n, sql in enumerate(keys, 4)),
        (value, Type.DOUBLE, measure(salt)),
    ]


def left_table(variant: str) -> Table:
    """Has a key for each side. The big side's is unique, unless it is skewed."""
    keys = [key(variant, 110 + n, f"scaled({rows})") for n, rows in enumerate(SIDE_ROWS.values())]
    if variant != "skewed":
        keys[-1] = "(1 + i)"
    order = {"sorted": ", ".join(keys), "shuffled": SHUFFLED, "skewed": ""}[variant]
    return Table("x", ROWS, keyed_columns(keys, "v1", 113), stem=f"h2o-left-{variant}", order=order)


def right_table(side: str, variant: str) -> Table:
    """Has the keys of the smaller sides, and a unique one of its own, of which nine in ten are in `x`."""
    *smaller, rows = [rows for rows in SIDE_ROWS.values() if rows <= SIDE_ROWS[side]]
    keys = [key("shuffled", 120 + n, f"scaled({count})") for n, count in enumerate(smaller)]
    keys.append(f"(1 + if(i % 10 = 9, scaled({rows}) + i // 10, i))")
    variant, order = ("sorted", keys[-1]) if variant == "sorted" else ("shuffled", "draw(i, 122, 1e18), i")
    return Table(side, rows, keyed_columns(keys, "v2", 123), stem=f"h2o-{side}-{variant}", order=order)


def grouping(name: str, about: str, keys: str, values: str, polars: str) -> Job:
    """A question that reads the same in U-SQL and SQL."""
    return Job(
        name,
        about,
        [],
        usql=f"@result = SELECT {keys}, {values} FROM @x GROUP BY {keys};",
        sql=f"SELECT {keys}, {values} FROM x GROUP BY {keys}",
        polars=f"x.group_by({keys.split(', ')}).agg({polars})",
    )


GROUPINGS = [
    grouping("g1", "a sum by 100 strings", "id1", "SUM(v1) AS v1", "col.v1.sum()"),
    grouping("g2", "a sum by 10,000 pairs of strings", "id1, id2", "SUM(v1) AS v1", "col.v1.sum()"),
    grouping(
        "g3",
        "a sum and a mean by 200,000 strings",
        "id3",
        "SUM(v1) AS v1, AVG(v3) AS v3",
        "col.v1.sum(), col.v3.mean()",
    ),
    Job(
        "g4",
        "three means by 100 integers",
        [],
        # In U-SQL, the mean of integers is an integer.
        usql="""
            @result =
                SELECT id4, AVG((double) v1) AS v1, AVG((double) v2) AS v2, AVG(v3) AS v3
                FROM @x
                GROUP BY id4;""",
        sql="SELECT id4, avg(v1) AS v1, avg(v2) AS v2, avg(v3) AS v3 FROM x GROUP BY id4",
        polars='x.group_by("id4").agg(col("v1", "v2", "v3").mean())',
    ),
    grouping(
        "g5",
        "three sums by 200,000 integers",
        "id6",
        "SUM(v1) AS v1, SUM(v2) AS v2, SUM(v3) AS v3",
        'col("v1", "v2", "v3").sum()',
    ),
    Job(
        "g6",
        "a median and a deviation by 10,000 pairs of integers",
        [],
        usql="""
            @result =
                SELECT DISTINCT id4, id5,
                       PERCENTILE_CONT(0.5) WITHIN GROUP (ORDER BY v3) OVER (PARTITION BY id4, id5) AS middle,
                       STDEV(v3) OVER (PARTITION BY id4, id5) AS spread
                FROM @x;""",
        sql="SELECT id4, id5, median(v3) AS middle, stddev(v3) AS spread FROM x GROUP BY id4, id5",
        polars='x.group_by("id4", "id5").agg(middle=col.v3.median(), spread=col.v3.std())',
    ),
    grouping(
        "g7",
        "a maximum less a minimum by 200,000 strings",
        "id3",
        "MAX(v1) - MIN(v2) AS span",
        "span=col.v1.max() - col.v2.min()",
    ),
    Job(
        "g8",
        "the two largest values for each of 200,000 integers",
        [],
        usql="""
            @ranked = SELECT id6, v3, ROW_NUMBER() OVER (PARTITION BY id6 ORDER BY v3 DESC) AS place FROM @x;
            @result = SELECT id6, v3 FROM @ranked WHERE place <= 2;""",
        sql="SELECT id6, unnest(max(v3, 2)) AS v3 FROM x GROUP BY id6",
        polars='x.group_by("id6").agg(col.v3.top_k(2)).explode("v3", empty_as_null=False)',
    ),
    Job(
        "g9",
        "a squared correlation by 10,000 pairs of a string and an integer",
        [],
        # U-SQL has no aggregate for correlation.
        usql="""
            @moments =
                SELECT id2, id4, COUNT(*) * SUM(v1 * v2) - SUM(v1) * SUM(v2) AS joint,
                       COUNT(*) * SUM(v1 * v1) - SUM(v1) * SUM(v1) AS spread1,
                       COUNT(*) * SUM(v2 * v2) - SUM(v2) * SUM(v2) AS spread2
                FROM @x
                GROUP BY id2, id4;
            @result = SELECT id2, id4, 1.0 * joint * joint / spread1 / spread2 AS r2 FROM @moments;""",
        sql="SELECT id2, id4, pow(corr(v1, v2), 2) AS r2 FROM x GROUP BY id2, id4",
        polars='x.group_by("id2", "id4").agg(r2=pl.corr("v1", "v2") ** 2)',
    ),
    grouping(
        "g10",
        "a sum and a count by six keys, in nearly as many groups as rows",
        "id1, id2, id3, id4, id5, id6",
        "SUM(v3) AS v3, COUNT(*) AS members",
        "col.v3.sum(), members=pl.len()",
    ),
]

# The name, the side, the key and the kind of each.
JOINS = [
    ("j1", "small", "id1", "inner"),
    ("j2", "medium", "id2", "inner"),
    ("j3", "medium", "id2", "left"),
    ("j4", "medium", "id5", "inner"),
    ("j5", "big", "id3", "inner"),
]


def joining(name: str, right: Table, on: str, kind: str) -> Job:
    """Gives all the columns of both tables, but the key only once."""
    side, join = right.name, f"{kind.upper()} JOIN"
    added = ", ".join(f"r.{column} AS {side}_{column}" for column, _, _ in right.columns if column != on)
    return Job(
        name,
        f"{kind} join to {right.rows:,} rows on {on}, writing every column",
        [right],
        usql=f"@result = SELECT x.*, {added} FROM @x AS x {join} @{side} AS r ON x.{on} == r.{on};",
        sql=f"SELECT x.*, {added} FROM x {join} {side} AS r ON x.{on} = r.{on}",
        polars=f'x.join({side}, on="{on}", how="{kind}")',
    )


def asked_of(table: Table, question: Job, variant: str) -> Job:
    return replace(question, name=f"h2o-{question.name}-{variant}", tables=[table, *question.tables])


H2O = [
    *(asked_of(group_table(variant), question, variant) for question in GROUPINGS for variant in VARIANTS),
    *(
        asked_of(left_table(variant), joining(name, right_table(side, variant), on, kind), variant)
        for name, side, on, kind in JOINS
        for variant in VARIANTS
    ),
]
