"""BLEU, chrF and TER from sacreBLEU, always lower-cased: chat references have no reliable case."""

from collections.abc import Sequence
from dataclasses import dataclass

from sacrebleu import BLEU, CHRF, TER
from sacrebleu.significance import PairedTest

_BOOTSTRAP_SAMPLES = 1_000


@dataclass(frozen=True)
class Scores:
    bleu: float
    chrf: float
    ter: float
    signatures: dict[str, str]


def score(translations: Sequence[str], references: Sequence[str]) -> Scores:
    metrics = {"bleu": BLEU(lowercase=True, force=True), "chrf": CHRF(lowercase=True), "ter": TER()}
    bleu, chrf, ter = (round(metric.corpus_score(translations, [references]).score, 2) for metric in metrics.values())
    return Scores(bleu, chrf, ter, {name: str(metric.get_signature()) for name, metric in metrics.items()})


def sentence_chrf(translation: str, reference: str) -> float:
    return float(CHRF(lowercase=True).sentence_score(translation, [reference]).score)


def significance(before: Sequence[str], after: Sequence[str], references: Sequence[str]) -> float:
    """The p-value of the difference in chrF, by paired bootstrap resampling."""
    systems = [("before", before), ("after", after)]
    test = PairedTest(systems, {"chrF": CHRF(lowercase=True)}, [references], "bs", _BOOTSTRAP_SAMPLES)
    _, results = test()
    return float(results["chrF2"][1].p_value)  # type: ignore[union-attr, arg-type]
