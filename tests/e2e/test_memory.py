"""Jobs that must spill give the rows of the same job in memory, and a heavy key does not load one rank."""

import json

import events
from harness import expect_equal, test

ROWS = 60_000
TABLES = """
    @t = SELECT id, key, note, id % 5 == 0 ? 0 : id % 7 AS few, id < 40000 ? 0 : id / 3 AS tied,
                id % 2 == 0 ? (id % 6 == 0 ? 0 : (int?) null) : key AS heavy,
                id % 11 == 0 ? (long?) null : key AS sometimes
         FROM @events;
"""
FRAMES = [
    "SUM(sometimes) OVER (W)",
    "MAX(note) OVER (W ROWS BETWEEN 3 PRECEDING AND 2 FOLLOWING)",
    "SUM(key) OVER (W ROWS BETWEEN 9000 PRECEDING AND 5000 FOLLOWING)",
    "MIN(sometimes) OVER (W ROWS BETWEEN 7000 FOLLOWING AND UNBOUNDED FOLLOWING)",
    "COUNT(*) OVER (W ROWS BETWEEN 20000 PRECEDING AND 6000 PRECEDING)",
    "LAG(note, 4321) OVER (W)",
    "LEAD(sometimes) OVER (W)",
    "FIRST_VALUE(note) OVER (W)",
    "LAST_VALUE(id) OVER (W ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING)",
    "NTILE(7) OVER (W)",
]
RANKS = ["RANK() OVER (W)", "DENSE_RANK() OVER (W)", "CUME_DIST() OVER (W)"]


def window(functions, over):
    items = (f"{function.replace('(W', '(' + over)} AS f{n}" for n, function in enumerate(functions))
    return f"SELECT id, {', '.join(items)} FROM @t"


def join(kind, on, left="@t", right="@t"):
    return f"SELECT a.id, b.id AS other, b.note FROM {left} AS a {kind} JOIN {right} AS b ON {on}"


# The planner takes @grown to be small, so it gets too few partitions.
GROWN = """@grown = SELECT n AS id, (n * 7919L % 50000).ToString() + " is the key of this row" AS note
           FROM (VALUES (1)) AS one(x) CROSS APPLY EXPLODE(Enumerable.Range(0, 150000)) AS t(n);"""
FEW = "@few = SELECT * FROM @t WHERE id < 4 OR id % 2 == 1 AND id % 3 > 0;"
QUERIES = {
    "groups": [
        "SELECT note, COUNT(*) AS n, MIN(id) AS low, ARRAY_AGG(id).Count AS items FROM @grown GROUP BY note",
        "SELECT DISTINCT id, note FROM @grown",
        """SELECT note, SUM(n) AS n FROM (SELECT note, ROW_NUMBER() OVER (PARTITION BY note ORDER BY id) AS n
           FROM @grown) AS w GROUP BY note""",
        "SELECT id FROM @grown EXCEPT SELECT key AS id FROM @t",
    ],
    "joins": [
        *(join(kind, "a.key == b.tied") for kind in ("INNER", "LEFT", "RIGHT", "FULL")),
        join("FULL", "a.heavy == b.heavy", right="@few"),
        "SELECT a.id, b.note FROM @t AS a CROSS JOIN (SELECT * FROM @t WHERE id < 2) AS b",
        """SELECT SUM(a.id * 3L + b.note.Length) AS n
           FROM (SELECT id FROM @grown WHERE id < 50) AS a CROSS JOIN @t AS b""",
        # The build side is mostly one key, and the probe side is larger.
        """SELECT a.id, a.note, b.id AS other, b.note AS text
           FROM (SELECT id * 2 AS id, note + note AS note FROM @grown) AS a
           FULL JOIN @t AS b ON a.id == b.tied""",
        """SELECT a.id, b.id AS other FROM @grown AS a
           FULL JOIN (SELECT id + 100000 AS id, note FROM @grown) AS b
           ON a.id == b.id AND a.note == b.note""",
    ],
    "sorts": [
        "SELECT * FROM @t ORDER BY heavy DESC, note OFFSET 100 ROWS FETCH NEXT 50000 ROWS ONLY",
        "SELECT id, note.PadLeft(3000) AS wide FROM @t WHERE id < 3000 ORDER BY key FETCH 500 ROWS",
        "SELECT id, note.PadLeft(50000).Trim() AS n FROM @t WHERE id < 999 ORDER BY n OFFSET 0 ROWS",
        "SELECT id, note.PadLeft(2000) AS wide FROM @t WHERE id < 3000 ORDER BY wide OFFSET 0 ROWS",
    ],
    "windows": [
        window(FRAMES, "PARTITION BY few == 0 ORDER BY key"),
        window(FRAMES, "PARTITION BY heavy ORDER BY key DESC"),
        window(FRAMES, "ORDER BY key"),
        window([FRAMES[0], FRAMES[1], *FRAMES[6:]], "ORDER BY heavy, key"),
        window(RANKS, "ORDER BY tied"),
        window(RANKS, "PARTITION BY id < 50000 ORDER BY heavy"),
        window(["SUM(key) OVER (W)", "MAX(note) OVER (W)"], "PARTITION BY few"),
        window(["SUM(key) OVER (W)", "MAX(note) OVER (W)"], ""),
        "SELECT * FROM (SELECT id, RANK() OVER (ORDER BY tied) AS r FROM @t) AS w WHERE r <= 2",
    ],
}


def write_job(store, tables, queries):
    outputs = (f'@r = {q}; OUTPUT @r TO "/{n}.csv" USING Outputters.Csv();\n' for n, q in enumerate(queries))
    events.write(store, events.lines(ROWS), tables + "".join(outputs))


def run_job(store, queries, memory, ranks):
    """Returns each query's rows, and the stages."""
    store.run("--memory", memory, "--extent-size", "64K", "--stats", "stats.json", "job.usql", ranks=ranks)
    rows = [store.lines(f"{n}.csv") for n in range(len(queries))]
    is_sorted = [query.endswith(("ROWS", "ONLY")) for query in queries]
    rows = [some if keeps_order else sorted(some) for some, keeps_order in zip(rows, is_sorted)]
    return rows, json.loads(store.read("stats.json"))["stages"]


def spilled(stages):
    return sum(rank["spill_bytes"] for stage in stages for rank in stage["ranks"])


@test(*QUERIES)
def same_rows_as_in_memory(store, kind):
    queries = QUERIES[kind]
    write_job(store, TABLES + GROWN * (kind in ("groups", "joins")) + FEW * (kind == "joins"), queries)
    wanted, stages = run_job(store, queries, "4G", 1)
    assert all(wanted) and spilled(stages) == 0
    for ranks, memory in ((1, "1M"), (3, "2M")):
        rows, stages = run_job(store, queries, memory, ranks)
        for query, got, expected in zip(queries, rows, wanted):
            expect_equal(got, expected, query)
        assert spilled(stages) > 0


@test()
def many_consumers_of_one_rowset(store):
    """Their buffers would not fit side by side."""
    queries = [f"SELECT key + {n} AS k, MAX(note) AS note FROM @events GROUP BY key + {n}" for n in range(60)]
    write_job(store, "@events = SELECT * FROM @events WHERE id < 5000;", queries)
    assert run_job(store, queries, "16M", 1)[0] == run_job(store, queries, "4G", 1)[0]


SKEWED = """
    @t = SELECT id, note, id % 2 == 0 ? (int?) null : key AS k FROM @events;
    @zero = SELECT id, note, id % 2 == 0 ? (int?) 0 : key AS k FROM @events;
    @wide = SELECT id, note + note AS note, id == 1 ? (int?) null : id + 2 AS k FROM @events;
    @small = SELECT id, note, id == 1 ? (int?) null : id + 2 AS k FROM @events WHERE id < 50000;
    @part = SELECT * FROM @t WHERE id < 2400;
"""
SKEWED_QUERIES = [
    "SELECT * FROM @t ORDER BY k OFFSET 0 ROWS",
    *(
        join(kind, "a.k == b.k", left, right)
        for kind, left, right in [
            ("INNER", "@wide", "@t"),
            ("FULL", "@wide", "@t"),
            ("FULL", "@t", "@small"),
            ("FULL", "@zero", "@small"),
            ("FULL", "@zero", "@t"),
        ]
    ),
    """SELECT a.k, COUNT(*) AS n, SUM(a.id * 3L + b.id) AS ids, MAX(a.note) AS x, MAX(b.note) AS y
       FROM @part AS a FULL JOIN (SELECT * FROM @t WHERE id < 12000) AS b ON a.k == b.k GROUP BY a.k""",
    "SELECT a.k, COUNT(*) AS n FROM @t AS a JOIN @small AS b ON a.k == b.k GROUP BY a.k",
    "SELECT id, note FROM @t AS a SEMIJOIN @wide AS b ON a.k == b.k",
    "SELECT id, note FROM @zero AS a ANTISEMIJOIN @wide AS b ON a.k == b.k",
    "SELECT k, COUNT(DISTINCT id) AS n, MAX(note) AS note FROM @t GROUP BY k",
]


@test()
def a_key_with_half_the_rows_loads_no_rank(store):
    write_job(store, SKEWED, SKEWED_QUERIES)
    wanted, _ = run_job(store, SKEWED_QUERIES, "4G", 1)
    rows, stages = run_job(store, SKEWED_QUERIES, "4M", 8)
    for query, got, expected in zip(SKEWED_QUERIES, rows, wanted):
        expect_equal(sorted(got), sorted(expected), query)
    for stage in stages:
        for step in stage["steps"]:
            is_shuffled = stage["steps"][0]["step"] == "read" and step["rows"] >= ROWS / 2
            assert not is_shuffled or max(step["rows_by_rank"]) <= 1.5 * step["rows"] / 8, step


@test(1, 2)
def a_missing_temporary_folder_is_named(store, ranks):
    write_job(store, "", ["SELECT * FROM @events ORDER BY key OFFSET 0 ROWS"])
    error = store.run("--memory", "1M", "--temp-dir", "gone", "job.usql", ranks=ranks, status=1).error()
    assert "cannot make a file in the temporary folder 'gone' on host " in error, error


@test()
def one_value_can_be_too_large(store):
    write_job(store, "", ["SELECT ARRAY_AGG(note.PadLeft(500)).Count AS n FROM @events"])
    result = store.run("--memory", "8M", "--extent-size", "64K", "job.usql", status=1)
    assert "out of memory for" in result.error() and "--memory" in result.stderr, result.stderr


@test()
def the_default_budget_heeds_slurm(store):
    events.write(store, events.lines(1), 'OUTPUT @events TO "/out.csv" USING Outputters.Csv();')
    for env in ({"SLURM_MEM_PER_NODE": "400"}, {"SLURM_MEM_PER_CPU": "100", "SLURM_CPUS_ON_NODE": "4"}):
        store.run("--stats", "stats.json", "job.usql", env=env)
        assert json.loads(store.read("stats.json"))["memory_limit"] == 300 << 20
