"""Who may use which route."""

import hmac
import ipaddress
import time

from aiohttp import web
from aiohttp.typedefs import Handler

from khichdi.bot.web.requests import SERVICE, RefusedError, fields_of

LOGIN_COOKIE = "khichdi_login"
LOGIN_SECONDS = 7 * 86_400

_ALWAYS_OPEN = ("/healthz", "/login", "/static")
_PAGES = ("/", "/dashboard")
_PROXY_HEADERS = ("Forwarded", "X-Forwarded-For", "X-Real-IP")


@web.middleware
async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
    if request.method not in ("GET", "HEAD") and _is_cross_site(request) and not await _has_token(request):
        raise RefusedError(403, "Another site's page may not send requests here.")
    resource = request.match_info.route.resource
    route = resource.canonical if resource else ""
    is_open = route in _ALWAYS_OPEN or (_is_local(request) and not route.startswith("/dashboard"))
    if is_open or _is_logged_in(request) or await _has_token(request):
        return await handler(request)
    if request.method == "GET" and route in _PAGES:
        raise web.HTTPSeeOther("/login")
    raise RefusedError(403, "This needs the operator's token as api_key or a Bearer token: `khichdi token` prints it.")


def is_operator_token(request: web.Request, offered: object) -> bool:
    token = request.app[SERVICE].store.vault.operator_token
    return isinstance(offered, str) and hmac.compare_digest(offered.strip().encode(errors="replace"), token.encode())


def login_cookie(request: web.Request, expires_at: int) -> str:
    return f"{expires_at}.{request.app[SERVICE].store.vault.sign(f'login until {expires_at}')}"


def _is_logged_in(request: web.Request) -> bool:
    cookie = request.cookies.get(LOGIN_COOKIE, "")
    expires_at = cookie.partition(".")[0]
    if not (cookie.isascii() and expires_at.isdigit() and len(expires_at) < 12 and int(expires_at) > time.time()):
        return False
    return hmac.compare_digest(cookie, login_cookie(request, int(expires_at)))


async def _has_token(request: web.Request) -> bool:
    bearer = request.headers.get("Authorization", "").partition(" ")[2]
    return is_operator_token(request, bearer) or is_operator_token(request, (await fields_of(request)).get("api_key"))


def _is_local(request: web.Request) -> bool:
    """Another name for this machine may be a rebinding attack, and a proxy may bring anyone."""
    names = request.app[SERVICE].settings.host, _host_name(request.host)
    return all(map(_is_loopback, names)) and not any(header in request.headers for header in _PROXY_HEADERS)


def _is_cross_site(request: web.Request) -> bool:
    if site := request.headers.get("Sec-Fetch-Site"):
        return site not in ("same-origin", "none")
    origin = request.headers.get("Origin")
    return origin is not None and origin.partition("://")[2] != request.host


def _host_name(host: str) -> str:
    return host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]


def _is_loopback(name: str) -> bool:
    try:
        return ipaddress.ip_address(name).is_loopback
    except ValueError:
        return name.lower() == "localhost"
