"""One hash of everything that is derived, except ranking."""

from hashlib import sha256

import orjson

from mnemolog.projections.facts import beliefs
from mnemolog.projections.memories.appraisal import all_weighed, build
from mnemolog.projections.records import lookup
from mnemolog.projections.state import DERIVATION_VERSION
from mnemolog.projections.view import View


def digest(view: View) -> str:
    state, hashed = view.state, sha256()

    def add(value: object) -> None:
        hashed.update(orjson.dumps(value, default=str, option=orjson.OPT_SORT_KEYS) + b"\n")

    for each in sorted(all_weighed(view), key=lambda each: each.id):
        add(build(view, each))
    add([(record.position, view.serves(record), view.status(record)) for record in view.records()])
    add(beliefs.facts(view))
    add(beliefs.conflicts(view))
    add(lookup.insights(view))
    add(view.items())
    add(view.policy.model_dump())
    add(state.consents.at(view.cut.known))
    return f"{DERIVATION_VERSION}:{hashed.hexdigest()}"
