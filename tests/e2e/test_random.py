"""Random scripts give the same rows as DuckDB. For more of them: scripts/test --seeds 1-1000 random"""

import random
from collections import Counter
from contextlib import closing
from math import isclose

import random_queries
import random_reshaping
import random_windows
from harness import expect_equal, options, test
from oracle import DuckDb
from random_scripts import Script
from random_values import FIELD, ROUGH, read_field

STEPS = random_queries.STEPS + random_reshaping.STEPS + random_windows.STEPS


def read_output(store, output):
    rows = []
    for line in store.lines(output.path):
        fields = FIELD.findall(line + ",")
        assert len(fields) == len(output.kinds) and ",".join(fields) == line, f"{output.path}: bad row {line}"
        rows.append(tuple(map(read_field, output.kinds, fields)))
    return rows


def snap(rows, wanted):
    """Where a row differs from the wanted one only in the last digits of its last value, gives that one."""

    def order(row):
        return [(item is None, item) for item in row]

    def near(a, b):
        return (
            a[:-1] == b[:-1]
            and None not in (a[-1], b[-1])
            and isclose(a[-1], b[-1], rel_tol=1e-7, abs_tol=1e-7)
        )

    rows = sorted(rows, key=order)
    return [b if near(a, b) else a for a, b in zip(rows, sorted(wanted, key=order))] + rows[len(wanted) :]


def check_output(store, output):
    rows = read_output(store, output)
    if output.kinds[-1] == ROUGH:
        rows = snap(rows, output.rows)
    extra, missing = Counter(rows) - Counter(output.rows), Counter(output.rows) - Counter(rows)
    assert not extra and not missing, (
        f"{output.path} has {len(rows)} rows and DuckDB {len(output.rows)}; "
        f"extra: {list(extra)[:3]}; missing: {list(missing)[:3]}"
    )
    got, wanted = ([[row[key] for key in output.keys] for row in side] for side in (rows, output.rows))
    expect_equal(got, wanted, f"the sort keys of {output.path}")


@test(*options.seeds)
def same_as_duckdb(store, seed):
    rng = random.Random(seed)
    with closing(DuckDb(store.path)) as duckdb:
        outputs = Script(rng, store, duckdb).build(STEPS)
    memories = rng.sample(["1M", "1G"], 2)  # in the first, rowsets of a few thousand rows spill
    for ranks, memory in zip((1, 3), memories):
        tuning = ["--extent-size", rng.choice(["700", "20K", "8M"]), "--compress", rng.choice(["off", "1"])]
        store.run(*tuning, "--memory", memory, "job.usql", ranks=ranks)
        for output in outputs:
            check_output(store, output)
            (store.path / output.path).unlink()
