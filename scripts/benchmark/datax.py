"""Times flows over nested JSON: beside DuckDB, which infers its schema too, and beside the same U-SQL."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from .engines import Command, DuckDb, UsqlMpi, output_of, write_script
from .job import Job
from .results import Rows
from .tables import Form, Table, Type, one_of, sometimes_null, words
from .timing import Checking, time_job

MOMENT = "TIMESTAMP '2025-01-01' + to_milliseconds(draw(i, 100, 2_592_000_000))"
DEVICE = f"""{{
    'id': 1 + draw(i, 101, 50000),
    'kind': {one_of(102, "thermostat|lock|camera|meter|lamp|valve")},
    'firmware': printf('%d.%d.%d', draw(i, 103, 4), draw(i, 104, 20), draw(i, 105, 100)),
    'site': {{'region': {one_of(106, "north|south|east|west|coast")}, 'floor': draw(i, 107, 40)}}}}"""
STATE = f"""{{
    'temperature': cents(draw(i, 108, 6000) - 1000),
    'humidity': {sometimes_null(109, 10, "draw(i, 110, 100)")},
    'online': draw(i, 111, 10) > 0}}"""
READINGS = """list_transform(range(draw(i, 112, 5)), lambda n: {
    'sensor': 'sensor-' || draw(i + n, 113, 20), 'value': cents(draw(i + n, 114, 100000))})"""

# Nothing reads a nested column by the type that it has here.
TELEMETRY = Table(
    "telemetry",
    3_200_000,
    [
        ("id", Type.LONG, "i"),
        ("sent", Type.STRING, f"strftime({MOMENT}, '%Y-%m-%dT%H:%M:%S.%gZ')"),
        ("device", Type.STRING, DEVICE),
        ("state", Type.STRING, STATE),
        ("readings", Type.STRING, READINGS),
        ("note", Type.STRING, words(115, 2, 5)),
    ],
    form=Form.JSON,
    order="",
)
INFERRED = f"read_json('{TELEMETRY.file}')"


@dataclass(frozen=True)
class Flow:
    name: str
    about: str
    datax: str  # it must assign Result
    sql: str
    columns: str = ""  # of an EXTRACT that gives @events, if there is U-SQL
    usql: str = ""
    timestamp_column: str = ""

    def job(self) -> Job:
        return Job(self.name, self.about, [TELEMETRY], self.usql, self.sql, "", output_form=Form.PARQUET)


FLOWS = [
    Flow(
        "flow-chain",
        "chained tables, times, and groups by nested fields",
        """
        Online = SELECT * FROM DataXProcessedInput WHERE state.online;
        Hourly = SELECT device.site.region, device.kind, hour(sent) AS h, state.temperature FROM Online;
        Result = SELECT region, kind, h, count(*) AS n, avg(temperature) AS mean
                 FROM Hourly GROUP BY region, kind, h;""",
        f"""SELECT device.site.region, device.kind, hour(sent::TIMESTAMP) AS h, count(*) AS n,
                   avg(state.temperature) AS mean
            FROM {INFERRED} WHERE state.online GROUP BY ALL""",
        timestamp_column="sent",
    ),
    Flow(
        "flow-explode",
        "groups the items of an array of structs",
        """
        Items = SELECT device.kind, r.sensor, r.value
                FROM DataXProcessedInput LATERAL VIEW explode(readings) t AS r;
        Result = SELECT kind, sensor, count(*) AS n, max(value) AS top FROM Items GROUP BY kind, sensor;""",
        f"""SELECT kind, r.sensor, count(*) AS n, max(r.value) AS top
            FROM (SELECT device.kind, unnest(readings) AS r FROM {INFERRED}) GROUP BY ALL""",
    ),
    Flow(
        "flow-filter",
        "keeps a few rows, by nested fields",
        """
        Result = SELECT id, device.id AS unit, state.temperature, note FROM DataXProcessedInput
                 WHERE state.temperature > 45 AND device.kind = 'meter';""",
        f"""SELECT id, device.id AS unit, state.temperature, note FROM {INFERRED}
            WHERE state.temperature > 45 AND device.kind = 'meter'""",
        "id long?, [device.id] long?, [device.kind] string, [state.temperature] double?, note string",
        """@result = SELECT id, [device.id] AS unit, [state.temperature] AS temperature, note FROM @events
                     WHERE [state.temperature] > 45 AND [device.kind] == "meter";""",
    ),
    Flow(
        "flow-group",
        "totals for each of 50,000 devices",
        """
        Result = SELECT device.id, count(*) AS n, sum(state.humidity) AS wet, max(state.temperature) AS top
                 FROM DataXProcessedInput GROUP BY device.id;""",
        f"""SELECT device.id, count(*) AS n, sum(state.humidity)::BIGINT AS wet, max(state.temperature) AS top
            FROM {INFERRED} GROUP BY ALL""",
        "[device.id] long?, [state.humidity] long?, [state.temperature] double?",
        """@result = SELECT [device.id] AS id, COUNT(*) AS n, SUM([state.humidity]) AS wet,
                            MAX([state.temperature]) AS top
                     FROM @events GROUP BY [device.id];""",
    ),
]


def flow_command(flow: Flow, ours: UsqlMpi, folder: Path) -> Command:
    times = {"timestampColumn": flow.timestamp_column} if flow.timestamp_column else {}
    settings = {
        "input": {"path": TELEMETRY.file, "format": "json", **times},
        "sinks": {"result": {"format": "parquet", "path": output_of(flow.job())}},
    }
    file = write_script(folder / f"{flow.name}.json", [json.dumps(settings)])
    parts = ["--DataXQuery--", flow.datax, "OUTPUT Result TO result;"]
    return ours.command(["--flow", file, write_script(folder / f"{flow.name}.datax", parts)], folder)


def usql_command(flow: Flow, ours: UsqlMpi, folder: Path) -> Command:
    extract = f'@events = EXTRACT {flow.columns} FROM "/{TELEMETRY.file}" USING Extractors.Json();'
    output = f'OUTPUT @result TO "/{output_of(flow.job())}" USING Outputters.Parquet();'
    script = write_script(folder / f"{flow.name}.usql", [extract, flow.usql, output])
    return replace(ours.command([script], folder), setting="U-SQL")


def compare(flows: Sequence[Flow], ours: UsqlMpi, folder: Path, repeats: int, check: Checking) -> Rows:
    rows = [["datax job", "GB", "flow", "duckdb", "speed", "U-SQL", "flow, of U-SQL's time"]]
    for flow in flows:
        commands = [flow_command(flow, ours, folder), *DuckDb(ours.ranks).commands(flow.job(), folder)]
        if flow.usql:
            commands.append(usql_command(flow, ours, folder))
        own, peer, *usql = (t.seconds for t in time_job(flow.job(), commands, folder, repeats, check))
        size = (folder / TELEMETRY.file).stat().st_size
        both = [f"{usql[0]:.2f}", f"{own / usql[0]:.0%}"] if usql else ["-", "-"]
        rows.append(
            [flow.name, f"{size / 1e9:.2f}", f"{own:.2f}", f"{peer:.2f}", f"{peer / own:.2f}x", *both]
        )
    return rows
