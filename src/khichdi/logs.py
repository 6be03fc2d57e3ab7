"""Logging that cannot leak what users wrote."""

import logging
import traceback
from types import TracebackType

from khichdi.errors import KhichdiError

_ExceptionInfo = tuple[type[BaseException], BaseException, TracebackType | None] | tuple[None, None, None]


class DiscreetFormatter(logging.Formatter):
    """An exception's own words may quote a message, so a traceback gives only its type and place."""

    def formatException(self, ei: _ExceptionInfo) -> str:  # noqa: N802
        kind, error, trace = ei
        summary = str(error) if isinstance(error, KhichdiError) else getattr(kind, "__qualname__", "")
        if isinstance(error, OSError):
            summary += f": {error.strerror}"
        return "".join(traceback.format_tb(trace)) + summary


def start_logging(role: str | None = None) -> None:
    """Services say when and who; one-off commands just say it."""
    handler = logging.StreamHandler()
    layout = f"%(asctime)s {role:9} %(message)s" if role else "%(message)s"
    handler.setFormatter(DiscreetFormatter(layout, "%Y-%m-%d %H:%M:%S"))
    # Libraries stay at WARNING: discord.py's lower levels hold whole messages.
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("khichdi").setLevel(logging.INFO)
