"""Queries 1 to 7."""

from __future__ import annotations

from .question import question
from .tables import CUSTOMER, LINEITEM, NATION, ORDERS, PART, PARTSUPP, REGION, SUPPLIER

Q1 = question(
    1,
    "pricing summary",
    [LINEITEM],
    usql="""
        @result =
            SELECT l_returnflag, l_linestatus, SUM(l_quantity) AS units, SUM(l_extendedprice) AS gross,
                   SUM(l_extendedprice * (1 - l_discount)) AS net,
                   SUM(l_extendedprice * (1 - l_discount) * (1 + l_tax)) AS charged,
                   AVG((double) l_quantity) AS meanUnits, AVG(l_extendedprice) AS meanPrice,
                   AVG(l_discount) AS meanDiscount, COUNT(*) AS lines
            FROM @lineitem
            WHERE l_shipdate <= new DateTime(1998, 9, 2)
            GROUP BY l_returnflag, l_linestatus;""",
    sql="""
        SELECT l_returnflag, l_linestatus, sum(l_quantity) AS units, sum(l_extendedprice) AS gross,
               sum(l_extendedprice * (1 - l_discount)) AS net,
               sum(l_extendedprice * (1 - l_discount) * (1 + l_tax)) AS charged,
               avg(l_quantity) AS meanUnits, avg(l_extendedprice) AS meanPrice,
               avg(l_discount) AS meanDiscount, count(*) AS lines
        FROM lineitem
        WHERE l_shipdate <= DATE '1998-09-02'
        GROUP BY ALL""",
    polars="""
        lineitem.filter(col.l_shipdate <= pl.date(1998, 9, 2))
        .with_columns(net=col.l_extendedprice * (1 - col.l_discount))
        .group_by("l_returnflag", "l_linestatus")
        .agg(units=col.l_quantity.sum(), gross=col.l_extendedprice.sum(), net=col.net.sum(),
             charged=(col.net * (1 + col.l_tax)).sum(), meanUnits=col.l_quantity.mean(),
             meanPrice=col.l_extendedprice.mean(), meanDiscount=col.l_discount.mean(), lines=pl.len())
        .sort("l_returnflag", "l_linestatus")""",
    order="l_returnflag, l_linestatus",
)

Q2 = question(
    2,
    "the cheapest suppliers of some parts",
    [PART, PARTSUPP, SUPPLIER, NATION, REGION],
    usql="""
        @offers =
            SELECT s_acctbal, s_name, n_name, p_partkey, p_mfgr, s_address, s_phone, s_comment, ps_supplycost,
                   MIN(ps_supplycost) OVER (PARTITION BY p_partkey) AS least
            FROM @part JOIN @partsupp ON p_partkey == ps_partkey
                 JOIN @supplier ON ps_suppkey == s_suppkey
                 JOIN @nation ON s_nationkey == n_nationkey
                 JOIN @region ON n_regionkey == r_regionkey
            WHERE p_size == 15 AND p_type LIKE "%BRASS" AND r_name == "EUROPE";
        @result =
            SELECT s_acctbal, s_name, n_name, p_partkey, p_mfgr, s_address, s_phone, s_comment
            FROM @offers
            WHERE ps_supplycost == least;""",
    sql="""
        SELECT s_acctbal, s_name, n_name, p_partkey, p_mfgr, s_address, s_phone, s_comment
        FROM part JOIN partsupp ON p_partkey = ps_partkey
             JOIN supplier ON ps_suppkey = s_suppkey
             JOIN nation ON s_nationkey = n_nationkey
             JOIN region ON n_regionkey = r_regionkey
        WHERE p_size = 15 AND p_type LIKE '%BRASS' AND r_name = 'EUROPE'
        QUALIFY ps_supplycost = min(ps_supplycost) OVER (PARTITION BY p_partkey)""",
    polars="""
        part.filter(col.p_size == 15, col.p_type.str.ends_with("BRASS"))
        .join(partsupp, left_on="p_partkey", right_on="ps_partkey")
        .join(supplier, left_on="ps_suppkey", right_on="s_suppkey")
        .join(nation, left_on="s_nationkey", right_on="n_nationkey")
        .join(region.filter(col.r_name == "EUROPE"), left_on="n_regionkey", right_on="r_regionkey")
        .filter(col.ps_supplycost == col.ps_supplycost.min().over("p_partkey"))
        .select("s_acctbal", "s_name", "n_name", "p_partkey", "p_mfgr",
                "s_address", "s_phone", "s_comment")
        .sort("s_acctbal", "n_name", "s_name", "p_partkey", descending=[True, False, False, False])
        .head(100)""",
    order="s_acctbal DESC, n_name, s_name, p_partkey",
    limit=100,
)

Q3 = question(
    3,
    "the dearest orders not yet shipped",
    [CUSTOMER, ORDERS, LINEITEM],
    usql="""
        DECLARE @day = new DateTime(1995, 3, 15);
        @result =
            SELECT o_orderkey, o_orderdate, o_shippriority, SUM(l_extendedprice * (1 - l_discount)) AS revenue
            FROM @customer JOIN @orders ON c_custkey == o_custkey JOIN @lineitem ON o_orderkey == l_orderkey
            WHERE c_mktsegment == "BUILDING" AND o_orderdate < @day AND l_shipdate > @day
            GROUP BY o_orderkey, o_orderdate, o_shippriority;""",
    sql="""
        SELECT o_orderkey, o_orderdate, o_shippriority, sum(l_extendedprice * (1 - l_discount)) AS revenue
        FROM customer JOIN orders ON c_custkey = o_custkey JOIN lineitem ON o_orderkey = l_orderkey
        WHERE c_mktsegment = 'BUILDING' AND o_orderdate < DATE '1995-03-15' AND l_shipdate > DATE '1995-03-15'
        GROUP BY ALL""",
    polars="""
        customer.filter(col.c_mktsegment == "BUILDING")
        .join(orders.filter(col.o_orderdate < pl.date(1995, 3, 15)),
              left_on="c_custkey", right_on="o_custkey")
        .join(lineitem.filter(col.l_shipdate > pl.date(1995, 3, 15)),
              left_on="o_orderkey", right_on="l_orderkey")
        .group_by("o_orderkey", "o_orderdate", "o_shippriority")
        .agg(revenue=(col.l_extendedprice * (1 - col.l_discount)).sum())
        .sort("revenue", "o_orderdate", descending=[True, False])
        .head(10)""",
    order="revenue DESC, o_orderdate",
    limit=10,
)

Q4 = question(
    4,
    "orders with a late line, by priority",
    [ORDERS, LINEITEM],
    usql="""
        @late = SELECT l_orderkey FROM @lineitem WHERE l_commitdate < l_receiptdate;
        @result =
            SELECT o_orderpriority, COUNT(*) AS orders
            FROM @orders SEMIJOIN @late ON o_orderkey == l_orderkey
            WHERE o_orderdate >= new DateTime(1993, 7, 1) AND o_orderdate < new DateTime(1993, 10, 1)
            GROUP BY o_orderpriority;""",
    sql="""
        SELECT o_orderpriority, count(*) AS orders
        FROM orders
        WHERE o_orderdate >= DATE '1993-07-01' AND o_orderdate < DATE '1993-10-01'
              AND EXISTS (FROM lineitem WHERE l_orderkey = o_orderkey AND l_commitdate < l_receiptdate)
        GROUP BY ALL""",
    polars="""
        orders.filter(col.o_orderdate.is_between(pl.date(1993, 7, 1), pl.date(1993, 9, 30)))
        .join(lineitem.filter(col.l_commitdate < col.l_receiptdate),
              left_on="o_orderkey", right_on="l_orderkey", how="semi")
        .group_by("o_orderpriority")
        .agg(orders=pl.len())
        .sort("o_orderpriority")""",
    order="o_orderpriority",
)

Q5 = question(
    5,
    "revenue from local suppliers, by nation",
    [REGION, NATION, CUSTOMER, ORDERS, LINEITEM, SUPPLIER],
    usql="""
        @result =
            SELECT n_name, SUM(l_extendedprice * (1 - l_discount)) AS revenue
            FROM @region JOIN @nation ON r_regionkey == n_regionkey
                 JOIN @customer ON n_nationkey == c_nationkey
                 JOIN @orders ON c_custkey == o_custkey
                 JOIN @lineitem ON o_orderkey == l_orderkey
                 JOIN @supplier ON l_suppkey == s_suppkey AND n_nationkey == s_nationkey
            WHERE r_name == "ASIA"
                  AND o_orderdate >= new DateTime(1994, 1, 1) AND o_orderdate < new DateTime(1995, 1, 1)
            GROUP BY n_name;""",
    sql="""
        SELECT n_name, sum(l_extendedprice * (1 - l_discount)) AS revenue
        FROM region JOIN nation ON r_regionkey = n_regionkey
             JOIN customer ON n_nationkey = c_nationkey
             JOIN orders ON c_custkey = o_custkey
             JOIN lineitem ON o_orderkey = l_orderkey
             JOIN supplier ON l_suppkey = s_suppkey AND n_nationkey = s_nationkey
        WHERE r_name = 'ASIA' AND o_orderdate >= DATE '1994-01-01' AND o_orderdate < DATE '1995-01-01'
        GROUP BY ALL""",
    polars="""
        region.filter(col.r_name == "ASIA")
        .join(nation, left_on="r_regionkey", right_on="n_regionkey")
        .join(customer, left_on="n_nationkey", right_on="c_nationkey")
        .join(orders.filter(col.o_orderdate.is_between(pl.date(1994, 1, 1), pl.date(1994, 12, 31))),
              left_on="c_custkey", right_on="o_custkey")
        .join(lineitem, left_on="o_orderkey", right_on="l_orderkey")
        .join(supplier, left_on=["l_suppkey", "n_nationkey"], right_on=["s_suppkey", "s_nationkey"])
        .group_by("n_name")
        .agg(revenue=(col.l_extendedprice * (1 - col.l_discount)).sum())
        .sort("revenue", descending=True)""",
    order="revenue DESC",
)

Q6 = question(
    6,
    "revenue lost to small discounts",
    [LINEITEM],
    usql="""
        @result =
            SELECT SUM(l_extendedprice * l_discount) AS revenue
            FROM @lineitem
            WHERE l_shipdate >= new DateTime(1994, 1, 1) AND l_shipdate < new DateTime(1995, 1, 1)
                  AND l_discount BETWEEN 0.05 AND 0.07 AND l_quantity < 24;""",
    sql="""
        SELECT sum(l_extendedprice * l_discount) AS revenue
        FROM lineitem
        WHERE l_shipdate >= DATE '1994-01-01' AND l_shipdate < DATE '1995-01-01'
              AND l_discount BETWEEN 0.05 AND 0.07 AND l_quantity < 24""",
    polars="""
        lineitem.filter(col.l_shipdate.is_between(pl.date(1994, 1, 1), pl.date(1994, 12, 31)),
                        col.l_discount.is_between(0.05, 0.07), col.l_quantity < 24)
        .select(revenue=(col.l_extendedprice * col.l_discount).sum())""",
)

Q7 = question(
    7,
    "trade between two nations, by year",
    [NATION, SUPPLIER, CUSTOMER, ORDERS, LINEITEM],
    usql="""
        @two = SELECT n_nationkey, n_name FROM @nation WHERE n_name IN ("FRANCE", "GERMANY");
        @sellers = SELECT s_suppkey, n_name AS seller FROM @supplier JOIN @two ON s_nationkey == n_nationkey;
        @buyers =
            SELECT o_orderkey, n_name AS buyer
            FROM @customer JOIN @two ON c_nationkey == n_nationkey JOIN @orders ON c_custkey == o_custkey;
        @result =
            SELECT seller, buyer, l_shipdate.Year AS year, SUM(l_extendedprice * (1 - l_discount)) AS revenue
            FROM @lineitem JOIN @sellers ON l_suppkey == s_suppkey JOIN @buyers ON l_orderkey == o_orderkey
            WHERE seller != buyer
                  AND l_shipdate BETWEEN new DateTime(1995, 1, 1) AND new DateTime(1996, 12, 31)
            GROUP BY seller, buyer, l_shipdate.Year;""",
    sql="""
        WITH two AS (FROM nation WHERE n_name IN ('FRANCE', 'GERMANY')),
             sellers AS (SELECT s_suppkey, n_name AS seller FROM supplier
             JOIN two ON s_nationkey = n_nationkey),
             buyers AS (
                 SELECT o_orderkey, n_name AS buyer
                 FROM customer JOIN two ON c_nationkey = n_nationkey JOIN orders ON c_custkey = o_custkey)
        SELECT seller, buyer, year(l_shipdate) AS year, sum(l_extendedprice * (1 - l_discount)) AS revenue
        FROM lineitem JOIN sellers ON l_suppkey = s_suppkey JOIN buyers ON l_orderkey = o_orderkey
        WHERE seller <> buyer AND l_shipdate BETWEEN DATE '1995-01-01' AND DATE '1996-12-31'
        GROUP BY ALL""",
    polars="""
        (two := nation.filter(col.n_name.is_in(["FRANCE", "GERMANY"])))
        .join(supplier, left_on="n_nationkey", right_on="s_nationkey")
        .select("s_suppkey", seller="n_name")
        .join(lineitem.filter(col.l_shipdate.is_between(pl.date(1995, 1, 1), pl.date(1996, 12, 31))),
              left_on="s_suppkey", right_on="l_suppkey")
        .join(two.join(customer, left_on="n_nationkey", right_on="c_nationkey")
              .join(orders, left_on="c_custkey", right_on="o_custkey")
              .select("o_orderkey", buyer="n_name"),
              left_on="l_orderkey", right_on="o_orderkey")
        .filter(col.seller != col.buyer)
        .group_by("seller", "buyer", year=col.l_shipdate.dt.year())
        .agg(revenue=(col.l_extendedprice * (1 - col.l_discount)).sum())
        .sort("seller", "buyer", "year")""",
    order="seller, buyer, year",
)

QUERIES = [Q1, Q2, Q3, Q4, Q5, Q6, Q7]
