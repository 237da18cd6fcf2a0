"""The input files. DuckDB writes each once; every value is a hash of the seed, the row and the column."""

from __future__ import annotations

import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum
from pathlib import Path

from .tools import query, run

WORDS = (
    "furiously quickly carefully blithely slyly final regular express special pending ironic bold even "
    "silent unusual packages requests accounts deposits foxes ideas theodolites instructions platelets "
    "sleep wake haggle nag cajole boost among above the across after along"
)


class Type(Enum):
    """A column type, as U-SQL, DuckDB and Polars spell it."""

    INT = ("int", "INTEGER", "pl.Int32")
    LONG = ("long", "BIGINT", "pl.Int64")
    DOUBLE = ("double", "DOUBLE", "pl.Float64")
    DECIMAL = ("decimal", "DECIMAL(15, 2)", "pl.Decimal(15, 2)")
    STRING = ("string", "VARCHAR", "pl.String")
    DATE = ("DateTime", "DATE", "pl.Date")
    DECIMAL_OR_NULL = ("decimal?", "DECIMAL(15, 2)", "pl.Decimal(15, 2)")
    DOUBLE_OR_NULL = ("double?", "DOUBLE", "pl.Float64")

    def __init__(self, usql: str, sql: str, polars: str) -> None:
        self.usql, self.sql, self.polars = usql, sql, polars


class Form(Enum):
    """How a table is stored, with the end of its name."""

    CSV = ".csv"
    GZIP = ".csv.gz"
    SMALL_FILES = "-files"  # a folder of CSV files
    JSON = ".jsonl"
    PARQUET = ".parquet"


SMALL_FILE_COUNT = 10_000
SHUFFLED = "draw(i, 0, 1e18), i"  # an order in which no key arrives clustered or sorted


@dataclass(frozen=True)
class Table:
    name: str
    rows: int  # at scale 1
    columns: Sequence[tuple[str, Type, str]]  # name, type, and SQL over the row's number i
    quote_strings: bool = False  # else only those that hold a comma or a quote
    form: Form = Form.CSV
    stem: str = ""  # of its file's name, if that is not the table's
    layout: str = ""  # if set, usql-mpi reads a catalog table with this index, which is loaded from the file
    partitions: Sequence[str] = ()  # of that table: the values of each
    order: str = SHUFFLED  # of the rows, as SQL over i; if empty, they come by number, which needs no sort
    source: str = "numbers"  # what the columns select from: that table of each i, or a query over it
    spare: Sequence[tuple[str, Type, str]] = ()  # columns that the file has first, and that jobs do not see
    seed: int = 1

    @property
    def file_columns(self) -> list[tuple[str, Type, str]]:
        return [*self.spare, *self.columns]

    @property
    def names(self) -> list[str]:
        return [name for name, _, _ in self.columns]

    @property
    def file(self) -> str:
        return f"{self.stem or self.name}{self.form.value}"

    def pattern(self, wildcard: str = "*") -> str:
        return f"{self.file}/{wildcard}.csv" if self.form is Form.SMALL_FILES else self.file

    def paths(self, folder: Path) -> list[Path]:
        return sorted(folder.glob(self.pattern()))


def either(first: int, second: int) -> str:
    """A count that differs between the two data sets."""
    return f"«{first}|{second}»"


def choose(sql: str, second: bool) -> str:
    return re.sub(r"«(\d+)\|(\d+)»", r"\2" if second else r"\1", sql)


def one_of(salt: int, choices: str, separator: str = "|") -> str:
    items = choices.split(separator)
    return f"{items}[1 + draw(i, {salt}, {len(items)})]"


def words(salt: int, least: int, most: int) -> str:
    """Text of `least` to `most` words. One text in eight has a comma, and so is quoted."""
    first, *rest = (one_of(salt + 2 + n, WORDS, " ") for n in range(most))
    length = f"{least} + draw(i, {salt}, {most - least + 1})"
    optional = ", ".join(f"if({length} > {n}, {word}, NULL)" for n, word in enumerate(rest, 1))
    return f"concat_ws(' ', {first} || if(draw(i, {salt + 1}, 8) = 0, ',', ''), {optional})"


def sometimes_null(salt: int, percent: int, value: str) -> str:
    return f"if(draw(i, {salt}, 100) < {percent}, NULL, {value})"


def day(offset: str) -> str:
    return f"DATE '1992-01-01' + ({offset})::INTEGER"


ORDER_COUNT = 1_500_000
ORDERS_WITH_LINES = f"scaled({either(ORDER_COUNT, 1_000_000)})"
ORDER = f"(i % {ORDERS_WITH_LINES})"
ORDER_KEY = "{0} // 8 * 32 + {0} % 8 + 1"  # sparse, as in TPC-H
SHIPPED = f"draw({ORDER}, 1, 2400) + 1 + draw(i, 2, 121)"

LINEITEM = Table(
    "lineitem",
    10_000_000,
    [
        ("orderkey", Type.LONG, ORDER_KEY.format(ORDER)),
        ("partkey", Type.INT, f"1 + draw(i, 3, {either(200_000, 700_000)})"),
        ("suppkey", Type.INT, f"1 + draw(i, 4, {either(10_000, 3000)})"),
        ("linenumber", Type.INT, f"1 + i // {ORDERS_WITH_LINES}"),
        ("quantity", Type.INT, "1 + draw(i, 5, 50)"),
        ("price", Type.DOUBLE, "cents((1 + draw(i, 5, 50)) * (90000 + draw(i, 6, 120000)))"),
        ("discount", Type.DOUBLE, "cents(draw(i, 7, 11))"),
        ("tax", Type.DOUBLE, "cents(draw(i, 8, 9))"),
        ("returnflag", Type.STRING, one_of(9, "A|N|N|R")),
        ("linestatus", Type.STRING, one_of(10, "F|O")),
        ("shipdate", Type.DATE, day(SHIPPED)),
        ("commitdate", Type.DATE, day(f"draw({ORDER}, 1, 2400) + 30 + draw(i, 11, 61)")),
        ("receiptdate", Type.DATE, day(f"{SHIPPED} + 1 + draw(i, 12, 30)")),
        ("shipinstruct", Type.STRING, one_of(13, "DELIVER IN PERSON|COLLECT COD|NONE|TAKE BACK RETURN")),
        ("shipmode", Type.STRING, one_of(14, "REG AIR|AIR|RAIL|SHIP|TRUCK|MAIL|FOB")),
        ("comment", Type.STRING, words(15, 2, 5)),
    ],
)

# The same file, with its money read exactly.
DECIMAL_LINEITEM = replace(
    LINEITEM,
    columns=[
        (name, Type.DECIMAL if kind is Type.DOUBLE else kind, sql) for name, kind, sql in LINEITEM.columns
    ],
)

ORDERS = Table(
    "orders",
    ORDER_COUNT,
    [
        ("orderkey", Type.LONG, ORDER_KEY.format(f"(i % scaled({ORDER_COUNT}))")),
        ("custkey", Type.INT, f"1 + draw(i, 30, {either(150_000, 400_000)})"),
        ("status", Type.STRING, one_of(31, "F|O|P")),
        ("total", Type.DOUBLE, "cents(90000 + draw(i, 32, 50000000))"),
        ("orderdate", Type.DATE, day("draw(i, 1, 2400)")),
        ("priority", Type.STRING, one_of(33, "1-URGENT|2-HIGH|3-MEDIUM|4-NOT SPECIFIED|5-LOW")),
        ("clerk", Type.STRING, "printf('Clerk-%09d', 1 + draw(i, 34, 1000))"),
        ("shippriority", Type.INT, "draw(i, 35, 3)"),
        ("comment", Type.STRING, words(36, 3, 9)),
    ],
)

# Each of the million phrases holds a comma, and one in sixteen holds quotes, which the file doubles.
PHRASE = f"(i % scaled({either(1_000_000, 1_600_000)}))"
SEARCHES = Table(
    "searches",
    10_000_000,
    [
        ("visitor", Type.LONG, "1000000000 + draw(i, 50, 9000000000)"),
        ("day", Type.DATE, day("9000 + draw(i, 51, 730)")),
        ("region", Type.STRING, one_of(52, "en-us|en-gb|de-ch|fr-ca|es-mx|ja-jp")),
        ("phrase", Type.STRING, f"phrase({PHRASE})"),
        ("seconds", Type.INT, "draw(i, 53, 3000)"),
        ("spend", Type.DOUBLE, "cents(draw(i, 54, 20000))"),
        (
            "page",
            Type.STRING,
            f"printf('/catalog/%s/item-%d.html', {one_of(55, WORDS, ' ')}, draw(i, 56, 999999))",
        ),
    ],
    quote_strings=True,
)

# A web server's log of two years.
MOMENT = "TIMESTAMP '2016-01-01' + to_seconds(draw(i, 71, 730 * 86400))"
AGENTS = (
    "Mozilla/5.0 (Windows NT 10.0) Chrome/%d.0|Mozilla/5.0 (X11; Linux) Firefox/%d.0|"
    "Mozilla/5.0 (iPhone) Safari/%d.1|crawler/%d.2"
)
REQUESTS = Table(
    "requests",
    10_000_000,
    [
        ("client", Type.LONG, "1000000 + draw(i, 70, 2000000)"),
        ("stamp", Type.STRING, f"strftime({MOMENT}, '%d/%b/%Y:%H:%M:%S')"),
        ("url", Type.STRING, f"printf('/%s/item-%d.html', {one_of(72, WORDS, ' ')}, draw(i, 73, 999999))"),
        ("status", Type.INT, "[200, 200, 200, 200, 200, 304, 404, 500][1 + draw(i, 74, 8)]"),
        ("size", Type.INT, "draw(i, 75, 100000)"),
        ("agent", Type.STRING, f"printf({one_of(76, AGENTS)}, 40 + draw(i, 77, 30))"),
    ],
)


def generator(table: Table, scale: float) -> str:
    """SQL that writes the table."""
    is_typed = table.form is Form.PARQUET
    values = ", ".join(
        f'({sql})::{kind.sql} AS "{name}"' if is_typed else f'{sql} AS "{name}"'
        for name, kind, sql in table.file_columns
    )
    strings = ", ".join(f'"{name}"' for name, kind, _ in table.columns if kind is Type.STRING)
    quoting = f", FORCE_QUOTE ({strings})" if table.quote_strings else ""
    options = {Form.JSON: "FORMAT json", Form.PARQUET: "FORMAT parquet"}.get(
        table.form, f"FORMAT csv, HEADER false{quoting}"
    )
    noise = f"hash((({table.seed} * 256 + salt)::BIGINT << 40) + i)"
    order = f" ORDER BY {table.order}" if table.order else ""
    return f"""
        CREATE MACRO scaled(n) AS greatest(1, n * {scale:g}::DOUBLE)::BIGINT;
        CREATE MACRO draw(i, salt, n) AS ({noise} % n::UBIGINT)::BIGINT;
        CREATE MACRO cents(n) AS n::DECIMAL(15, 0) * 0.01;
        CREATE MACRO phrase(i) AS printf(
            if(i % 16 = 0, '"%s %s", model %d', '%s %s, model %d'),
            {one_of(60, WORDS, " ")}, {one_of(61, WORDS, " ")}, i);
        CREATE TABLE numbers AS
            SELECT range AS i FROM range(scaled({table.rows})){order};
        COPY (SELECT {values} FROM {table.source}) TO '{table.file}' ({options});
    """


def split_into_folder(path: Path) -> None:
    whole = path.rename(path.with_suffix(".whole"))
    path.mkdir()
    run(["split", f"--number=l/{SMALL_FILE_COUNT}", "-d", "--additional-suffix=.csv", str(whole), f"{path}/"])
    whole.unlink()


def ensure(table: Table, scale: float, folder: Path) -> None:
    """Writes the table's file, unless the same SQL already has."""
    sql = choose(generator(table, scale), second=False)
    recipe = folder / f"{table.file}.sql"
    if (folder / table.file).exists() and recipe.exists() and recipe.read_text() == sql:
        return
    print(f"Generating {folder / table.file}", flush=True)
    recipe.unlink(missing_ok=True)
    if table.form is Form.SMALL_FILES:
        shutil.rmtree(folder / table.file, ignore_errors=True)
    query(sql, folder)
    if table.form is Form.SMALL_FILES:
        split_into_folder(folder / table.file)
    recipe.write_text(sql)
