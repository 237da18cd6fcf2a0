"""What a job tells of itself: the progress line, the closing lines, and --report as a browser sees it."""

import json
import os
import pty
import re
import shutil
import subprocess
from html.parser import HTMLParser
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import ENVIRONMENT, Skip, execute, options, stop, test

MARKUP = "<img src=x onerror=alert(1)></pre></title><script>'&amp;\""
READ = '@in = EXTRACT key int, n int FROM "/in.csv" USING Extractors.Csv();\n'
SUMS = f"""{READ}// {MARKUP}
@sums = SELECT key, SUM(n) AS total FROM @in GROUP BY key;
OUTPUT @sums TO "/<b>sums.csv" USING Outputters.Csv();
"""
ENDLESS = f"""{READ}@pairs = SELECT SUM((double) a.n * b.n) AS total FROM @in AS a CROSS JOIN @in AS b;
OUTPUT @pairs TO "/out.csv" USING Outputters.Csv();"""


def write_job(store, script, rows=1000, last="", keys=10):
    store.write("in.csv", "".join(f"{n % keys},{n}\n" for n in range(rows)) + last)
    store.write("job.usql", script)


class Page(HTMLParser):
    """The text under each id, class and tag."""

    def __init__(self, html):
        super().__init__()
        self.open, self.texts, self.links = [], {}, set()
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        named = dict(attributes)
        self.links |= {named[name] for name in ("href", "src") if name in named}
        keys = [tag, f"#{named.get('id')}", *(f".{name}" for name in named.get("class", "").split())]
        for key in keys:
            self.texts.setdefault(key, []).append("")
        if tag != "meta":
            self.open.append(keys)

    def handle_endtag(self, tag):
        self.open.pop()

    def handle_data(self, data):
        for key in {key for keys in self.open for key in keys}:
            self.texts[key][-1] += data + " "

    def __getitem__(self, key):
        return [" ".join(text.split()) for text in self.texts.get(key, [])]


def report_of(store, *arguments, ranks=1, status=0):
    """The document as Chromium has built it."""
    if not shutil.which("chromium"):
        raise Skip("chromium is not installed")
    with TemporaryDirectory() as folder:
        path = Path(folder, "job.html")
        store.run("--report", str(path), *arguments, "job.usql", ranks=ranks, status=status)
        flags = ["--headless", "--no-sandbox", "--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND"]
        shown = execute(
            ["chromium", *flags, f"--user-data-dir={folder}", "--dump-dom", path.as_uri()], folder
        )
    assert shown.status == 0, shown.stderr
    page = Page(shown.stdout)
    assert not page["script"] and not page["img"] and not page["b"], "text became markup"
    assert all(link.startswith("#") and page[link] for link in page.links), page.links
    return page


@test()
def report_has_the_graph_the_timeline_and_the_script(store):
    write_job(store, SUMS)
    page = report_of(store, ranks=3)
    assert page["#state"] == ["done"] and page["#findings"][0].startswith("No stage was skewed")
    assert page[".file"] == ["in.csv in.csv", "<b>sums.csv <b>sums.csv"]
    first, second = page[".stage"]
    assert re.search("Stage 1 .* partial aggregate lines 1, 3$", first) and second.endswith("lines 3, 4")
    assert page[".label"][0].endswith("1,000 rows 5.89 kB") and page[".label"][-1].endswith("10 rows 90 B")
    bars = [bar.partition(":")[0] for bar in page[".bar"]]
    assert bars == [f"Stage {stage}, rank {rank}" for stage in (1, 2) for rank in range(3)]
    assert page["#line-2"] == [f"2 // {MARKUP}"] and page["#line-3"][0].startswith("stage 1 , 2 3 @sums")


@test()
def report_points_out_skew_and_spills(store):
    window = """@r = SELECT *, SUM(n) OVER (PARTITION BY key ORDER BY n) AS running FROM @in;
                OUTPUT @r TO "/out.csv" USING Outputters.Csv();"""
    write_job(store, READ + window, rows=300_000, keys=1)
    page = report_of(store, "--memory", "1M", ranks=2)
    assert re.search(r"skew Stage 2 : Rank \d had 300,000 rows .* spill Stage 2", page["#findings"][0]), page[
        "#findings"
    ]
    assert page[".flagged"][-1].endswith("skew, spill") and page[".spilled"]


@test()
def report_of_a_failed_job_has_its_error(store):
    write_job(store, SUMS, last="1,<script>\n")
    page = report_of(store, ranks=2, status=1)
    assert page["#state"] == ["failed"] and page[".stage"][0].endswith("failed")
    assert page[".error"][0].startswith("in.csv:1001: error: column 'n' (int): cannot read \"<script>\"")

    write_job(store, SUMS.replace("SUM(n)", "SUM(m)"))
    page = report_of(store, status=2)
    assert "no column 'm'" in page[".error"][0] and page[".wrong"] == page["#line-3"] and not page["svg"]


@test()
def report_lists_a_script_past_a_nul(store):
    store.write("job.usql", "\0\n// last")
    execute([str(options.build / "usql-mpi"), "--report", "job.html", "job.usql"], store.path)
    assert Page(store.read("job.html"))["#line-2"] == ["2 // last"]


@test("--report", "--stats")
def account_overwrites_none_of_the_jobs_files(store, option):
    write_job(store, SUMS)
    store.write("job.usql.cs", "// kept")
    for path in ("job.usql", "job.usql.cs", "in.csv", "<b>sums.csv"):
        assert "one of the job's own files" in store.run(option, path, "job.usql", status=2).error()
    store.write("job.usql", "not U-SQL")
    store.run(option, "in.csv", "job.usql", status=2)


@test()
def account_spares_files_that_no_stage_names(store):
    write_job(
        store,
        f"""{READ}CREATE TABLE IF NOT EXISTS t (n int, INDEX i CLUSTERED (n) DISTRIBUTED BY HASH (n));
            OUTPUT @in TO "/set/{{key}}.csv" USING Outputters.Csv();""",
    )
    (store.path / "set").mkdir()
    assert "has left 'set/1.csv' as it is" in store.run("--report", "set/1.csv", "job.usql").stderr
    assert store.lines("set/1.csv")[0] == "1"
    assert "one of the job's own files" in store.run("--report", "set/1.csv", "job.usql", status=2).error()

    store.write("page.html", "<!DOCTYPE html>")
    store.write(
        "job.usql",
        """DEPLOY RESOURCE "/page.html";
        @in = EXTRACT n int, key int FROM "/set/{key}.csv" USING Extractors.Csv();
        @one = SELECT * FROM @in WHERE key == 1;
        OUTPUT @one TO "/out.csv" USING Outputters.Csv();""",
    )
    for path in ("set/2.csv", "page.html", "_catalog_/catalog.db"):
        assert "one of the job's own files" in store.run("--stats", path, "job.usql", status=2).error()
    store.write("job.usql", "not U-SQL")
    store.run("--report", "page.html", "job.usql", status=2)


@test()
def pipe_gets_one_account(store):
    write_job(store, SUMS)
    assert len(json.loads(store.run("--stats", "/dev/stdout", "job.usql").stdout)["stages"]) == 2


@test()
def no_file_takes_the_place_of_a_closed_stream(store):
    store.write("in.json", '{"n": 1}\n')
    sinks = {"pipe": {"command": ["sh", "-c", "readlink /proc/$PPID/fd/[012] > streams"]}}
    store.write("flow.json", json.dumps({"input": {"format": "json", "path": "in.json"}, "sinks": sinks}))
    store.write("job.sql", "--DataXQuery--\nOUTPUT DataXProcessedInput TO pipe;")
    closed = ["sh", "-c", 'exec "$@" <&- >&- 2>&-', "sh", str(options.build / "usql-mpi")]
    assert execute([*closed, "--flow", "flow.json", "job.sql"], store.path).status == 0
    assert store.read("streams").split() == ["/dev/null"] * 3
    assert execute([*closed, "--version"], store.path).status == 1


@test(1, 2)
def short_job_prints_only_what_it_wrote(store, ranks):
    write_job(
        store,
        f"""{SUMS}@few = SELECT n, key % 2 == 0 ? "even" : "o\\u009Bdd" AS kind FROM @in;
            OUTPUT @few TO "/few/{{kind}}.csv" USING Outputters.Csv();
            @many = SELECT key, n % 20 AS rest FROM @in;
            OUTPUT @many TO "/many/{{rest}}.csv" USING Outputters.Csv();
            @none = SELECT * FROM @in WHERE n < 0;
            OUTPUT @none TO "/none/{{key}}.csv" USING Outputters.Csv();
            DROP TABLE IF EXISTS t;
            CREATE TABLE t (INDEX i CLUSTERED (n) DISTRIBUTED BY HASH (n)) AS SELECT * FROM @in;""",
    )
    result = store.run("job.usql", ranks=ranks)
    assert [line for line in result.stderr.splitlines() if not line.startswith("after ")] == [
        "wrote <b>sums.csv: 10 rows, 90 B",
        "wrote few/even.csv: 500 rows, 2.44 kB",
        "wrote few/o?dd.csv: 500 rows, 2.44 kB",
        "wrote many/{rest}.csv: 1,000 rows, 3 kB, in 20 files",
        "wrote none/{key}.csv: 0 rows, 0 B, in 0 files",
        "wrote table master.dbo.t: 1,000 rows",
    ], result.stderr
    quiet = store.run("--quiet", "job.usql", ranks=ranks)
    assert result.stdout == quiet.stdout == quiet.stderr == ""


def watch(store, launcher, pattern):
    """Runs a job of hours on a terminal, until it has printed a match."""
    write_job(store, ENDLESS, rows=1_000_000)
    terminal, its_end = pty.openpty()
    command = [*launcher, options.build / "usql-mpi", "--extent-size", "1K", "job.usql"]
    env = {**os.environ, **ENVIRONMENT, "TERM": "xterm", "TMPDIR": str(store.path)}
    job = subprocess.Popen(command, cwd=store.path, env=env, stdin=subprocess.DEVNULL, stderr=its_end)
    os.close(its_end)
    printed = ""
    try:
        while not re.search(pattern, printed) and len(printed) < 20_000:
            printed += os.read(terminal, 4096).decode()
    finally:
        stop(job)
        os.close(terminal)
    assert re.search(pattern, printed), printed
    return printed


@test()
def terminal_has_one_line_that_is_drawn_over(store):
    printed = watch(store, [], r"(\rstage \d \(line \d\) \[#* +\] \d+%, [^\r]*/s[^\r]*\033\[K){2}")
    assert "\n" not in printed


@test()
def launcher_gets_plain_lines(store):
    printed = watch(
        store, ["mpirun", "--oversubscribe", "-n", "2"], r"after \d+ s: stage \d \(line \d\) \d+%.*\n"
    )
    assert "\033" not in printed
