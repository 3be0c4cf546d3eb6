from collections import Counter

import click

from ctt import terminal
from ctt.checker import Checker
from ctt.cli import options


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@options.as_json
@click.option("--brief", is_flag=True, help="Print one line a case.")
@options.jobs
@options.cluster
@options.with_checker
def decide(
    checker: Checker, paths: tuple[str, ...], as_json: bool, brief: bool, jobs: int | None, cluster: str | None
) -> None:
    """Decide case files, folders of them or tables, and draft any letter due."""
    statuses: set[int] = set()
    tally: Counter[str] = Counter()
    for decision in checker.decide_all(paths, jobs, cluster):
        if decision.error:
            click.echo(f"ctt: {decision.error}", err=True)
        if as_json:
            options.print_json(decision.to_json())
        elif brief or decision.error:
            options.print_lines([terminal.headline(decision)])
        else:
            options.print_lines([""] * bool(tally) + [*terminal.decision_lines(decision)])
        statuses.add(decision.exit_status)
        tally[decision.decision or decision.status] += 1
    if tally.total() > 1 and not as_json:
        options.print_lines(
            ["", f"{tally.total():,} cases: " + ", ".join(f"{n:,} {name}" for name, n in tally.most_common())]
        )
    options.finish(statuses)
