from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from khichdi.model.corpora import Corpora, Pair
from khichdi.model.languages import Direction, has_devanagari
from khichdi.model.mixing import (
    LATIN_WORD,
    Mix,
    align,
    is_unmixed,
    mix,
    replace_phrases,
    replace_words,
    respell_in_devanagari,
)
from khichdi.model.romanise import DEVANAGARI_WORD

PAIRS = list(filter(is_unmixed, Corpora().pairs("hindi-marathi/chat-written", "train", Direction("hi", "en"))))
MEANINGS = align(PAIRS)


class Always(Random):
    def random(self):
        return 0


def test_meanings_are_learnt_from_the_pairs_alone():
    assert [MEANINGS[word][0] for word in ("पानी", "आज", "पैसे", "दरवाज़ा")] == ["water", "today", "money", "door"]
    assert align([Pair("kya hua", "What happened?")]) == align([]) == {}


def test_data_1_has_its_three_shapes_and_uses_each_pair_once_in_order():
    pairs = [Pair(f"{'क' * number}।", f"{'K' * number}.") for number in range(1, 60)]
    mixed = mix(Mix.DATA_1, pairs, {}, seed=1)
    assert {tuple(map(has_devanagari, pair.source.split())) for pair in mixed} == {
        (True,),
        (True, False),
        (False, True),
    }
    assert " ".join(pair.target for pair in mixed) == " ".join(pair.target for pair in pairs)
    assert all(source.replace("क", "K").replace("।", ".") == target for source, target in mixed)


@given(st.sampled_from(PAIRS), st.randoms())
def test_data_2_replaces_from_one_word_to_half(pair, random):
    words = DEVANAGARI_WORD.findall(pair.source)
    mixed = replace_words(pair, dict.fromkeys(words, ("x",)), random)
    assert 1 <= mixed.source.count("x") <= max(1, len(words) // 2)
    assert mixed.source.count("x") + len(DEVANAGARI_WORD.findall(mixed.source)) == len(words)
    assert mixed.target == pair.target


@given(st.sampled_from(PAIRS), st.randoms())
def test_phrases_bring_in_no_word_that_the_translation_lacks(pair, random):
    assert set(LATIN_WORD.findall(replace_phrases(pair, MEANINGS, random).source)) <= set(
        LATIN_WORD.findall(pair.target)
    )


def test_neighbours_are_replaced_as_one_phrase_in_english_order():
    meanings = {"राज्य": ["state"], "प्रतीक": ["sign", "symbol"], "राजा": ["king"], "था": ["was"]}
    pair = Pair("राजा तो राज्य का प्रतीक था", "The king was the symbol of the state.")
    assert replace_phrases(pair, meanings, Always()).source == "king तो symbol of the state था"


@pytest.mark.parametrize("kind", [Mix.DATA_1, Mix.DATA_2, Mix.PHRASES])
def test_the_seed_decides(kind):
    first, again, other = (mix(kind, PAIRS[:50], MEANINGS, seed) for seed in (1, 1, 2))
    assert first == again != other


def test_hinglish_is_respelt_but_for_its_english():
    [pair] = respell_in_devanagari([Pair("Mujhe ye bus pasand nahi", "I don't like this bus.")], ["मुझे ये बस पसंद नहीं"])
    assert pair.source == "मुझे ये bus पसंद नहीं"
