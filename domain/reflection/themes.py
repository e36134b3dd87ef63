"""Groups texts by the distinctive words that they share.

A word names a topic when it keeps company: the texts that say "pottery" also say "clay" and
"class" far more often than chance allows. Words are taken in order of how strongly they do so,
and each gathers the free texts that hold it. No two texts are ever compared, so the work grows
in step with their number.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

from mnemolog.domain.errors import InvalidInput
from mnemolog.domain.reflection.topic_words import topic_words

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
