"""The templates behind every page. Whatever they are given is escaped."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from ctt import terminal
from ctt.explanation import outcome_name
from grammar.display import listed, money, plain, spelled
from grammar.facts import Type

templates = Environment(
    loader=PackageLoader("ctt"), autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
)
templates.filters |= {
    "money": lambda cents: "" if cents is None else money(cents),
    "day": lambda day: spelled(day, Type.DATE),
    "listed": listed,
    "place": terminal.place,
    "outcome": terminal.outcome,
    "plain": plain,
    "name": lambda decision: outcome_name(
        decision.decision or decision.status.upper(), decision.clause, decision.hold_reason
    ),
}
