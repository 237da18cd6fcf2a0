"""Writes Parquet files with pyarrow, for the reader's tests and as its fuzzer's first corpus.

parquet_samples.py FOLDER ROWS [SET]...

The sets are `layouts` and `limits`, and the default is both. The files of `layouts` hold one table, and
layouts.json has its columns as Outputters.Json spells their values.
"""

import json
import random
import sys
import uuid
from datetime import date, datetime, timedelta
from decimal import Decimal
from pathlib import Path

import pyarrow as pa  # type: ignore[import-not-found]
import pyarrow.parquet as pq  # type: ignore[import-not-found]

chance = random.Random(1)


def integer(bits, signed=True):
    least = -(2 ** (bits - 1)) if signed else 0
    return lambda: chance.choice([least, least + 2**bits - 1, 0, least + chance.getrandbits(bits)])


def decimal(digits, scale):
    return lambda: Decimal(f"{chance.randrange(1 - 10**digits, 10**digits)}E-{scale}")


def moment(microseconds):
    return lambda: (
        datetime(1970, 1, 1) + timedelta(microseconds=microseconds) * chance.randint(-(10**12), 10**12)
    )


def text():
    return chance.choice(["", "a shared beginning ", "é数😀"]) + "x" * chance.choice([0, 1, 14, 15, 16, 130])


def maybe(make):
    return lambda: None if chance.random() < 0.2 else make()


def some(make):
    return lambda: [make() for _ in range(chance.randrange(4))]


def pairs(key, value):
    return lambda: [(key(), value()) for _ in range(chance.randrange(4))]


INTEGERS = {f"i{bits}": (getattr(pa, f"int{bits}")(), integer(bits)) for bits in (8, 16, 32, 64)}
INTEGERS |= {f"u{bits}": (getattr(pa, f"uint{bits}")(), integer(bits, False)) for bits in (8, 16, 32, 64)}
INTEGERS |= {
    "small": (pa.int64(), lambda: chance.randrange(1000)),
    "day": (pa.date32(), lambda: date.fromordinal(chance.randint(1, date.max.toordinal()))),
    "millis": (pa.timestamp("ms"), moment(1000)),
    "micros": (pa.timestamp("us"), moment(7)),
    "nanos": (pa.timestamp("ns"), moment(1)),
}
REALS = {
    "single": (pa.float32(), lambda: chance.randrange(-9999, 9999) / 4),
    "real": (pa.float64(), lambda: chance.choice([chance.random(), 1e300, float("inf"), float("nan")])),
}
FIXED = {
    "d9": (pa.decimal128(9, 2), decimal(9, 2)),
    "d18": (pa.decimal128(18, 0), decimal(18, 0)),
    "d38": (pa.decimal128(38, 10), decimal(28, 10)),
    "d50": (pa.decimal256(50, 28), decimal(28, 28)),
    "fixed": (pa.binary(20), lambda: chance.randbytes(20)),
    "guid": (pa.uuid(), lambda: uuid.UUID(int=chance.getrandbits(128))),
}
STRINGS = {"text": (pa.string(), text), "blob": (pa.binary(), lambda: chance.randbytes(chance.randrange(30)))}
FLAT = INTEGERS | REALS | FIXED | STRINGS | {"flag": (pa.bool_(), lambda: chance.random() < 0.5)}
POINT = pa.struct([("x", pa.int32()), ("tags", pa.list_(pa.string()))])


def point():
    return {"x": maybe(integer(32))(), "tags": maybe(some(text))()}


NESTED = {
    "numbers": (pa.list_(pa.field("item", pa.int32(), nullable=False)), some(integer(32))),
    "table": (pa.list_(pa.list_(pa.string())), some(maybe(some(maybe(text))))),
    "prices": (pa.map_(pa.string(), pa.decimal128(9, 2)), pairs(text, maybe(decimal(9, 2)))),
    "deep": (
        pa.map_(pa.int32(), pa.list_(pa.map_(pa.string(), pa.int64()))),
        pairs(integer(32), maybe(some(maybe(pairs(text, maybe(integer(64))))))),
    ),
    "point": (POINT, point),
    "points": (pa.list_(POINT), some(maybe(point))),
}


def encoded(*choices):
    encodings = {name: encoding for columns, encoding in choices for name in columns}
    return {"use_dictionary": False, "column_encoding": encodings}


DELTAS = encoded((INTEGERS, "DELTA_BINARY_PACKED"), (STRINGS, "DELTA_LENGTH_BYTE_ARRAY"), (["flag"], "RLE"))
PREFIXES = encoded((STRINGS | FIXED, "DELTA_BYTE_ARRAY"), (INTEGERS | REALS, "BYTE_STREAM_SPLIT"))
SMALL_PAGES = {"data_page_size": 300, "write_batch_size": 37}
LAYOUTS = {
    "usual": {"compression": "snappy"},
    "plain": {"compression": "none", "use_dictionary": False, **SMALL_PAGES},
    "fallback": {"compression": "none", "dictionary_pagesize_limit": 200, **SMALL_PAGES},
    "deltas": {"compression": "none", "data_page_version": "2.0", **DELTAS},
    "prefixes": {"compression": "gzip", "write_page_checksum": True, **PREFIXES},
    "split": {"compression": "zstd", "data_page_version": "2.0", **encoded((FIXED, "BYTE_STREAM_SPLIT"))},
    "int96": {"compression": "brotli", "use_deprecated_int96_timestamps": True},
    "whole": {"compression": "lz4", "store_decimal_as_integer": True, "row_group_size": 700},
}


def spelled(value, kind):
    if value is None:
        return None
    if pa.types.is_map(kind):
        return {str(key): spelled(item, kind.item_type) for key, item in sorted(dict(value).items())}
    if pa.types.is_list(kind):
        return [spelled(item, kind.value_type) for item in value]
    if isinstance(value, date):
        whole = value if isinstance(value, datetime) else datetime(value.year, value.month, value.day)
        return whole.isoformat(timespec="microseconds") + "0"
    if isinstance(value, bytes):
        return value.hex().upper()
    if isinstance(value, Decimal):
        return format(value, "f")
    return str(value) if isinstance(value, uuid.UUID) else value


def fields_of(name, values, kind):
    """The reader's columns: one for each field of a struct, in a list too."""
    if kind == POINT:
        for field in kind:
            yield f"{name}.{field.name}", [each and each[field.name] for each in values], field.type
    elif kind == pa.list_(POINT):
        for field in POINT:
            lists = [each and [item and item[field.name] for item in each] for each in values]
            yield f"{name}.{field.name}", lists, pa.list_(field.type)
    else:
        yield name, values, kind


def make_table(columns, rows):
    made = [(name, [maybe(make)() for _ in range(rows)], kind) for name, (kind, make) in columns.items()]
    schema = [pa.field(name, kind) for name, _, kind in made]
    arrays = [
        pa.array([each and each.bytes for each in values] if name == "guid" else values, kind)
        for name, values, kind in made
    ]
    fields = [field for column in made for field in fields_of(*column)]
    expected = {name: [spelled(value, kind) for value in values] for name, values, kind in fields}
    return pa.table(arrays, schema=pa.schema(schema)), expected


def write_layouts(folder, rows):
    """Few rows make a file for each few columns, since a fuzzer does best with small files."""
    columns = list((FLAT | NESTED).items())
    step = len(columns) if rows > 100 else 2
    for first in range(0, len(columns), step):
        table, expected = make_table(dict(columns[first : first + step]), rows)
        for name, options in LAYOUTS.items():
            pq.write_table(table, folder / f"{name}-{first}.parquet", store_schema=False, **options)
        if rows > 100:
            (folder / "layouts.json").write_text(json.dumps(expected))


def write_limits(folder, rows):
    """The row `rows - 9`, from 0, is the odd one."""

    def column(usual, odd, kind):
        return pa.array([odd if row == rows - 9 else usual(row) for row in range(rows)], kind)

    table = {
        "Id": pa.array(range(rows), pa.int32()),
        "big": column(lambda row: None if row % 3 else row % 5, 2**53 + 1, pa.int64()),
        "gap": column(lambda row: row, None, pa.int32()),
        "high": pa.array([2**32 * row // rows for row in range(rows)], pa.uint32()),
        "real": column(float, float("nan"), pa.float64()),
        "tenth": column(float, 0.1, pa.float64()),
        "word": pa.array([f"{'aé'[row * 2 // rows]}{row:06}" for row in range(rows)]),
        "raw": column(lambda row: b"fine", b"caf\xe9", pa.binary()),
        "price": pa.array([Decimal(row - rows // 2) / 100 for row in range(rows)], pa.decimal128(20, 2)),
        "vast": column(lambda row: Decimal(10**25), Decimal(10**29), pa.decimal128(38, 8)),
        "fine": column(lambda row: Decimal("0.05"), Decimal("1E-30"), pa.decimal128(38, 30)),
        "late": column(lambda row: row, 2**60, pa.timestamp("us")),
        "items": column(lambda row: [row] * (row % 3), [1, None], pa.list_(pa.int32())),
        "s": pa.array([{"a": row} for row in range(rows)]),
        "twice": pa.array(range(rows)),
        "TWICE": pa.array(range(rows)),
    }
    schema = pa.table(table).schema
    required = pa.table(table, schema=schema.set(0, schema.field(0).with_nullable(False)))
    options = {"row_group_size": rows // 10, "write_page_checksum": True, "compression": "none"}
    pq.write_table(required, folder / "limits.parquet", store_schema=False, **options)


def main():
    folder, rows, *sets = sys.argv[1:]
    Path(folder).mkdir(parents=True, exist_ok=True)
    for name, write in {"layouts": write_layouts, "limits": write_limits}.items():
        if name in sets or not sets:
            write(Path(folder), int(rows))


if __name__ == "__main__":
    main()
