"""A sweep's outcomes as a Markdown table and as a plot."""

from collections import defaultdict
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from khichdi.model.experiments.design import Sweep, Trial
from khichdi.model.experiments.running import Outcome

_HEADINGS = {"bleu": "BLEU", "chrf": "chrF", "ter": "TER", "loss": "Loss", "accuracy": "Accuracy", "seconds": "Seconds"}


def table(sweep: Sweep, outcomes: list[Outcome]) -> str:
    """Each trial after its last epoch. Its seconds are those of all its epochs."""
    elsewhere = [name for name in outcomes[0].epochs[-1] if name.startswith("bleu on")]
    elsewhere = sorted(elsewhere) if len(elsewhere) > 1 else []
    rows = [[*sweep.vary, *_HEADINGS.values(), *(name.replace("bleu", "BLEU") for name in elsewhere), "Model"]]
    rows.append(["---"] * len(rows[0]))
    for trial, model, epochs in outcomes:
        last = epochs[-1] | {"seconds": sum(epoch["seconds"] for epoch in epochs)}
        figures = (f"{last[name]:.2f}" if name in last else "" for name in [*_HEADINGS, *elsewhere])
        rows.append([*(_setting(trial, name) for name in sweep.vary), *figures, f"`{model.parent.name}/{model.name}`"])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def plot(sweep: Sweep, outcomes: list[Outcome], path: Path) -> None:
    *named, across = [*sweep.vary, "epoch"] if sweep.by_epoch else sweep.vary
    lines = defaultdict(list)
    for trial, _, epochs in outcomes:
        label = ", ".join(_setting(trial, name) for name in named)
        for epoch in epochs if sweep.by_epoch else epochs[-1:]:
            place = epoch["epoch"] if sweep.by_epoch else getattr(trial, across)
            lines[label].append((place if isinstance(place, int | float) else _setting(trial, across), epoch))

    figure = Figure(figsize=(max(5.5, 2.7 * len(sweep.plot)), 3.2), dpi=110, layout="constrained")
    figure.suptitle(sweep.title)
    for axes, measure in zip(figure.subplots(1, len(sweep.plot), squeeze=False)[0], sweep.plot, strict=True):
        for label, points in lines.items():
            axes.plot([place for place, _ in points], [epoch[measure] for _, epoch in points], "o-", label=label)
        axes.set(xlabel=across.replace("_", " "), ylabel=_HEADINGS[measure] + " an epoch" * (measure == "seconds"))
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(axis="y", alpha=0.25)
        if sweep.by_epoch:
            axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    if named:
        figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False)
    figure.savefig(path)


def _setting(trial: Trial, name: str) -> str:
    return "→".join(trial.direction) if name == "direction" else str(getattr(trial, name))
