"""What can be seen to be wrong with a translated sentence, and the last-resort repair."""

import re
from enum import StrEnum

from khichdi.model.abuse import invented_abuse
from khichdi.model.romanise import ASCII_DIGITS, romanise
from khichdi.model.spans import PLACEHOLDERS, placeholders_in

NUMBER = re.compile(r"(?<!\w)\d+(?!\w)|(?<!\w)\d{2,}")
_DIGITS = re.compile(r"\d+")
_LOOP = re.compile(r"(?:\b(\w[\w' ]{0,40}?)\b)(?:\W+\1\b){2}|(\w{1,4}?)\2{4}", re.IGNORECASE)
_LONGEST_RATIO = 2.5
_RATIO_SLACK_CHARACTERS = 25


class Fault(StrEnum):
    PLACEHOLDERS = "placeholders"
    NUMBERS = "numbers"
    LOOP = "loop"
    LENGTH = "length"
    ABUSE = "abuse"


def find_faults(source: str, translation: str) -> set[Fault]:
    shorter, longer = sorted((len(source), len(translation)))
    found = {
        Fault.PLACEHOLDERS: sorted(placeholders_in(source)) != sorted(placeholders_in(translation)),
        Fault.NUMBERS: _lost_numbers(source, translation),
        Fault.LOOP: _LOOP.search(romanise(translation)) and not _LOOP.search(romanise(source)),
        Fault.LENGTH: not translation or longer > _LONGEST_RATIO * shorter + _RATIO_SLACK_CHARACTERS,
        Fault.ABUSE: invented_abuse(source, translation),
    }
    return {fault for fault, is_present in found.items() if is_present}


def repair(source: str, translation: str) -> str:
    """Whatever the model did: each placeholder stands once, no number is lost, no abuse is added."""
    for word in invented_abuse(source, translation):
        translation = re.sub(rf"(?<![^\W\d_]){re.escape(word)}(?![^\W\d_])", "…", translation)
    for placeholder in PLACEHOLDERS:
        before, found, after = translation.partition(placeholder)
        translation = before + (found if placeholder in source else "") + after.replace(placeholder, "")
    lost = [placeholder for placeholder in placeholders_in(source) if placeholder not in translation]
    return " ".join([*translation.split(), *lost, *_lost_numbers(source, translation)]) if translation else source


def _lost_numbers(source: str, translation: str) -> list[str]:
    """A doubled number ("2 2 rupaye") is one number."""
    kept = set(_DIGITS.findall(translation.translate(ASCII_DIGITS)))
    return [number for number in dict.fromkeys(NUMBER.findall(source.translate(ASCII_DIGITS))) if number not in kept]
