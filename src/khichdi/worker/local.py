"""Translating in this process, with the model and the operator's corrections that the service would use."""

from collections.abc import Sequence

from khichdi.model.checkpoint import Checkpoint
from khichdi.model.languages import require_target
from khichdi.model.messages import Request, Translation
from khichdi.model.translator import Translator
from khichdi.settings import Settings


class LocalTranslator:
    def __init__(self, settings: Settings, target: str) -> None:
        base = Checkpoint.find(settings.model)
        require_target(target, base.targets)
        settings.make_data_dir()
        self._phrasebooks = None
        if not settings.database_url and not settings.sqlite_path.exists():
            self._translator = Translator.load(base, settings.engine_options)
            return
        # Someone who has never stored anything is spared the time that these take to import.
        from khichdi.worker.phrasebooks import Phrasebooks
        from khichdi.worker.shelf import Shelf
        from khichdi.worker.store import Store

        store, shelf = Store.open(settings), Shelf(settings)
        self._translator = shelf.load(shelf.usable(store.versions.serving()))
        self._phrasebooks = Phrasebooks(store, self._translator.detector)
        self._phrasebooks.refresh()

    def translate(self, items: Sequence[Request | Translation]) -> list[Translation]:
        """Items that are already translations keep their places."""
        if self._phrasebooks:
            items = [self._phrasebooks.apply(item) if isinstance(item, Request) else item for item in items]
        results = self._translator.translate_all(item for item in items if isinstance(item, Request))
        return [next(results) if isinstance(item, Request) else item for item in items]
