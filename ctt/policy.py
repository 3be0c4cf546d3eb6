"""Finds and loads rule files."""

from __future__ import annotations

from functools import lru_cache
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING

from grammar.diagnostic import CttError, suggest
from grammar.letters.house_style import check_sentences
from grammar.rules.check import check_rules
from grammar.rules.parse import parse_rules
from grammar.text import decode, read_bytes
from solver.batch.instances import Shapes
from solver.encode.guards import check_guards
from solver.encode.model import Logic

if TYPE_CHECKING:
    from solver.records.model import Model

DEFAULT = "CTT-2025"
FOLDER = Path(__file__).with_name("policies")


class Policy:
    """A rule file that has been parsed and checked."""

    def __init__(self, source: str, file: str) -> None:
        self.source, self.file = source, file
        self.hash = sha256(source.encode()).hexdigest()
        try:
            self.rules = parse_rules(source)
            self.logic = Logic(self.rules, typer := check_rules(self.rules))
            self.model: Model | None = None
            """Set if it declares its own records."""
            if self.rules.tables:
                from solver.records.loading import checked_model

                self.model = checked_model(typer)
            else:
                check_guards(self.logic)
            if self.rules.waivers:
                from solver.theorems.statements import check_waivers

                check_waivers(self.rules)
            check_sentences(self.rules)
        except CttError as error:
            raise error.within(file, source) from None
        self.name = self.rules.name
        self.shapes = Shapes(self.logic)

    def __reduce__(self) -> tuple[object, ...]:
        """Another process gets the text, and loads it once."""
        return from_source, (self.source, self.file)


@lru_cache(maxsize=8)
def from_source(source: str, file: str) -> Policy:
    return Policy(source, file)


def bundled() -> dict[str, Path]:
    return {path.stem: path for path in sorted(FOLDER.glob("*.ctt"))}


def locate(name: str | Path) -> Path:
    """A bundled name wins over a file of that name, which `./NAME` still reaches."""
    path = next((path for known, path in bundled().items() if known.lower() == str(name).lower()), Path(name))
    if not path.exists():
        raise CttError(f"`{name}` is neither a bundled policy nor a file", help=suggest(str(name), bundled()))
    return path


def load_policy(name: str | Path = DEFAULT) -> Policy:
    """Loads a bundled policy by its name, or a rule file by its path."""
    path = locate(name)
    try:
        return from_source(decode(read_bytes(path)), str(path))
    except CttError as error:
        raise error.within(str(path)) from None
