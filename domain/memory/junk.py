"""Tells small talk and gibberish from text that is worth remembering."""

from collections.abc import Sequence

from mnemolog.domain.language.lexicons import in_any_language, said_in_any_language
from mnemolog.domain.language.words import STOP_WORDS, word_set, words
from mnemolog.domain.lazy import regex

_GREETINGS = in_any_language(lambda lexicon: lexicon.greetings)
PLEASANTRIES = _GREETINGS | in_any_language(lambda lexicon: lexicon.pleasantries)
CHATTER = PLEASANTRIES | STOP_WORDS | in_any_language(lambda lexicon: lexicon.chatter)
_CALLING = _GREETINGS | word_set("care luck soon later")
# Said of something ("the day is fine", "I am happy"), these words make a note after all.
_SUBJECT = regex(r"\b(?:my|our|the|meu|minha) |\w (?:is|are|é) (?!it\b|you\b)")
_DUMMY_SUBJECT = regex(r"\b(?:that|this|it|how|what|you|all|isso|isto) (?:is|are|é) |the help")
_UNSPACED_SMALL_TALK = regex(
    "(?:谢谢你?|謝謝|你好|您好|好的?|再见|嗯|哦|哈|是的|ありがとう(?:ございます)?|こんにちは|はい|了解"
    r"|收到|没问题|明白了?|知道了|多谢|わかりました|ขอบคุณ|สวัสดี|ครับ|ค่ะ|โอเค|[\W_])++"
)
_LAUGH_OR_DRAWL = regex(r"a?(?:h[aeiu]){2,}h?|(?:rs){2,}|k{3,}|(?:ja){2,}|lo+l|hm+|ok+|ye+s+")
_CALLED_BY_NAME = regex(r"(\w+)(,?) ([A-ZÀ-Þ][a-zß-ÿ]+)(?= ?[,.!?]|$)")
_LONGEST_SMALL_TALK = 24
_COURTESY = said_in_any_language(lambda lexicon: lexicon.courtesies)
_ALSO_TOPICS = word_set("nice legal vale np")
_ANSWERS = in_any_language(lambda lexicon: lexicon.answers)

_KEYBOARD_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm", "йцукенгшщз", "фывапролдж", "ячсмитьбю")
_KEY_RUN = 4
_KEY_RUNS = {
    keys[start : start + _KEY_RUN]
    for row in _KEYBOARD_ROWS
    for keys in (row, row[::-1])
    for start in range(len(row) - _KEY_RUN + 1)
} - word_set("erty wert trew прол апро ролд смит мить")
_CONSONANT = "[b-df-hj-np-tv-xz]"
_UNPRONOUNCEABLE = regex(
    "|".join(sorted(_KEY_RUNS))
    + r"|^(?:asd|qwe|zxc|sdf|dfg|fgh|jkl|xcv|lkj|mnb|j[kl]|[fl]k|[dfhs]j[dfhks])"
    + r"|q[b-df-hjkmnpv-xz]|[b-df-hjkpv-xz]q(?![ul])|[bgjqvz]x|x[jkz]"
    + rf"|{_CONSONANT}j{_CONSONANT}"
    + r"|kj(?![aeiouyæøå])|[fv][jk][^aeiouyöø]|[gjqvxz]{3}"
    + rf"|^(?!https|xhtml){_CONSONANT}{{5}}(?<!sch..)|^(?!.*sch).*{_CONSONANT}{{7}}"
    + r"|(.)\1{4}|^(..)\2{3}|^(...)\3{2}"
)
_SHORTEST_JUDGED_WORD = 3
_SENTENCE_PUNCTUATION = ".,!?;"


def is_small_talk(text: str, said: Sequence[str]) -> bool:
    """Whether the text is nothing but pleasantries, perhaps with someone called by name."""
    if not text.isascii() and _UNSPACED_SMALL_TALK.fullmatch(text):
        return True
    if len(said) > _LONGEST_SMALL_TALK:
        return False
    rest = set(said) - CHATTER
    if len(rest) > 2:
        return False
    if rest and not _CALLING.isdisjoint(said):
        rest -= _names_called(text)
    if not all(_LAUGH_OR_DRAWL.fullmatch(word) for word in rest):
        return False
    return not _SUBJECT.search(_DUMMY_SUBJECT.sub("", " ".join(said)))


def asks_nothing(query: str) -> bool:
    """Whether a query is only a greeting or the like. "Weekend" and "help" do ask something."""
    said = words(query[: _LONGEST_SMALL_TALK * 20])
    if not query.isascii() and _UNSPACED_SMALL_TALK.fullmatch(query):
        return True
    is_courteous = not PLEASANTRIES.isdisjoint(said) or _COURTESY.search(" ".join(said))
    # "Nice" and "Legal" may be a town and a department.
    is_a_topic = len(said) == 1 and said[0] in _ALSO_TOPICS
    return bool(is_courteous) and not is_a_topic and is_small_talk(query, said)


def is_an_answer(text: str) -> bool:
    """A bare "yes" or "no" is small talk by its words, and may still settle a question."""
    return not _ANSWERS.isdisjoint(words(text)[:2])


def gibberish_share(text: str) -> float:
    """The share of the words that look like keys hit at random.

    Only plain runs of letters are suspects. Paths, code and identifiers count as real words, and
    so does anything in a script whose spelling is not known here.
    """
    tokens = [token.rstrip(_SENTENCE_PUNCTUATION) for token in text.split()]
    judged = [token for token in tokens if len(token) >= _SHORTEST_JUDGED_WORD]
    return sum(map(_is_mashed, judged)) / len(judged) if judged else 0.0


def _is_mashed(token: str) -> bool:
    is_acronym = token.isupper() and len(token) <= _KEY_RUN + 1
    is_camel_case = not (token.islower() or token.isupper() or token.istitle()) and token.isascii()
    if not token.isalpha() or is_acronym or is_camel_case:
        return False
    return bool(_UNPRONOUNCEABLE.search(token.lower()))


def _names_called(text: str) -> set[str]:
    if len(text) > _LONGEST_SMALL_TALK * 20:
        return set()
    return {
        name.lower()
        for before, comma, name in _CALLED_BY_NAME.findall(text)
        if comma or before.lower() in _GREETINGS
    }
