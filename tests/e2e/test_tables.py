"""The rows of tables: what is stored comes back, and the layout spares reading and shuffling."""

import json
import random
import struct

from harness import expect_equal, test


def run(store, script, ranks=1):
    """Gives the stages of --stats."""
    store.write("job.usql", script)
    store.run("--stats", "stats.json", "job.usql", ranks=ranks)
    return json.loads(store.read("stats.json"))["stages"]


def output(query, name):
    return f'@{name} = {query}; OUTPUT @{name} TO "/out/{name}.csv" USING Outputters.Csv();\n'


def rows_of(store, name):
    return sorted(store.lines(f"out/{name}.csv"))


def numbers(count):
    return f"(VALUES (0)) AS one(z) CROSS APPLY EXPLODE(Enumerable.Range(0, {count})) AS t(i)"


def extremes(name):
    return [f"{name}.MinValue", f"{name}.MaxValue", f"({name}) 0"]


NUMBERS = ["sbyte", "byte", "short", "ushort", "int", "uint", "long", "ulong", "float", "double", "decimal"]
# For each type, its values and an expression of {} that shows all that one holds.
TYPES = {
    **{name: (extremes(name), "{}") for name in NUMBERS},
    "bool": (["true", "false"], "{}"),
    "char": (["'a'", "'\\uD800'", "'\\uFFFF'"], "(int?) {}"),
    "Guid": (["Guid.Empty", 'Guid.Parse("00112233-4455-6677-8899-aabbccddeeff")'], "{}"),
    "DateTime": (
        ["DateTime.MaxValue", "new DateTime(1, DateTimeKind.Utc)", "new DateTime(7, DateTimeKind.Local)"],
        '{0} == null ? "" : ((DateTime) {0}).Ticks + " " + ((DateTime) {0}).Kind',
    ),
    "string": (['""', '"\\uD83D"', '"ねじ, and more than fifteen bytes"'], "{0}?.Select(c => (int) c).Sum()"),
    "byte[]": (["new byte[0]", "new byte[] {0, 255}"], "{}"),
    "SQL.ARRAY<decimal?>": (
        ["new SQL.ARRAY<decimal?>()", "new SQL.ARRAY<decimal?> {1.50m, null}"],
        '{0} == null ? null : string.Join(";", {0})',
    ),
    "SQL.MAP<string, int?>": (
        ['new SQL.MAP<string, int?> {{"a", 1}, {"b", null}}'],
        '{0} == null ? null : string.Join(";", {0}.Keys) + string.Join(";", {0}.Values)',
    ),
}
for real in ("float", "double"):
    values = [f"{real}.{name}" for name in ("NaN", "Epsilon", "NegativeInfinity")]
    TYPES[real] = ([*extremes(real), *values, f"-({real}) 0.0"], '{0} + " " + 1 / {0}')
TYPES["decimal"][0].extend(["1.50m", "0.0000000000000000000000000001m", "0.000m"])


@test()
def every_value_comes_back(store):
    columns = []
    for name, (values, shown) in TYPES.items():
        is_reference = name in ("string", "byte[]") or name.startswith("SQL")
        columns.append((name if is_reference else f"{name}?", [*values, "null"], shown))
        if not is_reference:
            columns.append((name, values, shown))
    rows = ", ".join(
        f"({row}, "
        + ", ".join(f"({kind}) ({values[row % len(values)]})" for kind, values, _ in columns)
        + ")"
        for row in range(8)
    )
    schema = ", ".join(f"c{c} {kind}" for c, (kind, _, _) in enumerate(columns))
    names = ", ".join(f"c{c}" for c in range(len(columns)))
    shown = ", ".join(f"{form.format(f'c{c}')} AS c{c}" for c, (_, _, form) in enumerate(columns))
    run(
        store,
        f"""CREATE TABLE Kinds(id int, {schema}, INDEX ix CLUSTERED(id) DISTRIBUTED BY HASH(id));
            INSERT INTO Kinds VALUES {rows};"""
        + output(f"SELECT id, {shown} FROM (VALUES {rows}) AS t(id, {names})", "given"),
    )
    run(store, output(f"SELECT id, {shown} FROM Kinds", "stored"))
    assert len(rows_of(store, "given")) == 8
    expect_equal(rows_of(store, "stored"), rows_of(store, "given"), "the rows")


ROWS = 300_000
LABELS = ", ".join(f"PARTITION (new DateTime({day}, DateTimeKind.Utc))" for day in range(40))
LAYOUTS = f"""
    @rows = SELECT i * 7919L % {ROWS} AS id, i % 40 AS day, i * 0.37 AS price FROM {numbers(ROWS)};
    CREATE TABLE Hashed(id long, day int, price double, INDEX ix CLUSTERED(id))
        DISTRIBUTED BY HASH(id) INTO 7;
    INSERT INTO Hashed SELECT * FROM @rows WHERE day > 1;
    INSERT INTO Hashed SELECT * FROM @rows WHERE day == 1 && id < 1000;
    CREATE TABLE Few(INDEX ix CLUSTERED(id) DISTRIBUTED BY DIRECT HASH(id) INTO 2)
        AS SELECT (int) id AS id, day FROM @rows WHERE id % 20 == 2;
    CREATE TABLE Ranged(INDEX ix CLUSTERED(price) DISTRIBUTED BY RANGE(id)) AS SELECT * FROM @rows;
    CREATE TABLE Dealt(INDEX ix CLUSTERED(id DESC) DISTRIBUTED BY ROUND ROBIN) AS SELECT * FROM @rows;
    CREATE TABLE Daily(id long, day DateTime, price double, INDEX ix CLUSTERED(id))
        PARTITIONED BY (day) DISTRIBUTED BY HASH(id);
    ALTER TABLE Daily ADD {LABELS};
    INSERT INTO Daily ON INTEGRITY VIOLATION IGNORE SELECT id, new DateTime(day) AS day, price FROM @rows;
"""
DAYS = {i * 7919 % ROWS: i % 40 for i in range(ROWS)}
HASHED = {key for key, day in DAYS.items() if day > 1 or (day == 1 and key < 1000)}
FEW = set(range(2, ROWS, 20))
# With the rows that each gives, and the most of them that it may hash and send.
SPARED = [
    ("SELECT id, COUNT(*) AS n FROM Hashed GROUP BY id", len(HASHED), 0),
    ("SELECT DISTINCT day, id FROM Daily", ROWS, 0),
    ("SELECT id, ROW_NUMBER() OVER (PARTITION BY id ORDER BY day) AS n FROM Hashed", len(HASHED), 0),
    ("SELECT h.day FROM Hashed AS h JOIN Few AS f ON h.id == f.id", len(HASHED & FEW), 0),
    ("SELECT d.price FROM Daily AS d FULL JOIN Hashed AS h ON h.id == d.id", ROWS, 0),
    ("SELECT f.id FROM Few AS f ANTISEMIJOIN Hashed AS h ON f.id == h.id", len(FEW - HASHED), 0),
    ("SELECT h.day FROM Hashed AS h JOIN Dealt AS d ON h.id == d.id", len(HASHED), ROWS),
]
LOOKUPS = [
    ("Hashed", "id == 7919 * 2", 1),
    ("Hashed", "id IN (7919 * 3, 7919 * 2)", 2),
    ("Ranged", "id BETWEEN 5000 AND 5099", 100),
    ("Dealt", "id == 12345", 1),
    ("Daily", "day == new DateTime(7)", ROWS // 40),
    ("Daily", "day.Ticks % 40 == 7", ROWS // 40),
]


def moved_rows(stages):
    moving = ("hash shuffle", "range shuffle", "broadcast")
    return sum(step["rows"] for stage in stages for step in stage["steps"] if step["step"] in moving)


def bytes_read(stages):
    return sum(rank["bytes_read"] for stage in stages for rank in stage["ranks"])


@test()
def the_layout_spares_work(store):
    assert moved_rows(run(store, LAYOUTS, ranks=3)) > ROWS
    script = "".join(output(query, f"q{n}") for n, (query, _, _) in enumerate(SPARED))
    for ranks in (1, 5):
        assert moved_rows(run(store, script, ranks)) == sum(moved for _, _, moved in SPARED)
        for n, (query, count, _) in enumerate(SPARED):
            assert len(store.lines(f"out/q{n}.csv")) == count, query
    store.write("job.usql", "".join(output(query, f"q{n}") for n, (query, _, _) in enumerate(SPARED[:-1])))
    assert "shuffle" not in store.run("--explain", "job.usql").stdout
    for table, condition, count in LOOKUPS:
        query = f"SELECT COUNT(*) AS n, MAX(id) AS id, MAX(day) AS day, SUM(price) AS price FROM {table}"
        whole = bytes_read(run(store, output(query, "q")))
        part = bytes_read(run(store, output(f"{query} WHERE {condition}", "q")))
        assert store.read("out/q.csv").startswith(f"{count},"), condition
        assert part < whole / 20, f"{condition} reads {part} of the {whole} bytes of {table}"


# Equal keys come in several forms, and as nulls. Each has constants to look for.
KEYS = {
    "n": ("int?", "x % 11 == 0 ? (int?) null : x", ["0", "5", "7L", "null", "2.0"]),
    "s": ("string", "x % 13 == 0 ? null : new string('k', x % 20) + x", ['"k1"', '""', "null", '"kk2"']),
    "r": (
        "double",
        "x == 3 ? double.NaN : i % 2 == 0 && x == 0 ? -0.0 : x / 4.0",
        ["0.0", "-0.0", "0.5", "1"],
    ),
    "m": (
        "decimal?",
        "x % 7 == 6 ? (decimal?) null : i % 2 == 0 ? x * 1.0m : x * 1.00m",
        ["2m", "1.000m", "null"],
    ),
    "t": (
        "DateTime",
        "new DateTime(x, i % 2 == 0 ? DateTimeKind.Utc : DateTimeKind.Unspecified)",
        ["new DateTime(1)", "new DateTime(2, DateTimeKind.Local)"],
    ),
}
SCHEMA = "i int, p int, " + ", ".join(f"{name} {kind}" for name, (kind, _, _) in KEYS.items())


def rows_in_file(name):
    """The keys are computed, since no file format would keep all their forms apart."""
    values = ", ".join(f"{formula} AS {key}" for key, (_, formula, _) in KEYS.items())
    return f"""@{name}File = EXTRACT i int, x int FROM "/{name}.csv" USING Extractors.Csv();
               @{name} = SELECT i, i % 3 AS p, {values} FROM @{name}File;"""


def random_table(store, rng, name, keys):
    """Writes a file, and gives the statements that fill a table from it."""
    count, step = rng.choice([30, 6000, 30000]), rng.randrange(1, 99, 2)
    store.write(f"{name}.csv", "".join(f"{i},{i * step % (count // 2 + 1)}\n" for i in range(count)))
    scheme = rng.choice(3 * [f"HASH({', '.join(keys)})"] + [f"RANGE({keys[0]} DESC)", "ROUND ROBIN"])
    is_partitioned = rng.random() < 0.4
    script = f"""{rows_in_file(name)}
        CREATE TABLE {name}({SCHEMA}, INDEX ix CLUSTERED({rng.choice(list(KEYS))}))
            {"PARTITIONED BY (p)" * is_partitioned} DISTRIBUTED BY {scheme};
        {f"ALTER TABLE {name} ADD PARTITION (0), PARTITION (1), PARTITION (2);" * is_partitioned}"""
    cuts = [0, *sorted(rng.choice([3, rng.randrange(count)]) for _ in range(rng.randrange(3))), count]
    for first, end in zip(cuts, cuts[1:]):
        script += f"""INSERT INTO {name} {"ON INTEGRITY VIOLATION IGNORE" * is_partitioned}
                      SELECT * FROM @{name} WHERE i >= {first} && i < {end};\n"""
    return script


def random_condition(rng, keys):
    def test_of(key):
        chosen = rng.sample(KEYS[key][2], 2)
        if key != "t" and rng.random() < 0.4:
            return f"{key} IN ({', '.join(chosen)})"
        return f"({key} == {chosen[0]} {rng.choice(['', f'OR {chosen[1]} == {key}', 'OR i == 9'])})"

    return " AND ".join([*map(test_of, keys), rng.choice(["true", "true", "p != 1"])])


def random_query(rng, keys):
    """Its tables are {a} and {b}."""
    listed = ", ".join(keys)
    on = " AND ".join(f"a.{key} == b.{key}" for key in rng.sample(keys, len(keys)))
    join = rng.choice(["INNER", "LEFT", "RIGHT", "FULL"])
    few = "(SELECT * FROM {b} WHERE i < 50)"
    groups = f"(SELECT {listed}, MIN(i) AS i FROM {{b}} GROUP BY {listed})"
    return rng.choice(
        [
            f"SELECT i FROM {{a}} WHERE {random_condition(rng, keys)}",
            f"SELECT MIN(i) AS i, COUNT(*) AS c FROM {{a}} GROUP BY {listed}{rng.choice(['', ', p'])}",
            f"SELECT i, RANK() OVER (PARTITION BY {listed} ORDER BY i) AS c FROM {{a}}",
            f"SELECT a.i, b.i AS j FROM {{a}} AS a {join} JOIN {groups} AS b ON {on}",
            f"SELECT a.i, b.i AS j FROM {{a}} AS a {join} JOIN {few} AS b ON {on}",
            f"SELECT i FROM {{a}} AS a {rng.choice(['', 'ANTI'])}SEMIJOIN {{b}} AS b ON {on}",
            f"SELECT MIN(i) AS i FROM {{a}} GROUP BY {listed} UNION ALL SELECT i FROM {groups} AS g",
        ]
    )


@test(0, 2, 3, 4, 6)
def tables_answer_as_files_do(store, seed):
    rng = random.Random(seed)
    keys = [list(KEYS)[seed % len(KEYS)]]
    keys += rng.sample(sorted(set(KEYS) - set(keys)), rng.randrange(2))
    names = ["Ta", "Tb", "Tc"]
    run(store, "".join(random_table(store, rng, name, keys) for name in names), ranks=rng.choice([1, 3]))
    run(store, "ALTER TABLE Ta REBUILD;")
    script = "".join(map(rows_in_file, names))
    queries = [f"SELECT * FROM {{{name}}}" for name in "abc"] + [random_query(rng, keys) for _ in range(14)]
    for n, query in enumerate(queries):
        tables = dict(zip("abc", names if n < len(names) else rng.choices(names, k=2)))
        script += output(query.format(**tables), f"table{n}")
        script += output(query.format(**{key: f"@{name}" for key, name in tables.items()}), f"file{n}")
    run(store, script, ranks=rng.choice([1, 2, 5]))
    for n, query in enumerate(queries):
        expect_equal(rows_of(store, f"table{n}"), rows_of(store, f"file{n}"), query)


@test()
def a_damaged_file_is_reported_by_its_table(store):
    run(
        store,
        "CREATE TABLE Parts(INDEX ix CLUSTERED(i) DISTRIBUTED BY HASH(i)) AS SELECT i, i + 0.5 AS d FROM "
        + numbers(9)
        + ";",
    )
    [name] = [name for name, content in store.files().items() if content.startswith(b"PAR1")]
    whole = (store.path / name).read_bytes()
    store.write("job.usql", output("SELECT * FROM Parts", "q"))
    for damaged in bytes(len(whole)), whole.replace(struct.pack("<d", 3.5), struct.pack("<d", 4.5)):
        (store.path / name).write_bytes(damaged)
        result = store.run("job.usql", status=1)
        assert "master.dbo.Parts" in result.error() and "create it again" in result.stderr, result.stderr
