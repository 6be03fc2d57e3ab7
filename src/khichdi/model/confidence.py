"""From a model's own score to the chance that a sentence's translation is right."""

import json
import math
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

CALIBRATION_FILE = "calibration.json"


@dataclass(frozen=True)
class Calibration:
    """A logistic curve. The defaults are a rough one, for models that bring none."""

    intercept: float = 3.0
    per_log_probability: float = 3.0
    per_log_length: float = 0.0
    threshold: float = 0.3
    """Below this confidence a translation is unsure."""

    @classmethod
    def read(cls, folder: Path) -> Self:
        path = folder / CALIBRATION_FILE
        return cls(**json.loads(path.read_bytes())) if path.exists() else cls()

    def write(self, folder: Path) -> None:
        (folder / CALIBRATION_FILE).write_text(json.dumps(asdict(self), indent=2) + "\n")

    def confidence(self, mean_log_probability: float, tokens: int) -> float:
        logit = (
            self.intercept + self.per_log_probability * mean_log_probability + self.per_log_length * math.log1p(tokens)
        )
        return (1 + math.tanh(logit / 2)) / 2
