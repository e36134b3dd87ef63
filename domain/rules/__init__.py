"""Rules find patterns in live work."""

from mnemolog.domain.rules.actions import RepeatedAction
from mnemolog.domain.rules.interface import Pattern, Rule, Work
from mnemolog.domain.rules.stalls import StalledDecision, UnexecutedPlan
from mnemolog.domain.rules.weeks import LateDelivery, Overload

__all__ = ["BUILT_IN", "Pattern", "Rule", "Work"]

BUILT_IN: dict[str, Rule] = {
    rule.name: rule
    for rule in (Overload(), LateDelivery(), StalledDecision(), UnexecutedPlan(), RepeatedAction())
}
