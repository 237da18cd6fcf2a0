"""The queries of the Data Accelerator dialect: what is refused, and how they are planned."""

from harness import Store, test
from test_flow_input import write_flow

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
