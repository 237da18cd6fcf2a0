"""The steps of a random script that turn cells into rows, or rows into cells: APPLY, PIVOT and UNPIVOT."""

from dataclasses import replace

import random_expressions as expressions
from random_expressions import Expr, both, constant_of, either, merged
from random_values import declared, value


def alike_cells(rng, columns, count):
    """Values of one nullable type."""
    a = rng.choice(columns)
    return [
        cell.lifted() for cell in [a, *(expressions.operand(rng, columns, a.kind) for _ in range(count - 1))]
    ]


def records(rows):
    """A DuckDB list of structs, whose fields are f0, f1 and so on."""
    fields = (", ".join(f"f{n}: {cell.sql}" for n, cell in enumerate(row)) for row in rows)
    return "[" + ", ".join(f"{{{record}}}" for record in fields) + "]"


def unnested(source, listed, columns, outer):
    """In SQL, the source with a row for each record of the list."""
    listed = f"if(len({listed}) > 0, {listed}, [NULL])" if outer else listed
    fields = ", ".join(f"item.f{n} AS {column.sql}" for n, column in enumerate(columns))
    return f"(SELECT *, {fields} FROM (SELECT *, unnest({listed}) AS item FROM {source}))"


# Each collection is its U-SQL, its records in SQL, and a value like each of their fields.


def array(rng, columns):
    cells, test = alike_cells(rng, columns, rng.randint(1, 3)), expressions.predicate(rng, columns, 0)
    start = f"new SQL.ARRAY<{declared(cells[0].kind, True)}>"
    other = rng.choice(["null", f"{start}()"])
    usql = f"{test.usql} ? {start}{{{', '.join(cell.usql for cell in cells)}}} : {other}"
    return usql, f"if({test.sql}, {records([cell] for cell in cells)}, NULL)", [merged(*cells)]


def mapping(rng, columns):
    cells = alike_cells(rng, columns, rng.randint(1, 3))
    pairs = [(constant_of("string", f"k{n}"), cell) for n, cell in enumerate(cells)]
    listed = ", ".join(f"{{{key.usql}, {cell.usql}}}" for key, cell in pairs)
    usql = f"new SQL.MAP<string, {declared(cells[0].kind, True)}>{{{listed}}}"
    return usql, records(pairs), [pairs[0][0], merged(*cells)]


def pieces(rng, columns):
    text = rng.choice([c for c in columns if c.kind == "string"] or [expressions.constant(rng, "string")])
    mark = rng.choice(" ,a1")
    sql = f"[{{f0: x}} FOR x IN string_split({text.sql}, '{mark}')]"
    return f"{text.usql}?.Split('{mark}')", sql, [Expr("", "", "string", True)]


def numbers(rng, columns):
    test, count = expressions.predicate(rng, columns, 0), rng.choice([1, 2, 5])
    sql = f"[{{f0: x::INTEGER}} FOR x IN range(if({test.sql}, {count}, 0))]"
    return f"Enumerable.Range(0, {test.usql} ? {count} : 0)", sql, [Expr("", "", "int", bound=count)]


def apply(script):
    source, rng = script.source(), script.rng
    outer = rng.random() < 0.4
    if rng.random() < 0.25:
        cells = [alike_cells(rng, source.columns, count) for count in [rng.randint(1, 3)] * rng.randint(1, 2)]
        usql = "VALUES " + ", ".join(both("({row})", row=list(row)).usql for row in zip(*cells))
        sql, fields = records(zip(*cells)), [merged(*column) for column in cells]
    else:
        usql, sql, fields = rng.choice([array, mapping, pieces, numbers])(rng, source.columns)
        usql = f"EXPLODE({usql})"
    added = script.items([replace(field, nullable=field.nullable or outer) for field in fields])[1]
    names = ", ".join(column.usql for column in added)
    usql = f"{source} {'OUTER' if outer else 'CROSS'} APPLY {usql} AS e({names})"
    applied = Expr(usql, unnested(source, sql, added, outer), "")
    rest = both("{applied}{where}", applied=applied, where=script.where(source.columns + added, 0.3))
    script.select(script.some(source.columns, 4) + added, rest, source)


def gather_and_explode(script):
    """Packs a column into arrays, and unpacks them."""
    source = script.source()
    keys, a = script.keys(source.columns, 2), script.rng.choice(source.columns)
    item = a.named(script.fresh("c"))
    packed = f"(SELECT {{keys}}, ARRAY_AGG({{a}}) AS packed FROM {source} GROUP BY {{keys}}) AS g"
    usql, sql = (
        f"{packed} CROSS APPLY EXPLODE(packed) AS e({{item}})",
        f"(SELECT *, {{a}} AS {{item}} FROM {source})",
    )
    script.select([*keys, item], either(usql, sql, keys=keys, a=a, item=item), source, keys=keys)


def pivot(script):
    source, rng = script.source(), script.rng
    keys = script.keys(source.columns, 2) if rng.random() < 0.8 else []
    items, (*keys, label, a) = script.items([*keys, *rng.choices(source.columns, k=2)], keys)
    name = rng.choice(expressions.aggregate_names(a, source.rows))
    labels = [constant_of(label.kind, item) for item in dict.fromkeys(value(label.kind, n) for n in range(3))]
    matching = [replace(a, sql=f"if({expressions.equal(label, x).sql}, {a.sql}, NULL)") for x in labels]
    cells, columns = script.items([expressions.aggregate_call(name, x, source.rows) for x in matching])
    listed = [both("{x} AS {c}", x=x, c=c) for x, c in zip(labels, columns)]
    inner = f"FROM (SELECT {{items}} FROM {source}) AS s"
    usql = f"SELECT * {inner} PIVOT ({name}({a.usql}) FOR {label.usql} IN ({{listed}})) AS p"
    query = either(
        usql, f"SELECT {{cells}} {inner} GROUP BY ALL", items=items, listed=listed, cells=keys + cells
    )
    script.add(query, keys + columns, source)


def unpivot(script):
    source, rng = script.source(), script.rng
    kept, cells = script.some(source.columns, 3), alike_cells(rng, source.columns, rng.randint(1, 3))
    items, columns = script.items(kept + cells)
    kept, cells = columns[: len(kept)], columns[len(kept) :]
    added = script.items([merged(*cells), Expr("", "", "string", True)])[1]
    nulls, inner = (
        rng.choice(["", "EXCLUDE NULLS", "INCLUDE NULLS"]),
        both(f"(SELECT {{x}} FROM {source})", x=items),
    )
    names = ", ".join(cell.usql for cell in cells)
    usql = f"{inner.usql} AS s UNPIVOT {nulls} ({added[0].usql} FOR {added[1].usql} IN ({names})) AS u"
    listed = records((cell, constant_of("string", cell.usql)) for cell in cells)
    sql = unnested(inner.sql, f"[x FOR x IN {listed} IF x.f0 IS NOT NULL]", added, nulls == "INCLUDE NULLS")
    script.select(kept + added, Expr(usql, sql, ""), source)


STEPS = [apply, apply, gather_and_explode, pivot, unpivot]
