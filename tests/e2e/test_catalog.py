"""The catalog's commit, jobs at once, its views, and a data root of each stored format.

For 100 inserts killed at random moments: scripts/test --seeds 1-100 catalog/random_kills
"""

import itertools
import os
import random
import shutil
import signal
import sqlite3
import time
from contextlib import ExitStack, closing

import jobs
from harness import HERE, Store, expect_equal, options, test
from test_commit import EVERY_CALL, fault

CREATE = "CREATE TABLE IF NOT EXISTS T(batch int, n int, INDEX ix CLUSTERED(n) DISTRIBUTED BY HASH(n));"
INSERT = """DECLARE EXTERNAL @batch = 0;
@rows = EXTRACT n int FROM "/numbers.txt" USING Extractors.Csv();
INSERT INTO T SELECT @batch AS batch, n FROM @rows;
@done = SELECT * FROM (VALUES (@batch, 1)) AS v(batch, n);
OUTPUT @done TO "/done/{batch}.csv" USING Outputters.Csv();
"""
COUNT = """@counts = SELECT batch, COUNT(*) AS n, SUM(n) AS total FROM T GROUP BY batch;
OUTPUT @counts TO "/counts.csv" USING Outputters.Csv();"""
NO_LEAK_CHECK = {"ASAN_OPTIONS": "detect_leaks=0"}


def run(store, script, **how):
    store.write("job.usql", script)
    return store.run("job.usql", **how)


def set_up(store, rows, create=True):
    store.write("numbers.txt", "".join(f"{n}\n" for n in range(rows)))
    store.write("insert.usql", CREATE + INSERT)
    store.write("count.usql", COUNT)
    if create:
        run(store, CREATE)


def start_insert(store, batch, **how):
    return jobs.started(store, "--param", f"batch={batch}", "insert.usql", **how)


def data_files(store):
    return sorted(f"{path.parent.name}/{path.name}" for path in store.path.glob("_catalog_/data/*/*"))


def batches(store, rows):
    """Those in the table, each of which must be whole and have its output. Nothing else may be left."""
    store.run("count.usql", env=NO_LEAK_CHECK)
    counts = [line.split(",") for line in store.lines("counts.csv")]
    assert all(count[1:] == [str(rows), str(sum(range(rows)))] for count in counts), counts
    found = sorted(int(count[0]) for count in counts)
    expect_equal(sorted(int(path.stem) for path in store.path.glob("done/*")), found, "the outputs")
    with closing(sqlite3.connect(store.path / "_catalog_/catalog.db")) as database:
        listed = database.execute("SELECT printf('%016x/%s', folder, file) FROM files").fetchall()
    expect_equal(data_files(store), sorted(name for (name,) in listed), "the data files")
    assert not jobs.hidden_names(store.path) and not os.listdir(store.path / "_catalog_/jobs")
    return found


@test()
def a_kill_at_each_step_commits_all_or_nothing(store):
    set_up(store, 10)
    committed = []
    for at in itertools.count(1):
        env = fault(store, EVERY_CALL + " pwrite64", at, SIGNAL=signal.SIGKILL)
        with start_insert(store, at, env=env) as job:
            status, stderr = jobs.end(job)
        assert status in (0, -signal.SIGKILL), stderr
        found = batches(store, 10)
        assert found == [*committed, at] or (found == committed and status), f"step {at}: {found}"
        committed = found
        if status == 0:
            break
    assert 1 < len(committed) < at - 10


@test()
def a_job_that_goes_on_from_a_checkpoint_inserts_once(store):
    set_up(store, 10)
    # Two inserts, so that a stage which has written a table is saved.
    halves = "FROM @rows WHERE n < 5; INSERT INTO T SELECT @batch AS batch, n FROM @rest;"
    rest = "@rest = SELECT n FROM @rows ORDER BY n DESC FETCH 5 ROWS; INSERT"
    store.write("insert.usql", INSERT.replace("INSERT", rest).replace("FROM @rows;", halves))
    notes = ""
    for at in itertools.count(1):
        arguments = "--checkpoint", "saved", "--param", f"batch={at}", "insert.usql"
        env = fault(store, "fdatasync rename", at, SIGNAL=signal.SIGKILL)
        with jobs.started(store, *arguments, env=env) as job:
            if jobs.end(job)[0] == 0:
                break
        notes += store.run(*arguments, env=NO_LEAK_CHECK).stderr
    expect_equal(batches(store, 10), list(range(1, at + 1)), "the batches")
    assert "going on" in notes and "committed already" in notes, notes

    with jobs.started(store, *arguments, env=fault(store, "rename", 2, SIGNAL=signal.SIGKILL)) as job:
        assert jobs.end(job)[0]
    run(store, "CREATE DATABASE Later;")
    store.write("numbers.txt", "1\n")
    for _ in range(2):
        assert "has committed" in store.run(*arguments, status=1).error()


@test()
def a_first_job_that_is_killed_leaves_all_or_nothing(store):
    for at in itertools.count(1):
        shutil.rmtree(store.path)
        set_up(store, 10, create=False)
        with start_insert(store, 1, env=fault(store, "fdatasync rename", at, SIGNAL=signal.SIGKILL)) as job:
            status, _ = jobs.end(job)
        store.run("--param", "batch=2", "insert.usql", env=NO_LEAK_CHECK)
        assert batches(store, 10) in ([[2], [1, 2]] if status else [[1, 2]]), f"step {at}"
        if status == 0:
            break


@test()
def random_kills(store):
    """Few by default: the first 16 seeds give 4 kills, and more give one each."""
    rows = 20_000
    set_up(store, rows)

    def run_until(batch, delay, victim):
        with start_insert(store, batch, ranks=3, env=NO_LEAK_CHECK) as job:
            markers = store.path / "_catalog_/jobs"
            jobs.wait_until(lambda: os.listdir(markers) or job.poll() is not None, "the start")
            start = time.monotonic()
            if delay is None:
                jobs.wait_until(lambda: not os.listdir(markers), "the end")
            else:
                time.sleep(delay)
                jobs.kill_ranks(job, victim)
            return time.monotonic() - start, jobs.end(job)[0]

    seconds, status = run_until(0, None, None)
    committed = [0]
    assert status == 0
    for seed in options.seeds[:: 4 if len(options.seeds) <= 16 else 1]:
        dice = random.Random(seed)
        _, status = run_until(seed, dice.uniform(0, 1.2 * seconds), dice.choice([0, 0, 1, 2, "all"]))
        found = batches(store, rows)
        assert found == [*committed, seed] or (found == committed and status), f"seed {seed}: {found}"
        committed = found


def stopped(stack, store, *arguments):
    """A job that has compiled and is about to make its first folder."""
    env = fault(store, "mkdir", 1, SIGNAL=signal.SIGSTOP)
    job = stack.enter_context(jobs.started(store, *arguments, env=env))
    jobs.wait_until(lambda: jobs.state_of(job.pid) in "TZ", "the job to stop")
    return job


def resume(job):
    job.send_signal(signal.SIGCONT)
    return jobs.end(job)


@test("into a table", "into an empty data root")
def eight_jobs_insert_at_once(store, where):
    set_up(store, 1000, create=where == "into a table")
    with ExitStack() as stack:
        started = [stopped(stack, store, "--param", f"batch={i}", "insert.usql") for i in range(8)]
        for job in started:
            job.send_signal(signal.SIGCONT)
        expect_equal([jobs.end(job) for job in started], [(0, "")] * 8, "the jobs' ends")
    expect_equal(batches(store, 1000), range(8), "the batches")


@test()
def the_later_of_two_that_conflict_changes_nothing(store):
    set_up(store, 10)
    store.write(
        "rewrite.usql",
        "@old = SELECT * FROM T; TRUNCATE TABLE T; INSERT INTO T SELECT * FROM @old WHERE n > 5;"
        'OUTPUT @old TO "/old/rows.csv" USING Outputters.Csv();',
    )
    with ExitStack() as stack:
        job = stopped(stack, store, "rewrite.usql")
        store.run("insert.usql")
        status, stderr = resume(job)
    assert status == 1 and "another job has added to table master.dbo.T" in stderr, stderr
    assert not jobs.hidden_names(store.path) and not (store.path / "old").exists()
    assert batches(store, 10) == [0]


@test()
def a_reader_outlives_a_drop(store):
    set_up(store, 10)
    store.run("insert.usql")
    store.write("read.usql", COUNT.replace("/counts", "/new/counts"))
    with ExitStack() as stack:
        job = stopped(stack, store, "read.usql")
        run(store, "DROP TABLE T;")
        run(store, CREATE)
        assert resume(job) == (0, "")
    assert store.lines("new/counts.csv") == ["0,10,45"] and not data_files(store)


@test()
def no_catalog_is_made_without_a_commit(store):
    set_up(store, 10, create=False)
    store.run("--check", "insert.usql")
    store.run("--explain", "insert.usql")
    store.write("numbers.txt", "1\nx\n")
    store.run("insert.usql", status=1)
    assert not (store.path / "_catalog_").exists()


@test()
def a_second_look_at_the_types_inserts_once(store):
    store.write("wide.csv", "n\n" + "1\n" * 600_000 + "1.5\n")
    run(
        store,
        "CREATE TABLE W(INDEX ix CLUSTERED(n) DISTRIBUTED BY ROUND ROBIN) AS "
        'EXTRACT * FROM "/wide.csv" USING Extractors.Csv(columnHeaderIndex: 0);',
    )
    run(store, '@s = SELECT SUM(n) AS s FROM W; OUTPUT @s TO "/s.csv" USING Outputters.Csv();')
    assert store.lines("s.csv") == ["600001.5"]


VIEWS = {
    "SELECT s.name, d.name AS db FROM usql.schemas AS s JOIN usql.databases AS d "
    "ON s.database_id_guid == d.database_id_guid": ["dbo,Shop", "Sales,Shop"],
    "SELECT name, type, modify_date > create_date AS m FROM usql.objects": [
        "Orders,U,True",
        "Kinds,U,False",
        "Late,V,False",
        "Since,TF,False",
        "Pair,TT,False",
    ],
    'SELECT name, definition.Contains("SELECT") AS d FROM usql.views UNION ALL '
    'SELECT name, definition.Contains("RETURNS") AS d FROM usql.functions': ["Late,True", "Since,True"],
    "SELECT c.name, column_id, max_length, y.name AS type, type_family FROM usql.columns AS c "
    "JOIN usql.types AS y ON c.type_id_guid == y.type_id_guid "
    'WHERE c.name IN ("day", "note", "map", "right")': [
        "day,2,8,DateTime,C#",
        "note,5,4,int?,C#",
        "map,19,-1,SQL.MAP<string, int?>,SQL",
        "right,2,-1,string,C#",
    ],
    "SELECT qualified_name FROM usql.types WHERE is_table_type": ["Shop.dbo.Pair"],
    "SELECT i.name, key_ordinal, column_id, is_descending_key FROM usql.indexes AS i "
    "JOIN usql.index_columns AS c ON i.object_id_guid == c.object_id_guid": [
        "ById,1,1,False",
        "ById,2,4,True",
        "ByKey,1,1,False",
    ],
    "SELECT distribution_type, distribution_type_desc, distribution_count, column_id "
    "FROM usql.distributions AS d JOIN usql.distribution_columns AS c "
    "ON d.object_id_guid == c.object_id_guid": ["2,HASH,4,1", "5,RANGE,0,1"],
    "SELECT column_id, value FROM usql.partitions AS p "
    "JOIN usql.partition_range_values AS v ON p.partition_id_guid == v.partition_id_guid "
    "JOIN usql.partition_parameters AS k "
    "ON k.object_id_guid == p.object_id_guid AND k.parameter_id == v.parameter_id": [
        "2,2024-01-01T00:00:00.0000000Z",
        "3,north",
        "2,2024-01-01T00:00:00.0000000Z",
        "3,",
    ],
    "SELECT name, column_id FROM usql.stats AS s "
    "JOIN usql.stats_columns AS c ON s.stats_id_guid == c.stats_id_guid": ["Prices,4"],
}
FORMAT_1 = HERE.parent / "formats/1"


def copy_of_format_1(store):
    shutil.copytree(FORMAT_1, store.path, dirs_exist_ok=True)


def check_queries(store, start, queries, folder="", **how):
    script = "".join(
        f'@q{i} = {query}; OUTPUT @q{i} TO "{folder}/q{i}.csv" USING Outputters.Csv(quoting: false);\n'
        for i, query in enumerate(queries)
    )
    run(store, start + script, **how)
    for i, (query, rows) in enumerate(queries.items()):
        expect_equal(sorted(store.lines(f"q{i}.csv")), sorted(rows), query)


@test()
def the_views_show_the_state_before_the_script(store):
    copy_of_format_1(store)
    check_queries(store, "USE Shop; DROP SCHEMA Sales; DROP TABLE Kinds; CREATE TABLE New(a int);", VIEWS)


def order(number):
    return f"{number},{'north' if number % 100 else ''},{number % 7}.50"


@test("as stored", "made anew")
def format_1_is_read_and_extended(store, which):
    copy_of_format_1(store)
    if which == "made anew":
        shutil.rmtree(store.path / "_catalog_")
        store.run("make.usql")
        store.run("alter.usql")
    kinds = (FORMAT_1 / "kinds.txt").read_text("utf-8").splitlines()
    lookup = "SELECT id, site, price, note FROM Sales.Orders WHERE id IN (77, 4200, 4201, 9000)"
    queries = {
        "SELECT id, site, price FROM Sales.Orders": [order(n) for n in range(4202)],
        lookup: [order(77) + ",", order(4200) + ",", order(4201) + ",5"],
        "SELECT * FROM Late": ["4200", "4201"],
        "SELECT * FROM Since(Limits.@last) AS s": ["4201,north"],
        "SELECT key, flag, letter, i8, u8, i16, u16, u32, i64, u64, single, real, money, "
        "moment.Ticks, moment.Kind.ToString() AS kind, guid, text, bytes, "
        'list == null ? "none" : string.Join("|", list) AS list, map == null ? -1 : map["k"] AS k '
        "FROM Kinds": kinds,
    }
    check_queries(store, "USE Shop; IMPORT PACKAGE Limits() AS Limits;", queries)
    run(store, "Shop..AddOrder(9000);")
    check_queries(store, "USE Shop;", {lookup: [*queries[lookup], "9000,north,5.50,5"]}, ranks=2)


@test()
def a_data_root_may_be_read_only(store):
    root = Store(store.path / "root")
    copy_of_format_1(root)
    before = root.files()
    store.write("read.usql", f'OUTPUT Shop..Late TO "file://{store.path}/late.csv" USING Outputters.Csv();')
    store.write("drop.usql", "DROP DATABASE Shop;")
    env = {
        **fault(store, "", 0),
        "FAULT_READ_ONLY": str(root.path.resolve()),
        "XDG_STATE_HOME": str(store.path / "state"),
    }
    store.run("--data-root", "root", "read.usql", env=env)
    assert sorted(store.lines("late.csv")) == ["4200", "4201"] and root.files() == before
    assert "read-only" in store.run("--data-root", "root", "drop.usql", env=env, status=1).error()
