"""Assembles a denial letter from the rule file's sentences."""

from typing import NamedTuple

from grammar.display import listed, money
from grammar.rules.syntax import Expr, Sentence
from solver.explain.sentences import Said, say, text_of
from solver.prove.ruling import Ruling


class Drafted(NamedTuple):
    body: str | None
    withheld: str = ""
    """Why there is no body."""


def grounds(ruling: Ruling) -> list[Said]:
    """The deciding row's own sentences. Where several rows could have decided, none of them is certain."""
    return say(ruling.judge, ruling.row.saying) if ruling.row and len(ruling.rows) == 1 else []


def draft(ruling: Ruling) -> Drafted:
    judge, rules = ruling.judge, ruling.judge.model.rules
    assert ruling.row and ruling.amount is not None
    repaid = judge.case.deduction.repaid
    if not isinstance(repaid, int):
        return Drafted(None, "How much has been repaid is not known.")
    cited = [judge.id(place) for place in ruling.cited]

    def compose(evidence: list[str]) -> list[Said]:
        return [
            said
            for sentence in rules.letter
            for said in (
                grounds(ruling) if is_grounds(sentence) else say(judge, (sentence,), evidence=listed(evidence))
            )
        ]

    sentences = compose([])
    named = set(
        text_of([said for said in sentences if not said.optional])
        .replace(",", " ")
        .replace(". ", " ")
        .rstrip(".")
        .split()
    )
    if unnamed := [id for id in cited if id not in named]:
        sentences = compose(unnamed)
    reference = judge.case.deduction.reference
    if not isinstance(reference, str):
        return Drafted(None, "The letter must quote the customer's reference, which was not read.")
    asked = (part.value for sentence in rules.letter for part in sentence.parts if isinstance(part, Expr))
    if repaid and "outstanding" not in asked:
        return Drafted(None, f"{money(repaid)} has been repaid, and the rule file's letter asks for the whole amount.")
    return fitted(sentences, rules.budget, [reference, money(ruling.amount - repaid), ruling.row.clause, *cited])


def fitted(sentences: list[Said], budget: int, needed: list[str]) -> Drafted:
    """Drops optional sentences, last first, until the body fits. It is never cut."""
    while len(body := text_of(sentences)) > budget and any(said.optional for said in sentences):
        del sentences[max(at for at, said in enumerate(sentences) if said.optional)]
    if len(body) > budget:
        return Drafted(None, f"The letter would run to {len(body)} characters, and {budget} are allowed.")
    lacking = [text for text in needed if text not in body]
    return Drafted(None, f"The rule file's sentences leave out {listed(lacking)}.") if lacking else Drafted(body)


def is_grounds(sentence: Sentence) -> bool:
    return any(isinstance(part, Expr) and part.op == "field" and part.value == "grounds" for part in sentence.parts)
