import shlex
import sys
from collections import deque
from collections.abc import Iterator
from datetime import date, datetime
from pathlib import Path

import click

from ctt.auditing import report
from ctt.auditing.checking import Audited
from ctt.checker import Checker
from ctt.cli import options
from ctt.policy import DEFAULT
from ctt.render import terminal
from ctt.render.output import refuse_to_overwrite
from grammar.display import money

SHOWN = 20


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@click.option(
    "--register", type=click.Path(path_type=Path), metavar="FILE", help="Past decisions: CSV, TSV, Excel or JSON Lines."
)
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Write a .html, .xlsx or .csv report.",
)
@click.option(
    "--as-of",
    type=click.DateTime(["%Y-%m-%d"]),
    metavar="DATE",
    help="Count deadlines from this day.  [default: today]",
)
@options.as_json
@options.jobs
@options.cluster
@options.with_checker
def audit(
    checker: Checker, paths: tuple[str, ...], register: Path | None, out: Path | None, as_of: datetime | None,
    as_json: bool, jobs: int | None, cluster: str | None,
) -> None:  # fmt: skip
    """Check past decisions and letters against the files.

    With no register, show what each case comes to, and where the match panel disagrees.
    """
    if out:
        report.check_format(out)
        refuse_to_overwrite(out, [*paths, register, checker.policy.file, checker.mapping])
    today, totals, statuses = as_of.date() if as_of else date.today(), report.Totals(), set()
    urgent: list[report.Line] = []
    flags = f" --policy {shlex.quote(checker.policy.file)}" * (checker.policy.name != DEFAULT)

    def lines() -> Iterator[report.Line]:
        results = checker.audit(paths, register, jobs, cluster, reasons=bool(out), possible=as_json)
        with click.progressbar(
            results,
            label="Auditing",
            file=sys.stderr,
            show_pos=True,
            hidden=not sys.stderr.isatty(),
            update_min_steps=100,
        ) as bar:
            for audited in bar:
                if fresh := [name for name in audited.ignored if name not in totals.unchecked_columns]:
                    click.echo(f"ctt: these columns of the register are not checked: {', '.join(fresh)}", err=True)
                totals.add(audited)
                statuses.add(_tell(audited, as_json, quiet=not as_json and totals.notes["no row"] > SHOWN))
                if out or not (as_json or (audited.row and not audited.note and audited.verdict.verdict == "PASS")):
                    urgent.append(line := report.line_of(audited, today, flags))
                    urgent[:] = report.work_list(urgent)[:SHOWN] if len(urgent) > 50 * SHOWN else urgent
                    yield line

    about = {"policy": checker.policy.name, "policy_hash": checker.policy.hash, "as_of": today}
    if out:
        report.write_report(out, lines(), totals, dict(about))
    else:
        deque(lines(), 0)
    if not as_json:
        options.print_lines(_summary(checker, totals, report.work_list(urgent)[:SHOWN], out))
    options.finish(statuses)


def _tell(audited: Audited, as_json: bool, quiet: bool) -> int:
    """Prints what cannot wait for the summary, and returns the row's exit status."""
    verdict, expected = audited.verdict, audited.verdict.expected
    if error := verdict.error or expected.error:
        click.echo(f"ctt: {error}", err=True)
    elif audited.note and not quiet:
        what = (
            "has no row in the register"
            if audited.note == "no row"
            else f"is in the register again, on row {audited.row}"
        )
        click.echo(f"ctt: {expected.case} {what}", err=True)
    if as_json and audited.note != "no row":
        options.print_json(audited.to_json())
    return verdict.exit_status if audited.note != "no row" or error else 0


def _summary(checker: Checker, totals: report.Totals, urgent: list[report.Line], out: Path | None) -> Iterator[str]:
    yield f"Audit under {checker.policy.name} ({checker.policy.hash[:12]})"
    yield from (f"  {what:<42}{report.shown(value):>16}" for what, value in totals.summary())
    if totals.findings["code"]:
        yield "\nFindings"
        yield from (f"  {code:<42}{count:>16,}" for code, count in totals.ranked("code"))
    yield from terminal.section("Columns of the register that were not checked", totals.unchecked_columns)
    yield from terminal.aside_lines(totals.set_aside)
    yield from terminal.section(f"Work list, up to the first {SHOWN}", map(_work, urgent))
    yield f"\nThe full report is in {out}." if out else "\nAdd --out report.html, .xlsx or .csv for every case."


def _work(line: report.Line) -> str:
    due = f"by {line.deadline}  " if line.deadline else ""
    due += "(no row) " * (line.note == "no row")
    return f"{line.case}  {money(line.stake)}  {due}{line.problems or f'{line.decision} under {line.clause}'}"
