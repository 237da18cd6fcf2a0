"""The sinks of a Data Accelerator flow: what each is given, and what a failed job leaves."""

import gzip
import json
import sqlite3
from contextlib import closing

from harness import Result, Store, execute, expect_equal, options, test

ROWS = 3000
ORDERED = """Up = SELECT id, name FROM DataXProcessedInput WHERE id % 2 = 0 ORDER BY id;
Down = SELECT id, name FROM DataXProcessedInput WHERE id % 2 = 1 ORDER BY id DESC;
Nobody = SELECT id, name FROM DataXProcessedInput WHERE id < 0;
Other = SELECT 1 AS one;
"""


def file(path: str, kind: str = "json") -> dict[str, object]:
    return {"format": kind, "path": path}


def table(name: str, path: str = "out/a.db") -> dict[str, object]:
    return {"format": "sqlite", "path": path, "table": name}


def shell(line: str) -> dict[str, object]:
    return {"command": ["sh", "-c", line]}


def write_flow(store: Store, script: str, **sinks: dict[str, object]) -> None:
    ids = (i * 7 % ROWS for i in range(ROWS))
    store.write("in.json", "".join(json.dumps({"id": i, "name": f"row {i}"}) + "\n" for i in ids))
    store.write("flow.json", json.dumps({"input": file("in.json"), "sinks": sinks}))
    store.write("job.sql", "--DataXQuery--\n" + script)


def run(store: Store, *more: str, ranks: int = 1, status: int = 0) -> Result:
    return store.run("--flow", "flow.json", "job.sql", *more, ranks=ranks, status=status)


def query(store: Store, sql: str) -> list[tuple[object, ...]]:
    (store.path / "out").mkdir(exist_ok=True)
    with closing(sqlite3.connect(store.path / "out/a.db", isolation_level=None)) as database:
        return database.execute(sql).fetchall()


@test(1, 3)
def tables_follow_each_other_in_their_own_order(store: Store, ranks: int) -> None:
    write_flow(
        store,
        ORDERED + "OUTPUT Nobody, Down, Up TO j, c, p, db, pipe; OUTPUT Other TO j, pipe, second;"
        "OUTPUT Nobody, Nobody TO none;",
        j=file("out/j.json"),
        c=file("out/c.csv.gz", "csv"),
        p=file("out/p.parquet", "parquet"),
        none=file("out/none.csv", "csv"),
        db=table("t"),
        second=table("u"),
        pipe=shell("cat >> out/piped.json; ls /proc/self/fd > out/open; env > out/env"),
    )
    run(store, "--extent-size", "5000", ranks=ranks)
    rows = [(i, f"row {i}") for i in [*range(ROWS - 1, 0, -2), *range(0, ROWS, 2)]]
    lines = [f'{{"id":{i},"name":"{name}"}}' for i, name in rows] + ['{"one":1}']
    fields = [f'{i},"{name}"' for i, name in rows]
    expect_equal(store.read("out/j.json").splitlines(), lines, "json")
    expect_equal(store.read("out/piped.json").splitlines(), lines, "command")
    text = gzip.decompress(store.files()["out/c.csv.gz"]).decode()
    expect_equal(text.split("\r\n"), ['"id","name"', *fields, ""], "csv")
    assert store.lines("out/none.csv") == ['"id","name"']
    expect_equal(query(store, "SELECT * FROM t ORDER BY rowid"), rows, "sqlite")
    assert query(store, "SELECT * FROM u") == [(1,)]
    assert store.read("out/open").split() == ["0", "1", "2", "3"]  # the last is the listing's own
    assert not any(word in store.read("out/env") for word in ("OMPI_MCA", "OMPI_COMM", "PMIX_"))
    assert not list(store.path.rglob(".usql-*"))
    store.write(
        "back.usql",
        '@t = EXTRACT id long?, name string FROM "/out/p.parquet" USING Extractors.Parquet();'
        'OUTPUT @t TO "/back.csv" USING Outputters.Csv();',
    )
    store.run("back.usql")
    expect_equal(store.lines("back.csv"), fields, "parquet")


@test()
def each_sink_spells_each_type(store: Store) -> None:
    write_flow(
        store,
        """T = SELECT true AS `a"b`, 2.5e7 AS d, CAST('NaN' AS double) AS nan, 1.50 AS m,
            DATE '2024-02-29' AS day, TIMESTAMP '2024-02-29 23:44:59.5' AS t, '' AS s, NULL AS n,
            named_struct('x', array(1.0D, NULL), 'y', NULL) AS o;
        OUTPUT T TO j, c, p, db;""",
        j=file("j.json"),
        c=file("c.csv", "csv"),
        p=file("p.parquet", "parquet"),
        db=table('my "t"; --'),
    )
    query(store, "CREATE TABLE kept AS SELECT 7")
    query(store, 'CREATE TABLE "my ""t""; --" AS SELECT 8')
    run(store)
    time, nested = "2024-02-29T23:44:59.500Z", '{"x":[1.0,null],"y":null}'
    quoted = '"' + nested.replace('"', '""') + '"'
    assert store.read("j.json") == (
        '{"a\\"b":true,"d":2.5E7,"nan":"NaN","m":1.50,"day":"2024-02-29",'
        f'"t":"{time}","s":"","n":null,"o":{nested}}}\n'
    )
    assert store.lines("c.csv")[1:] == [f'true,2.5E7,NaN,1.50,2024-02-29,{time},"",,{quoted}']
    assert query(store, 'SELECT * FROM "my ""t""; --"') == [
        (1, 2.5e7, None, "1.50", "2024-02-29", time, "", None, nested)
    ]
    assert query(store, "SELECT * FROM kept") == [(7,)]
    store.write(
        "back.usql",
        '@t = EXTRACT m decimal?, day DateTime?, t DateTime?, n string, o string FROM "/p.parquet"'
        ' USING Extractors.Parquet(); OUTPUT @t TO "/back.csv" USING Outputters.Csv(dateTimeFormat: "s");',
    )
    store.run("back.usql")
    assert store.lines("back.csv") == [f"1.50,2024-02-29T00:00:00,2024-02-29T23:44:59,,{quoted}"]


@test()
def a_failing_sink_changes_nothing(store: Store) -> None:
    """Store.run compares every file after a failure."""
    store.write("old.json", "old\n")
    query(store, "CREATE TABLE t AS SELECT 7")
    query(store, "CREATE VIEW v AS SELECT 7")
    failures: list[tuple[dict[str, object], str]] = [
        (shell("exit 3"), "the sink 'bad' failed: 'sh' exited with status 3"),
        (shell("kill -9 $$"), "the sink 'bad' failed: 'sh' was ended by signal 9"),
        ({"command": ["./absent"]}, "the sink 'bad' cannot start './absent'"),
        (table("t", "in.json"), "the sink 'bad' cannot write the table 't' in 'in.json': file is not a"),
        (table("v"), "the sink 'bad' cannot write the table 'v'"),
        (shell("mkdir late.json"), "cannot write 'late.json'"),
    ]
    for bad, message in failures:
        script = ORDERED + "OUTPUT Up TO old, late, db, fresh, bad;"
        files = {"old": file("old.json"), "late": file("late.json")}
        write_flow(store, script, **files, db=table("t"), fresh=table("t", "new/b.db"), bad=bad)
        assert message in run(store, status=1).error()
        assert not (store.path / "new").exists()


@test()
def a_command_starts_only_in_a_run_and_need_not_read(store: Store) -> None:
    write_flow(store, ORDERED + "OUTPUT Up, Down TO pipe, db;", pipe=shell("echo >> starts"), db=table("t"))
    before = store.files()
    run(store, "--check")
    assert "output pipe (command)" in run(store, "--explain").stdout
    assert store.files() == before
    run(store)
    assert store.read("starts") == "\n"


@test()
def a_killed_job_goes_on_from_its_checkpoint(store: Store) -> None:
    write_flow(
        store,
        ORDERED + "OUTPUT Other TO pipe; OUTPUT Nobody, Up, Down TO pipe, db, c;",
        pipe=shell("if [ -e killed ]; then wc -l > count; else touch killed; kill -9 $PPID; fi"),
        db=table("t"),
        c=file("c.csv", "csv"),
    )
    query(store, "CREATE TABLE t AS SELECT 7")
    command = [str(options.build / "usql-mpi"), "--flow", "flow.json", "job.sql", "--checkpoint", "saved"]
    assert execute(command, store.path).status == -9
    assert query(store, "SELECT * FROM t") == [(7,)] and "c.csv" not in store.files()
    assert "going on from the checkpoint" in run(store, "--checkpoint", "saved").stderr
    assert int(store.read("count")) == len(store.lines("c.csv")) == ROWS + 1
    assert query(store, "SELECT count(*) FROM t") == [(ROWS,)]
    assert not list(store.path.rglob(".usql-*"))


@test()
def sinks_that_cannot_be_written_do_not_compile(store: Store) -> None:
    sinks = {
        "j": file("a"),
        "c": file("./a", "csv"),
        "db": table("t"),
        "same": table("T"),
        "over": file("out/a.db"),
        "set": file("{id}.json"),
        "zipped": file("a.gz", "parquet"),
    }
    for script, message in {
        "T = SELECT 1 AS a, 2 AS A; OUTPUT T TO j;": "twice, so it cannot go to the sink 'j'",
        "OUTPUT Up, Other TO c;": "one has 'id' (bigint) where the other has 'one' (int)",
        "T = SELECT id FROM Up; OUTPUT Up TO db; OUTPUT T TO db;": "they have 2 and 1",
        "OUTPUT Up TO j, c;": "the sinks 'j' and 'c' both write",
        "OUTPUT Up TO db, same;": "the sinks 'db' and 'same' both write",
        "OUTPUT Up TO db, over;": "the sinks 'db' and 'over' both write",
        "OUTPUT Up TO set;": "a sink is one file",
        "OUTPUT Up TO zipped;": "cannot be compressed",
    }.items():
        write_flow(store, ORDERED + script, **sinks)
        assert message in run(store, "--check", status=2).error()
