from collections.abc import Iterator
from pathlib import Path

import click

from ctt.checker import Checker
from ctt.cli import options
from ctt.intake.folders import table_files
from ctt.records import exporting
from ctt.records.checker import RecordsChecker
from ctt.render import terminal
from ctt.render.export import export as write_tables
from ctt.render.output import refuse_to_overwrite
from grammar.diagnostic import CttError
from grammar.facts import Case, SetAside

TEMPLATE = Path(__file__).parent.parent / "template"


@click.command()
@click.argument("paths", nargs=-1, metavar="PATH...")
@click.option(
    "--out",
    required=True,
    type=click.Path(path_type=Path),
    metavar="BOOK.xlsx",
    help="A workbook, or a folder for CSV files.",
)
@click.option("--template", is_flag=True, help="Write the blank tables, with one worked case under CTT-2025.")
@click.option("--overwrite", is_flag=True, help="Replace the workbook, or the tables, that are there already.")
@options.with_checker
def export(checker: Checker, paths: tuple[str, ...], out: Path, template: bool, overwrite: bool) -> None:
    """Write the facts as tables that `decide` and `audit` read."""
    if bool(paths) == template:
        raise click.UsageError("give the cases to export, or --template")
    if out.suffix and out.suffix.lower() != ".xlsx" and not out.is_dir():
        raise click.UsageError("--out must end in .xlsx, or name a folder")
    refuse_to_overwrite(out, [*paths, checker.policy.file, checker.mapping])
    for file in [] if overwrite else table_files(out) if out.is_dir() else [out] * out.exists():
        hint = "choose another name, or pass --overwrite"
        raise CttError("is there already, and may hold your work", help=hint, file=str(file))
    if isinstance(checker, RecordsChecker):
        _declared(checker, paths, out)
        return
    checker.only_for_case_files("export")
    set_aside: dict[SetAside, None] = {}
    statuses: set[int] = set()

    def cases() -> Iterator[Case]:
        seen: set[str] = set()
        for raw_case in checker.raw_cases([TEMPLATE] if template else paths):
            try:
                case = checker.unpack(raw_case)
                if case.id.upper() in seen:
                    raise CttError(f"another case is numbered {case.id} too, so this one is left out", file=case.file)
            except CttError as error:
                click.echo(f"ctt: {error}", err=True)
                statuses.add(2)
                continue
            seen.add(case.id.upper())
            set_aside.update(dict.fromkeys(case.set_aside))
            yield case
        if not seen:
            raise CttError("no case could be read, so nothing was written")

    count = write_tables(cases(), out, checker.policy.rules, checker.policy.logic.schema)
    options.print_lines([f"Wrote {count:,} case{'s' * (count != 1)} to {out}.", *terminal.aside_lines(set_aside)])
    options.finish(statuses)


def _declared(checker: RecordsChecker, paths: tuple[str, ...], out: Path) -> None:
    if len(paths) > 1:
        raise click.UsageError("give one workbook, or one folder of tables")
    rules = checker.policy.rules
    records = checker.records(paths[0]) if paths else None
    exporting.export(records.rows if records else {name: [] for name in rules.tables}, out, rules)
    notes = terminal.aside_lines(records.set_aside if records else ())
    options.print_lines([f"Wrote the tables of {rules.name} to {out}.", *notes])
