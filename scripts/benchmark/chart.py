"""Draws every ratio to the faster peer as SVG: a line for each group, and a dot for each job."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from html import escape
from math import log

from .results import Result, mean

WIDTH, LEFT, RIGHT, TOP, LINE = 860, 150, 30, 64, 58
TICKS = [0.5, 1, 2, 3, 5, 10, 20]
LANES = 5  # dots take turns among these, so that close ones stay apart


def place(ratio: float) -> float:
    share = log(ratio / TICKS[0]) / log(TICKS[-1] / TICKS[0])
    return round(LEFT + min(max(share, 0), 1) * (WIDTH - LEFT - RIGHT), 1)


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x}" y="{y}" {style}>{escape(words)}</text>'


def draw_axis(bottom: int) -> Iterator[str]:
    for tick in TICKS:
        colour = "#555" if tick == 1 else "#ddd"
        yield f'<path d="M{place(tick)} {TOP}V{bottom}" stroke="{colour}"/>'
        yield text(place(tick), bottom + 18, f"{tick:g}x", 'text-anchor="middle"')


def draw_group(name: str, leads: Sequence[tuple[float, str]], middle: int) -> Iterator[str]:
    centre = mean([lead for lead, _ in leads]) or 1
    yield text(12, middle - 2, name, 'font-weight="bold"')
    yield text(12, middle + 14, f"{centre:.1f}x over {len(leads)} jobs", 'fill="#555"')
    for index, (lead, job) in enumerate(sorted(leads)):
        y = middle + (index % LANES - LANES // 2) * 7
        colour = "#1f6fb2" if lead >= 1 else "#c0392b"
        yield f'<circle cx="{place(lead)}" cy="{y}" r="3.5" fill="{colour}" fill-opacity="0.75">'
        yield f"<title>{escape(job)}: {lead:.2f}x</title></circle>"
    yield f'<path d="M{place(centre)} {middle - 22}v44" stroke="#e08a00" stroke-width="3"/>'


def draw(results: Sequence[Result]) -> str:
    groups: dict[str, list[tuple[float, str]]] = {}
    for result in results:
        if result.lead:
            groups.setdefault(result.group, []).append((result.lead, result.job))
    bottom = TOP + LINE * len(groups)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{bottom + 30}" '
        'font-family="sans-serif" font-size="13">',
        '<rect width="100%" height="100%" fill="white"/>',
        text(12, 24, "Speed of usql-mpi against the faster of DuckDB and Polars", 'font-size="16"'),
        text(12, 44, "A dot is a job, and a bar the geometric mean. Further right is faster.", 'fill="#555"'),
        *draw_axis(bottom),
    ]
    for index, (name, leads) in enumerate(groups.items()):
        parts += draw_group(name, leads, TOP + LINE * index + LINE // 2)
    return "\n".join([*parts, "</svg>\n"])
