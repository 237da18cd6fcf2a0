"""Builds a random U-SQL script, and has DuckDB compute each rowset as it is added."""

from dataclasses import dataclass, replace
from itertools import count

import random_expressions as expressions
from random_expressions import Expr, both
from random_values import (
    NULL_TEXT,
    ROUGH,
    SQL_TYPES,
    bound_of,
    column_values,
    declared,
    field,
    sql_as_output,
    value,
)

SIZES = [0, 1, 9, 200, 200, 2048, 2049, 5000, 5000, 30_000, 30_000]
MOST_ROWS = 70_000


@dataclass
class Rowset:
    name: str
    columns: list
    rows: int
    used: bool = False

    def __format__(self, _):
        return f"@{self.name}"


@dataclass
class Output:
    path: str
    kinds: list
    keys: list  # the positions of the columns that it is sorted by
    rows: list


def for_duckdb(sql):
    """DuckDB 1.5.1 gives no rows for an OFFSET 0 that has no FETCH."""
    return sql.replace("@", "").replace(" OFFSET 0 ROWS", "")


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
        if not self.rowsets[-1].used and self.rowsets[-1].rows > 1 and self.rng.random() < 0.6:
            return self.rowsets[-1]
        weights = [
            (n + 1) * (1 if r.used else 3) * (1 + 5 * (r.rows > 1)) for n, r in enumerate(self.rowsets)
        ]
        return self.rng.choices(self.rowsets, weights)[0]

    def keys(self, columns, most=3):
        """Often the last step's keys, or more or fewer, so that a partitioning may or may not serve again."""
        earlier, others = [c for c in columns if c.keyed], self.some(columns, most)
        if not earlier:
            return others
        more = earlier + [c for c in others[:1] if not c.keyed]
        return self.rng.choice([earlier, earlier, earlier[::-1], self.some(earlier, most), more, others])

    def count(self, query):
        return self.duckdb.number(for_duckdb(f"SELECT count(*) FROM ({query})"))

    def add(self, query, columns, *inputs):
        """Returns the new rowset, if it is kept and later steps may read it."""
        name = self.fresh("r")
        self.duckdb.execute(f"CREATE TABLE {name} AS {for_duckdb(query.sql)}")
        rows = self.count(f"FROM {name}")
        # An empty result hides the faults of every step before it.
        if rows > MOST_ROWS or (inputs and rows == 0 and self.rng.random() < 0.8):
            return None
        self.statements.append(f"@{name} = {query.usql};")
        for rowset in inputs:
            rowset.used = True
        result = Rowset(name, columns, rows)
        if any(column.kind == ROUGH for column in columns):
            return self.write(result, [], "")
        self.rowsets.append(result)
        return result

    def select(self, values, rest, *inputs, keys=None, distinct=False):
        """Adds a SELECT of the values. `rest` follows its FROM."""
        items, columns = self.items(values, keys)
        query = both("SELECT " + "DISTINCT " * distinct + "{items} FROM {rest}", items=items, rest=rest)
        return self.add(query, columns, *inputs)

    def items(self, values, keys=None):
        """A select list under new names, and its columns."""
        columns = [replace(v.named(self.fresh("c")), keyed=v in keys if keys else v.keyed) for v in values]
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
            if len(cells) == 1 and rng.random() < 0.5:  # a column that can break all ties
                cells[0] = [value(kind, n) for n in rng.sample(range(rows), rows)]
            samples = (*cells[-1][:8], *[None] * nullable)
            columns.append(Expr(name, name, kind, nullable, bound_of(kind, cells[-1]), samples=samples))
        self.store.write(path, "".join(",".join(field(rng, x) for x in row) + "\n" for row in zip(*cells)))
        schema = ", ".join(f"{c.usql} {declared(c.kind, c.nullable)}" for c in columns)
        types = {column.sql: SQL_TYPES[column.kind] for column in columns}
        usql = f'EXTRACT {schema} FROM "/{path}" USING Extractors.Csv(nullEscape: "{NULL_TEXT}")'
        sql = (
            f"FROM read_csv('{path}', auto_detect = false, header = false, quote = '\"', escape = '\"', "
            f"nullstr = '{NULL_TEXT}', columns = {types})"
        )
        self.add(Expr(usql, sql, ""), columns)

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

    def output(self, source):
        keys = self.some(source.columns, 3)
        keys, clauses = self.rng.choice(
            [([], ""), (keys, self.order(keys)), (keys, self.order(keys)), self.page(source)]
        )
        self.write(source, keys, clauses)

    def write(self, source, keys, clauses):
        path = f"out/{self.fresh('o')}.csv"
        self.statements.append(f'OUTPUT @{source.name} TO "/{path}"{clauses} USING Outputters.Csv();')
        items = ", ".join(f"{sql_as_output(c.kind, c.sql)} AS v{n}" for n, c in enumerate(source.columns))
        rows = self.duckdb.rows(for_duckdb(f"SELECT {items} FROM {source.name}{clauses}"))
        positions = [source.columns.index(key) for key in keys]
        self.outputs.append(Output(path, [column.kind for column in source.columns], positions, rows))

    def build(self, steps):
        """Writes the inputs and job.usql, and returns the outputs to expect."""
        for _ in range(self.rng.randint(2, 3)):
            self.extract()
        for _ in range(self.rng.randint(10, 20)):
            self.rng.choice(steps)(self)
        for rowset in self.rowsets:
            if not rowset.used or self.rng.random() < 0.2:
                self.output(rowset)
        self.store.write("job.usql", "\n".join(self.statements) + "\n")
        return self.outputs
