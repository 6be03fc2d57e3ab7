"""The recipe file: everything that decides what `khichdi train` builds."""

from pathlib import Path
from typing import Literal

from pydantic import PositiveFloat, PositiveInt

from khichdi.model.config import Section
from khichdi.model.languages import Direction, Language

SHIPPED_RECIPE = Path(__file__).with_name("recipe.toml")


class Shape(Section):
    donor: str
    encoder_layers: PositiveInt
    decoder_layers: PositiveInt
    dropout: float


class Vocabulary(Section):
    pieces: PositiveInt
    sample_pairs: PositiveInt


class Schedule(Section):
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


class Portion(Section):
    share: PositiveFloat
    sets: list[str]
    source: Language = "hi"
    """Hindi in either script, unless it says otherwise."""
    target: Language = "en"
    max_words: PositiveInt = 45
    unmixed: bool = False
    """Leave out every source that has a Latin letter."""

    @property
    def direction(self) -> Direction:
        return Direction(self.source, self.target)


class Lexicons(Section):
    """The sets that noise draws on."""

    romanisations: tuple[str, ...] = ()
    chat_spellings: tuple[str, ...] = ()
    dictionaries: tuple[str, ...] = ()
    names: tuple[str, ...] = ()
    rare_words: tuple[str, ...] = ()


class Noise(Section):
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
    english_half: float = 0
    subword_sampling: float = 0


class Detection(Section):
    """The sets that the language detector learns from."""

    steps: PositiveInt
    english: list[str]
    english_chat: list[str]
    hinglish: list[str]
    hindi: list[str]
    marathi: list[str]
    others: list[str]
    names: tuple[str, ...] = ()


class Recipe(Section):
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
        return list(dict.fromkeys(portion.target for portion in self.mix.values()))
