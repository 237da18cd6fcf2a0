"""Random queries of the Data Accelerator dialect give DuckDB's rows, where the two agree in meaning."""

import json
import random
from collections.abc import Callable
from contextlib import closing
from typing import Any

from harness import Store, expect_equal, options, test
from oracle import DuckDb
from test_flow_input import output, write_flow

INPUT = "DataXProcessedInput"
FEW = f"(SELECT * FROM {INPUT} WHERE id < 40)"
COLUMNS = (
    "{id: 'BIGINT', a: 'BIGINT', b: 'BIGINT', x: 'DOUBLE', s: 'VARCHAR', p: 'STRUCT(k BIGINT, w VARCHAR)'}"
)
NUMBERS = ["a", "b", "x", "p.k"]
WORDS = ["", "a", "B", "é", "\uffff", "😀", "a word that is not short"]
IN_ORDER = " /* in order */"


def random_row(rng: random.Random, number: int, spread: int) -> dict[str, Any]:
    def maybe(value: Any) -> Any:
        return None if number > 0 and rng.random() < 0.15 else value

    return {
        "id": number,
        "a": maybe(rng.randint(-2, 3)),
        "b": maybe(rng.randint(0, spread)),
        "x": maybe(rng.randint(-spread, spread) / 4),
        "s": maybe(rng.choice(WORDS)),
        "p": maybe({"k": maybe(rng.randint(0, 5)), "w": maybe(rng.choice(WORDS))}),
    }


def scalar(rng: random.Random) -> str:
    return rng.choice([*NUMBERS, "s", "p.w"])


def sort_key(rng: random.Random, value: str) -> str:
    return value + rng.choice(["", " DESC"]) + rng.choice(["", " NULLS FIRST", " NULLS LAST"])


def subquery_test(rng: random.Random, value: str) -> str:
    rows = f"FROM {INPUT} WHERE id < {rng.choice([0, 1, 3, 9])}"
    column = rng.choice(NUMBERS)
    return rng.choice(
        [
            f"{value} IN (SELECT {column} {rows})",
            f"{value} NOT IN (SELECT {column} {rows})",
            f"{value} > (SELECT min({column}) {rows})",
            f"EXISTS (SELECT * {rows})",
        ]
    )


def condition(rng: random.Random, subqueries: bool) -> str:
    def term() -> str:
        left, right = f"l.{rng.choice(NUMBERS)}", f"r.{rng.choice(NUMBERS)}"
        one = rng.choice([left, right])
        terms = [
            f"{left} = {right}",
            f"{right} = {left} + 1",
            "l.s = r.p.w",
            f"{left} < {right}",
            f"{one} > 1",
        ]
        terms += [f"{left} IS NOT DISTINCT FROM {right}", f"({one} IS NULL OR {left} = {right})"]
        terms += [subquery_test(rng, rng.choice([one, f"{left} - {right}"]))] * 2 * subqueries
        return f"({rng.choice(terms)})"

    return " AND ".join(term() for _ in range(rng.randint(1, 3)))


def join(rng: random.Random) -> str:
    kind = rng.choice(["INNER", "LEFT", "RIGHT", "FULL", "SEMI", "ANTI"])
    items = "l.id, l.p" if kind in ("SEMI", "ANTI") else "l.id, r.id AS other, r.s"
    if rng.random() < 0.2:
        return f"SELECT a, s, l.id FROM {FEW} l {kind} JOIN {FEW} r USING (a, s)"
    return f"SELECT {items} FROM {FEW} l {kind} JOIN {FEW} r ON {condition(rng, kind == 'INNER')}"


def commas(rng: random.Random) -> str:
    tables = [f"{FEW} {alias}" for alias in rng.sample(["l", "r", "m"], 3)]
    where = f"{condition(rng, True)} AND m.id = {rng.choice('lr')}.p.k"
    return f"SELECT l.id, r.id AS other, m.s FROM {', '.join(tables)} WHERE {where}"


def aggregate(rng: random.Random, distinct: str = "") -> str:
    if rng.random() < 0.5:
        return f"{rng.choice(['min', 'max', 'count'])}({distinct}{scalar(rng)})"
    return f"{rng.choice(['sum', 'avg'])}({distinct}{rng.choice(NUMBERS)})"


def group(rng: random.Random) -> str:
    key = rng.choice([scalar(rng), "p", "a + p.k", subquery_test(rng, "a")])
    calls = ", ".join(f"{aggregate(rng, rng.choice(['', 'DISTINCT ']))} AS v{n}" for n in range(3))
    having = rng.choice(["", "HAVING n > 2", f"HAVING {subquery_test(rng, 'count(*)')}"])
    return (
        f"SELECT {key} AS g, count(*) AS n, {calls}, rank() OVER (ORDER BY count(b)) AS place "
        f"FROM {FEW} GROUP BY {rng.choice(['1', 'g'])} {having}"
    )


def subqueries(rng: random.Random) -> str:
    where = rng.choice([" AND ", " OR "]).join(subquery_test(rng, rng.choice(NUMBERS)) for _ in range(2))
    return f"SELECT id, {subquery_test(rng, 'b')} AS found FROM {FEW} WHERE {where}"


def set_operation(rng: random.Random) -> str:
    other = rng.choice(["s", "p"])
    sides = [f"SELECT {rng.choice(NUMBERS)} AS n, {other} FROM {FEW} WHERE id % 3 <> {n}" for n in range(2)]
    return f" {rng.choice(['UNION', 'INTERSECT', 'EXCEPT'])} {rng.choice(['', 'ALL'])} ".join(sides)


def order(rng: random.Random) -> str:
    keys = ", ".join(sort_key(rng, scalar(rng)) for _ in range(2))
    return f"SELECT id FROM {INPUT} ORDER BY {keys}, 1 {rng.choice(['', 'LIMIT 0', 'LIMIT 17'])}{IN_ORDER}"


def frame(rng: random.Random, unit: str) -> str:
    def bound(offset: int) -> str:
        return f"{abs(offset)} {'PRECEDING' if offset < 0 else 'FOLLOWING'}" if offset else "CURRENT ROW"

    first, last = sorted(rng.choice([-30, -2, -1, 0, 0, 0, 1, 3]) for _ in range(2))
    start = "UNBOUNDED PRECEDING" if rng.random() < 0.3 else bound(first)
    return f"{unit} BETWEEN {start} AND {'UNBOUNDED FOLLOWING' if rng.random() < 0.3 else bound(last)}"


def window(rng: random.Random) -> str:
    partition = rng.choice(["", "", "PARTITION BY a", "PARTITION BY p.w, a"])
    key = rng.choice(NUMBERS)
    tied = f"{partition} ORDER BY {sort_key(rng, key)}"
    edge = rng.choice(["first_value", "last_value"])
    calls = [
        f"{aggregate(rng)} OVER ({tied})",
        f"{aggregate(rng)} OVER ({tied} {frame(rng, 'RANGE')})",
        f"{edge}({key}) OVER ({tied} {frame(rng, 'RANGE')})",
        f"{aggregate(rng)} OVER ({tied}, id {frame(rng, 'ROWS')})",
        f"{rng.choice(['rank', 'dense_rank'])}() OVER ({tied}) + 1",
        f"{rng.choice(['lag', 'lead'])}(b, {rng.randint(0, 2)}, id) OVER ({tied}, id)",
    ]
    return f"SELECT id, {', '.join(f'{call} AS v{n}' for n, call in enumerate(calls))} FROM {INPUT}"


MAKERS: list[Callable[[random.Random], str]] = [join, join, commas, group, subqueries, set_operation, order]


def comparable(value: Any) -> Any:
    """Numbers lose their type and their last digits."""
    if isinstance(value, dict):
        return [comparable(item) for item in value.values()]
    return round(value + 0.0, 6) + 0.0 if type(value) in (int, float) else value


def lines_of(query: str, rows: list[tuple[Any, ...]]) -> list[str]:
    lines = [json.dumps([comparable(value) for value in row]) for row in rows]
    return lines if query.endswith(IN_ORDER) else sorted(lines)


@test(*(seed for seed in options.seeds if seed % 8 in (1, 2)))
def same_as_duckdb(store: Store, seed: int) -> None:
    rng = random.Random(seed)
    count, spread = (80, 8) if seed % 2 else (4000, 400)  # the larger one's windows do not fit in 1M
    store.write("in", "".join(json.dumps(random_row(rng, n, spread)) + "\n" for n in range(count)))
    queries = [make(rng) for make in (MAKERS * 6 + [window] * 8 if seed % 2 else [order, *[window] * 4])]
    with closing(DuckDb(store.path)) as duckdb:
        duckdb.execute("SET default_null_order = 'nulls_first_on_asc_last_on_desc'")
        duckdb.execute(f"CREATE TABLE {INPUT} AS FROM read_json('in', format = 'nd', columns = {COLUMNS})")
        wanted = [lines_of(query, duckdb.rows(query)) for query in queries]
    arguments = write_flow(store, queries)
    for ranks, memory in zip((1, 3), ["1G", "1G"] if seed % 2 else ["1M", "4M"]):
        store.run("--extent-size", str(count * 10), "--memory", memory, *arguments, ranks=ranks)
        for number, query in enumerate(queries):
            rows = [tuple(json.loads(line).values()) for line in output(store, number)]
            expect_equal(lines_of(query, rows), wanted[number], query)
