from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from khichdi.model.markup import Document
from khichdi.model.sentences import MAX_CHARACTERS, split_sentences
from khichdi.model.spans import Kind, kind_of
from tests.model.strategies import markdown


def shouted(message):
    document = Document(message)
    return document.render({sentence: sentence.text.upper() for sentence in document.sentences})


@settings(max_examples=500)
@given(markdown)
def test_parsing_loses_nothing(message):
    assert Document(message).render({}) == message


@settings(max_examples=500)
@given(markdown)
def test_the_model_is_given_no_markup(message):
    for sentence in Document(message).sentences:
        assert not set(sentence.text) & set("*_~|`<>[]\n")
        assert len(sentence.text) <= MAX_CHARACTERS


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("# kal\n-# aaj\n>>> abhi\n12. phir", "# KAL\n-# AAJ\n>>> ABHI\n12. PHIR"),
        ("||pehli line\ndoosri line|| dekho", "||PEHLI LINE\nDOOSRI LINE|| DEKHO"),
        ("~~kal~~ aaj", "~~KAL~~ AAJ"),
        ("**aao. jao.**", "**AAO. JAO.**"),
        ("***||andar <@1> hai||***", "***||ANDAR <@1> HAI||***"),
        ("[dekho](<https://a.example/x>) na", "[DEKHO](<https://a.example/x>) NA"),
        ("||https://a.example/x||dekho", "||https://a.example/x||DEKHO"),
        ("link:https://a.example/x, dekho", "LINK:https://a.example/x, DEKHO"),
        ("pro_gamer ne main.py me 2*3 likha", "pro_gamer NE main.py ME 2*3 LIKHA"),
        ("``a ` b`` chalao", "``a ` b`` CHALAO"),
        ("Asha: chalo\r\nravi aao", "Asha: CHALO\r\nRAVI AAO"),
    ],
)
def test_only_prose_is_translated(message, expected):
    assert shouted(message) == expected


def test_a_clause_with_a_span_inside_is_one_sentence():
    [sentence] = Document("maine <@1> ko `x` bheja 😀").sentences
    assert sentence.text == f"maine {Kind.NAME[0]} ko {Kind.THING[0]} bheja"


@pytest.mark.parametrize(
    ("span", "kind"),
    [("<@1>", Kind.NAME), ("Çağla", Kind.NAME), ("₹45", Kind.NUMBER), ("`x`", Kind.THING), ("😀", Kind.DECORATION)],
)
def test_kinds_of_span(span, kind):
    assert kind_of(span) is kind


def test_deep_nesting_is_survived():
    message = "||**~~__" * 300 + "kya" + "__~~**||" * 300
    assert Document(message).render({}) == message


@pytest.mark.parametrize(
    ("line", "sentences"),
    [
        ("Dr. Rao aaye. Kyun? Pata nahi।ठीक", ["Dr. Rao aaye. ", "Kyun? ", "Pata nahi।", "ठीक"]),
        ("ruko... aata hu", ["ruko... aata hu"]),
    ],
)
def test_sentences(line, sentences):
    assert list(split_sentences(line)) == sentences


@settings(max_examples=500)
@given(st.lists(st.sampled_from([*"aoOTxXD ,.?!'।", "www", "com", "py", "है", "a" * 20]), max_size=9).map("".join))
def test_the_short_cut_for_plain_text_changes_nothing(text):
    def sentences():
        return [(each.text, each.wants_full_stop) for each in Document(text).sentences]

    quick = sentences()
    with patch("khichdi.model.markup.is_plain", return_value=False):
        assert sentences() == quick
