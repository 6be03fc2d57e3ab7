"""What can be seen to be wrong with a translated sentence, and the last-resort repair."""

import re
from enum import StrEnum

from khichdi.model.abuse import invented_abuse
from khichdi.model.romanise import ASCII_DIGITS, romanise
from khichdi.model.spans import PLACEHOLDERS, placeholders_in

# Numbers, and acronyms that nobody could say as a word: "BGMI", but not a shouted "BHT".
LITERAL = re.compile(r"(?<!\w)\d+(?!\w)|(?<!\w)\d{2,}|\b(?=[A-Z]{0,3}[BCDFGJ-NP-TVWXZ]{3})[A-Z]{3,6}\b")
_DIGITS_OR_LETTERS = re.compile(r"\d+|[A-Z]+")
_LOOP = re.compile(r"(?:\b(\w[\w' ]{0,40}?)\b)(?:\W+\1\b){2}|(\w{1,4}?)\2{4}", re.IGNORECASE)
_LONGEST_RATIO = 2.5
_RATIO_SLACK_CHARACTERS = 25


class Fault(StrEnum):
    PLACEHOLDERS = "placeholders"
    LITERALS = "literals"
    LOOP = "loop"
    LENGTH = "length"
    ABUSE = "abuse"


def find_faults(source: str, translation: str) -> set[Fault]:
    shorter, longer = sorted((len(source), len(translation)))
    found = {
        Fault.PLACEHOLDERS: sorted(placeholders_in(source)) != sorted(placeholders_in(translation)),
        Fault.LITERALS: _lost_literals(source, translation),
        Fault.LOOP: _LOOP.search(romanise(translation)) and not _LOOP.search(romanise(source)),
        Fault.LENGTH: not translation or longer > _LONGEST_RATIO * shorter + _RATIO_SLACK_CHARACTERS,
        Fault.ABUSE: invented_abuse(source, translation),
    }
    return {fault for fault, is_present in found.items() if is_present}


def repair(source: str, translation: str) -> str:
    """Whatever the model did: each placeholder stands once, no literal is lost, no abuse is added."""
    for word in invented_abuse(source, translation):
        translation = re.sub(rf"(?<![^\W\d_]){re.escape(word)}(?![^\W\d_])", "…", translation)
    for placeholder in PLACEHOLDERS:
        before, found, after = translation.partition(placeholder)
        translation = before + (found if placeholder in source else "") + after.replace(placeholder, "")
    lost = [placeholder for placeholder in placeholders_in(source) if placeholder not in translation]
    return " ".join([*translation.split(), *lost, *_lost_literals(source, translation)]) if translation else source


def _lost_literals(source: str, translation: str) -> list[str]:
    """A doubled number ("2 2 rupaye") is one number. Where all is in capitals, nothing is an acronym."""
    kept = set(_DIGITS_OR_LETTERS.findall(translation.translate(ASCII_DIGITS).upper()))
    literals = dict.fromkeys(LITERAL.findall(source.translate(ASCII_DIGITS)))
    return [each for each in literals if each not in kept and (each.isdigit() or not source.isupper())]
