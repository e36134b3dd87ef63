"""What a load balancer and Prometheus ask."""

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import generate_latest

from mnemolog.api.http import problems
from mnemolog.api.http.admission import Caller, Store, guarded_router, service_of
from mnemolog.api.http.replies import Alive
from mnemolog.domain.errors import MnemologError, StorageError

router = guarded_router("Monitor", prefix="")
unguarded = APIRouter(tags=["Monitor"], responses=problems.DOCUMENTED)
_TEXT_FORMAT = "text/plain; version=0.0.4; charset=utf-8"


@unguarded.get("/healthz", response_model=Alive)
def alive(store: Store) -> Alive | Response:
    """Whether the database answers. It needs no token, and so gives no reason."""
    try:
        _ = store.space("healthz").position
    except MnemologError:
        return problems.problem_for(StorageError("The database does not answer"))
    return Alive("ok")


@router.get("/metrics", response_class=PlainTextResponse)
def metrics(request: Request, _: Caller) -> Response:
    """Counts and durations of requests, in Prometheus's text format. Any token may read them."""
    return Response(generate_latest(service_of(request).metrics.registry), media_type=_TEXT_FORMAT)
