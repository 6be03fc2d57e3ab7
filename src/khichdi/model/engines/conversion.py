"""Converting a checkpoint for CTranslate2, once. It takes torch, so a process without torch uses a child."""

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
            if cause := (_convert if "torch" in sys.modules else _convert_in_child)(
                checkpoint.folder, folder, quantisation
            ):
                raise ConversionError(f"The model in {checkpoint.folder} cannot be converted ({cause[:200]}).")
            seal.write_bytes(_checksums(folder))
    return folder


def _checksums(folder: Path) -> bytes:
    return " ".join(checksum(path) for path in sorted(folder.glob("*.*"))).encode()


def _convert(source: Path, destination: Path, quantisation: str) -> str | None:
    """Returns why not, if it fails."""
    from ctranslate2.converters import TransformersConverter

    try:
        TransformersConverter(str(source)).convert(str(destination), quantization=quantisation)
    except Exception as error:
        return str(error).partition("\n")[0] or type(error).__name__
    return None


def _convert_in_child(source: Path, destination: Path, quantisation: str) -> str | None:
    command = [sys.executable, "-m", __name__, str(source), str(destination), quantisation]
    child = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL, check=False)
    return (child.stderr.strip().rpartition("\n")[2] or "it was killed") if child.returncode else None


if __name__ == "__main__":
    sys.exit(_convert(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3]))
