"""Which parts of a text are in its speaker's own voice?

Only those may give the speaker a fact, a need or a rule. The rest is stored and searched like any
other text, so a doubt is settled against the speaker: that costs a fact, and hides nothing.

Other words come in two shapes. A quotation has marks at both ends. A paste has a start, such as an
introduction or a mail's header, and nothing says where it ends, so it takes the rest of the text.
"""

import re
from collections.abc import Iterator

from mnemolog.domain.language.words import words

BLANK = "\0"
"""What stands for each character that is not the speaker's own."""

_LINES_OF_A_DOCUMENT = 20
_LONGEST_INTRODUCTION = 300


def _pattern(source: str) -> re.Pattern[str]:
    """It ignores case. Line breaks in the source, with their indentation, are only layout."""
    return re.compile(re.sub(r"\n *", "", source), re.IGNORECASE | re.MULTILINE)


_QUOTATION = _pattern(r"""
    (?P<fence>```|~~~|"{3}|'{3})(?s:.*?)(?:(?P=fence)|\Z)|^>.*|\[[^\[\]\n]{0,400}\]
    |"[^"]{0,2000}"|“[^“”]{0,2000}”|«[^«»]{0,2000}»|‘[^‘\n]{0,2000}[.!?]’
    |(?<!\S)'(?=\w)(?:[^'\n]|'(?=\w)){0,2000}?[.!?]'(?!\w)""")
_MAY_QUOTE = re.compile(r"""["“‘«\[>`~]|['.!?]'""")
_INNER_END = re.compile(r"[.!?;…,]\s|\n")

# Layout that nobody uses for their own turn in a conversation.
_LAYOUT = _pattern(r"""
    ^[ \t*]{0,8}(?:
    (?:from|subject|de|assunto):.*\n[ \t*]{0,8}[\w-]{2,12}:|(?:fwd?|subject|assunto):
    |[-=_]{2,20} ?\w[\w ]{0,40}[-=_]{2}|(?:begin )?forwarded\b[\w ]{0,30}:?\r?$
    |<[a-z][\w-]{0,40}(?: [^<>\n]{0,200})?>|[★☆⭐]{3}|\d[\d/., -]{5,12}\d:\d\d.{0,6} - .{1,40}:
    )""")
_RULE = _pattern(r"^[-=_*]{3,}\r?$")
_GREETING = _pattern(r"^(?:dear|hi|hello|hey|good \w+|car[oa]|prezad[oa]|olá|oi)\b.{0,30}[,!]\r?$")
_SIGNATURE = re.compile(
    r"^(?:[A-Z]\w+(?: \w+){0,2},\s{1,4}|[-–—]{1,2} ?)(?P<name>[A-Z]\w+(?: [A-Z][\w.]*)?)\r?$",
    re.MULTILINE,
)
_LINE_OF_VERSE = re.compile(r"[,;]\r?\n(?=[A-Z])")
_SPEAKERS_LABEL = re.compile(r"^[\0 ]{0,40}(?P<name>[A-Z]\w+(?: [A-Z]\w+)?): (?P<said>.*)", re.M)
_FIRST_PERSON = re.compile(r"\b(?:I|[Ee]u)\b")
_ITEM = re.compile(r"\s*(?:[-*•] |\d+[.)] |[\w ]{1,30}: )")

# An introduction has no layout of its own, so it is known by a few words.
_WRITING = r"""(?:e-?mail|message|text|letter|note|review|post|comment|tweet|article|passage
    |paragraph|essay|story|poem|song|lyric|dialogue|transcript|prompt|bio|document|draft
    |mensagem|texto|carta|artigo|poema|história)s?"""
_REPORTS = r"""(?:said|says|wrote|writes|sent|texted|emailed|messaged|forwarded|replied|posted|reads
    |disse|escreveu|enviou)"""
_LEADS_INTO_WRITING = _pattern(rf"""
    \b(?:{_REPORTS}(?: me| us| back)?\W*\Z|{_WRITING} (?:by|from)\b|(?:reply|respond) to\b)
    |\A(?:please |(?:can|could) you )?(?:summari[sz]e|tl;?dr|shorten|edit|fix|correct|resum[ae])\b
    """)
_NAMES_OTHER_WORDS = _pattern(rf"\b(?:{_WRITING}|{_REPORTS}|from|example|exemplo)\b")
_POINTS_AT_WRITING = _pattern(rf"""
    \b(?:this|these|following|below|here(?:['’]s| is| are)|est[ea]s?|seguintes?)
    [ ](?:[\w'’]+ ){{0,3}}{_WRITING}\b|\b{_REPORTS} (?:me |us )?(?:this|isto|isso)[.:]
    |\b(?:got|received) this from\b""")
_POINTS = _pattern(r"""
    \b(?:following|below|isto|seguinte
    |(?<=\w )(?:this|these)(?! (?:week|month|year|morning|afternoon|evening|time|days)))\b""")
_POINTS_BACK = _pattern(r"\b(?:(?:the|text) above|acima)\b|\w (?:this|isto)\W*\Z")
_REQUEST = _pattern(r"\?\s*\Z|\A(?!(?:i|we|my|our|eu)\b)")
_ABOUT_ONESELF = _pattern(r"""
    \b(?:about (?:me|myself|us)|sobre mim|remember|in mind|lembr[ae])\b
    |\A\W*(?:my (?:\w+ )?(?:rules|needs|details|preferences|allergies)|correction|note to self
    |(?:\w+ )?(?:update|note)|important|fyi|correção|atualização|nota)\W*\Z""")
_STAGING = _pattern(r"""
    (?:^|(?<=[.!?;…] ))[-*• ]{0,4}(?:let['’]s |please |can you |could you |now )?(?:imagine|pretend
    |suppose|assume|translate|rewrite|rephrase|paraphrase|proofread|summari[sz]e(?=:)|let['’]s say
    |what if|hypothetically|act as|you are (?:now|an?|(?-i:[A-Z][\w-]+,))|once upon a time
    |(?:write|continue) (?:[\w-]+ ){0,4}(?:story|poem|song|scene|monologue)
    |imagina|imaginemos|suponha(?:mos)?|supõe|finge|finja|faz de conta|traduza?|reescrev[ae]
    |digamos|e se)(?![\w'’]|-\w)
    |\b(?:role-?play|you to (?:act as|pretend)|in character\b|let['’]s play a game)
    |^\*[a-z]+s [^*\n]{1,200}\*(?!\*)""")
_JOKE = _pattern(r"""
    \b(?:just kidding|jk|only joking|just joking|brincadeira|estou a brincar|tô brincando)\b""")
_PIECE = re.compile(r"[^\s](?:[^.!?:\n]|[.!?:](?=\S))*+[.!?:]?")
"""Words up to the end of a sentence, a colon or the end of a line."""
_GAP = re.compile(r"\s*")


def own_words(text: str, speaker: str = "") -> str:
    """The text, as long as before, with `BLANK` for all that is not in the speaker's own voice."""
    text = without_quotations(text)
    if _JOKE.search(text):
        return BLANK * len(text)
    end = min(_starts_of_pastes(text, speaker), default=len(text))
    return text[:end].ljust(len(text), BLANK)


def without_quotations(text: str) -> str:
    """The text with its quotations blanked. A few words in quotes are a title or a value."""
    if not _MAY_QUOTE.search(text):
        return text
    return _QUOTATION.sub(_blank, text)


def _blank(quotation: re.Match[str]) -> str:
    quoted = quotation[0]
    is_short = quoted[0] in '"“«' and not quotation["fence"] and not _INNER_END.search(quoted)
    return quoted if is_short else BLANK * len(quoted)


def _starts_of_pastes(text: str, speaker: str) -> Iterator[int]:
    for pattern in (_LAYOUT, _STAGING):
        if found := pattern.search(text):
            yield found.start()
    yield from _introduced(text)
    if "\n" in text:
        yield from _letter(text, speaker)
        yield from _dialogue(text)
        yield from _document(text)


def _introduced(text: str) -> Iterator[int]:
    """The end of the first sentence that hands over to another text."""
    for piece in _PIECE.finditer(text):
        gap = _GAP.match(text, piece.end())
        if not gap or gap.end() == len(text):
            return
        if text[gap.end()] == BLANK:
            continue  # It introduces a quotation, whose end is known.
        following = text[gap.end() : gap.end() + _LONGEST_INTRODUCTION]
        if _hands_over(piece[0][-_LONGEST_INTRODUCTION:], "\n" in gap[0], following):
            yield piece.end()
            return


def _hands_over(sentence: str, ends_line: bool, following: str) -> bool:
    if _POINTS_AT_WRITING.search(sentence):
        return True
    if _ABOUT_ONESELF.search(sentence):
        return False
    if (ends_line or sentence.endswith(":")) and _LEADS_INTO_WRITING.search(sentence):
        return True
    if not sentence.endswith(":"):
        return ends_line and bool(_POINTS.search(sentence) and _REQUEST.search(sentence))
    if not ends_line:
        # "Email: ana@example.org" is a key with its value.
        is_clause = " " in sentence and bool(_FIRST_PERSON.search(following))
        return is_clause and bool(_NAMES_OTHER_WORDS.search(sentence) or _POINTS.search(sentence))
    is_heading = bool(_ITEM.match(following)) and not _POINTS.search(sentence)
    return not is_heading or bool(_NAMES_OTHER_WORDS.search(sentence))


def _letter(text: str, speaker: str) -> Iterator[int]:
    """A greeting in mid-text starts a letter. So does the top, if someone else signs it."""
    greeting = _GREETING.search(text)
    if greeting and text[: greeting.start()].strip():
        yield greeting.start()
    elif signature := _SIGNATURE.search(text, text.index("\n")):
        is_own = not set(words(signature["name"])).isdisjoint(words(speaker))
        if not is_own and (greeting or not _ITEM.match(signature[0])):
            yield 0


def _dialogue(text: str) -> Iterator[int]:
    """Lines that start with a name are a transcript, if two of the names say "I"."""
    starts: dict[str, int] = {}
    for label in _SPEAKERS_LABEL.finditer(text):
        if _FIRST_PERSON.search(label["said"]) and not _ABOUT_ONESELF.search(label["name"]):
            starts.setdefault(label["name"], label.start())
    if len(starts) > 1:
        yield min(starts.values())


def _document(text: str) -> Iterator[int]:
    """Verse, a long listing, what follows a rule, and what a closing request points back at."""
    lines = [line for line in text.splitlines() if line.strip(f"{BLANK} \t")]
    if not lines or _ABOUT_ONESELF.search(lines[0]):
        return
    if rule := _RULE.search(text):
        yield rule.start()
    is_verse = len(_LINE_OF_VERSE.findall(text)) > 1 and not _GREETING.search(text)
    if is_verse:
        yield 0
    if len(lines) >= _LINES_OF_A_DOCUMENT:
        yield text.index(lines[0]) + len(lines[0])
    last = lines[-1].strip()
    if len(lines) > 1 and len(last) <= _LONGEST_INTRODUCTION and _REQUEST.search(last):
        points_back = _POINTS_BACK.search(last) or _POINTS_AT_WRITING.search(last)
        if points_back and BLANK not in text:
            yield 0
