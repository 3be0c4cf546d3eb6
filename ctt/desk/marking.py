"""Cuts a case's text and a letter into pieces that a page can mark."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from ctt.intake.inputs import Located
from ctt.results.explanation import Explanation
from ctt.results.verdict import Verdict
from grammar.facts import Case
from grammar.text import decode


class FileLine(NamedTuple):
    anchor: str
    label: str
    text: str
    role: str
    """`cited`, `forbidden`, `asked` or nothing."""
    deciding: bool


def anchor(line: int, sheet: str = "") -> str:
    return f"L{sheet.encode(errors='replace').hex()}-{line}"


def file_lines(located: Located, case: Case, explanation: Explanation) -> Iterator[FileLine]:
    """A case from tables has no file of its own, so it shows the rows that it was joined from."""
    decision = explanation.decision
    roles = dict.fromkeys(decision.evidence, "cited") | dict.fromkeys(explanation.forbidden, "forbidden")
    marks = {(record.source.sheet, record.source.line): roles.get(record.id, "") for _, _, record in case.records()}
    marks |= {(question.source.sheet, question.source.line): "asked" for question in decision.questions}
    deciding = {(fact.sheet, fact.line) for fact in explanation.facts}
    if isinstance(content := located.raw_case().content, bytes):
        texts = {("", number): text for number, text in enumerate(decode(content).split("\n"), 1)}
    else:
        sources = (source for _, _, record in case.records() for source in (*record.sources.values(), record.source))
        texts = {(source.sheet, source.line): source.text for source in sources if source.text}
    for (sheet, line), text in sorted(texts.items()):
        label, role = f"{sheet} {line}".strip(), marks.get((sheet, line), "")
        yield FileLine(anchor(line, sheet), label, text, role, (sheet, line) in deciding)


def letter_pieces(verdict: Verdict) -> Iterator[tuple[str, list[str]]]:
    """The body in runs, each with the codes of the findings on it."""
    cuts = {0, len(verdict.body), *(at for finding in verdict.findings for at in (finding.start, finding.end))}
    for start, end in pairwise(sorted(cuts)):
        yield verdict.body[start:end], [f.code for f in verdict.findings if f.start <= start and end <= f.end]
