"""Devanagari to the Latin spelling that people use in chat, so that the model reads one script."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

DEVANAGARI_WORD = re.compile(r"[\u0900-\u0963\u0971-\u097f][\u0900-\u0963\u0971-\u097f\u200c\u200d]*")
ASCII_DIGITS = str.maketrans("०१२३४५६७८९", "0123456789")
_ASCII_STOPS = str.maketrans("।॥॰", "...")


def _table(entries: str) -> dict[str, str]:
    return dict(entry.split(":") for entry in unicodedata.normalize("NFC", entries).split())


_CONSONANTS = _table(
    "क:k ख:kh ग:g घ:gh ङ:n च:ch छ:chh ज:j झ:jh ञ:n ट:t ठ:th ड:d ढ:dh ण:n त:t थ:th द:d ध:dh न:n "
    "प:p फ:ph ब:b भ:bh म:m य:y र:r ल:l ळ:l व:v श:sh ष:sh स:s ह:h "
    "क़:k ख़:kh ग़:g ज़:z ड़:d ढ़:dh फ़:f ऩ:n ऱ:r ऴ:l ज्ञ:gy च्छ:cch च्च:cch"
)
_VOWELS = _table("अ:a आ:aa इ:i ई:i उ:u ऊ:oo ऋ:ri ए:e ऐ:ai ओ:o औ:au ऑ:o ऍ:e ॲ:a ॐ:om")
_VOWEL_SIGNS = _table("ा:aa ि:i ी:ee ु:u ू:oo ृ:ri े:e ै:ai ो:o ौ:au ॉ:o ॅ:e ॆ:e ॊ:o ्:")
_CODAS = _table("ं:n ँ:n ः:h")
_SHORTENED = {"aa": "a", "ee": "i", "oo": "u"}
# Everyday words whose usual spelling follows no rule.
_IRREGULAR = _table(
    "में:mein नहीं:nahi हूँ:hoon हूं:hoon यह:ye वह:wo वो:wo वे:ve न:na क्यों:kyun क्योंकि:kyunki "
    "फिर:phir वहाँ:wahan वहां:wahan वाला:wala वाली:wali वाले:wale पहले:pehle कुछ:kuch "
    "लिए:liye चाहिए:chahiye हाँ:haan हां:haan माँ:maa मां:maa कह:keh रह:reh छह:chhe"
)
_SYLLABLE = re.compile(
    f"({'|'.join(sorted(_CONSONANTS, key=len, reverse=True))})\u093c?([{''.join(_VOWEL_SIGNS)}])?"
    f"|([{''.join(_VOWELS)}])|([{''.join(_CODAS)}])"
)


@dataclass(slots=True)
class _Syllable:
    onset: str
    vowel: str
    coda: str = ""
    is_schwa: bool = False


def romanise(text: str) -> str:
    """Respell the Devanagari words, digits and stops in `text`, and leave the rest alone."""
    if text.isascii():
        return text
    text = DEVANAGARI_WORD.sub(lambda match: romanise_word(match[0]), text)
    return text.translate(ASCII_DIGITS).translate(_ASCII_STOPS)


@lru_cache(maxsize=20_000)
def romanise_word(word: str) -> str:
    word = unicodedata.normalize("NFC", word)
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    syllables = _split(word)
    _delete_schwas(syllables)
    _shorten_vowels(syllables)
    spelt = "".join(syllable.onset + syllable.vowel + syllable.coda for syllable in syllables)
    return re.sub(r"n(?=[bp])", "m", spelt) if "ं" in word else spelt


def _split(word: str) -> list[_Syllable]:
    syllables: list[_Syllable] = []
    for consonant, sign, vowel, coda in _SYLLABLE.findall(word):
        if consonant:
            syllables.append(_Syllable(_CONSONANTS[consonant], _VOWEL_SIGNS.get(sign, "a"), is_schwa=not sign))
        elif vowel:
            glide = "y" if syllables and vowel == "ए" else ""
            syllables.append(_Syllable(glide, _VOWELS[vowel]))
        elif syllables:
            syllables[-1].coda = _CODAS[coda]
            syllables[-1].is_schwa = False
    return syllables


def _delete_schwas(syllables: list[_Syllable]) -> None:
    """Hindi drops the inherent vowel at a word's end and between two sounded syllables."""
    for index in range(len(syllables) - 1, 0, -1):
        previous, syllable = syllables[index - 1 : index + 1]
        if not syllable.is_schwa:
            continue
        if index == len(syllables) - 1:
            is_silent = bool(previous.vowel) or syllable.onset not in "yrv"
        else:
            following = syllables[index + 1]
            is_silent = all((previous.vowel, not previous.coda, following.onset, following.vowel))
        if is_silent:
            syllable.vowel = ""


def _shorten_vowels(syllables: list[_Syllable]) -> None:
    """People double a vowel in short words ("baat", "aana") and rarely elsewhere ("hamara")."""
    sounded = [syllable for syllable in syllables if syllable.vowel]
    for syllable in sounded:
        is_lone_and_closed = len(sounded) == 1 and (syllable is not syllables[-1] or syllable.coda)
        starts_word = syllable is syllables[0] and not syllable.onset
        if not (is_lone_and_closed or starts_word):
            syllable.vowel = _SHORTENED.get(syllable.vowel, syllable.vowel)
