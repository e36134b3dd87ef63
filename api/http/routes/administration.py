"""Policy, consent, erasure and upkeep. A change takes the role admin, or the right to consent."""

from mnemolog.api.http import bodies
from mnemolog.api.http.admission import (
    Administered,
    Caller,
    Consentable,
    Readable,
    View,
    guarded_router,
)
from mnemolog.api.http.principal import Refusal
from mnemolog.api.http.replies import Formed, Prepared, Reindexed
from mnemolog.domain.policy import Policy
from mnemolog.domain.results.links import Extraction, Withdrawal
from mnemolog.domain.results.records import Consent, Erasure
from mnemolog.domain.results.reports import Health

router = guarded_router("Govern")
_BARE_ERASE = bodies.EraseRequest()
_BARE_REFLECT = bodies.ReflectRequest()
_IN_EARNEST = bodies.SweepRequest()
_NO_LIMIT = bodies.ExtractRequest()


@router.get("/policy")
def policy(view: View) -> Policy:
    """The settings in force."""
    return view.policy()


@router.patch("/policy")
def configure(space: Administered, body: bodies.PolicyChange) -> Policy:
    """Change the settings that are given."""
    return space.configure(**body.given())


@router.get("/consent")
def consent(view: View) -> Consent:
    """Whether the owner allows recall across sessions."""
    return view.consent()


@router.post("/consent/grant", status_code=204)
def grant_consent(space: Consentable, caller: Caller, body: bodies.ConsentGrant) -> None:
    """Allow recall across sessions. With `retention`, records expire that long after."""
    given = body.given()
    if not caller.has_role("admin"):
        # A shorter retention would erase, and none would lift the one that an admin has set.
        given["retention"] = space.consent().retention
        if body.retention not in (None, given["retention"]):
            raise Refusal("Changing the retention can erase records, so it needs the role admin")
    space.grant_consent(**given)


@router.post("/consent/revoke", status_code=204)
def revoke_consent(space: Consentable, body: bodies.ConsentChange) -> None:
    """Keep each session to itself again. Nothing is erased."""
    space.revoke_consent(**body.given())


@router.post("/forget")
def forget(space: Administered, body: bodies.ForgetRequest) -> Erasure:
    """Erase a record, memory, recall or item, a session, or an actor's records, for good."""
    return space.forget(**body.given())


@router.post("/erase")
def erase(space: Administered, body: bodies.EraseRequest = _BARE_ERASE) -> Erasure:
    """Erase the whole space, for good."""
    return space.erase(**body.given())


@router.post("/sweep")
def sweep(space: Administered, body: bodies.SweepRequest = _IN_EARNEST) -> Erasure:
    """Erase what has expired, and what the policy's caps leave no room for."""
    return space.sweep(**body.given())


@router.post("/reflect")
def reflect(space: Administered, body: bodies.ReflectRequest = _BARE_REFLECT) -> Formed:
    """Form insights from related trusted records, with the server's model if it has one."""
    return Formed(space.reflect(ref=body.ref))


@router.post("/extract")
def extract(space: Administered, body: bodies.ExtractRequest = _NO_LIMIT) -> Extraction:
    """Have the server's model propose facts, endings and links for what it has not read."""
    return space.extract(**body.given())


@router.post("/withdraw")
def withdraw(space: Administered, body: bodies.WithdrawRequest) -> Withdrawal:
    """Take back every fact, link and insight that one model proposed."""
    return space.withdraw(**body.given())


@router.get("/health")
def health(space: Readable) -> Health:
    """The space's monitors, each with a verdict and a remedy."""
    return space.health()


@router.post("/prepare")
def prepare(space: Administered) -> Prepared:
    """Fill the caches now, so that the next search is quick."""
    return Prepared(space.prepare())


@router.post("/reindex")
def reindex(space: Administered) -> Reindexed:
    """Embed every record again with the server's embedder."""
    return Reindexed(space.reindex())


@router.post("/repair")
def repair(space: Administered) -> Health:
    """Rebuild from the log, embed what is missing and finish scrubbing."""
    return space.repair()
