"""The jobs that time the engine and the language, over CSV."""

from __future__ import annotations

from .job import Job
from .tables import DECIMAL_LINEITEM, LINEITEM, ORDERS, REQUESTS, SEARCHES

SCAN = Job(
    "scan",
    "scan, filter and aggregate, like TPC-H Q1",
    [LINEITEM],
    usql="""
        @result =
            SELECT returnflag, linestatus, SUM(quantity) AS units, SUM(price) AS gross,
                   SUM(price * (1 - discount)) AS net, SUM(price * (1 - discount) * (1 + tax)) AS charged,
                   AVG(discount) AS meanDiscount, COUNT(*) AS lines
            FROM @lineitem
            WHERE shipdate <= new DateTime(1998, 3, 1)
            GROUP BY returnflag, linestatus;""",
    sql="""
        SELECT returnflag, linestatus, sum(quantity) AS units, sum(price) AS gross,
               sum(price * (1 - discount)) AS net, sum(price * (1 - discount) * (1 + tax)) AS charged,
               avg(discount) AS meanDiscount, count(*) AS lines
        FROM lineitem
        WHERE shipdate <= DATE '1998-03-01'
        GROUP BY returnflag, linestatus""",
    polars="""
        lineitem.filter(col.shipdate <= pl.date(1998, 3, 1))
        .group_by("returnflag", "linestatus")
        .agg(units=col.quantity.sum(), gross=col.price.sum(),
             net=(col.price * (1 - col.discount)).sum(),
             charged=(col.price * (1 - col.discount) * (1 + col.tax)).sum(),
             meanDiscount=col.discount.mean(), lines=pl.len())""",
)

CORE = [
    SCAN,
    Job(
        "group-int",
        "GROUP BY with 1.5 million integer keys",
        [LINEITEM],
        usql="""
            @result =
                SELECT orderkey, COUNT(*) AS lines, SUM(quantity) AS units, SUM(price) AS gross
                FROM @lineitem
                GROUP BY orderkey;""",
        sql="""
            SELECT orderkey, count(*) AS lines, sum(quantity) AS units, sum(price) AS gross
            FROM lineitem
            GROUP BY orderkey""",
        polars="""
            lineitem.group_by("orderkey")
            .agg(lines=pl.len(), units=col.quantity.sum(), gross=col.price.sum())""",
    ),
    Job(
        "group-string",
        "GROUP BY with a million quoted string keys",
        [SEARCHES],
        usql="""
            @result =
                SELECT phrase, COUNT(*) AS hits, SUM(seconds) AS seconds, MAX(spend) AS topSpend
                FROM @searches
                GROUP BY phrase;""",
        sql="""
            SELECT phrase, count(*) AS hits, sum(seconds) AS seconds, max(spend) AS topSpend
            FROM searches
            GROUP BY phrase""",
        polars="""
            searches.group_by("phrase")
            .agg(hits=pl.len(), seconds=col.seconds.sum(), topSpend=col.spend.max())""",
    ),
    Job(
        "join",
        "join 10 million rows to 1.5 million, then aggregate",
        [LINEITEM, ORDERS],
        usql="""
            @result =
                SELECT o.priority, l.shipmode, COUNT(*) AS lines, SUM(l.price * (1 - l.discount)) AS net,
                       MAX(o.orderdate) AS latest
                FROM @lineitem AS l INNER JOIN @orders AS o ON l.orderkey == o.orderkey
                GROUP BY o.priority, l.shipmode;""",
        sql="""
            SELECT o.priority, l.shipmode, count(*) AS lines, sum(l.price * (1 - l.discount)) AS net,
                   max(o.orderdate) AS latest
            FROM lineitem AS l JOIN orders AS o ON l.orderkey = o.orderkey
            GROUP BY o.priority, l.shipmode""",
        polars="""
            lineitem.join(orders, on="orderkey")
            .group_by("priority", "shipmode")
            .agg(lines=pl.len(), net=(col.price * (1 - col.discount)).sum(), latest=col.orderdate.max())""",
    ),
    Job(
        "rewrite",
        "write every row again, in order, with two more columns",
        [LINEITEM],
        usql="""
            @result =
                SELECT *, price * (1 - discount) AS net, shipmode.ToLower() AS carrier
                FROM @lineitem;""",
        sql="SELECT *, price * (1 - discount) AS net, lower(shipmode) AS carrier FROM lineitem",
        polars="""
            lineitem.with_columns(
                net=col.price * (1 - col.discount), carrier=col.shipmode.str.to_lowercase())""",
        ordered=True,
    ),
    Job(
        "sort",
        "sort every row by a date and two integers",
        [LINEITEM],
        usql="@result = SELECT * FROM @lineitem;",
        output_order="ORDER BY shipdate, orderkey, linenumber",
        sql="SELECT * FROM lineitem ORDER BY shipdate, orderkey, linenumber",
        polars='lineitem.sort("shipdate", "orderkey", "linenumber")',
        ordered=True,
    ),
]

LANGUAGE = [
    Job(
        "window-rank",
        "the three dearest lines of each of 10,000 suppliers",
        [LINEITEM],
        usql="""
            @ranked =
                SELECT suppkey, orderkey, price,
                       ROW_NUMBER() OVER (PARTITION BY suppkey ORDER BY price DESC, orderkey) AS place
                FROM @lineitem;
            @result = SELECT * FROM @ranked WHERE place <= 3;""",
        # Both peers are several times faster with their top-n aggregates than with a ranking window.
        sql="""
            SELECT suppkey, unnest(best).orderkey AS orderkey, -unnest(best).negated AS price,
                   generate_subscripts(best, 1) AS place
            FROM (SELECT suppkey, min({negated: -price, orderkey: orderkey}, 3) AS best
                  FROM lineitem
                  GROUP BY suppkey)""",
        polars="""
            lineitem.select("suppkey", "orderkey", "price")
            .filter(col.price >= col.price.top_k(3).min().over("suppkey"))
            .sort("price", "orderkey", descending=[True, False])
            .with_columns(place=pl.int_range(1, pl.len() + 1).over("suppkey"))
            .filter(col.place <= 3)""",
    ),
    Job(
        "window-frame",
        "a moving sum and LAG in each of 200,000 parts, then their peaks",
        [LINEITEM],
        usql="""
            @moving =
                SELECT partkey,
                       SUM(quantity) OVER (PARTITION BY partkey ORDER BY shipdate, orderkey, linenumber
                                           ROWS 6 PRECEDING) AS recent,
                       price - LAG(price) OVER (PARTITION BY partkey
                                                ORDER BY shipdate, orderkey, linenumber) AS rise
                FROM @lineitem;
            @result =
                SELECT partkey, MAX(recent) AS peak, MAX(rise) AS jump FROM @moving GROUP BY partkey;""",
        sql="""
            SELECT partkey, max(recent) AS peak, max(rise) AS jump
            FROM (SELECT partkey, sum(quantity) OVER (part ROWS 6 PRECEDING) AS recent,
                         price - lag(price) OVER part AS rise
                  FROM lineitem
                  WINDOW part AS (PARTITION BY partkey ORDER BY shipdate, orderkey, linenumber))
            GROUP BY partkey""",
        polars="""
            lineitem.sort("partkey", "shipdate", "orderkey", "linenumber")
            .group_by("partkey")
            .agg(peak=col.quantity.rolling_sum(7, min_samples=1).max(), jump=col.price.diff().max())""",
    ),
    Job(
        "explode",
        "split 10 million comments into 35 million words, and count each",
        [LINEITEM],
        usql="""
            @result =
                SELECT word, COUNT(*) AS uses, SUM(quantity) AS units
                FROM @lineitem CROSS APPLY EXPLODE(comment.Split(' ')) AS words(word)
                GROUP BY word;""",
        sql="""
            SELECT word, count(*) AS uses, sum(quantity) AS units
            FROM (SELECT unnest(string_split(comment, ' ')) AS word, quantity FROM lineitem)
            GROUP BY word""",
        polars="""
            lineitem.select("quantity", word=col.comment.str.split(" "))
            .explode("word")
            .group_by("word")
            .agg(uses=pl.len(), units=col.quantity.sum())""",
    ),
    Job(
        "count-distinct",
        "two COUNT(DISTINCT) and a sum, in seven groups",
        [LINEITEM],
        usql="""
            @result =
                SELECT shipmode, COUNT(DISTINCT orderkey) AS orders, COUNT(DISTINCT partkey) AS parts,
                       SUM(quantity) AS units
                FROM @lineitem
                GROUP BY shipmode;""",
        sql="""
            SELECT shipmode, count(DISTINCT orderkey) AS orders, count(DISTINCT partkey) AS parts,
                   sum(quantity) AS units
            FROM lineitem
            GROUP BY shipmode""",
        polars="""
            lineitem.group_by("shipmode")
            .agg(orders=col.orderkey.n_unique(), parts=col.partkey.n_unique(), units=col.quantity.sum())""",
    ),
    Job(
        "except",
        "the orders that have no late line",
        [LINEITEM, ORDERS],
        usql="""
            @result =
                SELECT orderkey FROM @orders
                EXCEPT
                SELECT orderkey FROM @lineitem WHERE receiptdate > commitdate;""",
        sql="""
            SELECT orderkey FROM orders
            EXCEPT
            SELECT orderkey FROM lineitem WHERE receiptdate > commitdate""",
        polars="""
            orders.select("orderkey")
            .join(lineitem.filter(col.receiptdate > col.commitdate), on="orderkey", how="anti")
            .unique()""",
    ),
    Job(
        "intersect",
        "the pairs of part and supplier that are among both open and finished lines",
        [LINEITEM],
        usql="""
            @result =
                SELECT partkey, suppkey FROM @lineitem WHERE linestatus == "O"
                INTERSECT
                SELECT partkey, suppkey FROM @lineitem WHERE linestatus == "F";""",
        sql="""
            WITH pairs AS MATERIALIZED (SELECT partkey, suppkey, linestatus FROM lineitem)
            SELECT partkey, suppkey FROM pairs WHERE linestatus = 'O'
            INTERSECT
            SELECT partkey, suppkey FROM pairs WHERE linestatus = 'F'""",
        polars="""
            (pairs := lineitem.select("partkey", "suppkey", "linestatus").cache())
            .filter(col.linestatus == "O")
            .join(pairs.filter(col.linestatus == "F"), on=["partkey", "suppkey"], how="semi")
            .select("partkey", "suppkey")
            .unique()""",
    ),
    Job(
        "decimal",
        "exact sums of prices and of their products",
        [DECIMAL_LINEITEM],
        usql="""
            @result =
                SELECT returnflag, linestatus, SUM(price) AS gross, SUM(price * (1 - discount)) AS net,
                       SUM(price * tax) AS taxes
                FROM @lineitem
                GROUP BY returnflag, linestatus;""",
        sql="""
            SELECT returnflag, linestatus, sum(price) AS gross, sum(price * (1 - discount)) AS net,
                   sum(price * tax) AS taxes
            FROM lineitem
            GROUP BY returnflag, linestatus""",
        # Polars rounds a product to the larger scale of its factors.
        polars="""
            lineitem.with_columns(fine=col.price.cast(pl.Decimal(18, 4)))
            .group_by("returnflag", "linestatus")
            .agg(gross=col.price.sum(), net=(col.fine * (1 - col.discount)).sum(),
                 taxes=(col.fine * col.tax).sum())""",
    ),
    Job(
        "regex",
        "filter by one regular expression, and group by what another captures",
        [REQUESTS],
        usql=r"""
            @hits =
                SELECT Regex.Match(agent, @"(?:Chrome|Firefox|Safari)/(\d+)").Groups[1].Value AS release, size
                FROM @requests
                WHERE Regex.IsMatch(url, @"^/[a-z]+s/item-\d+\.html$");
            @result = SELECT release, COUNT(*) AS hits, SUM(size) AS sent FROM @hits GROUP BY release;""",
        sql=r"""
            SELECT regexp_extract(agent, '(?:Chrome|Firefox|Safari)/(\d+)', 1) AS release,
                   count(*) AS hits, sum(size) AS sent
            FROM requests
            WHERE regexp_matches(url, '^/[a-z]+s/item-\d+\.html$')
            GROUP BY release""",
        polars=r"""
            requests.filter(col.url.str.contains(r"^/[a-z]+s/item-\d+\.html$"))
            .group_by(release=col.agent.str.extract(r"(?:Chrome|Firefox|Safari)/(\d+)", 1).fill_null(""))
            .agg(hits=pl.len(), sent=col.size.cast(pl.Int64).sum())""",
    ),
    Job(
        "dates",
        "parse 10 million time stamps by a format, and group by month and hour",
        [REQUESTS],
        usql="""
            @timed =
                SELECT DateTime.ParseExact(stamp, "dd/MMM/yyyy:HH:mm:ss", CultureInfo.InvariantCulture) AS at,
                       size
                FROM @requests;
            @result =
                SELECT at.Year, at.Month, at.Hour, COUNT(*) AS hits, SUM(size) AS sent
                FROM @timed
                GROUP BY at.Year, at.Month, at.Hour;""",
        sql="""
            SELECT year(t) AS year, month(t) AS month, hour(t) AS hour, count(*) AS hits, sum(size) AS sent
            FROM (SELECT strptime(stamp, '%d/%b/%Y:%H:%M:%S') AS t, size FROM requests)
            GROUP BY ALL""",
        polars="""
            requests.with_columns(at=col.stamp.str.to_datetime("%d/%b/%Y:%H:%M:%S", cache=False))
            .group_by(year=col.at.dt.year(), month=col.at.dt.month(), hour=col.at.dt.hour())
            .agg(hits=pl.len(), sent=col.size.sum())""",
    ),
    Job(
        "strings",
        "search, cut, trim, replace and change case, then group",
        [SEARCHES],
        usql="""
            @cleaned =
                SELECT region.Substring(3).ToUpper() AS country,
                       phrase.Substring(0, phrase.IndexOf(' ')).TrimStart('"') AS word,
                       page.Replace("/catalog/", "").Length AS letters
                FROM @searches
                WHERE !phrase.Contains("special") AND page.EndsWith(".html");
            @result =
                SELECT country, word, COUNT(*) AS hits, SUM(letters) AS letters
                FROM @cleaned
                GROUP BY country, word;""",
        sql="""
            SELECT upper(region[4:]) AS country, ltrim(split_part(phrase, ' ', 1), '"') AS word,
                   count(*) AS hits, sum(length(replace(page, '/catalog/', ''))) AS letters
            FROM searches
            WHERE NOT contains(phrase, 'special') AND ends_with(page, '.html')
            GROUP BY country, word""",
        polars="""
            searches.filter(~col.phrase.str.contains("special", literal=True),
                            col.page.str.ends_with(".html"))
            .group_by(country=col.region.str.slice(3).str.to_uppercase(),
                      word=col.phrase.str.head(col.phrase.str.find(" ", literal=True))
                              .str.strip_chars_start('"'))
            .agg(hits=pl.len(),
                 letters=col.page.str.replace_all("/catalog/", "", literal=True).str.len_chars().sum())""",
    ),
]
