"""Gives one spelling to the texts that differ only in letter case, padding, punctuation or a company's suffix."""

import re
from collections.abc import Callable
from difflib import get_close_matches
from functools import partial

from grammar.display import listed
from grammar.facts import Open
from grammar.keys import numbers_of, plain_id, plain_name
from grammar.rules.syntax import DEDUCTIONS, Field, Rules
from grammar.tables.columns import Mapping

_UNITS = (("cs", "ca", "case", "cases"), ("ea", "each", "eaches"))
_CODE_AS_NUMBER = re.compile(r"(\d+|\d{1,3}(?:[,. \u00a0]\d{3})+)(?:[.,]00?)?")
"""An id that a spreadsheet has formatted as a number."""
_DIGITS = re.compile(r"\d+")


class _Kind:
    """The texts of the fields that refer to each other, or that the rules compare."""

    def __init__(self) -> None:
        self.spellings: dict[str, list[str]] = {}
        self.own: dict[str, str] = {}
        """The rule file's words, by their plain spelling."""


class Words:
    """The rule file's spelling comes first, and after that the first to be read."""

    def __init__(self, rules: Rules, mapping: Mapping) -> None:
        fields = [field for table in rules.tables.values() for field in table.fields.values()]
        self.own = {*rules.words, *rules.types, *(choice for field in fields for choice in field.choices)}
        self._type = rules.tables[DEDUCTIONS].fields.get("type")
        groups: list[list[Field | str]] = [[field, *field.choices] for field in fields]
        groups += rules.compared
        groups += [[f, rules.tables[f.kind].fields[rules.tables[f.kind].id]] for f in fields if f.kind in rules.tables]
        groups += [
            [field for field in fields if field.kind == "customer"],
            [self._type, *rules.types] if self._type else [],
        ]
        self._kinds = _joined(groups)
        self._aliases = {plain_id(theirs): ours for theirs, ours in mapping.customers.items()}
        self._codes = {plain_id(spelling): type for type, spellings in rules.types.items() for spelling in spellings}
        self._codes |= {plain_id(code): type for code, type in mapping.codes.items()}
        customers = self._kinds[rules.tables[DEDUCTIONS].fields["customer"]]
        self._names: dict[str, list[str]] = {plain_name(word): [word] for word in customers.own.values()}

    def reader(self, field: Field) -> Callable[[str], str | Open]:
        kind = self._kinds[field]
        if field.kind == "customer":
            return partial(self._customer, kind)
        # A text that the rules compare with a customer is a name too.
        is_a_name = any(other.kind == "customer" and each is kind for other, each in self._kinds.items())
        return partial(self._customer, kind) if is_a_name else partial(self._text, field, kind)

    def _text(self, field: Field, kind: _Kind, text: str) -> str | Open:
        if text.isascii() and text.isdigit():
            key = text.lstrip("0") or "0"
        else:
            number = _CODE_AS_NUMBER.fullmatch(text)
            key = plain_id(text := "".join(_DIGITS.findall(number[1])) if number else text)
        if not key:
            return Open(f"`{text}` is no value")
        if field.choices:
            unit = next((names for names in _UNITS if key in names), ())
            words = [kind.own.get(key), self._codes.get(key), *(each for each in field.choices if each.lower() in unit)]
            unlisted = Open(f"`{text[:60]}` is not {listed(field.choices, 'or')}", field.choices)
            return next((word for word in words if word and word in field.choices), unlisted)
        if word := field is self._type and self._codes.get(key) or kind.own.get(key):
            return word
        if not (alike := kind.spellings.setdefault(key, [])):
            alike.append(text)
            return _unless_a_slip(text, key, kind)
        if len(same := [other for other in alike if _groups_agree(text, other)]) > 1:
            return Open(f"`{text}` may be {listed(same, 'or')}", tuple(same))
        alike += [text] * (not same)
        return _unless_a_slip(same[0] if same else text, key, kind)

    def _customer(self, kind: _Kind, text: str) -> str | Open:
        """Two names with different account numbers are two customers."""
        text = self._aliases.get(plain_id(text), text)
        if not (key := plain_name(text)):
            return Open(f"`{text}` is no name")
        alike, account = self._names.setdefault(key, []), numbers_of(text)
        same = [name for name in alike if not (account and numbers_of(name)) or account & numbers_of(name)]
        if len(same) > 1:
            return Open(f"`{text}` may be any of {len(same)} customers", tuple(same))
        alike += [text] * (not same)
        return _unless_a_slip(same[0] if same else text, key, kind)


def _joined(groups: list[list[Field | str]]) -> dict[Field, _Kind]:
    kinds: dict[Field, _Kind] = {}
    for group in groups:
        joined, merged = _Kind(), {kinds[each] for each in group if isinstance(each, Field) and each in kinds}
        for kind in merged:
            joined.own |= kind.own
        joined.own |= {plain_id(word): word for word in group if isinstance(word, str)}
        kinds |= {field: joined for field, kind in kinds.items() if kind in merged}
        kinds |= {field: joined for field in group if isinstance(field, Field)}
    return kinds


def _groups_agree(one: str, other: str) -> bool:
    """`1-11` is not `11-1`, though `111` may be either."""
    first, second = ([run.lstrip("0") for run in _DIGITS.findall(text)] for text in (one, other))
    return one == other or first == second or min(len(first), len(second)) < 2


def _unless_a_slip(text: str, key: str, kind: _Kind) -> str | Open:
    """A text that is nearly one of the rule file's words may be meant for it."""
    if kind.own and text not in kind.own.values():
        for close in get_close_matches(key[:100], kind.own, 1, 0.85):
            if _DIGITS.findall(close) == _DIGITS.findall(key):
                return Open(f"`{text[:60]}` is like {kind.own[close]}", (kind.own[close], text))
    return text
