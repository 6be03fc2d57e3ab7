"""One retraining run, from the store's corrections to a promoted version or a refusal."""

import contextlib
import hashlib
import logging
import secrets
import time
from collections.abc import Iterator
from dataclasses import asdict, replace
from threading import Event, Thread

from khichdi.errors import KhichdiError
from khichdi.model.checkpoint import Checkpoint
from khichdi.model.corpora import Pair
from khichdi.model.learning.gate import Gate, Verdict
from khichdi.model.learning.material import Contribution, Lesson
from khichdi.model.learning.replay import General
from khichdi.model.learning.syllabus import Syllabus, plan
from khichdi.model.translator import Translator
from khichdi.settings import Settings
from khichdi.worker.findings import findings_of
from khichdi.worker.shelf import Shelf
from khichdi.worker.store import Store
from khichdi.worker.store.facts import RETRAINING_LEASE, RETRAINING_OUTCOME
from khichdi.worker.store.tables import OPERATOR, Correction, Decision, Origin, Run, Version

log = logging.getLogger(__name__)

VERSIONS_KEPT = 3
_LEASE_SECONDS = 20
_CHARTED_RUNS = 60
# A candidate that does harm is tried again nearer to the base model.
_STRENGTHS = (1.0, 0.85, 0.7)


class Skipped(Exception):  # noqa: N818
    """There was no call for a run, and none is recorded."""


def retrain(settings: Settings, store: Store) -> Run:
    with _lease(store):
        store.runs.fail_unfinished()
        try:
            run = _Retraining(settings, store).run()
        except Skipped as skipped:
            store.facts.set(RETRAINING_OUTCOME, f"Skipped. {skipped}")
            raise
        store.facts.set(RETRAINING_OUTCOME, f"{run.decision.capitalize()}. {run.reason}")
        return run


class _Retraining:
    def __init__(self, settings: Settings, store: Store) -> None:
        self._settings = settings
        self._store = store
        self._shelf = Shelf(settings)
        self._workshop = settings.data_dir / "candidates"
        permitted = settings.discord_permits_training
        self._contributions = [_contribution(each, permitted) for each in store.corrections.trainable(permitted)]
        self._ids = {contribution.id for contribution in self._contributions}
        self._versions = {version.name: version for version in store.versions.all(with_corrections=True)}
        pointed = store.versions.serving()
        self._pointed = pointed and self._versions[pointed.name]
        self._serving = self._shelf.usable(self._pointed)
        self._reported_at = 0.0

    def run(self) -> Run:
        digest = hashlib.sha256(
            repr((self._shelf.base.digest, self._settings.discord_permits_training, sorted(self._ids))).encode()
        ).hexdigest()[:16]
        self._prune()
        self._require_change(digest)
        self._run = self._store.runs.start(digest)
        try:
            decision, reason = self._learn()
        except Exception as error:
            decision, reason = Decision.FAILED, _describe_failure(error)
            log.exception("The run failed.")
        finally:
            self._prune()
        self._store.runs.change(self._run.id, decision=decision, reason=reason, progress=1)
        self._store.runs.change(self._run.id, chart=self._chart(), finished_at=time.time())
        return self._store.runs.recent(1)[0]

    @property
    def _why_rebuild(self) -> str | None:
        """Why the version that the store points at must go, gain or no gain."""
        if self._pointed and not self._ids.issuperset(self._pointed.correction_ids):
            return "Corrections that the model held have been withdrawn"
        return "The base model is new, or the last version is damaged" if self._pointed and not self._serving else None

    def _require_change(self, digest: str) -> None:
        last = self._store.runs.latest_finished()
        if self._why_rebuild:
            return
        if not self._contributions:
            raise Skipped("No correction can train the model yet.")
        if self._store.runs.was_rolled_back(digest):
            raise Skipped("The model that these corrections make was rolled back, and none has changed since.")
        if last and last.data_digest == digest and last.decision is not Decision.FAILED:
            raise Skipped("No correction has changed since the last run.")

    def _learn(self) -> tuple[Decision, str]:
        self._report("Screening corrections", 0.02)
        general = General(self._shelf.base.targets)
        syllabus = plan(self._contributions, general, self._shelf.load(None))
        known = set(self._serving.correction_ids) if self._serving else set()
        gate = Gate(syllabus.exam, general.test_set, known)
        self._report("Scoring the serving model", 0.1)
        before = gate.sit(self._shelf.load(self._serving))

        candidate, verdict = None, Verdict(gate, before, before)
        if not syllabus.study:
            objection: str | None = "No sound correction was left to train on."
        elif not gate.fresh and not self._why_rebuild:
            objection = "Too few new corrections could be held out to show a gain. Teaching a word always can."
        else:
            candidate, verdict = self._train(syllabus, general, verdict)
            objection = verdict.harm
            if not objection and not verdict.has_gained and not self._why_rebuild:
                objection = "It showed no clear gain on held-out corrections."

        if objection and self._why_rebuild:
            verdict = replace(verdict, after=gate.sit(self._shelf.load(None)))
        self._record(syllabus, verdict)
        if candidate and not objection:
            self._promote(candidate, syllabus)
            if self._why_rebuild:
                return Decision.PROMOTED, f"{self._why_rebuild}, so it was rebuilt."
            gain = verdict.comparisons["new corrections"].gain
            return (
                Decision.PROMOTED,
                f"It gained {gain:.1f} chrF on held-out corrections, with no real loss in general.",
            )
        if self._why_rebuild:
            self._store.versions.promote(None)
            return Decision.PROMOTED, f"{self._why_rebuild}, so the base model serves. {objection}"
        return Decision.REFUSED, str(objection)

    def _train(self, syllabus: Syllabus, general: General, verdict: Verdict) -> tuple[Checkpoint, Verdict]:
        from khichdi.model.learning.finetuning import FineTuning  # torch, which a skipped run does without

        tuning = FineTuning(self._shelf.base, self._settings.threads)
        taught = [exercise.task for exercise in syllabus.study]
        tuning.train(taught, general, lambda done: self._report("Training", 0.15 + 0.7 * done))
        for strength in _STRENGTHS:
            self._report("Scoring the candidate", 0.9)
            candidate = tuning.save(self._workshop / str(strength), strength)
            translator = Translator.load(candidate, self._settings.engine_options, syllabus.taught_words)
            verdict = replace(verdict, after=verdict.gate.sit(translator))
            if not verdict.harm:
                break
        return candidate, verdict

    def _record(self, syllabus: Syllabus, verdict: Verdict) -> None:
        counts = {
            "corrections": len(self._contributions),
            "set aside": len(syllabus.set_aside),
            "trained pairs": len(syllabus.study),
            "held-out pairs": len(syllabus.exam),
            "words learnt": len(verdict.learnt),
        }
        scores = {name: asdict(comparison) for name, comparison in verdict.comparisons.items()}
        self._store.runs.change(self._run.id, counts=counts, scores=scores)
        self._store.runs.add_findings(self._run.id, findings_of(self._run.id, self._contributions, syllabus, verdict))

    def _promote(self, candidate: Checkpoint, syllabus: Syllabus) -> None:
        name = f"v{self._run.id}"
        version = Version(
            name=name,
            base_digest=self._shelf.base.digest,
            checksums=self._shelf.shelve(candidate.folder, name),
            correction_ids=sorted(self._ids - syllabus.set_aside.keys()),
            taught_words=" ".join(sorted(syllabus.taught_words)),
        )
        self._store.runs.change(self._run.id, version=name)
        self._store.versions.promote(version)

    def _prune(self) -> None:
        """Keep the serving version and the newest few, but none other that holds a withdrawn correction."""
        serving, versions = self._store.versions.serving(), self._store.versions.all(with_corrections=True)
        sound = [version.name for version in versions if self._ids.issuperset(version.correction_ids)]
        kept = {*sound[:VERSIONS_KEPT], *([serving.name] if serving else [])}
        self._store.versions.forget([version.name for version in versions if version.name not in kept])
        self._shelf.keep_only(kept)
        for leftover in self._workshop.glob("*"):
            self._shelf.discard(leftover)

    def _chart(self) -> bytes | None:
        from khichdi.worker.chart import draw_chart

        return draw_chart(self._store.runs.recent(_CHARTED_RUNS)[::-1], self._settings.timezone)

    def _report(self, activity: str, progress: float) -> None:
        if activity != self._run.reason:
            log.info("%s.", activity)
        elif time.monotonic() - self._reported_at < 1:
            return
        self._run.reason, self._reported_at = activity, time.monotonic()
        self._store.runs.change(self._run.id, reason=activity, progress=progress)


def _contribution(correction: Correction, may_use_chat: bool) -> Contribution:
    pairs = [Pair(correction.example, correction.example_translation)]
    if may_use_chat or correction.origin is not Origin.CHAT:
        pairs.append(Pair(correction.source, correction.target))
    lesson = Lesson(correction.word, correction.meaning, correction.example) if correction.word else None
    author = None if correction.author_id == OPERATOR else correction.author_id
    return Contribution(correction.id, author, tuple(pair for pair in pairs if all(pair)), lesson, correction.language)


def _describe_failure(error: Exception) -> str:
    if isinstance(error, KhichdiError):
        return str(error)
    # safetensors wraps the system's error in one of its own.
    if "No space left" in str(error):
        return "The disk is full."
    return f"It failed with {type(error).__name__}; the log says where."


@contextlib.contextmanager
def _lease(store: Store) -> Iterator[None]:
    holder, finished = secrets.token_hex(8), Event()
    if not store.facts.lease(RETRAINING_LEASE, holder, _LEASE_SECONDS):
        raise KhichdiError(f"Another run is going. If it was killed, try again in {_LEASE_SECONDS} seconds.")

    def renew() -> None:
        while not finished.wait(_LEASE_SECONDS / 5):
            with contextlib.suppress(Exception):
                store.facts.lease(RETRAINING_LEASE, holder, _LEASE_SECONDS)

    renewal = Thread(target=renew, daemon=True)
    renewal.start()
    try:
        yield
    finally:
        finished.set()
        renewal.join()
        store.facts.clear(RETRAINING_LEASE, holder)
