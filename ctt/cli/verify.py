import sys

import click

from ctt.checker import Checker
from ctt.cli import options
from ctt.letters.claimed import claimed_from
from ctt.render import terminal
from ctt.results.decision import unreadable
from ctt.results.verdict import Verdict
from grammar.diagnostic import CttError
from grammar.text import MAX_BYTES, read_bytes


@click.command()
@click.argument("case")
@click.argument("letter")
@options.as_json
@options.which_case
@options.with_checker
def verify(checker: Checker, case: str, letter: str, as_json: bool, number: str | None) -> None:
    """Check a drafted letter against its case.

    LETTER is plain text, a .docx, an .eml, a JSON answer with the fields of `decide`, or - for standard input.
    """
    read = None
    try:
        read = checker.open(case, number)
        data = sys.stdin.buffer.read(MAX_BYTES) if letter == "-" else read_bytes(letter)
        verdict = checker.verify(read, claimed_from(data, "standard input" if letter == "-" else letter))
    except CttError as error:
        if as_json:
            expected = checker.decide(read) if read else unreadable(error, checker.policy)
            options.print_json(Verdict(expected, error=str(error)).to_json())
        raise
    if as_json:
        options.print_json(verdict.to_json())
    else:
        options.print_lines(terminal.verdict_lines(verdict))
    options.finish([verdict.exit_status])
