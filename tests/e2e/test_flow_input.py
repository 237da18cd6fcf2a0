"""The input of a flow: which files it has, its inferred schema, and its faults."""

from __future__ import annotations

import gzip
import json
import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from harness import Store, expect_equal, test

ALL = "SELECT * FROM DataXProcessedInput"
# More than the sample that a schema is first guessed from.
PAST_THE_SAMPLE = "".join('{"id":-1,"pad":"%s"}\n' % ("x" * 4000) for _ in range(1200))


def write_flow(store: Store, queries: Sequence[str], path: str = "in", **more: str) -> list[str]:
    """Query n goes to out/n.json. Gives the arguments that run them."""
    sinks = {f"s{n}": {"format": "json", "path": f"out/{n}.json"} for n in range(len(queries))}
    store.write("flow.json", json.dumps({"input": {"path": path, "format": "json", **more}, "sinks": sinks}))
    statements = (f"T{n} = {query};\nOUTPUT T{n} TO s{n};\n" for n, query in enumerate(queries))
    store.write("query.sql", "--DataXQuery--\n" + "".join(statements))
    return ["--flow", "flow.json", "query.sql"]


def output(store: Store, number: int = 0) -> list[str]:
    return store.read(f"out/{number}.json").splitlines()


def compact(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


@dataclass
class Model:
    """What was seen at one path."""

    kinds: set[type] = field(default_factory=set)
    fields: dict[str, Model] = field(default_factory=dict)  # the items of arrays are the field ""

    def learn(self, value: Any) -> None:
        if value is not None:
            self.kinds.add(type(value))
        if isinstance(value, list):
            item = self.fields.setdefault("", Model())
            for element in value:
                item.learn(element)
        for key, inner in value.items() if isinstance(value, dict) else ():
            self.fields.setdefault(key, Model()).learn(inner)

    def kind(self) -> type:
        return (
            float if self.kinds == {int, float} else next(iter(self.kinds)) if len(self.kinds) == 1 else str
        )

    def kept(self) -> dict[str, Model]:
        nested = self.kind() in (list, dict)
        return {k: m for k, m in self.fields.items() if nested and (m.kind() not in (list, dict) or m.kept())}

    def read(self, value: Any) -> Any:
        if value is None or self.kind() is type(value) is str:
            return value
        if self.kind() is dict:
            return {key: model.read(value.get(key)) for key, model in self.kept().items()}
        if self.kind() is list:
            return [self.fields[""].read(item) for item in value]
        return compact(value) if self.kind() is str else self.kind()(value)

    def paths(self) -> Iterable[tuple[str, ...]]:
        """Of fields, through structs and through an array of them."""
        inner = self.kept().get("", self)
        for key, model in inner.kept().items() if inner.kind() is dict else ():
            yield (key,)
            if inner is self:
                yield from ((key, *rest) for rest in model.paths())


def follow(value: Any, path: Sequence[str]) -> Any:
    if value is None or not path:
        return value
    return (
        [follow(item, path) for item in value]
        if isinstance(value, list)
        else follow(value[path[0]], path[1:])
    )


def random_value(chance: random.Random, path: str, oddness: float) -> Any:
    """Each path has a usual kind."""
    chooser = chance if chance.random() < oddness else random.Random(path)
    kind = chooser.choice("nbiifs" + "oooaa" * (len(path.split("/")) < 5))
    if kind == "n" or chance.random() < 0.1:
        return None
    if kind == "o":
        return random_object(chance, path, oddness)
    if kind == "a":
        return [random_value(chance, f"{path}/", oddness) for _ in range(chance.randrange(4))]
    whole = chance.randint(-999999, 999999)
    text = chance.choice(["", "7", 'é"\\\n', "longer than fifteen bytes"])
    return {"b": whole > 0, "i": whole, "f": whole // 2 + 0.5, "s": text}[kind]


def random_object(chance: random.Random, path: str, oddness: float) -> dict[str, Any]:
    keys = [key for key in ("a", "b", "c", "é", "long_" * 8) if chance.random() < 0.6]
    if chance.random() < oddness:
        keys = [*reversed(keys), f"rare{chance.randrange(3)}"]
    return {key: random_value(chance, f"{path}/{key}", oddness) for key in keys}


@test(1, 2, 3, 4)
def random_rows_match_the_model(store: Store, seed: int) -> None:
    chance, model = random.Random(seed), Model()
    start = PAST_THE_SAMPLE if seed > 1 else ""
    rows = [{"id": n, **random_object(chance, str(seed), 0.002 * seed)} for n in range(400)]
    for row in [*map(json.loads, start.splitlines()[:1]), *rows]:
        model.learn(row)
    lines = [json.dumps(row, ensure_ascii=False) if row["id"] % 3 else compact(row) for row in rows]
    store.write("in/a.json", start + "\n".join(lines[:100]))
    store.write("in/a/b.json", "\ufeff" + "\r\n \r\n".join(lines[100:300]) + "\r\n")
    (store.path / "in/b.json.gz").write_bytes(gzip.compress("\n".join(lines[300:]).encode()))
    if seed > 2:  # nothing at the end tells that the guess is wrong
        store.write("in/c.json", "")
    paths = list(model.paths())
    items = ", ".join(".".join(f"`{key}`" for key in path) + f" AS c{n}" for n, path in enumerate(paths))
    arguments = write_flow(store, [f"{ALL} WHERE id >= 0 ORDER BY id", f"SELECT {items} FROM T0 ORDER BY id"])
    store.run(*arguments, "--extent-size", str(chance.randint(2000, 9000)), ranks=seed)
    typed = [model.read(row) for row in rows]
    expect_equal(output(store), [compact(row) for row in typed], "whole rows")
    picked = [{f"c{n}": follow(row, path) for n, path in enumerate(paths)} for row in typed]
    expect_equal(output(store, 1), [compact(row) for row in picked], "fields")


@test()
def unusual_values(store: Store) -> None:
    store.write(
        "in",
        '{"edge":9223372036854775807,"big":1,"huge":1,"far":1e999,"Case":1,"twice":{"x":1},"twice":{"y":2}}\n'
        '{"edge":-9223372036854775808,"big":9223372036854775808,"huge":1%s,"s":{"k":1,"K":"two"}}\n'
        '{"none":{},"nones":[{}],"empty":[],"":1,"twice":{"x":3},"twice":null,"\\u0065dge":0}\n' % ("0" * 28),
    )
    store.run(*write_flow(store, [ALL, "SELECT twice.x, twice.y FROM DataXProcessedInput"]))
    first, second, third = (json.loads(line, parse_float=Decimal) for line in output(store))
    assert list(first) == ["edge", "big", "huge", "far", "Case", "twice", "s", "empty"]
    assert [row["edge"] for row in (first, second, third)] == [2**63 - 1, -(2**63), 0]
    assert (first["far"], first["twice"], third["twice"]) == ("Infinity", {"x": None, "y": 2}, None)
    assert f'"big":{2**63},"huge":1.0E28' in output(store)[1]
    assert (second["s"], third["empty"]) == ({"k": 1, "K": "two"}, [])
    assert output(store, 1) == ['{"x":null,"y":2}', '{"x":null,"y":null}', '{"x":null,"y":null}']
    assert "ambiguous" in store.run(*write_flow(store, [f"SELECT s.k FROM ({ALL})"]), status=2).error()


@test()
def nesting_has_a_limit(store: Store) -> None:
    deepest = '{"a":[' * 500 + "1" + "]}" * 500
    store.write("in", deepest)
    store.run(*write_flow(store, [ALL]))
    assert output(store) == [deepest]
    store.write("in", deepest.replace("1", "[]"))
    assert "in:1: error: the JSON nests deeper" in store.run(*write_flow(store, [ALL]), status=1).error()


@test()
def keys_may_be_data(store: Store) -> None:
    store.write("in", "".join(f'{{"k{n}":{n},"by":{{"user{n}":[{n}]}}}}\n' for n in range(20_000)))
    queries = [
        f"SELECT sum(k19999) AS a, sum(`by`.user77[0]) AS b FROM ({ALL} WHERE k5 IS NULL)",
        f"SELECT count(*) AS n FROM ({ALL} WHERE k5 IS NULL)",
        "SELECT k9 FROM DataXProcessedInput WHERE k9 > 0 UNION ALL SELECT b FROM T0 ORDER BY 1",
        f"""SELECT a.k8, i FROM ({ALL} ORDER BY k8 DESC LIMIT 3) a
            JOIN DataXProcessedInput b ON a.k8 = b.k7 + 1
            LATERAL VIEW explode(b.`by`.user7) v AS i""",
        f"""SELECT k6, sum(k4) OVER (PARTITION BY k9 ORDER BY k6 DESC RANGE 2 PRECEDING) AS near,
                   max(k4) OVER (ORDER BY k6) AS seen
            FROM ({ALL}) WHERE k6 > 0 OR k4 > 0 ORDER BY k6""",
    ]
    arguments = write_flow(store, queries, timestampColumn="k3")
    store.run(*arguments)
    assert output(store) + output(store, 1) == ['{"a":19999,"b":77}', '{"n":19999}']
    assert output(store, 2) == ['{"k9":9}', '{"k9":77}']
    assert output(store, 3) == ['{"k8":8,"i":7}']
    assert output(store, 4) == ['{"k6":null,"near":4,"seen":4}', '{"k6":6,"near":null,"seen":4}']
    store.write("in", store.read("in").replace('"k3":3', '"k3":"soon"'))
    assert "in:4: error: cannot read" in store.run(*arguments, status=1).error()


@test()
def names_ignore_case_in_any_alphabet(store: Store) -> None:
    store.write("in", '{"Größe":{"Ñ":2},"Время":0}')
    query = "SELECT É.GRÖßE.ñ, время FROM DataXProcessedInput é"
    store.run(*write_flow(store, [query], timestampColumn="ВРЕМЯ"))
    assert output(store) == ['{"ñ":2,"время":"1970-01-01T00:00:00.000Z"}']
    assert "twice" in store.run(*write_flow(store, ["SELECT 1 AS é, 2 AS É"]), status=2).error()


@test()
def reference_tables_as_they_are_saved(store: Store) -> None:
    store.write("in", "{}")
    arguments = write_flow(store, ["SELECT * FROM r"])
    reference = {"reference": {"r": {"path": "r.csv", "format": "csv"}}}
    store.write("flow.json", json.dumps({**json.loads(store.read("flow.json")), **reference}))
    store.write("r.csv", '\ufeff"a;b"\r\n1\r\n\r\n""\r\n\r\n')
    store.run(*arguments)
    assert output(store) == ['{"a;b":"1"}', '{"a;b":null}']
    for content, hint in {
        b"a\tb\n1\t2\n": '"delimiter": "\\t"',
        b"a,b\n1,2,3\n": "a field for each name",
        b'a,b\n1,"2\n': "written twice",
        b"a,b\n1,caf\xe9\n": "as UTF-8",
        "a,b\n".encode("utf-16"): "as UTF-8",
    }.items():
        (store.path / "r.csv").write_bytes(content)
        report = store.run(*arguments, status=1).stderr
        assert hint in report and "extract" not in report.lower(), report


@test()
def files_are_found(store: Store) -> None:
    names = ["in/a.json", "in/a/[z].json", "in/b/c.txt", "in/_x.json", "in/.y/a.json", "in/b/_/a.json"]
    for name in names:
        store.write(name, compact({"name": name}))
    found = {"in": [0, 1, 2], "in/*.json": [0], "*/*/[z].*": [1], "in/b*": [2], "in/_*": [3], names[4]: [4]}
    for path, numbers in found.items():
        store.run(*write_flow(store, [ALL], path))
        assert [json.loads(line)["name"] for line in output(store)] == [names[n] for n in numbers], path
    assert "'in/*.csv' has no file" in store.run(*write_flow(store, [ALL], "in/*.csv"), status=2).error()


@test()
def times_are_cast(store: Store) -> None:
    for value in ['"2024-03-01T01:44:59.5+02:00"', "1709250299.5"]:
        store.write("in", f'{{"meta":{{"t":{value}}}}}\n{{}}')
        store.run(*write_flow(store, [ALL], timestampColumn="META.t"))
        assert output(store) == ['{"meta":{"t":"2024-02-29T23:44:59.500Z"}}', '{"meta":null}']
    for name, cause in {"meta": "holds objects", "meta.tt": "no field 'tt'"}.items():
        assert cause in store.run(*write_flow(store, [ALL], timestampColumn=name), status=2).error()
    store.write("in", "")
    store.run(*write_flow(store, [f"SELECT count(meta.t) AS n FROM ({ALL})"], timestampColumn="meta.t"))
    assert output(store) == ['{"n":0}']


@test(1, 3)
def faults_count_even_if_no_query_reads_them(store: Store, ranks: int) -> None:
    arguments = write_flow(store, ["SELECT 1 AS one"], timestampColumn="t")
    for line, cause in {'{"t":"soon"}': "cannot read 'soon' as a timestamp", "[{}]": "invalid JSON"}.items():
        store.write("in", f'{{"t":"2024-02-29"}}\n{PAST_THE_SAMPLE}\n{line}\n{line}\n')
        error = store.run(*arguments, "--extent-size", "100K", ranks=ranks, status=1).error()
        assert f"in:1203: error: {cause}" in error.replace('"', "'"), error


@test()
def fields_are_read_as_columns(store: Store) -> None:
    store.write("in", PAST_THE_SAMPLE + '{"id":1,"s":{"a":{"b":2,"c":3},"d":4},"l":[{"x":5,"y":6},null]}')
    query = """SELECT e.s.a.b, i.x, row_number() OVER (ORDER BY i.x) AS n
               FROM (SELECT * FROM DataXProcessedInput WHERE s.d = 4) e
               LEFT JOIN DataXProcessedInput f ON e.s.d = f.s.a.b + 2
               LATERAL VIEW explode(f.l) t AS i ORDER BY n"""
    arguments = write_flow(store, [query])
    store.run("--check", *arguments)
    converted = store.run("--explain", *arguments).stdout.partition("converts ")[2].split(" ->")[0]
    assert sorted(converted.split(", ")) == ["l.x", "s.a.b", "s.d"]
    store.run(*arguments, ranks=2)
    assert output(store) == ['{"b":2,"x":null,"n":1}', '{"b":2,"x":5,"n":2}']
