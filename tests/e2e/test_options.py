"""The command line. --param and --data-root also have cases in cases/."""

import json
import re

import events
from harness import expect_equal, test

OPTIONS = ["check", "compress", "data-root", "explain", "extent-size", "memory", "param", "stats", "version"]
ROWS = 4321
SORT = 'OUTPUT @events TO "/out.csv" ORDER BY key USING Outputters.Csv();'


def write_sort(store, count=ROWS):
    """Returns the lines that the job must write."""
    rows = events.lines(count)
    events.write(store, rows, SORT)
    return sorted(rows, key=lambda row: int(row.split(",")[1]))


def run_for_stats(store, *arguments, ranks):
    store.run("--stats", "stats.json", "--extent-size", "4K", *arguments, "job.usql", ranks=ranks)
    return json.loads(store.read("stats.json"))["stages"]


def total(stages, figure):
    return sum(rank[figure] for stage in stages for rank in stage["ranks"])


@test()
def help_names_every_option(store):
    shown = store.run("--help").stdout
    for option in OPTIONS:
        assert f"--{option}" in shown, f"--help leaves out --{option}"


@test(1, 3)
def version_is_printed_once(store, ranks):
    shown = store.run("--version", ranks=ranks).stdout
    assert len(re.findall(r"usql-mpi \d+\.\d+\.\d+", shown)) == 1, shown


@test("--frobnicate", "--extent-size=0", "--extent-size=big", "--memory=-1", "--compress=tight", "--param=x")
def bad_usage_names_the_option(store, option):
    write_sort(store, 1)
    for ranks in (1, 3):
        message = store.run(option, "job.usql", ranks=ranks, status=2).error()
        assert option.partition("=")[0] in message, message


@test()
def a_script_is_required(store):
    assert store.run(status=2).stderr, "nothing was said"
    assert "absent.usql" in store.run("absent.usql", status=2).error()


@test(1, 3)
def check_compiles_and_reads_no_row(store, ranks):
    events.write(store, ["not,a,valid,row"], SORT)
    before = store.files()
    store.run("--check", "job.usql", ranks=ranks)
    assert store.files() == before, "--check wrote a file"
    events.write(store, [], SORT.replace("key", "lock"))
    assert store.run("--check", "job.usql", ranks=ranks, status=2).error().startswith("job.usql:2:")


@test(1, 3)
def explain_prints_one_plan_and_runs_nothing(store, ranks):
    events.write(store, ["not,a,valid,row"], SORT)
    before = store.files()
    shown = store.run("--explain", "job.usql", ranks=ranks).stdout
    assert store.files() == before, "--explain wrote a file"
    for word in ("stage", "extent", "events.csv"):
        assert word in shown.lower(), f"no {word} in:\n{shown}"
    assert shown.count("out.csv") == 1, shown


@test(1, 3)
def stats_count_rows_and_bytes(store, ranks):
    write_sort(store)
    stages = run_for_stats(store, ranks=ranks)
    assert all(len(stage["ranks"]) == ranks for stage in stages), stages
    assert stages[-1]["steps"][-1]["rows"] == ROWS, stages[-1]
    assert total(stages, "bytes_read") >= len(store.read("events.csv")), stages
    assert total(stages, "bytes_written") == len(store.read("out.csv")), stages


@test()
def compress_decides_how_much_is_sent(store):
    write_sort(store)
    sent = {
        level: total(run_for_stats(store, "--compress", level, ranks=3), "shuffle_compressed_bytes")
        for level in ("off", "3")
    }
    assert 0 < sent["3"] < 0.8 * sent["off"], sent


@test()
def data_root_comes_from_the_option_then_the_environment(store):
    store.write("job.usql", events.EXTRACT + SORT)
    for folder in ("a", "b"):
        store.write(f"{folder}/events.csv", f"1,2,{folder}\n")
    store.run("job.usql", env={"USQL_DATA_ROOT": "a"})
    store.run("--data-root", "b", "job.usql", env={"USQL_DATA_ROOT": "a"})
    expect_equal(store.lines("a/out.csv") + store.lines("b/out.csv"), ['1,2,"a"', '1,2,"b"'], "outputs")


@test("--compress=off", "--compress=1", "--compress=-5", "--compress=12", "--extent-size=97", "--memory=256M")
def tuning_changes_no_result(store, option):
    wanted = write_sort(store)
    store.run("--extent-size", "16K", option, "job.usql", ranks=3)
    expect_equal(store.lines("out.csv"), wanted, "out.csv")
