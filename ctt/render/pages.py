"""The templates behind every page. Whatever they are given is escaped."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from ctt.render import terminal
from grammar.display import listed, money, spelled
from grammar.facts import Type

FILTERS: dict[str, Any] = {
    "money": lambda cents: "" if cents is None else money(cents),
    "day": lambda day: spelled(day, Type.DATE),
    "listed": listed,
    "place": terminal.place,
    "outcome": terminal.outcome,
    "result": terminal.result,
}
templates = Environment(
    loader=PackageLoader("ctt"), autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
)
templates.filters |= FILTERS
