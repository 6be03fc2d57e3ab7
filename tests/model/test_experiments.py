from typing import get_args

import pytest
import torch

from khichdi.errors import KhichdiError
from khichdi.model.checkpoint import Checkpoint
from khichdi.model.corpora import Corpora, fingerprint
from khichdi.model.engines import EngineOptions
from khichdi.model.experiments.design import Data, Experiment
from khichdi.model.experiments.material import Material
from khichdi.model.experiments.networks import Architecture, PaperConfig, PaperNetwork
from khichdi.model.experiments.reporting import plot, table
from khichdi.model.experiments.running import Laboratory
from khichdi.model.languages import Direction
from khichdi.model.mixing import Mix
from khichdi.model.training.recipe import Recipe
from khichdi.model.translator import Translator
from tests.conftest import ROOT
from tests.model.test_training import write_set

ARCHITECTURES = get_args(Architecture)
THINGS = {"पाणी": "पानी", "मीठ": "नमक", "भात": "चावल", "साखर": "चीनी", "चहा": "चाय", "पुस्तक": "किताब", "औषध": "दवा"}
WHEN = {"आज": "आज", "उद्या": "कल", "आत्ता": "अभी", "रोज": "रोज़", "परत": "फिर", "लगेच": "तुरंत"}
WHO = {"मला": "मुझे", "तुला": "तुझे", "आम्हाला": "हमें"}
EXPERIMENT = """
data = { sets = ["hindi-marathi/toy"], held_out_share = 0.1, scored_rows = 10, punctuation = false }
defaults = { direction = ["mr", "hi"], epochs = 10, batch_size = 4, learning_rate = 4e-3, width = 32, dropout = 0.01, network = "transformer" }
[[sweeps]]
title = "Toy"
vary.network = ["attention-transformer", "transformer", "bahdanau"]
by_epoch = true
plot = ["loss", "bleu"]
"""  # noqa: E501


@pytest.fixture
def laboratory(tmp_path):
    pairs = [
        (f"{WHO[who]} {WHEN[when]} {THINGS[thing]} चाहिए था ना।", f"{who} {when} {thing} पाहिजे होतं ना!")
        for who in WHO
        for when in WHEN
        for thing in THINGS
    ]
    write_set(tmp_path, "hindi-marathi/toy", "train", pairs)
    (tmp_path / "toy.toml").write_text(EXPERIMENT)
    return lambda runs="runs": Laboratory(tmp_path / "toy.toml", Corpora(tmp_path), tmp_path / runs, threads=1)


def network_of(architecture):
    torch.manual_seed(0)
    return PaperNetwork(PaperConfig(architecture=architecture, width=32, vocab_size=50)).eval()


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_the_decoder_cannot_see_ahead(architecture):
    source, targets = torch.tensor([[5, 6, 7]] * 2), torch.tensor([[1, 8, 9, 10, 11], [1, 8, 9, 20, 21]])
    first, second = network_of(architecture)(source > 0, targets, source).logits
    torch.testing.assert_close(first[:3], second[:3])
    assert not torch.allclose(first[3], second[3])


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_padding_changes_nothing(architecture):
    network, target = network_of(architecture), torch.tensor([[1, 8, 9]])
    plain, padded = (network(ids > 0, target, ids).logits for ids in map(torch.tensor, ([[5, 6]], [[5, 6, 0, 0]])))
    torch.testing.assert_close(plain, padded)


def test_the_attention_transformer_is_one_lstm_layer_before_two_transformer_layers():
    network = network_of("attention-transformer")
    for side in (network.encoder, network.decoder):
        assert (type(side.recurrent), side.recurrent.num_layers, len(side.layers)) == (torch.nn.LSTM, 1, 2)
        assert side.layers[0].self_attn.num_heads == 8


def test_each_network_learns_is_reported_and_can_be_served(laboratory, tmp_path):
    lab = laboratory()
    [sweep] = lab.experiment.sweeps
    outcomes = [lab.run(trial, lambda _: None) for trial in lab.experiment.trials(sweep)]
    for _, model, epochs in outcomes:
        assert [epoch["epoch"] for epoch in epochs] == list(range(1, 11))
        assert epochs[-1]["loss"] < epochs[0]["loss"]
        assert epochs[-1]["bleu"] > 50
        translator = Translator.load(Checkpoint.find(str(model)), EngineOptions(tmp_path / "converted"))
        assert translator.translate_texts(["मला उद्या चहा पाहिजे होतं ना"], "hi")[0].endswith(" चाहिए था ना।")
    assert table(sweep, outcomes).splitlines()[4].startswith(f"| bahdanau | {epochs[-1]['bleu']:.2f} |")
    plot(sweep, outcomes, tmp_path / "plot.png")
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")


def test_a_stopped_trial_goes_on_to_the_same_result_and_a_finished_one_is_not_run_again(laboratory):
    def stop_half_way(done):
        if done > 0.5:
            raise KeyboardInterrupt

    trial, progress = laboratory().experiment.defaults.model_copy(update={"epochs": 3}), []
    with pytest.raises(KeyboardInterrupt):
        laboratory().run(trial, stop_half_way)
    resumed, whole = laboratory().run(trial, progress.append), laboratory("other").run(trial, lambda _: None)
    assert progress[0] > 1 / 3
    assert [epoch["loss"] for epoch in resumed.epochs] == [epoch["loss"] for epoch in whole.epochs]
    assert laboratory().run(trial, stop_half_way) == resumed


def test_the_papers_filtering_and_a_clean_split():
    data = Data(sets=["hindi-marathi/chat-written"], scored_rows=10_000, punctuation=False)
    material = Material(data, Corpora(), Direction("mr", "hi"), max_words=6, seed=1)
    training, test = material.training(Mix.NONE, None), material.test(Mix.NONE)
    assert 3.7 < len(training) / len(test) <= 4
    assert max(len(side.split()) for pair in training for side in pair) == 6
    assert not set("?,.।") & set("".join(side for pair in training for side in pair))
    assert not {fingerprint(pair.source) for pair in training} & {fingerprint(pair.source) for pair in test}
    with pytest.raises(KhichdiError, match="wants 9000 pairs"):
        material.training(Mix.NONE, 9_000)


@pytest.mark.parametrize("path", sorted((ROOT / "experiments").rglob("*.toml")), ids=lambda path: path.stem)
def test_the_repositorys_experiments_are_valid(path):
    assert Recipe.read(path).mix if path.stem.endswith("base") else Experiment.read(path).sweeps


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [("vary.network", "vary.netwrok", "netwrok"), ('"bahdanau"', '"base"', r"no \[base\]"), ("32", "30", "width")],
)
def test_a_mistake_is_named_before_anything_trains(tmp_path, old, new, fault):
    (tmp_path / "toy.toml").write_text(EXPERIMENT.replace(old, new))
    with pytest.raises(KhichdiError, match=fault):
        Experiment.read(tmp_path / "toy.toml")
