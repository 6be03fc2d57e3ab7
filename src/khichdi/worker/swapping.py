"""The model that a worker serves, which follows the store's pointer without dropping a message."""

import logging
from collections.abc import Sequence
from threading import Event

from khichdi.model.messages import Request, Translation
from khichdi.worker.shelf import Shelf
from khichdi.worker.store import Store
from khichdi.worker.store.versions import BASE

log = logging.getLogger(__name__)

_POLL_SECONDS = 1
_RETRY_SECONDS = 30


class ServingModel:
    def __init__(self, store: Store, shelf: Shelf) -> None:
        self._store = store
        self._shelf = shelf
        version = shelf.usable(store.versions.serving())
        self._name = version.name if version else BASE
        self._translator = shelf.load(version)

    def translate(self, requests: Sequence[Request]) -> list[Translation]:
        return self._translator.translate(requests)

    def describe(self) -> dict[str, str]:
        return {"model": self._name, "engine": self._translator.decoder.engine.description}

    def follow(self, stop: Event) -> None:
        """Runs beside the serving loop. The old model serves until the new one is warm."""
        wait = _POLL_SECONDS
        while not stop.wait(wait):
            try:
                wait = _POLL_SECONDS if self._catch_up() else _RETRY_SECONDS
            except Exception:
                log.exception("The new model could not be loaded, so %s still serves.", self._name)
                wait = _RETRY_SECONDS

    def _catch_up(self) -> bool:
        wanted = self._store.versions.serving()
        if wanted and wanted.base_digest != self._shelf.base.digest:
            wanted = None
        if (wanted.name if wanted else BASE) == self._name:
            return True
        version = self._shelf.usable(wanted)
        if (name := version.name if version else BASE) != self._name:
            self._translator, self._name = self._shelf.load(version), name
            log.info("Now serving %s.", name)
            self._shelf.drop_copies(keeping={each.name for each in self._store.versions.all()})
        return version is wanted
