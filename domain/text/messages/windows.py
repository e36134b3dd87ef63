"""Lines up the messages of one call with those that the chat already has.

A call may hold the whole chat, its latest messages, only new ones, or the chat with a message
edited. Messages are given as numbers here, and two that say the same have the same number.
"""

from collections.abc import Sequence
from difflib import SequenceMatcher

Matches = dict[int, int]
"""From the place of a sent message to that of the stored one which it is."""


def overlap(stored: Sequence[int], sent: Sequence[int]) -> Matches:
    """The most messages that both end the stored chat and start the call."""
    for length in range(min(len(stored), len(sent)), 0, -1):
        start = len(stored) - length
        ends_agree = stored[start] == sent[0] and stored[-1] == sent[length - 1]
        if ends_agree and stored[start:] == sent[:length]:
            return {place: start + place for place in range(length)}
    return {}


def line_up(stored: Sequence[int], sent: Sequence[int]) -> Matches:
    """The overlap, unless the call is plainly the stored chat with something edited or left out.

    Words that recur by chance, such as "yes", must not make new messages look like old ones. So
    it takes two matches, and one of them must start the call or end the chat.
    """
    continued = overlap(stored, sent)
    if 2 * len(continued) > len(sent):
        return continued
    alike = in_common(stored, sent)
    if len(alike) < max(2, 2 * len(continued)):
        return continued
    reaches_the_end = len(stored) - 1 in alike.values()
    if reaches_the_end or (0 in alike and not continued):
        return alike
    return continued


def in_common(stored: Sequence[int], sent: Sequence[int]) -> Matches:
    """The messages that both have, in the same order, as a diff finds them."""
    matches = {}
    for own, other, length in SequenceMatcher(None, sent, stored).get_matching_blocks():
        for step in range(length):
            matches[own + step] = other + step
    return matches
