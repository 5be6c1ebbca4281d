"""Draw docs/images/recall.png from the recall table in docs/figures.md."""

import re
from collections import defaultdict
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

DOCS = Path(__file__).resolve().parents[1] / "docs"
COLOURS = {"LongMemory": "#2563eb", "mem0": "#f59e0b", "Recipe": "#94a3b8"}
ROW = re.compile(rf"^\| (\S+) \| ({'|'.join(COLOURS)}) \| ([\d.]+) \|", re.MULTILINE)

at_ten: dict[str, dict[str, float]] = defaultdict(dict)
for name, system, share in ROW.findall((DOCS / "figures.md").read_text()):
    at_ten[name][system] = float(share)

figure = Figure(figsize=(8, 3.2), layout="constrained")
axes = figure.subplots()
places = np.arange(len(at_ten))
for offset, (system, colour) in enumerate(COLOURS.items(), start=-1):
    shares = [systems[system] for systems in at_ten.values()]
    bars = axes.bar(places + 0.27 * offset, shares, 0.25, color=colour, label=system)
    axes.bar_label(bars, fmt="%.0f")
axes.set_xticks(places, list(at_ten))
axes.set(ylim=(0, 100), ylabel="Evidence in the top 10, %")
axes.spines[["top", "right"]].set_visible(False)
figure.legend(loc="outside upper center", ncols=len(COLOURS), frameon=False)
figure.savefig(DOCS / "images/recall.png", dpi=110)
