"""Jobs with enough rows to fill many batches, extents and shuffle frames."""

import events
from harness import expect_equal, test

ROWS = 400_000
TRANSPORTS = {
    "shared-memory": [],
    "tcp": ["--mca", "pml", "ob1", "--mca", "btl", "tcp,self", "--mca", "btl_tcp_if_include", "lo"],
}
SELF_JOIN = """
    @pairs = SELECT a.id, a.note, b.note AS other FROM @events AS a JOIN @events AS b ON a.key == b.id;
    OUTPUT @pairs TO "/out/pairs.csv" USING Outputters.Csv();
    @sums = SELECT id % 1000 AS bucket, SUM(other.Length) AS length FROM @pairs GROUP BY id % 1000;
    OUTPUT @sums TO "/out/sums.csv" ORDER BY bucket USING Outputters.Csv();
"""
COPY = 'OUTPUT (SELECT * FROM @events WHERE id % 3 != 0) TO "/out.csv" USING Outputters.Csv();'
CLUSTERS = [f"{ranks} {transport}" for ranks in (2, 16) for transport in TRANSPORTS]


def run_on(store, cluster, status=0):
    ranks, transport = cluster.split()
    arguments = ["--extent-size", "256K", "job.usql"]
    return store.run(*arguments, ranks=int(ranks), status=status, mpirun=TRANSPORTS[transport])


@test(*CLUSTERS)
def self_join_with_two_outputs(store, cluster):
    events.write(store, events.lines(ROWS), SELF_JOIN)
    run_on(store, cluster)
    others = [events.note(events.key(i, ROWS)) for i in range(ROWS)]
    pairs = [f'{i},"{events.note(i)}","{other}"' for i, other in enumerate(others)]
    sums = [f"{bucket},{sum(map(len, others[bucket::1000]))}" for bucket in range(1000)]
    expect_equal(sorted(store.lines("out/pairs.csv")), sorted(pairs), "pairs.csv")
    expect_equal(store.lines("out/sums.csv"), sums, "sums.csv")


@test(*CLUSTERS)
def one_bad_row_ends_a_shuffle(store, cluster):
    rows = events.lines(ROWS)
    rows[ROWS // 2] = '1,12x,"bad"'
    events.write(store, rows, SELF_JOIN)
    store.write("out/pairs.csv", "from an earlier job")
    message = run_on(store, cluster, status=1).error()
    assert f"events.csv:{ROWS // 2 + 1}: error: column 'key'" in message, message


@test(1, 2, 7)
def rows_keep_their_order_without_a_shuffle(store, ranks):
    rows = events.lines(60_000)
    events.write(store, rows, COPY)
    store.run("--extent-size", "10000", "job.usql", ranks=ranks)
    expect_equal(store.lines("out.csv"), [row for i, row in enumerate(rows) if i % 3], "out.csv")


@test(1, 3)
def one_late_line_break_repeats_and_loses_no_row(store, ranks):
    """The stage has passed on most of its rows when it meets a field that spans several extents."""
    rows = events.lines(60_000)
    rows[50_000] = '50000,0,"' + "7,7,decoy\n" * 5000 + '"'
    events.write(store, rows, 'OUTPUT @events TO "/sorted.csv" ORDER BY id USING Outputters.Csv();' + COPY)
    store.run("--extent-size", "10000", "job.usql", ranks=ranks)
    expect_equal(store.lines("sorted.csv"), rows, "sorted.csv")
    expect_equal(store.lines("out.csv"), [row for i, row in enumerate(rows) if i % 3], "out.csv")
