"""Dropping rows before the shuffle, for a filter on a rank, never changes the result."""

from harness import Store, expect_equal, test

ROWS = """
    @t = SELECT id, id * 7919L % 30011 * 0.5 - 99 AS spread, id % 3 AS tied, id % 900 AS part,
                id % 7 == 0 ? (int?) null : id * 31 % 1000 AS sometimes,
                "a common start " + (id * 17 % 5000).ToString() AS text
         FROM (VALUES (1)) AS one(x) CROSS APPLY EXPLODE(Enumerable.Range(0, 30000)) AS t(id);
"""
LIMITS = [
    ("ROW_NUMBER() OVER (PARTITION BY part ORDER BY spread DESC)", 2),
    ("ROW_NUMBER() OVER (PARTITION BY part ORDER BY id DESC)", 3),
    ("ROW_NUMBER() OVER (PARTITION BY part % 10 ORDER BY tied, spread)", 5),
    ("RANK() OVER (PARTITION BY part % 70 ORDER BY sometimes DESC)", 4),
    ("DENSE_RANK() OVER (PARTITION BY tied ORDER BY sometimes)", 3),
    ("DENSE_RANK() OVER (PARTITION BY tied ORDER BY text)", 32),
    ("RANK() OVER (ORDER BY sometimes, tied)", 33),
]


@test()
def are_those_of_the_whole_window(store: Store) -> None:
    # The planner sees no limit in a test of `place * 1`. Two jobs cannot share their windows.
    for name, place in {"limited": "place", "whole": "place * 1"}.items():
        outputs = (
            f"""@r = SELECT * FROM (SELECT id, {rank} AS place FROM @t) AS r WHERE {place} <= {limit};
                OUTPUT @r TO "/{name}/{n}.csv" USING Outputters.Csv();"""
            for n, (rank, limit) in enumerate(LIMITS)
        )
        store.write("job.usql", ROWS + "\n".join(outputs))
        store.run("job.usql")
    for n, (rank, _) in enumerate(LIMITS):
        wanted = sorted(store.lines(f"whole/{n}.csv"))
        assert wanted
        expect_equal(sorted(store.lines(f"limited/{n}.csv")), wanted, rank)
