"""Everything that is by a person or names them, and who changed what."""

from functools import partial

from mnemolog.api.atlas import pager
from mnemolog.api.atlas.visit import Content, Visit
from mnemolog.domain.errors import InvalidInput
from mnemolog.domain.results.records import Mentions


def about(visit: Visit) -> Content:
    """`q` holds the person's names, between commas. One that cannot be used keeps the form."""
    typed = (visit.address.get("q") or "").split(",")
    names = [name.strip() for name in typed if name.strip()]
    page, mistake = pager.sliced(visit.address, Mentions()), None
    try:
        if names:
            listing = partial(visit.view.about, *names, newest_first=True)
            page, _ = pager.counted(visit.address, listing, lambda rows: rows.total)
    except InvalidInput as error:
        mistake = str(error)
    return {"names": names, "mistake": mistake, "page": page}


def changes(visit: Visit) -> Content:
    return {"page": pager.sliced(visit.address, visit.view.changes())}
