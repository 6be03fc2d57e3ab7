import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from khichdi.errors import KhichdiError
from khichdi.model.abuse import invented_abuse
from khichdi.model.checks import repair
from khichdi.model.corpora import Corpora
from khichdi.model.evaluation import evaluate, rows_of
from khichdi.model.languages import LANGUAGE_NAMES, Direction, code_of
from tests.model.strategies import hinglish_with_spans

HUNGRY = {
    "en": "I am very hungry",
    "hi-Latn": "mujhe bahut bhookh lagi hai",
    "hi": "मुझे बहुत भूख लगी है",
    "mr": "मला खूप भूक लागली आहे",
}
SAYS_SO = {"en": r"hungry\.", "hi-Latn": r"bh(oo|u)kh?.*\.", "hi": "भूख.*।", "mr": r"भूक.*\."}


@pytest.mark.parametrize("target", LANGUAGE_NAMES)
@pytest.mark.parametrize("source", LANGUAGE_NAMES)
def test_every_language_goes_into_every_other(translate, source, target):
    result = translate(HUNGRY[source], target=target)
    assert result.language == source
    if source == target:
        assert (result.text, result.is_translated) == (HUNGRY[source], False)
    else:
        assert re.search(f"{SAYS_SO[target]}$", result.text, re.IGNORECASE), result.text


@pytest.mark.parametrize(
    ("name", "split", "direction", "floor"),
    [
        ("chat-written", "dev", ("en", "hi-Latn"), 40),
        ("hindi-marathi/chat-written", "dev", ("en", "hi"), 45),
        ("hindi-marathi/chat-written", "dev", ("hi", "mr"), 50),
        ("hindi-marathi/chat-written", "dev", ("mr", "hi"), 50),
        ("hindi-marathi/chat-written", "dev", ("mr", "en"), 50),
    ],
)
def test_quality(translator, name, split, direction, floor):
    report = evaluate(translator, rows_of(Corpora(), name, split, Direction(*direction)), direction[1])
    assert report["chrf"] >= floor > report["copying"]["chrf"]


def test_only_the_sentences_in_another_language_change(translate):
    assert translate("मैं घर पर हूँ। Where are you?", target="hi").text.startswith("मैं घर पर हूँ। ")
    assert "Where" not in translate("मैं घर पर हूँ। Where are you?", target="hi").text


@pytest.mark.parametrize("target", ["hi-Latn", "hi", "mr"])
def test_a_question_stays_one(translate, target):
    assert translate("Who is speaking? I can't hear you", target=target).text.count("?") == 1


def test_a_long_sentence_loses_no_clause(translate):
    clauses = {
        "I went to the market in the morning with my brother": "बाजार",
        "we bought milk and vegetables": "दूध",
        "then we watched a movie at home": "movie|सिनेमा|पिक्चर",
        "and at night I called my mother": "आई",
    }
    translated = translate(", ".join(clauses), target="mr").text
    assert all(re.search(word, translated) for word in clauses.values())


def test_romanised_marathi_is_translated_only_when_the_caller_names_it(translate):
    assert not translate("mala khup bhuk lagli aahe").is_translated
    assert "hungry" in translate("mala khup bhuk lagli aahe", source="mr").text


def test_a_mention_that_ends_an_english_sentence_takes_its_hindi_place(translate):
    assert re.search("<@123> .*भेज", translate("please send the photo to <@123>", target="hi").text)


@settings(max_examples=60)
@given(hinglish_with_spans(), st.sampled_from(["hi", "mr"]))
def test_protected_spans_come_back_in_any_language(translate, message, target):
    text, spans = message
    translated = translate(text, target=target).text
    assert [translated.count(span) for span in spans] == [text.count(span) for span in spans]


def test_swearing_in_devanagari_is_not_invented_either():
    assert invented_abuse("you are late", "तू चूतिया है") == ["चूतिया"]
    assert repair("you are late", "तू चूतिया है") == "तू … है"


def test_a_language_may_be_named_in_any_way():
    assert [code_of(name) for name in ("HI-latn", " Marathi", "fr")] == ["hi-Latn", "mr", "fr"]


def test_a_set_without_that_language_says_so():
    with pytest.raises(KhichdiError, match="no pairs from mr into en"):
        Corpora().pairs("chat-written", "dev", Direction("mr", "en"))
