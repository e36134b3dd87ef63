"""Brings plain rewordings of one sentence to one form, so that they join one memory.

The merge key is made from that form, and a memory's id from the key. So the words here are fixed,
and do not grow with the lexicons.
"""

import re
from itertools import pairwise

from mnemolog.domain.language.lexicon import any_case
from mnemolog.domain.language.lexicons.english import ENGLISH
from mnemolog.domain.language.lexicons.portuguese import PORTUGUESE
from mnemolog.domain.language.words import (
    compose,
    english_plural,
    lower,
    portuguese_plural,
    word_set,
)
from mnemolog.domain.lazy import regex

# Reduces a text to the tokens that decide whether another says the same.
#
# Only spaces separate tokens and only sentence punctuation is dropped, so signs, decimal points,
# currencies, "C++", question marks and emoji all survive without being listed.


_PUNCTUATION = ".,!;:…。！，"
_HESITATIONS = word_set("umm uh uhh uhm erm hmm hmmm btw fyi")
_INTENSIFIERS = word_set("""
    really very truly totally absolutely definitely honestly literally basically actually extremely
    incredibly realmente totalmente absolutamente sinceramente literalmente basicamente
    extremamente muito
""")
_FILLERS = _HESITATIONS | _INTENSIFIERS
_OPENING_FILLERS = word_set("well, so, oh, ah, ok, okay, um, anyway, hey, bem, bom, olha, então,")
_NEGATIONS = word_set("no not never cannot hardly não nao nem nunca")
# "Not very good" is not "not good", and neither is "não gosto muito" "não gosto".
_NEGATION_REACH = 2
_CONTRACTIONS = {
    "can't": ["cannot"],
    "won't": ["will", "not"],
    "i'm": ["i", "am"],
    **{f"{verb}n't": [verb, "not"] for verb in word_set("do does did is are was were have has")},
    **{f"{who}'ve": [who, "have"] for who in word_set("i we you they")},
    **{f"{who}'re": [who, "are"] for who in word_set("we you they")},
    **{f"{who}'ll": [who, "will"] for who in word_set("i we you they he she it")},
    **{f"{who}'s": [who, "is"] for who in word_set("it that there")},
}
_SPECIAL = _FILLERS | _NEGATIONS | _CONTRACTIONS.keys() | {""}
_DIGIT = regex(r"\d")
# Case is meaning in a unit ("5 mW", "5 MW") and in a code that mixes it ("aB3x").
_CASED = regex(r"(?<=\d) ?([mMkKgG][A-Z]\w?|[MG]b\w{0,3})\b|\b(?=\w*\d)(\w*[a-z]\d*[A-Z]\w*)")
_LONGEST_CODE = 64


def tokens(text: str) -> list[str]:
    """The folded tokens, with contractions spelt out and without fillers or intensifiers."""
    written = lower(text).split()
    if len(written) > 1 and written[0] in _OPENING_FILLERS:
        del written[0]
    bare = [token.rstrip(_PUNCTUATION) for token in written]
    if _SPECIAL.isdisjoint(bare):
        return bare
    return _without_fillers(written, bare) or bare


def cased_parts(text: str) -> list[str]:
    """The few parts of a text that folding would wrongly make equal to others."""
    if not _DIGIT.search(text):
        return []
    short = [token for token in compose(text).split() if len(token) <= _LONGEST_CODE]
    found = []
    for before, token in pairwise([" ", *short]):
        if not token.islower() and (before[-1].isdigit() or _DIGIT.search(token)):
            found += [unit or code for unit, code in _CASED.findall(f"{before[-1]} {token}")]
    return found


def _without_fillers(written: list[str], bare: list[str]) -> list[str]:
    kept: list[str] = []
    for as_written, token in zip(written, bare, strict=True):
        if token not in _SPECIAL:
            kept.append(token)
        elif token in _CONTRACTIONS:
            kept += _CONTRACTIONS[token]
        elif token not in _FILLERS:
            # "No, smoking is fine" keeps its comma, and "git add ." its full stop.
            kept.append(as_written if as_written == f"{token}," or not token else token)
        elif not _NEGATIONS.isdisjoint(kept[-_NEGATION_REACH:]):
            kept.append(token)
    return kept


# Each rule is confined to where it cannot change the meaning. "I prefer a window seat" and "I
# prefer window seats" agree, while "I have a cat" and "I have cats" do not. Numbers, names, dates
# and negations are never touched.


LONGEST_REWORDED = 160
"""In characters. Longer texts are seldom said twice."""

_INNER_END = regex(r"[.!?;:]\s|[\n\"“?]")
_TASTES = "likes?|loves?|enjoys?|hates?|dislikes?"
_CHOICES = "prefers?|avoids?|allergic to|chooses?|books?|picks?|go(?:es)? for|asks? for"
_HABITS = f"""{_TASTES}|{_CHOICES}|wants?|takes?|drinks?|eats?|uses?|orders?|buys?|wears?|sits?
    |fly|flies|travels?|pays?|writes?|runs?|walks?|cycles?|works?|keeps?|starts?|stays?"""
_HABITS_PT = """prefiro|prefere|gosto|adoro|odeio|evito|escolho|peço|tomo|bebo|uso|compro|viajo
    |pago|reservo"""

_FRONTED = any_case(r"""
    (?P<phrase>(?:on|in|at|for|during|every|after|before)(?: [\w:'-]+){1,4}?),?
    \s(?P<rest>(?:i|we) [^,]+)""")
_FRONTED_PT = any_case(rf"""
    (?P<phrase>(?:n[oa]s?|em|de|às?|aos?)(?: [\w:-]+){{1,3}}?),?
    \s(?P<rest>(?:eu )?(?:sempre )?(?:{_HABITS_PT}) [^,]+)""")
_CLEFT = any_case(rf"(?P<thing>[\w -]+) (?:is|are) what (?P<rest>(?:i|we) (?:{_TASTES}|prefer))")
_ALWAYS = any_case(
    rf"(?<!not )(?<!n't )(?<!dont )(?<!almost )(?<!nearly )\balways (?=(?:{_HABITS}) )"
)
_ALWAYS_PT = any_case(rf"^(?:eu )?(?:sempre )?({_HABITS_PT})(?: sempre)?(?= )")
_END_OF_THING = "on|in|at|for|when|with|over|to|during|and|but|because|from|near|by|of"
_THING = any_case(rf"""
    \b(?:(?P<choice>{_CHOICES})|{_TASTES}) (?P<article>an? |the )?
    (?P<kind>(?:[a-z-]+ ){{0,2}}?)(?P<noun>[a-z]+)(?=$| (?:{_END_OF_THING})\b)""")
_HAS_THING = regex(f"(?:{_CHOICES}|{_TASTES}) ")
"""Far quicker than `_THING`, which must ignore case."""
_THING_PT = any_case(r"""
    ^(?P<verb>prefiro|evito|escolho|reservo) (?:uma? |[oa]s? )?(?P<noun>[^\W\d]{3,})
    (?=$| (?:d[oa]|de|n[oa]|à|ao|com|sem)\b)""")
_STOP_WORDS = ENGLISH.stop_words | PORTUGUESE.stop_words
_NOT_KINDS = _STOP_WORDS.union(
    word_set("one little lot bit couple last next first second former latter")
)

_ARTICLES = word_set("a an the")
_BEFORE_ARTICLE = word_set("have has had got bought need needs use uses drink")
_KEEPS_ARTICLE = word_set("few little and or lot number one same first last most") | {""}


def plain_wording(text: str) -> str:
    """One short sentence in its plainest form. Any other text comes back as it is."""
    if len(text) > LONGEST_REWORDED:
        return text
    sentence = compose(text).rstrip(" .!")
    if _INNER_END.search(sentence):
        return text
    plain = _in_plain_order(sentence)
    lowered = plain.lower()
    if "always" in lowered:
        plain = _ALWAYS.sub("", plain)
    if habit := _ALWAYS_PT.match(plain):
        plain = habit[1] + plain[habit.end() :]
    if _HAS_THING.search(lowered):
        plain = _THING.sub(_thing_in_general, plain)
    if thing := _THING_PT.match(plain):
        plain = _portuguese_thing_in_general(thing) + plain[thing.end() :]
    return text if plain == sentence else plain


def without_articles(tokens: list[str], text: str) -> list[str]:
    """The tokens of a short text, less the articles that notes leave out: "printer needs toner"."""
    if len(text) > LONGEST_REWORDED:
        return tokens
    kept: list[str] = []
    for index, token in enumerate(tokens):
        if token not in _ARTICLES or not _is_needless(tokens, index):
            kept.append(token)
    return kept


def _is_needless(tokens: list[str], article: int) -> bool:
    before = tokens[article - 1] if article else ""
    following = tokens[article + 1] if article + 1 < len(tokens) else ""
    if following in _KEEPS_ARTICLE or following[0].isdigit():
        return False
    return before in ("", "use", "uses") if tokens[article] == "the" else before in _BEFORE_ARTICLE


def _in_plain_order(sentence: str) -> str:
    """The speaker first: "On flights I sleep" becomes "I sleep on flights"."""
    if fronted := _FRONTED.fullmatch(sentence) or _FRONTED_PT.fullmatch(sentence):
        phrase = fronted["phrase"]
        return f"{fronted['rest']} {phrase[0].lower()}{phrase[1:]}"
    if cleft := _CLEFT.fullmatch(sentence):
        return f"{cleft['rest']} {cleft['thing'].lower()}"
    return sentence


def _thing_in_general(found: re.Match[str]) -> str:
    """What is liked or chosen, as a bare plural.

    Liking "the dog" or "chicken" is not liking dogs or chickens, so those stay as they are.
    """
    article, kind, noun = (found["article"] or "").lower(), found["kind"], found["noun"]
    words = f"{kind}{noun}"
    is_general = article.startswith("a") or (found["choice"] and kind)
    if not is_general or not words.islower() or not _NOT_KINDS.isdisjoint(words.split()):
        return found[0]
    verb = found.string[found.start() : found.start("article" if article else "kind")]
    return f"{verb}{kind}{english_plural(noun)}"


def _portuguese_thing_in_general(found: re.Match[str]) -> str:
    noun = found["noun"]
    if not noun.islower() or noun in _STOP_WORDS:
        return found[0]
    return f"{found['verb']} {portuguese_plural(noun)}"
