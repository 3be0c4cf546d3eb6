from collections.abc import Callable
from getpass import getuser

import click

from ctt.checker import Checker
from ctt.cli import options
from ctt.cli.reader import Suggest, with_reader
from ctt.intake.inputs import Located
from ctt.ledger import answering
from ctt.ledger.store import Event
from ctt.render import terminal
from ctt.results.decision import Decision
from grammar.diagnostic import CttError
from solver.prove.questions import Question


@click.command()
@click.argument("case")
@click.argument("question", required=False)
@click.argument("value", required=False)
@click.option("--by", default=getuser, metavar="NAME", help="Who answers.  [default: your login name]")
@click.option("--why", default="", metavar="TEXT", help="What the answer rests on.")
@click.option("--accept", is_flag=True, help="Take the model's suggestion for QUESTION. It needs --reader.")
@click.option("--retract", is_flag=True, help="Take back the answer to QUESTION.")
@click.option("--list", "listing", is_flag=True, help="Show the case's answers, and whether each applies.")
@click.option("--facts", is_flag=True, help="Show every fact that can be corrected, with its id.")
@options.as_json
@options.which_case
@options.with_checker
@with_reader
def answer(
    checker: Checker, case: str, question: str | None, value: str | None, by: str, why: str,
    accept: bool, retract: bool, listing: bool, facts: bool, as_json: bool, number: str | None, suggest: Suggest | None,
) -> None:  # fmt: skip
    """Settle a question, or correct a reading.

    With no QUESTION, walk through all that are open.
    """
    if (value is not None) + accept + retract != (question is not None):
        raise click.UsageError("give a QUESTION with one of its VALUE, --accept and --retract")
    if accept and not suggest:
        raise click.UsageError("--accept needs --reader and --model")
    located = checker.find(case, number)

    def decide() -> Decision:
        return suggest(located, checker.decide(located)) if suggest else checker.decide(located)

    def record(event: Event) -> None:
        if event.model:
            checker.record(checker.read(located), event)
        else:
            checker.answer(located, event.subject, event.value, by=event.who, why=event.why)

    if listing or facts:
        (_list if listing else _facts)(checker, located, as_json)
        return
    if question is None:
        _walk(record, decide, by, why)
    elif retract:
        checker.retract(located, question, by=by, why=why)
    elif value is None:
        record(answering.acceptance(decide(), question, by, why))
    else:
        checker.answer(located, question, value, by=by, why=why)
    decision = decide()
    if as_json:
        options.print_json(decision.to_json())
    else:
        options.print_lines(terminal.decision_lines(decision))
    options.finish([decision.exit_status])


def _walk(record: Callable[[Event], None], decide: Callable[[], Decision], by: str, why: str) -> None:
    """Decides again after each answer, since one answer can make the other questions needless."""
    seen: set[str] = set()
    while True:
        decision = decide()
        question = next((q for q in decision.questions if q.id not in seen and "." in q.id), None)
        if not question:
            return
        seen.add(question.id)
        click.echo("\n".join(terminal.question_lines(question, decision)), err=True)
        try:
            for each in question.alternatives or [question]:
                if event := _ask(decision, each, by, why, each.ask if question.alternatives else ""):
                    record(event)
        except click.Abort:
            click.echo(err=True)
            return


def _ask(decision: Decision, question: Question, by: str, why: str, fact: str) -> Event | None:
    offered = any(reply.question == question.id and reply.kind == "answer" for reply in decision.suggestions)
    prompt = (
        f"  {f'{fact}. ' * bool(fact)}Give {answering.expected(question)}{', or type accept' * offered} (Enter skips)"
    )
    while text := click.prompt(prompt, "", show_default=False, err=True):
        if offered and text.strip().lower() == "accept":
            return answering.acceptance(decision, question.id, by, why)
        try:
            answering.canonical(question, text)
        except CttError as error:
            click.echo(f"  {error.message}", err=True)
            continue
        return answering.answer_event(decision.case, question, text, by, why or _reason())
    return None


def _reason() -> str:
    """Input that ends here still keeps the answer just given."""
    try:
        return str(click.prompt("  Why (optional)", "", show_default=False, err=True))
    except click.Abort as stop:
        if isinstance(stop.__context__, EOFError):
            return ""
        raise


def _list(checker: Checker, case: Located, as_json: bool) -> None:
    for event, state in checker.history(case):
        if as_json:
            row = {
                "case": event.case_id or case.number(),
                "question": event.subject,
                "value": event.value,
                "quote": event.basis,
                "state": state,
            }
            options.print_json(row | {"who": event.who, "when": event.time, "why": event.why, "model": event.model})
        else:
            said = f"{event.subject} = {event.value}" if event.kind == "answer" else event.subject
            options.print_lines([f"{event.time}  {event.who}  {said}  [{state}]  {event.why}".rstrip()])


def _facts(checker: Checker, case: Located, as_json: bool) -> None:
    facts = [*checker.facts(case)]
    width = max(28, *(len(fact.id) + 2 for fact in facts))
    for id, value, line, words in facts:
        if as_json:
            options.print_json({"id": id, "value": value, "line": line})
        elif not id.endswith(".case") or checker.policy.model:
            options.print_lines([f"{id:<{width}}{value:<26}{words}"])
