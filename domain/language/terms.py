"""Turns text in any script into the terms that the index stores."""

import threading
import unicodedata
from collections.abc import Callable
from typing import Any

import Stemmer

from mnemolog.domain.language.words import normalize, word_set
from mnemolog.domain.lazy import regex

# Portuguese words that are also English content words ("era", "ate", "la") are left out.
STOP_WORDS = word_set("""
    a about above after again all also am an and any are aren't as at be because been before being
    below between both but by can can't could couldn't d did didn't do does doesn't doing don't
    done down during each either else ever few for from further had hadn't has hasn't have haven't
    having he her here hers herself him himself his how i if in into is isn't it its itself just
    ll m many may me might more most much must my myself no nor not of off on once only onto or
    other our ours ourselves out over re s same shall she should shouldn't so some such t than
    that the their theirs them themselves then there these they this those through to too under
    until up upon us ve very was wasn't we were weren't what when where whether which while who
    whom whose why will with won't would wouldn't you your yours yourself yourselves

    ao aos aquela aquele com como da das de dela dele dos e ela elas ele eles em entre essa esse
    esta estao estava este estou eu foi foram ha isso isto ja lhe mais mas meu meus minha minhas
    muito na nao nas nem nos nossa nosso numa o onde os ou para pela pelo por porque pra quais
    qual quando quanta quantas quanto quantos que quem sao se sem ser seu seus sobre sou sua suas
    tambem tem tenho ter teu tinha tua um uma umas uns voce voces
""")

# Words that frame a request without saying what it is about.
FRAMING_WORDS = word_set("""
    according anything describe described happen happened kind kinds know likely mention mentioned
    mentions please recall remember remind said say says something sort tell thing things told
    type types

    aconteceu diga disse falou lembra tipo
""")

FIRST_PERSON = word_set("i me my mine myself we our ours eu meu meus minha minhas nosso nossa")

# Forms that no suffix rule joins. Those that are words of their own ("left", "rose") are left out.
_IRREGULAR = """
    become became; begin began begun; bite bitten; blow blew blown; break broke broken;
    bring brought; build built; burn burnt; buy bought; catch caught; choose chose chosen;
    come came; deal dealt; dig dug; draw drew drawn; dream dreamt; drink drank drunk;
    drive drove driven; eat ate eaten; fall fell fallen; feed fed; feel felt; fight fought;
    find found; fly flew flown; forget forgot forgotten; forgive forgave forgiven;
    freeze froze frozen; get got gotten; give gave given; go went gone goes; grow grew grown;
    hang hung; hear heard; hide hid hidden; hold held; keep kept; know knew known; lead led;
    learn learnt; lend lent; lose lost; make made; mean meant; meet met; overcome overcame;
    pay paid; ride rode ridden; run ran; say said; see saw seen; seek sought; sell sold;
    send sent; shake shook shaken; shoot shot; show shown; sing sang sung; sit sat; sleep slept;
    speak spoke spoken; spend spent; stand stood; steal stole stolen; swim swam swum;
    take took taken; teach taught; tear tore torn; tell told; think thought; throw threw thrown;
    understand understood; wake woke woken; wear wore worn; win won; write wrote written;
    child children; foot feet; knife knives; man men; mouse mice; person people; shelf shelves;
    tooth teeth; wife wives; woman women;
    mother mom mum moms; father dad dads; grandmother grandma; grandfather grandpa;
    color colour colours; favorite favourite favourites fav fave; center centre; theater theatre;
    neighbor neighbour neighbours; gray grey
"""
BASE_FORMS = {
    form: base for base, *forms in map(str.split, _IRREGULAR.split(";")) for form in forms
}

# Longer runs are hashes and encoded data, which their start identifies well enough.
LONGEST_TERM = 64

_HAN = "\u3005\u3400-\u4dbf\u4e00-\u9fff\U00020000-\U0003134f"
_KANA = "\u3041-\u30fa\u30fc-\u30ff"
_HANGUL = "\uac00-\ud7a3"
_SOUTHEAST_ASIAN = "\u0e01-\u0eff\u1000-\u1049\u1050-\u109f\u1780-\u17d3"
_UNSPACED = _HAN + _KANA + _HANGUL + _SOUTHEAST_ASIAN
# `\w` leaves out vowel signs, which would tear Indic and Tibetan words apart.
_VOWEL_SIGNS = "\u0900-\u0963\u0966-\u0dff\u0f71-\u0fbc"
_EMOJI = "\u2600-\u27bf\U0001f300-\U0001f3fa\U0001f400-\U0001faff"
# "won't" is not "won", and C++ and C# are not C.
_ENDING = r"(?:'t\b|\+\+|#(?!\w))?"

_SPACED_LETTER = r"(?=\w)[\x00-\u0dff]"  # Up to Sinhala. A wider set is slow to compile.
WHOLE_WORDS = f"(?-i:(?<!{_SPACED_LETTER})(?:{{}})(?!{_SPACED_LETTER}))"
"""A template for a pattern of whole words in a folded text, where Chinese or Thai may adjoin."""

_BETWEEN_ASCII_WORDS = bytes(code if chr(code).isalnum() else ord(" ") for code in range(256))
_ASCII_WORD = regex(rf"[a-z0-9]+{_ENDING}")
_WORD = regex(rf"([{_UNSPACED}]+)|((?:[^\W_{_UNSPACED}]|[{_VOWEL_SIGNS}])+{_ENDING}|[{_EMOJI}])")
_STANDS_ALONE = regex(f"[^{_KANA}{_SOUTHEAST_ASIAN}]")
"""Within a run of unspaced characters, those that may be a word: Han and Hangul."""
_UNSPACED_CHARACTER = regex(f"[{_UNSPACED}]")
_ACCENTS = regex("[\u00ad\u0300-\u036f\u0591-\u05bd\u05bf-\u05c7\u0640\u064b-\u065f\u0670]")
_PLAIN_LETTERS = {"’": "'", "ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"}
_ODD_LETTER = regex(f"[{''.join(_PLAIN_LETTERS)}]")
_PORTUGUESE_PLURAL = regex(r"(?<=\w[cis])oes$")
_LANGUAGE_OF_SCRIPT = {"CYRILLIC": "russian", "ARABIC": "arabic", "GREEK": "greek"}
_HEBREW_PREFIXES = [
    first + second for first in ("", "ו", "ש") for second in ("", "ה", "ב", "ל", "כ", "מ", "מה")
]
_SHORTEST_HEBREW_ROOT = 3
_HUMP = regex(r"[a-z][0-9]*+[A-Z][A-Za-z]|[A-Z][A-Z][a-z][a-z]")
_INNER_CAPITAL = regex(r"[A-Z](?<=[A-Za-z0-9].)")
"""Every hump has one, and it is far quicker to look for."""
_IDENTIFIER = regex(rf"(?<![^\W_])[A-Za-z0-9]{{4,{LONGEST_TERM}}}+(?![^\W_])")
_IDENTIFIER_PART = regex(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])")

_stemming = threading.local()


def search_form(text: str) -> str:
    """The text without case, accents or variant forms of a letter."""
    if text.isascii():
        return text.lower()
    bare = _ACCENTS.sub("", normalize("NFKD", text).casefold())
    return normalize("NFC", _ODD_LETTER.sub(lambda m: _PLAIN_LETTERS[m[0]], bare))


_BETWEEN_SOUGHT_WORDS = regex(r"""[\s,;!?¿¡()"'‘’“”„«»「」、。،]+""")


def finder_of_words(wanted: str | None) -> Callable[[str], bool]:
    """A test of whether a text holds all these words, whatever the case, accents or punctuation."""
    typed = search_form(wanted or "")
    parts = (part.strip(".:-") for part in _BETWEEN_SOUGHT_WORDS.split(typed))
    if not (forms := [part for part in parts if part] or typed.split()):
        return lambda _: True
    return lambda text: all(map(search_form(text).__contains__, forms))


def words(folded: str) -> list[str]:
    """The words of a folded text. Scripts without spaces give overlapping pairs of characters."""
    if folded.isascii():
        if "'t" in folded or "++" in folded or "#" in folded:
            return _ASCII_WORD.findall(folded)
        return folded.encode().translate(_BETWEEN_ASCII_WORDS).decode().split()
    found: list[str] = []
    for run, word in _WORD.findall(folded):
        found += _pairs(run) if run else [word]
    return found


def inner_words(text: str) -> list[str]:
    """The words inside names such as `refreshSessionCookie`, in lower case."""
    found: list[str] = []
    if _INNER_CAPITAL.search(text):
        mixed = " ".join([token for token in text.split() if not token.islower()])
        for name in _IDENTIFIER.findall(mixed):
            if _HUMP.search(name):
                found += map(str.lower, _IDENTIFIER_PART.findall(name))
    return found


def is_unspaced(word: str) -> bool:
    return not word.isascii() and _UNSPACED_CHARACTER.match(word) is not None


def stem(word: str) -> str:
    """The term that a word shares with its other forms."""
    if len(word) > LONGEST_TERM or not word.isalpha():
        return word[:LONGEST_TERM]
    if word.isascii():
        base = BASE_FORMS.get(word, word)
        return _stem(
            _PORTUGUESE_PLURAL.sub("ao", base) if base.endswith("oes") else base, "english"
        )
    language = _LANGUAGE_OF_SCRIPT.get(unicodedata.name(word[0], "").partition(" ")[0])
    return _stem(word, language) if language else word


def with_other_prefixes(term: str) -> list[str]:
    """Hebrew joins "the", "and", "in" and the like to the next word. These are its other forms."""
    if not "א" <= term[0] <= "ת":
        return []
    roots = [term.removeprefix(prefix) for prefix in _HEBREW_PREFIXES if term.startswith(prefix)]
    roots = [root for root in roots if root == term or len(root) >= _SHORTEST_HEBREW_ROOT]
    return sorted({prefix + root for root in roots for prefix in _HEBREW_PREFIXES} - {term})


def terms(text: str) -> list[str]:
    return [stem(word) for word in words(search_form(text)) + inner_words(text)]


class WordStems(dict[str, str]):
    """Each word's English stem. One is made per task, so that no word outlives its erasure."""

    def __missing__(self, word: str) -> str:
        found = self[word] = _stem(word, "english")
        return found


def _pairs(run: str) -> list[str]:
    if len(run) == 1:
        return [run]
    return [run[at : at + 2] for at in range(len(run) - 1)] + _STANDS_ALONE.findall(run)


def _stem(word: str, language: str) -> str:
    # A stemmer keeps state between calls, so each thread has its own.
    stemmers: dict[str, Any] = vars(_stemming)
    if language not in stemmers:
        stemmers[language] = Stemmer.Stemmer(language, 0)
    return str(stemmers[language].stemWord(word)) or word
