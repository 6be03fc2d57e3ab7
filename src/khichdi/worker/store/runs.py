"""The record of each retraining run."""

import time
from typing import Any

from sqlalchemy import delete, select, update

from khichdi.worker.store.database import Database
from khichdi.worker.store.tables import Correction, Decision, Finding, Run

_RUNS_WITH_FINDINGS = 30


class Runs:
    def __init__(self, database: Database) -> None:
        self._database = database

    def start(self, data_digest: str) -> Run:
        with self._database.write() as session:
            session.add(run := Run(data_digest=data_digest))
            return run

    def fail_unfinished(self) -> None:
        """For the holder of the lease: any run that is still going was killed."""
        with self._database.write() as session:
            unfinished = update(Run).filter_by(decision=Decision.RUNNING)
            session.execute(
                unfinished.values(decision=Decision.FAILED, reason="It was interrupted.", finished_at=time.time())
            )

    def change(self, run_id: int, **changes: Any) -> None:
        with self._database.write() as session:
            session.execute(update(Run).filter_by(id=run_id).values(changes))

    def add_findings(self, run_id: int, findings: list[Finding]) -> None:
        with self._database.write() as session:
            named = select(Correction.id).where(Correction.id.in_({finding.correction_id for finding in findings}))
            undeleted = set(session.scalars(named))
            session.add_all(finding for finding in findings if finding.correction_id in undeleted)
            session.execute(delete(Finding).where(Finding.run_id <= run_id - _RUNS_WITH_FINDINGS))

    def get(self, run_id: int) -> Run | None:
        with self._database.read() as session:
            return session.get(Run, run_id)

    def recent(self, limit: int) -> list[Run]:
        """Newest first."""
        with self._database.read() as session:
            return list(session.scalars(select(Run).order_by(Run.id.desc()).limit(limit)))

    def latest_finished(self) -> Run | None:
        with self._database.read() as session:
            return session.scalar(select(Run).where(Run.finished_at.is_not(None)).order_by(Run.id.desc()).limit(1))

    def was_rolled_back(self, data_digest: str) -> bool:
        with self._database.read() as session:
            return bool(
                session.scalar(select(Run.id).filter_by(data_digest=data_digest, decision=Decision.ROLLED_BACK))
            )

    def chart(self, run_id: int) -> bytes | None:
        with self._database.read() as session:
            return session.scalar(select(Run.chart).filter_by(id=run_id))

    def findings(self, run_id: int, server_id: int | None) -> list[Finding]:
        """Only the operator passes no server, and sees every server's."""
        found = select(Finding).where(Finding.run_id == run_id).order_by(Finding.id)
        if server_id is not None:
            found = found.join(Correction).where(Correction.server_id == server_id)
        with self._database.read() as session:
            return list(session.scalars(found))
