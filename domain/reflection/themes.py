"""Groups texts by the distinctive words that they share."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

from mnemolog.domain.errors import InvalidInput
from mnemolog.domain.language.words import STOP_WORDS, WordStems, content_words, lower, word_set

# Words that people use whatever they are talking about, so that sharing one is no topic.


_GREETINGS = """
    agree aw aww awww bet btw bye cheers congrats congratulations dear definitely dude glad goodbye
    gosh gotcha ha haha hello hey hi hmm lol man mate nah nope oh ok okay omg oof ooh ouch please
    sorry sure thank thanks thx ugh welcome whoa woah woohoo wow ya yay yeah yep yes yo yup
    buddy bro
"""
_JUDGEMENTS = """
    adorable amazing awesome awful bad beautiful best better big bummer cool crazy cute different
    easy enjoyable epic essential exciting fantastic fascinating favorite favourite fave fine fun
    good gorgeous great happy hard huge important impressive incredible inspiring inspiration
    interesting little lovely lucky meaningful nice perfect positive powerful precious pretty proud
    real rewarding right rough simple small special stoked stunning super sweet terrible thrilled
    tough true unique wonderful worth wrong grateful thankful blast fulfilling strong excited
    interested busy
"""
_VERBS = """
    able add appreciate ask became become began begin believe bring brought call came catch chat
    check come continue create decide done enjoy feel felt find found forget forgot gave give given
    go goes gone gonna gotta gotten guess happen hear heard help hold hope imagine keep kept knew
    know known leave left let like look love made make mean meant mention miss need prefer put
    reach remember remind said saw say see seem seen send sent set share show sound start stay stop
    take taken talk tell think thought told took try turn understand use wait wanna want went wish
    wonder work stick push face hang spend spent hit pick provide offer matter care
    express stand inspire encourage motivate support involve grow learn change connect join handle
"""
_VAGUE = """
    absolutely actually almost alone along already always another anyone anything anytime anyway
    anywhere around away back bit bunch certainly couple else enough especially ever every everyone
    everything exactly far finally first forward full hopefully however kind kinda last least less
    lot many may maybe might must never new next nothing often old one others part perhaps probably
    quite rather several shall since someone something sometimes somewhere sort still stuff thing
    though together ton totally truly type two three usually way well whatever whenever whole
    within without yet ahead across behind near towards seriously throughout long
    lots ones things tons ways
"""
_TIMES = """
    ago currently day days daily hour hours late lately later minute minutes moment moments month
    months morning night past recent recently soon time times today tomorrow tonight week weeks
    weekend year years yesterday
    monday tuesday wednesday thursday friday saturday sunday
"""
_ABSTRACT = """
    chance chances difference experience experiences idea ideas life lives people person place
    places point reason world journey progress effort efforts impact joy passion passionate word
    words step steps note notes update fact photo pic pics picture vibe vibes news folks
"""
_TYPED_IN_HASTE = """
    im ive id ill youre youve youll hes shes theyre theyve weve thats theres heres whats whos hows
    lets dont doesnt didnt cant couldnt wont wouldnt shouldnt isnt arent wasnt werent havent hasnt
    hadnt aint ur pls plz rn tho thru cuz coz cos bc idk tbh imo ngl lmao lmaooo fyi ty tryna dunno
    gimme lemme bout abt prob def ffs smh nvm
    vc vcs pq tb tbm tá tô né pros pras aí mto msm hj blz kkk kkkk rs
"""
_PORTUGUESE = """
    acho agora ainda algo alguém ali amanhã ano anos antes aqui assim bem boa bom coisa coisas dia
    dias disse então era estava estar faz fazer fez fica ficou gente gosta gosto hoje legal lá muita
    muitas muitos nada nunca obrigada obrigado oi olá ontem onde ótimo pode porque posso pouco
    precisa preciso quer quero sei semana sempre será sim sobre tchau ter tinha toda todas todo
    todos tudo vai vamos ver vez vezes vou
"""

CHATTER = word_set(
    _GREETINGS + _JUDGEMENTS + _VAGUE + _TIMES + _ABSTRACT + _TYPED_IN_HASTE + _PORTUGUESE
)
"""Matched as written: by stem, "important" would take "imports" with it."""
CHATTER_VERBS = word_set(_VERBS)
"""Matched in any form."""


# Cuts text into sentences that can be quoted alone. In doubt it does not cut.


_CLOSING_NOTE = re.compile(r"\s\[[^\[\]]*\]$")


def without_closing_note(text: str) -> str:
    """What stands last in square brackets is an annotation, and no part of what was said."""
    return _CLOSING_NOTE.sub("", text)


# Which words of a text can say what it is about.


MAX_WORD_CHARS = 40
INSISTENT = 3
"""A text that says a word this often is not about the words that it says once."""
MAX_FOCUS = 8
"""The most topic words that a text can have and still be about each of them."""

_GREETED = re.compile(
    r"\b(?:Hey|Hi|Hello|Thanks|Wow|Yeah|Congrats|Bye|Oi|Olá|Obrigad[oa]),? ([A-ZÀ-Ý]\w+)[,.!]"
)
_CHATTER_STEMS = frozenset(map(WordStems().__getitem__, CHATTER_VERBS))


class TopicWords(NamedTuple):
    forms: dict[str, str]
    """From each stem to a form that the text uses, the most repeated first."""
    focused: bool
    """The text is about every one of them, as a short note is and a chat turn is not."""


def topic_words(texts: Sequence[str]) -> list[TopicWords]:
    stems = WordStems()
    ignored = CHATTER | STOP_WORDS | _participants(texts)
    return [_read(text, stems, ignored) for text in texts]


def _participants(texts: Sequence[str]) -> set[str]:
    """People who are greeted again and again: their names say who listens, not what about."""
    greeted = Counter(lower(name) for text in texts for name in _GREETED.findall(text))
    return {name for name, times in greeted.items() if times > 1}


def _read(text: str, stems: WordStems, ignored: frozenset[str]) -> TopicWords:
    content = [word for word in content_words(without_closing_note(text)) if _is_word(word)]
    topical = [w for w in content if w not in ignored and stems[w] not in _CHATTER_STEMS]
    form = {stems[word]: word for word in reversed(topical)}
    counts = Counter(stems[word] for word in topical).most_common()
    insists = bool(counts) and counts[0][1] >= INSISTENT
    forms = {stem: form[stem] for stem, count in counts if count > 1 or not insists}
    is_dense = 3 * len(topical) >= 2 * len(content)
    return TopicWords(forms, focused=len(forms) <= MAX_FOCUS and (insists or is_dense))


def _is_word(word: str) -> bool:
    return 1 < len(word) <= MAX_WORD_CHARS and not word.isdigit() and "'" not in word


# Groups texts by the distinctive words that they share.
#
# A word names a topic when it keeps company: the texts that say "pottery" also say "clay" and
# "class" far more often than chance allows. Words are taken in order of how strongly they do so,
# and each gathers the free texts that hold it. No two texts are ever compared, so the work grows in
# step with their number.


MAX_MEMBERS = 12
MAX_THEME_WORDS = 4
MAX_TERMS = 24
"""Per text. Finding a word's companions costs the square of this."""
MAX_COMPANIONS = 8
HANDFUL = 30
"""Among so few texts, sharing one topic word is already no accident."""
MIN_LIFT = 3
"""How many times more often than by chance a companion appears beside its word."""


class Theme(NamedTuple):
    words: tuple[str, ...]
    """What the members share, folded. Every member holds the first, in some form."""
    members: tuple[int, ...]
    """Indexes into the texts, ascending."""


def group(texts: Sequence[str], *, min_size: int = 3) -> list[Theme]:
    """Themes of `min_size` or more texts, the most distinct first. A text is in at most one."""
    if min_size < 2:
        raise InvalidInput("min_size must be 2 or more")
    index = _Index(texts, min_size)
    taken: set[int] = set()
    themes = []
    for seed, companions in index.seeds():
        free = [text for text in index.holders[seed] if text not in taken]
        for members in _split(index.gather(free, companions), min_size):
            taken.update(members)
            themes.append(Theme(index.label(seed, members), tuple(sorted(members))))
    return themes


class _Index:
    """Which texts hold which terms. All scores are integers, so every machine agrees."""

    def __init__(self, texts: Sequence[str], min_size: int) -> None:
        read = topic_words(texts)
        self._min_size = min_size
        self._forms = [one.forms for one in read]
        self._focused = [one.focused or len(texts) <= HANDFUL for one in read]
        spread = Counter(chain.from_iterable(self._forms))
        self._terms = [
            [term for term in forms if spread[term] >= min_size][:MAX_TERMS]
            for forms in self._forms
        ]
        self.holders: defaultdict[str, list[int]] = defaultdict(list)
        for text, terms in enumerate(self._terms):
            for term in terms:
                self.holders[term].append(text)

    def seeds(self) -> list[tuple[str, list[str]]]:
        """Every term with its companions, the terms that keep the closest company first."""
        company = {term: self._companions(term) for term in self.holders}
        order = sorted(company, key=lambda term: self._rank(term, company[term].total()))
        return [(term, list(company[term])) for term in order]

    def gather(self, free: list[int], companions: list[str]) -> list[int]:
        """The texts that are about a seed and do not just mention it, the alike side by side."""
        lacks = {
            text: [companion not in self._forms[text] for companion in companions] for text in free
        }
        about = [text for text in free if not all(lacks[text]) or self._focused[text]]
        return sorted(about, key=lacks.__getitem__)

    def label(self, seed: str, members: list[int]) -> tuple[str, ...]:
        """The seed, then the terms that most of the members share."""
        shared = self._count_terms(members)
        others = [term for term in shared if term != seed and 2 * shared[term] > len(members)]
        others.sort(key=lambda term: (-shared[term], len(self.holders[term]), term))
        return tuple(self._usual_form(term, members) for term in [seed, *others][:MAX_THEME_WORDS])

    def _rank(self, term: str, company: int) -> tuple[bool, int, int, str]:
        spread = len(self.holders[term])
        # A word that nearly every text has would swallow the topics under it, if there are any.
        is_everywhere = spread >= 2 * self._min_size and 10 * spread >= 9 * len(self._terms)
        # Dividing by the root of the spread lets "adoption" go before "family", but not a rare
        # word before the larger topic that it is part of.
        return is_everywhere, -(company**2 // spread), -spread, term

    def _companions(self, term: str) -> Counter[str]:
        holders = self.holders[term]
        scores = {}
        for other, together in self._count_terms(holders).items():
            if other == term or together < self._min_size:
                continue
            lift = together * len(self._terms) // (len(holders) * len(self.holders[other]))
            # Between two large topics the lift cannot be high, so constancy will do instead.
            is_constant = 2 * together > len(holders) and lift > 1
            if lift >= MIN_LIFT or is_constant:
                # The bit length stands in for a logarithm, whose last digit differs by platform.
                scores[other] = together * lift.bit_length()
        best = sorted(scores, key=lambda other: (-scores[other], other))[:MAX_COMPANIONS]
        return Counter({other: scores[other] for other in best})

    def _count_terms(self, texts: list[int]) -> Counter[str]:
        return Counter(chain.from_iterable(self._terms[text] for text in texts))

    def _usual_form(self, term: str, members: list[int]) -> str:
        forms = Counter(self._forms[text][term] for text in members if term in self._forms[text])
        return min(forms, key=lambda form: (-forms[form], len(form), form))


def _split(texts: list[int], min_size: int) -> Iterator[list[int]]:
    """Runs of even length, so that a large topic leaves no stub behind."""
    if len(texts) >= min_size:
        runs = min(-(-len(texts) // MAX_MEMBERS), len(texts) // min_size)
        cuts = [len(texts) * run // runs for run in range(runs + 1)]
        yield from (texts[start:end] for start, end in pairwise(cuts))
