"""Random expressions give the values that .NET gives, and fail on the rows on which it throws.

One test is long, so only every 24th seed is used. For more of them: scripts/test --seeds 1-1000 csharp
"""

import random
import re

from harness import HERE, options, test
from random_csharp import ROWS, Expression, Grammar, random_columns
from random_values import FIELD

from dotnet import run_csharp

NAMESPACES = [
    "",
    ".Collections.Generic",
    ".Globalization",
    ".IO",
    ".Linq",
    ".Text",
    ".Text.RegularExpressions",
]
BRIDGED = 150  # expressions that are also sent to .NET
FAILURES_TRIED = 40  # each takes a job of its own


def expected_fields(store, columns, expressions):
    """For each expression and row, the text of its value, or None where it throws."""
    lines = [f"using System{name};" for name in NAMESPACES] + ["static partial class Oracle {"]
    for c in columns:
        lines.append(f"static {c.kind}[] all{c.name} = {{{', '.join(c.cells)}}};")
        lines.append(f"static {c.kind} {c.name} => all{c.name}[row];")
    # A method for each, since the compiler is slow on many lambdas in one.
    lines += [f"static {e.kind} Value{n}() => {e.text};" for n, e in enumerate(expressions)]
    calls = " ".join(f"Show(Value{n});" for n in range(len(expressions)))
    store.write(
        "Cases.cs", "\n".join([*lines, f"const int Rows = {ROWS}; static void Main() {{ {calls} }} }}"])
    )
    return [
        [None if word == "!" else bytes.fromhex(word[1:]).decode() for word in line.split()]
        for line in run_csharp(store, HERE / "csharp" / "Oracle.cs", "Cases.cs").splitlines()
    ]


def read_by(text, columns):
    words = set(re.findall(r"\w+", text))
    return [column for column in columns if column.name in words]


def write_job(store, columns, items, rows):
    """The item numbered n is on line n + 2."""
    columns = read_by(" ".join(items), columns)
    values = ",\n".join(f"({', '.join([str(row), *(c.cells[row] for c in columns)])})" for row in rows)
    table = f"(VALUES {values}) AS t({', '.join(['id', *(column.name for column in columns)])})"
    listed = ",\n".join(f"{item} AS v{n}" for n, item in enumerate(items))
    output = 'OUTPUT @r TO "/out.csv" ORDER BY id USING Outputters.Csv();'
    store.write("job.usql", f"@r = SELECT id,\n{listed}\nFROM {table};\n{output}\n")


def avoiding_failures(expression, fields, columns):
    """The expression, but a plain column on the rows where it should fail."""
    mask = sum(1 << row for row, field in enumerate(fields) if field is None)
    plain = next(column.name for column in columns if column.kind == expression.kind)
    return f"(({mask} >> id) & 1) == 0 ? {expression.text} : {plain}" if mask else expression.text


def describe(expression, columns, row):
    return f"{expression.text}  with " + ", ".join(
        f"{c.name} = {c.cells[row]}" for c in read_by(expression.text, columns)
    )


def wrong_values(store, columns, cases):
    """Describes the first wrong row of each expression."""
    write_job(store, columns, [avoiding_failures(*case, columns) for case in cases], range(ROWS))
    store.run("job.usql")
    fields = FIELD.findall(store.read("out.csv").replace("\r\n", ","))
    assert len(fields) == ROWS * (len(cases) + 1), f"out.csv has {len(fields)} fields"
    faults = []
    for n, (expression, wanted) in enumerate(cases, 1):
        got = fields[n :: len(cases) + 1]
        wrong = [row for row in range(ROWS) if wanted[row] not in (None, got[row])]
        faults += [f"{describe(expression, columns, r)} is {got[r]!r}, not {wanted[r]!r}" for r in wrong[:1]]
    return faults


def check_failure(store, columns, expression, row):
    write_job(store, columns, [expression.text], [row])
    try:
        result = store.run("job.usql", status=1, env={"ASAN_OPTIONS": "detect_leaks=0"})  # saves a second
        assert result.error().startswith("job.usql:2:"), f"the error names another line: {result.error()}"
    except AssertionError as error:
        raise AssertionError(f"{describe(expression, columns, row)} should fail: {error}") from None


def through_dotnet(expression, rng):
    """In a lambda that is not built in: one that the parser keeps as tokens, or one that it reads."""
    start = rng.choice(["for (;;)", "object unused;"])
    return Expression(
        expression.kind, f"((Func<{expression.kind}>)(() => {{ {start} return {expression.text}; }}))()"
    )


def random_cases(store, rng):
    columns = random_columns(rng)
    expressions = Grammar(rng, columns).expressions()
    expected = expected_fields(store, columns, expressions)
    assert len(expected) == len(expressions)
    return columns, list(zip(expressions, expected))


@test(*options.seeds[::24])
def same_as_dotnet(store, seed):
    rng = random.Random(seed)
    columns, cases = random_cases(store, rng)
    faults = wrong_values(store, columns, cases)
    bridged = [(through_dotnet(e, rng), fields) for e, fields in rng.sample(cases, BRIDGED)]
    faults += wrong_values(store, columns, bridged)
    assert not faults, f"{len(faults)} expressions are wrong:\n" + "\n".join(sorted(faults, key=len)[:20])
    failing = [
        (e, [row for row in range(ROWS) if fields[row] is None]) for e, fields in cases if None in fields
    ]
    for expression, rows in rng.sample(failing, FAILURES_TRIED):
        check_failure(store, columns, expression, rng.choice(rows))
