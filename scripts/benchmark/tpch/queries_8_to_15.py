"""Queries 8 to 15."""

from __future__ import annotations

from .question import question
from .tables import CUSTOMER, LINEITEM, NATION, ORDERS, PART, PARTSUPP, REGION, SUPPLIER

Q8 = question(
    8,
    "one nation's share of a market",
    [PART, LINEITEM, ORDERS, CUSTOMER, SUPPLIER, NATION, REGION],
    usql="""
        @sales =
            SELECT o_orderdate.Year AS year, l_extendedprice * (1 - l_discount) AS net, sn.n_name AS seller
            FROM @part JOIN @lineitem ON p_partkey == l_partkey
                 JOIN @orders ON l_orderkey == o_orderkey
                 JOIN @customer ON o_custkey == c_custkey
                 JOIN @nation AS cn ON c_nationkey == cn.n_nationkey
                 JOIN @region ON cn.n_regionkey == r_regionkey
                 JOIN @supplier ON l_suppkey == s_suppkey
                 JOIN @nation AS sn ON s_nationkey == sn.n_nationkey
            WHERE p_type == "ECONOMY ANODIZED STEEL" AND r_name == "AMERICA"
                  AND o_orderdate BETWEEN new DateTime(1995, 1, 1) AND new DateTime(1996, 12, 31);
        @result =
            SELECT year, SUM(seller == "BRAZIL" ? net : 0) / SUM(net) AS share FROM @sales GROUP BY year;""",
    sql="""
        WITH sales AS (
            SELECT year(o_orderdate) AS year, l_extendedprice * (1 - l_discount) AS net, sn.n_name AS seller
            FROM part JOIN lineitem ON p_partkey = l_partkey
                 JOIN orders ON l_orderkey = o_orderkey
                 JOIN customer ON o_custkey = c_custkey
                 JOIN nation AS cn ON c_nationkey = cn.n_nationkey
                 JOIN region ON cn.n_regionkey = r_regionkey
                 JOIN supplier ON l_suppkey = s_suppkey
                 JOIN nation AS sn ON s_nationkey = sn.n_nationkey
            WHERE p_type = 'ECONOMY ANODIZED STEEL' AND r_name = 'AMERICA'
                  AND o_orderdate BETWEEN DATE '1995-01-01' AND DATE '1996-12-31')
        SELECT year, sum(if(seller = 'BRAZIL', net, 0)) / sum(net) AS share FROM sales GROUP BY ALL""",
    polars="""
        part.filter(col.p_type == "ECONOMY ANODIZED STEEL")
        .join(lineitem, left_on="p_partkey", right_on="l_partkey")
        .join(orders.filter(col.o_orderdate.is_between(pl.date(1995, 1, 1), pl.date(1996, 12, 31))),
              left_on="l_orderkey", right_on="o_orderkey")
        .join(customer, left_on="o_custkey", right_on="c_custkey")
        .join(nation.select("n_nationkey", "n_regionkey"), left_on="c_nationkey", right_on="n_nationkey")
        .join(region.filter(col.r_name == "AMERICA"), left_on="n_regionkey", right_on="r_regionkey")
        .join(supplier, left_on="l_suppkey", right_on="s_suppkey")
        .join(nation.select("n_nationkey", seller="n_name"), left_on="s_nationkey", right_on="n_nationkey")
        .with_columns(net=col.l_extendedprice * (1 - col.l_discount))
        .group_by(year=col.o_orderdate.dt.year())
        .agg(share=pl.when(col.seller == "BRAZIL").then(col.net).otherwise(0).sum() / col.net.sum())
        .sort("year")""",
    order="year",
)

Q9 = question(
    9,
    "profit on some parts, by nation and year",
    [PART, PARTSUPP, SUPPLIER, NATION, LINEITEM, ORDERS],
    usql="""
        @result =
            SELECT n_name, o_orderdate.Year AS year,
                   SUM(l_extendedprice * (1 - l_discount) - ps_supplycost * l_quantity) AS profit
            FROM @part JOIN @partsupp ON p_partkey == ps_partkey
                 JOIN @supplier ON ps_suppkey == s_suppkey
                 JOIN @nation ON s_nationkey == n_nationkey
                 JOIN @lineitem ON p_partkey == l_partkey AND ps_suppkey == l_suppkey
                 JOIN @orders ON l_orderkey == o_orderkey
            WHERE p_name LIKE "%green%"
            GROUP BY n_name, o_orderdate.Year;""",
    sql="""
        SELECT n_name, year(o_orderdate) AS year,
               sum(l_extendedprice * (1 - l_discount) - ps_supplycost * l_quantity) AS profit
        FROM part JOIN partsupp ON p_partkey = ps_partkey
             JOIN supplier ON ps_suppkey = s_suppkey
             JOIN nation ON s_nationkey = n_nationkey
             JOIN lineitem ON p_partkey = l_partkey AND ps_suppkey = l_suppkey
             JOIN orders ON l_orderkey = o_orderkey
        WHERE p_name LIKE '%green%'
        GROUP BY ALL""",
    polars="""
        part.filter(col.p_name.str.contains("green", literal=True))
        .join(partsupp, left_on="p_partkey", right_on="ps_partkey")
        .join(supplier, left_on="ps_suppkey", right_on="s_suppkey")
        .join(nation, left_on="s_nationkey", right_on="n_nationkey")
        .join(lineitem, left_on=["p_partkey", "ps_suppkey"], right_on=["l_partkey", "l_suppkey"])
        .join(orders, left_on="l_orderkey", right_on="o_orderkey")
        .group_by("n_name", year=col.o_orderdate.dt.year())
        .agg(profit=(col.l_extendedprice * (1 - col.l_discount) - col.ps_supplycost * col.l_quantity).sum())
        .sort("n_name", "year", descending=[False, True])""",
    order="n_name, year DESC",
)

Q10 = question(
    10,
    "the customers who returned the most",
    [ORDERS, LINEITEM, CUSTOMER, NATION],
    usql="""
        @result =
            SELECT c_custkey, c_name, c_acctbal, n_name, c_address, c_phone, c_comment,
                   SUM(l_extendedprice * (1 - l_discount)) AS revenue
            FROM @orders JOIN @lineitem ON o_orderkey == l_orderkey
                 JOIN @customer ON o_custkey == c_custkey
                 JOIN @nation ON c_nationkey == n_nationkey
            WHERE l_returnflag == "R"
                  AND o_orderdate >= new DateTime(1993, 10, 1) AND o_orderdate < new DateTime(1994, 1, 1)
            GROUP BY c_custkey, c_name, c_acctbal, n_name, c_address, c_phone, c_comment;""",
    sql="""
        SELECT c_custkey, c_name, c_acctbal, n_name, c_address, c_phone, c_comment,
               sum(l_extendedprice * (1 - l_discount)) AS revenue
        FROM orders JOIN lineitem ON o_orderkey = l_orderkey
             JOIN customer ON o_custkey = c_custkey
             JOIN nation ON c_nationkey = n_nationkey
        WHERE l_returnflag = 'R' AND o_orderdate >= DATE '1993-10-01' AND o_orderdate < DATE '1994-01-01'
        GROUP BY ALL""",
    polars="""
        orders.filter(col.o_orderdate.is_between(pl.date(1993, 10, 1), pl.date(1993, 12, 31)))
        .join(lineitem.filter(col.l_returnflag == "R"), left_on="o_orderkey", right_on="l_orderkey")
        .join(customer, left_on="o_custkey", right_on="c_custkey")
        .join(nation, left_on="c_nationkey", right_on="n_nationkey")
        .group_by("o_custkey", "c_name", "c_acctbal", "n_name", "c_address", "c_phone", "c_comment")
        .agg(revenue=(col.l_extendedprice * (1 - col.l_discount)).sum())
        .sort("revenue", descending=True)
        .head(20)""",
    order="revenue DESC",
    limit=20,
)

Q11 = question(
    11,
    "the parts that make up most of a nation's stock",
    [NATION, SUPPLIER, PARTSUPP],
    usql="""
        @stock =
            SELECT ps_partkey, SUM(ps_supplycost * ps_availqty) AS worth
            FROM @nation JOIN @supplier ON n_nationkey == s_nationkey
                 JOIN @partsupp ON s_suppkey == ps_suppkey
            WHERE n_name == "GERMANY"
            GROUP BY ps_partkey;
        @total = SELECT SUM(worth) AS total FROM @stock;
        @count = SELECT COUNT(*) AS suppliers FROM @supplier;
        @result =
            SELECT ps_partkey, worth
            FROM @stock CROSS JOIN @total CROSS JOIN @count
            WHERE worth > total / suppliers;""",
    sql="""
        WITH stock AS MATERIALIZED (
            SELECT ps_partkey, sum(ps_supplycost * ps_availqty) AS worth
            FROM nation JOIN supplier ON n_nationkey = s_nationkey JOIN partsupp ON s_suppkey = ps_suppkey
            WHERE n_name = 'GERMANY'
            GROUP BY ALL)
        FROM stock
        WHERE worth > (SELECT sum(worth) FROM stock) / (SELECT count(*) FROM supplier)""",
    polars="""
        nation.filter(col.n_name == "GERMANY")
        .join(supplier, left_on="n_nationkey", right_on="s_nationkey")
        .join(partsupp, left_on="s_suppkey", right_on="ps_suppkey")
        .group_by("ps_partkey")
        .agg(worth=(col.ps_supplycost * col.ps_availqty).sum())
        .join(supplier.select(suppliers=col.s_suppkey.count()), how="cross")
        .filter(col.worth > col.worth.sum() / col.suppliers)
        .select("ps_partkey", "worth")
        .sort("worth", "ps_partkey", descending=[True, False])""",
    order="worth DESC, ps_partkey",
)

Q12 = question(
    12,
    "late lines, by mode and priority",
    [ORDERS, LINEITEM],
    usql="""
        @result =
            SELECT l_shipmode, SUM((o_orderpriority IN ("1-URGENT", "2-HIGH")) ? 1 : 0) AS high,
                   SUM((o_orderpriority IN ("1-URGENT", "2-HIGH")) ? 0 : 1) AS low
            FROM @orders JOIN @lineitem ON o_orderkey == l_orderkey
            WHERE l_shipmode IN ("MAIL", "SHIP") AND l_commitdate < l_receiptdate
                  AND l_shipdate < l_commitdate
                  AND l_receiptdate >= new DateTime(1994, 1, 1) AND l_receiptdate < new DateTime(1995, 1, 1)
            GROUP BY l_shipmode;""",
    sql="""
        SELECT l_shipmode, count_if(o_orderpriority IN ('1-URGENT', '2-HIGH')) AS high,
               count_if(o_orderpriority NOT IN ('1-URGENT', '2-HIGH')) AS low
        FROM orders JOIN lineitem ON o_orderkey = l_orderkey
        WHERE l_shipmode IN ('MAIL', 'SHIP') AND l_commitdate < l_receiptdate AND l_shipdate < l_commitdate
              AND l_receiptdate >= DATE '1994-01-01' AND l_receiptdate < DATE '1995-01-01'
        GROUP BY ALL""",
    polars="""
        lineitem.filter(col.l_shipmode.is_in(["MAIL", "SHIP"]),
                        col.l_commitdate < col.l_receiptdate, col.l_shipdate < col.l_commitdate,
                        col.l_receiptdate.is_between(pl.date(1994, 1, 1), pl.date(1994, 12, 31)))
        .join(orders, left_on="l_orderkey", right_on="o_orderkey")
        .with_columns(urgent=col.o_orderpriority.is_in(["1-URGENT", "2-HIGH"]))
        .group_by("l_shipmode")
        .agg(high=col.urgent.sum(), low=(~col.urgent).sum())
        .sort("l_shipmode")""",
    order="l_shipmode",
)

Q13 = question(
    13,
    "customers by their number of orders",
    [CUSTOMER, ORDERS],
    usql="""
        @plain = SELECT o_orderkey, o_custkey FROM @orders WHERE o_comment NOT LIKE "%special%requests%";
        @counts =
            SELECT COUNT(o_orderkey) AS placed
            FROM @customer LEFT JOIN @plain ON c_custkey == o_custkey
            GROUP BY c_custkey;
        @result = SELECT placed, COUNT(*) AS customers FROM @counts GROUP BY placed;""",
    sql="""
        SELECT placed, count(*) AS customers
        FROM (SELECT count(o_orderkey) AS placed
              FROM customer LEFT
                   JOIN orders ON c_custkey = o_custkey AND o_comment NOT LIKE '%special%requests%'
              GROUP BY c_custkey)
        GROUP BY ALL""",
    polars="""
        customer
        .join(orders.filter(~col.o_comment.str.contains("special.*requests")),
              left_on="c_custkey", right_on="o_custkey", how="left")
        .group_by("c_custkey")
        .agg(placed=col.o_orderkey.count())
        .group_by("placed")
        .agg(customers=pl.len())
        .sort("customers", "placed", descending=True)""",
    order="customers DESC, placed DESC",
)

Q14 = question(
    14,
    "the share of promoted parts in a month",
    [LINEITEM, PART],
    usql="""
        @result =
            SELECT 100 * SUM(p_type.StartsWith("PROMO") ? l_extendedprice * (1 - l_discount) : 0)
                       / SUM(l_extendedprice * (1 - l_discount)) AS share
            FROM @lineitem JOIN @part ON l_partkey == p_partkey
            WHERE l_shipdate >= new DateTime(1995, 9, 1) AND l_shipdate < new DateTime(1995, 10, 1);""",
    sql="""
        SELECT 100 * sum(if(p_type LIKE 'PROMO%', l_extendedprice * (1 - l_discount), 0))
                   / sum(l_extendedprice * (1 - l_discount)) AS share
        FROM lineitem JOIN part ON l_partkey = p_partkey
        WHERE l_shipdate >= DATE '1995-09-01' AND l_shipdate < DATE '1995-10-01'""",
    polars="""
        lineitem.filter(col.l_shipdate.is_between(pl.date(1995, 9, 1), pl.date(1995, 9, 30)))
        .join(part, left_on="l_partkey", right_on="p_partkey")
        .select(net=col.l_extendedprice * (1 - col.l_discount), promoted=col.p_type.str.starts_with("PROMO"))
        .select(share=100 * pl.when(col.promoted).then(col.net).otherwise(0).sum() / col.net.sum())""",
)

Q15 = question(
    15,
    "the top supplier of a quarter",
    [LINEITEM, SUPPLIER],
    usql="""
        @revenues =
            SELECT l_suppkey, SUM(l_extendedprice * (1 - l_discount)) AS revenue
            FROM @lineitem
            WHERE l_shipdate >= new DateTime(1996, 1, 1) AND l_shipdate < new DateTime(1996, 4, 1)
            GROUP BY l_suppkey;
        @best = SELECT MAX(revenue) AS most FROM @revenues;
        @result =
            SELECT s_suppkey, s_name, s_address, s_phone, revenue
            FROM @revenues JOIN @best ON revenue == most JOIN @supplier ON l_suppkey == s_suppkey;""",
    sql="""
        WITH revenues AS MATERIALIZED (
            SELECT l_suppkey, sum(l_extendedprice * (1 - l_discount)) AS revenue
            FROM lineitem
            WHERE l_shipdate >= DATE '1996-01-01' AND l_shipdate < DATE '1996-04-01'
            GROUP BY ALL)
        SELECT s_suppkey, s_name, s_address, s_phone, revenue
        FROM revenues JOIN supplier ON l_suppkey = s_suppkey
        WHERE revenue = (SELECT max(revenue) FROM revenues)""",
    polars="""
        lineitem.filter(col.l_shipdate.is_between(pl.date(1996, 1, 1), pl.date(1996, 3, 31)))
        .group_by("l_suppkey")
        .agg(revenue=(col.l_extendedprice * (1 - col.l_discount)).sum())
        .filter(col.revenue == col.revenue.max())
        .join(supplier, left_on="l_suppkey", right_on="s_suppkey")
        .select("l_suppkey", "s_name", "s_address", "s_phone", "revenue")
        .sort("l_suppkey")""",
    order="s_suppkey",
)

QUERIES = [Q8, Q9, Q10, Q11, Q12, Q13, Q14, Q15]
