"""The `ctt` command. Each subcommand's module is imported only when it is called for."""

import atexit
import gc
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

import click

from ctt.batch import collect_seldom
from grammar.diagnostic import CttError

COMMANDS = ("decide", "explain", "verify", "audit", "export", "policy", "answer", "serve")


@contextmanager
def _stopping_cleanly() -> Iterator[None]:
    """SIGTERM unwinds as Ctrl-C does, which stops the workers and removes any scratch file."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        # Imports and encoded rules last as long as the process, so the garbage collector need seldom look at them.
        gc.set_threshold(50_000)
        atexit.register(gc.freeze)
        command: click.Command = getattr(import_module(f"ctt.cli.{cmd_name}"), cmd_name)
        gc.freeze()
        return command

    def invoke(self, ctx: click.Context) -> Any:
        collect_seldom()
        for stream in (sys.stdout, sys.stderr):
            if reconfigure := getattr(stream, "reconfigure", None):
                reconfigure(errors="backslashreplace")
        try:
            with _stopping_cleanly():
                return super().invoke(ctx)
        except CttError as error:
            click.echo(f"ctt: {error}", err=True)
            ctx.exit(2)
        except KeyboardInterrupt:
            click.echo("ctt: interrupted", err=True)
            ctx.exit(130)
        except BrokenPipeError:
            # Whoever was reading has gone. Without this, Python complains when it flushes at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            ctx.exit(141)
        except OSError as error:
            click.echo(f"ctt: {error}", err=True)
            ctx.exit(2)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="ctt")
def main() -> None:
    """Decides retailers' deductions and checks denial letters, with proofs. It never sends anything.

    Exit status: 0 decided or passed, 1 a finding, 2 bad usage or unreadable input, 3 a person must be asked.
    """
