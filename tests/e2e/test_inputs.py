"""Inputs that are large enough to be cut, spread, sampled or skipped."""

import csv
import gzip
import json

import events
from harness import expect_equal, test

ROWS = 60_000
COPY = 'OUTPUT @events TO "/out.csv" USING Outputters.Csv();'


def write_gzip(store, name, lines, damage=lambda packed: packed):
    """In two members, with a row that spans them."""
    text = ("\n".join(lines) + "\n").encode()
    half = len(text) // 2
    (store.path / name).write_bytes(damage(gzip.compress(text[:half], 1) + gzip.compress(text[half:], 1)))


def with_line_breaks(lines):
    return [line.replace(" of ", " of\n") if i % 5 == 0 else line for i, line in enumerate(lines)]


def first_step(store):
    return json.loads(store.read("stats.json"))["stages"][0]["steps"][0]


@test()
def one_compressed_file_is_spread(store):
    lines = with_line_breaks(events.lines(ROWS))
    write_gzip(store, "events.csv.gz", lines)
    store.write("job.usql", events.EXTRACT.replace(".csv", ".csv.gz") + COPY)
    store.run("job.usql", "--stats", "stats.json", "--memory", "8M", ranks=3)
    expect_equal(store.lines("out.csv"), lines, "out.csv")
    assert min(first_step(store)["rows_by_rank"]) > 0, first_step(store)


@test()
def compressed_files_are_dealt_by_size(store):
    lines = events.lines(ROWS)
    for name, part in {"a": lines[:15_000], "b": lines[15_000:30_000], "c": lines[30_000:]}.items():
        write_gzip(store, f"{name}.gz", part)
    store.write("job.usql", events.EXTRACT.replace("events.csv", "{*}.gz") + COPY)
    store.run("job.usql", "--stats", "stats.json", ranks=2)
    expect_equal(store.lines("out.csv"), lines, "out.csv")
    assert first_step(store)["rows_by_rank"] == [30_000, 30_000]


@test(1, 3)
def faults_in_a_compressed_file_are_placed(store, ranks):
    lines = events.lines(ROWS)
    store.write("job.usql", events.EXTRACT.replace(".csv", ".csv.gz") + COPY)
    write_gzip(store, "events.csv.gz", lines, lambda packed: packed[: len(packed) * 3 // 4])
    assert "gzip: it is cut short" in store.run("job.usql", ranks=ranks, status=1).error()
    lines[40_000] = "1,x,y"
    write_gzip(store, "events.csv.gz", lines, lambda packed: packed[: len(packed) * 3 // 4])
    assert (
        store.run("job.usql", ranks=ranks, status=1)
        .error()
        .startswith("events.csv.gz:40001: error: column 'key'")
    )


@test()
def rejected_rows_have_their_lines_in_every_kind_of_file(store):
    lines = with_line_breaks(events.lines(ROWS))
    for i in range(1, ROWS, 995):
        lines[i] = f"bad {i}"
    store.write("in/a.csv", "\n".join(lines))
    write_gzip(store, "in/b.csv.gz", 3 * lines)
    physical = "\n".join(3 * lines).split("\n")
    bad = [(n, line) for n, line in enumerate(physical, 1) if line.startswith("bad")]
    wanted = [("in/a.csv", *row) for row in bad[: len(bad) // 3]] + [("in/b.csv.gz", *row) for row in bad]
    extract = events.EXTRACT.replace("events.csv", "in/{*}").replace(
        "Csv()", 'Csv(rejectsTo: "/bad.csv", maxFailures: @most)'
    )
    store.write("job.usql", f"DECLARE EXTERNAL @most int = {len(wanted)};" + extract + COPY)
    store.run("job.usql", ranks=4)
    got = [(row["file"], int(row["line"]), row["text"]) for row in csv.DictReader(store.lines("bad.csv"))]
    expect_equal(sorted(got), wanted, "bad.csv")
    error = store.run("job.usql", "--param", "most=100", ranks=3, status=1).error()
    assert error.startswith("{}:{}: error: ".format(*wanted[100])) and "maxFailures is 100" in error, error


LATE_VALUES = {
    "a wider number": ("2.5", "a + 0.25 AS a", "2.75"),
    "a compile error under the guess": ("007", "a.Length AS a", "3"),
    "a ruled out file": ("2.5", "a / 2 AS a", None),
}


@test(*LATE_VALUES)
def a_value_past_the_sample_widens_its_column(store, kind):
    value, item, last = LATE_VALUES[kind]
    store.write("in/1.csv", "a,b\n" + "1,\n" * 200_000)
    store.write("in/2.csv", "a,b\n" + "1,\n" * 200_000 + f"{value},7\n")
    where = "b + 1 == 8" if last else 'day == "1"'
    store.write(
        "job.usql",
        f"""@t = EXTRACT * FROM "/in/{{day}}.csv" USING Extractors.Csv(columnHeaderIndex: 0);
            @r = SELECT DISTINCT {item} FROM @t WHERE {where};
            OUTPUT @r TO "/out.csv" USING Outputters.Csv();""",
    )
    store.run("job.usql", "--check")
    store.run("job.usql", ranks=2)
    assert store.lines("out.csv") == [last or "0.5"]


@test()
def check_judges_by_the_types_of_all_values(store):
    store.write("in.csv", "1\n" * 200_000 + "x\n")
    store.write(
        "job.usql",
        """@t = EXTRACT * FROM "/in.csv" USING Extractors.Csv();
           @events = SELECT col0 * 2 AS twice FROM @t;"""
        + COPY,
    )
    assert "cannot take string and int" in store.run("job.usql", "--check", status=2).error()


@test()
def a_file_with_only_bad_rows_is_blamed_before_the_script(store):
    store.write("in/1.csv", "a,b\n")
    store.write("in/2.csv", "a,b\n\n1,2,\n3,4,\n")
    store.write(
        "job.usql",
        """@t = EXTRACT * FROM "/in/{*}.csv" USING Extractors.Csv(columnHeaderIndex: 0);
           @events = SELECT a * b AS product FROM @t;"""
        + COPY,
    )
    assert store.run("job.usql", status=1).error().startswith("in/2.csv:3: error: the row has 3 fields")
    store.write("bad.json", '{}\n{"a":}\n')
    store.write("job.usql", '@events = EXTRACT * FROM "/bad.json" USING Extractors.Json();' + COPY)
    assert store.run("job.usql", status=1).error().startswith("bad.json:2: error: invalid JSON")


@test()
def names_that_patterns_do_not_match(store):
    for name in ("2020/a_2020-05-06", "2020/b_2021-05-06", "2020/" + "-" * 200):
        store.write(name, "1")
    paths = '"/{day:yyyy}/{kind}_{day}", "/{day:yyyy}/{kind}' + "-{*}" * 20 + 'x"'
    script = "@events = EXTRACT n int, kind string, day DateTime FROM {} USING Extractors.Csv();" + COPY
    store.write("job.usql", script.format(paths))
    store.run("job.usql")
    assert store.lines("out.csv") == ['1,"a",2020-05-06T00:00:00.0000000']
    store.write("2020/caf\udce9_2020-05-06", "1")
    assert r'"2020/caf\xE9_2020-05-06" is not valid UTF-8' in store.run("job.usql", status=2).error()


@test()
def a_job_with_no_launcher_needs_no_temporary_folder(store):
    """Open MPI would give all such jobs the same one, and they would remove it under each other."""
    store.write("events.csv", "1,2,a")
    store.write("job.usql", events.EXTRACT + COPY)
    store.run("job.usql", env={"OMPI_MCA_orte_tmpdir_base": str(store.path / "events.csv")})
    assert store.lines("out.csv") == ['1,2,"a"']


@test()
def mounts(store):
    store.write("lake/logs/a.csv", "1")
    store.write("deep/a.csv", "2")
    paths = ["ADL://Acct/logs/{*}.csv", "adl://acct/logs/deep/a.csv", r"d:\\a.csv"]
    script = (
        '@t = EXTRACT n int FROM "{}" USING Extractors.Csv(); OUTPUT @t TO "/out.csv" USING Outputters.Csv();'
    )
    mounts = ["--mount=adl://acct/=lake", "--mount=adl://acct/logs/deep=deep", "--mount=D:=deep"]
    store.write("job.usql", script.format('", "'.join(paths)))
    store.run("job.usql", *mounts)
    assert store.lines("out.csv") == ["1", "2", "2"]
    for path, said in {
        "adl://acct2/a.csv": "needs --mount",
        "D:/../lake/logs/a.csv": "leaves its mount",
    }.items():
        store.write("job.usql", script.format(path))
        assert said in store.run("job.usql", *mounts, status=2).error()
