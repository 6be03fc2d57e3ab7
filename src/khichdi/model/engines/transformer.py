"""The transformers engine, for models that CTranslate2 cannot convert."""

from collections.abc import Sequence

import torch

from khichdi.errors import KhichdiError
from khichdi.model.checkpoint import Checkpoint
from khichdi.model.codec import Codec, Tokens
from khichdi.model.engines import EngineOptions
from khichdi.model.engines.search import MAX_TOKENS, Hypothesis, Search, longest_output
from khichdi.model.loading import load_network

_BATCH_SENTENCES = 32


class TransformersEngine:
    def __init__(self, checkpoint: Checkpoint, codec: Codec, options: EngineOptions) -> None:
        if options.device == "cuda" and not torch.cuda.is_available():
            raise KhichdiError("CUDA cannot be used (torch finds no GPU); set KHICHDI_DEVICE=cpu.")
        device = "cuda" if options.device != "cpu" and torch.cuda.is_available() else "cpu"
        torch.set_num_threads(options.threads)
        self._network = load_network(checkpoint).to(device).eval()
        self._network.generation_config.max_length = None
        self._codec = codec
        self.description = f"transformers on {device}"

    def generate(self, sources: Sequence[Tokens], search: Search) -> list[list[Hypothesis]]:
        order = sorted(range(len(sources)), key=lambda index: len(sources[index]))
        found: dict[int, list[Hypothesis]] = {}
        for start in range(0, len(order), _BATCH_SENTENCES):
            batch = order[start : start + _BATCH_SENTENCES]
            found.update(zip(batch, self._generate([sources[index] for index in batch], search), strict=True))
        return [found[index] for index in range(len(sources))]

    @torch.inference_mode()
    def _generate(self, sources: list[Tokens], search: Search) -> list[list[Hypothesis]]:
        config = self._network.config
        ids = [torch.tensor(self._codec.ids(tokens[:MAX_TOKENS])) for tokens in sources]
        padded = torch.nn.utils.rnn.pad_sequence(ids, True, config.pad_token_id).to(self._network.device)
        output = self._network.generate(
            input_ids=padded,
            attention_mask=padded != config.pad_token_id,
            num_beams=max(search.beams, 2),  # only beam search reports scores
            num_return_sequences=search.hypotheses,
            no_repeat_ngram_size=search.no_repeated_ngrams,
            forced_bos_token_id=next(iter(self._codec.ids(self._codec.target_prefix)), None),
            max_new_tokens=longest_output(sources),
            early_stopping=True,
            do_sample=False,
            output_scores=True,
            return_dict_in_generate=True,
        )
        unspoken = {config.pad_token_id, config.eos_token_id}
        hypotheses = [
            Hypothesis(self._codec.tokens([index for index in sequence[1:] if index not in unspoken]), score)
            for sequence, score in zip(output.sequences.tolist(), output.sequences_scores.tolist(), strict=True)
        ]
        return [hypotheses[start : start + search.hypotheses] for start in range(0, len(hypotheses), search.hypotheses)]
