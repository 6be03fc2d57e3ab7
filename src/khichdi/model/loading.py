"""A checkpoint's network in torch, and the way back to a folder. No code in the folder is ever run."""

import copy
import shutil
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForSeq2SeqLM

import khichdi.model.experiments.networks  # noqa: F401  (registers the papers' networks)
from khichdi.errors import KhichdiError
from khichdi.model.checkpoint import Checkpoint

_REWRITTEN = ("*.safetensors*", "*.bin", "*.bin.index.json", "config.json", "generation_config.json", ".*")


def load_network(checkpoint: Checkpoint, **changes: Any) -> Any:
    try:
        return AutoModelForSeq2SeqLM.from_pretrained(
            checkpoint.folder, dtype=torch.float32, trust_remote_code=False, **changes
        )
    except Exception as error:
        cause = str(error).partition("\n")[0]
        raise KhichdiError(f"The model in {checkpoint.folder} cannot be loaded: {cause}") from error


def save_network(network: Any, start: Checkpoint, folder: Path) -> Checkpoint:
    """With the vocabulary and other files of the model that it grew from. Ours are kept in half precision."""
    ignore = shutil.ignore_patterns(*_REWRITTEN)
    shutil.copytree(start.folder, folder, ignore=ignore, copy_function=shutil.copyfile, dirs_exist_ok=True)
    folder.chmod(0o755)  # it has taken the mode of a folder that may be read-only
    (copy.deepcopy(network).half() if start.is_ours else network).save_pretrained(folder)
    return Checkpoint(folder)
