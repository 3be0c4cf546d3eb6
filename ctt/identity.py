"""Tells a copy of a case from another case with the same number, and says which of them a stored event is for."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from ctt.inputs import Located, number_in
from ctt.store import Event, Store
from grammar.diagnostic import CttError
from grammar.display import listed
from grammar.facts import Case, Open, SetAside
from grammar.text import read_bytes


def distinct(cases: Sequence[Located], read: Callable[[Located], Case]) -> Iterator[Located]:
    """Leaves out each copy, which its original names. Different cases with one number are each flagged."""
    numbered: dict[str, list[int]] = {}
    for at, located in enumerate(cases):
        if located.case:
            numbered.setdefault(located.case.upper(), []).append(at)
    changed: dict[int, Located | None] = {}
    for group in (group for group in numbered.values() if len(group) > 1):
        alike: dict[object, list[int]] = {}
        for at in sorted(group, key=lambda at: len(cases[at].file)):
            alike.setdefault(_substance(cases[at], read), []).append(at)
        files = [*dict.fromkeys(Path(cases[first].file).name for first, *_ in alike.values())]
        shared = f"{len(alike)} different cases have this number, in {listed(files[:5])}."
        for first, *copies in alike.values():
            original = cases[first]
            why = f"it is a copy of {original.case} in {Path(original.file).name}"
            notes = tuple(SetAside(cases[at].file, why) for at in copies)
            changed[first] = original._replace(set_aside=original.set_aside + notes, shared=shared * (len(alike) > 1))
            changed |= dict.fromkeys(copies)
    return filter(None, (changed.get(at, located) for at, located in enumerate(cases)))


def _substance(located: Located, read: Callable[[Located], Case]) -> object:
    """Equal for two cases with the same facts and wording, however each was saved."""
    try:
        case = read(located)
    except CttError:
        return located.file, located.mark
    facts = [
        (
            record.id,
            (record.prose or "").split(),
            [v.choices if isinstance(v, Open) else v for v in record.facts().values()],
        )
        for _, _, record in case.records()
    ]
    return repr((facts, [gap.lists for gap in case.unread]))


def mark_of(file: str) -> str:
    with suppress(CttError):
        return sha256(read_bytes(file)).hexdigest()
    return ""


def is_for(store: Store, file: str, mark: str, one_of_several: bool, event: Event) -> bool:
    """Whether an event with the case's number is its own. `one_of_several` says that its file has the number twice.

    It is if it was made on the same text, on the same file, or on a file that no longer holds the number.
    """
    if not event.file or event.mark == mark:
        return True
    if one_of_several:
        return False
    if event.file == store.name_of(file):
        return True
    other = store.path.resolve().parent / event.file
    return not other.exists() or other.suffix.lower() == ".txt" and number_in(str(other)) != event.case_id
