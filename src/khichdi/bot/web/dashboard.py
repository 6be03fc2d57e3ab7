"""The operator's dashboard. Its forms post and come back, so the page needs script only for live parts."""

from collections.abc import Callable
from datetime import datetime
from typing import Any

from aiohttp import web
from redis.exceptions import RedisError

from khichdi.bot.web.pages import render
from khichdi.bot.web.requests import SERVICE, fields_of, text_field
from khichdi.errors import KhichdiError
from khichdi.worker.service import Service
from khichdi.worker.store.corrections import TEXT_LIMITS
from khichdi.worker.store.facts import RETRAINING_LEASE, RETRAINING_OUTCOME, RETRAINING_REQUEST
from khichdi.worker.store.tables import Decision, State

routes = web.RouteTableDef()

_PENDING_SHOWN = 20
_RUNS_SHOWN = 20
_SERVERS_SHOWN = 200
_ID = r"{id:\d{1,19}}"


@routes.get("/dashboard")
async def dashboard(request: web.Request) -> web.Response:
    return await _page(request.app[SERVICE])


@routes.get("/dashboard/live")
async def live(request: web.Request) -> web.Response:
    return render("live.html", **await _live(request.app[SERVICE]))


@routes.get(f"/dashboard/runs/{_ID}")
async def run_page(request: web.Request) -> web.Response:
    service = request.app[SERVICE]
    if not (run := await service.store.ask(service.store.runs.get, _id_of(request))):
        raise web.HTTPNotFound
    findings = await service.store.ask(service.store.runs.findings, run.id, None)
    return render("run.html", run=run, findings=findings, when=_clock(service))


@routes.get(f"/dashboard/runs/{_ID}/chart.png")
async def chart(request: web.Request) -> web.Response:
    store = request.app[SERVICE].store
    if not (image := await store.ask(store.runs.chart, _id_of(request))):
        raise web.HTTPNotFound
    return web.Response(body=image, content_type="image/png")


@routes.post(f"/dashboard/corrections/{_ID}")
async def review(request: web.Request) -> web.Response:
    fields, store = await fields_of(request), request.app[SERVICE].store
    is_approved = text_field(fields, "decision") == "approve"
    edits = {
        name: text_field(fields, name).replace("\r\n", "\n") for name in TEXT_LIMITS.keys() & fields if is_approved
    }
    state = State.APPROVED if is_approved else State.REJECTED
    return await _act(request, "review", lambda: store.corrections.decide(_id_of(request), None, state, **edits))


@routes.post(f"/dashboard/servers/{_ID}")
async def trust(request: web.Request) -> web.Response:
    is_trusted, store = text_field(await fields_of(request), "trusted") == "yes", request.app[SERVICE].store
    return await _act(request, "servers", lambda: store.servers.change(_id_of(request), owners_trust=is_trusted))


@routes.post("/dashboard/retrain")
async def retrain(request: web.Request) -> web.Response:
    return await _act(request, "", request.app[SERVICE].store.facts.request_retraining)


@routes.post("/dashboard/rollback")
async def roll_back(request: web.Request) -> web.Response:
    return await _act(request, "models", request.app[SERVICE].store.versions.roll_back)


async def _act(request: web.Request, section: str, action: Callable[[], object]) -> web.Response:
    service = request.app[SERVICE]
    try:
        await service.store.ask(action)
    except KhichdiError as error:
        return await _page(service, str(error))
    await service.refresh()
    raise web.HTTPSeeOther(f"/dashboard#{section}")


async def _page(service: Service, error: str | None = None) -> web.Response:
    stored = await service.store.ask(_stored, service)
    return render("dashboard.html", 400 if error else 200, error=error, **stored, **await _live(service))


def _stored(service: Service) -> dict[str, Any]:
    store = service.store
    servers = [server for server in store.servers.all() if not server.left_at]
    return {
        "pending": store.corrections.pending(None, _PENDING_SHOWN),
        "census": store.corrections.census(None, service.settings.discord_permits_training),
        "server_names": {server.id: server.name for server in servers},
        "servers": sorted(servers, key=lambda server: not server.is_trusted)[:_SERVERS_SHOWN],
        "runs": [run for run in store.runs.recent(_RUNS_SHOWN) if run.finished_at],
        "versions": store.versions.all(),
        "serving": store.versions.serving(),
        "when": _clock(service),
    }


async def _live(service: Service) -> dict[str, Any]:
    def retraining() -> dict[str, Any]:
        facts, latest = service.store.facts, next(iter(service.store.runs.recent(1)), None)
        is_running = latest and latest.decision is Decision.RUNNING and facts.get(RETRAINING_LEASE)
        return {
            "running": latest if is_running else None,
            "is_requested": bool(facts.get(RETRAINING_REQUEST)),
            "outcome": facts.get(RETRAINING_OUTCOME),
            "stamp": latest and latest.finished_at,
        }

    try:
        snapshot = await service.snapshot()
    except RedisError:
        snapshot = None
    return {"snapshot": snapshot, "problem": service.queue.problem, **await service.store.ask(retraining)}


def _id_of(request: web.Request) -> int:
    if (number := int(request.match_info["id"])) >= 2**63:
        raise web.HTTPNotFound
    return number


def _clock(service: Service) -> Callable[[float], str]:
    return lambda seconds: f"{datetime.fromtimestamp(seconds, service.settings.timezone):%d %b %Y, %H:%M}"
