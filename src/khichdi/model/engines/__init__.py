"""What runs the network: CTranslate2, or transformers for what it cannot convert."""

import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from khichdi.model.checkpoint import PAPER_MODEL_TYPE, Checkpoint
from khichdi.model.codec import Codec
from khichdi.model.engines.search import Engine

log = logging.getLogger(__name__)

EngineName = Literal["auto", "ctranslate2", "transformers"]
Device = Literal["auto", "cpu", "cuda"]


@dataclass(frozen=True)
class EngineOptions:
    cache: Path
    """Where converted models are kept."""
    engine: EngineName = "auto"
    device: Device = "auto"
    threads: int = 1


def load_engine(checkpoint: Checkpoint, codec: Codec, options: EngineOptions) -> Engine:
    is_unconvertible = checkpoint.config.get("model_type") == PAPER_MODEL_TYPE
    if options.engine == "ctranslate2" or (options.engine == "auto" and not is_unconvertible):
        from khichdi.model.engines.conversion import ConversionError
        from khichdi.model.engines.ctranslate import CTranslateEngine

        try:
            return CTranslateEngine(checkpoint, codec, options)
        except ConversionError as error:
            if options.engine == "ctranslate2":
                raise
            log.warning("%s Trying it with transformers, which is slower.", error)

    from khichdi.model.engines.transformer import TransformersEngine

    return TransformersEngine(checkpoint, codec, options)
