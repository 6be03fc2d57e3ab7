"""Settings, from the environment or a `.env` file in the working folder. docs/settings.md lists them."""

import os
from pathlib import Path
from typing import Annotated, Self
from zoneinfo import ZoneInfo

from platformdirs import user_data_path
from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    ValidationError,
    model_validator,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from khichdi.errors import KhichdiError
from khichdi.model.engines import Device, EngineName, EngineOptions

_MOST_DEFAULT_THREADS = 4


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _comma_separated(value: object) -> object:
    return value.split(",") if isinstance(value, str) else value


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="KHICHDI_",
        env_file=".env",
        env_file_encoding="utf-8-sig",
        env_ignore_empty=True,
        extra="ignore",
        str_strip_whitespace=True,
    )

    discord_token: SecretStr | None = Field(None, validation_alias="DISCORD_TOKEN")
    discord_api_url: str | None = None
    discord_requests_per_second: PositiveInt = 50
    shard_count: PositiveInt | None = None
    shard_ids: Annotated[list[NonNegativeInt] | None, NoDecode, BeforeValidator(_comma_separated)] = None

    data_dir: Annotated[Path, AfterValidator(lambda path: path.expanduser().resolve())] = user_data_path("khichdi")
    host: str = "127.0.0.1"
    port: int = Field(8420, ge=1, le=65_535)
    redis_url: SecretStr | None = None
    database_url: SecretStr | None = None
    models_url: SecretStr | None = None
    secret_key: SecretStr | None = Field(None, min_length=16)

    model: str | None = None
    engine: EngineName = "auto"
    device: Device = "auto"
    threads: PositiveInt = Field(default_factory=lambda: min(_usable_cores(), _MOST_DEFAULT_THREADS))

    chat_deadline_seconds: PositiveFloat = 120
    keep_messages_days: PositiveFloat = 7
    removal_grace_days: float = Field(30, ge=0)

    retrain_cron: str = "30 3 * * *"
    timezone: ZoneInfo = ZoneInfo("Asia/Kolkata")
    discord_permits_training: bool = False

    @classmethod
    def load(cls) -> Self:
        try:
            return cls()
        except ValidationError as error:
            # The value is left out of the message: it may be a secret.
            fault = error.errors()[0]
            raise KhichdiError(f"KHICHDI_{str(fault['loc'][0]).upper()} is not valid: {fault['msg']}.") from None
        except (OSError, UnicodeDecodeError) as error:
            raise KhichdiError(f"The file .env cannot be read; save it as UTF-8 ({type(error).__name__}).") from None

    @property
    def engine_options(self) -> EngineOptions:
        return EngineOptions(self.data_dir / "converted", self.engine, self.device, self.threads)

    @property
    def own_requests_per_second(self) -> float:
        """Discord's limit is on the whole bot, of which this process may hold only some shards."""
        share = len(self.shard_ids) / self.shard_count if self.shard_ids and self.shard_count else 1
        return self.discord_requests_per_second * share

    @property
    def sqlite_path(self) -> Path:
        return self.data_dir / "khichdi.db"

    def make_data_dir(self) -> Path:
        try:
            self.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise KhichdiError(f"{self.data_dir} cannot be made ({error.strerror}); set KHICHDI_DATA_DIR.") from error
        return self.data_dir

    @model_validator(mode="after")
    def _check_shards(self) -> Self:
        if self.shard_ids and max(self.shard_ids) >= (self.shard_count or 0):
            raise KhichdiError("KHICHDI_SHARD_IDS needs a KHICHDI_SHARD_COUNT above each of them.")
        return self
