"""Every error as problem details (RFC 9457)."""

import json
import logging
import traceback
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from mnemolog.api.tokens import Refusal
from mnemolog.domain import errors
from mnemolog.domain.fields import cause_of

_logger = logging.getLogger(__name__)


def reported(error: Exception) -> str:
    """Gives what the caller is told. The error's message may quote content, so it goes nowhere."""
    place = "".join(traceback.format_tb(error.__traceback__))
    _logger.error("A request failed with %s\n%s", type(error).__name__, place)
    return "The service failed. Its log says where."


MEDIA_TYPE = "application/problem+json"
_PROBLEMS_SHOWN = 3
_NAME_CHARACTERS = 40
_STATUS: dict[type, HTTPStatus] = {
    errors.InvalidInput: HTTPStatus.UNPROCESSABLE_ENTITY,
    errors.NotFound: HTTPStatus.NOT_FOUND,
    errors.Conflict: HTTPStatus.CONFLICT,
    errors.ReadOnly: HTTPStatus.FORBIDDEN,
    errors.ModelError: HTTPStatus.BAD_GATEWAY,
    errors.MnemologError: HTTPStatus.SERVICE_UNAVAILABLE,
}


class ProblemDetails(BaseModel):
    type: str = "about:blank"
    title: str
    status: int
    detail: str = Field(description="The cause, and what to do about it.")
    code: str = Field(description="The error's name, such as `InvalidInput`. Branch on this.")


DOCUMENTED: dict[int | str, dict[str, Any]] = {
    statuses: {
        "description": description,
        "content": {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/ProblemDetails"}}},
    }
    for statuses, description in {
        "4XX": "The request is refused, and nothing was written.",
        "5XX": "The service failed. A write with a `ref` is safe to send again.",
    }.items()
}


def problem_for(error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        shown = error.errors()[:_PROBLEMS_SHOWN]
        error = errors.InvalidInput("; ".join(map(_described, shown)))
    if isinstance(error, HTTPException) and isinstance(error.__cause__, errors.InvalidInput):
        error = error.__cause__
    if isinstance(error, Refusal):
        challenge = {"WWW-Authenticate": "Bearer"} if error.status == 401 else {}
        return _problem(error.status, str(error), headers=challenge)
    if isinstance(error, HTTPException):
        return _problem(error.status_code, error.detail, headers=error.headers)
    if isinstance(error, errors.MnemologError):
        status = next(_STATUS[kind] for kind in type(error).__mro__ if kind in _STATUS)
        retry = {"Retry-After": "1"} if isinstance(error, errors.Busy) else {}
        return _problem(status, str(error), type(error).__name__, retry)
    return _problem(HTTPStatus.INTERNAL_SERVER_ERROR, reported(error))


async def unrouted(request: Request, error: Exception) -> Response:
    """Answers an unknown path or method."""
    return problem_for(error)


def _problem(
    status: int, detail: str, code: str | None = None, headers: Mapping[str, str] | None = None
) -> Response:
    title = HTTPStatus(status).phrase
    # Python has changed the phrase of 413, and a code is kept for good.
    code = code or ("TooLarge" if status == 413 else title.replace(" ", ""))
    body = {"type": "about:blank", "title": title, "status": status, "detail": detail, "code": code}
    # As ASCII, since a detail may quote half a surrogate pair.
    return Response(json.dumps(body), status, headers, MEDIA_TYPE)


def _described(problem: Mapping[str, Any]) -> str:
    if problem["type"] == "json_invalid":
        return f"body: is not JSON ({problem['ctx']['error']} at character {problem['loc'][-1]})"
    place = problem["loc"][1:] or problem["loc"]
    field = ".".join(str(part)[:_NAME_CHARACTERS] for part in place)
    message = cause_of(problem, model_attributes_type="must be a JSON object")
    return f"{field}: {message}"
