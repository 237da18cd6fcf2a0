"""Hosting .NET: the cache, files, surroundings, libraries and ways to fail. Skipped without an SDK."""

import os
import signal
import subprocess

from harness import ENVIRONMENT, Skip, execute, expect_equal, options, test

import dotnet

CODE = """using System;
using System.IO;
using System.Linq;
public static class Code
{
    static int Deep(int n) { return Deep(n + 1) + 1; }
    static int Parse(string text) { return int.Parse(text); }
    public static string Do(string what)
    {
        switch (what)
        {
        case "files": return File.ReadAllText("deployed.txt") + File.ReadAllText("given.txt");
        case "culture": return 1.5 + " " + new DateTime(2001, 2, 3).ToUniversalTime();
        case "page": return System.Text.Encoding.GetEncoding(1252).GetString(new byte[] { 0x80 });
        case "json": return (string)Newtonsoft.Json.Linq.JObject.Parse("{a: 'b'}")["a"];
        case "litter": File.WriteAllText(Directory.CreateDirectory("a/b") + "/c", ""); return "left";
        case "roslyn": return "" + File.ReadAllText("/proc/self/maps").Contains("CodeAnalysis");
        case "throw":
            try { Parse(what); } catch (Exception e) { throw new IOException("outer", e); }
            break;
        case "overflow": Deep(0); break;
        case "exit": Environment.Exit(0); break;
        case "hoard": Enumerable.Range(0, 400).Select(i => new byte[1 << 20]).ToList(); break;
        case "sleep": Console.WriteLine("asleep"); System.Threading.Thread.Sleep(-1); break;
        case "casing": return "@AZ[`az{ Mixed".ToUpper() + what?.ToLower() + "@AZ[`az{".ToLowerInvariant()
                              + "déjà vu, again".ToUpperInvariant() + ShortCases();
        case "hash": return ((object)what).GetHashCode() + " " + (what, 1).GetHashCode();
        case "order": return "" + Math.Sign("a".CompareTo("B"));
        case "lambda": return string.Concat(new[] { "" }.Select(word => word[0]));
        }
        return what;
    }
    static string ShortCases() => string.Concat(Enumerable.Range(0, 10)
        .Select(n => "a`z{bYdeé".Substring(0, n))
        .Where(s => s.ToUpperInvariant() != string.Concat(s.Select(char.ToUpperInvariant))));
}
"""
SCRIPT = """DEPLOY RESOURCE "/data/deployed.txt";
@rows = EXTRACT what string FROM "/in.csv" USING Extractors.Csv();
@done = SELECT Code.Do(what) AS result FROM @rows;
OUTPUT @done TO "/out.csv" USING Outputters.Csv(quoting: false);
"""
JOB = ["--temp-dir", "temp", "--reference", "data/given.txt", "--extent-size", "8", "job.usql"]


def write_job(store, *rows):
    if not (options.build / "lib/usql-mpi/Usql.Runtime.dll").exists():
        raise Skip("usql-mpi was built without a .NET SDK")
    store.write("job.usql", SCRIPT)
    store.write("job.usql.cs", CODE)
    store.write("data/deployed.txt", "one ")
    store.write("data/given.txt", "two")
    store.write("in.csv", "".join(f"{row}\n" for row in rows))
    (store.path / "temp").mkdir(exist_ok=True)


def expect_clean(store):
    assert not list((store.path / "temp").iterdir()), "a working folder was left behind"


@test()
def every_rank_has_the_same_surroundings(store):
    wanted = {
        "files": "one two",
        "culture": "1.5 02/03/2001 00:00:00",
        "page": "€",
        "json": "b",
        "litter": "left",
        "casing": "@AZ[`AZ{ MIXEDcasing@az[`az{DÉJÀ VU, AGAIN",
        "order": "1",
    }
    write_job(store, *list(wanted) * 3)
    store.run(*JOB, ranks=3, env={"TZ": "Asia/Tokyo", "LC_ALL": "de_DE.UTF-8"})
    expect_equal(store.lines("out.csv"), list(wanted.values()) * 3, "out.csv")
    expect_clean(store)


@test()
def named_cultures_and_hash_codes_are_alike_on_every_rank(store):
    words = ["hash", "a", "ab", "abc", "é€", "a😀", "😀 and a longer text"]
    write_job(store, *words * 3)
    store.write(
        "job.usql",
        SCRIPT.replace(
            "Code.Do(what) AS result",
            """DISTINCT Code.Do("hash") AS hash, Code.Do("culture") AS usual,
            what.GetHashCode() == StringComparer.Ordinal.GetHashCode(what) AS same,
            "é".Normalize(NormalizationForm.FormD).Length AS units,
            1234.5.ToString("N1", new CultureInfo("de-DE")) AS german""",
        ),
    )
    store.run(*JOB, ranks=3, env={"LC_ALL": "fr_FR.UTF-8"})
    (line,) = store.lines("out.csv")
    assert line.endswith(",1.5 02/03/2001 00:00:00,True,2,1.234,5"), line


@test()
def stored_code_that_would_be_wrong_without_icu_is_refused(store):
    write_job(store, "a")
    store.write(
        "make.usql",
        """CREATE FUNCTION Parted() RETURNS @r AS BEGIN
        @r = SELECT s.Normalize(NormalizationForm.FormD) AS s FROM (VALUES ("é")) AS v(s); END;""",
    )
    store.run("make.usql")
    store.write("job.usql", SCRIPT + 'OUTPUT Parted() TO "/parted.csv" USING Outputters.Csv();')
    assert "needs ICU" in store.run(*JOB, status=2).error()


@test()
def a_repeated_run_loads_no_compiler(store):
    write_job(store, "roslyn")
    cache = store.path / "cache/usql-mpi/csharp"

    def compiles():
        store.run(*JOB, env={"XDG_CACHE_HOME": str(store.path / "cache")})
        return store.lines("out.csv") == ["True"]

    assert compiles()
    assert not compiles()
    assert cache.stat().st_mode & 0o77 == 0
    for entry in cache.iterdir():
        entry.write_bytes(entry.read_bytes()[1:])
    assert compiles(), "a damaged answer was used"
    cache.chmod(0o777)
    assert compiles(), "a folder that others can write to was used"


@test()
def an_exception_names_its_causes_and_lines(store):
    write_job(store, "a", "b", "throw", "throw")
    result = store.run(*JOB, ranks=2, status=1)
    assert result.error().startswith("job.usql:3:"), result.stderr
    for part in [
        "IOException: outer",
        "Code.Do (job.usql.cs:19)",
        "FormatException",
        "Parse (job.usql.cs:7)",
    ]:
        assert part in result.stderr, result.stderr
    write_job(store, "lambda")
    assert store.run(*JOB, status=1).stderr.count("at Code.Do") == 1
    expect_clean(store)


@test("overflow", "exit", "hoard")
def ending_a_rank_fails_the_job(store, how):
    message = {"overflow": "user code crashed", "exit": "Environment.Exit", "hoard": "OutOfMemoryException"}[
        how
    ]
    write_job(store, "first", "second", how)
    ranks = 2 if how == "overflow" else 1
    gentle = {"OMPI_MCA_odls_base_sigkill_timeout": "1"}  # as by default: SIGTERM has time to work
    assert message in store.run("--memory", "600M", *JOB, ranks=ranks, status=1, env=gentle).stderr
    expect_clean(store)


def start(store, *arguments, env=None, **streams):
    command = [options.build / "usql-mpi", "--data-root", ".", *arguments, *JOB]
    return subprocess.Popen(
        command, cwd=store.path, env={**os.environ, **ENVIRONMENT, **(env or {})}, text=True, **streams
    )


@test("SIGINT", "SIGTERM")
def a_signal_ends_the_job(store, name):
    write_job(store, "sleep")
    before = store.files()
    number = getattr(signal, name)
    with start(
        store, stdout=subprocess.PIPE, preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)
    ) as job:
        assert job.stdout.readline() == "asleep\n"
        job.send_signal(number)
        assert job.wait(timeout=60) == -number
    assert store.files() == before
    expect_clean(store)


@test()
def the_next_job_clears_only_a_killed_jobs_folder(store):
    write_job(store, "sleep")
    with start(store, stdout=subprocess.PIPE) as job:
        assert job.stdout.readline() == "asleep\n"
        write_job(store, "a")
        store.run(*JOB)
        assert len(list((store.path / "temp").iterdir())) == 1
        job.kill()
    store.run(*JOB)
    expect_clean(store)


@test()
def debug_prints_the_process_and_waits(store):
    write_job(store, "a")
    pipes = {"TMPDIR": str(store.path)}  # where .NET leaves a debugger's pipes
    with start(store, "--debug", env=pipes, stderr=subprocess.PIPE) as job:
        try:
            assert job.stderr.readline().endswith(f"attach to process {job.pid}\n")
            assert list(store.path.glob("temp/*/__codeBehind.dll"))
        finally:
            job.terminate()
    assert not (store.path / "out.csv").exists()


@test()
def a_broken_code_behind_counts_only_if_it_is_used(store):
    write_job(store, "a/b")
    store.write("job.usql.cs", CODE.replace("return what;", "return wat;"))
    line = CODE.partition("return what;")[0].count("\n") + 1
    assert store.run("--check", *JOB, status=2).error().startswith(f"job.usql.cs:{line}:16: error: ")
    store.write("job.usql", SCRIPT.replace("Code.Do", "System.[IO].Path.GetFileName"))
    store.run(*JOB)
    assert store.lines("out.csv") == ["b"]


@test()
def a_library_binds_to_our_types_whatever_its_version_and_key(store):
    write_job(store, "a")
    program, compiler, libraries = dotnet.find_sdk()
    (store.path / "key.snk").write_bytes(bytes(8) + b"\x04" + bytes(7))  # ECMA's standard public key
    store.write(
        "types.cs",
        '[assembly: System.Reflection.AssemblyVersion("9.1")] namespace Microsoft.Analytics.Types.Sql'
        "{ public class SqlArray<T> { public int Count => 0; } }",
    )
    store.write(
        "tools.cs",
        "using Microsoft.Analytics.Types.Sql;"
        "public class Tools { public static int Size(SqlArray<int> a) => a.Count; }",
    )
    for arguments in [
        ["-out:Microsoft.Analytics.Types.dll", "-publicsign", "-keyfile:key.snk", "types.cs"],
        ["-out:Tools.dll", "-r:Microsoft.Analytics.Types.dll", "tools.cs"],
    ]:
        command = [program, str(compiler), "-t:library", f"-r:{libraries}/System.Runtime.dll", *arguments]
        result = execute(command, store.path, dotnet.ENVIRONMENT)
        assert result.status == 0, result.stdout
    (store.path / "Tools.dll").rename(store.path / "renamed.dll")
    store.write("job.usql", SCRIPT.replace("Code.Do(what)", "Tools.Size(new SQL.ARRAY<int> {7, 8})"))
    store.run("--reference", "renamed.dll", *JOB)
    assert store.lines("out.csv") == ["2"]
