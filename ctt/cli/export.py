from collections.abc import Iterator
from pathlib import Path

import click

from ctt.checker import Checker
from ctt.cli import options
from ctt.export import export as write_tables
from ctt.output import refuse_to_overwrite
from grammar.diagnostic import CttError
from grammar.facts import Case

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
@click.option("--template", is_flag=True, help="Write the blank tables, with one worked case.")
@options.with_checker
def export(checker: Checker, paths: tuple[str, ...], out: Path, template: bool) -> None:
    """Write the facts as tables that `decide` and `audit` read."""
    if bool(paths) == template:
        raise click.UsageError("give the cases to export, or --template")
    if out.suffix and out.suffix.lower() != ".xlsx" and not out.is_dir():
        raise click.UsageError("--out must end in .xlsx, or name a folder")
    if template and (any(out.iterdir()) if out.is_dir() else out.exists()):
        raise CttError("is there already, and may hold your work", help="choose another name", file=str(out))
    refuse_to_overwrite(out, [*paths, checker.policy.file, checker.mapping])
    statuses: set[int] = set()

    def cases() -> Iterator[Case]:
        seen: set[str] = set()
        for parcel in checker.parcels([TEMPLATE] if template else paths):
            try:
                case = checker.unpack(parcel)
                if case.id.upper() in seen:
                    raise CttError(f"another case is numbered {case.id} too, so this one is left out", file=case.file)
            except CttError as error:
                click.echo(f"ctt: {error}", err=True)
                statuses.add(2)
                continue
            seen.add(case.id.upper())
            yield case
        if not seen:
            raise CttError("no case could be read, so nothing was written")

    count = write_tables(cases(), out, checker.policy.rules, checker.policy.logic.schema)
    options.print_lines([f"Wrote {count:,} case{'s' * (count != 1)} to {out}."])
    options.finish(statuses)
