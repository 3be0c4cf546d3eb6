"""Writes files whole or not at all."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from hashlib import sha256
from pathlib import Path
from secrets import token_hex
from shutil import copymode
from tempfile import TemporaryDirectory
from unicodedata import normalize

from ctt.intake.folders import table_files
from ctt.results.decision import Decision
from grammar.diagnostic import CttError
from grammar.keys import plain_name

_PAGE = re.compile(r"(.+?)(?:~[0-9a-f]{8})?-(?:customer|reviewer|wanted)\.html")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a scratch path beside `path`, which takes its place only if the block finishes."""
    scratch = path.with_name(f".{path.stem[:40]}-{token_hex(4)}{path.suffix}")
    try:
        yield scratch
        with suppress(OSError):
            copymode(path, scratch)
        scratch.replace(path)
    except OSError as error:
        raise CttError(f"cannot be written: {error.strerror or error}", file=str(path)) from None
    finally:
        with suppress(OSError):
            scratch.unlink()


def refuse_to_overwrite(out: Path, inputs: Iterable[str | Path | None]) -> None:
    """An existing file counts as an input if it is one, or if it is a table in a folder that is one."""
    for path in (Path(path) for path in inputs if path and Path(path).exists() and out.exists()):
        if out.samefile(path) or path.is_dir() and is_table_of(path, out):
            raise CttError("is one of the inputs, and would be overwritten", help="choose another name", file=str(out))
    if not out.parent.is_dir():
        raise CttError("its folder does not exist", file=str(out))


def is_table_of(folder: Path, file: Path) -> bool:
    return any(file.samefile(table) for table in table_files(folder))


@contextmanager
def replacing_all(folder: Path) -> Iterator[Path]:
    """Yields a scratch folder. If the block finishes, all its files take their places in `folder`, or none."""
    try:
        with TemporaryDirectory(prefix=".ctt-", dir=folder if folder.is_dir() else folder.parent) as scratch:
            new, old = Path(scratch, "new"), Path(scratch, "old")
            new.mkdir()
            old.mkdir()
            yield new
            if folder.is_dir():
                _exchange(new, folder, old)
            else:
                new.rename(folder)
    except OSError as error:
        raise CttError(f"cannot be written: {error.strerror or error}", file=str(folder)) from None


def _exchange(new: Path, folder: Path, old: Path) -> None:
    """Every old file leaves before a new one comes, so even a kill cannot leave a mix of the two."""
    names = sorted(file.name for file in new.iterdir())
    if any((folder / name).is_dir() for name in names):
        raise IsADirectoryError(0, "a folder there has the name of a table")
    moves = [(folder / name, old / name) for name in names if (folder / name).exists()]
    for source, _ in moves:
        copymode(source, new / source.name)
    moves += [(new / name, folder / name) for name in names]
    done = 0
    try:
        for source, target in moves:
            source.replace(target)
            done += 1
    except BaseException:
        for source, target in reversed(moves[:done]):
            target.replace(source)
        raise


def file_name(case: str) -> str:
    """Two case numbers never share one."""
    safe = re.sub(r"[^\w-]", "_", case)[:60]
    return safe if safe == case else f"{safe}+{_digest(case)}"


def _digest(text: str) -> str:
    return sha256(text.encode(errors="backslashreplace")).hexdigest()[:8]


class Packets:
    """Keeps a folder of pages in step with the decisions, so that no page outlives the decision behind it."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._earlier: dict[str, list[Path]] = {}
        for path in folder.iterdir() if folder.is_dir() else ():
            if page := _PAGE.fullmatch(normalize("NFC", path.name)):
                self._earlier.setdefault(page[1], []).append(path)

    def write(self, decision: Decision) -> None:
        name = file_name(decision.case)
        owner = f"{_digest(plain_name(decision.customer))} {_digest(str(Path(decision.path).resolve()))}"
        earlier = self._earlier.get(name, [])
        self._earlier[name] = others = [path for path in earlier if _is_anothers(path, owner)]
        for path in {*earlier} - {*others}:
            path.unlink(missing_ok=True)
        is_shared = others or any(code == "NUMBER-SHARED" for code, _ in decision.flags)
        name += f"~{_digest(decision.path + decision.mark)}" * bool(is_shared)
        for reader, page in (decision.pages or {}).items():
            self._folder.mkdir(parents=True, exist_ok=True)
            with replacing(self._folder / f"{name}-{reader}.html") as scratch:
                scratch.write_text(f"{page}\n<!-- for {owner} -->\n", encoding="utf-8", errors="replace")


def _is_anothers(page: Path, owner: str) -> bool:
    """It has the same case number, but is for another customer and from another file."""
    mark = re.search(rb"<!-- for (\w+ \w+) -->\s*$", page.read_bytes()[-80:])
    return bool(mark and set(mark[1].decode().split()).isdisjoint(owner.split()))
