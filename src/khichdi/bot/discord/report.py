"""A retraining run as a message for one server, which sees only its own words."""

import io
from collections import Counter
from typing import Any

import discord

from khichdi.bot.discord.rendering import plain, shortened
from khichdi.model.abuse import mask_swearing
from khichdi.worker.store import Store
from khichdi.worker.store.tables import Decision, Finding, FindingKind, Run

_TITLES = {
    Decision.PROMOTED: "The model was updated",
    Decision.REFUSED: "The model stays as it was",
    Decision.FAILED: "Retraining failed, and the model stays as it was",
    Decision.ROLLED_BACK: "The last update was rolled back",
}
_MOST_WORDS_SHOWN = 20


async def report(store: Store, run: Run, server_id: int) -> dict[str, Any]:
    """The embed and the files of a message."""
    findings = await store.ask(store.runs.findings, run.id, server_id)
    embed = discord.Embed(
        title=_TITLES[run.decision], colour=0x23706B if run.decision is Decision.PROMOTED else 0x8A8178
    )
    embed.description = shortened("\n\n".join(filter(None, (_learnt(run, findings), run.reason))), 4_000)
    for name, compared in run.scores.items():
        before, after = compared["before"], compared["after"]
        lines = [
            f"{label} {before[key]:.1f} → {after[key]:.1f}"
            for key, label in (("bleu", "BLEU"), ("chrf", "chrF"), ("ter", "TER"))
        ]
        embed.add_field(
            name=f"{name.capitalize()} ({compared['sentences']:,})",
            value="\n".join([*lines, f"p = {compared['p_value']:.3f}"]),
        )
    if reasons := Counter(finding.after for finding in findings if finding.kind is FindingKind.SET_ASIDE):
        listed = "\n".join(f"{count} × {reason}" for reason, count in reasons.most_common(5))
        embed.add_field(name="Set aside from this server", value=listed, inline=False)
    embed.set_footer(text=" · ".join([f"Run {run.id}", *(f"{name} {count:,}" for name, count in run.counts.items())]))
    if not (chart := await store.ask(store.runs.chart, run.id)):
        return {"embed": embed}
    embed.set_image(url="attachment://bleu.png")
    return {"embed": embed, "file": discord.File(io.BytesIO(chart), "bleu.png")}


def _learnt(run: Run, findings: list[Finding]) -> str:
    if run.decision is not Decision.PROMOTED:
        return ""
    own = [finding for finding in findings if finding.kind is FindingKind.LEARNT][-_MOST_WORDS_SHOWN:]
    lines = [mask_swearing(f"**{plain(finding.source, 80)}** means {plain(finding.after, 80)}") for finding in own]
    if others := run.counts.get("words learnt", 0) - len(own):
        lines.append(f"{others} {'more ' * bool(own)}{'word' if others == 1 else 'words'}")
    return "\n".join(["It has learnt:", *(f"- {line}" for line in lines)]) if lines else ""
