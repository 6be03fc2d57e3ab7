"""Between sentences and a model's tokens."""

import re
from typing import Any, Protocol

from tokenizers import Tokenizer

from khichdi.errors import KhichdiError
from khichdi.model import notation
from khichdi.model.checkpoint import Checkpoint
from khichdi.model.spans import PLACEHOLDERS

Tokens = list[str]


class Codec(Protocol):
    target_prefix: Tokens
    """What the output is made to start with, for models that take the language that way."""

    def source_tokens(self, sentence: str, target_language: str) -> Tokens: ...

    def target_tokens(self, translation: str) -> Tokens: ...

    def read(self, tokens: Tokens, source: str) -> str: ...

    def ids(self, tokens: Tokens) -> list[int]: ...

    def tokens(self, ids: list[int]) -> Tokens: ...


def load_codec(checkpoint: Checkpoint) -> Codec:
    try:
        return OurCodec(checkpoint) if checkpoint.is_ours else ForeignCodec(checkpoint)
    except KhichdiError:
        raise
    except Exception as error:
        raise KhichdiError(f"The tokenizer in {checkpoint.folder} cannot be loaded: {error}") from error


class OurCodec:
    """Needs neither transformers nor torch, which keeps a worker small and quick to start."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        self.target_prefix: Tokens = []
        self._tokenizer = Tokenizer.from_file(str(checkpoint.folder / "tokenizer.json"))
        self._ids: dict[str, int] = self._tokenizer.get_vocab()
        self._tokens = sorted(self._ids, key=self._ids.__getitem__)

    def source_tokens(self, sentence: str, target_language: str) -> Tokens:
        return list(self._tokenizer.encode(notation.write_source(sentence, target_language)).tokens)

    def target_tokens(self, translation: str) -> Tokens:
        return list(self._tokenizer.encode(notation.write_target(translation)).tokens)

    def read(self, tokens: Tokens, source: str) -> str:
        return notation.read_target(self._tokenizer.decode(self.ids(tokens)), source)

    def ids(self, tokens: Tokens) -> list[int]:
        return [self._ids[token] for token in tokens]

    def tokens(self, ids: list[int]) -> Tokens:
        return [self._tokens[index] for index in ids]


class ForeignCodec:
    """Marian, NLLB, M2M100, mBART and T5, each told in its own way to turn Hindi into English."""

    # Source language, and the token that starts English: NLLB's, mBART's and M2M100's.
    _LANGUAGE_CODES = (("hin_Deva", "eng_Latn"), ("hi_IN", "en_XX"), ("hi", "__en__"))
    _SPELT_PLACEHOLDERS = str.maketrans({mark: f"[{number}]" for number, mark in enumerate(PLACEHOLDERS, 1)})
    _SPELT_PLACEHOLDER = re.compile(rf"\[ ?([1-{len(PLACEHOLDERS)}]) ?\]")

    def __init__(self, checkpoint: Checkpoint) -> None:
        from transformers import AutoTokenizer

        self._tokenizer: Any = AutoTokenizer.from_pretrained(checkpoint.folder, trust_remote_code=False)
        vocabulary = self._tokenizer.get_vocab()
        self.target_prefix: Tokens = []
        for hindi, english in self._LANGUAGE_CODES:
            if english in vocabulary:
                self._tokenizer.src_lang, self._tokenizer.tgt_lang = hindi, english.strip("_")
                self.target_prefix = [english]
        self._prompt = next((f"{tag} " for tag in (">>eng<<", ">>en<<") if tag in vocabulary), "")
        if "t5" in checkpoint.config.get("model_type", ""):
            self._prompt = "translate Hindi to English: "

    def source_tokens(self, sentence: str, target_language: str) -> Tokens:
        return self.tokens(self._tokenizer(self._prompt + sentence.translate(self._SPELT_PLACEHOLDERS)).input_ids)

    def target_tokens(self, translation: str) -> Tokens:
        return self.tokens(self._tokenizer(text_target=translation.translate(self._SPELT_PLACEHOLDERS)).input_ids)

    def read(self, tokens: Tokens, source: str) -> str:
        text = self._tokenizer.decode(self.ids(tokens[len(self.target_prefix) :]), skip_special_tokens=True)
        return self._SPELT_PLACEHOLDER.sub(lambda match: PLACEHOLDERS[int(match[1]) - 1], str(text)).strip()

    def ids(self, tokens: Tokens) -> list[int]:
        return list(self._tokenizer.convert_tokens_to_ids(tokens))

    def tokens(self, ids: list[int]) -> Tokens:
        return list(self._tokenizer.convert_ids_to_tokens(ids))
