"""Finds where a letter uses the names that a rule file gives to values."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from grammar.facts import Type
from grammar.letters.sayings import Saying, sayings_in, sayings_of
from grammar.letters.words import KINDS, negation_of, stem, vocabulary
from grammar.prose.phrases import Group, Word
from grammar.rules.syntax import Expr, Rules, Term

TRANSPARENT = ("small", "unit", "day", "we", "you", "id", "clause", "name", "product")
"""Words that neither break a name nor part it from its figure."""
_SUBJECTS = "said of:"
_GAP = 3
"""How many other words may stand inside the name of a condition."""


class Name(NamedTuple):
    """One way of naming a value, as a rule file writes it: `"you paid"`, `"not noted"`, `"(claim)"`."""

    stems: tuple[str, ...]
    actor: str
    """Who does it, if the name starts with `you` or `we`."""
    negated: bool
    weak: bool
    """It is in brackets: it counts only where no better name is near."""


class Mention(NamedTuple):
    term: int
    name: Name
    words: tuple[Word, ...]


class Usage(NamedTuple):
    """How a letter under one clause may speak. A term is known by its place in `types`."""

    types: Sequence[Type]
    names: Sequence[Sequence[str]]
    by_stem: Mapping[str, Sequence[tuple[int, int, Name]]]
    """Under each first stem: the term, the name's place among that term's names, and the name."""
    subjects: Sequence[frozenset[str]]
    """For each term, the stems of the nouns that it may be said of."""
    totals: frozenset[int]
    """The terms that are whole amounts, which a figure `per case` cannot be."""
    vocabulary: frozenset[str]
    topics: frozenset[str]
    """The stems that the clause itself uses."""
    sayings: Sequence[Saying]

    def is_called(self, term: int, name: str) -> bool:
        return name in self.names[term] or f"({name})" in self.names[term]


def is_saying(term: Term) -> bool:
    """`term true` and `term false` list ways to restate a clause, and name no value."""
    return term.value.op == "truth"


@lru_cache(maxsize=256)
def usage_of(rules: Rules, clause: str, terms: tuple[tuple[Term, Type], ...]) -> Usage:
    """`terms` are those that have a value on the file in hand."""
    by_stem: dict[str, list[tuple[int, int, Name]]] = {}
    for at, (term, _) in enumerate(terms):
        for place, name in enumerate(map(_name_of, _names(term))):
            if name.stems:
                by_stem.setdefault(name.stems[0], []).append((at, place, name))
    in_scope = [term for term in rules.terms if term.clause in ("", clause)]
    names = [name for term in in_scope if not is_saying(term) for name in _names(term)]
    topics = [name for term in in_scope if term.clause and not _is_misquote(term) for name in _names(term)]
    sayings = [
        saying for term in filter(is_saying, in_scope) for saying in sayings_of(term.names, not _is_misquote(term))
    ]
    if heading := rules.headings.get(clause):
        names.append(heading.title)
        topics.append(heading.title)
        sayings += sayings_in(heading.wording)
    return Usage(
        types=[type for _, type in terms],
        names=[term.names for term, _ in terms],
        by_stem=by_stem,
        subjects=[_subjects(term) for term, _ in terms],
        totals=frozenset(at for at, (term, _) in enumerate(terms) if _is_total(term.value)),
        vocabulary=vocabulary(names),
        topics=vocabulary(topics),
        sayings=sayings,
    )


def is_amount(value: Expr) -> bool:
    return value.op == "field" and value.value == "amount"


def _is_total(value: Expr) -> bool:
    return is_amount(value) or (value.op == "-" and all(map(is_amount, value.args)))


def _names(term: Term) -> list[str]:
    return [name for name in term.names if not name.startswith(_SUBJECTS)]


def _subjects(term: Term) -> frozenset[str]:
    return vocabulary(name.removeprefix(_SUBJECTS) for name in term.names if name.startswith(_SUBJECTS))


def _is_misquote(term: Term) -> bool:
    return is_saying(term) and not term.value.value


def _name_of(text: str) -> Name:
    words = re.findall(r"[\w']+", text.lower())
    actor = words.pop(0) if len(words) > 1 and words[0] in ("you", "we") else ""
    negated = len(words) > 1 and words[0] == "not"
    kept = [word for word in words[negated:] if word not in ("a", "an", "the")]
    return Name(tuple(map(stem, kept)), actor, negated, weak=text.startswith("("))


def mentions(sentence: Group, usage: Usage) -> Iterator[Mention]:
    """In the rule file's order, which settles a tie between two names."""
    stems = [(stem(part), word) for word in sentence for part in _parts(word)]
    starts = [(*entry, at) for at, (text, _) in enumerate(stems) for entry in usage.by_stem.get(text, ())]
    for term, _, name, at in sorted(starts):
        loose = usage.types[term] is Type.TRUTH and not name.weak
        words = _match(stems[at:], name.stems, _GAP if loose else 0)
        if words and (not name.negated or negation_of(words[-1])):
            yield Mention(term, name, words)


def _parts(word: Word) -> list[str]:
    """`Proof of delivery` does not name the delivery. Its id names both."""
    if word.has("id") and word.text == "delivery":
        return ["proof", "delivery"]
    return ["proof"] if word.text.startswith("proof") else word.text.split()


def _is_dated_by(opening: Group, word: Word) -> bool:
    """`On 9 May, list was ...` reads as it would without its comma."""
    only_a_date = len(opening) == 2 and opening[1].has("date")
    return only_a_date and opening[1].step(1).clause is word.clause


def _match(stems: list[tuple[str, Word]], wanted: tuple[str, ...], gap: int) -> tuple[Word, ...]:
    found = [stems[0][1]]
    for text, word in stems[1:]:
        if len(found) == len(wanted) or not (word.clause is found[0].clause or _is_dated_by(found[0].clause, word)):
            break
        if text == wanted[len(found)]:
            found.append(word)
            continue
        gap -= not word.has(*TRANSPARENT, *KINDS)
        strays = wanted[len(found)] == "in" and not word.has(*TRANSPARENT)
        if word.mark == ":" or gap < 0 or strays:
            break
    return tuple(found) if len(found) == len(wanted) else ()
