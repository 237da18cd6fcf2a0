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


def leaves(value):
    """Each scalar of a JSON value."""
    if not isinstance(value, (dict, list)):
        return [value]
    return [leaf for item in (value.values() if isinstance(value, dict) else value) for leaf in leaves(item)]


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
def stats_are_json_with_the_rows_read(store, ranks):
    write_sort(store)
    store.run("--stats", "stats.json", "--extent-size", "4K", "job.usql", ranks=ranks)
    stats = json.loads(store.read("stats.json"))
    assert len(stats["stages"]) >= 2, "a sort has a stage on each side of its shuffle"
    assert ranks > 1 or ROWS in leaves(stats), f"no count of {ROWS} rows in {stats}"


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


@test(1, 2)
def too_little_memory_is_a_clear_error(store, ranks):
    write_sort(store, 400_000)
    store.write("out.csv", "old")
    result = store.run("--memory", "8M", "job.usql", ranks=ranks, status=1)
    assert "memory" in result.error() and "--memory" in result.stderr, result.stderr
