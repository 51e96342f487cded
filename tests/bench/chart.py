"""Draw the first table of a page as bars: chart.py docs/performance.md > docs/performance.svg."""

import re
import sys
from pathlib import Path

ROW = re.compile(r"\| (\w+) \| ([\d.]+) s.*\| ([\w.-]+) ([\d.]+) s.*\| ([\d.]+x) \|")
LEFT, WIDTH, PITCH, BAR = 100, 460, 34, 12
STYLE = """text { font: 12px sans-serif; fill: #222 } .limpa { fill: #1769aa } .peer { fill: #aaa }
@media (prefers-color-scheme: dark) { text { fill: #ddd } .limpa { fill: #5ab } .peer { fill: #666 } }"""


def first_table(page: str) -> list[tuple[str, ...]]:
    table = next(block for block in page.split("\n\n") if ROW.search(block))
    return ROW.findall(table)


def bar(kind: str, top: int, length: float, label: str) -> str:
    return (
        f'<rect class="{kind}" x="{LEFT}" y="{top}" width="{length:.0f}" height="{BAR}"/>'
        f'<text x="{LEFT + length + 6:.0f}" y="{top + BAR - 2}">{label}</text>'
    )


def chart(rows: list[tuple[str, ...]]) -> str:
    scale = WIDTH / max(float(row[3]) for row in rows)
    size = f'width="{LEFT + WIDTH + 170}" height="{PITCH * len(rows)}"'
    lines = [f'<svg xmlns="http://www.w3.org/2000/svg" {size}>', f"<style>{STYLE}</style>"]
    for place, (job, ours, peer, theirs, lead) in enumerate(rows):
        top = place * PITCH + 2
        lines.append(f'<text x="{LEFT - 8}" y="{top + BAR + 4}" text-anchor="end">{job}</text>')
        lines.append(bar("limpa", top, float(ours) * scale, f"Limpa, {lead} as fast"))
        lines.append(bar("peer", top + BAR + 1, float(theirs) * scale, f"{peer}, {theirs} s"))
    return "\n".join([*lines, "</svg>"])


if __name__ == "__main__":
    print(chart(first_table(Path(sys.argv[1]).read_text())))
