"""`health`, `reindex`, `reflect` and `worker`."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated

import typer

from mnemolog.api import wording
from mnemolog.api.cli import output
from mnemolog.api.cli.listings import show_insights
from mnemolog.api.cli.options import (
    Json,
    ModelOptions,
    PastOptions,
    Ref,
    SpaceOptions,
    interval,
    option,
)
from mnemolog.api.worker import Round, Worker
from mnemolog.domain.errors import InvalidInput


def health(
    target: SpaceOptions,
    past: PastOptions,
    repair: Annotated[
        bool, option("--repair", help="First rebuild and refill the caches.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Show the monitors, each with a verdict and a remedy."""
    with target.existing() as space:
        view = past.view(space)
        if repair:
            with output.progress("Repairing") as progress:
                space.repair(progress=progress)
        found = view.health()
    if as_json:
        output.print_json(found)
        return
    output.table(
        ("Monitor", "Verdict", "Detail", "Remedy"),
        (
            (m.name, m.verdict, m.detail, m.remedy if m.verdict != "ok" else None)
            for m in found.monitors
        ),
    )
    output.say("Records by tier: " + ", ".join(f"{n:,} {tier}" for tier, n in found.tiers.items()))


def reindex(target: SpaceOptions, as_json: Json = False) -> None:
    """Embed every record of a space again, with the embedder that --embedder names."""
    with target.existing() as space, output.progress("Embedding") as progress:
        records = space.reindex(progress=progress)
    if target.embedder_name is None:
        output.notice("No embedder was given, so the space's vectors were dropped.")
    output.result({"records": records}, f"Embedded {wording.counted(records, 'record')}.", as_json)


def reflect(
    target: SpaceOptions, asking: ModelOptions, ref: Ref = None, as_json: Json = False
) -> None:
    """Form insights from related trusted records. Without a model, they only quote and count."""
    model = asking.model()
    with target.existing() as space:
        found = space.reflect(model=model, ref=ref)
    show_insights(found, "No new insights.", as_json)


def worker(
    target: SpaceOptions,
    asking: ModelOptions,
    every: Annotated[str, option(metavar="DURATION", help="Between visits to a space.")] = "1h",
    after_records: Annotated[int, option(min=1, help="Visit sooner after this many.")] = 100,
    once: Annotated[bool, option("--once", help="Visit each space once, and exit.")] = False,
    as_json: Json = False,
) -> None:
    """Sweep, extract (with a model) and reflect in every space, until it is stopped."""
    pause, model, failed = interval("--every", every), asking.model(), False
    if not pause:
        raise InvalidInput("--every: must be longer than zero")
    with target.open() as store:
        target.names(store)
        runner = Worker(
            store,
            seconds=pause.total_seconds(),
            records=after_records,
            model=model,
            space=target.space,
        )
        with _stopped_by_signals(runner.stop):
            for done in runner.once() if once else runner.run():
                output.streamed(done, _described(done), as_json)
                failed = failed or bool(done.errors)
    if once and failed:
        raise typer.Exit(1)


def _described(done: Round) -> str:
    work = {"erased event": done.erased, "proposed fact": done.facts}
    work |= {"proposed link": done.links, "new insight": done.insights}
    parts = [wording.counted(count, noun) for noun, count in work.items() if count]
    parts += ["scrubbing is pending"] * done.scrub_pending
    parts += ["erased rows were scrubbed"] * done.vacuumed
    parts += [f"failed in {error}" for error in done.errors]
    return output.one_line(f"{done.space or 'store'}: {'; '.join(parts) or 'nothing to do'}")


@contextmanager
def _stopped_by_signals(stop: Callable[[], None]) -> Iterator[None]:
    """The first signal lets the step in hand finish. A second one does not wait."""
    before = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}

    def restore() -> None:
        for number, handler in before.items():
            signal.signal(number, handler)

    def on_signal(*_: object) -> None:
        restore()
        # The interrupted code may hold the very lock that `stop` takes.
        threading.Thread(target=stop).start()

    for number in before:
        signal.signal(number, on_signal)
    try:
        yield
    finally:
        restore()
