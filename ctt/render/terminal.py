"""Decisions and explanations as text for a terminal."""

from __future__ import annotations

import textwrap
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING

from ctt.results.decision import Decision, outcome_name
from grammar.diagnostic import Span, underline
from grammar.display import listed, money
from grammar.facts import SetAside, Source
from solver.prove.questions import Possible, Question

if TYPE_CHECKING:
    from ctt.results.explanation import Explanation, Stated, WhyNot
    from ctt.results.verdict import Verdict

WIDTH = 100
MOST_SET_ASIDE = 40


def wrapped(text: str, lead: str = "  ", hang: int | None = None) -> str:
    rest = " " * (len(lead) if hang is None else hang)
    return textwrap.fill(
        text, WIDTH, initial_indent=lead, subsequent_indent=rest, break_on_hyphens=False, break_long_words=False
    )


def labelled(label: str, text: str) -> str:
    return wrapped(text, f"  {label:<10}")


def place(source: Source | Stated) -> str:
    if source.sheet and not source.line:
        return source.sheet
    return f"{source.sheet}, row {source.line}" if source.sheet else f"line {source.line}"


def result(decision: Decision) -> str:
    if decision.decision is None:
        return decision.status.upper()
    amount = "" if decision.amount is None else f" for {money(decision.amount)}"
    return outcome_name(decision.decision, decision.clause, decision.hold_reason) + amount


def headline(decision: Decision) -> str:
    repaid = f", with {money(decision.repaid)} repaid" if decision.repaid and decision.amount else ""
    shared = any(code == "NUMBER-SHARED" for code, _ in decision.flags)
    return f"{decision.case}  {result(decision)}{repaid}" + f" (in {decision.path})" * shared


def outcome(possible: Possible) -> str:
    name = outcome_name(possible.decision, possible.clause, possible.hold_reason)
    if possible.least is None:
        return name
    if possible.most is None:
        return f"{name} for {money(possible.least)} or more"
    return f"{name} for {' to '.join(map(money, sorted({possible.least, possible.most})))}"


def question_lines(question: Question, decision: Decision) -> Iterator[str]:
    yield labelled("Question", f"[{question.id}] {question.ask}")
    yield labelled("", f"{place(question.source)}: {question.source.text}")
    for reply in (reply for reply in decision.suggestions if reply.question == question.id):
        if reply.kind == "answer":
            said = f'{reply.model} suggests {reply.value}, from "{reply.quote}". That would give {reply.outcome}.'
            yield labelled("Suggested", f"{said} It counts only once a person accepts it.")
        else:
            yield labelled("", f"No suggestion from {reply.model} ({reply.kind}): {reply.why}.")


def decision_lines(decision: Decision, set_aside: bool = True) -> Iterator[str]:
    """A batch leaves out what was `set_aside`, and gives it once at the end."""
    yield headline(decision)
    if decision.reason:
        yield labelled("Why", decision.reason)
    if decision.amount is not None:
        yield labelled("Cites", listed([*decision.evidence, *["a schedule"] * decision.has_schedule]) or "no record")
        yield labelled("Route", decision.send_route)
    if decision.letter_body:
        yield labelled("Draft", decision.letter_body)
    for question in decision.questions:
        yield from question_lines(question, decision)
    yield from (labelled("Possible", outcome(possible)) for possible in decision.possible)
    yield from (labelled("Flag", f"{code}: {message}") for code, message in decision.flags)
    yield from basis_lines(decision, set_aside)


def aside_lines(notes: Collection[SetAside]) -> Iterator[str]:
    shown = [f"{what}: {why}." for what, why in islice(notes, MOST_SET_ASIDE)]
    more = [f"{len(notes) - len(shown):,} more, which --json lists."] * (len(notes) > len(shown))
    return section("Set aside", shown + more)


def basis_lines(decision: Decision, set_aside: bool = True) -> Iterator[str]:
    yield from (labelled("Set aside", f"{what}: {why}.") for what, why in decision.set_aside if set_aside)
    for answer in decision.answers:
        helper = f", as {answer.model} suggested" if answer.model else ""
        yield labelled(
            "Rests on", f"{answer.who}'s answer that {answer.fact} is {answer.value} ({answer.when}{helper})"
        )
    yield labelled("Policy", f"{decision.policy} ({decision.policy_hash[:12]})")


def explanation_lines(explanation: Explanation) -> Iterator[str]:
    yield from decision_lines(explanation.decision)
    rules = (f"{rule.id}, {rule.title}. {rule.wording}" for rule in explanation.rules)
    yield from section("The rule", rules)
    title = "The facts that force it" + ", with none to spare" * explanation.is_minimal
    yield from section(title, _facts(explanation.facts))
    yield from section("Balances", (balance.words for balance in explanation.balances))
    rows = [f"{place(source)}: {source.text}" for source in explanation.schedule[:MOST_SET_ASIDE]]
    more = len(explanation.schedule) - len(rows)
    yield from section("The schedule", rows + [f"{more:,} more, which --json lists."] * bool(more))
    yield from section("Earlier steps that did not apply", (f"{step}: {why}" for step, why in explanation.steps))
    yield from section("Records that a letter must not cite", explanation.forbidden.values())
    panel = (f"line {m.line}: {m.label} shows {m.panel}, but the records give {m.file}." for m in explanation.panel)
    yield from section("Where the match panel disagrees", panel)
    proofs = (f"{proof.name}: {'yes' if proof.holds else 'no'} ({proof.meaning})" for proof in explanation.proofs)
    yield from section("What Z3 checked", proofs)
    if explanation.why_not:
        yield from _why_not(explanation.why_not)


def verdict_lines(verdict: Verdict) -> Iterator[str]:
    count = len(verdict.findings)
    yield f"{verdict.expected.case}  {verdict.verdict}" + f": {count} finding{'s' * (count > 1)}" * bool(count)
    for finding in verdict.findings:
        yield "\n" + wrapped(f"{finding.code}: {finding.message}", "", 2)
        if finding.end:
            yield from underline(
                verdict.body.replace("\n", " "), Span(0, finding.start + 1, finding.end - finding.start)
            )
        yield wrapped(finding.help, "  help: ")
    yield from section("Unchecked: a person must read these", verdict.unchecked)
    yield from aside_lines(verdict.set_aside)
    if verdict.verdict != "PASS":
        yield "\nWhat the file comes to"
        yield from decision_lines(verdict.expected)
    else:
        yield labelled("Route", verdict.expected.send_route)
        yield from basis_lines(verdict.expected)


def section(title: str, items: Iterable[str]) -> Iterator[str]:
    for at, item in enumerate(items):
        if not at:
            yield f"\n{title}"
        yield wrapped(item, hang=4)


def _facts(facts: Sequence[Stated]) -> Iterator[str]:
    return (f"{place(fact)}: {fact.words}" for fact in facts)


def _why_not(found: WhyNot) -> Iterator[str]:
    title = f"Why not {found.asked}"
    if found.possible:
        yield from section(title, ["Nothing on the file rules it out."])
        return
    yield from section(title, [*_facts(found.ruled_out_by)] or ["The file holds no record that could lead to it."])
    if found.changes is None:
        return
    nothing = ["None was found among the facts of the records on file. It may take another record."]
    yield from section("The smallest change that would give it", [*_facts(found.changes)] or nothing)
