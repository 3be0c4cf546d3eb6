"""Gives one spelling to the texts that differ only in letter case, padding, punctuation or a company's suffix."""

import re
from collections.abc import Callable
from functools import partial

from grammar.display import listed
from grammar.facts import Open
from grammar.keys import numbers_of, plain_id, plain_name
from grammar.rules.syntax import DEDUCTIONS, Field, Rules
from grammar.tables.columns import Mapping

_CODE_AS_NUMBER = re.compile(r"(?:\d+|\d{1,3}(?:,\d{3})+)\.00?")


class Words:
    """The rule file's spelling comes first, and after that the first to be read."""

    def __init__(self, rules: Rules, mapping: Mapping) -> None:
        fields = (field for table in rules.tables.values() for field in table.fields.values())
        self.own = {*rules.words, *rules.types, *(choice for field in fields for choice in field.choices)}
        self._texts = {plain_id(word): word for word in sorted(self.own)}
        self._names: dict[str, list[str]] = {plain_name(word): [word] for word in sorted(rules.words)}
        self._aliases = {plain_id(theirs): ours for theirs, ours in mapping.customers.items()}
        self._type = rules.tables[DEDUCTIONS].fields.get("type")
        self._codes = {plain_id(spelling): type for type, spellings in rules.types.items() for spelling in spellings}
        self._codes |= {plain_id(code): type for code, type in mapping.codes.items()}

    def reader(self, field: Field) -> Callable[[str], str | Open]:
        return self._customer if field.kind == "customer" else partial(self._text, field)

    def _text(self, field: Field, text: str) -> str | Open:
        if text.isascii() and text.isdigit():
            key = text.lstrip("0") or "0"
        else:
            key = plain_id(text := text.partition(".")[0] if _CODE_AS_NUMBER.fullmatch(text) else text)
        if not key:
            return Open(f"`{text}` is no value")
        word = (field is self._type and self._codes.get(key)) or self._texts.setdefault(key, text)
        if field.choices and word not in field.choices:
            return Open(f"`{text[:60]}` is not {listed(field.choices, 'or')}", field.choices)
        return word

    def _customer(self, text: str) -> str | Open:
        """Two names with different account numbers are two customers."""
        text = self._aliases.get(plain_id(text), text)
        if not (key := plain_name(text)):
            return Open(f"`{text}` is no name")
        alike, account = self._names.setdefault(key, []), numbers_of(text)
        same = [name for name in alike if not (account and numbers_of(name)) or account & numbers_of(name)]
        if len(same) > 1:
            return Open(f"`{text}` may be any of {len(same)} customers", tuple(same))
        alike += [text] * (not same)
        return same[0] if same else text
