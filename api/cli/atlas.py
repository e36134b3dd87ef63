"""`atlas`."""

import sys
from typing import Annotated
from urllib.parse import urlencode

from mnemolog.api.cli import output
from mnemolog.api.cli.options import Json, SpaceOptions, option
from mnemolog.api.http.guard import LOOPBACK, guard_for

DEFAULT_PORT = 8421


def atlas(
    target: SpaceOptions,
    port: Annotated[int, option(min=0, max=65535, help="0 takes a free one.")] = DEFAULT_PORT,
    as_json: Json = False,
) -> None:
    """Browse a store in a web browser. It is opened read-only, for this machine alone."""
    from mnemolog.api.atlas import create_atlas
    from mnemolog.api.http.server import run

    with target.open(read_only=True) as store:
        guard = guard_for(store)
        query = "" if target.space is None else "?" + urlencode({"space": target.names(store)[0]})

        def announce(origin: str) -> None:
            url = f"{origin}/{query}"
            if as_json:
                print(output.json_text({"url": url, "needs_token": guard.needs_token}))
            else:
                sign_in = " Sign in with a token." if guard.needs_token else ""
                output.say(f"Atlas is at {url}\nIt only reads.{sign_in} Press Ctrl+C to stop.")
            sys.stdout.flush()

        run(create_atlas(store, guard), LOOPBACK, port, on_ready=announce, access_log=False)
