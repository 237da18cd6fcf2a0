"""Builds a random U-SQL script, and has DuckDB compute each rowset as it is added."""

from dataclasses import dataclass, replace
from itertools import count

import random_expressions as expressions
from random_expressions import Expr
from random_values import NULL_TEXT, SQL_TYPES, bound_of, column_values, field, sql_as_output

SIZES = [0, 1, 9, 200, 200, 2048, 2049, 5000, 5000, 30_000, 30_000]
MOST_ROWS = 70_000


@dataclass
class Rowset:
    name: str
    columns: list
    rows: int
    used: bool = False


@dataclass
class Output:
    path: str
    kinds: list
    keys: list  # the positions of the columns that it is sorted by
    rows: list


def both(template, **parts):
    """Fills the template once for U-SQL and once for SQL. A part is a text, an Expr or a list of Exprs."""

    def fill(language):
        def spell(part):
            if isinstance(part, list):
                return ", ".join(map(spell, part))
            return getattr(part, language, part)

        return template.format(**{name: spell(part) for name, part in parts.items()})

    return Expr(fill("usql"), fill("sql"), "")


def for_duckdb(sql):
    """DuckDB 1.5.1 gives no rows for an OFFSET 0 that has no FETCH."""
    return sql.replace("@", "").replace(" OFFSET 0 ROWS", "")


def comparable(a, b):
    return a.kind == b.kind or {a.kind, b.kind} == {"int", "long"}


class Script:
    def __init__(self, rng, store, duckdb):
        self.rng, self.store, self.duckdb = rng, store, duckdb
        self.numbers = count(1)
        self.statements, self.rowsets, self.outputs = [], [], []

    def fresh(self, prefix):
        return f"{prefix}{next(self.numbers)}"

    def some(self, items, most):
        return self.rng.sample(items, self.rng.randint(1, min(most, len(items))))

    def source(self):
        """Mostly a recent rowset that has rows, so that queries nest."""
        weights = [
            (n + 1) * (1 if r.used else 3) * (1 + 5 * (r.rows > 1)) for n, r in enumerate(self.rowsets)
        ]
        return self.rng.choices(self.rowsets, weights)[0]

    def add(self, query, columns, *inputs):
        name = self.fresh("r")
        self.duckdb.execute(f"CREATE TABLE {name} AS {for_duckdb(query.sql)}")
        rows = self.duckdb.number(f"SELECT count(*) FROM {name}")
        if inputs and rows == 0 and self.rng.random() < 0.8:
            return  # an empty result hides the faults of every step before it
        self.statements.append(f"@{name} = {query.usql};")
        self.rowsets.append(Rowset(name, columns, rows))
        for rowset in inputs:
            rowset.used = True

    def items(self, values):
        """A select list under new names, and its columns."""
        columns = [value.named(self.fresh("c")) for value in values]
        return [both("{value} AS {name}", value=v, name=c) for v, c in zip(values, columns)], columns

    def where(self, columns, chance, word="WHERE"):
        if self.rng.random() >= chance:
            return ""
        return both(" {word} {test}", word=word, test=expressions.predicate(self.rng, columns))

    def extract(self):
        rng, path, rows = self.rng, self.fresh("in") + ".csv", self.rng.choice(SIZES)
        columns, cells = [], []
        for kind in rng.choices(list(SQL_TYPES), k=rng.randint(2, 8)):
            name, nullable = self.fresh("c"), rng.random() < 0.5
            cells.append(column_values(rng, kind, nullable, rows))
            columns.append(Expr(name, name, kind, nullable, bound_of(kind, cells[-1])))
        self.store.write(path, "".join(",".join(map(field, row)) + "\n" for row in zip(*cells)))
        schema = ", ".join(f"{c.usql} {c.kind}{'?' * (c.nullable and c.kind != 'string')}" for c in columns)
        types = {column.sql: SQL_TYPES[column.kind] for column in columns}
        usql = f'EXTRACT {schema} FROM "/{path}" USING Extractors.Csv(nullEscape: "{NULL_TEXT}")'
        sql = (
            f"FROM read_csv('{path}', auto_detect = false, header = false, quote = '\"', escape = '\"', "
            f"nullstr = '{NULL_TEXT}', columns = {types})"
        )
        self.add(Expr(usql, sql, ""), columns)

    def select(self):
        source, rng = self.source(), self.rng
        computed = [expressions.scalar(rng, source.columns, 2) for _ in range(rng.randrange(3))]
        items, columns = self.items(self.some(source.columns, 6) + computed)
        template = "SELECT " + rng.choice(["", "", "DISTINCT "]) + "{items} FROM @{source}{where}"
        where = self.where(source.columns, 0.7)
        self.add(both(template, items=items, source=source.name, where=where), columns, source)

    def group(self):
        source, rng = self.source(), self.rng
        keys = self.some(source.columns, 3) if rng.random() < 0.85 else []
        totals = [expressions.aggregate(rng, source.columns, source.rows) for _ in range(rng.randint(1, 5))]
        items, columns = self.items(keys + totals)
        template = "SELECT {items} FROM @{source}{where}" + " GROUP BY {keys}{having}" * bool(keys)
        clauses = {
            "where": self.where(source.columns, 0.3),
            "having": self.where(keys + totals, 0.25, "HAVING"),
        }
        self.add(both(template, items=items, source=source.name, keys=keys, **clauses), columns, source)

    def join_keys(self, left, right):
        """Pairs of columns on which the join stays small enough, or none."""
        alike = [(a, b) for a in left.columns for b in right.columns if comparable(a, b)]
        for _ in range(8 if alike else 0):
            pairs = self.some(alike, self.rng.choice([1, 1, 3]))
            names = [", ".join({key.sql for key in keys}) for keys in zip(*pairs)]
            counts = [
                f"(SELECT {keys}, count(*) AS n FROM {rowset.name} GROUP BY ALL)"
                for keys, rowset in zip(names, (left, right))
            ]
            sizes = f"{counts[0]} AS a JOIN {counts[1]} AS b ON {self.equal(pairs).sql}"
            if self.duckdb.number(f"SELECT coalesce(sum(a.n * b.n), 0) FROM {sizes}") <= MOST_ROWS:
                return pairs
        return []

    def equal(self, pairs):
        usql = " AND ".join(f"a.{a.usql} == b.{b.usql}" for a, b in pairs)
        return Expr(usql, " AND ".join(f"a.{a.sql} IS NOT DISTINCT FROM b.{b.sql}" for a, b in pairs), "bool")

    def join(self):
        left, right = self.source(), self.source()
        if not (pairs := self.join_keys(left, right)):
            return
        kind = self.rng.choice(["INNER", "LEFT OUTER", "RIGHT OUTER", "FULL OUTER"])
        sides = [("a", left, kind[0] in "RF"), ("b", right, kind[0] in "LF")]
        scope = [
            replace(column.named(f"{alias}.{column.usql}"), nullable=column.nullable or padded)
            for alias, rowset, padded in sides
            for column in rowset.columns
        ]
        items, columns = self.items(self.some(scope, 7))
        template = (
            f"SELECT {{items}} FROM @{left.name} AS a {kind} JOIN @{right.name} AS b ON {{keys}}{{where}}"
        )
        self.add(
            both(template, items=items, keys=self.equal(pairs), where=self.where(scope, 0.3)),
            columns,
            left,
            right,
        )

    def union(self):
        left, right = self.source(), self.source()
        if left.rows + right.rows > MOST_ROWS:
            return
        firsts = self.some(left.columns, 5)
        seconds = [
            self.rng.choice(
                [c for c in right.columns if c.kind == a.kind] or [expressions.constant(self.rng, a.kind)]
            )
            for a in firsts
        ]
        merged = [
            replace(a, nullable=a.nullable or b.nullable, bound=max(a.bound, b.bound))
            for a, b in zip(firsts, seconds)
        ]
        items, columns = self.items(merged)
        template = (
            f"SELECT {{items}} FROM @{left.name} UNION ALL SELECT {{others}} FROM @{right.name}{{where}}"
        )
        where = self.where(right.columns, 0.3)
        self.add(
            both(template, items=items, others=self.items(seconds)[0], where=where), columns, left, right
        )

    def order(self, keys):
        return " ORDER BY " + ", ".join(key.usql + self.rng.choice(["", " ASC", " DESC"]) for key in keys)

    def page(self, source):
        """The keys and clauses of an ORDER BY that picks rows. All columns are keys, so ties are alike."""
        keys = self.rng.sample(source.columns, len(source.columns))
        skip = self.rng.choice([0, 0, 3, source.rows // 2])
        offset, fetch = (
            f" OFFSET {skip} ROWS",
            f" FETCH NEXT {self.rng.choice([1, 10, 2500, 10000])} ROWS ONLY",
        )
        return keys, self.order(keys) + self.rng.choice([offset, fetch, offset + fetch])

    def fetch(self):
        source = self.source()
        self.add(both(f"SELECT * FROM @{source.name}{self.page(source)[1]}"), source.columns, source)

    def output(self, source):
        keys = self.some(source.columns, 3)
        keys, clauses = self.rng.choice(
            [([], ""), (keys, self.order(keys)), (keys, self.order(keys)), self.page(source)]
        )
        path = f"out/{self.fresh('o')}.csv"
        self.statements.append(f'OUTPUT @{source.name} TO "/{path}"{clauses} USING Outputters.Csv();')
        items = ", ".join(f"{sql_as_output(c.kind, c.sql)} AS v{n}" for n, c in enumerate(source.columns))
        rows = self.duckdb.rows(for_duckdb(f"SELECT {items} FROM {source.name}{clauses}"))
        positions = [source.columns.index(key) for key in keys]
        self.outputs.append(Output(path, [column.kind for column in source.columns], positions, rows))

    def build(self):
        """Writes the inputs and job.usql, and returns the outputs to expect."""
        for _ in range(self.rng.randint(2, 3)):
            self.extract()
        for _ in range(self.rng.randint(5, 12)):
            self.rng.choice([self.select, self.group, self.join, self.join, self.union, self.fetch])()
        for rowset in self.rowsets:
            if not rowset.used or self.rng.random() < 0.4:
                self.output(rowset)
        self.store.write("job.usql", "\n".join(self.statements) + "\n")
        return self.outputs
