"""What a run has to say of single corrections."""

from khichdi.model.learning.gate import Verdict
from khichdi.model.learning.material import Contribution
from khichdi.model.learning.syllabus import Syllabus
from khichdi.worker.store.tables import Finding, FindingKind

_MOST_OF_A_KIND = 500


def findings_of(run_id: int, contributions: list[Contribution], syllabus: Syllabus, verdict: Verdict) -> list[Finding]:
    rows = zip(syllabus.exam, verdict.before.exam, verdict.after.exam, strict=True)
    # Of a taught word's test sentences the first, which is the most natural, is enough to show.
    changed: dict[int, tuple[str, str, str]] = {}
    for exercise, before, after in rows:
        if before != after:
            changed.setdefault(exercise.contribution, (exercise.pair.source, before, after))
    found = {
        FindingKind.LEARNT: [(number, lesson.word, "", lesson.meaning) for number, lesson in verdict.learnt],
        FindingKind.CHANGED: [(number, *texts) for number, texts in changed.items()],
        FindingKind.SET_ASIDE: [
            (each.id, *(each.lesson[:2] if each.lesson else each.pairs[0]), syllabus.set_aside[each.id])
            for each in contributions
            if each.id in syllabus.set_aside
        ],
    }
    return [
        Finding(run_id=run_id, correction_id=number, kind=kind, source=source, before=before, after=after)
        for kind, rows in found.items()
        for number, source, before, after in rows[-_MOST_OF_A_KIND:]
    ]
