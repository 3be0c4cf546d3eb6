"""Fills in the rule file's sentences from declared tables."""

from collections.abc import Iterator, Mapping
from typing import Any

from grammar.facts import Type
from grammar.records.rows import Row, in_words
from grammar.rules.syntax import WEEKDAYS, Expr, Sentence
from solver.encode import expressions
from solver.encode.terms import Term
from solver.explain.sentences import Said, with_plurals
from solver.records.scope import Doubt, Scope


def decided(scope: Scope, outcome: Mapping[str, Any]) -> Scope:
    """`scope`, with an outcome in hand."""
    model = scope.ledger.model
    row = Row(model.outcome, "", 0, [outcome.get(name, "") for name in model.outcome.fields])
    return Scope(scope.ledger, model.encoder.outcome, row, scope)


def say(
    scope: Scope, sentences: tuple[Sentence, ...], names: expressions.Scope | None = None, unknown: str = ""
) -> list[Said]:
    """The sentences that are certainly true. One with an open or missing value is left out, or given `unknown`."""
    model, said = scope.ledger.model, []

    def terms(sentence: Sentence) -> Iterator[Term]:
        for part in sentence.parts:
            yield from model.shown(part, scope=names) if isinstance(part, Expr) else ()

    for sentence in sentences:
        if sentence.only_if:
            condition = model.bundle(sentence.only_if, lambda: [model.holds(sentence.only_if, names)])  # noqa: B023 - it runs at once.
            if scope.attempt(condition)[0] is not True:
                continue
        values, words = iter(scope.attempt(model.bundle(sentence, lambda: terms(sentence)))), []  # noqa: B023
        for part in sentence.parts:
            if isinstance(part, str):
                words.append(part)
                continue
            value, has, sort = next(values), next(values), model.sorts[part]
            is_known = has is True and type(value) is not Doubt and value != ""
            value = value.capitalize() if value in WEEKDAYS else value
            words.append(in_words(value, sort if isinstance(sort, Type) else Type.TEXT) if is_known else unknown)
            if not (is_known or unknown):
                break
        else:
            said.append(Said(with_plurals("".join(words)), sentence.optional))
    return said
