from collections import Counter
from itertools import tee
from pathlib import Path

import click

from ctt.checker import Checker
from ctt.cli import options
from ctt.cli.reader import Suggest, with_reader
from ctt.render import terminal
from ctt.render.output import Packets
from grammar.facts import SetAside


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@options.as_json
@click.option("--brief", is_flag=True, help="Print one line a case.")
@click.option(
    "--packet",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Write printable pages for each denial and hold.",
)
@options.jobs
@options.cluster
@options.with_checker
@with_reader
def decide(
    checker: Checker,
    paths: tuple[str, ...],
    as_json: bool,
    brief: bool,
    packet: Path | None,
    jobs: int | None,
    cluster: str | None,
    suggest: Suggest | None,
) -> None:
    """Decide case files, folders of them or tables, and draft any letter due."""
    statuses: set[int] = set()
    tally: Counter[str] = Counter()
    set_aside: dict[SetAside, None] = {}
    packets = Packets(packet) if packet else None
    cases, places = tee(checker.locate(paths)) if suggest else (paths, None)
    for decided in checker.decide_all(cases, jobs, cluster, packets=bool(packet)):
        decision = suggest(next(places), decided) if suggest and places else decided
        if decision.error:
            click.echo(f"ctt: {decision.error}", err=True)
        if as_json:
            options.print_json(decision.to_json())
        elif brief or decision.error:
            options.print_lines([terminal.headline(decision)])
        else:
            options.print_lines([""] * bool(tally) + [*terminal.decision_lines(decision, set_aside=False)])
        if packets:
            packets.write(decision)
        set_aside |= dict.fromkeys(decision.set_aside)
        statuses.add(decision.exit_status)
        tally[decision.decision or decision.status] += 1
    if not as_json:
        options.print_lines(terminal.aside_lines(set_aside))
    if tally.total() > 1 and not as_json:
        options.print_lines(
            ["", f"{tally.total():,} cases: " + ", ".join(f"{n:,} {name}" for name, n in tally.most_common())]
        )
    options.finish(statuses)
