"""A model folder: the shipped one, one that the user names, or one fetched from the hub."""

import hashlib
import json
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from khichdi.errors import KhichdiError
from khichdi.model.detection import DETECTOR_FILE

SHIPPED = Path(__file__).parent / "weights"
PAPER_MODEL_TYPE = "khichdi-paper"

_HUB_NAME = re.compile(r"\w[\w.-]*(?:/\w[\w.-]*)?")
_WEIGHTS = ("*.safetensors", "pytorch_model*.bin")


@dataclass(frozen=True)
class Checkpoint:
    folder: Path

    @classmethod
    def find(cls, name: str | None) -> Self:
        if name is None:
            return cls(SHIPPED)
        if (folder := Path(name).expanduser()).is_dir():
            return cls(folder.resolve())
        if not _HUB_NAME.fullmatch(name):
            raise KhichdiError(f"There is no model folder at {name}; check KHICHDI_MODEL.")
        return cls(_download(name))

    @cached_property
    def config(self) -> dict[str, Any]:
        try:
            return dict(json.loads((self.folder / "config.json").read_bytes()))
        except (OSError, ValueError) as error:
            raise KhichdiError(f"{self.folder} is not a model folder: its config.json cannot be read.") from error

    @property
    def is_ours(self) -> bool:
        return "khichdi_targets" in self.config

    @property
    def targets(self) -> list[str]:
        return list(self.config.get("khichdi_targets", ["en"]))

    @property
    def detector_path(self) -> Path:
        """Models from elsewhere borrow the shipped detector."""
        return own if (own := self.folder / DETECTOR_FILE).exists() else SHIPPED / DETECTOR_FILE

    @cached_property
    def digest(self) -> str:
        """Names the weights, whatever folder they are in."""
        paths = sorted(path for pattern in _WEIGHTS for path in self.folder.glob(pattern))
        if not paths:
            raise KhichdiError(f"{self.folder} is not a model folder: it holds no weights.")
        return hashlib.sha256("".join(map(checksum, [self.folder / "config.json", *paths])).encode()).hexdigest()[:16]


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _download(name: str) -> Path:
    from huggingface_hub import snapshot_download

    try:
        for weights in _WEIGHTS:
            folder = Path(snapshot_download(name, allow_patterns=["*.json", "*.model", "*.spm", weights]))
            if any(folder.glob(weights)):
                break
    except Exception as error:
        raise KhichdiError(
            f"{name} is neither a folder nor a model that could be fetched from the hub"
            f" ({type(error).__name__}); check KHICHDI_MODEL."
        ) from error
    return folder
