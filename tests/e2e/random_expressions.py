"""Random expressions, each written twice: in U-SQL, and in SQL that follows U-SQL's rules for null."""

from dataclasses import dataclass, replace
from math import inf

from random_values import EXACT_UP_TO, SQL_TYPES, bound_of, literal, value


@dataclass(frozen=True)
class Expr:
    usql: str
    sql: str
    kind: str
    nullable: bool = False
    bound: float = inf  # on a number's magnitude; inf also marks a double that may not be a multiple of 1/4

    def named(self, name):
        return replace(self, usql=name, sql=name)


def exact(expr):
    return expr.bound <= EXACT_UP_TO.get(expr.kind, -1)


def constant(rng, kind):
    item = value(kind, rng.randrange(rng.choice([4, 40])))
    return Expr(*literal(kind, item), kind, bound=bound_of(kind, [item]))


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
        return rng.choice([compare, compare, inspect])(rng, columns)
    a, b = (predicate(rng, columns, depth - 1) for _ in range(2))
    if rng.random() < 0.2:
        return Expr(f"({rng.choice(['!', 'NOT '])}{a.usql})", f"(NOT {a.sql})", "bool")
    usql, sql = rng.choice([("AND", "AND"), ("&&", "AND"), ("OR", "OR"), ("||", "OR"), ("OR", "OR")])
    return Expr(f"({a.usql} {usql} {b.usql})", f"({a.sql} {sql} {b.sql})", "bool")


def arithmetic(rng, columns, a):
    if not exact(a):
        return a
    sign = rng.choice("+-*" if a.kind == "double" else "+-*/%")
    if sign in "+-":
        b = rng.choice([column for column in [*columns, constant(rng, a.kind)] if exact(column)])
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


def aggregate(rng, columns, rows):
    a = scalar(rng, columns, rng.randrange(2))
    total = Expr("", "", "double" if a.kind == "double" else "long", True, a.bound * max(rows, 1))
    name = rng.choice(["COUNT", "MIN", "MAX", "COUNT(*)"] + ["SUM", "SUM", "AVG"] * exact(total))
    call = Expr(f"{name}({a.usql})", f"{name}({a.sql})", a.kind, True, a.bound)
    if name == "COUNT(*)":
        return Expr(name, name, "long", True, rows)
    if name == "COUNT":
        return replace(call, kind="long", bound=rows)
    if name == "SUM":
        return replace(total, usql=call.usql, sql=f"{call.sql}::{SQL_TYPES[total.kind]}")
    if name == "AVG" and a.kind == "double":
        return replace(call, sql=f"(sum({a.sql}) / count({a.sql}))", bound=inf)
    if name == "AVG":
        return replace(call, sql=f"(sum({a.sql}) // count({a.sql}))::BIGINT", kind="long")
    return call
