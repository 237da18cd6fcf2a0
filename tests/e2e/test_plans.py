"""Jobs whose plan matters: under a small budget, over many partitions, or with a partitioning to reuse."""

import json

import events
from harness import expect_equal, test

ROWS = 300_000
RANKS = (1, 3)


def run_in(store, ranks, memory, statements, rows=ROWS):
    events.write(store, events.lines(rows), statements + 'OUTPUT @r TO "/out.csv" USING Outputters.Csv();')
    store.run("--memory", memory, "--stats", "stats.json", "job.usql", ranks=ranks)
    return store.lines("out.csv")


def steps_named(store, name):
    stages = json.loads(store.read("stats.json"))["stages"]
    return [step for stage in stages for step in stage["steps"] if step["step"] == name]


@test(*RANKS)
def groups_hold_memory_and_rows_do_not(store, ranks):
    script = """
        @many = SELECT (id * 7L + n) % 100000 AS k
                FROM @events CROSS APPLY EXPLODE(Enumerable.Range(0, 20)) AS t(n);
        @groups = SELECT k * 2654435761L AS k, COUNT(*) AS n FROM @many GROUP BY k * 2654435761L;
        @r = SELECT COUNT(*) AS groups, MIN(n) AS least, MAX(n) AS most FROM @groups;"""
    expect_equal(run_in(store, ranks, "12M", script), ["100000,60,60"], "the groups")


@test(*RANKS)
def greatest_of_ascending_text_takes_no_room(store, ranks):
    script = (
        "@r = SELECT MAX(id.ToString(\"D9\") + new string('x', id % 2 * 200 + 20)).Length AS n FROM @events;"
    )
    expect_equal(run_in(store, ranks, "12M", script), ["229"], "the length")


@test(*RANKS)
def join_builds_on_a_small_aggregate_of_its_other_side(store, ranks):
    script = """
        @t = SELECT id, id % 3 AS k FROM @events;
        @g = SELECT k, COUNT(*) AS n FROM @t GROUP BY k;
        @r = SELECT SUM(n) AS n, MAX(id) AS id FROM @g AS g JOIN @t AS t ON g.k == t.k;"""
    expect_equal(run_in(store, ranks, "16M", script), [f"{ROWS * ROWS // 3},{ROWS - 1}"], "the sums")
    assert not steps_named(store, "hash shuffle")[1:-1], "the large side was shuffled"


@test(*RANKS)
def repeated_long_text_goes_in_small_batches(store, ranks):
    script = """
        @long = SELECT new string('x', 100000 + n) AS s FROM (VALUES (0)) AS t(n);
        @r = SELECT SUM((s + id % 10).Length) AS n FROM @events CROSS JOIN @long;"""
    expect_equal(run_in(store, ranks, "16M", script, rows=3000), [str(3000 * 100001)], "the sum")


@test(*RANKS)
def many_outputs_share_the_budget(store, ranks):
    outputs = "".join(f'OUTPUT @events TO "/{n}.csv" USING Outputters.Csv();' for n in range(40))
    run_in(store, ranks, "8M", outputs + "@r = SELECT * FROM @events;", rows=10_000)
    expect_equal(store.lines("39.csv"), events.lines(10_000), "the last copy")


def check_spread(store, step_name):
    rows = steps_named(store, step_name)[0]["rows_by_rank"]
    assert max(rows) < 0.6 * sum(rows), rows


@test()
def equal_sort_keys_are_spread_over_the_ranks(store):
    script = "@r = SELECT id, id / 290000 AS k FROM @events ORDER BY k OFFSET 0 ROWS;"
    rows = run_in(store, 3, "32M", script)
    expect_equal(sorted(rows[290_000:]), [f"{i},1" for i in range(290_000, ROWS)], "the last rows")
    assert len(set(rows)) == ROWS, len(set(rows))
    check_spread(store, "sort")


@test(*RANKS)
def windows_over_all_rows_see_across_ranges(store, ranks):
    script = """
        @w = SELECT key, SUM(key) OVER (ORDER BY key) AS running, LAG(key, 3) OVER (ORDER BY key) AS lag,
                    MAX(key) OVER (ORDER BY key ROWS BETWEEN 2 PRECEDING AND 70 FOLLOWING) AS ahead,
                    DENSE_RANK() OVER (ORDER BY key / 1000) AS thousand, COUNT(*) OVER () AS total
             FROM @events;
        @r = SELECT * FROM @w ORDER BY key OFFSET 0 ROWS;"""
    count = 60_000
    expected = [
        f"{k},{k * (k + 1) // 2},{k - 3 if k >= 3 else ''},{min(k + 70, count - 1)},{k // 1000 + 1},{count}"
        for k in range(count)
    ]
    expect_equal(run_in(store, ranks, "16M", script, rows=count), expected, "the windows")
    if ranks > 1:
        check_spread(store, "window")


@test(*RANKS)
def one_shuffle_serves_steps_on_the_same_keys(store, ranks):
    script = """
        @t = SELECT id % 1000 AS k, id FROM @events;
        @w = SELECT k, ROW_NUMBER() OVER (PARTITION BY k ORDER BY id) AS n FROM @t;
        @g = SELECT k, SUM(n) AS n FROM @w GROUP BY k;
        @r = SELECT a.k, b.n FROM @g AS a JOIN @g AS b ON a.k == b.k;"""
    rows = run_in(store, ranks, "16M", script, rows=50_000)
    expect_equal(sorted(rows), sorted(f"{k},1275" for k in range(1000)), "the sums")
    assert len(steps_named(store, "hash shuffle")) == 1, store.read("stats.json")


@test(*RANKS)
def unmatched_rows_do_not_share_the_other_sides_partitioning(store, ranks):
    script = """
        @g = SELECT id AS a, COUNT(*) AS n FROM @events GROUP BY id;
        @b = SELECT * FROM (VALUES (1, 0), (2, 0), (3, 0), (4, 0), (5, 0), (6, 0)) AS t(x, y);
        @j = SELECT b.y, g.n FROM @g AS g RIGHT OUTER JOIN @b AS b ON g.a == b.x AND g.a == b.y;
        @r = SELECT y, COUNT(*) AS n FROM @j GROUP BY y;"""
    expect_equal(run_in(store, ranks, "64M", script), ["0,6"], "the group")


@test(*RANKS)
def rounds_of_unions_do_not_multiply_the_pieces(store, ranks):
    one_round = """
        @m = SELECT (int) MAX(key) AS m FROM @r;
        @r = SELECT id, key - 3 AS key FROM @r JOIN @m ON key == m
             UNION ALL SELECT id, key FROM @r ANTISEMIJOIN @m ON key == m;"""
    rows = run_in(store, ranks, "16M", "@r = SELECT id, key FROM @events;" + one_round * 30, rows=3)
    expect_equal(sorted(rows), ["0,-30", "1,-28", "2,-29"], "the rows")


@test(1, 3)
def totals_of_partitions_share_a_sorted_window(store, ranks):
    store.write("in.csv", "".join(f"{n % 2},{n}\n" for n in range(41)))
    store.write(
        "job.usql",
        """@in = EXTRACT k int, n int FROM "/in.csv" USING Extractors.Csv();
           @r = SELECT DISTINCT k, SUM(n) OVER (PARTITION BY k) AS total,
                       PERCENTILE_CONT(0.5) WITHIN GROUP (ORDER BY n) OVER (PARTITION BY k) AS middle,
                       MAX(n == 33 ? (int?) n : null) OVER (PARTITION BY k) AS lone
                FROM @in;
           OUTPUT @r TO "/out.csv" ORDER BY k USING Outputters.Csv();""",
    )
    assert store.run("--explain", "job.usql").stdout.count(" window on ") == 2
    store.run("job.usql", ranks=ranks)
    assert store.lines("out.csv") == ["0,420,20,", "1,400,20,33"]
