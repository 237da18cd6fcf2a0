"""Which side a join builds on, and how it finds its keys."""

import json

from harness import expect_equal, test
from test_checkpoint import go_on, kill_after

RANKS = (1, 3)
FACTS, NAMES = 60_000, 5_000


def run_on_facts(store, ranks, statements, *options):
    """Each fact has the key of a name. Returns the rows of @r, and the job's steps."""
    store.write("facts.csv", "".join(f"{i},{i * 7 % NAMES},{i % 1000}\n" for i in range(FACTS)))
    store.write("names.csv", "".join(f"{k},name {k} of many\n" for k in range(NAMES)))
    store.write(
        "job.usql",
        f"""@facts = EXTRACT id int, key int, day int FROM "/facts.csv" USING Extractors.Csv();
            @names = EXTRACT k int, name string FROM "/names.csv" USING Extractors.Csv();
            {statements}
            OUTPUT @r TO "/out.csv" USING Outputters.Csv();""",
    )
    store.run(*options, "--stats", "stats.json", "job.usql", ranks=ranks)
    stages = json.loads(store.read("stats.json"))["stages"]
    return store.lines("out.csv"), [step for stage in stages for step in stage["steps"]]


def rows_of(steps, name):
    return [sum(step["rows_by_rank"]) for step in steps if step["step"] == name]


@test(*RANKS)
def builds_on_a_large_file_that_a_filter_makes_small(store, ranks):
    script = "@r = SELECT id, name FROM @facts JOIN @names ON key == k WHERE day == 7;"
    rows, steps = run_on_facts(store, ranks, script)
    wanted = [f'{i},"name {i * 7 % NAMES} of many"' for i in range(7, FACTS, 1000)]
    expect_equal(sorted(rows), sorted(wanted), "the rows")
    expect_equal(rows_of(steps, "keep"), [len(wanted)], "the stored rows")


@test()
def builds_on_the_result_of_a_join_to_few_rows(store):
    script = """
        @r = SELECT COUNT(*) AS n, MIN(b.name) AS name
             FROM @facts JOIN @names AS a ON key == a.k JOIN @names AS b ON day == b.k
             WHERE a.name LIKE "name 7_ of%";"""
    rows, steps = run_on_facts(store, 1, script)
    days = [i % 1000 for i in range(FACTS) if 70 <= i * 7 % NAMES < 80]
    expect_equal(rows, [f'{len(days)},"name {min(map(str, days))} of many"'], "the row")
    expect_equal(sorted(rows_of(steps, "keep")), [10, len(days), NAMES], "the stored rows")


@test()
def a_bad_pattern_fails_only_on_rows_that_reach_it(store):
    script = """
        @none = SELECT id FROM @facts WHERE id < 0;
        @r = SELECT name FROM @none JOIN @names ON id == k WHERE name LIKE "[open";"""
    expect_equal(run_on_facts(store, 1, script)[0], [], "the rows")


@test(*RANKS)
def rows_with_no_partner_are_not_shuffled(store, ranks):
    script = """
        @few = SELECT k * 50 AS k FROM @names WHERE k < 110;
        @r = SELECT k, COUNT(id + day) AS n FROM @few LEFT JOIN @facts ON k == key GROUP BY k;"""
    rows, steps = run_on_facts(store, ranks, script)
    wanted = [f"{k},{FACTS // NAMES if k < NAMES else 0}" for k in range(0, 5500, 50)]
    expect_equal(sorted(rows), sorted(wanted), "the counts")
    (passed,) = rows_of(steps, "sieve")
    assert passed == max(rows_of(steps, "hash shuffle")) < FACTS / 10, steps


@test()
def a_sieve_and_its_samples_outlast_a_change_of_ranks(store):
    script = """
        @few = SELECT k * 50 AS k FROM @names WHERE k < 110;
        @r = SELECT k, id, day FROM @few LEFT JOIN @facts ON k == key;"""
    wanted, _ = run_on_facts(store, 1, script)
    for stages in (2, 3):
        kill_after(store, stages)
        first, _ = go_on(store, ranks=3)
        assert first == stages + 1 and '"sieve"' in store.read("stats.json")
        expect_equal(sorted(store.lines("out.csv")), sorted(wanted), "the rows")


@test()
def finds_rare_and_then_common_partners_by_two_keys(store):
    script = """
        @pairs = SELECT k, k % 2 AS odd FROM @names;
        @asked = SELECT id, key, id < 40000 && day > 0 ? 2 : key % 2 AS parity FROM @facts;
        @r = SELECT COUNT(k) AS n, SUM(k) AS total
             FROM @asked LEFT JOIN @pairs ON key == k AND parity == odd;"""
    keys = [i * 7 % NAMES for i in range(FACTS) if i >= 40_000 or i % 1000 == 0]
    expect_equal(run_on_facts(store, 1, script)[0], [f"{len(keys)},{sum(keys)}"], "the row")


@test()
def a_test_of_text_goes_ahead_of_the_join_and_a_null_fails_after_it(store):
    script = """
        @some = SELECT k - 1 AS k, k == 0 ? null : name AS name FROM @names ORDER BY k FETCH 99 ROWS;
        @r = SELECT DISTINCT name FROM @facts JOIN @some ON key == k WHERE name.Contains(" 42 ");"""
    rows, steps = run_on_facts(store, 1, script)
    expect_equal(rows, ['"name 42 of many"'], "the rows")
    expect_equal(rows_of(steps, "join"), [FACTS // NAMES], "the joined rows")
    store.write("job.usql", store.read("job.usql").replace("k - 1", "k"))
    assert "null" in store.run("job.usql", status=1).error()
