"""Says which values of a model's variables make a possible case, and finds a small, realistic one."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import date
from itertools import combinations, pairwise
from typing import Any

from grammar.facts import LISTS, Case, Open, Type, Value
from grammar.ranges import LIMITS
from grammar.rules.syntax import Input
from solver.encode.terms import (
    Term,
    Variable,
    add,
    and_,
    eq,
    implies,
    ite,
    le,
    lt,
    not_,
    or_,
    substitute,
    total,
    variables,
)
from solver.encode.world import ID, Slot, World
from solver.prove.judge import decoded
from solver.prove.premises import Fact, constant, fact_of
from solver.prove.prover import Premise, Prover

Records = dict[str, list[dict[str, Any]]]
PREFIXES = {
    "invoice": "INV",
    "backup": "CB",
    "deliveries": "BOL",
    "promotions": "PC",
    "amendments": "PA",
    "notices": "PN",
    "log": "CR",
}
ITEMS = ("44121", "51307", "62014", "38560")
_PROMOTIONS = ("PC-1001", "PC-1002", "PC-1003", "PC-1999")
_REFERENCES = ("EXA-C101", "EXA-C102")
MENUS: dict[str, tuple[str, ...]] = {
    "case": ("EXAMPLE-1",), "customer": ("Example Stores",), "order": ("PO-1001",), "repeats": ("EXAMPLE-0",),
    "item": ITEMS,
    "invoice": ("INV-1001", "INV-1002"), "promotion": _PROMOTIONS, "off_promotion": _PROMOTIONS,
    "amendment": ("PA-1001", "PA-1999"), "kind": ("EMAIL", "LETTER", "FAX"), "reference": _REFERENCES,
}  # fmt: skip
"""The texts that an example may use, by field."""
USUAL = {
    Type.MONEY: (100, 5_000_000),
    Type.COUNT: (0, 900),
    Type.DAYS: (7, 180),
    Type.DATE: (date(2023, 1, 1).toordinal(), date(2026, 12, 31).toordinal()),
}
TYPICAL = {
    "price": (1000, 6000),
    "paid": (1000, 6000),
    "rate": (50, 900),
    "off_rate": (0, 900),
    "cases": (12, 900),
    "amount": (10_000, 5_000_000),
}
_YEAR = (date(2025, 10, 1).toordinal(), date(2026, 9, 30).toordinal())
ORDERS = [
    ("invoice", "order_date", "invoice", "dated"),
    ("invoice", "dated", "deduction", "taken"),
    ("backup", "written", "backup", "received"),
]
KEYS = {
    "promotions": ("id",),
    "lines": ("item",),
    "deliveries": ("invoice",),
    "amendments": ("signed",),
    "notices": ("item", "effective"),
}
"""In an ordinary file, no two records of a list agree on these."""


def id_of(kind: str, position: int) -> str:
    return f"{PREFIXES.get(kind, kind)}-{1001 + position}"


def named(terms: Sequence[Term]) -> list[Term]:
    """Ids are only ever compared, so distinct constants can stand for any distinct ids."""
    return substitute(
        terms, lambda v: id_of(*v.origin[1:3]) if v.origin.role == "value" and v.origin.field == "id" else v
    )


class Cases:
    """The cases that a padded world allows."""

    def __init__(self, world: World, inputs: Mapping[str, Input]) -> None:
        self.world, self.inputs = world, inputs

    def domain(self, variable: Variable) -> Premise | None:
        """What is true of any value that a file can give."""
        fact = fact_of(variable)
        column = self.world.schema[fact.kind].get(fact.field, ID) if fact and variable.origin.role == "value" else ID
        if fact and fact.kind == "terms" and (choices := self.inputs[fact.field].choices):
            return Premise(or_(*(eq(variable, choice) for choice in choices)))
        return Premise(_between(variable, *LIMITS[column.type])) if column.type in LIMITS else None

    def possible(self) -> Term:
        """An invoice with a line, and dates in an order that the reader accepts."""
        slots = self.world.slots
        pairs = [(slots[a][0], x, slots[b][0], y) for a, x, b, y in ORDERS]
        pairs += [(slot, "start", slot, "end") for slot in (*slots["promotions"], *slots["amendments"])]
        return and_(
            slots["lines"][0].present,
            *(_ordered(*pair) for pair in pairs),
            *(self._delivered(slot) for slot in slots["deliveries"]),
        )

    def _delivered(self, slot: Slot) -> Term:
        invoice, backup, header = (self.world.slots[kind][0] for kind in ("invoice", "backup", "deduction"))
        steps = [
            (invoice, "order_date", slot, "shipped"),
            (slot, "shipped", slot, "delivered"),
            (slot, "delivered", backup, "written"),
        ]
        arrived = or_(backup.read("written")[1], _ordered(slot, "delivered", backup, "received"))
        return implies(
            eq(slot.read("invoice")[0], header.read("invoice")[0]), and_(arrived, *(_ordered(*step) for step in steps))
        )

    def ordinary(self, kinds: Collection[str] = KEYS) -> Term:
        clashes = (
            and_(
                a.present,
                b.present,
                *(and_(a.read(key)[1], b.read(key)[1], eq(a.read(key)[0], b.read(key)[0])) for key in keys),
            )
            for kind, keys in KEYS.items()
            if kind in kinds
            for a, b in combinations(self.world.slots[kind], 2)
        )
        return not_(or_(*clashes))

    def _writable(self) -> Iterator[Term]:
        """What the writer of case files can put into words that read back the same."""
        slots = self.world.slots
        header, backup = slots["deduction"][0], slots["backup"][0]
        yield eq(header.read("invoice")[0], id_of("invoice", 0))
        for kind, group in slots.items():
            yield from (implies(later.present, earlier.present) for earlier, later in pairwise(group))
            for slot in group if kind != "terms" else ():
                for field in filter(MENUS.__contains__, self.world.schema[kind]):
                    menu = ("EXA-D100",) if (kind, field) == ("deduction", "reference") else MENUS[field]
                    yield or_(*(eq(slot.read(field)[0], text) for text in menu))
        for slot in slots["lines"]:
            yield eq(slot.read("off_rate")[1], slot.read("off_promotion")[1])
        for slot in slots["amendments"]:
            yield or_(*(slot.read(field)[1] for field in ("rate", "start", "end")))
            for promotion in slots["promotions"]:
                yield from (
                    not_(eq(slot.read(new)[0], promotion.read(old)[0]))
                    for new in ("start", "end")
                    for old in ("start", "end")
                )
                yield lt(slot.read("start")[0], promotion.read("end")[0])
        for slot in slots["notices"]:
            yield _ordered(slot, "announced", slot, "effective")
        for slot in slots["citations"]:
            dated, kind_given = slot.read("dated")[1], slot.read("kind")[1]
            yield and_(slot.read("cited")[0], eq(dated, kind_given), eq(dated, not_(slot.read("reference")[1])))
        yield from (
            _ordered(backup, early, backup, late) for early in ("found", "phoned") for late in ("written", "received")
        )

    def _within(self, tier: int) -> Iterator[Term]:
        """From the most lifelike values at tier 0 to merely printable ones at tier 2."""
        for kind, group in self.world.slots.items():
            for slot in group:
                for field, column in self.world.schema[kind].items():
                    if column.type in USUAL:
                        typical = TYPICAL.get(field, _YEAR if column.type is Type.DATE else USUAL[column.type])
                        loose = USUAL[Type.DATE] if column.type is Type.DATE else (0, 10**9)
                        yield _between(slot.read(field)[0], *(typical, USUAL[column.type], loose)[tier])
        header, backup = self.world.slots["deduction"][0], self.world.slots["backup"][0]
        if tier < 2:
            yield from (header.read("agrees")[0], self.ordinary(), lt(0, backup.read("cases")[0]))
        if tier == 0:
            yield eq(self.world.slots["lines"][0].read("item")[0], backup.read("item")[0])
            yield le(backup.read("cases")[0], self.world.slots["lines"][0].read("cases")[0])
            yield not_(backup.read("amendment")[1])
            invoice = self.world.slots["invoice"][0]
            days = [invoice.read("order_date"), invoice.read("dated"), header.read("taken"), backup.read("received")]
            yield from (le(add(early, 3), late) for (early, _), (late, _) in pairwise(days))
            for slot in self.world.slots["deliveries"]:
                yield and_(eq(slot.read("shipped")[0], days[1][0]), eq(slot.read("delivered")[0], add(days[1][0], 2)))

    def examples(self, query: Term, preferred: Term, shown: Sequence[Term]) -> Iterator[Records]:
        """Cases that satisfy `query`, the most lifelike first, each with as few records as can be.

        Each gives the facts that `query` and `shown` depend on.
        """
        prover = Prover(self.domain)
        size = total(ite(slot.present, 1, 0) for kind in LISTS for slot in self.world.slots[kind])
        used = {(v.origin.kind, v.origin.field) for v in variables([query, *shown])}
        for tier in range(3):
            premises = named(
                [query, self.possible(), *self._writable(), *self._within(tier), preferred if tier == 0 else True]
            )
            if (least := prover.least(size, 0, *premises)) is not None:
                yield from self._records(prover, [*premises, eq(size, least)], used)

    def _records(self, prover: Prover, premises: list[Term], used: set[tuple[str, str]]) -> Iterator[Records]:
        slots = [slot for group in self.world.slots.values() for slot in group]
        wanted = [
            term
            for slot in slots
            for term in (slot.present, *(t for f in self.world.schema[slot.kind] for t in slot.read(f)))
        ]
        values = iter(prover.check(*premises, want=wanted).values)
        records: Records = {kind: [] for kind in self.world.slots}
        for slot in slots:
            present = next(values, None)
            record: dict[str, Any] = {"id": id_of(*slot.place)}
            if present is None:
                return
            for field, column in self.world.schema[slot.kind].items():
                value, has = next(values), next(values)
                idle = (slot.kind, field) not in used
                if not (
                    idle and (slot.kind == "terms" or slot.kind == "backup" and field in ("promotion", "rate", "paid"))
                ):
                    record[field] = (
                        decoded(value, column.type)
                        if has and not (idle and column.optional and slot.kind in ("backup", "notices"))
                        else None
                    )
            records[slot.kind] += [record] * present
        yield records


def at(case: Case, terms: Sequence[Term]) -> list[Term]:
    """`terms`, with the facts of `case` in place of their variables."""

    def fact(variable: Variable) -> Term:
        role, kind, position, field = variable.origin
        if role not in ("value", "has", "present"):
            return variable
        there = position < len(case.of_kind(kind))
        value: Value | Open | None = Fact(kind, position, field).value(case) if there and role != "present" else None
        if role != "value":
            return there if role == "present" else value is not None
        return variable if value is None or isinstance(value, Open) else constant(value)

    return substitute(terms, fact)


def _between(term: Term, low: int, high: int) -> Term:
    return and_(le(low, term), le(term, high))


def _ordered(first: Slot, early: str, second: Slot, late: str) -> Term:
    (a, has_a), (b, has_b) = first.read(early), second.read(late)
    return implies(and_(first.present, second.present, has_a, has_b), le(a, b))
