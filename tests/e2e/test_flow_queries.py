"""The queries of the Data Accelerator dialect: what is refused, and how they are planned."""

import json
from bisect import bisect_left, bisect_right

from harness import Store, expect_equal, test
from test_flow_input import output, write_flow

ROW = '{"id":1,"n":2,"t":"2025-03-01","pot":{"size":2,"kind":"clay"},"tags":[1]}\n'
REFUSED = {
    "SELECT kind FROM I": "as in pot.kind",
    "SELECT id AS z FROM I WHERE z > 1": "cannot use its own aliases",
    "SELECT pot.size FROM I GROUP BY pot.kind": "'pot.size' must be in GROUP BY",
    "SELECT id FROM I a JOIN I b ON a.id = b.id": "write a.id or b.id",
    "SELECT a FROM (SELECT 1 AS a, 2 AS A)": "'a' is ambiguous",
    "SELECT id FROM I o WHERE EXISTS (SELECT 1 FROM I WHERE id = o.n)": "correlated subqueries",
    "SELECT (SELECT id, n FROM I) AS x": "must give one column",
    "SELECT id FROM I ORDER BY 2": "position 2 is not in the select list",
    "SELECT sum(sum(id)) FROM I": "aggregate sum is not allowed here",
    "SELECT DISTINCT id FROM I ORDER BY n": "only what is selected",
    "SELECT DISTINCT map('a', 1) AS m FROM I": "cannot compare a map<string,int>",
    "SELECT explode(tags) + 1 FROM I": "explode stands only",
    "SELECT cout(*) FROM I": "did you mean 'count'?",
    "SELECT rnk() OVER (ORDER BY id) FROM I": "did you mean 'rank'?",
    "SELECT upper(DISTINCT t) FROM I": "upper is no aggregate, and takes no DISTINCT",
    "SELECT pot.kd FROM I": "did you mean 'kind'?",
    "SELECT id.* FROM I": "'id' is bigint",
    "SELECT id FROM I UNION SELECT pot FROM I": "is bigint before, but struct<",
    "SELECT count(*) AS n FROM I GROUP BY window(t, '1 month')": "the length of a window",
}


def with_input(query: str) -> str:
    return f"WITH I AS (SELECT * FROM DataXProcessedInput) {query}"


@test()
def refused(store: Store) -> None:
    store.write("in", ROW)
    arguments = write_flow(store, [with_input(query) for query in REFUSED])
    errors = store.run("--check", *arguments, status=2).stderr.split("error: ")[1:]
    assert len(errors) == len(REFUSED), errors
    for error, wanted in zip(errors, REFUSED.values()):
        assert wanted in error, error


@test()
def a_value_of_two_rows_fails(store: Store) -> None:
    store.write("in", ROW * 2)
    arguments = write_flow(store, [with_input("SELECT (SELECT id FROM I) AS x")])
    assert "more than one row" in store.run(*arguments, status=1).error()


@test()
def equalities_are_keys_and_ranks_are_limits(store: Store) -> None:
    store.write("in", ROW)
    queries = [
        "SELECT a.id FROM I a, I b, I c WHERE a.pot.size = c.id AND c.n = b.n + 1",
        "SELECT a.id FROM I a FULL JOIN I b ON a.id = b.n AND a.n < b.id",
        "SELECT id FROM I WHERE n IN (SELECT id FROM I)",
        "SELECT * FROM (SELECT id, rank() OVER (PARTITION BY n ORDER BY id) AS r FROM I) WHERE r < 3",
    ]
    plan = store.run("--explain", *write_flow(store, [with_input(query) for query in queries])).stdout
    joins = [line for line in plan.splitlines() if "  join" in line]
    assert len(joins) == 6 and all(" key" in line for line in joins), plan
    assert "top on 1 key 2" in plan, plan


@test()
def rows_that_tie_share_a_frame_beyond_memory(store: Store) -> None:
    keys = [n // 3 for n in range(3000)] + [1000] * 9000 + [1001 + n // 700 for n in range(6000)]
    store.write("in", "".join(f'{{"k":{key},"p":1}}\n' for key in reversed(keys)))
    rest = "RANGE BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING"
    queries = [
        f"SELECT k, count(*) OVER ({over}) AS a, count(k) OVER ({over} {rest}) AS b FROM DataXProcessedInput"
        for over in ("ORDER BY k", "PARTITION BY p ORDER BY k")
    ]
    arguments = write_flow(store, queries)
    assert store.run("--explain", *arguments).stdout.count("  window on") == 1
    wanted = [(key, bisect_right(keys, key), len(keys) - bisect_left(keys, key)) for key in keys]
    store.run("--extent-size", "20000", "--memory", "1M", *arguments, ranks=2)
    for number, query in enumerate(queries):
        rows = sorted(tuple(json.loads(line).values()) for line in output(store, number))
        expect_equal([str(row) for row in rows], [str(row) for row in wanted], query)
