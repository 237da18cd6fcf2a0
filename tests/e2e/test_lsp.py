"""The language server. In the scripts, ‸ is the cursor, and ⟦ ⟧ are around the range that an answer has."""

from __future__ import annotations

import json
import shutil
import time
from typing import Any

from harness import HERE, Skip, Store, execute, options, test
from lsp_client import CURSOR, Client, position_of

USQL = """DECLARE @limit int = 5;
@log = EXTRACT Id int, Region string, Start DateTime, Cost double?, [Order Id] long
       FROM "/missing/{*}.csv" USING Extractors.Csv();
@names = EXTRACT Id int, Name string FROM "/missing.csv" USING Extractors.Csv();
"""
LOG = "Id:int|Region:string|Start:DateTime|Cost:double?|Order Id:long"
DATAX = "--DataXQuery--\nhot = SELECT probe.id, probe.temp AS heat, tags FROM DataXProcessedInput;\n"
STORED = """CREATE DATABASE Shop; USE DATABASE Shop; CREATE SCHEMA Sales; USE DATABASE master;
CREATE TABLE Shop.Sales.Orders (Id int, Total decimal, INDEX i CLUSTERED (Id) DISTRIBUTED BY HASH (Id));
INSERT INTO Shop.Sales.Orders VALUES (1, 2m);
CREATE VIEW Recent AS SELECT Total FROM Shop.Sales.Orders;
"""

# A script's end, and its completions: all of them, or after + some, with -NAME for one that is not there.
USQL_COMPLETIONS = [
    ("@r = SELECT l.‸ FROM @log AS l;", LOG),
    ("@r = SELECT l.Re‸", "+-Region"),
    ("@r = SELECT @log.‸ FROM @log", LOG),
    ("@r = SELECT @log.‸", LOG),
    ("@r = SELECT ‸", "+Region:string|Name:string|@limit:int|COUNT|Math|CASE"),
    ("@r = SELECT Id +, Math.Abs((l.‸\nFROM @log AS l WHERE\n@s = SELECT * FROM @r;", LOG),
    ("@r = SELECT Nope, n.‸ FROM @log AS l LEFT JOIN @names AS n ON l.Id ==", "Id:int?|Name:string"),
    (
        "@r = SELECT * FROM @log AS l JOIN @nope AS x ON 1 SEMIJOIN @names AS n ON l.Id == n.‸",
        "Id:int|Name:string",
    ),
    ("@r = SELECT * FROM @log WHERE Id > 1 AND ‸", "+Region:string|-Name"),
    ("@r = SELECT COUNT(*) AS n FROM @log GROUP BY Region ORDER BY ‸", "+n:long?|Region:string"),
    ("@r = SELECT d.‸ FROM (SELECT Id AS k FROM @log) AS d", "k:int"),
    ("@r = SELECT d.‸ FROM (SELECT e.Id, FROM (SELECT Id FROM @log WHERE) AS e) AS d", "Id:int"),
    ("@r = SELECT l.‸ FROM @names n JOIN @log l ON n.Id == l.Id", LOG),
    ("@r = SELECT l.‸ FROM @names AS n, @log AS l WHE", LOG),
    ("@r = SELECT l.‸ FROM @log AS l\nSET @@Flag = 1;", LOG),
    ("@r = SELECT w.‸ FROM @log CROSS APPLY EXPLODE(Region.Split(' ')) AS w(word)\nP(1);", "word:string"),
    ("@r = SELECT d.‸ FROM (SELECT Id FROM @log) d", "Id:int"),
    ("@r = SELECT * FROM (SELECT ‸ FROM @names) AS d", "+Name:string|-Region"),
    ("@r = SELECT Id FROM @log UNION SELECT ‸ FROM @names", "+Name:string|-Region"),
    ("@r = SELECT w.‸ FROM @log CROSS APPLY EXPLODE(Region.Split(' ')) AS w(word)", "word:string"),
    ("@r = SELECT Region.‸ FROM @log", "+Length:int|Substring:string|-Year|-Join"),
    ("@r = SELECT l.Start.AddDays(1).Da‸ FROM @log AS l", "+Day:int|Year:int|-Now"),
    ("@r = SELECT Cost.‸ FROM @log", "HasValue:bool|Value:double|GetValueOrDefault:double|ToString:string"),
    ("@r = SELECT MAX(Start).Value.‸ FROM @log", "+Year:int"),
    ("@r = SELECT (Region + Id).Split(',').‸ FROM @log", "+Length:int|Select|-Substring"),
    ("@r = SELECT Region.Split(',').Select(w => w.‸ FROM @log", "+Substring:string"),
    ("@r = SELECT new SQL.MAP<int, string>().‸ FROM @log", "+Keys|ContainsKey:bool"),
    ('@r = SELECT $"{Id:d3} {l.‸}" FROM @log AS l', LOG),
    ("DECLARE @f Func<string, int> = s => s.‸", "+Length:int"),
    ("DECLARE @x = Math.‸", "+Abs|PI:double|-Length"),
    ("DECLARE @x = int.‸", "+Parse:int|MaxValue:int"),
    ("@r = SELECT * FROM ‸", "+@log|@names|master|-@limit|-SELECT"),
    ("OUTPUT @‸", "+@log|@names"),
    ('OUTPUT @names TO "/o" ORDER BY ‸', "+Name:string|-Region"),
    ("REDUCE @names ON ‸", "+Name:string"),
    ('@r = EXTRACT a int FROM "/a" USING Extractors.‸', "Csv|Tsv|Text|MsCsv|Json|Parquet"),
    ('@r = EXTRACT a int FROM "/a" USING Extractors.Text(silent: true, ‸', "+delimiter|-outputHeader"),
    ('OUTPUT @log TO "/o" USING Outputters.Csv(‸', "+outputHeader|-delimiter|-silent"),
    ('OUTPUT @log TO "/o" USING Outputters.Parquet(‸);', "rowGroupSize|rowGroupRows|columnOptions"),
    ('@r = SELECT "l.‸" FROM @log AS l', ""),
    ("@r = SELECT // l.‸\n * FROM @log AS l", ""),
    ("DECLARE @x = System.‸", "+Math|Text:namespace"),
    ("DECLARE @x = new SQL.‸", "ARRAY|MAP"),
    ("@r = SELECT * FROM usql.‸", "+tables"),
    # What is before the statement.
    ("@a = SELECT Id, Cost +, FROM @log WHERE (;\n@r = SELECT a.‸ FROM @a AS a", "Id:int"),
    ("@a = SELECT Id, FROM @log;\n@r = SELECT * FROM ‸", "+@a:(Id int)"),
    ("@a = SELECT Id, FROM @log;\n@r = SELECT Region.Split(',').Any(w => ‸ FROM @log", "+w:string|@a"),
    (
        "CREATE TABLE T (k int, INDEX i CLUSTERED (k) DISTRIBUTED BY HASH (k));\n@r = SELECT T.‸ FROM T",
        "k:int",
    ),
    (f"CREATE ASSEMBLY A FROM 0x{'40' * 100000};\n@r = SELECT @log.‸", LOG),
    ("@a = EXTRACT x int, y, z long FROM\n@r = SELECT @a.‸", "x:int|z:long"),
    ("@a = SELECT Id FROM @log\n@r = SELECT a.‸ FROM @a AS a", "Id:int"),
    ("@a = SELECT Id, Nope AS x FROM @log WHERE 1;\n@r = SELECT a.‸ FROM @a AS a", "Id:int|x:(unknown)"),
    ("@a = SELECT Id, My.F(Id) AS x FROM @log WHERE My.G(Id);\n@r = SELECT @a.‸", "Id:int|x:(unknown)"),
    ("@a = PROCESS @log PRODUCE Id, n long USING new My.P();\n@r = SELECT @a.‸", "Id:int|n:long"),
    ("CREATE TABLE (; USE DATABASE Nope; IF THEN @x = ; END;\n@r = SELECT @log.‸", LOG),
    ("IF false THEN @a = SELECT Name FROM @names; @r = SELECT @a.‸", "Name:string"),
    (
        "CREATE FUNCTION F(@t TABLE (k int), @n int) RETURNS @r AS BEGIN\n@r = SELECT ‸ FROM @t; END;",
        "+k:int|@n|-@log",
    ),
    ('@a = EXTRACT * FROM "/a.csv" USING Extractors.Csv(columnHeaderIndex: 0);\n@r = SELECT @a.‸', "x|y"),
    ("@r = SELECT * FROM ‸", "+Recent|Shop"),
    ("@r = SELECT * FROM Shop.‸", "+Sales|dbo"),
    ("@r = SELECT * FROM Shop.Sales.‸", "Orders:(Id int, Total decimal)"),
    ("@r = SELECT o.‸ FROM Shop.Sales.Orders AS o", "Id:int|Total:decimal"),
]
DATAX_COMPLETIONS = [
    ("t = SELECT h.‸ FROM hot h", "id:bigint|heat:double|tags:array<struct<k:string>>"),
    ("t = select PROBE.‸\nfrom dataxprocessedinput where", "id:bigint|temp:double|at:struct<site:string>"),
    ("t = SELECT round(e.probe.at.‸ FROM DataXProcessedInput TIMEWINDOW('5 minutes') e", "site:string"),
    ("t = SELECT probe.at.‸", "site:string"),
    ("t = SELECT probe.at.‸ FROM DataXPro", "site:string"),
    ("t = SELECT d.‸ FROM (SELECT id, FROM hot) d", "id:bigint"),
    ("t = SELECT s.‸ FROM sites s\nu =", "site|city"),
    ("t = SELECT tags.‸ FROM hot", "k:array<string>"),
    ("t = SELECT tags[0].‸ FROM hot", "k:string"),
    ("t = SELECT max(probe).at.‸ FROM DataXProcessedInput", "site:string"),
    ("t = SELECT g.‸ FROM hot LATERAL VIEW explode(tags) v AS g", "k:string"),
    ("t = SELECT v.‸ FROM hot LATERAL VIEW posexplode(tags) v AS p, g", "p:int|g"),
    ("t = SELECT window.‸ FROM DataXProcessedInput GROUP BY window(t, '5 minutes')", "start|end"),
    ("t = SELECT * FROM hot h, sites s WHERE s.‸", "site:string|city:string"),
    ("t = SELECT * FROM hot h LEFT JOIN sites s ON h.id = s.‸", "site:string|city:string"),
    ("t = WITH w AS (SELECT 1 AS one) SELECT ‸ FROM w", "+one:int|w|concat_ws|WHERE|-heat"),
    ("t = SELECT id FROM hot WHERE id IN (SELECT ‸ FROM sites", "+city:string|-heat"),
    ("t = SELECT count(*) AS n FROM hot HAVING ‸", "+n:bigint|heat:double"),
    ("t = SELECT , FROM hot\n--DataXQuery--\nu = SELECT * FROM ‸", "+hot|sites|DataXProcessedInput"),
    ("m = CreateMetric(hot, ‸", "+heat:double|-probe"),
    ("t = SELECT id, FROM hot\n--DataXQuery--\nu = SELECT t.‸ FROM t", "id:bigint"),
    ("OUTPUT ‸ TO lake;\nlater = SELECT 1", "+hot|later"),
    ("OUTPUT hot TO ‸", "lake|post"),
]

# The cursor's word, its hover, and its definition.
USQL_PLACES = [
    ("⟦@a⟧ = SELECT Id, Cost FROM @log;\nOUTPUT @‸a TO", "@a (\n    Id int,\n    Cost double?\n)"),
    ("⟦@‸a⟧ = SELECT Id FROM @log;", "@a (\n    Id int\n)"),
    ("@a = SELECT Id FROM @log; ⟦@a⟧ = SELECT Name FROM @names; @a = SELECT * FROM ‸@a;", "@a (\n    Name"),
    ("⟦@a⟧ = SELECT Id, FROM @log;\n@b = SELECT * FROM @‸a;", "@a (\n    Id int\n)"),
    ("IF false THEN ⟦@‸a⟧ = SELECT Id FROM @log\nEND;", "@a (\n    Id int\n)"),
    ("DECLARE ⟦@n⟧ = 1L; @a = SELECT @n‸ AS x FROM @log;", "@n long"),
    ("@a = SELECT ‸n.Id FROM @log JOIN @names AS ⟦n⟧ ON @log.Id == n.Id;", "n (\n    Id int,"),
    (
        "@a = SELECT Id + 1L AS ⟦k⟧ FROM @log; @b = SELECT k FROM @a GROUP BY k; @c = SELECT ‸k FROM @b",
        "k long",
    ),
    ("@a = SELECT v.‸Id FROM @log CROSS JOIN (VALUES (1.5)) AS v(⟦Id⟧);", "Id double"),
    ("@a = SELECT Id * 2.0 AS ⟦t‸wice⟧ FROM @log;", "twice double"),
    (
        "DECLARE FUNCTION ⟦@f⟧() RETURNS @r AS BEGIN @r = SELECT * FROM Recent; END; @a = @‸f();",
        "@f function",
    ),
    ("CREATE VIEW ⟦V⟧ AS SELECT * FROM Recent; @a = SELECT * FROM ‸V;", "V view (\n    Total decimal\n)"),
    ("@a = SELECT Region.Sub‸string(1) AS s FROM @log;", "Substring string\n// takes (int"),
]
DATAX_PLACES = [
    ("⟦Cool⟧ = SELECT id FROM hot;\nOUTPUT co‸ol TO lake;", "Cool (\n    id bigint\n)"),
    ("a = SELECT 1 AS ⟦one⟧ FROM hot; b = SELECT O‸NE FROM a", "one int"),
    ("a = WITH ⟦w⟧ AS (SELECT id FROM hot) SELECT * FROM ‸w", "w (\n    id bigint\n)"),
    ("a = SELECT probe.‸at FROM DataXProcessedInput", "at struct (\n    site string\n)"),
]

USQL_ERRORS = [
    ("@a = SELECT ⟦Regoin⟧ FROM @log;", "did you mean 'Region'"),
    ("@a = SELECT Id FROM @log WHERE ⟦;⟧", "expected an expression"),
    ("@a = SELECT My.F(Id) AS x, l.⟦Nope⟧ FROM @log AS l WHERE My.G(Id);", "no column 'Nope'"),
    ("@a = SELECT My.F(Id) AS x FROM @log; @b = SELECT x.Y + 1 AS y, ⟦z⟧ FROM @a;", "no column 'z'"),
    ("@a = SELECT Region.⟦Lenght⟧ FROM @log;", "did you mean 'Length'"),
    ("@a = SELECT ⟦x⟧.Id FROM @log;", "no column or alias 'x'"),
    ('@a = EXTRACT a ⟦varchar⟧ FROM "/a" USING Extractors.Csv();', "did you mean 'string'"),
]
SOUND_CSHARP = """DECLARE @path = My.Paths.Today();
@a = EXTRACT Id int, p My.Point FROM @path USING new My.Extractor();
@b = SELECT My.F(Id) AS k, SUM(p.X) AS s, AGG<My.Mean>(Id) AS m FROM @a WHERE p.IsOk() GROUP BY My.F(Id);
@c = SELECT k, Name.Normalize() AS n, w FROM @b JOIN @names ON k == Id CROSS APPLY EXPLODE(My.G(s)) AS t(w);
@d = SELECT k FROM @c UNION SELECT Id AS k FROM @log;
OUTPUT @d TO "/out.csv" ORDER BY k USING Outputters.Csv();
"""


def connect(store: Store, *arguments: str, **capabilities: Any) -> Client:
    return Client(options.build / "usql-mpi", store.path, *arguments).start(**capabilities)


def add_flow(store: Store, folder: str = "") -> None:
    event = {"t": "2024-01-02", "probe": {"id": 1, "temp": 2.5, "at": {"site": "a"}}, "tags": [{"k": "x"}]}
    flow = {
        "input": {"path": "events", "format": "json", "timestampColumn": "t"},
        "reference": {"sites": {"path": "sites.csv", "format": "csv"}},
        "sinks": {"lake": {"format": "json", "path": "out.json"}, "post": {"command": ["touch", "started"]}},
    }
    store.write("events/1.json", json.dumps(event) + "\n")
    store.write("sites.csv", "site,city\na,Oslo\n")
    store.write(f"{folder}flow.json", json.dumps(flow))


def snapshot(store: Store) -> Any:
    return store.files(), {path: path.stat().st_mtime_ns for path in [store.path, *store.path.rglob("*")]}


def unmark(marked: str, encoding: str = "utf-16") -> tuple[str, Any]:
    """The text with only its cursor, and the range that was marked."""
    bare = marked.replace(CURSOR, "")
    text = bare.replace("⟦", "").replace("⟧", "")
    ends = {"start": bare.find("⟦"), "end": bare.find("⟧") - 1}
    span = {name: position_of(text, offset, encoding) for name, offset in ends.items()}
    return marked.replace("⟦", "").replace("⟧", ""), span if "⟦" in bare else None


def completion_faults(client: Client, start: str, cases: list[tuple[str, str]]) -> list[str]:
    faults = []
    for text, wanted in cases:
        items = client.ask("completion", start + text)["items"]
        got = [(item["label"], f"{item['label']}:{item.get('detail')}") for item in items]
        names = [name for name in wanted.removeprefix("+").split("|") if name]
        wrong = [name for name in names if any(name.lstrip("-") in item for item in got) == (name[0] == "-")]
        if wrong or (wanted[:1] != "+" and len(got) != len(names)):
            faults.append(f"{text!r}: {wrong}, in {[item[1] for item in got][:12]}")
    return faults


def place_faults(client: Client, start: str, cases: list[tuple[str, str]]) -> list[str]:
    faults = []
    for marked, shown in cases:
        text, span = unmark(start + marked, client.encoding)
        hover, definition = client.ask("hover", text), client.ask("definition", text)
        if not hover or not hover["contents"]["value"].startswith(shown):
            faults.append(f"{marked!r}: hover is {hover}")
        if definition != (span and {"uri": client.uri, "range": span}):
            faults.append(f"{marked!r}: the definition is {definition}, not {span}")
    return faults


def error_faults(
    client: Client, start: str, cases: list[tuple[str, str]], name: str = "script.usql"
) -> list[str]:
    faults = []
    for marked, words in cases:
        text, span = unmark(start + marked, client.encoding)
        found = client.diagnostics(text, name)
        if [(one["range"], one["severity"], words in one["message"]) for one in found] != [(span, 1, True)]:
            faults.append(f"{marked!r}: {found}")
    return faults


@test()
def usql(store: Store) -> None:
    store.write("a.csv", "x,y\n1,b\n")
    store.write("stored.usql", STORED)
    store.run("stored.usql")
    (store.path / "_catalog_/locks").unlink()  # which a job would make again
    before = snapshot(store)
    client = connect(store)
    faults = completion_faults(client, USQL, USQL_COMPLETIONS) + place_faults(client, USQL, USQL_PLACES)
    faults += error_faults(client, USQL, USQL_ERRORS)
    assert not faults, "\n".join(faults)
    assert client.diagnostics(USQL + SOUND_CSHARP) == []
    # The rowsets of that check serve as far as the text is the same, and no further.
    assert not completion_faults(client, USQL + SOUND_CSHARP, [("@r = SELECT @c.‸", "k|n|w")])
    assert not completion_faults(
        client, USQL.replace("Name s", "Nome s"), [("@r = SELECT @names.‸", "Id|Nome")]
    )
    assert client.diagnostics("DROP VIEW Recent; INSERT INTO Shop.Sales.Orders VALUES (2, 3m);") == []
    items = client.ask("completion", USQL + "@r = SELECT ‸ FROM @log CROSS JOIN @names AS n")["items"]
    texts = {item["textEdit"]["newText"] if "textEdit" in item else item["label"] for item in items}
    assert {"@log.Id", "n.Id", "[Order Id]", "Region"} < texts
    with open(f"/proc/{client.process.pid}/maps") as maps:
        assert "hostfxr" not in maps.read()
    client.finish()
    assert snapshot(store) == before


@test()
def datax(store: Store) -> None:
    add_flow(store)
    before = snapshot(store)
    client = connect(store)
    faults = completion_faults(client, DATAX, DATAX_COMPLETIONS) + place_faults(client, DATAX, DATAX_PLACES)
    faults += error_faults(
        client, DATAX, [("a = SELECT ⟦haet⟧ FROM hot; b = SELECT haet + 1 FROM a", "'heat'")]
    )
    assert not faults, "\n".join(faults)
    assert client.diagnostics(DATAX + "OUTPUT hot TO lake, post;") == []
    assert snapshot(store) == before

    store.write("events/2.json", '{"extra": true}\n')
    client.notify("textDocument/didSave", {"textDocument": {"uri": client.uri}})
    assert not completion_faults(client, DATAX, [("t = SELECT ‸ FROM DataXProcessedInput", "+extra:boolean")])
    (store.path / "flow.json").unlink()
    assert ["flow.json" in one["message"] for one in client.diagnostics(DATAX + "OUTPUT hot TO lake;")] == [
        True
    ]
    add_flow(store, "sub/")
    assert client.diagnostics(DATAX, "sub/q.sql") == []
    client.finish()

    flow = str(store.path / "sub/flow.json")
    for arguments, env in [(["--data-root", str(store.path)], {}), ([], {"USQL_DATA_ROOT": str(store.path)})]:
        client = Client(
            options.build / "usql-mpi", store.path / "events", "--flow", flow, *arguments, env=env
        )
        assert client.start().diagnostics(DATAX) == []
        client.finish()


@test("utf-16", "utf-8")
def positions(store: Store, encoding: str) -> None:
    store.path /= "é 𝄞%41"
    store.write("a.csv", "x\n1\n")
    client = connect(store, general={"positionEncodings": sorted({encoding, "utf-16"})})
    assert client.encoding == encoding
    for start in ("\ufeff/* 𝄞é */ ", "\ufeff//\r\n//\r/* 𝄞é */ "):
        start += '@a = EXTRACT * FROM "/a.csv" USING Extractors.Csv(); '
        faults = error_faults(client, start, [('@b = SELECT "😀" AS [ü😀], ⟦größe⟧ FROM @a;', "größe")])
        faults += place_faults(
            client,
            start,
            [('@b = SELECT "😀" AS ⟦[😀]⟧ FROM @a; OUTPUT @b TO "😀" ORDER BY [😀‸]', "😀 string")],
        )
        assert not faults, "\n".join(faults)
    text, span = unmark(start + '@b = SELECT "😀" + a.⟦c‸o⟧ FROM @a AS a', encoding)
    assert [item["textEdit"] for item in client.ask("completion", text)["items"]] == [
        {"range": span, "newText": "col0"}
    ]
    change = {
        "textDocument": {"uri": client.uri, "version": 0},
        "contentChanges": [{"range": span, "text": "col0"}],
    }
    client.notify("textDocument/didChange", change)
    assert client.ask_at("hover", text.index(CURSOR))["contents"]["value"].startswith("col0 ")
    client.finish()


@test()
def protocol(store: Store) -> None:
    params: Any
    client = Client(options.build / "usql-mpi", store.path)
    assert client.request("textDocument/hover", {})["error"]["code"] == -32002
    client.start(textDocument={"hover": {"contentFormat": ["markdown"]}})
    assert client.request("initialize", {})["error"]["code"] == -32600
    assert client.request("$/nothing")["error"]["code"] == -32601
    for body, code in [
        (b"{", -32700),
        (b"", -32700),
        (b"[" * 9999, -32700),
        (b"[]", -32600),
        (b'{"id":{}}', -32600),
    ]:
        client.send_body(body)
        answer = client.response()
        assert (answer["id"], answer["error"]["code"]) == (None, code)
    client.send_bytes(b"junk\0\r\n\r\nContent-Length: -1\r\n\r\nContent-Length: x\r\n\r\n{}")
    client.edit('DECLARE @a = "\ud800\0"; DECLARE @b = 1;')
    for method in ("didOpen", "didChange", "didSave", "nothing"):
        for params in (
            None,
            [],
            {"textDocument": 1},
            {"textDocument": {"uri": client.uri}, "contentChanges": [1]},
        ):
            client.notify(f"textDocument/{method}", params)
    for position in (None, {"line": -1, "character": 0}, {"line": "0", "character": 0}):
        params = {"textDocument": {"uri": client.uri}, "position": position}
        assert client.request("textDocument/completion", params)["error"]["code"] == -32602
    assert client.ask_at("hover", client.text.index("@b"))["contents"] == {
        "kind": "markdown",
        "value": "```\n@b int\n```",
    }
    far = {"textDocument": {"uri": client.uri}, "position": {"line": 1 << 40, "character": 1 << 40}}
    assert "SELECT" in [
        item["label"] for item in client.request("textDocument/completion", far)["result"]["items"]
    ]
    assert len(client.diagnostics("@")) == 1
    client.notify("textDocument/didClose", {"textDocument": {"uri": client.uri}})
    assert client.ask_at("hover", 0) is None and client.published["diagnostics"] == []
    assert client.request("shutdown")["result"] is None
    assert client.request("textDocument/hover", far)["error"]["code"] == -32600
    client.notify("exit")
    assert client.process.wait(60) == 0
    assert "shutdown" in store.run("--lsp", status=1).error()
    assert "takes no script" in store.run("--lsp", "a.usql", status=2).error()


@test()
def several_documents(store: Store) -> None:
    """Requests come at all moments of a long script's check, which they may cut short."""
    client = connect(store)
    unsaved = {"uri": "untitled:Untitled-1", "version": 1, "languageId": "usql", "text": USQL + "@names."}
    client.notify("textDocument/didOpen", {"textDocument": unsaved})
    long = USQL + "@log = SELECT * FROM @log WHERE Id > 1;\n" * 2000
    for pause in range(20, 40, 4):
        client.edit(f"{long}@r = SELECT Nope{pause} FROM @log;")
        time.sleep(pause / 1000)
        assert client.ask_at("completion", client.text.index("Nope"))["items"][0]["label"] == "Id"
    version = client.count - 1
    while client.published["version"] != version:
        client.receive()
    assert [one["message"] for one in client.published["diagnostics"]] == ["no column 'Nope36' in @log"]
    client.uri, client.text = str(unsaved["uri"]), str(unsaved["text"])
    items = client.ask_at("completion", len(client.text))["items"]
    assert [item["label"] for item in items] == ["Id", "Name"]
    client.finish()


@test()
def every_prefix(store: Store) -> None:
    shutil.copytree(HERE.parents[1] / "docs/examples", store.path, dirs_exist_ok=True)
    for script in sorted([*store.path.glob("*/*.usql"), *store.path.glob("*/*.sql")]):
        client = Client(options.build / "usql-mpi", script.parent).start()
        text = script.read_text("utf-8")
        for end in range(len(text) + 1):
            client.edit(text[:end])
            client.ask_at("completion" if text[end - 1] in ".@(" else "hover", end)
        assert client.diagnostics(text) == [], script.name
        client.finish()


@test()
def neovim(store: Store) -> None:
    if not shutil.which("nvim"):
        raise Skip("Neovim is not installed")
    manual = (HERE.parents[1] / "docs/editors.md").read_text("utf-8")
    setup = manual.split("```lua\n")[1].split("```")[0]
    store.write("init.lua", setup.replace('"usql-mpi", "--lsp"', f'"{options.build}/usql-mpi", "--lsp"'))
    store.write(
        "script.usql",
        USQL + '@r = SELECT "😀" AS s, Regoin FROM @log;\n@s = SELECT "😀" + l.Id FROM @log AS l;\n',
    )
    command = ["nvim", "--headless", "-n", "-i", "NONE", "-u", "init.lua", "script.usql"]
    folders = {f"XDG_{name}_HOME": str(store.path) for name in ("CACHE", "CONFIG", "DATA", "STATE")}
    result = execute([*command, "-c", f"luafile {HERE / 'neovim.lua'}", "-c", "cquit"], store.path, folders)
    assert result.status == 0, result.stderr
    seen = json.loads(store.read("seen.json"))
    assert seen["completions"] == LOG.split("|")
    assert seen["underlined"] == "Regoin" and "did you mean 'Region'" in seen["message"]
