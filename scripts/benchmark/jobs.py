"""The jobs, each in three languages. To add one, add it to JOBS.

A job sees each of its tables, already declared with its schema, under the table's name. The U-SQL must
assign @result; the SQL is a query; the Polars is an expression that gives a LazyFrame.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from .tables import LINEITEM, ORDERS, SEARCHES, Table


@dataclass(frozen=True)
class Job:
    name: str
    about: str
    tables: Sequence[Table]
    usql: str
    sql: str
    polars: str
    ordered: bool = False  # whether the order of the rows is part of the result
    output_order: str = ""  # the ORDER BY of the U-SQL OUTPUT


JOBS = [
    Job(
        "scan",
        "scan, filter and aggregate, like TPC-H Q1",
        [LINEITEM],
        usql="""
            @result =
                SELECT returnflag, linestatus, SUM(quantity) AS units, SUM(price) AS gross,
                       SUM(price * (1 - discount)) AS net, SUM(price * (1 - discount) * (1 + tax)) AS charged,
                       AVG(discount) AS meanDiscount, COUNT(*) AS lines
                FROM @lineitem
                WHERE shipdate <= new DateTime(1998, 3, 1)
                GROUP BY returnflag, linestatus;""",
        sql="""
            SELECT returnflag, linestatus, sum(quantity) AS units, sum(price) AS gross,
                   sum(price * (1 - discount)) AS net, sum(price * (1 - discount) * (1 + tax)) AS charged,
                   avg(discount) AS meanDiscount, count(*) AS lines
            FROM lineitem
            WHERE shipdate <= DATE '1998-03-01'
            GROUP BY returnflag, linestatus""",
        polars="""
            lineitem.filter(col.shipdate <= pl.date(1998, 3, 1))
            .group_by("returnflag", "linestatus")
            .agg(units=col.quantity.sum(), gross=col.price.sum(),
                 net=(col.price * (1 - col.discount)).sum(),
                 charged=(col.price * (1 - col.discount) * (1 + col.tax)).sum(),
                 meanDiscount=col.discount.mean(), lines=pl.len())""",
    ),
    Job(
        "group-int",
        "GROUP BY with 1.5 million integer keys",
        [LINEITEM],
        usql="""
            @result =
                SELECT orderkey, COUNT(*) AS lines, SUM(quantity) AS units, SUM(price) AS gross
                FROM @lineitem
                GROUP BY orderkey;""",
        sql="""
            SELECT orderkey, count(*) AS lines, sum(quantity) AS units, sum(price) AS gross
            FROM lineitem
            GROUP BY orderkey""",
        polars="""
            lineitem.group_by("orderkey")
            .agg(lines=pl.len(), units=col.quantity.sum(), gross=col.price.sum())""",
    ),
    Job(
        "group-string",
        "GROUP BY with a million quoted string keys",
        [SEARCHES],
        usql="""
            @result =
                SELECT phrase, COUNT(*) AS hits, SUM(seconds) AS seconds, MAX(spend) AS topSpend
                FROM @searches
                GROUP BY phrase;""",
        sql="""
            SELECT phrase, count(*) AS hits, sum(seconds) AS seconds, max(spend) AS topSpend
            FROM searches
            GROUP BY phrase""",
        polars="""
            searches.group_by("phrase")
            .agg(hits=pl.len(), seconds=col.seconds.sum(), topSpend=col.spend.max())""",
    ),
    Job(
        "join",
        "join 10 million rows to 1.5 million, then aggregate",
        [LINEITEM, ORDERS],
        usql="""
            @result =
                SELECT o.priority, l.shipmode, COUNT(*) AS lines, SUM(l.price * (1 - l.discount)) AS net,
                       MAX(o.orderdate) AS latest
                FROM @lineitem AS l INNER JOIN @orders AS o ON l.orderkey == o.orderkey
                GROUP BY o.priority, l.shipmode;""",
        sql="""
            SELECT o.priority, l.shipmode, count(*) AS lines, sum(l.price * (1 - l.discount)) AS net,
                   max(o.orderdate) AS latest
            FROM lineitem AS l JOIN orders AS o ON l.orderkey = o.orderkey
            GROUP BY o.priority, l.shipmode""",
        polars="""
            lineitem.join(orders, on="orderkey")
            .group_by("priority", "shipmode")
            .agg(lines=pl.len(), net=(col.price * (1 - col.discount)).sum(), latest=col.orderdate.max())""",
    ),
    Job(
        "rewrite",
        "write every row again, in order, with two more columns",
        [LINEITEM],
        usql="""
            @result =
                SELECT *, price * (1 - discount) AS net, shipmode.ToLower() AS carrier
                FROM @lineitem;""",
        sql="SELECT *, price * (1 - discount) AS net, lower(shipmode) AS carrier FROM lineitem",
        polars="""
            lineitem.with_columns(
                net=col.price * (1 - col.discount), carrier=col.shipmode.str.to_lowercase())""",
        ordered=True,
    ),
    Job(
        "sort",
        "sort every row by a date and two integers",
        [LINEITEM],
        usql="@result = SELECT * FROM @lineitem;",
        output_order="ORDER BY shipdate, orderkey, linenumber",
        sql="SELECT * FROM lineitem ORDER BY shipdate, orderkey, linenumber",
        polars='lineitem.sort("shipdate", "orderkey", "linenumber")',
        ordered=True,
    ),
]

# Does next to nothing, so its time is that of starting and stopping.
START_UP = Job(
    "start-up",
    "write one constant row",
    [],
    usql="@result = SELECT * FROM (VALUES (1)) AS t(one);",
    sql="SELECT 1 AS one",
    polars='pl.LazyFrame({"one": [1]})',
)
