"""Reads the JSON that people type into an option, an address or a request's body."""

import json
from typing import Any

from mnemolog.domain.errors import InvalidInput


def read_json(name: str, text: str | bytes) -> Any:
    """A key that is given twice is refused, since half of a filter would be lost with the first."""

    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for key, value in pairs:
            if key in found:
                raise InvalidInput(f"{name}: the key {key!r:.60} is given twice in one object")
            found[key] = value
        return found

    return json.loads(text, object_pairs_hook=without_repeats)


def read_json_object(name: str, text: str) -> dict[str, Any]:
    try:
        value = read_json(name, text)
    except InvalidInput:
        raise
    except (ValueError, RecursionError) as error:
        raise InvalidInput(f"{name}: this is not JSON ({error})") from None
    if not isinstance(value, dict):
        raise InvalidInput(f'{name}: give a JSON object, such as {{"floor": 3}}')
    return value
