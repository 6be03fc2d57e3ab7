"""The page to try translations on, and logging in."""

import time
from typing import Any

from aiohttp import web
from jinja2 import Environment, PackageLoader, StrictUndefined

from khichdi.bot.web.access import LOGIN_COOKIE, LOGIN_SECONDS, is_operator_token, login_cookie
from khichdi.bot.web.requests import SERVICE, fields_of
from khichdi.model.languages import LANGUAGE_NAMES
from khichdi.model.messages import MAX_CHARACTERS
from khichdi.worker.store.corrections import TEXT_LIMITS

routes = web.RouteTableDef()
_templates = Environment(loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined)
_templates.filters["thousands"] = "{:,}".format


def render(template: str, status: int = 200, **values: Any) -> web.Response:
    page = _templates.get_template(template).render(limits=TEXT_LIMITS, languages=LANGUAGE_NAMES, **values)
    return web.Response(body=page.encode(errors="replace"), content_type="text/html", charset="utf-8", status=status)


@routes.get("/")
async def home(request: web.Request) -> web.Response:
    service = request.app[SERVICE]
    has_token = bool(service.settings.discord_token)
    return render("home.html", max_characters=MAX_CHARACTERS, targets=service.targets, has_token=has_token)


@routes.get("/login")
async def login_form(request: web.Request) -> web.Response:
    return render("login.html", is_refused=False)


@routes.post("/login")
async def log_in(request: web.Request) -> web.Response:
    if not is_operator_token(request, (await fields_of(request)).get("token")):
        return render("login.html", status=403, is_refused=True)
    response = web.Response(status=303, headers={"Location": "/dashboard"})
    cookie = login_cookie(request, int(time.time()) + LOGIN_SECONDS)
    is_secure = request.secure or request.headers.get("X-Forwarded-Proto") == "https"
    response.set_cookie(LOGIN_COOKIE, cookie, max_age=LOGIN_SECONDS, httponly=True, samesite="Strict", secure=is_secure)
    return response


@routes.post("/logout")
async def log_out(request: web.Request) -> web.Response:
    response = web.Response(status=303, headers={"Location": "/login"})
    response.del_cookie(LOGIN_COOKIE)
    return response
