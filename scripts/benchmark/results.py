"""What was measured against the peers. The data folder keeps the latest result of each job."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import geometric_mean

from .engines import DuckDb, UsqlMpi
from .timing import Timing

Rows = Sequence[Sequence[str]]


@dataclass(frozen=True)
class Result:
    job: str
    group: str
    input_size: int
    best: Sequence[Timing]  # one for each engine, all from one run of the benchmark

    def of(self, engine: str) -> Timing | None:
        return next((timing for timing in self.best if timing.engine == engine), None)

    @property
    def lead(self) -> float | None:
        """How many times as fast as the faster peer."""
        ours, peers = self.of(UsqlMpi.name), [t for t in self.best if t.engine != UsqlMpi.name]
        return min(peers).seconds / ours.seconds if ours and peers else None

    @property
    def memory_share(self) -> float | None:
        ours, peer = self.of(UsqlMpi.name), self.of(DuckDb.name)
        return ours.peak / peer.peak if ours and peer else None


def load(folder: Path) -> dict[str, Result]:
    path = folder / "results.json"
    saved = json.loads(path.read_text()) if path.exists() else []
    return {r["job"]: Result(**{**r, "best": [Timing(**timing) for timing in r["best"]]}) for r in saved}


def save(folder: Path, result: Result) -> None:
    results = {**load(folder), result.job: result}
    (folder / "results.json").write_text(json.dumps([asdict(r) for r in results.values()], indent=1))


def mean(ratios: Sequence[float | None]) -> float | None:
    known = [ratio for ratio in ratios if ratio]
    return geometric_mean(known) if known else None


def times(ratio: float | None) -> str:
    return f"{ratio:.2f}x" if ratio else "-"


def change(result: Result, first: Result | None) -> float | None:
    return result.lead / first.lead if result.lead and first and first.lead else None


def table(results: Sequence[Result], first: Mapping[str, Result]) -> Rows:
    """The results are of one group and the same engines. `first` has those of the other data set, if any."""
    engines = [timing.engine for timing in results[0].best]
    rows = [
        [f"{results[0].group} job", "GB", *engines, "speed", "MB", "of DuckDB's", "speed, of the first set's"]
    ]
    changes = [change(result, first.get(result.job)) for result in results]
    for result, changed in zip(results, changes):
        ours = result.of(UsqlMpi.name)
        seconds = [f"{timing.seconds:.2f}" for timing in result.best]
        ratios = [times(result.lead), f"{ours.peak >> 20}" if ours else "-", times(result.memory_share)]
        rows.append([result.job, f"{result.input_size / 1e9:.2f}", *seconds, *ratios, times(changed)])
    lead, memory_share = mean([r.lead for r in results]), mean([r.memory_share for r in results])
    means = [times(lead), "", times(memory_share), times(mean(changes))]
    rows.append(["geometric mean", "", *("" for _ in engines), *means])
    return rows if first else [row[:-1] for row in rows]


def print_table(rows: Rows) -> None:
    """Prints Markdown, to paste into the docs."""
    widths = [max(map(len, column)) for column in zip(*rows)]
    print()
    for row in [rows[0], ["-" * width for width in widths], *rows[1:]]:
        print("| " + " | ".join(cell.ljust(width) for cell, width in zip(row, widths)) + " |", flush=True)
