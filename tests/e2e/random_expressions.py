"""Random expressions, each written twice: in U-SQL, and in SQL that follows U-SQL's rules for null."""

from dataclasses import dataclass, replace
from math import inf

from random_values import EXACT_UP_TO, ROUGH, SQL_TYPES, bound_of, declared, literal, value


@dataclass(frozen=True)
class Expr:
    usql: str
    sql: str
    kind: str
    nullable: bool = False
    bound: float = inf  # on a number's magnitude; inf also marks a double that may not be a multiple of 1/4
    keyed: bool = False  # rows were last grouped, joined or partitioned on it
    samples: tuple = ()  # some values of the input column that it comes from

    def named(self, name):
        return replace(self, usql=name, sql=name)

    def lifted(self):
        """The same, cast to its nullable type."""
        return replace(self, usql=f"(({declared(self.kind, True)}){self.usql})", nullable=True)


def both(template, **parts):
    """Fills the template once for U-SQL and once for SQL. A part is a text, an Expr or a list of Exprs."""

    def fill(language):
        def spell(part):
            if isinstance(part, list):
                return ", ".join(map(spell, part))
            return getattr(part, language, part)

        return template.format(**{name: spell(part) for name, part in parts.items()})

    return Expr(fill("usql"), fill("sql"), "")


def either(usql, sql, **parts):
    """As `both`, with a template for each language."""
    return Expr(both(usql, **parts).usql, both(sql, **parts).sql, "")


def merged(*alike):
    """The first, as a column that holds the values of them all."""
    kind = "long" if {a.kind for a in alike} == {"int", "long"} else alike[0].kind
    return replace(
        alike[0], kind=kind, nullable=any(a.nullable for a in alike), bound=max(a.bound for a in alike)
    )


def exact(expr):
    return expr.bound <= EXACT_UP_TO.get(expr.kind, -1)


def constant_of(kind, item):
    return Expr(*literal(kind, item), kind, item is None, bound_of(kind, [item]))


def constant(rng, kind):
    return constant_of(kind, value(kind, rng.randrange(rng.choice([4, 40]))))


def equal(a, b):
    return Expr(f"({a.usql} == {b.usql})", f"({a.sql} IS NOT DISTINCT FROM {b.sql})", "bool")


def trap(test):
    """Is true where the test is false, and fails the job where it is true."""
    return Expr(f"(1 / ({test.usql} ? 0 : 1) == 1)", "true", "bool")


def guarded(rng, columns):
    """A test that would fail on some rows, behind one that keeps them from it."""
    guard, test = compare(rng, columns), compare(rng, columns)
    risky = f"({trap(guard).usql} && {test.usql})"
    usql = rng.choice(
        ["(!{0} && {1})", "(NOT {0} AND {1})", "({0} ? false : {1})", "(!({0} || !{1}))"]
        + ["(CASE WHEN {0} THEN false ELSE {1} END)", "((!{0} && {1}) || (!{0} && {1}))"]
    )
    return Expr(usql.format(guard.usql, risky), f"(NOT {guard.sql} AND {test.sql})", "bool")


def operand(rng, columns, kind):
    """A column of the given type, or a constant."""
    alike = [column for column in columns if column.kind == kind]
    return rng.choice(alike) if alike and rng.random() < 0.4 else constant(rng, kind)


def compare(rng, columns):
    a = scalar(rng, columns, 1) if rng.random() < 0.3 else rng.choice(columns)
    b = operand(rng, [column for column in columns if column != a], a.kind)
    sign = rng.choice(["==", "!=", "!="] + ["<", "<=", ">", ">="] * (a.kind not in ("string", "bool")))
    sql = {"==": "IS NOT DISTINCT FROM", "!=": "IS DISTINCT FROM"}.get(sign, sign)
    return Expr(f"({a.usql} {sign} {b.usql})", f"coalesce({a.sql} {sql} {b.sql}, false)", "bool")


def inspect(rng, columns):
    a = rng.choice(columns)
    if a.kind == "string":
        part = constant(rng, "string")
        method, function = rng.choice([("Contains", "contains"), ("StartsWith", "starts_with")])
        usql = f"({a.usql} != null && {a.usql}.{method}({part.usql}))"
        return Expr(usql, f"coalesce({function}({a.sql}, {part.sql}), false)", "bool")
    return (
        Expr(f"({a.usql} != null)", f"({a.sql} IS NOT NULL)", "bool") if a.nullable else compare(rng, columns)
    )


def predicate(rng, columns, depth=2):
    if depth == 0 or rng.random() < 0.5:
        return rng.choice([compare, compare, compare, inspect, inspect, guarded])(rng, columns)
    a, b = (predicate(rng, columns, depth - 1) for _ in range(2))
    if rng.random() < 0.2:
        return Expr(f"({rng.choice(['!', 'NOT '])}{a.usql})", f"(NOT {a.sql})", "bool")
    usql, sql = rng.choice([("AND", "AND"), ("&&", "AND"), ("OR", "OR"), ("||", "OR"), ("OR", "OR")])
    return Expr(f"({a.usql} {usql} {b.usql})", f"({a.sql} {sql} {b.sql})", "bool")


def arithmetic(rng, columns, a):
    if not exact(a):
        return a
    sign = rng.choice("+-*" if a.kind in ("double", "decimal") else "+-*/%")
    if sign in "+-":
        terms = [b for b in [*columns, constant(rng, a.kind)] if {a.kind, b.kind} != {"double", "decimal"}]
        b = rng.choice([b for b in terms if exact(b)])
    else:
        n = rng.randrange(1, 9)
        b = Expr(str(n), str(n), "int", bound=n)
    kind = max(a.kind, b.kind, key=list(EXACT_UP_TO).index)
    sql = f"({a.sql}::{SQL_TYPES[kind]} {sign.replace('/', '//')} {b.sql})"
    bound = a.bound * b.bound if sign == "*" else a.bound + b.bound
    result = Expr(f"({a.usql} {sign} {b.usql})", sql, kind, a.nullable or b.nullable, bound)
    return result if exact(result) else a


def coalesce(rng, columns, a):
    b = operand(rng, columns, a.kind)
    sql = f"coalesce({a.sql}, {b.sql})"
    return (
        Expr(f"({a.usql} ?? {b.usql})", sql, a.kind, b.nullable, max(a.bound, b.bound)) if a.nullable else a
    )


def conditional(rng, columns, a):
    test, b = predicate(rng, columns, 0), operand(rng, columns, a.kind)
    usql, sql = f"({test.usql} ? {a.usql} : {b.usql})", f"if({test.sql}, {a.sql}, {b.sql})"
    return Expr(usql, sql, a.kind, a.nullable or b.nullable, max(a.bound, b.bound))


def member(rng, columns, a):
    if a.kind == "DateTime" and not a.nullable:
        name = rng.choice(["Year", "Month", "Day", "Hour"])
        return Expr(f"{a.usql}.{name}", f"{name}({a.sql})::INTEGER", "int", bound=9999)
    if a.kind == "string":
        b = operand(rng, columns, "string")
        joined = Expr(f"({a.usql} + {b.usql})", f"concat({a.sql}, {b.sql})", "string")
        length = Expr(f"{joined.usql}.Length", f"length({joined.sql})::INTEGER", "int", bound=10**5)
        return rng.choice([joined, length])
    return arithmetic(rng, columns, a)


def scalar(rng, columns, steps):
    result = rng.choice(columns)
    for _ in range(steps):
        result = rng.choice([arithmetic, coalesce, conditional, member])(rng, columns, result)
    return result


def total_of(a, rows):
    return Expr("", "", "long" if a.kind == "int" else a.kind, True, a.bound * max(rows, 1))


def aggregate_names(a, rows):
    """The aggregates of `a` that come out exact."""
    sums = ["SUM", "SUM"] + ["AVG"] * (a.kind != "decimal")
    return ["COUNT", "MIN", "MAX"] + sums * exact(total_of(a, rows))


def aggregate_call(name, a, rows, distinct="", over=""):
    def call(function):
        return both(f"{function}({distinct}{{a}}){{over}}", a=a, over=over)

    result, total = replace(a, usql=call(name).usql, sql=call(name).sql, nullable=True), total_of(a, rows)
    if name == "COUNT":
        return Expr(result.usql, result.sql, "long", True, rows)
    if name == "SUM":
        return replace(total, usql=result.usql, sql=f"({result.sql})::{SQL_TYPES[total.kind]}")
    if name == "AVG" and a.kind == "double":
        return replace(result, sql=f"({call('sum').sql} / {call('count').sql})", bound=inf)
    if name == "AVG":
        return Expr(result.usql, f"({call('sum').sql} // {call('count').sql})::BIGINT", "long", True, a.bound)
    return result


def maybe_distinct(rng, over):
    return "DISTINCT " if not over and rng.random() < 0.3 else ""


def aggregate(rng, columns, rows, over=""):
    if rng.random() < 0.15:
        return aggregate_call("COUNT", Expr("*", "*", ""), rows, over=over)
    a = scalar(rng, columns, rng.randrange(2))
    return aggregate_call(rng.choice(aggregate_names(a, rows)), a, rows, maybe_distinct(rng, over), over)


def rough_aggregate(rng, columns, over=""):
    """A variance, a deviation or a mean of decimals."""
    a = rng.choice([column for column in columns if column.bound < 1e12] or [constant(rng, "int")])
    names = {"VAR": "var_samp", "VARP": "var_pop", "STDEV": "stddev_samp", "STDEVP": "stddev_pop"}
    name = rng.choice([*names] + ["AVG"] * 3 * (a.kind == "decimal"))
    rest = f"({maybe_distinct(rng, over)}{{a}}){{over}}"
    return replace(either(name + rest, names.get(name, name) + rest, a=a, over=over), kind=ROUGH)


def group_aggregate(rng, columns, keys):
    """An aggregate that needs a group of at least one row, and is certain only when used in this way."""
    a = rng.choice(columns)
    choices = [
        Expr(f"ARRAY_AGG({a.usql}).Count", "count(*)::INTEGER", "int", bound=10**6),
        Expr(
            f"ARRAY_AGG(DISTINCT {a.usql}).Count", f"len(list(DISTINCT {a.sql}))::INTEGER", "int", bound=10**6
        ),
        replace(keys[0], usql=f"ANY_VALUE({keys[0].usql})"),
    ]
    return rng.choice(choices)
