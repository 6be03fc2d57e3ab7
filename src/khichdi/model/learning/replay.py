"""The general pairs that ship in the package: replayed so that nothing is forgotten, and consulted
as a picture of the language that the base model already knows."""

from collections import Counter, defaultdict

from khichdi.model.corpora import Corpora, Pair
from khichdi.model.glossary import sound_of
from khichdi.model.learning.material import words_in

_SETS = ("chat-written", "chat-targeted")
_FUNCTION_WORDS = 60


class Replay:
    def __init__(self) -> None:
        corpora = Corpora()
        self.pairs = [pair for name in _SETS for pair in corpora.training_pairs(name)]
        self.general_set = corpora.pairs("chat-written", "dev")
        self.source_counts = Counter(word for pair in self.pairs for word in set(words_in(pair.source)))
        self._by_target_word: defaultdict[str, list[Pair]] = defaultdict(list)
        for pair in self.pairs:
            for word in set(words_in(pair.target)):
                self._by_target_word[word].append(pair)
        self.target_counts = Counter({word: len(pairs) for word, pairs in self._by_target_word.items()})
        self.function_words = {word for word, _ in self.target_counts.most_common(_FUNCTION_WORDS)}
        self._english_sounds = {sound_of(word) for word in self.target_counts}

    def is_new(self, word: str) -> bool:
        """Neither Hindi nor English as far as these pairs know."""
        return len(word) > 2 and self.source_counts[word] < 3 and sound_of(word) not in self._english_sounds

    def pairs_meaning(self, meaning: str) -> list[Pair]:
        """Those whose target has this word or phrase."""
        if not (words := words_in(meaning)):
            return []
        rarest = self._by_target_word.get(min(words, key=self.target_counts.__getitem__), [])
        return [pair for pair in rarest if f" {' '.join(words)} " in f" {' '.join(words_in(pair.target))} "]
