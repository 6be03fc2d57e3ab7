"""From a model's own score to the chance that a sentence's translation is right."""

import json
import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

CALIBRATION_FILE = "calibration.json"


@dataclass(frozen=True)
class Calibration:
    """A logistic curve. The defaults are a rough one, for models that bring none."""

    intercept: float = 3.0
    per_log_probability: float = 3.0
    per_log_length: float = 0.0
    threshold: float = 0.3
    """Below this confidence a translation is unsure."""

    def confidence(self, mean_log_probability: float, tokens: int) -> float:
        logit = (
            self.intercept + self.per_log_probability * mean_log_probability + self.per_log_length * math.log1p(tokens)
        )
        return (1 + math.tanh(logit / 2)) / 2


def read_calibrations(folder: Path) -> Mapping[str, Calibration]:
    """One for each target language."""
    path = folder / CALIBRATION_FILE
    stored = json.loads(path.read_bytes()) if path.exists() else {}
    return defaultdict(Calibration, {language: Calibration(**curve) for language, curve in stored.items()})


def write_calibrations(calibrations: Mapping[str, Calibration], folder: Path) -> None:
    curves = {language: asdict(calibration) for language, calibration in calibrations.items()}
    (folder / CALIBRATION_FILE).write_text(json.dumps(curves, indent=2) + "\n")
