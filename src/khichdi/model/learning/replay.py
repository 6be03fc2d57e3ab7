"""The general pairs that ship in the package: replayed so that nothing is forgotten, and consulted
as a picture of the language that the base model already knows."""

from collections import Counter, defaultdict
from collections.abc import Collection

from khichdi.model.corpora import Corpora, Pair
from khichdi.model.glossary import sound_of
from khichdi.model.languages import Direction, require_target
from khichdi.model.learning.material import Task, words_in
from khichdi.model.training.cleaning import answers_in_shorthand

_TRIPLES = "hindi-marathi/chat-*"
# For each target language, sets and the language that they are read from.
_SETS = {
    "en": [("hinglish-english/chat-*", "hi"), ("hindi-marathi/chat-written", "mr")],
    "hi-Latn": [("hinglish-english/chat-targeted", "en"), (_TRIPLES, "en"), ("hindi-marathi/chat-written", "mr")],
    "hi": [(_TRIPLES, "en"), (_TRIPLES, "mr"), (_TRIPLES, "hi-Latn")],
    "mr": [(_TRIPLES, "en"), (_TRIPLES, "hi")],
}
_OTHER_DIRECTIONS = [Direction(*each.split()) for each in ("en hi-Latn", "en hi", "mr hi", "en mr", "hi mr")]
_FUNCTION_WORDS = 60


class General:
    """For a model that translates into `languages`."""

    def __init__(self, languages: Collection[str]) -> None:
        require_target("en", languages)
        corpora = Corpora()
        self.pairs = {
            language: [
                pair
                for name, source in _SETS[language]
                for pair in corpora.training_pairs(name, Direction(source, language))
                if not answers_in_shorthand(pair, language)
            ]
            for language in languages
        }
        self.test_set = list(map(Task, corpora.pairs("chat-written", "dev"))) + other_directions(languages)


def other_directions(languages: Collection[str]) -> list[Task]:
    """The dev set in those directions that do not lead into English."""
    return [
        Task(pair, direction.target)
        for direction in _OTHER_DIRECTIONS
        if direction.target in languages
        for pair in Corpora().pairs("hindi-marathi/chat-written", "dev", direction)
    ]


class Replay:
    """The general pairs into one language, and what they say of its words."""

    def __init__(self, language: str, pairs: list[Pair]) -> None:
        self.language = language
        self.pairs = pairs
        self.source_counts = Counter(word for pair in pairs for word in set(words_in(pair.source)))
        self._by_target_word: defaultdict[str, list[Pair]] = defaultdict(list)
        for pair in pairs:
            for word in set(words_in(pair.target)):
                self._by_target_word[word].append(pair)
        self.target_counts = Counter({word: len(found) for word, found in self._by_target_word.items()})
        self.function_words = {word for word, _ in self.target_counts.most_common(_FUNCTION_WORDS)}
        self._target_sounds = {sound_of(word) for word in self.target_counts}

    def is_new(self, word: str) -> bool:
        """In neither language, as far as these pairs know."""
        return len(word) > 2 and self.source_counts[word] < 3 and sound_of(word) not in self._target_sounds

    def pairs_meaning(self, meaning: str) -> list[Pair]:
        """Those whose target has this word or phrase."""
        if not (words := words_in(meaning)):
            return []
        rarest = self._by_target_word.get(min(words, key=self.target_counts.__getitem__), [])
        return [pair for pair in rarest if f" {' '.join(words)} " in f" {' '.join(words_in(pair.target))} "]
