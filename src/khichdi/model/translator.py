"""Messages to translations. The worker, the command line and every score come through here."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Self

from khichdi.model.checkpoint import Checkpoint
from khichdi.model.codec import load_codec
from khichdi.model.confidence import Calibration, read_calibrations
from khichdi.model.corpora import fingerprint
from khichdi.model.decoding import Decoder, Draft
from khichdi.model.detection import Detector
from khichdi.model.emphasis import restore_emphasis
from khichdi.model.engines import EngineOptions, load_engine
from khichdi.model.languages import require_target
from khichdi.model.markup import Sentence
from khichdi.model.messages import Request, Translation
from khichdi.model.reading import Reading, read

LONGEST_BATCH = 1_024
_FAULTY_CONFIDENCE = 0.05


class Translator:
    def __init__(
        self, detector: Detector, decoder: Decoder, calibrations: Mapping[str, Calibration], targets: list[str]
    ) -> None:
        self.detector = detector
        self.decoder = decoder
        self.calibrations = calibrations
        self.targets = targets

    @classmethod
    def load(cls, checkpoint: Checkpoint, options: EngineOptions, taught_words: Iterable[str] = ()) -> Self:
        codec = load_codec(checkpoint)
        decoder = Decoder(codec, load_engine(checkpoint, codec, options))
        detector = Detector(checkpoint.detector_path)
        detector.teach(taught_words)
        return cls(detector, decoder, read_calibrations(checkpoint.folder), checkpoint.targets)

    def translate(self, requests: Sequence[Request]) -> list[Translation]:
        readings = read(requests, self.detector)
        drafts = {}
        for target in {request.target for request in requests}:
            require_target(target, self.targets)
            sentences = [sentence for each in readings if each.request.target == target for sentence in each.foreign]
            phrases = [emphasis.text for sentence in sentences for emphasis in sentence.emphases]
            drafts[target] = self.decoder.decode([sentence.text for sentence in sentences] + phrases, target)
        return [self._assemble(reading, drafts[reading.request.target]) for reading in readings]

    def translate_all(self, requests: Iterable[Request]) -> Iterator[Translation]:
        """Any number, a batch at a time."""
        remaining = iter(requests)
        while batch := list(islice(remaining, LONGEST_BATCH)):
            yield from self.translate(batch)

    def translate_texts(self, texts: Iterable[str], target: str = "en") -> list[str]:
        return [result.text for result in self.translate_all(Request(text, target) for text in texts)]

    def _assemble(self, reading: Reading, drafts: Mapping[str, Draft]) -> Translation:
        # A sentence that the model merely copied keeps its author's capitals and spacing.
        changed = [
            sentence
            for sentence in reading.foreign
            if fingerprint(drafts[sentence.text].text) != fingerprint(sentence.wording)
        ]
        if not changed:
            return reading.untouched()
        text = reading.document.render(
            {sentence: _finish(sentence, drafts, reading.request.target) for sentence in changed}
        )
        used = [drafts[sentence.text] for sentence in changed]
        calibration = self.calibrations[reading.request.target]
        confidence = sum(_confidence(draft, calibration) * (draft.tokens + 1) for draft in used)
        confidence /= sum(draft.tokens + 1 for draft in used)
        is_sure = reading.is_sure and confidence >= calibration.threshold and not any(draft.faults for draft in used)
        return Translation(text, reading.language, confidence, is_translated=True, is_sure=is_sure)


def _confidence(draft: Draft, calibration: Calibration) -> float:
    confidence = calibration.confidence(draft.mean_log_probability, draft.tokens)
    return min(confidence, _FAULTY_CONFIDENCE) if draft.faults else confidence


def _finish(sentence: Sentence, drafts: Mapping[str, Draft], target: str) -> str:
    text = drafts[sentence.text].text
    if sentence.emphases:
        text = restore_emphasis(
            text, sentence.emphases, {phrase: drafts[phrase].text for _, phrase in sentence.emphases}
        )
    if text.rstrip("*_\"')").endswith((".", "?", "!", "…", "।")):
        return text
    if sentence.masked[-1] in "?!":
        return text.rstrip(",;:") + sentence.masked[-1]
    return text.rstrip(",;:") + ("।" if target == "hi" else ".") if sentence.wants_full_stop else text
