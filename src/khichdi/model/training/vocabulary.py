"""Learning the subword vocabulary, which source and target share."""

import io
import json
import re
from collections.abc import Iterable

import sentencepiece
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers
from transformers import PreTrainedTokenizerFast

from khichdi.model.notation import LANGUAGE_TAGS, SYMBOLS

PAD, START, END, UNKNOWN = "<pad>", "<s>", "</s>", "<unk>"
_SPECIAL = (PAD, START, END, UNKNOWN, *LANGUAGE_TAGS.values())
_TAG = re.compile("|".join(LANGUAGE_TAGS.values()))
_BYTES = tuple(f"<0x{byte:02X}>" for byte in range(256))
# SentencePiece never joins an apostrophe to letters; one piece each saves a decoding step.
_CONTRACTIONS = ("'s", "'t", "'m", "'d", "'ll", "'re", "'ve")
_SAMPLING_SMOOTHNESS = 0.35


def learn_vocabulary(lines: Iterable[str], size: int) -> PreTrainedTokenizerFast:
    """A unigram model in which any character outside the pieces is spelt as its bytes."""
    whole = (*SYMBOLS, *(f"▁{symbol}" for symbol in SYMBOLS[2:]), *_CONTRACTIONS)
    fixed = (*_SPECIAL, *_BYTES, *whole)
    unmarked = str.maketrans(dict.fromkeys(SYMBOLS))
    trained = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=(_TAG.sub("", line).translate(unmarked) for line in lines),
        model_writer=trained,
        vocab_size=size - len(fixed) + 1,  # its own <unk> is dropped below
        bos_id=-1,
        eos_id=-1,
        hard_vocab_limit=False,  # a small corpus gets fewer
        split_digits=True,
        character_coverage=0.99995,
        normalization_rule_name="identity",
        minloglevel=2,
    )
    learnt = sentencepiece.SentencePieceProcessor(model_proto=trained.getvalue())
    pieces = [(piece, 0.0) for piece in fixed]
    pieces += [(learnt.id_to_piece(index), learnt.get_score(index)) for index in range(1, len(learnt))]

    tokenizer = Tokenizer(models.Unigram(pieces, unk_id=_SPECIAL.index(UNKNOWN), byte_fallback=True))
    tokenizer.add_special_tokens(list(_SPECIAL))
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    tokenizer.decoder = decoders.Sequence([decoders.Replace("▁", " "), decoders.ByteFallback(), decoders.Fuse()])
    return _finished(tokenizer)


def learn_words(lines: Iterable[str], size: int) -> PreTrainedTokenizerFast:
    """The commonest whole words, and one token for every other."""
    tokenizer = Tokenizer(models.WordLevel(unk_token=UNKNOWN))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    tokenizer.train_from_iterator(
        (_TAG.sub("", line) for line in lines),
        trainers.WordLevelTrainer(vocab_size=size, special_tokens=list(_SPECIAL), show_progress=False),
    )
    return _finished(tokenizer)


def _finished(tokenizer: Tokenizer) -> PreTrainedTokenizerFast:
    tokenizer.post_processor = processors.TemplateProcessing(f"$A {END}", special_tokens=[(END, _SPECIAL.index(END))])
    return PreTrainedTokenizerFast(
        tokenizer_object=tokenizer, pad_token=PAD, bos_token=START, eos_token=END, unk_token=UNKNOWN
    )


def sampling_copy(tokenizer: Tokenizer) -> Tokenizer:
    """The same vocabulary, splitting each word at random, which teaches the model what pieces spell."""
    pieces = [(piece, score) for piece, score in json.loads(tokenizer.to_str())["model"]["vocab"]]
    copy = Tokenizer.from_str(tokenizer.to_str())
    copy.model = models.Unigram(pieces, _SPECIAL.index(UNKNOWN), byte_fallback=True, alpha=_SAMPLING_SMOOTHNESS)
    return copy
