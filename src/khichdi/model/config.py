"""The TOML files of recipes and experiments, in which a misspelt option is an error."""

import tomllib
from pathlib import Path
from typing import Self

from pydantic import BaseModel, ConfigDict, ValidationError

from khichdi.errors import KhichdiError


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            return cls.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
        except ValidationError as error:
            faults = "; ".join(f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors())
            raise KhichdiError(f"{path} is not a valid {cls.__name__.lower()}. {faults}.") from error
        except (OSError, ValueError) as error:
            raise KhichdiError(f"{path} cannot be read: {error}") from error
