"""The store: the truth about settings, posts, corrections and models."""

from typing import Self

from khichdi.settings import Settings
from khichdi.worker.store.corrections import Corrections
from khichdi.worker.store.database import Database
from khichdi.worker.store.facts import Facts
from khichdi.worker.store.outbox import Outbox
from khichdi.worker.store.people import People
from khichdi.worker.store.runs import Runs
from khichdi.worker.store.servers import Servers
from khichdi.worker.store.terms import Terms
from khichdi.worker.store.versions import Versions
from khichdi.worker.vault import Vault


class Store(Database):
    def __init__(self, url: str, vault: Vault) -> None:
        super().__init__(url, vault)
        self.facts = Facts(self)
        self.servers = Servers(self)
        self.outbox = Outbox(self)
        self.corrections = Corrections(self)
        self.terms = Terms(self)
        self.versions = Versions(self)
        self.people = People(self)
        self.runs = Runs(self)

    @classmethod
    def open(cls, settings: Settings) -> Self:
        settings.make_data_dir()
        own = f"sqlite:///{settings.sqlite_path}"
        return cls(settings.database_url.get_secret_value() if settings.database_url else own, Vault.open(settings))
