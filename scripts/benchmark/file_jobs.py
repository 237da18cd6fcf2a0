"""The jobs that time the readers and writers."""

from __future__ import annotations

from dataclasses import replace

from .job import Job
from .query_jobs import SCAN
from .tables import LINEITEM, WORDS, Form, Table, Type, day, either, one_of, words

# Every string is quoted. Most texts hold doubled quotes, and one in four holds a line break.
REVIEWS = Table(
    "reviews",
    4_000_000,
    [
        ("product", Type.INT, f"draw(i, 80, {either(50_000, 120_000)})"),
        (
            "author",
            Type.STRING,
            f"""printf('%s, "%s"', {one_of(81, WORDS, " ")}, {one_of(82, WORDS, " ")})""",
        ),
        ("stars", Type.INT, "1 + draw(i, 83, 5)"),
        ("title", Type.STRING, words(84, 2, 6)),
        (
            "body",
            Type.STRING,
            f"""concat({words(100, 6, 12)}, if(draw(i, 95, 4) = 0, chr(10), ' '), '"', {words(120, 1, 4)},
                       '", ', {words(130, 6, 14)})""",
        ),
        ("written", Type.DATE, day("9000 + draw(i, 96, 730)")),
    ],
    quote_strings=True,
)


def measure(index: int) -> tuple[str, Type, str]:
    kinds = [
        (Type.INT, f"draw(i, {index}, 1000)"),
        (Type.DOUBLE, f"cents(draw(i, {index}, 100000))"),
        (Type.INT, f"draw(i, {index}, 2)"),
        (Type.STRING, one_of(index, "low|medium|high|unknown")),
    ]
    return (f"m{index}", *kinds[index % len(kinds)])


WIDE = Table("wide", 1_000_000, [measure(index) for index in range(200)])
SUMMED = [f"m{index + kind}" for index in range(0, 200, 20) for kind in (0, 1)]
WIDE_SUMS = ", ".join(f"SUM({name}) AS {name}" for name in SUMMED)

EVENTS = Table(
    "events",
    4_000_000,
    [
        ("id", Type.LONG, "5000000000 + i"),
        ("kind", Type.STRING, one_of(150, "view|view|view|click|purchase|search")),
        ("device", Type.STRING, "printf('device-%07d', draw(i, 151, 1000000))"),
        ("country", Type.STRING, one_of(152, "US|GB|DE|FR|JP|BR|IN|MX")),
        ("amount", Type.DOUBLE, "if(draw(i, 153, 5) = 0, NULL, cents(draw(i, 154, 50000))::DOUBLE)"),
        ("millis", Type.INT, "draw(i, 155, 9000)"),
        ("page", Type.STRING, f"printf('/%s/item-%d.html', {one_of(156, WORDS, ' ')}, draw(i, 157, 999999))"),
        ("note", Type.STRING, f"""{words(160, 4, 12)} || if(draw(i, 158, 8) = 0, ' "café"', '')"""),
    ],
    form=Form.JSON,
)

PARQUET_LINEITEM = replace(LINEITEM, rows=30_000_000, form=Form.PARQUET)

FILES = [
    Job(
        "quoted",
        "quote-heavy CSV, with doubled quotes and line breaks",
        [REVIEWS],
        usql="""
            @result =
                SELECT author, COUNT(*) AS reviews, SUM(stars) AS stars, SUM(body.Length) AS letters
                FROM @reviews
                GROUP BY author;""",
        sql="""
            SELECT author, count(*) AS reviews, sum(stars) AS stars, sum(length(body)) AS letters
            FROM reviews
            GROUP BY author""",
        polars="""
            reviews.group_by("author")
            .agg(reviews=pl.len(), stars=col.stars.sum(), letters=col.body.str.len_chars().sum())""",
    ),
    Job(
        "wide",
        "200 columns, of which 21 are used",
        [WIDE],
        usql=f"@result = SELECT m199, {WIDE_SUMS} FROM @wide GROUP BY m199;",
        sql=f"SELECT m199, {WIDE_SUMS} FROM wide GROUP BY m199",
        polars=f'wide.group_by("m199").agg(col({SUMMED}).sum())',
    ),
    replace(
        SCAN,
        name="small-files",
        about="the scan, over 10,000 small files",
        tables=[replace(LINEITEM, rows=2_000_000, form=Form.SMALL_FILES)],
    ),
    replace(
        SCAN,
        name="gzip",
        about="the scan, over one gzip file",
        tables=[replace(LINEITEM, form=Form.GZIP)],
    ),
    Job(
        "json",
        "filter and aggregate JSON Lines",
        [EVENTS],
        usql="""
            @result =
                SELECT kind, country, COUNT(*) AS events, SUM(amount) AS amount, MAX(device) AS lastDevice
                FROM @events
                WHERE millis > 500
                GROUP BY kind, country;""",
        sql="""
            SELECT kind, country, count(*) AS events, sum(amount) AS amount, max(device) AS lastDevice
            FROM events
            WHERE millis > 500
            GROUP BY kind, country""",
        polars="""
            events.filter(col.millis > 500).group_by("kind", "country")
            .agg(events=pl.len(), amount=col.amount.sum(), lastDevice=col.device.max())""",
    ),
    Job(
        "to-parquet",
        "every row of a CSV file, written as Parquet",
        [LINEITEM],
        usql="@result = SELECT * FROM @lineitem;",
        sql="SELECT * FROM lineitem",
        polars="lineitem",
        output_form=Form.PARQUET,
    ),
    replace(SCAN, name="parquet-scan", about="the scan, over Parquet", tables=[PARQUET_LINEITEM]),
]
