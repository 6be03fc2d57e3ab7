"""The chart of BLEU over time. It holds scores only, so every server may see it."""

import io
from datetime import datetime
from zoneinfo import ZoneInfo

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from khichdi.worker.store.tables import Decision, Run

_SERIES = {"corrections": ("Held-out corrections", "#c8570f"), "general": ("General chat", "#23706b")}


def draw_chart(runs: list[Run], timezone: ZoneInfo) -> bytes | None:
    """A line for the model that served after each run, and a cross for each refused candidate."""
    if not (scored := [run for run in runs if run.scores]):
        return None
    figure = Figure(figsize=(7, 3.2), dpi=140, layout="constrained")
    axes = figure.subplots()
    for name, (label, colour) in _SERIES.items():
        points = [(place, run, run.scores[name]) for place, run in enumerate(scored, 1) if name in run.scores]
        if not points:
            continue
        served = [(points[0][0] - 1, points[0][2]["before"]["bleu"])]
        for place, run, scores in points:
            served.append((place, scores["after" if run.decision is Decision.PROMOTED else "before"]["bleu"]))
            if run.decision is not Decision.PROMOTED:
                axes.plot(place, scores["after"]["bleu"], "x", color=colour)
        axes.plot(*zip(*served, strict=True), "o-", color=colour, label=label, markersize=4)
    days = ["before", *(f"{datetime.fromtimestamp(run.started_at, timezone):%d %b}\nrun {run.id}" for run in scored)]
    axes.xaxis.set_major_locator(MaxNLocator(8, integer=True))
    axes.xaxis.set_major_formatter(lambda place, _: days[int(place)] if 0 <= place < len(days) else "")
    axes.set_title("BLEU of the serving model (× a candidate that does not serve)", loc="left", fontsize=10)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", alpha=0.25)
    axes.legend(frameon=False)
    figure.savefig(image := io.BytesIO(), format="png")
    return image.getvalue()
