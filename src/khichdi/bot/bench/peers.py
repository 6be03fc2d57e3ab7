"""What khichdi is measured against: a model of opus-mt's shape, served in the two usual ways.

Its weights are random, so each output is forced to its reference's length. Both sides get one token
for each word and mark, and a tenth more for split words: fewer than opus-mt needs for Hinglish.
"""

import re
import statistics
import tempfile
import time
from pathlib import Path

import ctranslate2
import torch
from ctranslate2.converters.transformers import MarianMTLoader
from tokenizers import Tokenizer, models
from transformers import MarianConfig, MarianMTModel, PreTrainedTokenizerFast

from khichdi.bot.bench.serving import Figures
from khichdi.model.corpora import Pair

_VOCABULARY = [*(f"w{index}" for index in range(59_997)), "<unk>", "</s>", "<pad>"]
_BEAMS = 4
_BATCH = 32
_SINGLE_MESSAGES = 30
_BATCHED_MESSAGES = 640


def peers(pairs: list[Pair], threads: int) -> Figures:
    torch.manual_seed(0)
    torch.set_num_threads(threads)
    network = MarianMTModel(_config()).eval()
    lengths = [(_tokens(source), _tokens(target)) for source, target in pairs[:_BATCHED_MESSAGES]]
    single = [_time_transformers(network, *each) for each in lengths[: _SINGLE_MESSAGES + 1]][1:]
    with tempfile.TemporaryDirectory() as folder:
        _convert(network, Path(folder))
        alone = [ctranslate2.Translator(folder, intra_threads=count) for count in {1, threads}]
        together = ctranslate2.Translator(folder, inter_threads=threads, intra_threads=1)
    # One message is quicker on one thread on some machines and on all on others. The peer gets its best.
    alone_seconds = min(
        statistics.median(_time_ctranslate(translator, [[each]]) for each in lengths[:_SINGLE_MESSAGES])
        for translator in alone
    )
    ordered = sorted(lengths, key=lambda each: each[::-1])
    batched_seconds = _time_ctranslate(
        together, [ordered[start : start + _BATCH] for start in range(0, len(ordered), _BATCH)]
    )
    return {
        "transformers peer: messages a second": len(single) / sum(single),
        "transformers peer: one message, p50 ms": 1000 * statistics.median(single),
        "CTranslate2 peer: messages a second": len(lengths) / batched_seconds,
        "CTranslate2 peer: one message, p50 ms": 1000 * alone_seconds,
    }


def _tokens(text: str) -> int:
    return round(1.1 * len(re.findall(r"[\w\u0900-\u0963]+|\S", text))) + 1


def _config() -> MarianConfig:
    last = len(_VOCABULARY) - 1
    sides = {
        f"{side}_{name}": value
        for side in ("encoder", "decoder")
        for name, value in (("layers", 6), ("attention_heads", 8), ("ffn_dim", 2_048))
    }
    tokens = {
        "pad_token_id": last,
        "decoder_start_token_id": last,
        "eos_token_id": last - 1,
        "forced_eos_token_id": None,
    }
    return MarianConfig.from_dict(
        {"vocab_size": last + 1, "d_model": 512, "activation_function": "swish", **sides, **tokens}
    )


def _convert(network: MarianMTModel, folder: Path) -> None:
    words = Tokenizer(models.WordLevel({word: index for index, word in enumerate(_VOCABULARY)}, "<unk>"))
    tokenizer = PreTrainedTokenizerFast(tokenizer_object=words, unk_token="<unk>", eos_token="</s>", pad_token="<pad>")
    specification = MarianMTLoader()(network, tokenizer)
    specification.validate()
    specification.optimize(quantization="int8")
    specification.save(str(folder))


@torch.inference_mode()
def _time_transformers(network: MarianMTModel, source_tokens: int, target_tokens: int) -> float:
    started = time.perf_counter()
    source = torch.arange(source_tokens)[None]
    network.generate(source, num_beams=_BEAMS, min_new_tokens=target_tokens, max_new_tokens=target_tokens)
    return time.perf_counter() - started


def _time_ctranslate(translator: ctranslate2.Translator, batches: list[list[tuple[int, int]]]) -> float:
    started, pending = time.perf_counter(), []
    for batch in batches:
        length = round(statistics.mean(target for _, target in batch))
        sources = [_VOCABULARY[:source] for source, _ in batch]
        pending += translator.translate_batch(
            sources, beam_size=_BEAMS, min_decoding_length=length, max_decoding_length=length, asynchronous=True
        )
    for result in pending:
        result.result()
    return time.perf_counter() - started
