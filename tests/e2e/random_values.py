"""The types of the random queries, and random values of them.

Doubles are multiples of 1/4, so that their sums are exact in any order and results can be compared exactly.
"""

from datetime import datetime, timedelta
from math import inf

SQL_TYPES = {
    "int": "INTEGER",
    "long": "BIGINT",
    "double": "DOUBLE",
    "string": "VARCHAR",
    "DateTime": "TIMESTAMP",
    "bool": "BOOLEAN",
}
# The magnitude up to which a type's arithmetic is exact. Each converts implicitly to those after it.
EXACT_UP_TO = {"int": 2**31 - 1, "long": 2**63 - 1, "double": 2**48}
EXTREMES = {
    "int": [-(2**31), 2**31 - 1],
    "long": [-(2**63), 2**63 - 1, 2**32],
    "double": [-0.0, 1e300, -1e-9],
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
    return max((abs(item) if item * 4 % 1 == 0 else inf for item in items if item is not None), default=0)


def field(item):
    """A value as a field of an input file."""
    if item is None:
        return NULL_TEXT
    if isinstance(item, datetime):
        return item.isoformat()
    if isinstance(item, str) and (item == "" or any(c in item for c in ',"\n')):
        return '"' + item.replace('"', '""') + '"'
    return str(item)


def literal(kind, item):
    """A value in U-SQL and in SQL."""
    if kind == "string":
        return '"' + item.replace('"', '\\"') + '"', f"'{item}'"
    if kind == "DateTime":
        return f"new DateTime({item.year}, {item.month}, {item.day})", f"TIMESTAMP '{item.date()}'"
    text = str(item).lower()
    return f"({text}{'L' * (kind == 'long')})", f"({text})::{SQL_TYPES[kind]}"


def read_field(kind, text):
    """A field of an output, as the value that DuckDB's JSON gives for the same."""
    if text == "":
        return None
    if kind == "string":
        assert text[0] == '"', f"the string {text} is not quoted"
        return text[1:-1].replace('""', '"')
    if kind == "bool":
        return {"True": True, "False": False}[text]
    return {"int": int, "long": int, "double": float, "DateTime": str}[kind](text)


def sql_as_output(kind, sql):
    return f"strftime({sql}, '%Y-%m-%dT%H:%M:%S.%f0')" if kind == "DateTime" else sql
