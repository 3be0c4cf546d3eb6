"""Opens the facts that cannot all be true together."""

from collections.abc import Container, Iterator
from datetime import date

from grammar.facts import Case, Open

Fact = tuple[str, int, str]


def _in_order(case: Case) -> Iterator[tuple[Fact, Fact]]:
    """Pairs of dates of which the first cannot be the later."""
    ordered, received = ("invoice", 0, "order_date"), ("backup", 0, "received")
    yield ordered, ("invoice", 0, "dated")
    yield ("invoice", 0, "dated"), ("deduction", 0, "taken")
    yield ("backup", 0, "written"), received
    for at, delivery in enumerate(case.deliveries):
        if delivery.invoice == case.deduction.invoice:
            yield ordered, ("deliveries", at, "shipped")
            yield ("deliveries", at, "shipped"), ("deliveries", at, "delivered")
            yield ("deliveries", at, "delivered"), ("backup", 0, "written")
            if case.backup.written is None:
                yield ("deliveries", at, "delivered"), received
    for kind in ("promotions", "amendments"):
        for at in range(len(case.of_kind(kind))):
            yield (kind, at, "start"), (kind, at, "end")


def open_the_impossible(case: Case, answered: Container[str]) -> Case:
    doubts: dict[Fact, Open] = {}
    for pair in _in_order(case):
        early, late = (getattr(case.of_kind(kind)[at], field) for kind, at, field in pair)
        if type(early) is date and type(late) is date and early > late:
            names = [f"{case.of_kind(kind)[at].id}.{field}" for kind, at, field in pair]
            if not any(name in answered for name in names):
                doubts |= dict.fromkeys(
                    pair, Open(f"{names[0]} ({early}) cannot come after {names[1]} ({late})", stated=True)
                )
    for fact, doubt in doubts.items():
        case = case.with_fact(*fact, doubt)
    return case
