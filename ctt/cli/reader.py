"""The options that turn the model reader on."""

from collections.abc import Callable
from functools import partial, wraps
from pathlib import Path
from typing import Any

import click

from ctt.checker import Checker
from ctt.cli.options import Command
from ctt.intake.inputs import Located
from ctt.results.decision import Decision

Suggest = Callable[[Located, Decision], Decision]
_OPTIONS = [
    click.option("--reader", metavar="URL", help="An OpenAI-compatible endpoint that suggests answers."),
    click.option("--model", metavar="NAME", help="The model to ask there."),
    click.option("--max-calls", type=click.IntRange(0), default=200, show_default=True, help="The most calls to it."),
    click.option(
        "--reader-timeout",
        type=click.FloatRange(0, 3600, min_open=True),
        default=60,
        show_default=True,
        metavar="SECONDS",
        help="How long to wait for each call.",
    ),
    click.option(
        "--reader-cache",
        type=click.Path(file_okay=False, path_type=Path),
        default=lambda: Path(click.get_app_dir("ctt"), "replies"),
        envvar="CTT_READER_CACHE",
        metavar="DIR",
        help="Where its replies are kept.  [default: in your settings folder]",
    ),
]


def with_reader(command: Command) -> Command:
    """Goes below `with_checker`. Passes `suggest`, which is None without --reader."""

    @wraps(command)
    def wrapper(
        checker: Checker, reader: str | None, model: str | None, max_calls: int, reader_timeout: float,
        reader_cache: Path, **rest: Any,
    ) -> None:  # fmt: skip
        if bool(reader) != bool(model):
            raise click.UsageError("--reader and --model go together")
        if not (reader and model):
            command(checker, suggest=None, **rest)
            return
        checker.only_for_case_files("--reader")
        from ctt.assistant.endpoint import Endpoint
        from ctt.assistant.suggesting import suggested

        endpoint = Endpoint(reader, model, reader_cache, max_calls, reader_timeout, _tell)
        try:
            command(checker, suggest=partial(suggested, checker, endpoint), **rest)
        finally:
            _tell(endpoint.usage())

    decorated: Command = wrapper
    for option in reversed(_OPTIONS):
        decorated = option(decorated)
    return decorated


def _tell(message: str) -> None:
    click.echo(f"ctt: {message}", err=True)
