"""As much of Discord as the bot's chat path needs, on loopback: shards, messages, nonces, rate limits."""

import itertools
import json
import re
import time
from collections import defaultdict, deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Self

from aiohttp import web
from aiohttp.typedefs import Handler
from discord import Intents
from discord.utils import snowflake_time, time_snowflake

from khichdi.bot.discord.permissions import LEAST

Json = dict[str, Any]

TOKEN = "stand-in-token"
_FIRST_ID = 100_000_000_000_000_000
BOT = {"id": str(_FIRST_ID + 1), "username": "khichdi", "discriminator": "0", "avatar": None, "bot": True}

_DISPATCH, _HEARTBEAT, _IDENTIFY, _RESUME, _HELLO, _HEARTBEAT_ACK = 0, 1, 2, 6, 10, 11
_DISALLOWED_INTENT = 4014
_POSTS_PER_WINDOW, _WINDOW_SECONDS = 5, 5
_CHANNELS_PER_SERVER = 2
_SHARD_BITS = 22
_REPLAYABLE_EVENTS = 5_000
_JUMP_LINK = re.compile(r"discord\.com/channels/\d+/\d+/(\d+)")


@dataclass
class Fault:
    """The answer to one coming post. With `is_delivered`, the post is made all the same."""

    status: int
    is_delivered: bool = False


class StandIn:
    def __init__(self, channels: int) -> None:
        self.channel_ids = [_FIRST_ID + 1_000 + index for index in range(channels)]
        self.server_of = {
            each: _FIRST_ID + (index // _CHANNELS_PER_SERVER << _SHARD_BITS)
            for index, each in enumerate(self.channel_ids)
        }
        self.messages: dict[int, Json] = {}
        self.said_at: dict[int, float] = {}
        self.answered_at: defaultdict[int, list[float]] = defaultdict(list)
        """For each user's message, when each post that covers it was requested."""
        self.faults: deque[Fault] = deque()
        self.rate_limited = 0
        self.allows_message_content = self.remembers_nonces = True
        self.url = ""
        self._shard_count = 1
        self._sockets: dict[int, web.WebSocketResponse] = {}
        self._events: deque[tuple[int, Json]] = deque(maxlen=_REPLAYABLE_EVENTS)
        self._sequence = itertools.count(1)
        self._nonces: dict[str, Json] = {}
        self._posted_at: defaultdict[str, deque[float]] = defaultdict(lambda: deque(maxlen=_POSTS_PER_WINDOW))
        self._last_id = 0

    @classmethod
    @asynccontextmanager
    async def running(cls, channels: int = 1) -> AsyncIterator[Self]:
        self = cls(channels)
        app = web.Application(middlewares=[_require_token])
        messages = "/channels/{channel}/messages"
        app.add_routes(
            [
                web.get("/", self._gateway),
                web.get("/users/@me", self._describe),
                web.get("/users/@me/guilds", self._describe),
                web.get("/oauth2/applications/@me", self._describe),
                web.get("/gateway/bot", self._describe),
                web.put("/applications/{id}/commands", self._describe),
                web.get(messages, self._history),
                web.post(messages, self._create),
                web.patch(messages + "/{id}", self._change),
                web.delete(messages + "/{id}", self._change),
            ]
        )
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{runner.addresses[0][1]}"
        try:
            yield self
        finally:
            await runner.cleanup()

    @property
    def posts(self) -> list[Json]:
        return [message for message in self.messages.values() if message["author"] == BOT]

    @staticmethod
    def person_id(person: int) -> int:
        return _FIRST_ID + 10**6 + person

    async def say(self, text: str, channel_id: int, person: int = 0) -> int:
        author = {
            "id": str(self.person_id(person)),
            "username": f"person{person}",
            "discriminator": "0",
            "avatar": None,
        }
        message = self._store(str(channel_id), author, {"content": text})
        self.said_at[int(message["id"])] = time.monotonic()
        await self._dispatch("MESSAGE_CREATE", message)
        return int(message["id"])

    async def edit(self, message_id: int, text: str) -> None:
        self.messages[message_id] |= {"content": text, "edited_timestamp": datetime.now(UTC).isoformat()}
        await self._dispatch("MESSAGE_UPDATE", self.messages[message_id])

    async def delete(self, message_id: int) -> None:
        message = self.messages.pop(message_id)
        await self._dispatch("MESSAGE_DELETE", {name: message[name] for name in ("id", "channel_id", "guild_id")})

    async def drop_gateway(self) -> None:
        for socket in list(self._sockets.values()):
            await socket.close(code=4000)

    async def _gateway(self, request: web.Request) -> web.WebSocketResponse:
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        await socket.send_json({"op": _HELLO, "d": {"heartbeat_interval": 41_250}})
        async for frame in socket:
            payload = frame.json()
            if payload["op"] == _HEARTBEAT:
                await socket.send_json({"op": _HEARTBEAT_ACK})
            elif payload["op"] == _RESUME:
                shard, seen = int(payload["d"]["session_id"]), payload["d"]["seq"]
                for event in [event for owner, event in self._events if owner == shard and event["s"] > seen]:
                    await socket.send_json(event)
                self._sockets[shard] = socket
                await self._send(shard, "RESUMED", {})
            elif payload["op"] == _IDENTIFY:
                if payload["d"]["intents"] & Intents.message_content.flag and not self.allows_message_content:
                    await socket.close(code=_DISALLOWED_INTENT)
                    break
                shard, self._shard_count = payload["d"]["shard"]
                self._sockets[shard] = socket
                await self._welcome(shard)
        return socket

    async def _welcome(self, shard: int) -> None:
        servers = [str(each) for each in dict.fromkeys(self.server_of.values()) if self._shard_of(each) == shard]
        ready = {
            "session_id": str(shard),
            "resume_gateway_url": self.url,
            "shard": [shard, self._shard_count],
            "user": BOT,
            "guilds": [{"id": each, "unavailable": True} for each in servers],
        }
        await self._send(shard, "READY", ready)
        for server in servers:
            channel_ids = [str(each) for each, owner in self.server_of.items() if str(owner) == server]
            guild = {
                "id": server,
                "name": "Stand-in",
                "unavailable": False,
                "channels": [{"id": each, "type": 0, "name": "chat", "position": 0} for each in channel_ids],
                "roles": [{"id": server, "name": "@everyone", "permissions": str(LEAST.value)}],
                "members": [{"user": BOT, "roles": [], "flags": 0}],
            }
            await self._send(shard, "GUILD_CREATE", guild)

    def _shard_of(self, server_id: int) -> int:
        return (server_id >> _SHARD_BITS) % self._shard_count

    async def _dispatch(self, name: str, message: Json) -> None:
        await self._send(self._shard_of(int(message["guild_id"])), name, message)

    async def _send(self, shard: int, name: str, data: Json) -> None:
        event = {"op": _DISPATCH, "t": name, "s": next(self._sequence), "d": dict(data)}
        self._events.append((shard, event))
        if (socket := self._sockets.get(shard)) is not None and not socket.closed:
            await socket.send_json(event)

    async def _describe(self, request: web.Request) -> web.Response:
        application: Json = {
            "id": BOT["id"],
            "name": "khichdi",
            "description": "",
            "icon": None,
            "verify_key": "",
            "owner": BOT,
        }
        application |= {
            "bot_public": False,
            "bot_require_code_grant": False,
            "flags": self.allows_message_content << 19,
        }
        answers = {
            "/users/@me": BOT,
            "/users/@me/guilds": [
                {"id": str(each), "permissions": str(LEAST.value)} for each in set(self.server_of.values())
            ],
            "/oauth2/applications/@me": application,
            "/gateway/bot": {"url": self.url, "shards": 1, "session_start_limit": {}},
        }
        return _answer(answers.get(request.path, []))

    async def _history(self, request: web.Request) -> web.Response:
        after, before, limit = (
            int(request.query.get(name, default)) for name, default in (("after", 0), ("before", 2**63), ("limit", 50))
        )
        channel = request.match_info["channel"]
        found = [each for key, each in self.messages.items() if after < key < before and each["channel_id"] == channel]
        return _answer((found[:limit] if after else found[-limit:])[::-1])

    async def _create(self, request: web.Request) -> web.Response:
        body, channel, now = await request.json(), request.match_info["channel"], time.monotonic()
        fault = self.faults.popleft() if self.faults else None
        if fault and not fault.is_delivered:
            return _error(fault.status)
        if self.remembers_nonces and body.get("enforce_nonce") and body["nonce"] in self._nonces:
            return _answer(self._nonces[body["nonce"]])
        recent = self._posted_at[channel]
        if len(recent) == _POSTS_PER_WINDOW and (wait := recent[0] + _WINDOW_SECONDS - now) > 0:
            self.rate_limited += 1
            return _error(429, wait)
        reference = body.get("message_reference")
        if len(body["content"]) > 2_000 or (reference and int(reference["message_id"]) not in self.messages):
            return _error(400)
        recent.append(now)
        message = self._nonces[body["nonce"]] = self._store(channel, BOT, body)
        for answered in [reference["message_id"]] if reference else _JUMP_LINK.findall(body["content"]):
            self.answered_at[int(answered)].append(now)
        await self._dispatch("MESSAGE_CREATE", message)
        return _error(fault.status) if fault else _answer(message)

    async def _change(self, request: web.Request) -> web.Response:
        if (message_id := int(request.match_info["id"])) not in self.messages:
            return _error(404)
        if request.method == "DELETE":
            await self.delete(message_id)
            return web.Response(status=204)
        self.messages[message_id] |= await request.json()
        return _answer(self.messages[message_id])

    def _store(self, channel: str, author: Json, fields: Json) -> Json:
        self._last_id = max(self._last_id + 1, time_snowflake(datetime.now(UTC)))
        self.messages[self._last_id] = {
            **{name: [] for name in ("attachments", "embeds", "mentions", "mention_roles")},
            **dict.fromkeys(("pinned", "mention_everyone", "tts"), False),
            "type": 0,
            "edited_timestamp": None,
            **fields,
            "id": str(self._last_id),
            "timestamp": snowflake_time(self._last_id).isoformat(),
            "channel_id": channel,
            "guild_id": str(self.server_of[int(channel)]),
            "author": author,
        }
        return self.messages[self._last_id]


@web.middleware
async def _require_token(request: web.Request, handler: Handler) -> web.StreamResponse:
    is_allowed = request.path == "/" or request.headers.get("Authorization") == f"Bot {TOKEN}"
    return await handler(request) if is_allowed else _error(401)


def _error(status: int, retry_after: float = 0.1) -> web.Response:
    return _answer({"message": "Refused", "code": 0, "retry_after": retry_after}, status)


def _answer(data: object, status: int = 200) -> web.Response:
    # discord.py wants no charset, and takes a 429 without Via for a ban.
    return web.Response(
        body=json.dumps(data).encode(), status=status, headers={"Content-Type": "application/json", "Via": "1.1"}
    )
