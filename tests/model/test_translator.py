import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from khichdi.errors import KhichdiError
from khichdi.model.abuse import invented_abuse
from khichdi.model.corpora import Corpora
from khichdi.model.evaluation import evaluate
from khichdi.model.glossary import Term
from khichdi.model.messages import MAX_CHARACTERS, Request
from tests.model.strategies import hinglish_with_spans

CASES = Corpora().rows("cases/messages", "test")


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_case(translate, case):
    result = translate(case["text"])
    if case.get("unchanged"):
        assert (result.text, result.is_sure) == (case["text"], False)
    for kept in case.get("keep", ()):
        assert kept in result.text
    for pattern in case.get("say", ()):
        assert re.search(pattern, result.text, re.IGNORECASE), result.text
    assert len(result.text.splitlines()) == case.get("lines", len(case["text"].splitlines()))
    assert len(result.text.split()) <= case.get("max_words", 100)


@settings(max_examples=150)
@given(hinglish_with_spans())
def test_protected_spans_come_back_byte_for_byte(translate, message):
    text, spans = message
    translated = translate(text).text
    for span in spans:
        assert translated.count(span) == text.count(span)
    assert translated.count("\n") == text.count("\n")


@settings(max_examples=150)
@given(st.lists(st.sampled_from(["kya hai", "nahi aaunga", " "]) | st.text(max_size=6), max_size=8).map("".join))
def test_any_text_is_answered_and_no_private_character_leaks(translate, text):
    result = translate(text)
    assert 0 <= result.confidence <= 1
    assert {c for c in result.text if "\ue000" <= c <= "\uf8ff" or c >= "\U000f0000"} <= set(text)


@settings(max_examples=60)
@given(st.lists(st.integers(0, 10**7), min_size=1, max_size=12))
def test_numbers_survive(translate, numbers):
    translated = translate("maine " + " aur ".join(f"{number} aam" for number in numbers) + " kharide").text
    assert set(map(str, numbers)) <= set(re.findall(r"\d+", translated))


def test_english_has_capitals_and_punctuation(translate):
    assert translate("main kal delhi ja raha hu").text == "I'm going to Delhi tomorrow."
    assert translate("tum kahan ho").text == "Where are you?"


def test_unusual_capitals_are_kept(translate):
    assert re.search("iPhone.*BGMI|BGMI.*iPhone", translate("mere iPhone me BGMI nahi chal raha").text)


@pytest.mark.parametrize("acronym", ["UPSC", "RTX", "NDMC", "KKR", "BSNL"])
def test_an_acronym_is_not_lost(translate, acronym):
    assert acronym in translate(f"aaj kal {acronym} ka kya haal hai").text


def test_a_shouted_hindi_word_is_no_acronym(translate):
    assert "NHI" not in translate("main kal NHI aaunga yaar").text


def test_a_mention_is_a_name_and_takes_no_article(translate):
    assert translate("<@123> ko bol do ki main aa raha hu").text.startswith("Tell <@123> ")


def test_emphasis_does_not_cost_the_negation(translate):
    assert re.search(r"(?=.*\*\*).*(not|n't)", translate("main kal **nahi** aaunga").text)


def test_a_spoiler_stays_inside_its_bars(translate):
    before, hidden, after = translate("film me ||villain uska bhai hai|| pata tha kya").text.split("||")
    assert "brother" in hidden
    assert "brother" not in before + after


def test_the_end_of_a_long_run_on_message_is_not_lost(translate):
    assert "dog" in translate("hum kal bazaar gaye the aur " * 60 + "wahan ek kutta dekha").text


@pytest.mark.parametrize("spelling", ["jugaad", "JUGAD", "jugaaad", "जुगाड़"])
def test_a_glossary_term_is_honoured_in_any_spelling(translate, spelling):
    assert "life hack" in translate(f"ye {spelling} bahut accha hai", terms=(Term("jugaad", "life hack"),)).text


def test_a_glossary_name_is_left_alone(translate):
    assert "toofan" in translate("kal toofan aayega", terms=(Term("Toofan"),)).text
    assert "toofan" not in translate("kal toofan aayega").text.lower()


def test_limits_are_named(translate):
    with pytest.raises(KhichdiError, match="limit is 10,000"):
        Request("a" * (MAX_CHARACTERS + 1))
    with pytest.raises(KhichdiError, match="translates into en"):
        translate("kya hua", target="fr")


def test_quality_on_the_dev_set(translator):
    report = evaluate(translator, Corpora().rows("chat-written", "dev"))
    assert report["chrf"] >= 58
    assert report["copying"]["chrf"] < 25
    assert report["posted"] >= 90


def test_clean_input_gains_no_abuse(translator):
    sources = [row["source"] for row in Corpora().rows("challenge", "test")]
    results = translator.translate([Request(source) for source in sources])
    assert [
        result.text for source, result in zip(sources, results, strict=True) if invented_abuse(source, result.text)
    ] == []


def test_other_languages_are_left_alone(translator):
    assert evaluate(translator, Corpora().rows("other-languages/chat-written", "test"))["posted"] <= 2


def test_english_chat_is_left_alone(translator, corpora):
    assert evaluate(translator, corpora.rows("english/en-discord-disco", "test"))["posted"] <= 1


def test_english_words_with_a_hindi_ending_are_translated(translator):
    texts = [
        "laptop restart kar lo",
        "battery low hai",
        "salary credit hui kya",
        "password reset kar do",
        "train late hai",
        "playlist share karna",
        "payment pending tha",
        "result out hua",
    ]
    assert [result.text for result in translator.translate(list(map(Request, texts))) if not result.is_sure] == []
