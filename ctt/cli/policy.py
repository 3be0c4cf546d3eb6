import sys
from collections.abc import Iterator
from textwrap import indent

import click

from ctt.checker import Checker
from ctt.cli import options
from ctt.policy import DEFAULT, Policy, bundled, load_policy, locate
from ctt.render import terminal
from grammar.diagnostic import CttError
from grammar.display import money
from grammar.text import read_bytes
from solver.records import difference, theorems
from solver.theorems.difference import differences
from solver.theorems.survey import DEFAULT_BOUND, Example, Survey

bound_option = click.option(
    "--bound",
    type=click.IntRange(2, 16),
    default=DEFAULT_BOUND,
    show_default=True,
    help="The most records in each list.",
)


@click.group()
def policy() -> None:
    """List, print, prove and compare rule files. P is a bundled name or a file."""


@policy.command("list")
@options.as_json
def listing(as_json: bool) -> None:
    """List the bundled rule files."""
    for loaded in map(load_policy, bundled()):
        if as_json:
            options.print_json({"name": loaded.name, "title": loaded.rules.title, "policy_hash": loaded.hash})
        else:
            options.print_lines([f"{loaded.name:<20}{loaded.rules.title}"])


@policy.command()
@click.argument("name", default=DEFAULT, metavar="[P]")
def show(name: str) -> None:
    """Print a rule file as it is written."""
    sys.stdout.buffer.write(read_bytes(locate(name)))


def _reach(loaded: Policy, bound: int) -> str:
    return "for all values and " + ("tables of any length" if loaded.model else f"up to {bound} records in each list")


def _shown(example: Example) -> Iterator[str]:
    yield terminal.wrapped(
        f"{example.what[0].upper()}{example.what[1:].rstrip('.')}{':' if example.text else '.'}", " " * 9
    )
    if example.text:
        yield "\n" + indent(example.text, "    ")


@policy.command()
@click.argument("name", default=DEFAULT, metavar="[P]")
@bound_option
@options.as_json
def check(name: str, bound: int, as_json: bool) -> None:
    """Prove a rule file's theorems for every case, or show a case that refutes one."""
    loaded, statuses = load_policy(name), set()
    if not as_json:
        options.print_lines([f"{loaded.name} ({loaded.hash[:12]}), {_reach(loaded, bound)}"])
    results = theorems.check(loaded.model) if loaded.model else Survey(loaded.logic, bound).check()
    for theorem, result, example, notes in results:
        statuses.add({"proved": 0, "waived": 0, "refuted": 1, "unknown": 3}[result])
        if as_json:
            row: dict[str, object] = {"theorem": theorem, "result": result, "bound": bound}
            row |= {"counterexample": example and example.text}
            row |= {"why": example and example.what, "notes": [{"note": what, "example": text} for what, text in notes]}
            options.print_json(row | {"policy": loaded.name, "policy_hash": loaded.hash})
        else:
            options.print_lines([f"{result:<9}{theorem}", *(_shown(example) if example else ())])
            options.print_lines(
                terminal.wrapped(f"note: without those after `with`, {note.what}.", " " * 9) for note in notes
            )
    options.finish(statuses)


@policy.command()
@click.argument("first", metavar="P")
@click.argument("second", metavar="Q")
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@bound_option
@options.as_json
@options.jobs
def diff(first: str, second: str, paths: tuple[str, ...], bound: int, as_json: bool, jobs: int | None) -> None:
    """Prove two rule files equivalent, or show each way in which their outcomes differ.

    With past cases, also list those that would change.
    """
    old, new = load_policy(first), load_policy(second)
    names = {"policies": [old.name, new.name], "policy_hashes": [old.hash, new.hash], "bound": bound}
    statuses = set()
    if bool(old.model) != bool(new.model):
        raise CttError("only one of these declares its own records, so they have no case in common")
    found = difference.differences(old.model, new.model) if old.model and new.model else None
    for what, text in found or differences(old.logic, new.logic, bound):
        statuses.add(1 if text else 3)
        if as_json:
            options.print_json(
                {"result": "differs" if text else "unknown", "difference": what, "example": text} | names
            )
        else:
            options.print_lines(
                [f"{'differs' if text else 'unknown':<9}{what}", *["\n" + indent(text or "", "    ")] * bool(text)]
            )
    if not statuses and as_json:
        options.print_json({"result": "equivalent"} | names)
    elif not statuses:
        options.print_lines(
            [
                f"Equivalent: {old.name} ({old.hash[:12]}) and {new.name} ({new.hash[:12]}) give the same outcome"
                f" {_reach(old, bound)}."
            ]
        )
    if paths:
        statuses |= _past_cases([Checker(each, own_terms_only=False) for each in (old, new)], paths, as_json, jobs)
    options.finish(statuses)


def _past_cases(checkers: list[Checker], paths: tuple[str, ...], as_json: bool, jobs: int | None) -> set[int]:
    statuses, total, changed, more, less = set(), 0, 0, 0, 0
    for before, after in zip(*(checker.decide_all(paths, jobs) for checker in checkers), strict=True):
        total += 1
        if before.error:
            click.echo(f"ctt: {before.error}", err=True)
            statuses.add(2)
        elif len({(terminal.headline(d), d.send_route, frozenset(d.evidence)) for d in (before, after)}) > 1:
            change = (after.amount or 0) - (before.amount or 0) if before.decision and after.decision else None
            changed, more, less = changed + 1, more + max(change or 0, 0), less - min(change or 0, 0)
            statuses.add(1)
            if as_json:
                at_stake = None if change is None else money(change)
                options.print_json(
                    {"case": before.case, "change": at_stake, "before": before.to_json(), "after": after.to_json()}
                )
            else:
                options.print_lines([f"{terminal.headline(before)}  ->  {terminal.headline(after).partition('  ')[2]}"])
    if as_json:
        options.print_json(
            {"cases": total, "changed": changed, "requested_more": money(more), "requested_less": money(less)}
        )
    else:
        options.print_lines(
            [
                f"{changed:,} of {total:,} cases would change: {money(more)} more would be requested, and {money(less)}"
                " less."
            ]
        )
    return statuses
