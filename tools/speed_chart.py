"""Draws docs/speed.svg from the tables of docs/performance.md that have a column of speeds."""

import re
from pathlib import Path
from statistics import geometric_mean

import matplotlib.pyplot as plt

DOCS = Path(__file__).resolve().parent.parent / "docs"
TICKS = [0.5, 1, 2, 4, 8, 16]


def read_speeds(page: str) -> dict[str, list[float]]:
    """The speeds under each heading."""
    speeds: dict[str, list[float]] = {}
    for heading, text in re.findall(r"^#+ ([^\n]*)\n(.*?)(?=^#|\Z)", page, re.M | re.S):
        for table in re.findall(r"(?:^\|.*\n)+", text, re.M):
            header, _, *rows = [re.split(r" *\| *", line) for line in table.splitlines()]
            if "Speed" in header:
                measured = [row for row in rows if row[1] != "geometric mean"]
                column = header.index("Speed")
                speeds.setdefault(heading, []).extend(float(row[column]) for row in measured)
    return speeds


def main() -> None:
    speeds = read_speeds((DOCS / "performance.md").read_text())
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "fervor"})
    figure, axes = plt.subplots(figsize=(8, 3.6), layout="constrained")
    axes.axvline(1, color="grey", linewidth=1)
    for place, each in enumerate(speeds.values()):
        colours = ["tab:blue" if speed >= 1 else "tab:red" for speed in each]
        axes.scatter(each, [place] * len(each), color=colours, alpha=0.6)
        axes.scatter(geometric_mean(each), place, color="black", marker="|", s=250)
    axes.set_xscale("log")
    axes.minorticks_off()
    axes.set_xticks(TICKS, [f"{tick:g}" for tick in TICKS])
    axes.set_yticks(range(len(speeds)), list(speeds))
    axes.invert_yaxis()
    axes.set_xlabel("Speed over the best peer: a dot for each workload, a bar for their mean")
    figure.savefig(DOCS / "speed.svg", metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
