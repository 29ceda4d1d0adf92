"""Ferry's speed over the stock runtime's as bars, on a scale that doubles."""

from __future__ import annotations

import math

from matplotlib import rc_context
from matplotlib.figure import Figure

from samples import Samples, title

# Text stays text, and the same samples give the same file.
STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "ferry",
    "font.size": 9,
    "font.sans-serif": "DejaVu Sans",
}


def draw(samples: Samples, path: str) -> None:
    with rc_context(STYLE):
        _figure(samples).savefig(path, format="svg", metadata={"Date": None, "Creator": None})


def _figure(samples: Samples) -> Figure:
    builds, workloads = samples.builds, samples.workloads
    inches = 0.9 + len(workloads) * (0.08 + 0.15 * len(builds))
    figure = Figure(figsize=(6.7, inches), layout="constrained")
    axes = figure.subplots()

    # A bar's length is the ratio's logarithm, so that it starts at 1 and may point either way.
    powers = [-1.0, 3.0]
    height = 0.8 / max(1, len(builds))
    for index, build in enumerate(builds):
        for row, name in enumerate(workloads):
            if not (ratio := samples.speedup(build, name)):
                continue
            powers.append(math.log2(ratio))
            place = row - 0.4 + (index + 0.5) * height
            style = {"color": f"C{index}", "label": title(build), "gid": f"bar-{build}-{name}"}
            axes.bar_label(
                axes.barh(place, powers[-1], height, **style), [f"{ratio:.1f}"], padding=3
            )

    ticks = range(math.floor(min(powers)), math.ceil(max(powers) + 0.3) + 1)
    axes.set_xticks(ticks, [f"{2**power:g}×" for power in ticks])
    axes.set_yticks(range(len(workloads)), workloads)
    axes.set(xlim=(ticks[0], ticks[-1]), ylim=(len(workloads), -1), axisbelow=True)
    axes.axvline(0, color="0.3", linewidth=1)
    axes.grid(axis="x", color="0.88")
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)

    bar_of = {bars.get_label(): bars for bars in axes.containers}
    axes.legend(bar_of.values(), bar_of.keys(), loc="best")
    device = samples.device.partition(",")[0]
    figure.suptitle(f"Speed on Ferry over the stock runtime, same binary, {device}", weight="bold")
    return figure
