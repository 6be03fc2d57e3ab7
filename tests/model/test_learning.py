"""Everything in learning short of training itself."""

import pytest

from khichdi.bot.bench.slang import invent
from khichdi.model.corpora import Corpora, Pair
from khichdi.model.learning.expansion import Expander
from khichdi.model.learning.gate import Gate, Sitting, Verdict
from khichdi.model.learning.material import Contribution, Exercise, Lesson, Task
from khichdi.model.learning.replay import General, Replay
from khichdi.model.learning.screening import MOST_BY_ONE_AUTHOR
from khichdi.model.learning.syllabus import plan

GOOD = Corpora().pairs("chat-targeted", "train")[::80]


@pytest.fixture(scope="module")
def general():
    return General(["en"])


@pytest.fixture(scope="module")
def replay(general):
    return Replay("en", general.pairs["en"])


@pytest.fixture(scope="module")
def planned(general, translator):
    def planned(items, author=None):
        contributions = [
            Contribution(number, author, (item,)) if isinstance(item, Pair) else Contribution(number, author, (), item)
            for number, item in enumerate(items)
        ]
        return plan(contributions, general, translator)

    return planned


def test_a_few_bad_pairs_among_good_ones_are_set_aside(planned):
    bad = [
        Pair("mujhe kal subah office jana hai", "The purple giraffe sings opera."),
        Pair("tum kahan ja rahe ho", "..."),
        Pair("aap bahut acche ho", "You are a fucking idiot."),
        Pair("mujhe bhookh lagi hai", "mujhe bhookh lagi hai"),
        Lesson("nahi", "yes"),
        Lesson("zorbak", "asshole"),
    ]
    syllabus = planned([*bad, *GOOD[:40]])
    assert set(range(len(bad))) <= syllabus.set_aside.keys()
    assert len(syllabus.set_aside) <= len(bad) + 4
    assert not {exercise.contribution for exercise in syllabus.study + syllabus.exam} & syllabus.set_aside.keys()


def test_mismatched_pairs_are_set_aside(planned):
    shifted = [Pair(pair.source, other.target) for pair, other in zip(GOOD[:100], GOOD[100:200], strict=True)]
    assert len(planned(shifted).set_aside) >= 90


def test_a_constant_target_is_set_aside(planned):
    assert planned([Pair(pair.source, "I don't know what to say about that.") for pair in GOOD[:30]]).study == []


def test_one_author_cannot_flood(planned):
    assert set(range(MOST_BY_ONE_AUTHOR, 230)) <= planned(GOOD[:230], author=7).set_aside.keys()


def test_the_split_is_stable_and_disjoint(planned):
    few, more = planned(GOOD[:100]), planned(GOOD[:150][::-1])
    exam, study = ({exercise.pair for exercise in part if not exercise.lesson} for part in (few.exam, more.study))
    assert 5 <= len(exam) <= 30
    assert not exam & study


def test_the_word_that_a_pair_teaches_is_inferred(planned):
    slang = invent(10, [], seed=5)
    syllabus = planned([each.teaching[0] for each in slang])
    inferred = {exercise.lesson[:2] for exercise in syllabus.exam}
    assert len(inferred & {(each.word, each.meaning) for each in slang}) >= 8
    assert syllabus.taught_words == {word for word, _ in inferred}


def test_the_oldest_words_of_a_long_history_are_still_taught(planned):
    slang = invent(80, ["bottle", "chair", "window", "pillow", "bucket"], seed=5)
    taught = planned([pair for each in slang for pair in each.teaching]).taught_words
    assert len(taught & {each.word for each in slang}) >= 72


def test_an_english_word_is_not_taught_to_the_detector(planned):
    assert planned([Lesson("fire", "excellent"), Lesson("zorbak", "kite")]).taught_words == {"zorbak"}


@pytest.mark.parametrize(("meaning", "said"), [("an umbrella", "umbrella"), ("quixotic, silly", "quixotic")])
def test_a_lesson_becomes_varied_sentences(replay, meaning, said):
    pairs = Expander(replay).expand(Lesson("zorbak", meaning, "mera zorbak kho gaya"), 50)
    assert len(set(pairs)) == 50
    assert all("zorbak" in source and said in target and "zorbak" not in target for source, target in pairs)


def test_the_gate_wants_a_gain_on_what_is_new_and_no_general_loss():
    exam = [Exercise(number // 10, pair) for number, pair in enumerate(GOOD[:20])]
    right, general = [each.pair.target for each in exam], [pair.target for pair in GOOD[20:60]]
    wrong = [text[: len(text) // 2] for text in right]

    def verdict(known, before, after, general_after=general):
        return Verdict(
            Gate(exam, list(map(Task, GOOD[20:60])), known), Sitting(before, general), Sitting(after, general_after)
        )

    assert verdict(set(), wrong, right).has_gained
    assert not verdict(set(), wrong, right).harm
    assert not verdict(set(), wrong, wrong).has_gained
    assert not verdict({0}, wrong, right[:10] + wrong[10:]).has_gained
    assert "general" in verdict(set(), wrong, right, ["Yes.", "Yes.", *general[2:]]).harm
    assert "corrections" in verdict({0}, right[:10] + right[10:], wrong[:10] + right[10:]).harm
