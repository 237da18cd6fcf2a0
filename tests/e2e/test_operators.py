"""User-defined operators, whose C# is in operators.cs. Skipped without an SDK."""

import gzip
import re
from pathlib import Path

from harness import Skip, expect_equal, options, test

ROWS = """@t = SELECT * FROM (VALUES ((int?) 1, 1), ((int?) 1, 2), ((int?) 1, 2), ((int?) 2, 3),
    ((int?) null, 4), ((int?) null, 5)) AS T(k, v);
"""


def write_job(store, script):
    if not (options.build / "lib/usql-mpi/Usql.Runtime.dll").exists():
        raise Skip("usql-mpi was built without a .NET SDK")
    store.write("job.usql", script)
    store.write("job.usql.cs", Path(__file__).with_name("operators.cs").read_text())


def run_queries(store, start, queries, *arguments, ranks=1):
    """Gives the lines of each query's result."""
    outputs = (
        f'@r{i} = {query}; OUTPUT @r{i} TO "/{i}.csv" USING Outputters.Csv(quoting: false);\n'
        for i, query in enumerate(queries)
    )
    write_job(store, start + "".join(outputs))
    store.run(*arguments, "job.usql", ranks=ranks)
    return [store.lines(f"{i}.csv") for i in range(len(queries))]


def check_queries(store, start, wanted, *arguments, ranks=1):
    for query, lines in zip(wanted, run_queries(store, start, wanted, *arguments, ranks=ranks)):
        expect_equal(sorted(lines), sorted(wanted[query].split(";")), query)


def combine(combiner):
    return f"""COMBINE @t AS a PRESORT v DESC WITH @u AS b PRESORT v ON a.k == b.key
        PRODUCE k, rows string READONLY a.k USING new {combiner}()"""


@test(1, 3)
def rows_and_groups(store, ranks):
    start = f"""{ROWS}DECLARE @what = "odd";
        @u = SELECT * FROM (VALUES (1L, 8), (1L, 7), (3L, 9)) AS T(key, v);
        @one = SELECT v FROM @t WHERE v == 1;
        @none = SELECT * FROM @t WHERE v > 9;
        @money = SELECT * FROM (VALUES (1.0m, 1), (1.00m, 2)) AS T(k, v);"""
    wanted = {
        'PROCESS @t PRODUCE v USING new Act("same") ORDER BY v DESC FETCH 2': "5;4",
        'PROCESS @t PRODUCE v int? USING new Act("widen")': "1;2;2;3;4;5",
        "PROCESS @t PRODUCE w int, s string READONLY v(w) REQUIRED NONE USING new Act(@what)": "1,v;3,v;5,v",
        'PROCESS @one PRODUCE v, s string READONLY * USING new Act("unit")': "1,ab",
        """SELECT k, n FROM (PROCESS @one PRODUCE m SQL.MAP<string, int?> USING new Act("map")) AS p
            CROSS APPLY EXPLODE(m) AS e(k, n)""": "a,2;b,",
        "SELECT k, v, i FROM @t OUTER APPLY new Count() AS c(i int) WHERE v > 2": "2,3,;,4,0;,5,0;,5,1",
        "SELECT COUNT(*) AS n FROM @t CROSS APPLY USING new [Count]() AS c(i int) READONLY k": "8",
        "REDUCE @t PRESORT v ON k PRODUCE v SORTED BY v DESC USING new Reversed()": "1;2;2;3;4;5",
        "REDUCE @t PRESORT v DESC ON k PRODUCE k, n int READONLY k USING new Rises()": "1,1;2,1;,1",
        "REDUCE @money PRESORT v ON k PRODUCE n int USING new Rises()": "2",
        """(REDUCE @none ALL PRODUCE n int USING new Rises())
            UNION ALL (REDUCE @t PRESORT v ALL PRODUCE n int USING new Rises())""": "5",
        combine("Sides"): "1,7 8|2 2 1;2,|3;3,9|;,|5 4",
        combine("LeftSides"): "1,7 8|2 2 1;2,|3;,|5 4",
        combine("RightSides"): "1,7 8|2 2 1;3,9|",
        combine("InnerSides"): "1,7 8|2 2 1",
        """SELECT k, AGG<Total>(v) + 1 AS a, AGG<Total>(DISTINCT v) AS b, MAX(v) AS c FROM @t GROUP BY k
            HAVING AGG<Total>(k) != 2""": "1,6,3,2;,10,9,5",
        "SELECT (int) k AS k, AGG<Total>(v) AS a FROM @money GROUP BY k": "1,3",
        "SELECT AGG<[Total]>(v) AS a FROM @none UNION ALL SELECT AGG<Total>(v) AS a FROM @t": "0;17",
        "SELECT * FROM @t PIVOT (AGG<Total>(v) FOR v IN (2 AS two, 5 AS five)) AS p": "1,4,;2,,;,,5",
        """SELECT v, AGG<Total>(v) OVER (PARTITION BY k) AS a, AGG<Total>(v) OVER (ORDER BY v) AS b,
            AGG<Total>(v) OVER (ORDER BY v ROWS BETWEEN 1 FOLLOWING AND 2 FOLLOWING) AS c, SUM(v) OVER () AS d
            FROM @t""": "1,5,1,4,17;2,5,3,5,17;2,5,5,7,17;3,3,8,9,17;4,9,12,5,17;5,9,17,0,17",
    }
    check_queries(store, start, wanted, ranks=ranks)


@test((1, 1), (3, 7))
def each_record_comes_once(store, variant):
    ranks, extent_size = variant
    texts = {
        "--": "--a---b-----c" + "-" * 41 + "a long record----",
        "aba": "xababababa.abaaba.ab",
        "": "one\r\n\r\ntwo\rthree\n\n\r\rfour\r",
    }
    queries, wanted = [], []
    for i, (delimiter, text) in enumerate(texts.items()):
        store.write(f"in/{i}.txt", text)
        (store.path / f"in/{i}.gz").write_bytes(gzip.compress(text.encode()))
        store.write(f"in/{i}.empty", "")
        records = text.split(delimiter) if delimiter else re.split("\r\n|\n|\r", text)
        records = records if records[-1] else records[:-1]
        queries.append(
            f'EXTRACT kind string, r string FROM "/in/{i}.{{kind}}" USING new Records("{delimiter}")'
        )
        wanted.append([f"{kind},{record}" for kind in ("gz", "txt") for record in records])
    queries.append('EXTRACT at long, b int FROM "/in/0.txt", "/in/0.gz" USING new Bytes()')
    wanted.append([f"{at},{ord(c)}" for at, c in enumerate(texts["--"])] * 2)
    results = run_queries(store, "", queries, "--extent-size", str(extent_size), ranks=ranks)
    for query, lines, expected in zip(queries, results, wanted):
        expect_equal(lines, expected, query)


@test()
def outputters_see_parts_or_whole_files(store):
    numbers = [str(i) for i in range(5000)]
    store.write("in.csv", "".join(f"{i},{int(i) % 2}\n" for i in numbers))
    script = """@t = EXTRACT v int, k int FROM "/in.csv" USING Extractors.Csv();
        OUTPUT @t TO "/parts.txt.gz" USING new Lines();
        OUTPUT @t TO "/any.txt" USING Counted.Make();
        OUTPUT @t TO "/set/{k}.txt" ORDER BY v DESC USING new Counted();
        OUTPUT (SELECT v FROM @t WHERE v < 0) TO "/none.txt" USING new Counted();"""
    write_job(store, script)
    store.run("--extent-size", "2000", "job.usql", ranks=3)
    parts = gzip.decompress((store.path / "parts.txt.gz").read_bytes()).decode()
    expect_equal(parts.split(), ["\ufeff0", *numbers[1:]], "parts")
    *lines, last = store.lines("any.txt")
    assert last == "5000 rows" and store.read("any.txt").count("\ufeff") == 1
    expect_equal(sorted((line.lstrip("\ufeff") for line in lines), key=int), numbers, "any order")
    expect_equal(store.lines("set/1.txt"), ["\ufeff4999", *numbers[-3::-2], "2500 rows"], "a set")
    assert store.read("none.txt") == ""


@test()
def a_group_may_be_larger_than_memory(store):
    count = 200_000
    store.write("in.csv", "".join(f"{i * 7919 % count}\n" for i in range(count)))
    start = f"""@in = EXTRACT v int FROM "/in.csv" USING Extractors.Csv();
        @t = SELECT v, 0 AS k, v.ToString() + "{"x" * 400}" AS pad FROM @in;"""
    wanted = {
        "REDUCE @t PRESORT v ON k PRODUCE n int USING new Rises()": str(count),
        """COMBINE @t AS a PRESORT v WITH @t AS b PRESORT v ON a.k == b.k PRODUCE n int REQUIRED v, a.pad
            USING new Zip()""": str(count),
    }
    check_queries(store, start, wanted, "--memory", "64M")


MISTAKES = {
    "PROCESS @t PRODUCE v USING new Rises()": "expected a processor",
    "PROCESS @t PRODUCE w USING new Act(null)": "a new column needs a type",
    "PROCESS @t PRODUCE v long READONLY v USING new Act(null)": "is int in the input",
    "PROCESS @t PRODUCE v READONLY k USING new Act(null)": "gives no column 'k'",
    "PROCESS @t PRODUCE v REQUIRED v(x) USING new Act(null)": "gives no column 'x'",
    "PROCESS @t PRODUCE v, v USING new Act(null)": "two columns are named 'v'",
    "REDUCE @t ON k PRODUCE v READONLY v USING new Rises()": "only the columns of ON",
    "REDUCE (SELECT new SQL.ARRAY<int>{v} AS a FROM @t) ON a PRODUCE a USING new Rises()": "cannot compare",
    "COMBINE @t AS a WITH @t AS b ON a.k < b.k PRODUCE n int USING new Zip()": "column == column",
    "SELECT AGG<Rises>(v) AS a FROM @t": "expected an aggregator",
    "SELECT AGG<Total>(v, k) AS a FROM @t": "takes 1 argument, not 2",
    'EXTRACT a int FROM "/job.usql" SORTED BY a USING Extractors.Csv()': "only for user-defined",
    'EXTRACT * FROM "/job.usql" USING new Bytes()': "needs a list of columns",
}


@test()
def mistakes_name_their_line(store):
    write_job(store, ROWS + "".join(f"@r{i} = {query};\n" for i, query in enumerate(MISTAKES)))
    errors = re.split(r"(?m)^job\.usql:", store.run("--check", "job.usql", status=2).stderr)
    for line, message in enumerate(MISTAKES.values(), 3):
        assert any(error.startswith(f"{line}:") and message in error for error in errors), (message, errors)


FAULTS = {
    "unknown": "no column 'nope'",
    "mistyped": "Cannot get the column 'v' as Int32?",
    "readonly": "'v': it is READONLY",
    "twice": "only once",
    "unsorted": "in the column 'v', 1 comes after 2",
}


@test()
def broken_rules_fail_the_job(store):
    script = f"""{ROWS}DECLARE EXTERNAL @what = "";
        @a = PROCESS @t PRODUCE k, v READONLY v USING new Act(@what);
        @b = REDUCE @a PRESORT v ALL PRODUCE v USING new Reversed(@what == "twice" ? 2 : 1);
        @c = REDUCE (SELECT v FROM @b WHERE v < 3) PRESORT v ALL PRODUCE v SORTED BY v USING new Reversed();
        OUTPUT @c TO "/out.csv" USING Outputters.Csv();"""
    write_job(store, script)
    for what, message in FAULTS.items():
        stderr = store.run("--param", f"what={what}", "job.usql", status=1).stderr
        assert message in stderr, stderr
