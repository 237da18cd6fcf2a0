"""The types of the random queries, and random values of them.

Doubles are multiples of 1/4, so that their sums are exact in any order and results can be compared exactly.
Decimals are whole cents, and are written with two to four places, so that equal values differ in scale.
"""

import json
import re
from datetime import datetime, timedelta
from decimal import Decimal
from fractions import Fraction
from math import inf

SQL_TYPES = {
    "int": "INTEGER",
    "long": "BIGINT",
    "double": "DOUBLE",
    "decimal": "DECIMAL(38, 2)",
    "string": "VARCHAR",
    "DateTime": "TIMESTAMP",
    "bool": "BOOLEAN",
}
# The magnitude up to which a type's arithmetic is exact. An integer converts to the types after it.
EXACT_UP_TO = {"int": 2**31 - 1, "long": 2**63 - 1, "double": 2**48, "decimal": 10**24}
EXTREMES = {
    "int": [-(2**31), 2**31 - 1],
    "long": [-(2**63), 2**63 - 1, 2**32],
    "double": [-0.0, 1e300, -1e-9],
    "decimal": [Decimal("-0.00"), Decimal(2**64).scaleb(-2), Decimal("-123456789012345678901.23")],
}
# Around the lengths at which strings are stored inline or compared by prefix, and all that needs quotes.
STEMS = [
    "",
    "a",
    "B",
    "ab",
    "a,b",
    'say "hi"',
    "é",
    "東京",
    " pad ",
    "twelve bytes",
    "a long shared prefix " * 2,
]
NULL_TEXT = "NULL"
FIELD = re.compile(r'((?:"[^"]*")+|[^,"]*),')  # of an output, with the comma after it
ROUGH = "rough"  # the kind of a number whose last digits are left open; it goes straight to an output


def value(kind, n):
    """The value numbered n. All tables share the numbering, so that their keys match."""
    signed = (n + 1) // 2 * (1 if n % 2 else -1)
    if kind == "string":
        return STEMS[n % len(STEMS)] + str(n // len(STEMS) or "")
    if kind == "DateTime":
        return datetime(2000, 1, 1) + timedelta(hours=signed * 31, microseconds=n % 3 * 250_001)
    return {
        "int": signed,
        "long": signed * (1 if n % 3 else 5_000_011),
        "double": signed / 4,
        "decimal": Decimal(signed * 35).scaleb(-2),
        "bool": n % 2 == 1,
    }[kind]


def column_values(rng, kind, nullable, count):
    spread = rng.choice([2, 12, 300, count + 1, count + 1, 4 * count + 1])
    special = [None] if nullable else []
    if rng.random() < 0.15:
        special += EXTREMES.get(kind, [])
    if kind == "string" and rng.random() < 0.1:
        special.append("two\nlines")
    share = rng.choice([3 / (count + 3), 0.02, 0.3]) if special else 0
    return [
        rng.choice(special) if rng.random() < share else value(kind, rng.randrange(spread))
        for _ in range(count)
    ]


def bound_of(kind, items):
    """The largest magnitude, or inf for values that are not fit for exact arithmetic."""
    if kind not in EXACT_UP_TO:
        return inf
    known = (item for item in items if item is not None)
    return max((inf if kind == "double" and item * 4 % 1 else float(abs(item)) for item in known), default=0)


def field(rng, item):
    """A value as a field of an input file."""
    if item is None:
        return NULL_TEXT
    if isinstance(item, datetime):
        return item.isoformat()
    if isinstance(item, Decimal):
        return str(item) + "0" * rng.randrange(3)
    if isinstance(item, str) and (item == "" or any(c in item for c in ',"\n')):
        return '"' + item.replace('"', '""') + '"'
    return str(item)


def declared(kind, nullable):
    return kind + "?" * (nullable and kind != "string")


def literal(kind, item):
    """A value in U-SQL and in SQL."""
    if item is None:
        return f"(({declared(kind, True)})null)", f"NULL::{SQL_TYPES[kind]}"
    if kind == "string":
        return json.dumps(item, ensure_ascii=False), f"'{item}'"
    if kind == "DateTime":
        ticks = (item - datetime.min) // timedelta(microseconds=1) * 10
        return f"new DateTime({ticks}L)", f"TIMESTAMP '{item}'"
    text = str(item).lower()
    suffix = {"long": "L", "decimal": "m"}.get(kind, "")
    return f"({text}{suffix})", f"'{text}'::{SQL_TYPES[kind]}"


def read_field(kind, text):
    """A field of an output, as the value that DuckDB's JSON gives for the same."""
    if text == "":
        return None
    if kind == "string":
        assert text[0] == '"', f"the string {text} is not quoted"
        return text[1:-1].replace('""', '"')
    if kind == "bool":
        return {"True": True, "False": False}[text]
    if kind == "decimal":
        return str(Fraction(text) * 100)
    return {"int": int, "long": int, "double": float, ROUGH: float, "DateTime": str}[kind](text)


def sql_as_output(kind, sql):
    if kind == "decimal":
        return f"({sql} * 100)::HUGEINT::VARCHAR"
    return f"strftime({sql}, '%Y-%m-%dT%H:%M:%S.%f0')" if kind == "DateTime" else sql
