"""Reading a request's fields, and answering its faults with a sentence."""

import json
import logging
from typing import Any

from aiohttp import web
from aiohttp.typedefs import Handler

from khichdi.bot.limits import RateLimitedError
from khichdi.errors import KhichdiError
from khichdi.worker.queue.client import UnavailableError
from khichdi.worker.service import Service

log = logging.getLogger(__name__)

SERVICE = web.AppKey("service", Service)
MAX_BODY_BYTES = 2 * 1024 * 1024

_FIELDS = web.RequestKey("fields", dict[str, Any])


class RefusedError(KhichdiError):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


async def fields_of(request: web.Request) -> dict[str, Any]:
    """From JSON, a form or the query string. A form's repeated field is a list."""
    if _FIELDS not in request:
        request[_FIELDS] = {**_flatten(request.query), **await _body_of(request)}
    return request[_FIELDS]


def text_field(fields: dict[str, Any], name: str, default: str | None = None) -> str:
    value = default if fields.get(name) is None else fields[name]
    if value is None:
        raise KhichdiError(f"The field {name} is missing.")
    if not isinstance(value, str):
        raise KhichdiError(f"The field {name} must be text.")
    return value


@web.middleware
async def explain_errors(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except RefusedError as error:
        status, message = error.status, str(error)
    except KhichdiError as error:
        status = 503 if isinstance(error, UnavailableError) else 429 if isinstance(error, RateLimitedError) else 400
        message = str(error)
    except web.HTTPRequestEntityTooLarge:
        status, message = 413, f"The request is larger than {MAX_BODY_BYTES // 2**20} MiB."
    except web.HTTPMethodNotAllowed as error:
        status, message = error.status, f"This address takes {' or '.join(sorted(error.allowed_methods))}."
    except web.HTTPError as error:
        status, message = error.status, f"{error.reason}."
    except web.HTTPException:
        raise
    except Exception:
        log.exception("A request failed.")
        status, message = 500, "Something went wrong in the server; its log says where."
    return web.json_response({"error": message}, status=status)


async def _body_of(request: web.Request) -> dict[str, Any]:
    try:
        if request.content_type in ("application/x-www-form-urlencoded", "multipart/form-data"):
            return _flatten(await request.post())
        body = json.loads(await request.read() or b"{}")
    except json.JSONDecodeError as error:
        raise KhichdiError(f"The body is not valid JSON: {error}.") from None
    except RecursionError:
        raise KhichdiError("The body's JSON is nested too deeply.") from None
    except (ValueError, LookupError, AssertionError, web.RequestPayloadError):
        raise KhichdiError("The body cannot be decoded: send UTF-8 JSON or a form.") from None
    if not isinstance(body, dict):
        raise KhichdiError("The body must be a JSON object.")
    return body


def _flatten(form: Any) -> dict[str, Any]:
    return {name: values[0] if len(values := form.getall(name)) == 1 else values for name in set(form)}
