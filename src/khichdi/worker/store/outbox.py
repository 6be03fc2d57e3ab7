"""What each channel should show. The bot records it here first, and then makes Discord agree.

A change to a line counts as a change to its post. So a restart, or an edit in the middle of a send,
needs no special handling: the post still has changes to show.
"""

import secrets
import time
from collections.abc import Callable, Collection
from typing import NamedTuple

from sqlalchemy import ColumnElement, bindparam, delete, exists, select, update
from sqlalchemy.orm import Session

from khichdi.model.messages import Translation
from khichdi.worker.store.database import Database
from khichdi.worker.store.servers import ensure_server
from khichdi.worker.store.tables import Answer, Line, LineState, Output, Post, Server

_MOST_LINES_PER_POST = 25
# Built once: these lie between a message and its reply.
_FIRST_UNSHOWN_POST = (
    select(Post)
    .where(Post.destination_id == bindparam("destination"), Post.changes > 0)
    .order_by(Post.created_at)
    .limit(1)
)
_WAITING_LINES = (
    select(Line)
    .where(Line.state == LineState.READY, Line.destination_id == bindparam("destination"))
    .order_by(Line.message_id)
    .limit(_MOST_LINES_PER_POST)
)


class Draft(NamedTuple):
    post: Post
    lines: list[Line]
    keeps_swearing: bool
    is_new: bool = False
    """Its doubt is stored in case of a crash, but nothing has been sent yet."""


class Outbox:
    """Methods that change what should be shown return the destinations that they affect."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def accept(self, line: Line) -> Line | None:
        """The line to translate, or None if that was done before. A flag revives a withheld line."""
        with self._database.write() as session:
            if not (known := session.get(Line, line.key)):
                session.add(line)
                return line
            if line.output is not Output.FLAG or known.state not in (LineState.WITHHELD, LineState.OPEN):
                return None
            known.output = Output.FLAG
            return _reopen(known, line.source, line.deadline)

    def revise(self, message_id: int, source: str, deadline: float, first: Line | None) -> list[Line]:
        """The lines to translate after an edit. `first` is accepted if the message had none."""
        with self._database.write() as session:
            lines = session.scalars(select(Line).where(Line.message_id == message_id)).all()
            if first and not lines:
                session.add(first)
                return [first]
            changed = [line for line in lines if line.state is not LineState.REMOVED and line.source != source]
            return [_reopen(line, source, deadline) for line in changed]

    def resolve(self, opened: Line, translation: Translation | None) -> None:
        """None withholds the line. The result for an old revision is dropped."""
        with self._database.write() as session:
            line = session.get(Line, opened.key)
            if line and line.state is LineState.OPEN and line.revision == opened.revision:
                _show(session, line, translation)

    def overwrite(self, message_id: int, language: str, source: str, translation: str) -> set[int]:
        """Show a correction, unless the message has been edited since."""
        with self._database.write() as session:
            posted = select(Line).where(Line.message_id == message_id, Line.language == language)
            lines = [line for line in session.scalars(posted) if line.post_id and line.source.strip() == source]
            for line in lines:
                _show(session, line, Translation(translation, "", 1, is_translated=True, is_sure=True))
            return {line.destination_id for line in lines}

    def withhold(self, lines: list[Line], for_good: bool = False) -> None:
        with self._database.write() as session:
            for key in (line.key for line in lines):
                if (line := session.get(Line, key)) and line.state is not LineState.REMOVED:
                    if for_good:
                        _remove(session, line)
                    else:
                        _show(session, line, None)

    def remove(self, post_id: str, author_id: int) -> set[int]:
        """Take an author's lines out of a post."""
        with self._database.write() as session:
            lines = session.scalars(select(Line).where(Line.post_id == post_id, Line.author_id == author_id)).all()
            for line in lines:
                _remove(session, line)
            return {line.destination_id for line in lines}

    def delete_messages(self, message_ids: Collection[int]) -> set[int]:
        return self._delete(Line.message_id.in_(message_ids), Answer.message_id.in_(message_ids))

    def delete_channel(self, channel_id: int) -> set[int]:
        return self._delete(Line.channel_id == channel_id, Answer.channel_id == channel_id)

    def delete_author(self, author_id: int) -> set[int]:
        return self._delete(
            Line.author_id == author_id, (Answer.author_id == author_id) | (Answer.asker_id == author_id)
        )

    def purge(self, before: float) -> None:
        """Forget old lines. Their posts stay in Discord, and no longer follow edits."""
        with self._database.write() as session:
            old = select(Post.id).where(Post.created_at < before)
            session.execute(
                delete(Line).where(Line.post_id.in_(old) | (Line.post_id.is_(None) & (Line.deadline < before)))
            )
            session.execute(delete(Post).where(Post.created_at < before))
            session.execute(delete(Answer).where(Answer.created_at < before))

    def open_lines(self) -> list[Line]:
        with self._database.read() as session:
            return list(session.scalars(select(Line).where(Line.state == LineState.OPEN).order_by(Line.message_id)))

    def posted_messages(self, since: float) -> list[tuple[int, int]]:
        """The channel and id of each message whose translation is on show."""
        with self._database.read() as session:
            recent = select(Line.channel_id, Line.message_id).where(Line.deadline > since, Line.post_id.is_not(None))
            return [(channel_id, message_id) for channel_id, message_id in session.execute(recent)]

    def unsettled_destinations(self) -> set[tuple[int, int]]:
        """Each with its server."""
        with self._database.read() as session:
            ready = select(Line.server_id, Line.destination_id).where(Line.state == LineState.READY)
            unshown = select(Post.server_id, Post.destination_id).where(Post.changes > 0)
            return {(server_id, destination) for server_id, destination in session.execute(ready.union(unshown))}

    def has_work(self, destination_id: int) -> bool:
        with self._database.read() as session:
            ready = exists().where(Line.state == LineState.READY, Line.destination_id == destination_id)
            return bool(
                session.scalar(select(ready | exists().where(Post.destination_id == destination_id, Post.changes > 0)))
            )

    def keep_answers(self, answers: list[Answer]) -> None:
        with self._database.write() as session:
            ensure_server(session, answers[0].server_id)
            session.add_all(answers)

    def results_in(self, post_id: str) -> list[Line] | list[Answer]:
        """What a post or a command's answer shows."""
        with self._database.read() as session:
            answers = select(Answer).where(Answer.id == post_id).order_by(Answer.position)
            return _lines_of(session, post_id) or list(session.scalars(answers))

    def results_by(self, author_id: int) -> list[Line | Answer]:
        with self._database.read() as session:
            return [
                *session.scalars(select(Line).filter_by(author_id=author_id)),
                *session.scalars(select(Answer).filter_by(author_id=author_id)),
            ]

    def next_draft(self, destination_id: int, how_many_fit: Callable[[list[Line]], int]) -> Draft | None:
        """A post with changes to show, or else a new one for the lines that are waiting."""
        with self._database.write() as session:
            if post := session.scalar(_FIRST_UNSHOWN_POST, {"destination": destination_id}):
                return Draft(post, _lines_of(session, post.id), session.get_one(Server, post.server_id).keeps_swearing)
            waiting = _waiting_lines(session, destination_id)
            if not waiting:
                return None
            lines = waiting[: how_many_fit(waiting)]
            post = Post(
                id=secrets.token_hex(8),
                server_id=lines[0].server_id,
                destination_id=destination_id,
                is_reply=len(lines) == 1 and lines[0].channel_id == destination_id,
                in_doubt_since=time.time(),
            )
            session.add(post)
            session.flush()
            for line in lines:
                line.post_id, line.state = post.id, LineState.POSTED
            return Draft(post, lines, session.get_one(Server, post.server_id).keeps_swearing, is_new=True)

    def record(self, post: Post, is_shown: bool) -> None:
        """Store the post's messages and doubt. `is_shown` settles the changes that it was read with."""
        with self._database.write() as session:
            shown = post.changes if is_shown else 0
            values = {
                "message_ids": post.message_ids,
                "in_doubt_since": post.in_doubt_since,
                "changes": Post.changes - shown,
            }
            session.execute(update(Post).where(Post.id == post.id).values(values))
            if is_shown and not post.message_ids:
                session.execute(delete(Post).where(Post.id == post.id, ~exists().where(Line.post_id == post.id)))

    def _delete(self, lines: ColumnElement[bool], answers: ColumnElement[bool]) -> set[int]:
        with self._database.write() as session:
            session.execute(delete(Answer).where(answers))
            deleted = session.execute(delete(Line).where(lines).returning(Line.destination_id, Line.post_id)).all()
            for post_id in {post_id for _, post_id in deleted if post_id}:
                _count_change(session, post_id)
            return {destination_id for destination_id, post_id in deleted if post_id}


def _waiting_lines(session: Session, destination_id: int) -> list[Line]:
    """The oldest, once those that have gone stale are withheld."""
    while True:
        waiting = list(session.scalars(_WAITING_LINES, {"destination": destination_id}))
        if not (stale := [line for line in waiting if line.deadline < time.time()]):
            return waiting
        for line in stale:
            _show(session, line, None)


def _lines_of(session: Session, post_id: str) -> list[Line]:
    return list(session.scalars(select(Line).where(Line.post_id == post_id).order_by(Line.message_id)))


def _reopen(line: Line, source: str, deadline: float) -> Line:
    line.source, line.deadline, line.state = source, deadline, LineState.OPEN
    line.revision += 1
    return line


def _show(session: Session, line: Line, translation: Translation | None) -> None:
    if line.post_id:
        _count_change(session, line.post_id)
    if translation is None:
        line.state, line.translation, line.post_id = LineState.WITHHELD, "", None
    else:
        line.state = LineState.POSTED if line.post_id else LineState.READY
        line.translation, line.is_sure = translation.text, translation.is_sure


def _remove(session: Session, line: Line) -> None:
    """Only the fact is kept, so that neither an edit nor a flag brings the line back."""
    _show(session, line, None)
    line.state, line.source, line.author_name = LineState.REMOVED, "", ""


def _count_change(session: Session, post_id: str) -> None:
    session.execute(update(Post).where(Post.id == post_id).values(changes=Post.changes + 1))
