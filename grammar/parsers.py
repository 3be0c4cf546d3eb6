"""Builds the LALR parsers from the `.lark` files beside this module."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from lark import Lark

FOLDER = Path(__file__).parent


def build(name: str, **options: Any) -> Lark:
    """The parser for one grammar file. Its tables are cached beside the bytecode, which is trusted as much."""
    path = FOLDER / name
    cache = path.parent / "__pycache__"
    with suppress(OSError):
        cache.mkdir(exist_ok=True)
    tables = str(cache / f"{path.name}.tables")
    return Lark.open(str(path), parser="lalr", lexer="basic", cache=tables, import_paths=[str(FOLDER)], **options)
