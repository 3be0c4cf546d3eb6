"""Within one case, gives each reference the spelling of the record that it refers to."""

from collections.abc import Collection, Mapping
from typing import Any

from grammar.display import listed
from grammar.draft import Sketch
from grammar.facts import Open, one_of
from grammar.keys import matches

OTHER = "OTHER"
"""Names something that is not on the file."""
REFERENCES = {
    "deduction": {"invoice": "invoice"},
    "backup": {"item": "item", "promotion": "promotion", "amendment": "amendment"},
    "lines": {"off_promotion": "promotion"},
    "deliveries": {"invoice": "invoice"},
    "amendments": {"promotion": "promotion"},
    "notices": {"item": "item"},
    "log": {"reference": "reference"},
}
"""For each kind of record, the fields that name something else, and what they name."""


class Spellings:
    def __init__(self, sketches: Mapping[str, list[Sketch]]) -> None:
        self.known: dict[str, Collection[str]] = {
            "invoice": [sketch.id for sketch in sketches["invoice"] if sketch.cells],
            "promotion": [sketch.id for sketch in sketches["promotions"]],
            "amendment": [sketch.id for sketch in sketches["amendments"]],
            "item": (),
            "reference": (),
        }
        """What can be named. Items and references are added once they are read."""
        self.changed: dict[str, str] = {}

    def of(self, value: Any, named: str) -> Any:
        """The one that `value` spells another way, or an open value if it may mean one. Otherwise `value`."""
        known = self.known[named]
        if type(value) is Open and any(choice not in known for choice in value.choices):
            return one_of(value.why, *(self.of(choice, named) for choice in value.choices))
        if type(value) is not str or not known or value in known:
            return value
        same, near = matches(value, known)
        if len(same) == 1:
            self.changed[value] = same[0]
            return same[0]
        if rivals := same or near * (value != OTHER):
            return Open(f"`{value}` may be meant for {listed(rivals, 'or')}", (*rivals, value))
        return value

    def settle(self, kind: str, fields: dict[str, Any]) -> dict[str, Any]:
        for field, named in REFERENCES.get(kind, {}).items():
            if field in fields:
                fields[field] = self.of(fields[field], named)
        return fields
