"""Tells a copy of a case from a repeat or a namesake, and says which of them a stored event is for."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import date
from hashlib import sha256
from pathlib import Path

from ctt.intake.inputs import Located, heading_of
from ctt.ledger.store import Event, Store
from grammar.diagnostic import CttError
from grammar.display import listed
from grammar.facts import Case, Open, SetAside
from grammar.keys import plain_id, plain_name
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


def with_repeats(cases: list[Located], read: Callable[[Located], Case]) -> Iterator[Located]:
    """Marks each case that has the customer, invoice, type and item of an earlier one."""

    def known(at: int) -> Case | None:
        with suppress(CttError):
            return read(cases[at])
        return None

    on_an_invoice: dict[str, list[int]] = {}
    for at, located in enumerate(cases) if len(cases) > 1 else ():
        invoice = located.invoice or (case := known(at)) and case.deduction.invoice
        if invoice and isinstance(invoice, str):
            on_an_invoice.setdefault(plain_id(invoice), []).append(at)
    for group in (group for group in on_an_invoice.values() if len(group) > 1):
        claims = sorted((_claim_of(case), at) for at in group if (case := known(at)))
        first: dict[tuple[str, ...], str] = {}
        for (_, number, key), at in claims:
            # A part that was not read is '', and may be the same as any.
            alike = (
                earlier
                for other, earlier in first.items()
                if all("" in pair or len({*pair}) == 1 for pair in zip(key, other, strict=True))
            )
            cases[at] = cases[at]._replace(repeats=first.get(key) or next(alike, ""))
            first.setdefault(key, number)
    return iter(cases)


def _claim_of(case: Case) -> tuple[date, str, tuple[str, ...]]:
    header = case.deduction
    parts = ((plain_name, header.customer), (plain_id, header.type), (plain_id, case.backup.item))
    key = tuple(plain(text) if isinstance(text, str) else "" for plain, text in parts)
    return header.taken if isinstance(header.taken, date) else date.min, case.id, key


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
    return not other.exists() or other.suffix.lower() == ".txt" and heading_of(str(other))[0] != event.case_id
