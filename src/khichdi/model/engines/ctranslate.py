"""The CTranslate2 engine: int8 on a CPU, half precision on CUDA."""

import ctypes
import logging
import math
import sysconfig
from collections.abc import Sequence
from pathlib import Path

import ctranslate2

from khichdi.errors import KhichdiError
from khichdi.model.checkpoint import Checkpoint
from khichdi.model.codec import Codec, Tokens
from khichdi.model.engines import EngineOptions
from khichdi.model.engines.conversion import converted
from khichdi.model.engines.search import MAX_TOKENS, Hypothesis, Search, longest_output

log = logging.getLogger(__name__)

_QUANTISATION = {"cpu": "int8_float32", "cuda": "float16"}
_BATCH_SENTENCES = {"cpu": 16, "cuda": 256}


class CTranslateEngine:
    def __init__(self, checkpoint: Checkpoint, codec: Codec, options: EngineOptions) -> None:
        self._checkpoint, self._codec, self._options = checkpoint, codec, options
        if options.device == "cuda" or (options.device == "auto" and ctranslate2.get_cuda_device_count()):
            try:
                _load_cublas()
                self._load("cuda")
                return
            except (RuntimeError, ValueError, OSError) as error:
                if options.device == "cuda":
                    raise KhichdiError(f"CUDA cannot be used ({error}); set KHICHDI_DEVICE=cpu.") from error
                log.warning("CUDA cannot be used (%s), so the CPU translates.", error)
        self._load("cpu")

    def generate(self, sources: Sequence[Tokens], search: Search) -> list[list[Hypothesis]]:
        prefix = self._codec.target_prefix
        results = self._translator.translate_batch(
            sources,
            target_prefix=[prefix] * len(sources) if prefix else None,
            # CTranslate2 sorts by length and gives each thread a batch.
            max_batch_size=min(self._batch_size, math.ceil(len(sources) / self._translator.num_translators)),
            beam_size=search.beams,
            num_hypotheses=search.hypotheses,
            no_repeat_ngram_size=search.no_repeated_ngrams,
            max_input_length=MAX_TOKENS,
            max_decoding_length=longest_output(sources),
            return_scores=True,
        )
        return [list(map(Hypothesis, result.hypotheses, result.scores)) for result in results]

    def _load(self, device: str) -> None:
        folder = converted(self._checkpoint, self._options.cache, _QUANTISATION[device])
        threads = self._options.threads if device == "cpu" else 1
        self._translator = ctranslate2.Translator(str(folder), device, inter_threads=threads, intra_threads=1)
        self._batch_size = _BATCH_SENTENCES[device]
        self.description = f"CTranslate2 {self._translator.compute_type} on {device}"
        # Only a real translation shows that the CUDA libraries are there. It also warms the model.
        self.generate([self._codec.source_tokens("namaste", "en")], Search(beams=1))


def _load_cublas() -> None:
    """CTranslate2 needs cuBLAS 12, and does not look where pip puts it."""
    for library in Path(sysconfig.get_path("purelib")).glob("nvidia/cublas/lib/libcublas.so.12"):
        ctypes.CDLL(str(library), ctypes.RTLD_GLOBAL)
