"""Fills a rule file's sentences with the values that a file forces."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from grammar.display import spelled
from grammar.facts import Type
from grammar.rules.syntax import Expr, Sentence
from solver.encode.expressions import Scope
from solver.encode.terms import Term
from solver.prove.judge import Judge, decoded
from solver.prove.prover import UNKNOWN

_PLURAL = re.compile(r"(?:(?<![\d,.])(1)|\d) [a-z ]*?\(s\)")


class Said(NamedTuple):
    text: str
    optional: bool = False


def say(
    judge: Judge, sentences: tuple[Sentence, ...], scope: Scope | None = None, evidence: str = "", unknown: str = ""
) -> list[Said]:
    """The sentences that are certainly true. One with an open or missing value is left out, or given `unknown`."""
    model = judge.model

    def terms() -> Iterator[Term]:
        for sentence in sentences:
            yield model.holds(sentence.only_if, scope)
            for part in sentence.parts:
                if isinstance(part, Expr):
                    yield from model.shown(part, scope=scope)

    key = (sentences, *(meaning.default for meaning in (scope or {}).values()))
    values = iter(judge.values(model.bundle(key, terms)))
    said = []
    for sentence in sentences:
        true, words = next(values) is True or bool(unknown), []
        for part in sentence.parts:
            if isinstance(part, str):
                words.append(part)
                continue
            value, has, sort = next(values), next(values), model.logic.sorts[part]
            if part.value == "evidence" and part.op == "field":
                value = evidence or UNKNOWN
            if unknown and (has is not True or value is UNKNOWN):
                words.append(unknown)
                continue
            true = true and has is True and value is not UNKNOWN
            if true:
                words.append(spelled(decoded(value, sort), sort if isinstance(sort, Type) else Type.TEXT))
        if true:
            said.append(Said(with_plurals("".join(words)), sentence.optional))
    return said


def with_plurals(text: str) -> str:
    return _PLURAL.sub(lambda found: found[0][:-3] + ("" if found[1] else "s"), text) if "(s)" in text else text


def text_of(said: list[Said]) -> str:
    return " ".join(sentence.text for sentence in said)
