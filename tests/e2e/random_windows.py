"""The steps of a random script that compute windows. No result depends on how ties fall."""

from dataclasses import replace
from math import inf

import random_expressions as expressions
from random_expressions import Expr, both, either
from random_values import ROUGH

WHOLE = " ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING"


def over(keys, order="", frame=("", "")):
    start = both("PARTITION BY {keys}" * bool(keys), keys=keys).usql + order
    return Expr(f" OVER ({start}{frame[0]})", f" OVER ({start}{frame[1]})", "")


def partition_keys(script, source):
    return script.keys(source.columns, 2) if script.rng.random() < 0.65 else []


def random_frame(rng):
    """In U-SQL and in SQL, whose default is RANGE."""

    def bound(n):
        return f"{abs(n)} {'PRECEDING' if n < 0 else 'FOLLOWING'}" if n else "CURRENT ROW"

    first, last = sorted(
        rng.choice([0, 0, 1, 2, 7, 100, 3000, 50_000]) * rng.choice([-1, 1]) for _ in range(2)
    )
    between = f"BETWEEN {bound(first)} AND {bound(last)}"
    text = " ROWS " + rng.choice(
        [between, between, between, bound(-abs(first)), "UNBOUNDED PRECEDING"]
        + [f"BETWEEN UNBOUNDED PRECEDING AND {bound(last)}"]
    )
    return rng.choice([(text, text)] * 4 + [("", " ROWS UNBOUNDED PRECEDING")])


def number(call, window, rows):
    return Expr(call + window.usql, call + window.sql, "long", True, rows)


def percentile(rng, a, keys):
    share, descending = rng.choice([0.0, 0.125, 0.5, 0.75, 1.0]), rng.random() < 0.4
    name = "CONT" if a.bound < 2**40 and a.kind != "decimal" and rng.random() < 0.5 else "DISC"
    usql = f"PERCENTILE_{name}({share}) WITHIN GROUP (ORDER BY {a.usql}{' DESC' * descending})"
    if name == "CONT":
        sql = f"quantile_cont({a.sql}::DOUBLE, {1 - share if descending else share})"
        a = replace(a, kind="double", bound=inf)
    elif descending:  # DuckDB counts a negative share from the top
        sql = f"quantile_disc({a.sql}, -{share})" if share else f"max({a.sql})"
    else:
        sql = f"quantile_disc({a.sql}, {share})"
    return replace(a, usql=usql + over(keys).usql, sql=sql + over(keys).sql, nullable=True)


def tie_blind(script, source, keys):
    """A function that gives tied rows one value."""
    rng = script.rng
    window = over(keys, script.order(script.some(source.columns, 2)))
    share = number(rng.choice(["CUME_DIST()", "PERCENT_RANK()"]), window, inf)
    return rng.choice(
        [
            number(rng.choice(["RANK()", "DENSE_RANK()"]), window, source.rows),
            replace(share, kind="double"),
            expressions.aggregate(rng, source.columns, source.rows, over(keys)),
            percentile(rng, rng.choice(source.columns), keys),
        ]
    )


def positional(rng, source, keys, order):
    """A function of a row's place in the order."""
    a, frame, plain = (
        expressions.scalar(rng, source.columns, rng.randrange(2)),
        random_frame(rng),
        over(keys, order),
    )
    default = expressions.constant(rng, a.kind)
    rest = rng.choice(["", ", 1", ", 2, {default}", ", 2500", ", 1, {default}"])
    shifted = both(f"{rng.choice(['LAG', 'LEAD'])}({{a}}{rest}){{over}}", a=a, default=default, over=plain)
    end = rng.choice(["FIRST_VALUE", "LAST_VALUE"])
    picked = both(f"{end}({{a}}){{over}}", a=a, over=over(keys, order, frame if frame[0] else ("", WHOLE)))
    like_a = replace(expressions.merged(a, default), nullable=True)
    return rng.choice(
        [
            number(
                rng.choice(["ROW_NUMBER()", f"NTILE({rng.choice([1, 3, 7, 10_000])})"]), plain, source.rows
            ),
            *(replace(like_a, usql=call.usql, sql=call.sql) for call in (shifted, picked)),
            *(
                expressions.aggregate(rng, source.columns, source.rows, over(keys, order, frame))
                for _ in range(2)
            ),
        ]
    )


def distinct_rows(script, source, columns):
    return script.count(both(f"SELECT DISTINCT {{columns}} FROM {source}", columns=columns).sql)


def full_order(script, source, keys):
    """An ORDER BY under which only identical rows of a partition tie."""
    columns = script.rng.sample(source.columns, len(source.columns))
    wanted = distinct_rows(script, source, columns)
    enough = (columns[:n] for n in (1, 2, 4) if distinct_rows(script, source, keys + columns[:n]) == wanted)
    return script.order(next(enough, columns))


def windows(script):
    source, rng = script.source(), script.rng
    keys = partition_keys(script, source)
    order = full_order(script, source, keys)
    # Two functions could each put identical rows in an order of its own.
    most = 4 if distinct_rows(script, source, source.columns) == source.rows else 1
    values = []
    for n in range(rng.randint(1, 4)):
        if n > 0 and rng.random() < 0.3:
            keys = partition_keys(script, source)
            order = full_order(script, source, keys)
        by_place = n < most and rng.random() < 0.65
        values.append(positional(rng, source, keys, order) if by_place else tie_blind(script, source, keys))
    if rng.random() < 0.2:
        window = over(keys, order, random_frame(rng)) if most > 1 else over(keys)
        values.append(expressions.rough_aggregate(rng, source.columns, window))
    kept = list(dict.fromkeys(keys + script.some(source.columns, 5)))
    rest = both(f"{source}{{where}}", where=script.where(source.columns, 0.2))
    distinct = rng.random() < 0.1 and values[-1].kind != ROUGH
    script.select(kept + values, rest, source, keys=keys, distinct=distinct)


def top_ranks(script):
    source, rng = script.source(), script.rng
    keys, by = partition_keys(script, source), script.some(source.columns, 2)
    name, kept, order = (
        rng.choice(["ROW_NUMBER()", "RANK()", "DENSE_RANK()"]),
        source.columns,
        script.order(by),
    )
    if name == "ROW_NUMBER()":  # ties may fall either way if all that is kept of them is alike
        order, kept = rng.choice([(full_order(script, source, keys), kept), (order, keys + by), ("", keys)])
    values = [*kept, *[tie_blind(script, source, keys)] * (kept == source.columns and rng.random() < 0.25)]
    ranked = script.select(
        [*values, number(name, over(keys, order), source.rows)], f"{source}", source, keys=keys
    )
    if not ranked or rng.random() < 0.15:
        return
    test = rng.choice(
        ["{r} <= {n}", "{r} < {n}", "{r} {eq} {n}", "{n} >= {r}", "{r} > {n}", "{r} BETWEEN 2 AND {n}"]
    )
    test += rng.choice(["", "", " AND {other}", " OR {other}"])
    parts = {"r": ranked.columns[-1], "n": rng.choice([1, 1, 2, 3, 50, 3000]), "eq": either("==", "=")}
    query = both(
        f"SELECT * FROM {ranked} WHERE {test}", other=expressions.predicate(rng, ranked.columns, 0), **parts
    )
    script.add(query, ranked.columns, ranked)


STEPS = [windows] * 4 + [top_ranks] * 2
