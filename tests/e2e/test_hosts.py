"""Jobs on a test cluster of network namespaces, whose hosts share only the data root."""

import json

import events
from harness import HERE, Skip, execute, expect_equal, options, test

TEST_HOSTS = str(HERE.parents[1] / "cluster" / "test-hosts")
ROWS = 100_000
SORT = 'OUTPUT @events TO "/out.csv" ORDER BY key USING Outputters.Csv();'


def on_hosts(store, cluster, *arguments):
    tried = execute([TEST_HOSTS, "--hosts", "1", "true"], store.path)
    if tried.status != 0:
        raise Skip(f"cannot make network namespaces: {tried.stderr.strip()}")
    engine = [str(options.build / "usql-mpi"), "--data-root", str(store.path / "root"), *arguments]
    command = [TEST_HOSTS, *cluster, "mpirun", "-n", "4", *engine, "job.usql"]
    store.last_command = " ".join(command)
    return execute(command, store.path, {"ASAN_OPTIONS": "detect_leaks=0"})


def prepare(store):
    store.write("root/events.csv", "\n".join(events.lines(ROWS)))
    store.write("job.usql", events.EXTRACT + SORT)


@test()
def a_sort_spills_and_shuffles_across_hosts(store):
    prepare(store)
    result = on_hosts(store, [], "--memory", "2M", "--stats", "stats.json")
    assert result.status == 0, result.stderr
    wanted = sorted(events.lines(ROWS), key=lambda line: int(line.split(",")[1]))
    expect_equal(store.lines("root/out.csv"), wanted, "out.csv")
    ranks = [rank for stage in json.loads(store.read("stats.json"))["stages"] for rank in stage["ranks"]]
    sent, packed, spilled = (
        sum(rank[key] for rank in ranks)
        for key in ("shuffle_bytes", "shuffle_compressed_bytes", "spill_bytes")
    )
    assert spilled > 0 and packed < sent / 2, (sent, packed, spilled)


@test()
def a_host_that_cannot_see_the_data_root_is_named(store):
    prepare(store)
    before = store.files()
    result = on_hosts(store, ["--hide", str(store.path / "root")])
    assert result.status == 1 and "the host host4 does not see the data root" in result.error(), result.stderr
    assert store.files() == before
