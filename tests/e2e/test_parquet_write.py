"""DuckDB, pyarrow and our own reader find in our Parquet files what was written."""

import os
import pickle
import random
import shutil
import struct
from contextlib import closing
from datetime import date, datetime, timedelta
from decimal import Decimal
from uuid import UUID

from harness import Skip, execute, expect_equal, test
from oracle import DuckDb

DUMP = """
import pickle, sys, pyarrow.parquet as pq
for name in sys.argv[1:]:
    file = pq.ParquetFile(name)
    table = file.read()
    types = {field.name: str(field.type) for field in table.schema}
    with open(name + ".pickle", "wb") as out:
        pickle.dump((table.to_pydict(), types, file.metadata.to_dict()["row_groups"]), out)
"""


class ArrowFile:
    def __init__(self, store, name):
        self.columns, self.types, self.groups = pickle.loads((store.path / f"{name}.pickle").read_bytes())

    def chunks(self, path):
        return [
            chunk for group in self.groups for chunk in group["columns"] if chunk["path_in_schema"] == path
        ]

    def expect(self, columns):
        for name, values in columns.items():
            got = [value.bytes if isinstance(value, UUID) else value for value in self.columns[name]]
            expect_equal(got, values, name)


def read_with_pyarrow(store, *names):
    python = os.environ.get("USQL_PYARROW_PYTHON", "python3")
    result = execute([python, "-c", DUMP, *names], store.path) if shutil.which(python) else None
    if not result or "ModuleNotFoundError" in result.stderr:
        raise Skip("pyarrow was not found; set USQL_PYARROW_PYTHON to a Python that has it")
    assert result.status == 0, result.stderr
    return [ArrowFile(store, name) for name in names]


def expect_of_both(store, name, columns):
    """DuckDB shows what it has read by copying it. Returns the file as pyarrow sees it."""
    with closing(DuckDb(store.path)) as duckdb:
        duckdb.execute(f"COPY (FROM '{name}') TO 'copy.parquet'")
    ours, copy = read_with_pyarrow(store, name, "copy.parquet")
    ours.expect(columns)
    copy.expect(columns)
    return ours


def between(least, greatest):
    return lambda rng: rng.choice([least, greatest]) if rng.random() < 0.01 else rng.randint(least, greatest)


def whole(bits, is_signed):
    return between(-(2 ** (bits - 1)), 2 ** (bits - 1) - 1) if is_signed else between(0, 2**bits - 1)


def single(rng):
    return struct.unpack("f", struct.pack("f", rng.uniform(-1e6, 1e6)))[0]


MAKERS = {
    "bool": lambda rng: rng.random() < 0.5,
    **{name: whole(8 << i, True) for i, name in enumerate(["sbyte", "short", "int", "long"])},
    **{name: whole(8 << i, False) for i, name in enumerate(["byte", "ushort", "uint", "ulong"])},
    "char": whole(16, False),
    "float": single,
    "double": lambda rng: rng.uniform(-1e9, 1e9),
    "decimal": lambda rng: Decimal(whole(80, True)(rng)).scaleb(-rng.randrange(4)),
    "DateTime": lambda rng: datetime.min + timedelta(microseconds=between(0, 315537897599999999)(rng)),
    "Guid": lambda rng: rng.randbytes(16),
    "string": lambda rng: "".join(rng.choices("ab\x7fé¿힣😀", k=rng.choice([0, 3, 9, 70]))),
    "byte[]": lambda rng: bytes(rng.choices(b"\x00\xed\xa0\xff", k=rng.choice([1, 9, 70]))),
}


def write_input(store, types, columns):
    """Returns the statement that reads it as @in."""

    def field(value):
        return "~" if value is None else value.hex() if isinstance(value, bytes) else str(value)

    store.write("in.csv", "".join(",".join(map(field, row)) + "\n" for row in zip(*columns.values())))
    schema = ", ".join(f"{name} {types[name]}" for name in columns)
    return f'@in = EXTRACT {schema} FROM "/in.csv" USING Extractors.Csv(nullEscape: "~");\n'


def output(source, name, arguments=""):
    return f'OUTPUT {source} TO "/{name}" USING Outputters.Parquet({arguments});\n'


def expect_statistics(file, columns):
    """Bounds are the least and greatest values, unless those are too long."""
    for name, values in columns.items():
        rest = values
        for group, chunk in zip(file.groups, file.chunks(name), strict=True):
            some, rest = rest[: group["num_rows"]], rest[group["num_rows"] :]
            statistics, present = chunk["statistics"], [value for value in some if value is not None]
            assert statistics["null_count"] == len(some) - len(present), name
            assert statistics["has_min_max"] == bool(present), name
            if not present:
                continue
            got = [
                value.bytes if isinstance(value, UUID) else value
                for value in map(statistics.get, ("min", "max"))
            ]
            assert got[0] <= min(present) and got[1] >= max(present), (name, got)
            for bound, value in zip(got, (min(present), max(present))):
                assert bound == value or (len(value) == 70 and len(bound) <= 64), (name, bound, value)


@test(1, 3)
def every_type(store, ranks):
    rng, rows = random.Random(ranks), 2500
    types, columns = {"id": "int"}, {"id": list(range(rows))}
    for i, (name, make) in enumerate(MAKERS.items()):
        few = [None, *(make(rng) for _ in range(i + 1))]
        types |= {f"many{i}": name, f"few{i}": name + "?" * (name not in ("string", "byte[]"))}
        columns |= {f"many{i}": [make(rng) for _ in range(rows)], f"few{i}": rng.choices(few, k=rows)}
    codecs = ["snappy", "uncompressed", "gzip", "brotli", "zstd"]
    arguments = (
        f'rowGroupRows: 700, columnOptions: "{",".join(f"{i}~{codecs[i % 5]}" for i in range(len(types)))}"'
    )
    read = write_input(store, types, columns)
    store.write(
        "job.usql",
        read
        + output("@in", "out.parquet", arguments)
        + output("(SELECT * FROM @in WHERE id < 0)", "none.parquet"),
    )
    store.run("--extent-size", "600K", "job.usql", ranks=ranks)

    file = expect_of_both(store, "out.parquet", columns)
    expect_statistics(file, columns)
    assert max(group["num_rows"] for group in file.groups) == 700
    expect_equal([chunk["compression"].lower() for chunk in file.groups[0]["columns"][:5]], codecs, "codecs")
    assert (
        not file.chunks("many4")[0]["has_dictionary_page"] and file.chunks("few4")[0]["has_dictionary_page"]
    )
    expect_of_both(store, "none.parquet", {name: [] for name in columns})

    read_back = (
        read.replace("@in", "@back")
        .replace("in.csv", "out.parquet")
        .replace('Csv(nullEscape: "~")', "Parquet()")
    )
    store.write("back.usql", read_back + output("@back", "again.parquet"))
    store.run("back.usql")
    read_with_pyarrow(store, "again.parquet")[0].expect(columns)


@test()
def pages_and_dictionaries(store):
    rng, rows = random.Random(1), 40_000
    columns = {
        "fills": [f"{i % 7 if i < 20_000 else i:0>100}" for i in range(rows)],
        "late": [None if i < 30_000 else i for i in range(rows)],
        "never": [None] * rows,
        "runs": [i // 1000 if i % 5000 > 99 else rng.choice([None, i]) for i in range(rows)],
        "noise": [rng.randbytes(40) for _ in range(rows)],
    }
    types = dict.fromkeys(columns, "long?") | {"fills": "string", "noise": "byte[]"}
    script = output("@in", "out.parquet") + output("@in", "small.parquet", "rowGroupSize: 1")
    store.write("job.usql", write_input(store, types, columns) + script)
    store.run("--extent-size", "64M", "job.usql")
    file = expect_of_both(store, "out.parquet", columns)
    assert len(file.groups) == 1 and file.chunks("fills")[0]["has_dictionary_page"]
    small = expect_of_both(store, "small.parquet", columns)
    sizes = [sum(chunk["total_compressed_size"] for chunk in group["columns"]) for group in small.groups]
    assert len(sizes) > 1 and max(sizes) <= 2**20, sizes


@test(1, 2)
def arrays_and_maps(store, ranks):
    ids = range(3000)
    select = """@out = SELECT id,
        id % 5 == 4 ? null : new SQL.ARRAY<int?>(
            Enumerable.Range(0, id % 5).Select(k => k == 1 ? null : (int?)(id + k))) AS numbers,
        new SQL.ARRAY<SQL.ARRAY<string>> {
            null, new SQL.ARRAY<string> {}, new SQL.ARRAY<string> {id.ToString(), null}} AS lists,
        id % 2 == 0 ? new SQL.MAP<string, SQL.ARRAY<decimal>> {} : new SQL.MAP<string, SQL.ARRAY<decimal>> {
            {"b", null}, {"a", new SQL.ARRAY<decimal> {id / 8m, -1m}}} AS prices,
        new SQL.ARRAY<SQL.MAP<int, bool?>> {new SQL.MAP<int, bool?> {{id, true}, {-1, null}}, null} AS maps
        FROM @in;"""
    columns = {
        "numbers": [None if i % 5 == 4 else [None if k == 1 else i + k for k in range(i % 5)] for i in ids],
        "lists": [[None, [], [str(i), None]] for i in ids],
        "prices": [[("a", [Decimal(i) / 8, -1]), ("b", None)] if i % 2 else [] for i in ids],
        "maps": [[[(-1, None), (i, True)], None] for i in ids],
    }
    store.write(
        "job.usql", write_input(store, {"id": "int"}, {"id": ids}) + select + output("@out", "out.parquet")
    )
    store.run("--extent-size", "5K", "job.usql", ranks=ranks)
    expect_of_both(store, "out.parquet", columns)


@test()
def decimals_widen_whichever_rank_sees_the_need(store):
    filler = [Decimal(1)] * 500
    columns = {
        "plain": [Decimal("1.50"), *filler, Decimal(-3)],
        "both": [Decimal(10**17), *filler, Decimal("-0.001")],
        "widest": [Decimal("-0.0000000000000000000000000001"), *filler, Decimal(1 - 2**96)],
    }
    read = write_input(store, dict.fromkeys(columns, "decimal"), columns)
    store.write("job.usql", read + output("@in", "out.parquet"))
    store.run("--extent-size", "1K", "job.usql", ranks=2)
    [file] = read_with_pyarrow(store, "out.parquet")
    file.expect(columns)
    expect_statistics(file, columns)
    expect_equal(
        list(file.types.values()), ["decimal128(18, 2)", "decimal128(38, 3)", "decimal256(57, 28)"], "types"
    )


@test()
def options_round_and_cut(store):
    select = r"""@out = SELECT m AS a, m AS b, m AS c, m AS d, t AS e, t AS f, t AS g, s, x
        FROM (VALUES (1.005m, new DateTime(1969, 12, 31).AddTicks(863999999999), "a\uD83D", 0.0),
                     (-99.994m, new DateTime(2021, 3, 4).AddTicks(12345), "\uDE00\uD7A3", double.NaN))
        AS v(m, t, s, x);"""
    given = 'columnOptions: "0:4.2, 1.0 ~ gzip,2:20.5,3:12,4:micro,5:milli~zstd,6:days"'
    store.write("job.usql", select + output("@out", "out.parquet", given))
    store.run("job.usql")
    exact = [Decimal("1.005"), Decimal("-99.994")]
    columns = {
        "a": [Decimal("1.01"), Decimal("-99.99")],
        "b": [1, -100],
        "c": exact,
        "d": exact,
        "e": [datetime(1969, 12, 31, 23, 59, 59, 999999), datetime(2021, 3, 4, microsecond=1234)],
        "f": [datetime(1969, 12, 31, 23, 59, 59, 999000), datetime(2021, 3, 4, microsecond=1000)],
        "g": [date(1969, 12, 31), date(2021, 3, 4)],
        "s": ["a\ufffd", "\ufffd\ud7a3"],
    }
    file = expect_of_both(store, "out.parquet", columns)
    expect_statistics(file, columns)
    stored = [file.chunks(name)[0]["physical_type"] for name in "abcd"]
    expect_equal(stored, ["INT32", "INT64", "FIXED_LEN_BYTE_ARRAY", "INT64"], "physical types")
    with closing(DuckDb(store.path)) as duckdb:
        assert duckdb.number("SELECT count(*) FROM 'out.parquet' WHERE x = 'NaN'::DOUBLE") == 1


@test()
def bad_options_are_named(store):
    for arguments, status, cause in [
        ("rowGroupSize: 1025", 2, "'rowGroupSize' must be at most 1024"),
        ("rowGroupRows: 0", 2, "'rowGroupRows' must be at least 1"),
        ('columnOptions: "3~gzip"', 2, "the indexes are 0 to 2"),
        ('columnOptions: "0:5.2"', 2, "is for a decimal, but the column 'id' is int"),
        ('columnOptions: "1:days"', 2, "is for a DateTime, but the column 'price' is decimal"),
        ('columnOptions: "2:nano"', 2, "needs the unit"),
        ('columnOptions: "1:58"', 2, "needs a precision from 1 to 57"),
        ('columnOptions: "1:2.3"', 2, "needs a scale from 0 to 2"),
        ('columnOptions: "1~lzo"', 2, "needs the compression"),
        ('columnOptions: "1.2,1~gzip"', 2, "'price' a second time"),
        ('columnOptions: "1:5;"', 2, "is not an option"),
        ('columnOptions: "1:4.2"', 1, "99.995 of the column 'price' does not fit Parquet's DECIMAL(4, 2)"),
        ('columnOptions: "1:2"', 1, "99.995 of the column 'price' does not fit"),
    ]:
        source = "(SELECT * FROM (VALUES (1, 99.995m, DateTime.MinValue)) AS v(id, price, day))"
        store.write("job.usql", output(source, "out.parquet", arguments))
        message = store.run(*["--check"] * (status == 2), "job.usql", status=status).error()
        assert cause in message, message
