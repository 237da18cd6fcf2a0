"""The 22 queries derived from TPC-H, with its validation parameters. Their times are no TPC-H result.

U-SQL has no correlated subqueries, so these are windows, semijoins or one GROUP BY, in all three languages:
no engine is made to read a large file twice. Query 11's fraction, which depends on the scale factor, is one
over the number of suppliers.
"""

from __future__ import annotations

from .tpch import queries_1_to_7, queries_8_to_15, queries_16_to_22

TPCH = [*queries_1_to_7.QUERIES, *queries_8_to_15.QUERIES, *queries_16_to_22.QUERIES]
