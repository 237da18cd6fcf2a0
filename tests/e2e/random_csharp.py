"""Random C# expressions of known types, from csharp/grammar.txt, over the columns of csharp/columns.txt."""

import re
from dataclasses import dataclass
from itertools import count

from harness import HERE

ROWS = 30
SIGNED, UNSIGNED = ["sbyte", "short", "int", "long"], ["byte", "ushort", "char", "uint", "ulong"]
NUMBERS = [*SIGNED, *UNSIGNED, "float", "double", "decimal"]
VALUE_TYPES = [*NUMBERS, "bool", "DateTime", "Guid"]
TYPES = [*VALUE_TYPES, *(f"{kind}?" for kind in VALUE_TYPES), "string", "byte[]"]
HOLE = re.compile(r"\$([a-zA-Z]+(?:\?|\[\])?)")


@dataclass
class Column:
    symbol: str
    name: str
    kind: str
    cells: list


@dataclass
class Expression:
    kind: str
    text: str


def read_sections(name):
    sections = {}
    for line in (HERE / "csharp" / name).read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            items = sections[line[1:-1]] = []
        elif line and not line.startswith("#"):
            items += line.split(" ; ")
    return sections


def random_columns(rng):
    """Two for each symbol, so that operands differ. Each has all the listed values."""
    columns = []
    for heading, values in read_sections("columns.txt").items():
        symbol, kind = heading.split()[0], heading.split()[-1]
        variants = [("", values)] + [("?", values + ["null"] * (1 + len(values) // 4))] * (
            kind == symbol in VALUE_TYPES
        )
        for mark, choices in variants * 2:
            cells = [f"({kind}{mark})({cell})" for cell in rng.sample((choices * ROWS)[:ROWS], ROWS)]
            columns.append(Column(symbol + mark, f"{symbol.strip('[]')}{len(columns)}", kind + mark, cells))
    return columns


def promoted(*kinds):
    """The type in which C# computes with these, or None if it refuses."""
    mixed = any(kind in SIGNED for kind in kinds)
    if "decimal" in kinds:
        return None if {"float", "double"} & set(kinds) else "decimal"
    wide = next((kind for kind in ["double", "float", "ulong", "long", "uint"] if kind in kinds), "int")
    return {"ulong": None, "uint": "long"}.get(wide, wide) if mixed else wide


def operator_forms(rng):
    """Yields a type and a form for some of the many pairs of operands."""
    for kind in TYPES:
        yield kind, f"($bool ? ${kind} : ${kind})"
    for kind in VALUE_TYPES:
        form = rng.choice(["$T?.Value", "((T)$T?)", "$T?.GetValueOrDefault()", "$T?.GetValueOrDefault($T)"])
        yield kind, rng.choice([form, "($T? ?? $T)"]).replace("T", kind)
    for _ in range(80):
        (a, b), (x, y) = rng.choices(NUMBERS, k=2), rng.choices(["", "", "?"], k=2)
        kind, lifted = promoted(a, b), x or y
        yield b + lifted, f"(({b}{lifted})${a}{x})"
        if kind:
            signs = "+-*/%" + "&|^" * (kind in SIGNED + UNSIGNED)
            yield kind + lifted, f"(${a}{x} {rng.choice(signs)} ${b}{y})"
            yield "bool", f"(${a}{x} {rng.choice(['<', '<=', '>', '>=', '==', '!='])} ${b}{y})"
    for a in SIGNED + UNSIGNED:
        yield promoted(a), rng.choice([f"(${a} << $int)", f"(${a} >> $short)", f"(~${a})"])
    for a in NUMBERS:
        if kind := promoted(a, "int"):
            yield kind, f"(-${a})"


class Grammar:
    def __init__(self, rng, columns):
        self.rng, self.columns, self.numbers = rng, columns, count()
        self.forms = read_sections("grammar.txt")
        for kind, form in operator_forms(rng):
            self.forms.setdefault(kind, []).append(form)

    def fill(self, form, depth):
        number = next(self.numbers)
        return HOLE.sub(
            lambda hole: self.expand(hole[1], depth), re.sub(r"\b([a-z])_", rf"\g<1>{number}", form)
        )

    def expand(self, symbol, depth):
        names, forms = [c.name for c in self.columns if c.symbol == symbol], self.forms.get(symbol)
        if names and (depth <= 0 or not forms or self.rng.random() < 0.3):
            return self.rng.choice(names)
        return self.fill(self.rng.choice(forms), depth - 1)

    def around(self, symbol, form):
        """A column type, and a form of that type which holds the given one."""
        while symbol not in TYPES:
            users = [(s, f) for s, forms in self.forms.items() for f in forms if symbol in HOLE.findall(f)]
            outer, user = self.rng.choice(users)
            start, _, end = user.partition(f"${symbol}")
            symbol, form = outer, start + form + end
        return symbol, form

    def expressions(self):
        """One for each form, so that every run tries them all."""
        rooted = [self.around(symbol, form) for symbol, forms in self.forms.items() for form in forms]
        return [Expression(kind, self.fill(form, self.rng.choice([0, 0, 1, 2]))) for kind, form in rooted]
