"""Options and output that the subcommands share."""

import json
import sys
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any, NoReturn

import click

from ctt.checker import Checker
from ctt.policy import DEFAULT
from ctt.results.decision import unreadable
from grammar.diagnostic import CttError

Command = Callable[..., None]

as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
which_case = click.option("--case", "number", metavar="NUMBER", help="Which case, where the path holds several.")
jobs = click.option("--jobs", type=click.IntRange(1, 256), help="Processes to use.  [default: suits the batch]")
cluster = click.option("--cluster", metavar="ADDRESS", help="Run on this Dask scheduler.")
_CHECKER = [
    click.option("--policy", default=DEFAULT, show_default=True, metavar="NAME_OR_FILE", help="The rule file."),
    click.option(
        "--store", envvar="CTT_STORE", metavar="FILE", help="Where answers are kept.  [default: beside the cases]"
    ),
    click.option("--date-order", type=click.Choice(["day", "month"]), help="Which comes first in 04/05/2026."),
    click.option("--mapping", metavar="NAME_OR_FILE", help="Adapts the columns and codes of tables."),
    click.option("--prove-each", is_flag=True, help="Send every case of a batch to Z3."),
]


def with_checker(command: Command) -> Command:
    """Adds the options that make a `Checker`, and passes it as the first argument."""

    @wraps(command)
    def wrapper(
        policy: str, store: str | None, date_order: Any, mapping: str | None, prove_each: bool, **rest: Any
    ) -> None:
        command(
            Checker(policy, store=store, date_order=date_order or "", mapping=mapping, prove_each=prove_each), **rest
        )

    decorated: Command = wrapper
    for option in reversed(_CHECKER):
        decorated = option(decorated)
    return decorated


def print_json(row: dict[str, Any]) -> None:
    sys.stdout.write(json.dumps(row) + "\n")


def print_lines(lines: Iterable[str]) -> None:
    sys.stdout.write("".join(f"{line}\n" for line in lines))


def finish(statuses: Collection[int]) -> NoReturn:
    sys.stdout.flush()
    raise click.exceptions.Exit(next((status for status in (2, 1, 3) if status in statuses), 0))


@contextmanager
def reporting_unreadable(checker: Checker, as_json: bool) -> Iterator[None]:
    """With --json, input that cannot be read still gets its row."""
    try:
        yield
    except CttError as error:
        if as_json:
            print_json(unreadable(error, checker.policy).to_json())
        raise
