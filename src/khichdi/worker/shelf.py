"""The files of retrained models: in the data folder and, for many machines, at an fsspec URL too."""

import logging
import shutil
import tempfile
from pathlib import Path
from typing import Any

from khichdi.errors import KhichdiError
from khichdi.model.checkpoint import Checkpoint, checksum
from khichdi.model.translator import Translator
from khichdi.settings import Settings
from khichdi.worker.store.tables import Version

log = logging.getLogger(__name__)


class Shelf:
    def __init__(self, settings: Settings) -> None:
        self.base = Checkpoint.find(settings.model)
        self._settings = settings
        self._folder = settings.data_dir / "models"

    def load(self, version: Version | None) -> Translator:
        if version is None:
            return Translator.load(self.base, self._settings.engine_options)
        return Translator.load(self.fetch(version), self._settings.engine_options, version.taught_words.split())

    def usable(self, version: Version | None) -> Version | None:
        """The version, unless it is damaged or grew from another base model. Then the base serves."""
        if version is None or version.base_digest != self.base.digest:
            return None
        try:
            self.fetch(version)
        except KhichdiError as error:
            log.warning("%s", error)
            return None
        return version

    def fetch(self, version: Version) -> Checkpoint:
        folder = self._folder / version.name
        if _checksums(folder) != version.checksums and self._settings.models_url:
            self._download(version, folder)
        if _checksums(folder) != version.checksums:
            raise KhichdiError(f"Model {version.name} is missing or damaged; the base model serves until the next run.")
        return Checkpoint(folder)

    def shelve(self, candidate: Path, name: str) -> dict[str, str]:
        """Move a finished model into place, and return its checksums."""
        if self._settings.models_url:
            files, root = self._remote()
            for path in candidate.iterdir():
                files.put_file(str(path), f"{root}/{name}/{path.name}")
        self._folder.mkdir(exist_ok=True)
        return _checksums(candidate.rename(self._folder / name))

    def keep_only(self, names: set[str]) -> None:
        """Delete every other version."""
        self._discard_others(names)
        if self._settings.models_url:
            files, root = self._remote()
            for path in files.glob(f"{root}/v*"):
                if path.rpartition("/")[2] not in names:
                    files.rm(path, recursive=True)

    def drop_copies(self, keeping: set[str]) -> None:
        """A version that was retired on another machine must not linger on this one."""
        if self._settings.models_url:
            self._discard_others(keeping)

    def discard(self, folder: Path) -> None:
        """Delete a model from this machine, with its converted form."""
        try:
            if (digest := Checkpoint(folder).digest) != self.base.digest:
                shutil.rmtree(self._settings.engine_options.cache / digest, ignore_errors=True)
        except (KhichdiError, OSError):
            pass  # an unfinished folder was never converted
        shutil.rmtree(folder, ignore_errors=True)

    def _discard_others(self, names: set[str]) -> None:
        for folder in self._folder.glob("v*"):
            if folder.name not in names:
                self.discard(folder)

    def _download(self, version: Version, folder: Path) -> None:
        self._folder.mkdir(exist_ok=True)
        try:
            files, root = self._remote()
            with tempfile.TemporaryDirectory(dir=self._folder, prefix="fetching") as partial:
                for name in version.checksums:
                    files.get_file(f"{root}/{version.name}/{name}", f"{partial}/{name}")
                shutil.rmtree(folder, ignore_errors=True)
                Path(partial).rename(folder)
        except Exception as error:
            raise KhichdiError(
                f"Model {version.name} cannot be fetched ({type(error).__name__}); check KHICHDI_MODELS_URL."
            ) from error

    def _remote(self) -> tuple[Any, str]:
        import fsspec

        assert self._settings.models_url
        url = self._settings.models_url.get_secret_value()
        options = {"auto_mkdir": True} if fsspec.utils.get_protocol(url) == "file" else {}
        files, root = fsspec.url_to_fs(url, use_listings_cache=False, **options)
        return files, root.rstrip("/")


def _checksums(folder: Path) -> dict[str, str]:
    return {path.name: checksum(path) for path in folder.glob("*") if path.is_file()}
