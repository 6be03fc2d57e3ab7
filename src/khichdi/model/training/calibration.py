"""Fitting the curve from a model's score to the chance of being right, on dev sets."""

import math
from dataclasses import replace

import numpy as np

from khichdi.model.confidence import Calibration
from khichdi.model.corpora import Pair
from khichdi.model.learning.replay import other_directions
from khichdi.model.messages import Request
from khichdi.model.reading import read
from khichdi.model.scoring import sentence_chrf
from khichdi.model.translator import Translator

# "Right" is this close to the reference. References are loose, so many right translations are no closer.
RIGHT_CHRF = 35
_WITHHELD_SHARE = 0.03
_NEWTON_STEPS = 25


def calibrate(translator: Translator, into_english: list[Pair]) -> dict[str, Calibration]:
    """Other languages are calibrated on the packaged dev set."""
    dev = {"en": into_english}
    for pair, language in other_directions(translator.targets):
        dev.setdefault(language, []).append(pair)
    return {language: _fit(translator, pairs, language) for language, pairs in dev.items()}


def _fit(translator: Translator, dev: list[Pair], language: str) -> Calibration:
    readings = read([Request(pair.source, language) for pair in dev], translator.detector)
    single = [
        (reading.foreign[0].text, pair.target)
        for reading, pair in zip(readings, dev, strict=True)
        if len(reading.foreign) == len(reading.document.sentences) == 1
    ]
    drafts = translator.decoder.decode([source for source, _ in single], language)
    scored = [(drafts[source], sentence_chrf(drafts[source].text, target)) for source, target in single]
    features = np.array([[1, draft.mean_log_probability, math.log1p(draft.tokens)] for draft, _ in scored])
    is_right = np.array([chrf >= RIGHT_CHRF for _, chrf in scored])

    weights = np.zeros(3)
    for _ in range(_NEWTON_STEPS):
        chances = (1 + np.tanh(features @ weights / 2)) / 2
        curvature = (features.T * chances * (1 - chances)) @ features + 1e-3 * np.eye(3)
        weights += np.linalg.solve(curvature, features.T @ (is_right - chances) - 1e-3 * weights)
    curve = Calibration(*weights.round(4).tolist())
    confidences = [curve.confidence(draft.mean_log_probability, draft.tokens) for draft, _ in scored]
    return replace(curve, threshold=round(float(np.quantile(confidences, _WITHHELD_SHARE)), 4))
