"""The steps of a random script that filter, group, join and combine rowsets. Each adds at most a few."""

from dataclasses import replace
from datetime import datetime

import random_expressions as expressions
from random_expressions import Expr, both, constant_of, either, merged
from random_scripts import MOST_ROWS

DEFAULTS = {"int": 0, "long": 0, "double": 0.0, "decimal": 0, "bool": False, "DateTime": datetime.min}


def select(script):
    source, rng = script.source(), script.rng
    computed = [expressions.scalar(rng, source.columns, 2) for _ in range(rng.randrange(3))]
    rest = both(f"{source}{{where}}", where=script.where(source.columns, 0.7))
    script.select(script.some(source.columns, 6) + computed, rest, source, distinct=rng.random() < 0.3)


def traps(script, source):
    """Tests that fail on values that the inputs have and this rowset has lost, so they must not run early."""
    tests = [
        expressions.equal(column, constant_of(column.kind, item))
        for column in script.some(source.columns, 4)
        for item in column.samples
    ]
    counts = ", ".join(f"count(*) FILTER (WHERE {test.sql}) AS n{n}" for n, test in enumerate(tests))
    met = script.duckdb.rows(f"SELECT {counts} FROM {source.name}")[0] if tests else []
    return [expressions.trap(test) for test, times in zip(tests, met) if times == 0]


def narrow(script):
    """A filter whose terms each read few columns, as those that a planner moves do."""
    source, rng = script.source(), script.rng
    terms = [expressions.predicate(rng, script.keys(source.columns, 1), 1) for _ in range(rng.randint(1, 2))]
    if risky := traps(script, source):
        terms += script.some(risky, 2)
    rng.shuffle(terms)
    test = terms[0]
    for term in terms[1:]:
        test = either(f"{{a}} {rng.choice(['AND', '&&'])} {{b}}", "{a} AND {b}", a=test, b=term)
    script.add(both(f"SELECT * FROM {source} WHERE {{test}}", test=test), source.columns, source)


def group(script):
    source, rng = script.source(), script.rng
    keys = script.keys(source.columns) if rng.random() < 0.85 else []
    totals = [expressions.aggregate(rng, source.columns, source.rows) for _ in range(rng.randint(1, 5))]
    if keys and rng.random() < 0.2:
        totals.append(expressions.group_aggregate(rng, source.columns, keys))
    rest = both(
        f"{source}{{where}}" + " GROUP BY {keys}{having}" * bool(keys),
        keys=keys,
        where=script.where(source.columns, 0.3),
        having=script.where(keys + totals, 0.25, "HAVING"),
    )
    rough = [expressions.rough_aggregate(rng, source.columns)] * (rng.random() < 0.25)
    script.select(keys + totals + rough, rest, source, keys=keys)


def comparable(a, b):
    return a.kind == b.kind or {a.kind, b.kind} == {"int", "long"}


def aliased(alias, column):
    return column.named(f"{alias}.{column.usql}")


def key_pairs(script, left, right):
    partners = [(a, [b for b in right.columns if comparable(a, b)]) for a in script.keys(left.columns, 2)]
    return [(a, script.keys(alike, 1)[0]) for a, alike in partners if alike]


def on(pairs):
    tests = [expressions.equal(aliased("a", a), aliased("b", b)) for a, b in pairs]
    return Expr(" AND ".join(t.usql[1:-1] for t in tests), " AND ".join(t.sql for t in tests), "bool")


def join_size(script, left, right, pairs):
    names = [", ".join(dict.fromkeys(key.sql for key in keys)) for keys in zip(*pairs)]
    a, b = (
        f"(SELECT {keys}, count(*) AS n FROM {r.name} GROUP BY ALL)" for keys, r in zip(names, (left, right))
    )
    return script.duckdb.number(
        f"SELECT coalesce(sum(a.n * b.n), 0) FROM {a} AS a JOIN {b} AS b ON {on(pairs).sql}"
    )


def select_joined(script, left, right, joined, padded, pairs):
    scope = [
        replace(
            aliased(alias, column),
            nullable=column.nullable or pad,
            keyed=any(p[side] == column for p in pairs),
        )
        for side, (alias, rowset, pad) in enumerate(zip("ab", (left, right), padded))
        for column in rowset.columns
    ]
    values = list(
        dict.fromkeys([c for c in scope if c.keyed and script.rng.random() < 0.6] + script.some(scope, 6))
    )
    script.select(values, both("{joined}{where}", joined=joined, where=script.where(scope, 0.3)), left, right)


def join(script):
    left, right = script.rng.sample([script.source(), script.source()], 2)
    for _ in range(8):
        if (pairs := key_pairs(script, left, right)) and join_size(script, left, right, pairs) <= MOST_ROWS:
            kind = script.rng.choice(["INNER", "LEFT OUTER", "RIGHT OUTER", "FULL OUTER"])
            joined = both(f"{left} AS a {kind} JOIN {right} AS b ON {{keys}}", keys=on(pairs))
            select_joined(script, left, right, joined, (kind[0] in "RF", kind[0] in "LF"), pairs)
            return


def cross_join(script):
    left = script.source()
    if small := [rowset for rowset in script.rowsets if left.rows * rowset.rows <= MOST_ROWS]:
        left, right = script.rng.sample([left, script.rng.choice(small)], 2)
        select_joined(script, left, right, f"{left} AS a CROSS JOIN {right} AS b", (False, False), [])


def semijoin(script):
    kept, other, rng = script.source(), script.source(), script.rng
    if not (pairs := key_pairs(script, kept, other)):
        return
    word, sql = rng.choice([("SEMIJOIN", "SEMI"), ("ANTISEMIJOIN", "ANTI")])
    a, b = f"{kept} AS a", f"{other} AS b"
    usql = rng.choice([f"{a} {word} {b}", f"{a} LEFT {word} {b}", f"{b} RIGHT {word} {a}"])
    scope, tail = [aliased("a", column) for column in kept.columns], " ON {keys}{where}"
    rest = either(usql + tail, f"{a} {sql} JOIN {b}{tail}", keys=on(pairs), where=script.where(scope, 0.3))
    script.select(scope, rest, kept, other, keys=[aliased("a", a) for a, _ in pairs])


def partner(rng, a, columns):
    """What the other side of a set operation has in this column's place."""
    if a in columns and rng.random() < 0.8:
        return a
    return rng.choice([b for b in columns if comparable(a, b)] or [expressions.constant(rng, a.kind)])


def absent(a):
    """What OUTER UNION puts in a column on the side that lacks it."""
    return constant_of(a.kind, None if a.nullable else DEFAULTS.get(a.kind))


def set_operation(script):
    rng, left = script.rng, script.source()
    right = rng.choice([left, script.source()])
    word = rng.choice(["UNION", "UNION ALL", "INTERSECT", "EXCEPT", "OUTER UNION"])
    word += rng.choice(["", " ALL", " DISTINCT"]) * (" " not in word)
    pairs = [(a, partner(rng, a, right.columns)) for a in script.keys(left.columns, 4)]
    shared = len(pairs)
    if word == "OUTER UNION":
        a, b = rng.choice(left.columns), rng.choice(right.columns)
        pairs += [(a, absent(a)), (absent(b), b)]
    columns = script.items([merged(*pair) for pair in pairs])[1]
    firsts, seconds = ([both("{v} AS {c}", v=v, c=c) for v, c in zip(side, columns)] for side in zip(*pairs))
    parts = {"mine": script.where(left.columns, 0.4), "theirs": script.where(right.columns, 0.6)}
    template = f"SELECT {{firsts}} FROM {left}{{mine}} {{word}} SELECT {{seconds}} FROM {right}{{theirs}}"
    sql = both(
        template, firsts=firsts, seconds=seconds, word=word.replace("OUTER UNION", "UNION ALL"), **parts
    ).sql
    if word == "OUTER UNION":
        del firsts[shared + 1], seconds[shared]
    if word == "OUTER UNION" or rng.random() < 0.3:
        rng.shuffle(seconds)
        lists = [" ON (*)", f" ON ({columns[0].usql}, *)", both(" ON ({c})", c=columns[:shared]).usql]
        word += " BY NAME" + rng.choice(lists + [""] * (word != "OUTER UNION"))
    usql = both(template, firsts=firsts, seconds=seconds, word=word, **parts).usql
    script.add(Expr(usql, sql, ""), columns, left, right)


def fetch(script):
    source = script.source()
    script.add(both(f"SELECT * FROM {source}{script.page(source)[1]}"), source.columns, source)


STEPS = [select, cross_join, fetch] + [group, join, semijoin, set_operation] * 3 + [narrow] * 8
