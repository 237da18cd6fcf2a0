"""Extractors.Parquet, on files that pyarrow and DuckDB wrote."""

import json
import os
import shutil
import subprocess

from harness import HERE, Skip, expect_equal, test

ROWS = 2300
ODD_ROW = ROWS - 8  # from 1
LAYOUTS = ["usual", "plain", "fallback", "deltas", "prefixes", "split", "int96", "whole"]


def write_samples(store, name):
    python = os.environ.get("USQL_PYARROW_PYTHON", "python3")
    command = [python, str(HERE / "parquet_samples.py"), str(store.path), str(ROWS), name]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if "No module named 'pyarrow'" in result.stderr:
        raise Skip("pyarrow was not found; set USQL_PYARROW_PYTHON to a Python that has it")
    assert result.returncode == 0, result.stderr


def copy(columns, source, target, where="true"):
    return (
        f'@t = EXTRACT {columns} FROM "/{source}" USING Extractors.Parquet();\n'
        f'OUTPUT (SELECT * FROM @t WHERE {where}) TO "/{target}" USING Outputters.Json();\n'
    )


def rows_of(store, name):
    return [json.loads(line, parse_float=str) for line in store.read(name).split("\n")[:-1]]


def comparable(value, like):
    """The order of a map's keys counts, and a real's spelling does not."""
    if isinstance(like, float) and value is not None:
        return repr(float(value))
    return str(value) if isinstance(like, str) and value is not None else json.dumps(value)


@test()
def every_layout_of_pyarrow(store):
    write_samples(store, "layouts")
    store.write("job.usql", "".join(copy("*", f"{name}-0.parquet", f"{name}.json") for name in LAYOUTS))
    store.run("--extent-size", "16K", "job.usql", ranks=2)
    expected = json.loads(store.read("layouts.json"))
    rows = rows_of(store, f"{LAYOUTS[0]}.json")
    expect_equal(list(rows[0]), list(expected), "the columns")
    assert len(rows) == ROWS
    for name, values in expected.items():
        got = [comparable(row[name], value) for row, value in zip(rows, values, strict=True)]
        expect_equal(got, [comparable(value, value) for value in values], name)
    for name in LAYOUTS[1:]:
        expect_equal(
            store.read(f"{name}.json").split("\n"), store.read(f"{LAYOUTS[0]}.json").split("\n"), name
        )


DUCKDB_ROWS = """
SELECT i::INT AS i, if(i % 7 = 0, NULL, i * 1234567891011) AS big, (i % 200)::UTINYINT AS tiny,
       i % 3 = 0 AS flag, 'name ' || i * 7919 AS name, 'kind é ' || i % 5 AS kind, (i + 0.5)::DOUBLE AS real,
       ((i - 500) * 1.25)::DECIMAL(12, 2) AS price, md5(i::TEXT)::UUID AS guid,
       [i, NULL, -i][:i % 4] AS items, MAP {'a': [i], 'b': NULL} AS lists
FROM range(5000) t(i)"""


@test()
def files_of_duckdb(store):
    if not shutil.which("duckdb"):
        raise Skip("duckdb is not on PATH")
    targets = ["'v1.parquet'", "'v2.parquet' (PARQUET_VERSION v2, COMPRESSION zstd)", "'rows.json'"]
    script = "".join(f"COPY ({DUCKDB_ROWS}) TO {target};" for target in targets)
    subprocess.run(["duckdb", "-c", script], cwd=store.path, check=True)
    store.write("job.usql", copy("*", "v1.parquet", "v1.json") + copy("*", "v2.parquet", "v2.json"))
    store.run("job.usql")
    got = [
        [json.loads(line) for line in store.read(f"{name}.json").splitlines()]
        for name in ("v1", "v2", "rows")
    ]
    expect_equal(got[0], got[2], "version 1")
    expect_equal(got[1], got[2], "version 2")


@test()
def names_and_conversions(store):
    write_samples(store, "limits")
    columns = "[ ID ] short, big decimal?, high long, tenth double, raw byte[], [s.a] float, lost int?"
    where = f"[ ID ] == {ODD_ROW - 1}"
    store.write("job.usql", copy(columns, "limits.parquet", "out.json", where))
    store.run("job.usql")
    row = ODD_ROW - 1
    wanted = [row, 2**53 + 1, 2**32 * row // ROWS, "0.1", "636166E9", row, None]
    expect_equal(list(rows_of(store, "out.json")[0].values()), wanted, "the row")
    store.write(
        "job.usql", copy("Id int, vast decimal, fine decimal", "limits.parquet", "out.json", "Id == 0")
    )
    store.run("job.usql")
    assert rows_of(store, "out.json") == [{"Id": 0, "vast": f"{10**25}.000", "fine": "0.05" + "0" * 26}]


MISFITS = {
    "big int?": f"column 'big', row {ODD_ROW}: 9007199254740993 does not fit int",
    "big double?": f"row {ODD_ROW}: 9007199254740993 does not fit double",
    "big long?, gap int, Id byte": "column 'Id', row 257: 256 does not fit byte",
    "gap int, high int": f"column 'high', row {ROWS // 2 + 1}: 2147483648 does not fit int",
    "gap int": f"row {ODD_ROW}: a value is null",
    "tenth float": f"row {ODD_ROW}: 0.1",
    "raw string": f'row {ODD_ROW}: "caf\\xE9" is not valid UTF-8',
    "vast decimal": f"row {ODD_ROW}: {10**37}E-8 does not fit decimal",
    "fine decimal": f"row {ODD_ROW}: 1E-30 does not fit decimal",
    "late DateTime": f"row {ODD_ROW}: the date is not within",
    "items SQL.ARRAY<int>": f"column 'items', row {ODD_ROW}: a value is null",
    "price double": "the file has decimal?, which cannot be read as double",
    "s string": "column 's': it holds structs",
    "lost int": "column 'lost': the file has no such column",
    "twice long": "2 columns of this name",
}


def expect_refusal(store, columns, source, cause):
    store.write("job.usql", copy(columns, source, "out.json"))
    message = store.run("job.usql", status=1).error()
    assert source in message and cause in message, message


@test()
def what_does_not_fit_is_refused(store):
    write_samples(store, "limits")
    for columns, cause in MISFITS.items():
        expect_refusal(store, columns, "limits.parquet", cause)


@test()
def damage_is_refused(store):
    write_samples(store, "limits")
    good = (store.path / "limits.parquet").read_bytes()
    footer = len(good) - 8 - int.from_bytes(good[-8:-4], "little")
    for damaged, cause in [
        (good[:-1], "not a Parquet file"),
        (good[:-4] + b"PARE", "encryption is not supported"),
        (good[:footer] + b"\xff" * 40 + good[footer + 40 :], "footer cannot be read"),
        (good[:100] + bytes([good[100] ^ 1]) + good[101:], "checksum"),
    ]:
        (store.path / "bad.parquet").write_bytes(damaged)
        expect_refusal(store, "Id int", "bad.parquet", cause)


# Each is true in one row group of the ten.
FILTERS = [
    ("", "Id == 1000", [1000]),
    (", high uint", "high > 4293000000", [ROWS - 1]),
    (", word string", 'word == "é002000"', [2000]),
    (", price decimal", "price < -11.49m", [0]),
    (", gap int?", "gap == null", [ODD_ROW - 1]),
    (", real double", "real < 2", [0, 1]),
]


@test("1K", "64M")
def statistics_skip_row_groups(store, extent_size):
    write_samples(store, "limits")
    filters = [*FILTERS, (", real double", "!(real >= 0)", [ODD_ROW - 1])]
    parts = []
    for index, (columns, where, _) in enumerate(filters):
        shutil.copy(store.path / "limits.parquet", store.path / f"{index}.parquet")
        parts.append(copy(f"Id int{columns}", f"{index}.parquet", f"{index}.json", where))
    store.write("job.usql", "".join(parts))
    store.run("--extent-size", extent_size, "job.usql")
    for index, (_, where, ids) in enumerate(filters):
        expect_equal([row["Id"] for row in rows_of(store, f"{index}.json")], ids, where)

    # The same filters give the same rows when the pages of a group that none of them needs are zeros.
    good = (store.path / "limits.parquet").read_bytes()
    pages = len(good) - int.from_bytes(good[-8:-4], "little")
    begin, end = pages * 15 // 100, pages * 35 // 100
    for index in range(len(FILTERS)):
        (store.path / f"{index}.parquet").write_bytes(good[:begin] + bytes(end - begin) + good[end:])
    store.run("--extent-size", extent_size, "job.usql")
    for index, (_, where, ids) in enumerate(FILTERS):
        expect_equal([row["Id"] for row in rows_of(store, f"{index}.json")], ids, where)
    expect_refusal(store, "Id int", "0.parquet", "damaged")
