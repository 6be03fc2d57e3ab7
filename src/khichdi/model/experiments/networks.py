"""The Attention Transformer (Farhan and Rafi, WMT 2020) and its two baselines, as transformers models."""

from dataclasses import dataclass
from typing import Any, Literal

import torch
from torch import Tensor, nn
from transformers import AutoConfig, AutoModelForSeq2SeqLM, GenerationMixin, PreTrainedConfig, PreTrainedModel
from transformers.modeling_outputs import Seq2SeqLMOutput
from transformers.utils.generic import ModelOutput

from khichdi.model.checkpoint import PAPER_MODEL_TYPE

Architecture = Literal["attention-transformer", "transformer", "bahdanau"]

HEADS = 8
_TRANSFORMER_LAYERS = 2


class PaperConfig(PreTrainedConfig):
    model_type = PAPER_MODEL_TYPE

    architecture: Architecture = "attention-transformer"
    vocab_size: int = 1_000
    width: int = 512
    dropout: float = 0.1
    pad_token_id: int = 0
    decoder_start_token_id: int = 1
    eos_token_id: int = 2
    is_encoder_decoder: bool = True
    use_cache: bool = False


@dataclass
class Encoded(ModelOutput):
    last_hidden_state: Tensor
    context: Tensor | None = None
    """The recurrent layer's output at the source's last token."""


class _Encoder(nn.Module):
    main_input_name = "input_ids"

    def __init__(self, config: PaperConfig) -> None:
        super().__init__()
        self.embedding = nn.Embedding(config.vocab_size, config.width)
        self.recurrent = _recurrent_layer(config)
        layers = 0 if config.architecture == "bahdanau" else _TRANSFORMER_LAYERS
        self.layers = nn.ModuleList(nn.TransformerEncoderLayer(**_layer_options(config)) for _ in range(layers))

    def forward(self, input_ids: Tensor, attention_mask: Tensor, **_: Any) -> Encoded:
        hidden, context = self.embedding(input_ids), None
        if self.recurrent:
            hidden = self.recurrent(hidden)[0]
            context = hidden[torch.arange(len(hidden)), attention_mask.sum(dim=1) - 1]
        hidden = _with_positions(hidden, is_small=bool(self.recurrent)) if self.layers else hidden
        for layer in self.layers:
            hidden = layer(hidden, src_key_padding_mask=attention_mask == 0)
        return Encoded(hidden, context)


class _TransformerDecoder(nn.Module):
    """In the Attention Transformer, an LSTM that starts from the encoder's context comes first."""

    def __init__(self, config: PaperConfig) -> None:
        super().__init__()
        self.recurrent = _recurrent_layer(config)
        self.layers = nn.ModuleList(
            nn.TransformerDecoderLayer(**_layer_options(config)) for _ in range(_TRANSFORMER_LAYERS)
        )

    def forward(self, hidden: Tensor, source: Encoded, is_padding: Tensor) -> Tensor:
        if self.recurrent and source.context is not None:
            hidden = self.recurrent(hidden, (source.context[None], torch.zeros_like(source.context[None])))[0]
        hidden = _with_positions(hidden, is_small=bool(self.recurrent))
        is_ahead = torch.ones(hidden.shape[1], hidden.shape[1], dtype=torch.bool, device=hidden.device).triu(1)
        for layer in self.layers:
            hidden = layer(hidden, source.last_hidden_state, tgt_mask=is_ahead, memory_key_padding_mask=is_padding)
        return hidden


class _BahdanauDecoder(nn.Module):
    """A GRU that attends to the source before each step, and so cannot take its steps in parallel."""

    def __init__(self, config: PaperConfig) -> None:
        super().__init__()
        self.key, self.query = nn.Linear(config.width, config.width), nn.Linear(config.width, config.width)
        self.score = nn.Linear(config.width, 1)
        self.cell = nn.GRUCell(2 * config.width, config.width)

    def forward(self, hidden: Tensor, source: Encoded, is_padding: Tensor) -> Tensor:
        keys, state, states = self.key(source.last_hidden_state), source.context, []
        for token in hidden.unbind(dim=1):
            scores = self.score(torch.tanh(keys + self.query(state)[:, None]))
            weights = scores.masked_fill(is_padding[..., None], -torch.inf).softmax(dim=1)
            state = self.cell(torch.cat([(weights * source.last_hidden_state).sum(dim=1), token], dim=1), state)
            states.append(state)
        return torch.stack(states, dim=1)


class PaperNetwork(PreTrainedModel, GenerationMixin):
    config_class = PaperConfig

    def __init__(self, config: PaperConfig) -> None:
        super().__init__(config)
        self.encoder = _Encoder(config)
        self.decoder = (_BahdanauDecoder if config.architecture == "bahdanau" else _TransformerDecoder)(config)
        self.lm_head: nn.Linear = nn.Linear(config.width, config.vocab_size)
        self.post_init()  # type: ignore[no-untyped-call]

    def forward(
        self,
        attention_mask: Tensor,
        decoder_input_ids: Tensor,
        input_ids: Tensor | None = None,
        encoder_outputs: Encoded | None = None,
        logits_to_keep: int = 0,
        **_: Any,
    ) -> Seq2SeqLMOutput:
        source = encoder_outputs or self.encoder(input_ids, attention_mask)
        hidden = self.decoder(self.encoder.embedding(decoder_input_ids), source, attention_mask == 0)
        return Seq2SeqLMOutput(logits=self.lm_head(hidden[:, -logits_to_keep:]))

    def get_output_embeddings(self) -> nn.Linear:
        return self.lm_head

    def _init_weights(self, module: nn.Module) -> None:
        """torch's own starting weights stay."""


def _recurrent_layer(config: PaperConfig) -> nn.RNNBase | None:
    kind = {"attention-transformer": nn.LSTM, "bahdanau": nn.GRU}.get(config.architecture)
    return kind(config.width, config.width, batch_first=True) if kind else None


def _layer_options(config: PaperConfig) -> dict[str, Any]:
    sizes = {"d_model": config.width, "nhead": HEADS, "dim_feedforward": 4 * config.width}
    return sizes | {"dropout": config.dropout, "batch_first": True}


def _with_positions(hidden: Tensor, is_small: bool) -> Tensor:
    """An LSTM's outputs are small, and would be drowned by the positions if they were not scaled up."""
    _, length, width = hidden.shape
    hidden = hidden * width**0.5 if is_small else hidden
    angles = torch.arange(length)[:, None] / 10_000 ** (torch.arange(0, width, 2) / width)
    return hidden + torch.stack([angles.sin(), angles.cos()], dim=-1).flatten(1).to(hidden)


AutoConfig.register(PAPER_MODEL_TYPE, PaperConfig)
AutoModelForSeq2SeqLM.register(PaperConfig, PaperNetwork)
