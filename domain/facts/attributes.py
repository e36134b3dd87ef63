"""What is known about attributes, under their canonical names, whatever the language."""

from mnemolog.domain.language.lexicon import Kind
from mnemolog.domain.language.lexicons import LEXICONS
from mnemolog.domain.language.words import english_plural, match_key, word_set

LANGUAGES = tuple(lexicon.grammar for lexicon in LEXICONS if lexicon.grammar)
FAVOURITE = "favourite"
CLASSIFIER = "project"
"""Says that the word beside it is a name, and is itself left out of the slot."""

_ALIASES = {wording: name for each in LANGUAGES for wording, name in each.attributes.items()}


def _names(table: str) -> frozenset[str]:
    return frozenset(" ".join(name.split()) for name in table.split(","))


_CODED: tuple[Kind, ...] = ("amount", "name")
_DATED: tuple[Kind, ...] = ("day", "time", "amount")
# "My address is in the email" and "my manager is 50" give no address and no manager.
_KINDS: dict[str, tuple[Kind, ...]] = {
    **dict.fromkeys(_names("phone number, age, salary, rent, budget, price"), ("amount",)),
    **dict.fromkeys(_names("email, address, postcode, reference, pin"), _CODED),
    **dict.fromkeys(_names("birthday, deadline, date, anniversary"), _DATED),
    **dict.fromkeys(_names("home, employer, manager, owner, doctor, dentist, landlord"), ("name",)),
}
_ANY_BUT_PLACE_OR_DATE: tuple[Kind, ...] = (*_CODED, "colour", "plain")

ONE_VALUE = _names("""
    home, employer, occupation, name, surname, age, birthday, address, postcode, phone number,
    email, time zone, manager, salary, rent, blood type, shoe size, job title, passport number,
    reference, deadline, budget, wifi password, wife, husband, favourite colour, favourite food,
    favourite drink, favourite film, favourite book, favourite band, favourite team,
    favourite season, favourite number, favourite animal, favourite sport, favourite song,
    favourite editor, favourite restaurant, favourite city, favourite language, favourite author,
    favourite programming language, favourite fruit, favourite dessert, favourite cuisine,
    favourite flower, favourite artist, favourite singer, favourite game, favourite show
""")
"""Of these, one particular person or thing has only one at a time."""
PROPERTIES = (
    ONE_VALUE
    | _KINDS.keys()
    | _names("""
        password, code, colour, status, size, type, version, plan, role, title, language, editor,
        diet, priority, username, nickname, id, model, theme, level, tier, currency, format, branch
    """)
)
"""Nouns that name a value, where "car" or "meeting" names a thing that has values."""
INVERTIBLE = _names("manager, doctor, dentist, landlord, employer") | {
    name for name in ONE_VALUE if name.startswith(FAVOURITE)
}
"""Also said value first. "Music is my home" is why this is a list."""
STATES = word_set("status priority role password plan level tier")
"""Their values may look like mere description: "pending", "high"."""

ONLY_RELATIVES = word_set("mother father parents wife husband partner girlfriend boyfriend manager")
CLOSE_RELATIVES = word_set("sister brother son daughter grandmother grandfather dog cat")
"""There may be several, but a change is most likely about the one already mentioned."""
ACQUAINTANCES = word_set("friend colleague cousin neighbour aunt uncle client student buddy kid")
RELATIVES = ONLY_RELATIVES | CLOSE_RELATIVES | ACQUAINTANCES
MANY_VALUES = CLOSE_RELATIVES | ACQUAINTANCES | word_set("hobby allergy pet child goal skill")

SUBJECT_KEYS = word_set("project name client customer patient ticket order invoice product")
"""As the first key of a record, these give the subject of the keys that follow."""
FIELD_NAMES = word_set("""
    venue location lead contact host port server region cost total amount time day room number
    phone sponsor vendor supplier client customer team key url link limit rate target goal
""")
"""With a capital after a name, these are still a key and no surname: "Harbour Venue: ..."."""
MODIFIERS = word_set("front back side main spare guest upper lower north south east west big small")
"""They belong with the next word: "front door code" is the code of the front door."""


def canonical(wording: str) -> str:
    """One name for all wordings of an attribute. An unknown one is only folded."""
    folded = match_key(wording)
    if folded in _ALIASES:
        return _ALIASES[folded]
    # "Number" alone is a phone number; in "room number" it is not.
    parts = [part if part == "number" else _ALIASES.get(part, part) for part in folded.split()]
    if len(parts) == 2 and parts[1] == FAVOURITE:
        parts.reverse()
    return folded if "de" in parts else " ".join(parts)


def attribute_key(attribute: str) -> str:
    """The key under which attributes match. A "preferred seat" is among the "preferred seats"."""
    key = match_key(attribute)
    return english_plural(key) if key.startswith("preferred ") else key


def is_property(attribute: str) -> bool:
    head = attribute.rpartition(" ")[2]
    return attribute in PROPERTIES or head in PROPERTIES or attribute.startswith(FAVOURITE + " ")


def kinds_of(attribute: str) -> tuple[Kind, ...]:
    """The sorts of value that a property can have."""
    if attribute.startswith(FAVOURITE):
        return (*_ANY_BUT_PLACE_OR_DATE, "day")
    head = attribute.rpartition(" ")[2]
    return _KINDS.get(attribute) or _KINDS.get(head, _ANY_BUT_PLACE_OR_DATE)
