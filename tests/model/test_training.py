import gzip
import json
import shutil
from random import Random

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import load_file
from tokenizers import Tokenizer
from transformers import BertConfig, BertModel

from khichdi.errors import KhichdiError
from khichdi.model.checkpoint import SHIPPED, Checkpoint
from khichdi.model.corpora import Corpora, Pair
from khichdi.model.engines import EngineOptions
from khichdi.model.messages import Request
from khichdi.model.notation import LANGUAGE_TAGS
from khichdi.model.spans import Kind, placeholders_in
from khichdi.model.training.base import train_base
from khichdi.model.training.batching import IGNORED, Example, into_steps
from khichdi.model.training.cleaning import Truecaser, clean
from khichdi.model.training.loop import Trainer
from khichdi.model.training.noise import Noiser
from khichdi.model.training.recipe import SHIPPED_RECIPE, Lexicons, Noise, Recipe
from khichdi.model.translator import Translator

RECIPE = """
seed = 1
dev_sets = ["toy/pairs"]
shape = {{ donor = "{donor}", encoder_layers = 1, decoder_layers = 1, dropout = 0 }}
vocabulary = {{ pieces = 420, sample_pairs = 300 }}
schedule = {{ steps = 150, pairs_per_step = 16, learning_rate = 1e-2, warmup_steps = 5, decay_share = 0.5 }}
mix.toy = {{ share = 1, sets = ["toy/pairs"] }}
[detection]
steps = 60
english = ["english/chat-written"]
english_chat = ["english/chat-written"]
hinglish = ["toy/pairs"]
hindi = ["toy/pairs"]
marathi = ["marathi-english/toy"]
others = ["other-languages/chat-written"]
"""
THINGS = {
    "paani": "water",
    "doodh": "milk",
    "khana": "food",
    "paisa": "money",
    "namak": "salt",
    "kitaab": "book",
    "chawal": "rice",
    "ghadi": "watch",
}
FRAMES = {"mujhe {} chahiye": "I need {}.", "{} kahan hai": "Where is the {}?", "{} lao jaldi": "Bring the {} quickly."}


def write_set(folder, name, split, pairs):
    (folder / name).mkdir(parents=True, exist_ok=True)
    rows = "".join(json.dumps({"source": source, "target": target}) + "\n" for source, target in pairs)
    (folder / name / f"{split}.jsonl.gz").write_bytes(gzip.compress(rows.encode()))


def test_a_recipe_trains_a_model_that_serves_and_an_interrupted_run_resumes(tmp_path, monkeypatch):
    torch.manual_seed(0)
    donor = tmp_path / "donor"
    config = BertConfig(
        vocab_size=12_000,
        hidden_size=32,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=64,
        initializer_range=0.2,
    )
    BertModel(config).save_pretrained(donor)
    for path in SHIPPED.glob("tokenizer*"):
        shutil.copy(path, donor)
    pairs = [
        (f"{source.format(hindi)} ji", target.format(english)[:-1] + ", sir.")
        for source, target in FRAMES.items()
        for hindi, english in THINGS.items()
    ]
    padding = Corpora().pairs("chat-targeted", "train")[:4]
    write_set(tmp_path, "toy/pairs", "train", pairs[2:] + padding)
    write_set(tmp_path, "toy/pairs", "dev", pairs[:2])
    write_set(tmp_path, "marathi-english/toy", "train", [("मला भूक लागली आहे रे", "I am so very hungry")])
    (tmp_path / "recipe.toml").write_text(RECIPE.format(donor=donor))
    recipe, corpora, save = Recipe.read(tmp_path / "recipe.toml"), Corpora(tmp_path), Trainer.save

    def save_and_stop(trainer, path):
        save(trainer, path)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Trainer, "save", save_and_stop)
        train_base(recipe, corpora, tmp_path / "stopped")
    resumed = train_base(recipe, corpora, tmp_path / "stopped")
    whole = train_base(
        recipe.model_copy(update={"detection": None}),
        corpora,
        tmp_path / "stopped" / "again",
        tmp_path / "stopped" / "untrained",
    )

    weights = [load_file(folder / "model.safetensors") for folder in (resumed, whole)]
    assert all(torch.equal(weights[0][name], weights[1][name]) for name in weights[0])
    translator = Translator.load(Checkpoint(resumed), EngineOptions(tmp_path / "stopped" / "converted"))
    results = translator.translate([Request(source) for source, _ in pairs])
    assert sum(result.text == target for result, (_, target) in zip(results, pairs, strict=True)) >= len(pairs) / 2


def test_rows_that_stand_in_a_dev_or_test_file_are_not_trained_on(tmp_path):
    write_set(tmp_path, "toy/a", "train", [("Zib zab!", "one two zib"), ("zob", "Three, zib"), ("zub", "four zib")])
    write_set(tmp_path, "toy/b", "test", [("zib zab", "x"), ("y", "three zib")])
    assert Corpora(tmp_path).training_pairs("toy/a") == [Pair("zub", "four zib")]


def test_a_missing_set_lists_the_known_ones():
    with pytest.raises(KhichdiError, match="hinglish-english/chat-written"):
        Corpora().rows("nonesuch", "dev")


def test_a_misspelt_recipe_option_is_refused(tmp_path):
    (tmp_path / "recipe.toml").write_text(SHIPPED_RECIPE.read_text().replace("warmup_steps", "warm_up"))
    with pytest.raises(KhichdiError, match=r"schedule\.warm_up"):
        Recipe.read(tmp_path / "recipe.toml")


@pytest.mark.parametrize(
    ("raw", "cleaned"),
    [
        (
            ("kya hua , @ravi ?", "what happened , @Ravi ? it ’ s late 😀"),
            (f"kya hua, {Kind.NAME[0]}?", f"what happened, {Kind.NAME[0]}? it's late"),
        ),
        (("RT : mat jao http :/", "dont go"), ("mat jao", "don't go")),
        (("haan", "Yes, and here is a long remark that the source never made"), None),
        (("3 baje aana", "Come at 4"), None),
        (("kya hua", "What the fuck"), None),
    ],
)
def test_cleaning(raw, cleaned):
    assert clean(Pair(*raw)) == cleaned


def test_truecasing():
    assert Truecaser(["We love Delhi.", "It is in Delhi.", "We may go."])("we may visit delhi") == "we may visit Delhi"


def test_noise_keeps_placeholders_paired():
    pairs = list(filter(None, map(clean, Corpora().pairs("chat-targeted", "train")[::20])))
    noise = Noiser(
        Noise(**dict.fromkeys(Noise.model_fields, 0.7)), Corpora(), Lexicons(), (pair.target for pair in pairs)
    )
    random = Random(0)
    noised = [noise(pair, random.choice(pairs), random) for pair in pairs]
    assert sum(bool(placeholders_in(pair.source)) for pair in noised) > len(pairs) / 4
    for source, target in noised:
        assert sorted(placeholders_in(source)) == sorted(set(placeholders_in(target)))


@given(st.lists(st.tuples(st.integers(1, 100), st.integers(1, 100)), min_size=1, max_size=200), st.integers(1, 5))
def test_batching_deals_out_every_example_once(lengths, steps):
    examples = [Example([1] * source, [2] * target) for source, target in lengths]
    batches = [batch for step in into_steps(examples, steps, Random(0)) for batch in step]
    dealt = [
        (int((s != IGNORED).sum()), int((t != IGNORED).sum())) for batch in batches for s, t in zip(*batch, strict=True)
    ]
    assert sorted(dealt) == sorted(lengths)


def test_the_vocabulary_has_what_other_directions_need():
    tokenizer = Tokenizer.from_file(str(SHIPPED / "tokenizer.json"))
    assert all(tokenizer.token_to_id(tag) for tag in LANGUAGE_TAGS.values())
    assert len(tokenizer.encode("मुझे आज घर जाना है").ids) <= 7
    assert tokenizer.decode(tokenizer.encode("ç</3 東").ids).strip() == "ç</3 東"
