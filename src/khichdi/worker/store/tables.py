"""The store's tables. Every column that holds someone's words is `Sealed`. Times are Unix seconds."""

import time
from enum import StrEnum
from typing import Annotated, Any
from weakref import WeakKeyDictionary

from sqlalchemy import JSON, BigInteger, Dialect, Double, Enum, ForeignKey, Index, Integer, LargeBinary, TypeDecorator
from sqlalchemy.orm import DeclarativeBase, Mapped, MappedAsDataclass, mapped_column

from khichdi.worker.vault import Vault

OPERATOR = 0
"""Stands for the server and the author of what comes from the web, the API or an import."""

# A column type is told only its dialect, of which each engine has its own.
VAULTS: WeakKeyDictionary[Dialect, Vault] = WeakKeyDictionary()


class Sealed(TypeDecorator[str]):
    impl = LargeBinary
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> bytes | None:
        return None if value is None else VAULTS[dialect].seal(value)

    def process_result_value(self, value: bytes | None, dialect: Dialect) -> str | None:
        return None if value is None else VAULTS[dialect].unseal(value)


_SERIAL = BigInteger().with_variant(Integer, "sqlite")
Secret = Annotated[str, Sealed]


class Table(MappedAsDataclass, DeclarativeBase, repr=False, eq=False):
    type_annotation_map = {  # noqa: RUF012
        int: BigInteger,
        float: Double,
        Secret: Sealed,
        StrEnum: Enum(StrEnum, native_enum=False, length=16),
        list[int]: JSON,
        dict[str, Any]: JSON,
    }


class Fact(Table, kw_only=True):
    """Single values: the key's identity, the serving version, the retraining lease."""

    __tablename__ = "facts"
    name: Mapped[str] = mapped_column(primary_key=True)
    value: Mapped[str]
    expires_at: Mapped[float | None] = mapped_column(default=None)


class Server(Table, kw_only=True):
    __tablename__ = "servers"
    id: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    name: Mapped[Secret] = mapped_column(default="")
    keeps_swearing: Mapped[bool] = mapped_column(default=False)
    review_channel_id: Mapped[int | None] = mapped_column(default=None)
    report_channel_id: Mapped[int | None] = mapped_column(default=None)
    trusted_role_id: Mapped[int | None] = mapped_column(default=None)
    is_managed_by_owner: Mapped[bool] = mapped_column(default=False)
    owners_trust: Mapped[bool | None] = mapped_column(default=None)
    """The operator's own word, which overrules `is_managed_by_owner`."""
    phrasebook_revision: Mapped[int] = mapped_column(default=0)
    last_reported_run: Mapped[int] = mapped_column(default=0)
    left_at: Mapped[float | None] = mapped_column(default=None)

    @property
    def is_trusted(self) -> bool:
        return self.is_managed_by_owner if self.owners_trust is None else self.owners_trust


def _server_id(**options: Any) -> Mapped[int]:
    return mapped_column(ForeignKey("servers.id", ondelete="CASCADE"), **options)


class Output(StrEnum):
    REPLY = "reply"
    MIRROR = "mirror"
    FLAG = "flag"


class Channel(Table, kw_only=True):
    __tablename__ = "channels"
    id: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    server_id: Mapped[int] = _server_id(index=True)
    is_automatic: Mapped[bool] = mapped_column(default=False)
    mirror_id: Mapped[int | None] = mapped_column(default=None)
    answers_flags: Mapped[bool] = mapped_column(default=False)


class OptOut(Table, kw_only=True):
    __tablename__ = "opt_outs"
    user_id: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)


class Reader(Table, kw_only=True):
    """Someone who reads another language than English."""

    __tablename__ = "readers"
    user_id: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    language: Mapped[str]


class Post(Table, kw_only=True):
    """What the bot sent for one or more lines. Long text takes several of Discord's messages."""

    __tablename__ = "posts"
    id: Mapped[str] = mapped_column(primary_key=True)
    """Also the nonce."""
    server_id: Mapped[int] = _server_id()
    destination_id: Mapped[int]
    message_ids: Mapped[list[int]] = mapped_column(default_factory=list)
    changes: Mapped[int] = mapped_column(default=1)
    """How many changes to its lines Discord does not show yet."""
    is_reply: Mapped[bool]
    in_doubt_since: Mapped[float | None]
    """When a message was being sent whose arrival is not known."""
    created_at: Mapped[float] = mapped_column(default_factory=time.time, index=True)
    __table_args__ = (Index("ix_posts_unshown", "changes", "destination_id"),)


class LineState(StrEnum):
    OPEN = "open"
    """Being translated. After an edit, its post shows the old translation meanwhile."""
    READY = "ready"
    POSTED = "posted"
    WITHHELD = "withheld"
    REMOVED = "removed"
    """By its author or a moderator, for good."""


class Line(Table, kw_only=True):
    """The outbox: one message's translation into one language, for one channel."""

    __tablename__ = "lines"
    message_id: Mapped[int] = mapped_column(primary_key=True)
    destination_id: Mapped[int] = mapped_column(primary_key=True)
    language: Mapped[str] = mapped_column(primary_key=True)
    output: Mapped[Output]
    server_id: Mapped[int] = _server_id()
    channel_id: Mapped[int]
    author_id: Mapped[int] = mapped_column(index=True)
    author_name: Mapped[Secret]
    source: Mapped[Secret]
    deadline: Mapped[float] = mapped_column(index=True)
    revision: Mapped[int] = mapped_column(default=0)
    state: Mapped[LineState] = mapped_column(default=LineState.OPEN)
    translation: Mapped[Secret] = mapped_column(default="")
    is_sure: Mapped[bool] = mapped_column(default=False)
    post_id: Mapped[str | None] = mapped_column(ForeignKey("posts.id", ondelete="SET NULL"), default=None, index=True)
    __table_args__ = (Index("ix_lines_waiting", "state", "destination_id"),)

    @property
    def key(self) -> tuple[int, int, str]:
        return self.message_id, self.destination_id, self.language


class Origin(StrEnum):
    CHAT = "chat"
    """The sentence was read from a message, which Discord does not let us train on."""
    COMMAND = "command"
    WEB = "web"
    IMPORT = "import"


class Answer(Table, kw_only=True):
    """A translation that a command gave, kept so that its Correct button outlives a restart."""

    __tablename__ = "answers"
    id: Mapped[str] = mapped_column(primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    server_id: Mapped[int] = _server_id()
    asker_id: Mapped[int] = mapped_column(index=True)
    author_id: Mapped[int] = mapped_column(index=True)
    channel_id: Mapped[int | None]
    message_id: Mapped[int | None] = mapped_column(index=True)
    """None if the text was typed into the command."""
    language: Mapped[str]
    source: Mapped[Secret]
    translation: Mapped[Secret]
    created_at: Mapped[float] = mapped_column(default_factory=time.time, index=True)


class State(StrEnum):
    PENDING = "pending"
    APPROVED = "approved"
    REJECTED = "rejected"


class Correction(Table, kw_only=True):
    """A better translation of a sentence, a taught word, or both. Unused fields are empty."""

    __tablename__ = "corrections"
    # Never reused, because a model version names the corrections that it holds.
    id: Mapped[int] = mapped_column(_SERIAL, primary_key=True, init=False)
    server_id: Mapped[int] = _server_id()
    author_id: Mapped[int] = mapped_column(index=True)
    origin: Mapped[Origin]
    state: Mapped[State] = mapped_column(default=State.PENDING)
    language: Mapped[str] = mapped_column(default="en")
    source: Mapped[Secret] = mapped_column(default="")
    target: Mapped[Secret] = mapped_column(default="")
    source_digest: Mapped[bytes | None] = mapped_column(default=None)
    word: Mapped[Secret] = mapped_column(default="")
    meaning: Mapped[Secret] = mapped_column(default="")
    example: Mapped[Secret] = mapped_column(default="")
    example_translation: Mapped[Secret] = mapped_column(default="")
    has_word: Mapped[bool] = mapped_column(default=False)
    channel_id: Mapped[int | None] = mapped_column(default=None)
    message_id: Mapped[int | None] = mapped_column(default=None)
    speaker_id: Mapped[int | None] = mapped_column(default=None, index=True)
    """Who wrote the sentence. It is their data too."""
    import_id: Mapped[str | None] = mapped_column(default=None, index=True)
    """The row does not count while a fact of this name exists: its import has not finished."""
    card_channel_id: Mapped[int | None] = mapped_column(default=None)
    card_id: Mapped[int | None] = mapped_column(default=None)
    is_announced: Mapped[bool] = mapped_column(default=False)
    """Discord shows its present state: a card if pending, the updated post if approved."""
    created_at: Mapped[float] = mapped_column(default_factory=time.time)
    __table_args__ = (
        Index("ix_corrections_by_server", "server_id", "state"),
        Index("ix_corrections_unannounced", "is_announced"),
        {"sqlite_autoincrement": True},
    )


class GlossaryEntry(Table, kw_only=True):
    __tablename__ = "glossary"
    server_id: Mapped[int] = _server_id(primary_key=True)
    digest: Mapped[bytes] = mapped_column(primary_key=True)
    text: Mapped[Secret]
    rendering: Mapped[Secret | None]


class Version(Table, kw_only=True):
    """A retrained model. Its files are in a folder of the same name."""

    __tablename__ = "versions"
    name: Mapped[str] = mapped_column(primary_key=True)
    base_digest: Mapped[str]
    checksums: Mapped[dict[str, Any]]
    correction_ids: Mapped[list[int]] = mapped_column(deferred=True)
    taught_words: Mapped[Secret]
    """Separated by spaces."""
    is_rolled_back: Mapped[bool] = mapped_column(default=False)
    created_at: Mapped[float] = mapped_column(default_factory=time.time)


class Decision(StrEnum):
    RUNNING = "running"
    PROMOTED = "promoted"
    REFUSED = "refused"
    FAILED = "failed"
    ROLLED_BACK = "rolled back"


class Run(Table, kw_only=True):
    __tablename__ = "runs"
    id: Mapped[int] = mapped_column(_SERIAL, primary_key=True, init=False)
    data_digest: Mapped[str]
    """Of the base model and the corrections, to tell when nothing has changed."""
    decision: Mapped[Decision] = mapped_column(default=Decision.RUNNING)
    reason: Mapped[str] = mapped_column(default="Starting")
    """While it runs, what it is doing."""
    progress: Mapped[float] = mapped_column(default=0)
    version: Mapped[str | None] = mapped_column(default=None)
    counts: Mapped[dict[str, Any]] = mapped_column(default_factory=dict)
    scores: Mapped[dict[str, Any]] = mapped_column(default_factory=dict)
    chart: Mapped[bytes | None] = mapped_column(deferred=True, init=False)
    """A PNG of BLEU over the runs up to this one."""
    started_at: Mapped[float] = mapped_column(default_factory=time.time)
    finished_at: Mapped[float | None] = mapped_column(default=None)


class FindingKind(StrEnum):
    LEARNT = "learnt"
    CHANGED = "changed"
    SET_ASIDE = "set aside"


class Finding(Table, kw_only=True):
    """What a run has to say of one correction. It is deleted with the correction."""

    __tablename__ = "findings"
    id: Mapped[int] = mapped_column(_SERIAL, primary_key=True, init=False)
    run_id: Mapped[int] = mapped_column(ForeignKey("runs.id", ondelete="CASCADE"), index=True)
    correction_id: Mapped[int] = mapped_column(ForeignKey("corrections.id", ondelete="CASCADE"), index=True)
    kind: Mapped[FindingKind]
    source: Mapped[Secret]
    before: Mapped[Secret] = mapped_column(default="")
    after: Mapped[Secret]
    """The meaning learnt, the new translation, or why it was set aside."""
