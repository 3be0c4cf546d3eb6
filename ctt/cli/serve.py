import logging
import sys
from itertools import count
from pathlib import Path

import click

from ctt.checker import Checker
from ctt.cli import options
from ctt.cli.reader import Suggest, with_reader
from grammar.diagnostic import CttError


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="PATH...", type=click.Path(exists=True, path_type=Path))
@click.option("--port", type=click.IntRange(0, 65535), default=8400, show_default=True, help="0 picks a free one.")
@options.with_checker
@with_reader
def serve(checker: Checker, paths: tuple[Path, ...], port: int, suggest: Suggest | None) -> None:
    """Run the review desk, for a browser on this machine."""
    from waitress import create_server

    from ctt.desk.app import MAX_UPLOAD, create_app
    from ctt.desk.worklist import Worklist

    checker.only_for_case_files("the desk")
    worklist = Worklist(checker, paths)
    try:
        app = create_app(worklist, suggest)
        server = create_server(app, host="127.0.0.1", port=port, max_request_body_size=2 * MAX_UPLOAD)
    except OSError as error:
        raise CttError(f"port {port} cannot be used: {error.strerror}", help="name another with --port") from None
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    with click.progressbar(
        count(), label="Reading", file=sys.stderr, show_pos=True, hidden=not sys.stderr.isatty(), update_min_steps=100
    ) as bar:
        cases = len(worklist.queue(bar.update))
    click.echo(f"The desk is at http://127.0.0.1:{server.effective_port}/ with {cases:,} cases. Ctrl-C stops it.")
    server.run()
