"""The small text tools: script, case, checks, abuse, filler and phrases."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from khichdi.model.abuse import invented_abuse, mask_swearing
from khichdi.model.checks import Fault, find_faults, repair
from khichdi.model.filler import is_filler
from khichdi.model.glossary import Glossary, Term
from khichdi.model.notation import read_target, write_source, write_target
from khichdi.model.phrases import phrase_key
from khichdi.model.romanise import DEVANAGARI_WORD, romanise


@pytest.mark.parametrize(
    ("native", "roman"),
    [
        ("मैं समझता हूँ।", "main samajhta hoon."),
        ("लड़की ने बात की", "ladki ne baat ki"),
        ("ज़रूरत", "zarurat"),
        ("अच्छा मित्र", "accha mitra"),
        ("लंबा laptop ५००", "lamba laptop 500"),
    ],
)
def test_romanise(native, roman):
    assert romanise(native) == roman


@given(st.text(st.characters(min_codepoint=0x900, max_codepoint=0x97F)))
def test_no_devanagari_word_is_left(text):
    assert not DEVANAGARI_WORD.search(romanise(text))


@pytest.mark.parametrize(
    "english", ["I'm in New Delhi. Are you OK?", "Mr. Rao's PC, at 5 a.m. today!", "Well... maybe"]
)
def test_capitals_survive_the_notation(english):
    assert read_target(write_target(english), "") == english


def test_shouting_and_stretching_are_evened_out():
    assert write_source("JALDIIII AAO!!!!") == "<2en> jaldii aao!!"


@pytest.mark.parametrize(
    ("source", "translation", "faults"),
    [
        ("5 baje aana", "Come at 5", set()),
        ("5 baje aana", "Come at 55", {Fault.LITERALS}),
        ("\ue000 ko bolo", "Tell him", {Fault.PLACEHOLDERS}),
        ("jaldi aao yaar", "Come, come, come, come", {Fault.LOOP}),
        ("nahi nahi nahi", "No, no, no", set()),
        ("haan", "Yes, I will certainly be coming over there tomorrow", {Fault.LENGTH}),
        ("use chod do", "Fuck him", {Fault.ABUSE}),
    ],
)
def test_faults(source, translation, faults):
    assert find_faults(source, translation) == faults


@given(
    st.lists(st.sampled_from(["\ue000", "\ue001", "\ue005", "12", "come", "fucking", "idiot"]), max_size=8).map(
        " ".join
    )
)
def test_repair_leaves_no_lost_span_lost_number_or_new_abuse(translation):
    source = "\ue000 ko \ue001 pe 12 baje bulao"
    assert not find_faults(source, repair(source, translation)) & {Fault.PLACEHOLDERS, Fault.LITERALS, Fault.ABUSE}


@pytest.mark.parametrize(
    ("source", "translation", "invented"),
    [
        ("mera saala aaya hai", "My bastard has come", ["bastard"]),
        ("wo bahut seedha hai", "He is an idiot", ["idiot"]),
        ("wo bewakoof hai", "He is an idiot", []),
        ("wo चूतिया hai", "He is a dumbass", []),
        ("class me pass ho gaya", "I passed the class assignment", []),
    ],
)
def test_invented_abuse(source, translation, invented):
    assert invented_abuse(source, translation) == invented


def test_masking_spares_links_code_and_innocent_words():
    text = "Fucking **shit**, chutiye, चूतिया. Assam's Dickens: https://a.example/shit `ass`"
    assert mask_swearing(text) == "F•••••• **s•••**, c••••••, च•••••. Assam's Dickens: https://a.example/shit `ass`"


@pytest.mark.parametrize("text", ["haan bhai", "Achhaaa theek hai 👍", "हाँ भाई!", "arre yaar"])
def test_filler(text):
    assert is_filler(text)


@pytest.mark.parametrize("text", ["koi hai?", "haan kal aaunga", "5 baje"])
def test_not_filler(text):
    assert not is_filler(text)


def test_phrases_match_whatever_their_case_and_punctuation():
    assert phrase_key("Kya  scene hai, bhai?!") == phrase_key("kya scene hai bhai")


@pytest.mark.parametrize(
    ("one", "other"), [("1.5 kilo", "15 kilo"), ("||mar gaya||", "mar gaya"), ("aao <@1>", "aao <@2>")]
)
def test_phrases_that_differ(one, other):
    assert phrase_key(one) != phrase_key(other)


def test_the_longest_term_wins_and_none_spans_a_comma():
    short, long = Term("chai"), Term("chai wala", "Tea Guy")
    assert Glossary([short, long]).terms_in("chaai waala aaya") == (long,)
    assert Glossary([short, long]).terms_in("chai, wala") == (short,)
