import click

from ctt.checker import Checker
from ctt.cli import options
from ctt.render import terminal


@click.command()
@click.argument("case")
@options.as_json
@click.option("--why-not", metavar="X", help="Another decision, clause or hold reason: what rules it out.")
@click.option("--smt2", is_flag=True, help="Print the proof obligations for any SMT solver.")
@options.which_case
@options.with_checker
def explain(checker: Checker, case: str, as_json: bool, why_not: str | None, smt2: bool, number: str | None) -> None:
    """Show the rules and facts that force a decision."""
    with options.reporting_unreadable(checker, as_json):
        read = checker.open(case, number)
    if smt2:
        options.print_lines([checker.smt2(read)])
        options.finish([checker.decide(read).exit_status])
    explanation = checker.explain(read, why_not)
    if as_json:
        options.print_json(explanation.to_json())
    else:
        options.print_lines(terminal.explanation_lines(explanation))
    options.finish([explanation.decision.exit_status])
