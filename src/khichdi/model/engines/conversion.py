"""Converting a checkpoint for CTranslate2, once, and in a child process, because it imports torch."""

import logging
import shutil
import subprocess
import sys
from pathlib import Path

from filelock import FileLock

from khichdi.errors import KhichdiError
from khichdi.model.checkpoint import Checkpoint, checksum

log = logging.getLogger(__name__)


class ConversionError(KhichdiError):
    pass


def converted(checkpoint: Checkpoint, cache: Path, quantisation: str) -> Path:
    """The folder of the converted model. One that is missing or damaged is made again."""
    folder = cache / checkpoint.digest / quantisation
    seal = folder / "checksums"
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if not (seal.exists() and seal.read_bytes() == _checksums(folder)):
            log.info("Converting the model for CTranslate2. This is done once.")
            shutil.rmtree(folder, ignore_errors=True)
            command = [sys.executable, "-m", __name__, str(checkpoint.folder), str(folder), quantisation]
            child = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL, check=False)
            if child.returncode:
                cause = (child.stderr.strip().splitlines() or ["it was killed"])[-1][:200]
                raise ConversionError(f"The model in {checkpoint.folder} cannot be converted ({cause}).")
            seal.write_bytes(_checksums(folder))
    return folder


def _checksums(folder: Path) -> bytes:
    return " ".join(checksum(path) for path in sorted(folder.glob("*.*"))).encode()


if __name__ == "__main__":
    from ctranslate2.converters import TransformersConverter

    source, destination, quantisation = sys.argv[1:]
    TransformersConverter(source).convert(destination, quantization=quantisation)
