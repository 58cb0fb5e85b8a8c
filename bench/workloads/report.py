"""Results as Markdown and as a chart."""

import math
import re
from xml.sax.saxutils import escape

from .harness import Row

HEADER = (
    "| Workload | Data | lakekit | Best peer | Ratio | Target | Note |\n| --- | --- | --: | --- | --: | --: | --- |"
)


def met(row: Row) -> bool:
    return round(row.ratio, 2) >= round(row.target, 2)


def markdown(row: Row) -> str:
    note = "; ".join(part for part in ("" if met(row) else "**missed**", row.note) if part)
    cells = [
        row.workload,
        row.data,
        row.ours,
        f"{row.peer} {row.theirs}",
        f"{row.ratio:.2f}",
        f"{row.target:.2f}" if row.target else "",
        note,
    ]
    return f"| {' | '.join(cells)} |"


def chart(rows: list[Row]) -> str:
    """A bar for each ratio on a logarithmic axis, with a tick at its target."""
    origin, top, step, per_doubling = 440, 44, 18, 62
    bottom = top + step * len(rows)

    def position(ratio: float) -> float:
        return round(origin + per_doubling * math.log2(min(max(ratio, 0.5), 64)), 1)

    shapes = [
        f'<rect width="880" height="{bottom + 12}" fill="white"/>',
        '<text x="8" y="16">Times better than the best peer. A black tick is the target; orange misses it.</text>',
    ]
    for ratio in (1, 2, 4, 8, 16, 32, 64):
        shapes.append(f'<path d="M{position(ratio)} {top}V{bottom}" stroke="#ddd"/>')
        shapes.append(f'<text x="{position(ratio)}" y="{top - 6}" text-anchor="middle">{ratio}x</text>')
    for index, row in enumerate(rows):
        y, end = top + step * index, position(row.ratio)
        label = re.sub("[*`]", "", ": ".join(filter(None, [row.workload, row.data])))
        colour = "#2b7bba" if met(row) else "#e08214"
        shapes += [
            f'<text x="8" y="{y + 13}">{escape(label)}</text>',
            f'<path d="M{origin} {y + 9}H{end}" stroke="{colour}" stroke-width="12"/>',
            f'<path d="M{position(row.target)} {y + 1}v{16 if row.target else 0}" stroke="black" stroke-width="2"/>',
            f'<text x="{max(end, position(row.target), origin) + 6}" y="{y + 13}">{row.ratio:.2f}</text>',
        ]
    font = 'font-family="sans-serif" font-size="12"'
    frame = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 880 {bottom + 12}" {font}>'
    return "\n".join([frame, *shapes, "</svg>\n"])
