from collections.abc import Callable
from getpass import getuser

import click

from ctt import answering, terminal
from ctt.checker import Checker
from ctt.cli import options
from grammar.diagnostic import CttError
from grammar.display import spelled
from grammar.facts import Case
from solver.premises import Fact


@click.command()
@click.argument("case")
@click.argument("question", required=False)
@click.argument("value", required=False)
@click.option("--by", default=getuser, metavar="NAME", help="Who answers.  [default: your login name]")
@click.option("--why", default="", metavar="TEXT", help="What the answer rests on.")
@click.option("--retract", is_flag=True, help="Take back the answer to QUESTION.")
@click.option("--list", "listing", is_flag=True, help="Show the case's answers, and whether each applies.")
@click.option("--facts", is_flag=True, help="Show every fact that can be corrected, with its id.")
@options.as_json
@options.which_case
@options.with_checker
def answer(
    checker: Checker, case: str, question: str | None, value: str | None, by: str, why: str,
    retract: bool, listing: bool, facts: bool, as_json: bool, number: str | None,
) -> None:  # fmt: skip
    """Settle a question, or correct a reading.

    With no QUESTION, walk through all that are open.
    """
    if (question is None) != (value is None) and not retract or retract and (question is None or value is not None):
        raise click.UsageError("give a QUESTION and its VALUE, or a QUESTION and --retract")

    def read() -> Case:
        return checker.read(case, number)

    if listing or facts:
        (_list if listing else _facts)(checker, read(), as_json)
        return
    if question and retract:
        checker.retract(read(), question, by=by, why=why)
    elif question is not None and value is not None:
        checker.answer(read(), question, value, by=by, why=why)
    else:
        _walk(checker, read, by, why)
    decision = checker.decide(read())
    if as_json:
        options.print_json(decision.to_json())
    else:
        options.print_lines(terminal.decision_lines(decision))
    options.finish([decision.exit_status])


def _walk(checker: Checker, read: Callable[[], Case], by: str, why: str) -> None:
    """Decides again after each answer, since one answer can make the other questions needless."""
    seen: set[str] = set()
    while True:
        case = read()
        question = next((q for q in checker.decide(case).questions if q.id not in seen and "." in q.id), None)
        if not question:
            return
        seen.add(question.id)
        click.echo("\n".join(terminal.question_lines(question)), err=True)
        try:
            while text := click.prompt(
                f"  Give {answering.expected(question)} (Enter skips)", "", show_default=False, err=True
            ):
                try:
                    answering.canonical(question, text)
                except CttError as error:
                    click.echo(f"  {error.message}", err=True)
                    continue
                reason = why or click.prompt("  Why (optional)", "", show_default=False, err=True)
                checker.answer(case, question.id, text, by=by, why=reason)
                break
        except click.Abort:
            click.echo(err=True)
            return


def _list(checker: Checker, case: Case, as_json: bool) -> None:
    for event, state in answering.history(checker.ruling(case), checker.store(case.file).events(case.id)):
        if as_json:
            row = {
                "case": case.id,
                "question": event.subject,
                "value": event.value,
                "quote": event.basis,
                "state": state,
            }
            options.print_json(row | {"who": event.who, "when": event.time, "why": event.why, "model": event.model})
        else:
            said = f"{event.subject} = {event.value}" if event.kind == "answer" else event.subject
            options.print_lines([f"{event.time}  {event.who}  {said}  [{state}]  {event.why}".rstrip()])


def _facts(checker: Checker, case: Case, as_json: bool) -> None:
    schema = checker.policy.logic.schema
    for kind, at, record in case.records():
        for field, column in schema[kind].items():
            id, value = f"{record.id}.{field}", spelled(Fact(kind, at, field).value(case), column.type)
            if as_json:
                options.print_json({"id": id, "value": value, "line": record.source_of(field).line})
            elif field != "case":
                options.print_lines([f"{id:<28}{value:<26}{column.words}"])
