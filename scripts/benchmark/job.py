"""A job, in three languages.

A job sees each of its tables, already declared with its schema, under the table's name. The U-SQL must
assign @result; the SQL is a query; the Polars is an expression that gives a LazyFrame.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from .tables import Form, Table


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
    output_form: Form = Form.CSV
