"""The links that were made between records, and those that only seem likely."""

from mnemolog.api.atlas import pager
from mnemolog.api.atlas.visit import Content, Visit
from mnemolog.domain.errors import EmbedderError
from mnemolog.domain.results.suggestions import Suggestions


def links(visit: Visit) -> Content:
    """With `id`, only that link, or the links of that record or memory."""
    found = visit.view.links(visit.address.get("id"))
    return {"page": pager.sliced(visit.address, found[::-1])}


def suggestions(visit: Visit) -> Content:
    """Atlas may be opened without the store's embedder, and the page then says so."""
    batch = visit.address.number("batch", 1)
    try:
        found, notice = visit.view.suggestions(batch=batch), None
        if batch > found.batches:
            # A past view has fewer.
            batch = found.batches
            found = visit.view.suggestions(batch=batch)
    except EmbedderError as error:
        found, notice = Suggestions(), str(error)
    page = pager.sliced(visit.address, found)
    return {"page": page, "notice": notice, "batch": batch, "batches": found.batches}
