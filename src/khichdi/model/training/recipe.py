"""The recipe file: everything that decides what `khichdi train` builds."""

import tomllib
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, PositiveFloat, PositiveInt, ValidationError

from khichdi.errors import KhichdiError

SHIPPED_RECIPE = Path(__file__).with_name("recipe.toml")


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Shape(_Section):
    donor: str
    encoder_layers: PositiveInt
    decoder_layers: PositiveInt
    dropout: float


class Vocabulary(_Section):
    pieces: PositiveInt
    sample_pairs: PositiveInt


class Schedule(_Section):
    steps: PositiveInt
    pairs_per_step: PositiveInt
    learning_rate: PositiveFloat
    warmup_steps: PositiveInt
    decay_share: PositiveFloat
    optimiser: Literal["muon", "adamw"] = "muon"
    weight_decay: float = 0.05
    label_smoothing: float = 0.1

    def rate_at(self, step: int) -> float:
        """Up, flat, then down to zero. A run that is still on the flat part can be lengthened."""
        rising = (step + 1) / self.warmup_steps
        falling = (self.steps - step) / (self.steps * self.decay_share)
        return self.learning_rate * min(rising, 1, falling)


class Portion(_Section):
    share: PositiveFloat
    sets: list[str]
    into: Literal["en", "hi-Latn", "hi", "mr"] = "en"
    max_words: PositiveInt = 45
    respelt: bool = True
    """Whether the sources get the spellings of Hindi chat, which English should not."""


class Lexicons(_Section):
    """The sets that noise draws on."""

    romanisations: list[str] = []
    chat_spellings: list[str] = []
    dictionaries: list[str] = []
    names: list[str] = []
    rare_words: list[str] = []


class Noise(_Section):
    """Each is the chance that a drawn pair gets that treatment."""

    human_romanisation: float = 0
    english_words: float = 0
    respelling: float = 0
    no_punctuation: float = 0
    lower_case: float = 0
    rare_word: float = 0
    other_number: float = 0
    placeholder: float = 0
    run_on: float = 0
    subword_sampling: float = 0


class Detection(_Section):
    """The sets that the language detector learns from."""

    steps: PositiveInt
    english: list[str]
    english_chat: list[str]
    hinglish: list[str]
    hindi: list[str]
    marathi: list[str]
    others: list[str]
    names: list[str] = []


class Recipe(_Section):
    seed: int
    dev_sets: list[str]
    shape: Shape
    vocabulary: Vocabulary
    schedule: Schedule
    mix: dict[str, Portion]
    lexicons: Lexicons = Lexicons()
    noise: Noise = Noise()
    detection: Detection | None = None

    @property
    def targets(self) -> list[str]:
        return list(dict.fromkeys(portion.into for portion in self.mix.values()))

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            return cls.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
        except ValidationError as error:
            faults = "; ".join(f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors())
            raise KhichdiError(f"The recipe {path} is not valid. {faults}.") from error
        except (OSError, ValueError) as error:
            raise KhichdiError(f"The recipe {path} cannot be read: {error}") from error
