"""The untrained network: a BART whose layers start from a multilingual BERT's, the donor."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn
from transformers import (
    AutoModel,
    AutoTokenizer,
    BartConfig,
    BartForConditionalGeneration,
    PreTrainedTokenizerFast,
)

from khichdi.model.training.recipe import Shape

_MAX_POSITIONS = 256
_BART_POSITION_OFFSET = 2
_NATIVE_SHARE = 0.75
_LAYER_PARTS = {
    "self_attn.q_proj": "attention.self.query",
    "self_attn.k_proj": "attention.self.key",
    "self_attn.v_proj": "attention.self.value",
    "self_attn.out_proj": "attention.output.dense",
    "fc1": "intermediate.dense",
    "fc2": "output.dense",
    "final_layer_norm": "output.LayerNorm",
}


@torch.no_grad()
def build_network(
    shape: Shape, tokenizer: PreTrainedTokenizerFast, native_forms: Mapping[str, str]
) -> BartForConditionalGeneration:
    """`native_forms` maps romanised Hindi words to Devanagari, where the donor knows their meaning."""
    donor = AutoModel.from_pretrained(shape.donor)
    network = BartForConditionalGeneration(
        BartConfig.from_dict(
            {
                "vocab_size": len(tokenizer),
                "d_model": donor.config.hidden_size,
                "encoder_layers": shape.encoder_layers,
                "decoder_layers": shape.decoder_layers,
                "encoder_attention_heads": donor.config.num_attention_heads,
                "decoder_attention_heads": donor.config.num_attention_heads,
                "encoder_ffn_dim": donor.config.intermediate_size,
                "decoder_ffn_dim": donor.config.intermediate_size,
                "max_position_embeddings": _MAX_POSITIONS,
                "dropout": shape.dropout,
                "pad_token_id": tokenizer.pad_token_id,
                "bos_token_id": tokenizer.bos_token_id,
                "eos_token_id": tokenizer.eos_token_id,
                "decoder_start_token_id": tokenizer.bos_token_id,
                "forced_eos_token_id": None,
                "normalize_before": False,  # read by CTranslate2's converter
            }
        )
    )
    # In the decoder the donor's norm goes after the new cross-attention, so that the feed-forward
    # layer starts with the inputs it was trained on.
    _copy_layers(donor, network.model.encoder, attention_norm="self_attn_layer_norm")
    _copy_layers(donor, network.model.decoder, attention_norm="encoder_attn_layer_norm")

    donor_tokenizer = AutoTokenizer.from_pretrained(shape.donor).backend_tokenizer
    donor_embeddings: Tensor = donor.embeddings.word_embeddings.weight

    def embed(piece: str) -> Tensor:
        return donor_embeddings[[token.id for token in donor_tokenizer.model.tokenize(piece)]].mean(0)

    embeddings = network.model.shared.weight
    for piece, index in tokenizer.get_vocab().items():
        if any(character.isalnum() or character.isascii() for character in piece) and not piece.startswith("<"):
            embeddings[index] = embed(piece)
            word = piece.removeprefix("▁")
            if word != piece and word in native_forms:
                embeddings[index].lerp_(embed(f"▁{native_forms[word]}"), _NATIVE_SHARE)
        else:
            embeddings[index] = donor_embeddings.mean(0) + torch.randn(donor.config.hidden_size) * 0.05
    return network


def _copy_layers(donor: nn.Module, stack: nn.Module, attention_norm: str) -> None:
    copies = {"layernorm_embedding": "embeddings.LayerNorm"}
    for index in range(len(stack.get_submodule("layers")._modules)):
        for ours, theirs in {**_LAYER_PARTS, attention_norm: "attention.output.LayerNorm"}.items():
            copies[f"layers.{index}.{ours}"] = f"encoder.layer.{index}.{theirs}"
    for ours, theirs in copies.items():
        stack.get_submodule(ours).load_state_dict(donor.get_submodule(theirs).state_dict())
    stack.get_parameter("embed_positions.weight")[_BART_POSITION_OFFSET:] = (
        donor.get_parameter("embeddings.position_embeddings.weight")[:_MAX_POSITIONS]
        + donor.get_parameter("embeddings.token_type_embeddings.weight")[0]
    )
