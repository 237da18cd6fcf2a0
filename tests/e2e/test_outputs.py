"""Compressed outputs, file sets that are written, and Parquet decimals that widen."""

import gzip
import json
import os
from collections import defaultdict
from tempfile import TemporaryDirectory

import events
from harness import Skip, expect_equal, test

HEADER = "USING Outputters.Csv(outputHeader: true);\n"


def unzipped(data):
    return gzip.decompress(data).decode().split("\r\n")[:-1]


def write_table(store, rows, statement):
    store.write("job.usql", f"@t = SELECT * FROM (VALUES {rows}) AS t(k, v);\n{statement}")


@test(1, 3)
def compressed_parts_join_into_one_stream(store, ranks):
    rows = events.lines(5000)
    script = "@none = SELECT * FROM @events WHERE id < 0;\n"
    for end in ("gz", "zst"):
        script += f'OUTPUT @events TO "/all.{end}" {HEADER} OUTPUT @none TO "/head.{end}" {HEADER}'
        script += f'OUTPUT @none TO "/none_{{*}}.{end}" USING Outputters.Csv();\n'
    events.write(store, rows, script + 'OUTPUT @events TO "/all.json.gz" USING Outputters.Json();')
    store.run("--extent-size", "9K", "job.usql", ranks=ranks)
    files, header = store.files(), '"id","key","note"'
    expect_equal(unzipped(files["all.gz"]), [header, *rows], "all.gz")
    assert unzipped(files["head.gz"]) == [header] and unzipped(files["none_0000000.gz"]) == []
    assert (
        files["none_0000000.gz"][:2] == b"\x1f\x8b" and files["none_0000000.zst"][:4] == b"\x28\xb5\x2f\xfd"
    )
    ids = [json.loads(line)["id"] for line in gzip.decompress(files["all.json.gz"]).splitlines()]
    expect_equal(ids, range(len(rows)), "all.json.gz")
    store.write(
        "back.usql",
        '@r = EXTRACT id int, key int, note string FROM "/{*}.zst" USING Extractors.Csv(skipFirstNRows: 1);'
        'OUTPUT @r TO "/back.csv" USING Outputters.Csv();',
    )
    store.run("back.usql")
    expect_equal(store.lines("back.csv"), rows, "all.zst")


@test(1, 4)
def each_row_goes_to_the_file_that_it_spells(store, ranks):
    """One file has half the rows, so many ranks write it; the rest have few."""
    count = 30_000
    script = f"""
        @r = SELECT id, key, id % 2 == 0 ? "big" : "s" + id % 7 AS a, id % 2 == 0 ? 0 : id % 11 AS b
             FROM @events;
        OUTPUT @r TO "/text/{{a}}/p{{b}}_{{*}}.csv.gz" ORDER BY key DESC {HEADER}
        OUTPUT @r TO "/top/{{b}}.csv" ORDER BY -id OFFSET 2 ROWS FETCH 4 ROWS USING Outputters.Csv();
        OUTPUT @r TO "/pq/{{a}}/{{b}}.parquet" USING Outputters.Parquet();"""
    events.write(store, events.lines(count), script)
    store.run("--memory", "64M", "job.usql", ranks=ranks)
    wanted, top, whole = defaultdict(lambda: ['"id","key"']), defaultdict(list), []
    for i in sorted(range(count), key=lambda i: -events.key(i, count)):
        a, b = (f"s{i % 7}", i % 11) if i % 2 else ("big", 0)
        wanted[f"text/{a}/p{b}_0000000.csv.gz"].append(f"{i},{events.key(i, count)}")
        whole.append((i, f'{i},"{a}",{b}'))
        if count - 6 <= i < count - 2:
            top[f"top/{b}.csv"].append((i, f'{i},{events.key(i, count)},"{a}"'))
    files = store.files()
    expect_equal(
        sorted(n for n in files if n.startswith(("text", "top", "."))), sorted([*wanted, *top]), "files"
    )
    for name, lines in wanted.items():
        expect_equal(unzipped(files[name]), lines, name)
    for name, pairs in top.items():
        expect_equal(store.lines(name), [line for _, line in sorted(pairs, reverse=True)], name)
    store.write(
        "back.usql",
        '@r = EXTRACT id int, a string, b int FROM "/pq/{a}/{b}.parquet" USING Extractors.Parquet();'
        'OUTPUT @r TO "/back.csv" ORDER BY id USING Outputters.Csv();',
    )
    store.run("back.usql")
    expect_equal(store.lines("back.csv"), [line for _, line in sorted(whole)], "the Parquet set")


@test()
def values_are_spelled_as_they_are_read(store):
    write_table(
        store,
        '((DateTime?) new DateTime(987, 3, 4, 15, 6, 7), "%41 {v}")',
        """OUTPUT @t TO "/{k:yyyy}/{k:MM}-{k:M}/{k:dd}{k:d}_{k:hh}{k:mm}{k:ss}.csv" USING Outputters.Csv();
        OUTPUT (SELECT *, 1 AS n, true AS b, 2.50m AS m FROM @t)
        TO "/{v:*}/{b}{m}_{k}" USING Outputters.Csv();
        OUTPUT (SELECT * FROM @t WHERE v == "") TO "/none/{v}.csv" USING Outputters.Csv();
        OUTPUT (SELECT * FROM (VALUES ("a", "bc", 1), ("ab", "c", 2)) AS t(x, y, n))
        TO "/{x}{y}" ORDER BY n USING Outputters.Csv();""",
    )
    store.run("job.usql")
    names = ["%41 {v}/True2.50_0987-03-04T15:06:07.0000000", "0987/03-3/044_150607.csv", "abc", "job.usql"]
    expect_equal(sorted(store.files()), names, "the files")
    assert store.lines("abc") == ["1", "2"] and not (store.path / "none").exists()


@test()
def bad_names_are_refused(store):
    os.symlink("_catalog_", store.path / "link")
    (store.path / "_catalog_").mkdir()
    for value, path, status, words in [
        ("(string) null", "{k}.csv", 1, "after a null"),
        ("(DateTime?) null", "{k:yyyy}.csv", 1, "after a null"),
        ('""', "a{k}.csv", 1, '"": it is empty'),
        ('"../x"', "a/{k}.csv", 1, '"../x": it holds a slash'),
        ('@"a\\b"', "{k}.csv", 1, "backslash"),
        ('"a\\0"', "{k}.csv", 1, "NUL"),
        ('".."', "a/{k}/b.csv", 1, '"..": a step'),
        ('"."', "a/.{k}/b.csv", 1, "a step of the path is . or .."),
        ('"catalog"', "_{k}_/b.csv", 1, "kept for the catalog"),
        ('"link"', "{k}/b.csv", 1, "into _catalog_"),
        ('".usql-pending-1"', "{k}", 1, "kept for unfinished outputs"),
        ('"".PadRight(300)', "{k}", 1, "limit of 255"),
        ('"a.gz"', "{k}", 1, "cannot be compressed"),
        ('"other"', "{k}.csv", 1, "are the same file"),
        ('"other.csv"', "{k}/b.csv", 1, "it is a folder"),
        ("1", "_catalog_/b.csv", 2, "kept for the catalog"),
        ("1", "a.parquet.zst", 2, "cannot be compressed"),
        ("1", "{*}/a.csv", 2, "only in the file name"),
        ("1", "{*}{*}.csv", 2, "only once"),
        ("1", "{K}.csv", 2, "did you mean 'k'"),
        ("1", "{k:MM}.csv", 2, "must be a DateTime"),
        ("1", "{k}/{v}.csv", 2, "every column"),
        ("new byte[] {1}", "{k}.csv", 2, "cannot name a file"),
    ]:
        other = 'OUTPUT @t TO "/other.csv" USING Outputters.Csv();'
        write_table(store, f"({value}, 1)", f'{other} OUTPUT @t TO "/{path}" USING Outputters.Parquet();')
        message = store.run("job.usql", status=status, env={"ASAN_OPTIONS": "detect_leaks=0"}).error()
        assert words in message, f"{value} in {path}: {message}"


@test()
def a_set_may_span_file_systems_and_keeps_permissions(store):
    if not os.access("/dev/shm", os.W_OK) or os.stat("/dev/shm").st_dev == store.path.stat().st_dev:
        raise Skip("it needs a second file system")
    with TemporaryDirectory(dir="/dev/shm") as far:
        os.symlink(far, store.path / "far")
        for folder in ("far", "near"):
            store.write(f"{folder}/a.csv", "old")
            (store.path / folder / "a.csv").chmod(0o640)
        write_table(store, '("far", 1), ("near", 1)', 'OUTPUT @t TO "/{k}/a.csv" USING Outputters.Csv();')
        store.run("job.usql")
        for folder in ("far", "near"):
            assert os.listdir(store.path / folder) == ["a.csv"] and store.lines(f"{folder}/a.csv") == ["1"]
            assert (store.path / folder / "a.csv").stat().st_mode & 0o777 == 0o640


@test()
def rows_keep_their_order_when_a_rank_is_far_ahead(store):
    """Each rank has one compressed file, and the second has far less work for each byte that it writes."""
    count = 20_000
    store.path.joinpath("0.gz").write_bytes(gzip.compress(b"0\n" * 6_000_000 + b"1\n", 0))
    store.path.joinpath("1.gz").write_bytes(gzip.compress(b"%0600d\n" % 2 * count, 0))
    store.write(
        "job.usql",
        '@r = EXTRACT n string FROM "/{*}.gz" USING Extractors.Csv();'
        'OUTPUT (SELECT * FROM @r WHERE n != "0") TO "/out.csv" USING Outputters.Csv();',
    )
    store.run("--memory", "32M", "job.usql", ranks=2)
    expect_equal(store.lines("out.csv"), ['"1"'] + [f'"{2:0600}"'] * count, "the rows")


@test(1, 3)
def parquet_decimals_are_never_rounded(store, ranks):
    values = [f"{i}.5" for i in range(3000)]
    values[1000], values[2900] = "1234567890123456.7", "0.12345"
    store.write("in.csv", "\n".join(values))
    copy = 'OUTPUT @r TO "/{}" ORDER BY d USING Outputters.{}();'
    read = '@r = EXTRACT d decimal FROM "/{}" USING Extractors.{}();'
    store.write("job.usql", read.format("in.csv", "Csv") + copy.format("d.parquet", "Parquet"))
    store.write("back.usql", read.format("d.parquet", "Parquet") + copy.format("back.csv", "Csv"))
    for script in (store.read("job.usql"), store.read("job.usql").replace("ORDER BY d", "")):
        store.write("job.usql", script)
        store.run("--extent-size", "1K", "job.usql", ranks=ranks)
        store.run("back.usql")
        wanted = [value + "0" * (6 - len(value) + value.index(".")) for value in sorted(values, key=float)]
        expect_equal(store.lines("back.csv"), wanted, "the values")
