"""The experiment file: a corpus, default settings, and sweeps that vary some of them."""

from itertools import product
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from khichdi.model.config import Section
from khichdi.model.experiments.networks import HEADS, Architecture
from khichdi.model.languages import Direction, Language
from khichdi.model.mixing import Mix


class Data(Section):
    sets: list[str]
    test_sets: list[str] = Field(default=[])
    """Without any, `held_out_share` of the corpus is cut off."""
    held_out_share: float = Field(0.2, gt=0, lt=1)
    scored_rows: PositiveInt
    also_scored_on: list[Mix] = Field(default=[])
    """A trial is always scored on its own mix of the held-out rows."""
    unmixed: bool = False
    punctuation: bool = True


class Base(Section):
    """The model that trials fine-tune: one to train first, or a folder or hub name."""

    recipe: Path | None = None
    model: str | None = None

    @model_validator(mode="after")
    def _has_one(self) -> Self:
        if (self.recipe is None) == (self.model is None):
            raise ValueError("give either a recipe or a model")
        return self


class Trial(Section):
    network: Literal["base"] | Architecture = "base"
    direction: tuple[Language, Language] = ("hi", "en")
    mix: Mix = Mix.NONE
    pairs: NonNegativeInt | None = None
    """How many to train on: all unless given. 0 scores the base model."""
    max_words: PositiveInt = 45
    epochs: PositiveInt = 1
    batch_size: PositiveInt = 16
    learning_rate: PositiveFloat
    weight_decay: NonNegativeFloat = 0
    dropout: float = Field(0.1, ge=0, lt=1)
    width: PositiveInt = Field(512, multiple_of=HEADS)
    vocabulary: PositiveInt = 100_000
    """Width and vocabulary are those of a new network, whose tokens are whole words."""

    @property
    def languages(self) -> Direction:
        return Direction(*self.direction)


class Sweep(Section):
    title: str
    fixed: dict[str, Any] = Field(default={})
    vary: dict[str, list[Any]] = Field(min_length=1)
    """Every combination is a trial. The last setting is the plot's x axis, unless that is the epoch."""
    plot: list[Literal["loss", "accuracy", "bleu", "chrf", "ter", "seconds"]] = Field(default=["bleu"], min_length=1)
    by_epoch: bool = False


class Experiment(Section):
    seed: int = 1
    data: Data
    base: Base | None = None
    defaults: Trial
    sweeps: list[Sweep] = Field(min_length=1)

    def trials(self, sweep: Sweep) -> list[Trial]:
        shared = self.defaults.model_dump() | sweep.fixed
        varied = (dict(zip(sweep.vary, values, strict=True)) for values in product(*sweep.vary.values()))
        return [Trial.model_validate(shared | settings) for settings in varied]

    @model_validator(mode="after")
    def _has_what_its_trials_need(self) -> Self:
        for trial in (trial for sweep in self.sweeps for trial in self.trials(sweep)):
            if trial.network == "base" and not self.base:
                raise ValueError("a trial fine-tunes the base model, and there is no [base]")
            if trial.network != "base" and trial.pairs == 0:
                raise ValueError("a new network needs pairs to train on")
        return self
