"""User C#, each job beside the same work done natively. The two must give the same rows."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from .engines import UsqlMpi, output_of
from .job import Job
from .tables import LINEITEM
from .timing import time_once
from .tools import BenchError

CODE_BEHIND = """using System.Collections.Generic;
using Microsoft.Analytics.Interfaces;

public static class Words
{
    public static string Shout(string text) => text.Substring(0, text.IndexOf(' ')).ToUpper();
}

public class Charge : IProcessor
{
    public override IRow Process(IRow input, IUpdatableRow output)
    {
        output.Set("charge", (long)(input.Get<double>("price") * (1 - input.Get<double>("discount"))));
        return output.AsReadOnly();
    }
}

public class Drops : IReducer
{
    public override IEnumerable<IRow> Reduce(IRowset input, IUpdatableRow output)
    {
        int drops = 0, last = 0;
        foreach (IRow row in input.Rows)
        {
            int quantity = row.Get<int>("quantity");
            if (quantity < last) drops++;
            last = quantity;
        }
        output.Set("drops", drops);
        yield return output.AsReadOnly();
    }
}
"""
HEADINGS = ["csharp job", "C#", "native", "C# / native", "rows a second on each rank"]


@dataclass(frozen=True)
class Pair:
    """Each script assigns @rows, which `summary` reads."""

    name: str
    about: str
    csharp: str
    native: str
    summary: str

    def jobs(self) -> list[Job]:
        return [
            Job(
                name, self.about, [LINEITEM], f"@rows = {usql};\n@result = {self.summary};", sql="", polars=""
            )
            for name, usql in [(self.name, self.csharp), (f"{self.name}-native", self.native)]
        ]


PAIRS = [
    Pair(
        "cs-function",
        "a string function in code-behind",
        "SELECT Words.Shout(comment) AS word FROM @lineitem",
        "SELECT comment.Substring(0, comment.IndexOf(' ')).ToUpper() AS word FROM @lineitem",
        "SELECT word, COUNT(*) AS n FROM @rows GROUP BY word",
    ),
    Pair(
        "cs-processor",
        "PROCESS, with a column passed through",
        """PROCESS @lineitem PRODUCE shipmode, charge long READONLY shipmode REQUIRED price, discount
            USING new Charge()""",
        "SELECT shipmode, (long) (price * (1 - discount)) AS charge FROM @lineitem",
        "SELECT shipmode, SUM(charge) AS total FROM @rows GROUP BY shipmode",
    ),
    Pair(
        "cs-reducer",
        "REDUCE over small sorted groups",
        """REDUCE @lineitem PRESORT linenumber ON orderkey PRODUCE drops int REQUIRED quantity
            USING new Drops()""",
        """SELECT orderkey, SUM(quantity < last ? 1 : 0) AS drops
            FROM (SELECT orderkey, quantity,
                         LAG(quantity) OVER (PARTITION BY orderkey ORDER BY linenumber) AS last
                  FROM @lineitem) AS l
            GROUP BY orderkey""",
        "SELECT drops, COUNT(*) AS n FROM @rows GROUP BY drops",
    ),
]


def can_run(ours: UsqlMpi) -> bool:
    folders = [ours.program.parent, ours.program.parent.parent]
    return any((folder / "lib/usql-mpi/Usql.Runtime.dll").exists() for folder in folders)


def time_pair(pair: Pair, ours: UsqlMpi, folder: Path, repeats: int, scale: float) -> list[str]:
    """A row for HEADINGS. The first run compiles the C#, and is not counted."""
    (folder / f"{pair.name}.usql.cs").write_text(CODE_BEHIND)
    best, results = [], []
    for job in pair.jobs():
        [command] = ours.commands(job, folder)
        best.append(min([time_once(job, command, folder).seconds for _ in range(1 + repeats)][1:]))
        results.append(sorted((folder / output_of(job)).read_bytes().splitlines()))
    if results[0] != results[1]:
        raise BenchError(f"{pair.name} gives other rows than {pair.name}-native")
    rate = LINEITEM.rows * scale / best[0] / ours.ranks
    times = [f"{seconds:.2f} s" for seconds in best]
    return [pair.name, *times, f"{best[0] / best[1]:.2f}x", f"{rate / 1e6:.1f} million"]
