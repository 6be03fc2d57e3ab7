"""The API, which follows LibreTranslate's so that its clients work."""

import asyncio
from typing import Any

from aiohttp import web

from khichdi.bot.limits import RateLimit
from khichdi.bot.web.requests import SERVICE, RefusedError, fields_of, text_field
from khichdi.errors import KhichdiError
from khichdi.model.languages import LANGUAGE_NAMES, code_of, require_target
from khichdi.model.messages import MAX_CHARACTERS, Request, Translation
from khichdi.model.reading import read
from khichdi.worker.store.corrections import TEXT_LIMITS
from khichdi.worker.store.tables import OPERATOR, Correction, Origin

MAX_TEXTS = 5_000

_SOURCES = ("auto", *LANGUAGE_NAMES)
_SUGGESTIONS = web.AppKey("suggestions", RateLimit)


def install(app: web.Application) -> None:
    app[_SUGGESTIONS] = RateLimit(60, 3_600, "suggestions")
    app.router.add_post("/translate", translate)
    app.router.add_post("/detect", detect)
    app.router.add_post("/suggest", suggest)
    app.router.add_get("/languages", languages)
    app.router.add_post("/languages", languages)
    app.router.add_get("/frontend/settings", frontend_settings)


async def translate(request: web.Request) -> web.Response:
    fields = await fields_of(request)
    source, target = _language(fields, "source", "auto"), _language(fields, "target", "en")
    if source not in _SOURCES:
        raise KhichdiError(f"The source must be one of {', '.join(_SOURCES)}.")
    if text_field(fields, "format", "text") != "text":
        raise KhichdiError("The format must be text: HTML is not supported.")
    require_target(target, request.app[SERVICE].targets)
    # Clients send their last source whatever is typed, so one that equals the target says nothing.
    stated = None if source in ("auto", target) else source
    requests = [Request(text, target, stated) for text in _texts(fields)]
    results = await request.app[SERVICE].translate(requests)
    answer: dict[str, list[Any]] = {
        "translatedText": [result.text for result in results],
        "detectedLanguage": [_detected(result.language, result.confidence) for result in results],
        "unsure": [_is_unsure(result) for result in results],
    }
    return web.json_response(
        answer if isinstance(fields["q"], list) else {name: each[0] for name, each in answer.items()}
    )


async def detect(request: web.Request) -> web.Response:
    requests = [Request(text) for text in _texts(await fields_of(request))]
    readings = await asyncio.to_thread(read, requests, request.app[SERVICE].detector)
    return web.json_response([_detected(reading.language, reading.certainty) for reading in readings])


async def suggest(request: web.Request) -> web.Response:
    """LibreTranslate's `q` and `s`, and also the fields of a taught word. It only ever awaits review."""
    fields, service = await fields_of(request), request.app[SERVICE]
    require_target(language := _language(fields, "target", "en"), service.targets)
    names = {field: {"source": "q", "target": "s"}.get(field, field) for field in TEXT_LIMITS}
    texts: dict[str, Any] = {field: text_field(fields, name, "") for field, name in names.items()}
    request.app[_SUGGESTIONS].spend(None)
    correction = Correction(server_id=OPERATOR, author_id=OPERATOR, origin=Origin.WEB, language=language, **texts)
    await service.store.ask(service.store.corrections.file, correction)
    return web.json_response({"success": True})


async def languages(request: web.Request) -> web.Response:
    targets = request.app[SERVICE].targets
    return web.json_response(
        [{"code": code, "name": name, "targets": targets} for code, name in LANGUAGE_NAMES.items()]
    )


async def frontend_settings(request: web.Request) -> web.Response:
    return web.json_response({"charLimit": MAX_CHARACTERS, "suggestions": True, "filesTranslation": False})


def _texts(fields: dict[str, Any]) -> list[str]:
    texts = fields["q"] if isinstance(fields.get("q"), list) else [text_field(fields, "q")]
    if not all(isinstance(text, str) for text in texts):
        raise KhichdiError("The field q must be text, or a list of texts.")
    if len(texts) > MAX_TEXTS:
        raise RefusedError(413, f"The list has {len(texts):,} texts; the limit is {MAX_TEXTS:,}.")
    return texts


def _language(fields: dict[str, Any], name: str, default: str) -> str:
    return code_of(text_field(fields, name, default).strip().lower() or default)


def _detected(language: str, confidence: float) -> dict[str, Any]:
    return {"language": language, "confidence": round(100 * confidence, 1)}


def _is_unsure(result: Translation) -> bool:
    return result.is_translated and not result.is_sure
