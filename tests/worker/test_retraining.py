import asyncio
import errno
import json
import shutil

import pytest

from khichdi.bot.bench.installation import until
from khichdi.bot.bench.slang import invent
from khichdi.errors import KhichdiError
from khichdi.model.corpora import Corpora
from khichdi.model.learning import finetuning
from khichdi.model.messages import Request
from khichdi.worker import retraining
from khichdi.worker.retraining import Skipped, retrain
from khichdi.worker.shelf import Shelf
from khichdi.worker.store import Store
from khichdi.worker.store.facts import RETRAINING_LEASE
from khichdi.worker.store.tables import OPERATOR, Correction, Decision, FindingKind, Origin, State

SLANG = invent(10, [], seed=3)
AUTHOR = 7
OTHER_DIRECTIONS = {"hi": ("quibber", "छाता"), "mr": ("flonzo", "पतंग"), "hi-Latn": ("dremsy", "jhola")}


def approve(store, author=AUTHOR, origin=Origin.COMMAND, **texts):
    return store.corrections.file(
        Correction(server_id=OPERATOR, author_id=author, origin=origin, state=State.APPROVED, **texts)
    )


@pytest.fixture(scope="module")
def trained(base_settings, translator, tmp_path_factory):
    """A week's ten words, from one author, and the run that learnt them."""
    folder = tmp_path_factory.mktemp("trained")
    shutil.copytree(base_settings.engine_options.cache, folder / "converted")
    settings = base_settings.model_copy(update={"data_dir": folder})
    store = Store.open(settings)
    for each in SLANG:
        approve(store, word=each.word, meaning=each.meaning, example=each.teaching[0].source)
    for language, (word, meaning) in OTHER_DIRECTIONS.items():
        approve(store, language=language, word=word, meaning=meaning)
    approve(store, source="mujhe kal subah office jana hai", target="The purple giraffe sings opera.")
    approve(store, origin=Origin.CHAT, source="ye chat ka text hai", target="This is text from chat.")
    run = retrain(settings, store)
    store.close()
    return settings, run


@pytest.fixture
def settings(trained, tmp_path):
    return trained[0].model_copy(update={"data_dir": shutil.copytree(trained[0].data_dir, tmp_path / "copy")})


@pytest.fixture
def brief_training(monkeypatch):
    monkeypatch.setattr(finetuning, "_MOST_STEPS", 2)


@pytest.fixture
def brief_exam(monkeypatch):
    def pairs(corpora, name, split, *more, every_pair=Corpora.pairs):
        return every_pair(corpora, name, split, *more)[:: 25 if split == "dev" else 1]

    monkeypatch.setattr(Corpora, "pairs", pairs)


def serving(settings, store):
    shelf = Shelf(settings)
    return shelf.load(shelf.usable(store.versions.serving()))


def test_ten_words_with_one_example_each_are_learnt_and_promoted(trained, settings, store):
    run, translator = trained[1], serving(settings, store)
    assert run.decision is Decision.PROMOTED, run.reason
    tests = [(pair.source, each.meaning.removesuffix("e")) for each in SLANG for pair in each.testing]
    results = translator.translate_texts(source for source, _ in tests)
    assert sum(meaning in result.lower() for result, (_, meaning) in zip(results, tests, strict=True)) >= 0.7 * len(
        tests
    )
    assert translator.translate([Request(f"that is such a {SLANG[0].word} thing")])[0].language == "hi-Latn"
    general = run.scores["general"]
    assert general["after"]["chrf"] >= general["before"]["chrf"] - 0.5
    assert general["after"]["signatures"].keys() == {"bleu", "chrf", "ter"}
    assert (run.counts["corrections"], run.counts["set aside"]) == (14, 1)
    assert [each.before for each in store.runs.findings(run.id, None) if each.kind is FindingKind.SET_ASIDE] == [
        "The purple giraffe sings opera."
    ]


@pytest.mark.parametrize("language", OTHER_DIRECTIONS)
def test_a_word_is_learnt_in_the_direction_that_it_was_taught_in(trained, settings, store, language):
    word, meaning = OTHER_DIRECTIONS[language]
    sentences = [f"Where did you keep my {word}?", f"I bought a new {word} today.", f"This {word} is very old."]
    assert sum(meaning in text for text in serving(settings, store).translate_texts(sentences, language)) >= 2
    assert trained[1].scores["other directions"]["sentences"] > 300


def test_nothing_changed_or_rolled_back_is_skipped(settings, store):
    with pytest.raises(Skipped, match="has changed"):
        retrain(settings, store)
    assert store.versions.roll_back() == "base"
    with pytest.raises(Skipped, match="rolled back"):
        retrain(settings, store)


def test_a_deletion_retires_the_model_that_held_it(settings, store, brief_exam):
    store.corrections.delete_person(AUTHOR)
    assert retrain(settings, store).reason.startswith("Corrections that the model held have been withdrawn")
    assert store.versions.all() == list((settings.data_dir / "models").iterdir()) == []
    assert len(list(settings.engine_options.cache.iterdir())) == 1


def test_a_new_base_model_is_retrained_on_with_no_gain_needed(settings, store, tmp_path, brief_training):
    upgraded = shutil.copytree(Shelf(settings).base.folder, tmp_path / "upgraded")
    (upgraded / "config.json").write_text(json.dumps(Shelf(settings).base.config | {"dropout": 0.001}))
    settings = settings.model_copy(
        update={
            "model": str(upgraded),
            "models_url": settings.model_validate({"models_url": f"file://{tmp_path}/shared"}).models_url,
        }
    )
    assert Shelf(settings).usable(store.versions.serving()) is None
    assert retrain(settings, store).decision is Decision.PROMOTED
    elsewhere = settings.model_copy(update={"data_dir": tmp_path})
    assert Shelf(elsewhere).usable(store.versions.serving()).name == "v2"


def test_a_damaged_version_falls_back_to_the_base(settings, store):
    (settings.data_dir / "models/v1/model.safetensors").write_bytes(b"damaged")
    assert serving(settings, store).translate_texts(["mujhe bhookh lagi hai"]) == ["I'm hungry."]


def fill_the_disk(monkeypatch):
    def save(tuning, folder, strength):
        folder.mkdir(parents=True)
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(finetuning.FineTuning, "save", save)


def diverge(monkeypatch):
    monkeypatch.setattr(finetuning, "_LEARNING_RATE", 0.3)
    monkeypatch.setattr(retraining, "_STRENGTHS", (1.0,))


@pytest.mark.parametrize(("trouble", "reason"), [(fill_the_disk, "disk is full"), (diverge, "lost")])
def test_a_run_that_goes_wrong_leaves_the_serving_model_whole(
    settings, store, brief_training, brief_exam, monkeypatch, trouble, reason
):
    approve(store, word="flimpoz", meaning="kite")
    trouble(monkeypatch)
    assert reason in retrain(settings, store).reason
    assert Shelf(settings).usable(store.versions.serving()).name == "v1"
    assert list((settings.data_dir / "candidates").iterdir()) == []


async def test_a_killed_run_leaves_the_serving_model_whole_and_is_recorded(settings, store, installation):
    approve(store, author=8, word="flimpoz", meaning="kite")
    installation.start("retrain", KHICHDI_DATA_DIR=str(settings.data_dir), KHICHDI_SECRET_KEY="")
    await until(lambda: store.runs.recent(1)[0].decision is Decision.RUNNING)
    with pytest.raises(KhichdiError, match="Another run"):
        await asyncio.to_thread(retrain, settings, store)
    installation.kill("retrain")
    store.facts.clear(RETRAINING_LEASE, store.facts.get(RETRAINING_LEASE))  # as time would
    store.corrections.delete_person(8)
    store.versions.roll_back()
    with pytest.raises(Skipped):
        retrain(settings, store)
    assert store.runs.recent(1)[0].reason == "It was interrupted."
    assert Shelf(settings).fetch(store.versions.all()[0])
