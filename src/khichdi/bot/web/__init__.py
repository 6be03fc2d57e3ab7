"""The web page, the LibreTranslate-compatible API and the operator's dashboard."""

import asyncio
import logging
from pathlib import Path

from aiohttp import web

from khichdi.bot.web import api, dashboard, monitoring, pages
from khichdi.bot.web.access import guard
from khichdi.bot.web.requests import MAX_BODY_BYTES, SERVICE, explain_errors
from khichdi.errors import KhichdiError
from khichdi.settings import Settings
from khichdi.worker.service import Service

log = logging.getLogger(__name__)

_DRAIN_SECONDS = 5
_SECURITY_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def create_app(service: Service) -> web.Application:
    app = web.Application(middlewares=[explain_errors, guard], client_max_size=MAX_BODY_BYTES)
    app[SERVICE] = service
    api.install(app)
    for module in (pages, monitoring, dashboard):
        app.add_routes(module.routes)
    app.router.add_static("/static", Path(__file__).parent / "static", name="static")
    app.on_response_prepare.append(_add_security_headers)
    return app


async def serve(settings: Settings, stop: asyncio.Event) -> None:
    async with Service.running(settings) as service:
        # No access log: a query string may hold someone's text.
        runner = web.AppRunner(
            create_app(service), access_log=None, shutdown_timeout=_DRAIN_SECONDS, handler_cancellation=True
        )
        await runner.setup()
        try:
            try:
                await web.TCPSite(runner, settings.host, settings.port).start()
            except OSError as error:
                place = f"{settings.host} port {settings.port}"
                raise KhichdiError(
                    f"Nothing can listen on {place} ({error.strerror}): set KHICHDI_PORT or KHICHDI_HOST."
                ) from None
            log.info(
                "Try it at http://%s:%d", f"[{settings.host}]" if ":" in settings.host else settings.host, settings.port
            )
            await stop.wait()
        finally:
            await runner.cleanup()


async def _add_security_headers(request: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(_SECURITY_HEADERS)
