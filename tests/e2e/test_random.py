"""Random scripts give the same rows as DuckDB. For more of them: scripts/test --seeds 1-1000 random"""

import random
import re
from collections import Counter
from contextlib import closing

from harness import expect_equal, options, test
from oracle import DuckDb
from random_scripts import Script
from random_values import read_field

FIELD = re.compile(r'((?:"[^"]*")+|[^,"]*),')


def read_output(store, output):
    rows = []
    for line in store.lines(output.path):
        fields = FIELD.findall(line + ",")
        assert len(fields) == len(output.kinds) and ",".join(fields) == line, f"{output.path}: bad row {line}"
        rows.append(tuple(map(read_field, output.kinds, fields)))
    return rows


def check_output(store, output):
    rows = read_output(store, output)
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
        outputs = Script(rng, store, duckdb).build()
    for ranks in (1, 3):
        extent_size = rng.choice(["700", "20K", "8M"])
        store.run(
            "--extent-size", extent_size, "--compress", rng.choice(["off", "1"]), "job.usql", ranks=ranks
        )
        for output in outputs:
            check_output(store, output)
            (store.path / output.path).unlink()
