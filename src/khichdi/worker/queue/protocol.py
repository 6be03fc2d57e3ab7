"""What clients and workers agree on: the names in Redis, and the encrypted form of jobs and results."""

import json
from dataclasses import dataclass
from enum import StrEnum

from khichdi.model.glossary import Term
from khichdi.model.messages import Request, Translation
from khichdi.worker.vault import Vault

GROUP = "workers"
FIELD = b"job"
HEARTBEAT_SECONDS = 1
PRESUMED_DEAD_SECONDS = 5
# Shorter than redis-py's socket timeout.
BLOCK_SECONDS = 1


class Lane(StrEnum):
    """In order of priority."""

    INTERACTIVE = "interactive"
    CHAT = "chat"
    BULK = "bulk"


@dataclass(frozen=True, slots=True)
class Job:
    number: int
    address: str
    """The client that waits for the result."""
    queued_at: float
    deadline: float
    request: Request


# A string says why there is no translation.
Outcome = Translation | str


class Protocol:
    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        # Installations with different keys can share a Redis, and never see each other's jobs.
        self._prefix = f"khichdi:{vault.identity}"
        self.streams = {lane: self.key("jobs", lane) for lane in Lane}
        self.workers = self.key("workers")
        self.any_worker = self.key("any worker")

    def key(self, *parts: object) -> str:
        return ":".join(map(str, (self._prefix, *parts)))

    def pack_job(self, job: Job) -> bytes:
        request = job.request
        header = job.number, job.address, job.queued_at, job.deadline
        return self._vault.seal(json.dumps([header, request.text, request.target, request.source, request.terms]))

    def unpack_job(self, packed: bytes) -> Job:
        (number, address, queued_at, deadline), text, target, source, terms = json.loads(self._vault.unseal(packed))
        request = Request(text, target, source, tuple(Term(*term) for term in terms))
        return Job(number, address, queued_at, deadline, request)

    def pack_results(self, results: dict[int, Outcome]) -> bytes:
        return self._vault.seal(json.dumps(list(results.items())))

    def unpack_results(self, packed: bytes) -> dict[int, Outcome]:
        results = json.loads(self._vault.unseal(packed))
        return {number: outcome if isinstance(outcome, str) else Translation(*outcome) for number, outcome in results}
