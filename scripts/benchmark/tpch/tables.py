"""Eight tables with the keys, distributions and row order of TPC-H, at its scale factor 2.75.

They are not dbgen's bytes: the random numbers and the words of the comments differ, and money is a double.
"""

from __future__ import annotations

from collections.abc import Sequence

from ..tables import Table, Type, day, either, one_of, words

INT, LONG, DOUBLE, STRING, DATE = Type.INT, Type.LONG, Type.DOUBLE, Type.STRING, Type.DATE
SUPPLIERS, PARTS, CUSTOMERS, ORDER_COUNT = 27_500, 550_000, 412_500, 4_125_000

BUYERS = either(CUSTOMERS, CUSTOMERS // 2)

REGIONS = {
    "AFRICA": ["ALGERIA", "ETHIOPIA", "KENYA", "MOROCCO", "MOZAMBIQUE"],
    "AMERICA": ["ARGENTINA", "BRAZIL", "CANADA", "PERU", "UNITED STATES"],
    "ASIA": ["CHINA", "INDIA", "INDONESIA", "JAPAN", "VIETNAM"],
    "EUROPE": ["FRANCE", "GERMANY", "ROMANIA", "RUSSIA", "UNITED KINGDOM"],
    "MIDDLE EAST": ["EGYPT", "IRAN", "IRAQ", "JORDAN", "SAUDI ARABIA"],
}
NATIONS = [nation for nations in REGIONS.values() for nation in nations]
COLOURS = (
    "amber apricot aqua ash auburn azure beige berry black blue brass brick bronze brown buff butter camel "
    "canary caramel carmine celadon cerise charcoal cherry chestnut cinnamon claret cobalt cocoa coffee "
    "copper coral cream crimson cyan denim ebony ecru emerald fawn fern flame forest fuchsia garnet ginger "
    "gold granite grape green grey hazel honey indigo iris ivory jade jet khaki lavender lemon lilac lime "
    "magenta mahogany maroon mauve mint moss mustard navy ochre olive orange peach pearl pewter pink plum "
    "purple red rose ruby rust saffron sage scarlet sepia silver teal violet yellow"
)


def table(name: str, rows: int, columns: Sequence[tuple[str, Type, str]], source: str = "numbers") -> Table:
    return Table(name, rows, columns, stem=f"tpch-{name}", order="", source=source)


def phrase(salt: int, *choices: str) -> str:
    picks = ", ".join(one_of(salt + n, choice, " ") for n, choice in enumerate(choices))
    return f"concat_ws(' ', {picks})"


def contact(prefix: str, title: str, salt: int) -> list[tuple[str, Type, str]]:
    """The columns that suppliers and customers share."""
    nation = f"draw(i, {salt}, 25)"
    digits = (
        f"100 + draw(i, {salt + 1}, 900), 100 + draw(i, {salt + 2}, 900), 1000 + draw(i, {salt + 3}, 9000)"
    )
    address = f"left(sha1(draw(i, {salt + 4}, 1e18)::VARCHAR), 10 + draw(i, {salt + 5}, 31))"
    return [
        (f"{prefix}_name", STRING, f"printf('{title}#%09d', i + 1)"),
        (f"{prefix}_address", STRING, address),
        (f"{prefix}_nationkey", INT, nation),
        (f"{prefix}_phone", STRING, f"printf('%d-%d-%d-%d', 10 + {nation}, {digits})"),
        (f"{prefix}_acctbal", DOUBLE, f"cents(draw(i, {salt + 6}, 1099999) - 99999)"),
    ]


def retail_cents(part: str) -> str:
    return f"(90000 + {part} // 10 % 20001 + 100 * ({part} % 1000))"


def supplier_of(part: str, which: str) -> str:
    """One of a part's four suppliers."""
    count = f"scaled({SUPPLIERS})"
    return f"({part} + {which} * ({count} // 4 + ({part} - 1) // {count})) % {count} + 1"


def order_key(order: str) -> str:
    return f"{order} // 8 * 32 + {order} % 8 + 1"


def ordered_on(order: str) -> str:
    return f"draw({order}, 1, 2406)"


# A line's number i is eight times its order's, plus its place in the order.
LINES = "range(8 * i, 8 * i + 1 + draw(i, 2, 7))"
LINE_PART = f"(1 + draw(i, 3, scaled({either(PARTS, PARTS * 2 // 3)})))"
QUANTITY, DISCOUNT, TAX = "(1 + draw(i, 4, 50))", "draw(i, 5, 11)", "draw(i, 6, 9)"
PRICE = f"{QUANTITY} * {retail_cents(LINE_PART)}"
SHIPPED = f"{ordered_on('i // 8')} + 1 + draw(i, 7, 121)"
RECEIVED = f"{SHIPPED} + 1 + draw(i, 8, 30)"
TODAY = 1263  # 17 June 1995


def sum_over_lines(value: str) -> str:
    return f"list_sum(list_transform({LINES}, lambda i: {value}))"


REGION = table(
    "region",
    0,
    [
        ("r_regionkey", INT, "i"),
        ("r_name", STRING, f"{list(REGIONS)}[i + 1]"),
        ("r_comment", STRING, words(10, 4, 14)),
    ],
    source=f"range({len(REGIONS)}) AS numbers(i)",
)
NATION = table(
    "nation",
    0,
    [
        ("n_nationkey", INT, "i"),
        ("n_name", STRING, f"{NATIONS}[i + 1]"),
        ("n_regionkey", INT, "i // 5"),
        ("n_comment", STRING, words(30, 4, 14)),
    ],
    source=f"range({len(NATIONS)}) AS numbers(i)",
)
COMPLAINT = "if(draw(i, 50, 2000) = 0, ' Customer bold Complaints', '')"
SUPPLIER = table(
    "supplier",
    SUPPLIERS,
    [
        ("s_suppkey", INT, "i + 1"),
        *contact("s", "Supplier", 51),
        ("s_comment", STRING, f"{words(60, 3, 12)} || {COMPLAINT}"),
    ],
)
CUSTOMER = table(
    "customer",
    CUSTOMERS,
    [
        ("c_custkey", INT, "i + 1"),
        *contact("c", "Customer", 80),
        ("c_mktsegment", STRING, one_of(89, "AUTOMOBILE|BUILDING|FURNITURE|HOUSEHOLD|MACHINERY")),
        ("c_comment", STRING, words(90, 4, 14)),
    ],
)
PART_TYPES = (
    "ECONOMY LARGE MEDIUM PROMO SMALL STANDARD",
    "ANODIZED BRUSHED BURNISHED PLATED POLISHED",
    "BRASS COPPER NICKEL STEEL TIN",
)
PART = table(
    "part",
    PARTS,
    [
        ("p_partkey", INT, "i + 1"),
        ("p_name", STRING, phrase(110, *[COLOURS] * 5)),
        ("p_mfgr", STRING, "'Manufacturer#' || (1 + draw(i, 115, 5))"),
        ("p_brand", STRING, "'Brand#' || (11 + 10 * draw(i, 115, 5) + draw(i, 116, 5))"),
        ("p_type", STRING, phrase(117, *PART_TYPES)),
        ("p_size", INT, "1 + draw(i, 120, 50)"),
        ("p_container", STRING, phrase(121, "JUMBO LG MED SM WRAP", "BAG BOX CAN CASE DRUM JAR PACK PKG")),
        ("p_retailprice", DOUBLE, f"cents({retail_cents('(i + 1)')})"),
        ("p_comment", STRING, words(123, 1, 3)),
    ],
)
PARTSUPP = table(
    "partsupp",
    PARTS,
    [
        ("ps_partkey", INT, "i // 4 + 1"),
        ("ps_suppkey", INT, supplier_of("(i // 4 + 1)", "(i % 4)")),
        ("ps_availqty", INT, "1 + draw(i, 130, 9999)"),
        ("ps_supplycost", DOUBLE, "cents(100 + draw(i, 131, 99901))"),
        ("ps_comment", STRING, words(132, 7, 25)),
    ],
    source="(SELECT unnest(range(4 * i, 4 * i + 4)) AS i FROM numbers)",
)
OPEN_LINES = sum_over_lines(f"({SHIPPED} > {TODAY})::INTEGER")
TOTAL = sum_over_lines(f"{PRICE} * (100 - {DISCOUNT}) * (100 + {TAX}) // 10000")
ORDERS = table(
    "orders",
    ORDER_COUNT,
    [
        ("o_orderkey", LONG, order_key("i")),
        # Every third customer has no orders.
        ("o_custkey", INT, f"draw(i, 160, greatest(1, scaled({BUYERS}) * 2 // 3)) * 3 // 2 + 1"),
        (
            "o_orderstatus",
            STRING,
            f"CASE {OPEN_LINES} WHEN 0 THEN 'F' WHEN len({LINES}) THEN 'O' ELSE 'P' END",
        ),
        ("o_totalprice", DOUBLE, f"cents({TOTAL}::BIGINT)"),
        ("o_orderdate", DATE, day(ordered_on("i"))),
        ("o_orderpriority", STRING, one_of(161, "1-URGENT|2-HIGH|3-MEDIUM|4-NOT SPECIFIED|5-LOW")),
        ("o_clerk", STRING, "printf('Clerk#%09d', 1 + draw(i, 162, scaled(2750)))"),
        ("o_shippriority", INT, "0"),
        ("o_comment", STRING, words(163, 3, 10)),
    ],
)
LINEITEM = table(
    "lineitem",
    ORDER_COUNT,
    [
        ("l_orderkey", LONG, order_key("(i // 8)")),
        ("l_partkey", INT, LINE_PART),
        ("l_suppkey", INT, supplier_of(LINE_PART, "draw(i, 180, 4)")),
        ("l_linenumber", INT, "i % 8 + 1"),
        ("l_quantity", INT, QUANTITY),
        ("l_extendedprice", DOUBLE, f"cents({PRICE})"),
        ("l_discount", DOUBLE, f"cents({DISCOUNT})"),
        ("l_tax", DOUBLE, f"cents({TAX})"),
        ("l_returnflag", STRING, f"if({RECEIVED} <= {TODAY}, {one_of(181, 'A|R')}, 'N')"),
        ("l_linestatus", STRING, f"if({SHIPPED} > {TODAY}, 'O', 'F')"),
        ("l_shipdate", DATE, day(SHIPPED)),
        ("l_commitdate", DATE, day(f"{ordered_on('i // 8')} + 30 + draw(i, 182, 61)")),
        ("l_receiptdate", DATE, day(RECEIVED)),
        ("l_shipinstruct", STRING, one_of(183, "COLLECT COD|DELIVER IN PERSON|NONE|TAKE BACK RETURN")),
        ("l_shipmode", STRING, one_of(184, "AIR|FOB|MAIL|RAIL|REG AIR|SHIP|TRUCK")),
        ("l_comment", STRING, words(185, 2, 6)),
    ],
    source=f"(SELECT unnest({LINES}) AS i FROM numbers)",
)
