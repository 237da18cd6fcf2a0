"""Queries 16 to 22."""

from __future__ import annotations

from .question import question
from .tables import CUSTOMER, LINEITEM, NATION, ORDERS, PART, PARTSUPP, SUPPLIER

Q16 = question(
    16,
    "the number of suppliers of each kind of part",
    [PART, PARTSUPP, SUPPLIER],
    usql="""
        @blamed = SELECT s_suppkey FROM @supplier WHERE s_comment LIKE "%Customer%Complaints%";
        @result =
            SELECT p_brand, p_type, p_size, COUNT(DISTINCT ps_suppkey) AS suppliers
            FROM @part JOIN @partsupp ON p_partkey == ps_partkey
                 ANTISEMIJOIN @blamed ON ps_suppkey == s_suppkey
            WHERE p_brand != "Brand#45" AND p_type NOT LIKE "MEDIUM POLISHED%"
                  AND p_size IN (49, 14, 23, 45, 19, 3, 36, 9)
            GROUP BY p_brand, p_type, p_size;""",
    sql="""
        SELECT p_brand, p_type, p_size, count(DISTINCT ps_suppkey) AS suppliers
        FROM part JOIN partsupp ON p_partkey = ps_partkey
             ANTI JOIN (FROM supplier WHERE s_comment LIKE '%Customer%Complaints%') ON ps_suppkey = s_suppkey
        WHERE p_brand <> 'Brand#45' AND p_type NOT LIKE 'MEDIUM POLISHED%'
              AND p_size IN (49, 14, 23, 45, 19, 3, 36, 9)
        GROUP BY ALL""",
    polars="""
        part.filter(col.p_brand != "Brand#45", ~col.p_type.str.starts_with("MEDIUM POLISHED"),
                    col.p_size.is_in([49, 14, 23, 45, 19, 3, 36, 9]))
        .join(partsupp, left_on="p_partkey", right_on="ps_partkey")
        .join(supplier.filter(col.s_comment.str.contains("Customer.*Complaints")),
              left_on="ps_suppkey", right_on="s_suppkey", how="anti")
        .group_by("p_brand", "p_type", "p_size")
        .agg(suppliers=col.ps_suppkey.n_unique())
        .sort("suppliers", "p_brand", "p_type", "p_size", descending=[True, False, False, False])""",
    order="suppliers DESC, p_brand, p_type, p_size",
)

Q17 = question(
    17,
    "revenue from unusually small lines",
    [PART, LINEITEM],
    usql="""
        @lines =
            SELECT l_quantity, l_extendedprice,
                   AVG((double) l_quantity) OVER (PARTITION BY p_partkey) AS usual
            FROM @part JOIN @lineitem ON p_partkey == l_partkey
            WHERE p_brand == "Brand#23" AND p_container == "MED BOX";
        @result = SELECT SUM(l_extendedprice) / 7 AS yearly FROM @lines WHERE l_quantity < 0.2 * usual;""",
    sql="""
        SELECT sum(l_extendedprice) / 7 AS yearly
        FROM (SELECT l_extendedprice
              FROM part JOIN lineitem ON p_partkey = l_partkey
              WHERE p_brand = 'Brand#23' AND p_container = 'MED BOX'
              QUALIFY l_quantity < 0.2 * avg(l_quantity) OVER (PARTITION BY p_partkey))""",
    polars="""
        part.filter(col.p_brand == "Brand#23", col.p_container == "MED BOX")
        .join(lineitem, left_on="p_partkey", right_on="l_partkey")
        .filter(col.l_quantity < 0.2 * col.l_quantity.mean().over("p_partkey"))
        .select(yearly=col.l_extendedprice.sum() / 7)""",
)

Q18 = question(
    18,
    "the largest orders and their customers",
    [LINEITEM, ORDERS, CUSTOMER],
    usql="""
        @large =
            SELECT l_orderkey, SUM(l_quantity) AS units
            FROM @lineitem
            GROUP BY l_orderkey
            HAVING SUM(l_quantity) > 300;
        @result =
            SELECT c_name, o_custkey, l_orderkey, o_orderdate, o_totalprice, units
            FROM @large JOIN @orders ON l_orderkey == o_orderkey JOIN @customer ON o_custkey == c_custkey;""",
    sql="""
        SELECT c_name, o_custkey, l_orderkey, o_orderdate, o_totalprice, units
        FROM (SELECT l_orderkey, sum(l_quantity) AS units FROM lineitem GROUP BY ALL HAVING units > 300)
             JOIN orders ON l_orderkey = o_orderkey JOIN customer ON o_custkey = c_custkey""",
    polars="""
        lineitem.group_by("l_orderkey")
        .agg(units=col.l_quantity.sum())
        .filter(col.units > 300)
        .join(orders, left_on="l_orderkey", right_on="o_orderkey")
        .join(customer, left_on="o_custkey", right_on="c_custkey")
        .select("c_name", "o_custkey", "l_orderkey", "o_orderdate", "o_totalprice", "units")
        .sort("o_totalprice", "o_orderdate", descending=[True, False])
        .head(100)""",
    order="o_totalprice DESC, o_orderdate",
    limit=100,
)

Q19 = question(
    19,
    "revenue under three sets of conditions",
    [LINEITEM, PART],
    usql="""
        @result =
            SELECT SUM(l_extendedprice * (1 - l_discount)) AS revenue
            FROM @lineitem JOIN @part ON l_partkey == p_partkey
            WHERE l_shipmode IN ("AIR", "AIR REG") AND l_shipinstruct == "DELIVER IN PERSON"
                  AND (p_brand == "Brand#12" AND p_size BETWEEN 1 AND 5 AND l_quantity BETWEEN 1 AND 11
                       AND p_container IN ("SM CASE", "SM BOX", "SM PACK", "SM PKG")
                       OR p_brand == "Brand#23" AND p_size BETWEEN 1 AND 10 AND l_quantity BETWEEN 10 AND 20
                       AND p_container IN ("MED BAG", "MED BOX", "MED PKG", "MED PACK")
                       OR p_brand == "Brand#34" AND p_size BETWEEN 1 AND 15 AND l_quantity BETWEEN 20 AND 30
                       AND p_container IN ("LG CASE", "LG BOX", "LG PACK", "LG PKG"));""",
    sql="""
        SELECT sum(l_extendedprice * (1 - l_discount)) AS revenue
        FROM lineitem JOIN part ON l_partkey = p_partkey
        WHERE l_shipmode IN ('AIR', 'AIR REG') AND l_shipinstruct = 'DELIVER IN PERSON'
              AND (p_brand = 'Brand#12' AND p_size BETWEEN 1 AND 5 AND l_quantity BETWEEN 1 AND 11
                   AND p_container IN ('SM CASE', 'SM BOX', 'SM PACK', 'SM PKG')
                   OR p_brand = 'Brand#23' AND p_size BETWEEN 1 AND 10 AND l_quantity BETWEEN 10 AND 20
                   AND p_container IN ('MED BAG', 'MED BOX', 'MED PKG', 'MED PACK')
                   OR p_brand = 'Brand#34' AND p_size BETWEEN 1 AND 15 AND l_quantity BETWEEN 20 AND 30
                   AND p_container IN ('LG CASE', 'LG BOX', 'LG PACK', 'LG PKG'))""",
    polars="""
        lineitem.filter(col.l_shipmode.is_in(["AIR", "AIR REG"]), col.l_shipinstruct == "DELIVER IN PERSON")
        .join(part, left_on="l_partkey", right_on="p_partkey")
        .filter((col.p_brand == "Brand#12") & col.p_size.is_between(1, 5) & col.l_quantity.is_between(1, 11)
                & col.p_container.is_in(["SM CASE", "SM BOX", "SM PACK", "SM PKG"])
                | (col.p_brand == "Brand#23") & col.p_size.is_between(1, 10)
                & col.l_quantity.is_between(10, 20)
                & col.p_container.is_in(["MED BAG", "MED BOX", "MED PKG", "MED PACK"])
                | (col.p_brand == "Brand#34") & col.p_size.is_between(1, 15)
                & col.l_quantity.is_between(20, 30)
                & col.p_container.is_in(["LG CASE", "LG BOX", "LG PACK", "LG PKG"]))
        .select(revenue=(col.l_extendedprice * (1 - col.l_discount)).sum())""",
)

Q20 = question(
    20,
    "suppliers with too much of some parts",
    [PART, LINEITEM, PARTSUPP, SUPPLIER, NATION],
    usql="""
        @sold =
            SELECT l_partkey, l_suppkey, SUM(l_quantity) AS units
            FROM @lineitem JOIN @part ON l_partkey == p_partkey
            WHERE p_name LIKE "forest%"
                  AND l_shipdate >= new DateTime(1994, 1, 1) AND l_shipdate < new DateTime(1995, 1, 1)
            GROUP BY l_partkey, l_suppkey;
        @stocked =
            SELECT l_suppkey
            FROM @sold JOIN @partsupp ON l_partkey == ps_partkey AND l_suppkey == ps_suppkey
            WHERE ps_availqty > 0.5 * units;
        @result =
            SELECT s_name, s_address
            FROM @supplier JOIN @nation ON s_nationkey == n_nationkey
                 SEMIJOIN @stocked ON s_suppkey == l_suppkey
            WHERE n_name == "CANADA";""",
    sql="""
        WITH sold AS (
                 SELECT l_partkey, l_suppkey, sum(l_quantity) AS units
                 FROM lineitem JOIN part ON l_partkey = p_partkey
                 WHERE p_name LIKE 'forest%' AND l_shipdate >= DATE '1994-01-01'
                       AND l_shipdate < DATE '1995-01-01'
                 GROUP BY ALL),
             stocked AS (
                 SELECT l_suppkey
                 FROM sold JOIN partsupp ON l_partkey = ps_partkey AND l_suppkey = ps_suppkey
                 WHERE ps_availqty > 0.5 * units)
        SELECT s_name, s_address
        FROM supplier JOIN nation ON s_nationkey = n_nationkey SEMI JOIN stocked ON s_suppkey = l_suppkey
        WHERE n_name = 'CANADA'""",
    polars="""
        supplier
        .join(nation.filter(col.n_name == "CANADA"), left_on="s_nationkey", right_on="n_nationkey")
        .join(lineitem.filter(col.l_shipdate.is_between(pl.date(1994, 1, 1), pl.date(1994, 12, 31)))
              .join(part.filter(col.p_name.str.starts_with("forest")),
                    left_on="l_partkey", right_on="p_partkey")
              .group_by("l_partkey", "l_suppkey")
              .agg(units=col.l_quantity.sum())
              .join(partsupp, left_on=["l_partkey", "l_suppkey"], right_on=["ps_partkey", "ps_suppkey"])
              .filter(col.ps_availqty > 0.5 * col.units),
              left_on="s_suppkey", right_on="l_suppkey", how="semi")
        .select("s_name", "s_address")
        .sort("s_name")""",
    order="s_name",
)

Q21 = question(
    21,
    "suppliers who alone kept an order waiting",
    [LINEITEM, SUPPLIER, NATION, ORDERS],
    usql="""
        @lines =
            SELECT l_orderkey, l_suppkey, l_receiptdate > l_commitdate ? (int?) l_suppkey : null AS late
            FROM @lineitem;
        @waiting =
            SELECT l_orderkey, MIN(late) AS culprit, COUNT(late) AS lines
            FROM @lines
            GROUP BY l_orderkey
            HAVING MIN(l_suppkey) < MAX(l_suppkey) AND COUNT(late) > 0 AND MIN(late) == MAX(late);
        @result =
            SELECT s_name, SUM(lines) AS waits
            FROM @supplier JOIN @nation ON s_nationkey == n_nationkey
                 JOIN @waiting ON s_suppkey == culprit
                 JOIN @orders ON l_orderkey == o_orderkey
            WHERE n_name == "SAUDI ARABIA" AND o_orderstatus == "F"
            GROUP BY s_name;""",
    sql="""
        WITH waiting AS (
            SELECT l_orderkey, min(late) AS culprit, count(late) AS lines
            FROM (SELECT *, if(l_receiptdate > l_commitdate, l_suppkey, NULL) AS late FROM lineitem)
            GROUP BY l_orderkey
            HAVING min(l_suppkey) < max(l_suppkey) AND min(late) = max(late))
        SELECT s_name, sum(lines) AS waits
        FROM supplier JOIN nation ON s_nationkey = n_nationkey
             JOIN waiting ON s_suppkey = culprit
             JOIN orders ON l_orderkey = o_orderkey
        WHERE n_name = 'SAUDI ARABIA' AND o_orderstatus = 'F'
        GROUP BY ALL""",
    polars="""
        lineitem.with_columns(late=pl.when(col.l_receiptdate > col.l_commitdate).then(col.l_suppkey))
        .group_by("l_orderkey")
        .agg(culprit=col.late.min(), other=col.late.max(), lines=col.late.count(),
             least=col.l_suppkey.min(), most=col.l_suppkey.max())
        .filter(col.least < col.most, col.culprit == col.other)
        .join(supplier
              .join(nation.filter(col.n_name == "SAUDI ARABIA"),
                    left_on="s_nationkey", right_on="n_nationkey"),
              left_on="culprit", right_on="s_suppkey")
        .join(orders.filter(col.o_orderstatus == "F"), left_on="l_orderkey", right_on="o_orderkey")
        .group_by("s_name")
        .agg(waits=col.lines.sum())
        .sort("waits", "s_name", descending=[True, False])
        .head(100)""",
    order="waits DESC, s_name",
    limit=100,
)

Q22 = question(
    22,
    "rich customers with no orders, by country",
    [CUSTOMER, ORDERS],
    usql="""
        @chosen =
            SELECT c_custkey, c_acctbal, c_phone.Substring(0, 2) AS code
            FROM @customer
            WHERE c_phone.Substring(0, 2) IN ("13", "31", "23", "29", "30", "18", "17");
        @usual = SELECT AVG(c_acctbal) AS mean FROM @chosen WHERE c_acctbal > 0;
        @rich = SELECT c_custkey, c_acctbal, code FROM @chosen CROSS JOIN @usual WHERE c_acctbal > mean;
        @result =
            SELECT code, COUNT(*) AS customers, SUM(c_acctbal) AS balance
            FROM @rich ANTISEMIJOIN @orders ON c_custkey == o_custkey
            GROUP BY code;""",
    sql="""
        WITH chosen AS MATERIALIZED (
            SELECT c_custkey, c_acctbal, left(c_phone, 2) AS code
            FROM customer
            WHERE code IN ('13', '31', '23', '29', '30', '18', '17'))
        SELECT code, count(*) AS customers, sum(c_acctbal) AS balance
        FROM chosen ANTI JOIN orders ON c_custkey = o_custkey
        WHERE c_acctbal > (SELECT avg(c_acctbal) FROM chosen WHERE c_acctbal > 0)
        GROUP BY ALL""",
    polars="""
        customer.select("c_custkey", "c_acctbal", code=col.c_phone.str.slice(0, 2))
        .filter(col.code.is_in(["13", "31", "23", "29", "30", "18", "17"]))
        .filter(col.c_acctbal > col.c_acctbal.filter(col.c_acctbal > 0).mean())
        .join(orders, left_on="c_custkey", right_on="o_custkey", how="anti")
        .group_by("code")
        .agg(customers=pl.len(), balance=col.c_acctbal.sum())
        .sort("code")""",
    order="code",
)

QUERIES = [Q16, Q17, Q18, Q19, Q20, Q21, Q22]
