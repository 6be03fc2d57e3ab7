import json
import shutil
from dataclasses import replace

import pytest
import sentencepiece
import torch
from transformers import MarianConfig, MarianMTModel, MarianTokenizer

from khichdi.errors import KhichdiError
from khichdi.model.checkpoint import Checkpoint
from khichdi.model.corpora import Corpora
from khichdi.model.engines import EngineOptions
from khichdi.model.learning.finetuning import FineTuning
from khichdi.model.learning.replay import General
from khichdi.model.messages import Request
from khichdi.model.translator import Translator

MESSAGE = "<@123> ko 5 baje `make run` bhej do 😀\nAll good here."
SENTENCES = ["mujhe bhookh lagi hai", "tum kahan ho", "kal baarish hogi"]


def assert_whole(translation):
    for kept in ("<@123>", "5", "`make run`", "😀", "\nAll good here."):
        assert kept in translation.text


@pytest.fixture(scope="module")
def marian(tmp_path_factory):
    folder = tmp_path_factory.mktemp("marian")
    with (folder / "source.spm").open("wb") as file:
        lines = (side for pair in Corpora().pairs("chat-written", "dev") for side in pair)
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=lines, model_writer=file, vocab_size=300, minloglevel=2
        )
    learnt = sentencepiece.SentencePieceProcessor(str(shutil.copy(folder / "source.spm", folder / "target.spm")))
    pieces = [*map(learnt.id_to_piece, range(len(learnt))), "<pad>"]
    (folder / "vocab.json").write_text(json.dumps({piece: index for index, piece in enumerate(pieces)}))
    MarianTokenizer(*(str(folder / name) for name in ("source.spm", "target.spm", "vocab.json"))).save_pretrained(
        folder
    )
    sizes = {
        f"{side}_{name}": 2 for side in ("encoder", "decoder") for name in ("layers", "attention_heads", "ffn_dim")
    }
    torch.manual_seed(0)
    config = MarianConfig(
        vocab_size=301, d_model=16, pad_token_id=300, decoder_start_token_id=300, eos_token_id=2, **sizes
    )
    MarianMTModel(config).save_pretrained(folder)
    return Checkpoint.find(str(folder))


def test_the_engines_agree_on_the_shipped_model(translator, base_settings):
    other = Translator.load(Checkpoint.find(None), replace(base_settings.engine_options, engine="transformers"))
    requests = [Request(sentence) for sentence in SENTENCES]
    for ours, theirs in zip(translator.translate(requests), other.translate(requests), strict=True):
        assert ours.text == theirs.text
        assert ours.confidence == pytest.approx(theirs.confidence, abs=0.1)


@pytest.mark.parametrize("engine", ["ctranslate2", "transformers"])
def test_a_random_marian_is_unsure_and_loses_nothing(marian, tmp_path, engine):
    [result] = Translator.load(marian, EngineOptions(tmp_path, engine)).translate([Request(MESSAGE)])
    assert_whole(result)
    assert not result.is_sure


@pytest.mark.parametrize("engine", ["ctranslate2", "transformers"])
def test_a_model_from_the_hub(tmp_path, engine):
    translator = Translator.load(Checkpoint.find("google/flan-t5-small"), EngineOptions(tmp_path, engine, threads=2))
    assert translator.decoder.engine.description.lower().startswith(engine)
    assert_whole(translator.translate([Request(MESSAGE)])[0])
    draft = translator.decoder.decode(["Das Haus ist wunderbar."], "en")["Das Haus ist wunderbar."]
    assert "house" in draft.text.lower()


def test_a_foreign_model_can_be_retrained(marian, tmp_path):
    general = General(marian.targets)
    tuning = FineTuning(marian, threads=1)
    tuning.train(general.test_set[:10], general, lambda _: None)
    tuned = tuning.save(tmp_path / "tuned", strength=1)
    assert tuned.digest != marian.digest
    assert_whole(Translator.load(tuned, EngineOptions(tmp_path, "transformers")).translate([Request(MESSAGE)])[0])


def test_what_cannot_be_converted_is_served_by_transformers(tmp_path):
    folder = shutil.copytree(Checkpoint.find(None).folder, tmp_path / "model")
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | {"activation_function": "gelu_10"}))
    translator = Translator.load(Checkpoint(folder), EngineOptions(tmp_path))
    assert translator.decoder.engine.description == "transformers on cpu"
    assert "hungry" in translator.translate([Request(SENTENCES[0])])[0].text


def test_a_damaged_conversion_is_made_again(translator, base_settings, tmp_path):
    cache = shutil.copytree(base_settings.engine_options.cache, tmp_path / "cache")
    [weights] = cache.glob("*/*/model.bin")
    weights.write_bytes(weights.read_bytes()[:-9_000] + bytes(9_000))
    repaired = Translator.load(Checkpoint.find(None), EngineOptions(cache))
    assert "hungry" in repaired.translate([Request(SENTENCES[0])])[0].text
    assert not weights.read_bytes().endswith(bytes(9_000))


def test_a_wrong_model_is_named(tmp_path):
    with pytest.raises(KhichdiError, match="no model folder"):
        Checkpoint.find(str(tmp_path / "missing"))
    with pytest.raises(KhichdiError, match="not a model folder"):
        Translator.load(Checkpoint.find(str(tmp_path)), EngineOptions(tmp_path))


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine without a GPU")
@pytest.mark.parametrize("engine", ["ctranslate2", "transformers"])
def test_asking_for_absent_cuda_says_so(marian, tmp_path, engine):
    with pytest.raises(KhichdiError, match="KHICHDI_DEVICE=cpu"):
        Translator.load(marian, EngineOptions(tmp_path, engine, "cuda"))
