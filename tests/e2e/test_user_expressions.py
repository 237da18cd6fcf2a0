"""Expressions, variables and types that need .NET. Skipped without an SDK."""

import csv
import re
import shutil

from harness import Skip, execute, expect_equal, options, test

CODE = """using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using Microsoft.Analytics.Interfaces;
using Microsoft.Analytics.Types.Sql;
namespace Shop
{
    public static class Code
    {
        public const int Step = 5;
        public static string Kind(byte x) => "byte";
        public static string Kind(long x) => "long";
        public static string Twice(this string s, string between = "") => s + between + s;
        public static object Box(int n) => n > 1 ? n : "one";
        public static T Same<T>(T value) => value;
        public static int Fail(int n) => throw new InvalidOperationException("ran");
        public static void Bump(ref int n) => n++;
        public static IEnumerable<int> Endless(int n) { for (;;) yield return n++; }
        public static Func<int, int> Adder(int n) => x => x + n;
        public static List<Size> Sizes(int n) => Enumerable.Range(1, n).Select(i => new Size(i)).ToList();
    }
    public class Bag { public int Count { get; set; } public string Name; }
    [SqlUserDefinedType(typeof(Formatter))]
    public struct Size(int n)
    {
        public readonly int N = n;
        public static Size operator +(Size a, Size b) => new Size(a.N + b.N);
        public static bool operator <(Size a, Size b) => a.N < b.N;
        public static bool operator >(Size a, Size b) => a.N > b.N;
        public override string ToString() => "size " + N;
    }
    [SqlUserDefinedType(typeof(Formatter))]
    public class Tag(string text) { public readonly string Text = text; }
    public class Formatter : IFormatter<Size>, IFormatter<Tag>
    {
        static void Write(object value, IColumnWriter to)
        { using (var w = new StreamWriter(to.BaseStream)) w.Write(value); }
        static string Read(IColumnReader from) => new StreamReader(from.BaseStream).ReadToEnd();
        public void Serialize(Size size, IColumnWriter to, ISerializationContext _) => Write(size.N, to);
        public void Serialize(Tag tag, IColumnWriter to, ISerializationContext _) => Write(tag.Text, to);
        Size IFormatter<Size>.Deserialize(IColumnReader from, ISerializationContext _) =>
            new(int.Parse(Read(from)));
        Tag IFormatter<Tag>.Deserialize(IColumnReader from, ISerializationContext _) => new(Read(from));
    }
}
"""
START = """USING Shop; USING c = Shop.Code; USING sb = StringBuilder;
@t = SELECT * FROM (VALUES (1, "a b", (int?) null, "x", 0), (2, "12", (int?) 7, "y", 3))
     AS v(k, s, n, [odd"); name], DateTime);
"""
DECLARES = """DECLARE @ten = 10; DECLARE @words = new[] {"p", "q"}; DECLARE @digits = new Regex("[0-9]");
DECLARE @late int = Code.Same(@ten) + 1; DECLARE @bag = new Bag {Count = @ten};
DECLARE @inc Func<int, int> = x => x + @ten;
DECLARE @sum Func<int, int> = x => { int t = 0; for (int i = 0; i <= x; i++) t += @inc(i); return t; };
DECLARE @kind Func<int, string> = x => Code.Kind(@sum(x)); DECLARE @unused = Code.Fail(0);
"""
# Each with its values on the two rows.
EXPRESSIONS = [
    ("Code.Kind(1) + Code.Kind(k) + c.Step", "bytelong5", "bytelong5"),
    ('s.Twice(between: "-").ToUpper()', "A B-A B", "12-12"),
    ("Code.Same<long?>(n) ?? -1", "-1", "7"),
    (
        "((System.[IO].FileMode) k).ToString() + Code.Same<System.[IO].FileMode>(0) + ([k]) + 1",
        "CreateNew011",
        "Create021",
    ),
    ("Code.Box(k) is int ? 1 : 0", "0", "1"),
    ('Code.Box(k) as string ?? "none"', "one", "none"),
    ("typeof(SQL.ARRAY<int>).Name + nameof(s)", "SqlArray`1s", "SqlArray`1s"),
    ("int.TryParse(s, out var parsed) ? parsed : k", "1", "12"),
    (
        'new sb(t.[odd"); name]).Append("\\"\\\\\\u00e9\\U0001F600").Append(1.50m).ToString()',
        'x"\\é😀1.50',
        'y"\\é😀1.50',
    ),
    ("Code.Same(DateTime.DaysInMonth(2000, k) + DateTime)", "31", "32"),
    ("new Bag {Count = k, Name = s}.Name", "a b", "12"),
    ("new {t.k, s, more = 3}.ToString()", "{ k = 1, s = a b, more = 3 }", "{ k = 2, s = 12, more = 3 }"),
    ("new int[,] {{1, 2}, {3, 4}}[1, k - 1]", "3", "4"),
    ("Code.Endless(k).Take(3).Sum()", "6", "9"),
    ("Code.Adder(k)(5)", "6", "7"),
    ("(int) (new System.Numerics.BigInteger(k) * 3 % 5)", "3", "1"),
    ("s.Select(k => Code.Same(k)).Count() + k", "4", "4"),
    ("Code.Same(s)?.Twice()?.Length", "6", "4"),
    ('Regex.Replace(s, @"\\w", m => m.Value + k)', "a1 b1", "1222"),
    ('Regex.IsMatch(s, @"(?<=^a\\s*)b")', "True", "False"),
    ("(from x in s group x by char.IsDigit(x) into g select g.Count()).Max()", "3", "2"),
    ('(from x in s join y in "2b" on x equals y orderby x descending select x + "!").First()', "b!", "2!"),
    ("s.Split(' ').Sum(x => { int f = 1; var q = x.Select(y => f); f = 2; return q.Sum(); })", "4", "4"),
    # What C# skips is skipped, on either side.
    ("k == 0 && Code.Fail(k) > 0", "False", "False"),
    ("(int) (k == 2 ? Code.Box(int.Parse(s)) : 0)", "0", "12"),
    ("Code.Endless(0).Take(0).Sum(x => int.Parse(s))", "0", "0"),
    # U-SQL inside .NET.
    ('Code.Endless(k).First(x => x IN (3, 9) AND NOT x BETWEEN 0 AND 4 OR s LIKE "_[0-4]%")', "9", "2"),
    ('Code.Endless(k).Select(x => CASE x WHEN 1 THEN "one" END).First() ?? "null"', "one", "null"),
    ("Code.Same(new SQL.MAP<string, int?> {{s, Code.Step}})[s]", "5", "5"),
    (
        "((Func<string, int>)(x => { try { return int.Parse(x); } "
        "catch (FormatException) { return -t.k; } }))(s)",
        "-1",
        "12",
    ),
    (
        '((Func<string>)(() => { var r = [odd"); name]; int k = @ten; Code.Bump(ref k);'
        ' while (NOT k > 11 AND n IS NULL) k++; return $"{r}{k}" + new SQL.ARRAY<int> {1}.Count; }))()',
        "x121",
        "y111",
    ),
    ("((Func<int, int>) delegate(int x) { return x << 2; })(k)", "4", "8"),
    ("((Func<int, int>)(x => { var l = new List<int> {1, 2}; l.Remove(x); return l[0]; }))(k)", "2", "1"),
    ("@late + @bag.Count + @sum(k)", "42", "54"),
    ('@kind(k) + @words[k - 1].Twice() + @digits.Replace(s, m => "#")', "longppa b", "longqq##"),
    ("Code.Endless(k).Select(@inc).First()", "11", "12"),
]


def prepare(store, script):
    if not (options.build / "lib/usql-mpi/Usql.Runtime.dll").exists():
        raise Skip("usql-mpi was built without a .NET SDK")
    store.write("job.usql.cs", CODE)
    store.write("job.usql", script)


def output(name, order="k"):
    return f'OUTPUT @{name} TO "/{name}.csv" ORDER BY {order} USING Outputters.Csv();\n'


def rows_of(store, name):
    return list(csv.reader(store.lines(f"{name}.csv")))


@test()
def values(store):
    items = ",\n".join(f"{text} AS v{n}" for n, (text, *_) in enumerate(EXPRESSIONS))
    prepare(store, f"{START}{DECLARES}@r = SELECT k, {items} FROM @t AS t;\n{output('r')}")
    store.run("job.usql")
    _, *columns = zip(*rows_of(store, "r"))
    expect_equal([(text, *got) for (text, *_), got in zip(EXPRESSIONS, columns)], EXPRESSIONS, "the values")


@test(1, 3)
def clauses_and_user_types(store, ranks):
    script = """DECLARE @unit Size = new Size(100);
@u = SELECT k, new Size(k) + @unit AS size, k > 1 ? new Tag(s) : null AS tag FROM @t
     UNION ALL SELECT *
     FROM (VALUES (3, new Size(3), new Tag("")), (4, default(Size), (Tag) null)) AS v(k, size, tag);
@joined = SELECT u.k, u.size.N, u.tag IS NULL AS bare, u.tag?.Text AS text, w.size.HasValue AS paired
          FROM @u AS u LEFT JOIN (SELECT k - 1 AS k, size FROM @u) AS w ON u.k == w.k;
@groups = SELECT k % 2 AS k, Code.Box(k % 2 + 2) + "/" + SUM(Code.Same(k)) AS sum,
                 MIN(size).ToString() AS least,
                 MAX(size).Value.N AS most, ARRAY_AGG(size).Sum(x => x.N) AS total FROM @u GROUP BY k % 2;
@keys = SELECT s.Twice() AS k, Code.Kind(k + 1) AS kind FROM @t GROUP BY s.Twice(), k + 1;
@ranks = SELECT k, Code.Same(ROW_NUMBER() OVER (ORDER BY s.Twice())) AS place
         FROM @t WHERE Code.Same(k) > 0;
@items = SELECT k * 10 + e.size.N AS k FROM @t CROSS APPLY EXPLODE(Code.Sizes(k)) AS e(size);
"""
    wanted = {
        "joined": ["1,101,True,,True", "2,102,False,12,True", "3,3,False,,True", "4,0,True,,False"],
        "groups": ["0,2/6,size 0,102,102", "1,3/4,size 3,101,104"],
        "keys": ["1212,long", "a ba b,long"],
        "ranks": ["1,2", "2,1"],
        "items": ["11", "21", "22"],
    }
    prepare(store, START + script + "".join(map(output, wanted)))
    store.run("job.usql", ranks=ranks)
    for name, rows in wanted.items():
        expect_equal([",".join(row) for row in rows_of(store, name)], rows, name)


@test()
def stored_code(store):
    prepare(
        store,
        """CREATE PACKAGE P() AS BEGIN
    USING System.Numerics;
    EXPORT @cube Func<int, string> = x => BigInteger.Pow(x, 3).ToString();
END;
CREATE FUNCTION F(@add int) RETURNS @r AS BEGIN @r = SELECT * FROM (VALUES (1 + @add)) AS v(k); END;""",
    )
    store.run("job.usql")
    store.write(
        "job.usql",
        f"IMPORT PACKAGE P() AS p; @r = SELECT k, p.@cube(k) AS c FROM F(Shop.Code.Step) AS f;{output('r')}",
    )
    store.run("job.usql")
    expect_equal(rows_of(store, "r"), [["6", "216"]], "r.csv")


SIZES = "(SELECT k, new Size(k) AS z FROM @t) AS u"
MISTAKES = [
    ("@a = SELECT s.toUpper() AS x FROM @t;", "did you mean 'ToUpper'"),
    ("@a = SELECT Code.Same(nn) AS x FROM @t;", "no column 'nn'"),
    ("@a = SELECT Datetme.ToString() AS x FROM @t;", "no column or alias 'Datetme'.*did you mean 'DateTime'"),
    ('@a = SELECT s.Substring("1") AS x FROM @t;', r"string.Substring cannot take \(string\)"),
    ("@a = SELECT Code.Missing(k) AS x FROM @t;", "'Code' does not contain a definition for 'Missing'"),
    ("@a = SELECT Code.[Same(k); Fail](k) AS x FROM @t;", "is not a name that C# can have"),
    ("@a = SELECT new Bag() AS x FROM @t;", "Shop.Bag can be used only inside an expression"),
    ("@a = SELECT Code.Same(s) AS x FROM @t GROUP BY k;", "'s' must be in GROUP BY"),
    ("DECLARE @a string = Code.Step;", "convert type 'int' to 'string'"),
    ("DECLARE @a Func<int, int> = x => { for (;;) return y; };", "'y' does not exist"),
    ("@a = SELECT Code.Bump(ref k) AS x FROM @t;", "'void'"),
    ("DECLARE CONST @a = Code.Step;", "needs a constant"),
    ('DECLARE @a = "/".Twice(); OUTPUT @t TO @a USING Outputters.Csv();', "a constant is needed"),
    ("IF Code.Step > 1 THEN DECLARE @a = 1; END;", "a constant is needed"),
    ('@a = EXTRACT z Size FROM "/in" USING Extractors.Csv();', "extractor cannot take the column 'z'"),
    (f'OUTPUT (SELECT * FROM {SIZES}) TO "/o" USING Outputters.Parquet();', "cannot take the column 'z'"),
    (f"@a = SELECT COUNT(*) AS x FROM {SIZES} GROUP BY z;", "GROUP BY.*Shop.Size"),
    (f"@a = SELECT DISTINCT z FROM {SIZES};", "Shop.Size"),
    (f"@a = SELECT k FROM {SIZES} ORDER BY z FETCH 1 ROWS;", "ORDER BY.*Shop.Size"),
    (f"@a = SELECT u.k FROM {SIZES} JOIN {SIZES}2 ON u.z == u2.z;", "Shop.Size"),
    ("@a = SELECT MIN(new Tag(s)) AS x FROM @t;", "'<' cannot be applied"),
    ("CREATE TABLE T(k int, z Size, INDEX i CLUSTERED (k) DISTRIBUTED BY HASH (k));", "'z'.*user-defined"),
    (
        f"CREATE TABLE T2(INDEX i CLUSTERED (k) DISTRIBUTED BY HASH (k)) AS SELECT * FROM {SIZES};",
        "'z'.*user-defined",
    ),
]


@test(0, 1, 2)
def mistakes(store, part):
    """One run reports several."""
    chosen = MISTAKES[part::3]
    prepare(store, START + "\n".join(text.replace("@a", f"@a{n}") for n, (text, _) in enumerate(chosen)))
    printed = store.run("--check", "job.usql", status=2).stderr
    for line, (text, message) in enumerate(chosen, START.count("\n") + 1):
        assert re.search(rf"job\.usql:{line}:\d+: error: .*{message}", printed), f"{text}\n{printed}"


@test()
def check_runs_no_user_code(store):
    prepare(store, f"{START}DECLARE @x = Code.Fail(0);\n@r = SELECT k + @x AS k FROM @t;\n{output('r')}")
    store.run("--check", "job.usql")
    assert re.match(r"job\.usql:5:.*InvalidOperationException.*ran", store.run("job.usql", status=1).error())


@test()
def without_dotnet(store):
    """A copy of the program alone has no bridge."""
    store.write(
        "job.usql", f"{START}@a = SELECT s.toUpper() AS x FROM @t;\n@b = SELECT s.Normalize() AS x FROM @t;"
    )
    result = execute([shutil.copy(options.build / "usql-mpi", store.path), "--check", "job.usql"], store.path)
    assert result.status == 2, result.stderr
    assert re.search(
        r"did you mean 'ToUpper'.*string.Normalize is not built in.*needs .NET", result.stderr, re.DOTALL
    )
