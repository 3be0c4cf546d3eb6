"""The facts of one deduction. A value that the text does not settle is `Open`, never a default."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from enum import StrEnum
from functools import partial
from typing import Annotated, Any, ClassVar, NamedTuple, Self, TypeVar, cast, dataclass_transform, get_args

import pydantic
from pydantic import InstanceOf

Value = bool | int | date | str


class Type(StrEnum):
    """What a value measures. Money is whole cents, and `SCALES` says how the other fractions are held."""

    MONEY = "money"
    DATE = "date"
    DAYS = "days"
    COUNT = "count"
    TRUTH = "truth"
    TEXT = "text"
    RATE = "rate"
    PERCENT = "percent"
    QUANTITY = "quantity"
    TIME = "time"
    """A day's number times 1,440, plus the minutes since midnight."""
    CLOCK = "clock"
    MINUTES = "minutes"
    MONTH = "month"
    """Twelve times the year, plus the months since January."""
    EXACT = "unrounded money"
    RATIO = "ratio"


CASE_FILE_TYPES = (Type.MONEY, Type.DATE, Type.DAYS, Type.COUNT, Type.TRUTH, Type.TEXT)
FIELD_TYPES = tuple(type for type in Type if type not in (Type.EXACT, Type.RATIO))
SCALES = {Type.RATE: 10**4, Type.EXACT: 10**4, Type.PERCENT: 10**6, Type.QUANTITY: 10**6, Type.RATIO: 10**6}
"""How many of the whole numbers that hold a value make one cent, or make 1."""
DAY = 24 * 60


@dataclass(frozen=True, slots=True)
class Open:
    """A value that was not read, with whatever is known of it."""

    why: str
    choices: tuple[Value | None, ...] = ()
    """If not empty, the value is one of these. None stands for absent."""
    low: int | date | None = None
    high: int | date | None = None
    stated: bool = False
    """An optional value that is certainly there."""
    later: Callable[[], "Value | Open | None"] | None = None
    """Reads the value, where a batch has put that off until a rule asks for it."""

    def allows(self, value: Any) -> bool:
        if self.choices or value is None:
            return value in self.choices if self.choices else not self.stated
        return (self.low is None or self.low <= value) and (self.high is None or value <= self.high)


def put_off(read: Callable[[], dict[str, Any]], *names: str) -> dict[str, Open]:
    """Stands in for the facts that `read` gives. It runs once, when the first of them is asked for."""
    found: dict[str, Any] = {}

    def later(name: str) -> Any:
        if not found:
            found.update(read())
        return found[name]

    return {name: Open("it is not read yet", later=partial(later, name)) for name in names}


Choice = TypeVar("Choice")


def one_of(why: str, *choices: Choice | Open) -> Choice | Open:
    """The value if all `choices` agree, and otherwise an `Open` between them."""
    if len(choices) == 1 and not isinstance(choices[0], Open):
        return choices[0]
    distinct: dict[Any, None] = {}
    for choice in choices:
        if isinstance(choice, Open) and not choice.choices:
            return Open(choice.why)
        distinct.update(dict.fromkeys(choice.choices if isinstance(choice, Open) else [choice]))
    if len(distinct) == 1:
        only: Choice = next(iter(distinct))
        return only
    # Sorted, so that a question reads the same in every run.
    return Open(why, tuple(sorted(distinct, key=lambda choice: (choice is None, str(type(choice)), choice))))


class Source(NamedTuple):
    """Where a fact was read: a line of a case file, or a row of a sheet."""

    line: int
    text: str
    sheet: str = ""


Money = Annotated[int | InstanceOf[Open], Type.MONEY]
Date = Annotated[date | InstanceOf[Open], Type.DATE]
Count = Annotated[int | InstanceOf[Open], Type.COUNT]
Truth = Annotated[bool | InstanceOf[Open], Type.TRUTH]
Text = Annotated[str | InstanceOf[Open], Type.TEXT]
MaybeMoney = Annotated[int | InstanceOf[Open] | None, Type.MONEY]
MaybeDate = Annotated[date | InstanceOf[Open] | None, Type.DATE]
MaybeText = Annotated[str | InstanceOf[Open] | None, Type.TEXT]
Class = TypeVar("Class")


@dataclass_transform(frozen_default=True)
def frozen(cls: type[Class]) -> type[Class]:
    """Pydantic checks the fields. They are held in slots, which a batch reads three times as fast as a model's."""
    config = pydantic.ConfigDict(strict=True, extra="forbid", defer_build=True)
    checked: Any = pydantic.dataclasses.dataclass(cls, frozen=True, slots=True, config=config)
    return cast(type[Class], checked)


@frozen
class Record:
    """One record on the file. Its facts are the fields that carry a `Type`, and the words for it."""

    noun: ClassVar[str]
    id: str
    source: InstanceOf[Source]
    sources: InstanceOf[dict[str, Source]]
    """The facts that stand elsewhere than at `source`."""
    prose: str | None
    """The free text that some of its facts were read from."""

    def source_of(self, field: str) -> Source:
        return self.sources.get(field, self.source)

    def fact(self, field: str) -> Any:
        return getattr(self, field)

    def facts(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _FACTS[type(self)]}

    def with_fact(self, field: str, value: Any) -> Self:
        return replace(self, **{field: value})


@frozen
class Deduction(Record):
    noun = "case header"
    case: Annotated[Text, "case number"]
    customer: Annotated[Text, "customer"]
    reference: Annotated[Text, "customer's reference"]
    type: Annotated[Text, "deduction type"]
    invoice: Annotated[Text, "invoice deducted from"]
    amount: Annotated[Money, "amount deducted"]
    taken: Annotated[Date, "date the deduction was taken"]
    analyst: Annotated[MaybeText, "analyst"]
    agrees: Annotated[Truth, "its invoice and reference agree with the other records"]
    repaid: Annotated[Money, "amount repaid since"]
    repeats: Annotated[MaybeText, "earlier deduction that this one may repeat"]


@frozen
class Terms(Record):
    noun = "customer's terms"
    inputs: dict[str, Value | InstanceOf[Open]]
    """Its facts are the values that a rule file declares."""

    def fact(self, field: str) -> Any:
        return self.id if field == "id" else self.inputs[field]

    def facts(self) -> dict[str, Any]:
        return self.inputs

    def with_fact(self, field: str, value: Any) -> Self:
        return replace(self, inputs=self.inputs | {field: value})


@frozen
class Invoice(Record):
    noun = "invoice"
    dated: Annotated[Date, "invoice date"]
    order: Annotated[Text, "purchase order"]
    order_date: Annotated[Date, "purchase order date"]


@frozen
class Line(Record):
    noun = "invoice line"
    name: str
    item: Annotated[Text, "item"]
    cases: Annotated[Count, "cases invoiced"]
    price: Annotated[Money, "invoiced price per case"]
    off_rate: Annotated[MaybeMoney, "off-invoice allowance per case"]
    off_promotion: Annotated[MaybeText, "promotion credited off invoice"]


@frozen
class Delivery(Record):
    noun = "proof of delivery"
    invoice: Annotated[Text, "invoice delivered"]
    shipped: Annotated[Date, "ship date"]
    delivered: Annotated[Date, "delivery date"]
    cases: Annotated[Count, "cases on the delivery"]
    short: Annotated[Count, "cases of the claimed item that the receiver noted short when signing"]


@frozen
class Promotion(Record):
    noun = "promotion confirmation"
    items: tuple[str, ...]
    confirmed: Annotated[Date, "confirmation date"]
    covers_item: Annotated[Truth, "the promotion covers the claimed item"]
    start: Annotated[Date, "first day of the shipment window"]
    end: Annotated[Date, "last day of the shipment window"]
    rate: Annotated[Money, "allowance per case"]


@frozen
class Amendment(Record):
    noun = "amendment"
    promotion: Annotated[Text, "promotion amended"]
    signed: Annotated[MaybeDate, "date by which both parties had signed"]
    rate: Annotated[MaybeMoney, "new allowance per case"]
    start: Annotated[MaybeDate, "new first day of the window"]
    end: Annotated[MaybeDate, "new last day of the window"]


@frozen
class Notice(Record):
    noun = "price notice"
    item: Annotated[Text, "item"]
    price: Annotated[Money, "list price per case"]
    effective: Annotated[Date, "effective date"]
    withdrawn: Annotated[Truth, "it was withdrawn before it took effect"]
    announced: Annotated[MaybeDate, "announcement date"]


@frozen
class Entry(Record):
    noun = "log entry"
    dated: Annotated[Date, "date of the correspondence"]
    kind: Annotated[Text, "kind of correspondence"]
    reference: Annotated[MaybeText, "reference number"]


@frozen
class Backup(Record):
    noun = "customer's backup"
    received: Annotated[Date, "date the backup was received"]
    item: Annotated[Text, "item claimed"]
    cases: Annotated[Count, "cases claimed"]
    promotion: Annotated[Text, "promotion claimed"]
    rate: Annotated[Money, "allowance claimed per case"]
    paid: Annotated[Money, "price paid per case"]
    amendment: Annotated[MaybeText, "amendment relied on"]
    written: Annotated[MaybeDate, "date of the first written damage report before this claim"]
    phoned: Annotated[MaybeDate, "date the damage was reported by word of mouth"]
    found: Annotated[MaybeDate, "date the damage was found"]


@frozen
class Citation(Record):
    noun = "citation in the backup"
    cited: Annotated[Truth, "the backup cites this as correspondence"]
    reference: Annotated[MaybeText, "reference cited"]
    kind: Annotated[MaybeText, "kind of correspondence cited"]
    dated: Annotated[MaybeDate, "date of the correspondence cited"]


@frozen
class Unread:
    """Text that was not read, or is missing. Any number of records may stand behind it in `lists`."""

    id: str
    source: InstanceOf[Source]
    lists: tuple[str, ...]
    why: str


SINGLES: dict[str, type[Record]] = {"deduction": Deduction, "terms": Terms, "invoice": Invoice, "backup": Backup}
LISTS: dict[str, type[Record]] = {
    "lines": Line,
    "deliveries": Delivery,
    "promotions": Promotion,
    "amendments": Amendment,
    "notices": Notice,
    "log": Entry,
    "citations": Citation,
}
RECORDS = SINGLES | LISTS
PART_OF = {"lines": "invoice", "citations": "backup"}
"""To cite one of these is to cite the record that holds it."""
UNCITABLE = ("deduction", "terms")


class Column(NamedTuple):
    """What the rule language knows of one fact."""

    type: Type
    optional: bool
    words: str


def _columns(record: type[Record]) -> dict[str, Column]:
    facts = {name: get_args(hint) for name, hint in record.__annotations__.items()}
    return {
        name: Column(hint[1], type(None) in get_args(hint[0]), hint[2])
        for name, hint in facts.items()
        if len(hint) == 3
    }


Schema = dict[str, dict[str, Column]]
SCHEMA: Schema = {kind: _columns(record) for kind, record in RECORDS.items()}
_FACTS = {record: SCHEMA[kind] for kind, record in RECORDS.items()}


@frozen
class Answer:
    """What a person said one fact is, and the text that they were looking at."""

    fact: str
    value: str
    quote: str
    who: str
    when: str
    why: str = ""
    model: str = ""
    """The language model that suggested it, if one did."""
    about: str = ""
    """What else it rests on, as `grammar.answers.about` gave it then."""


class SetAside(NamedTuple):
    """A part of the input that was not used, and why."""

    what: str
    why: str

    @classmethod
    def rows(cls, sheet: str, lines: Sequence[int], why: str) -> Self:
        more = f" and {len(lines) - 5:,} more" * (len(lines) > 5)
        return cls(f"{sheet}, row{'s' * (len(lines) > 1)} {', '.join(map(str, lines[:5]))}{more}", why)


@frozen
class Case:
    file: str
    id: str
    deduction: Deduction
    terms: Terms
    invoice: Invoice
    backup: Backup
    lines: tuple[Line, ...]
    deliveries: tuple[Delivery, ...]
    promotions: tuple[Promotion, ...]
    amendments: tuple[Amendment, ...]
    notices: tuple[Notice, ...]
    log: tuple[Entry, ...]
    citations: tuple[Citation, ...]
    digest: str = ""
    """The SHA-256 of what it was read from."""
    unread: tuple[Unread, ...] = ()
    panel: tuple[InstanceOf[Source], ...] = ()
    """The desk system's match panel: compared with the facts, never used as one."""
    picks: dict[str, str] = field(default_factory=dict)
    """For each tie that a person settled, the record that they chose."""
    answers: tuple[Answer, ...] = ()
    stale: tuple[Answer, ...] = ()
    mark: str = ""
    """Tells it from another case with its number: a digest of its file, or of its row in the table of deductions."""
    one_of_several: bool = False
    """Its own file gives its number to another deduction too."""
    currencies: frozenset[str] = frozenset()
    """The codes and signs that its amounts are marked with."""
    set_aside: tuple[InstanceOf[SetAside], ...] = ()
    flags: tuple[tuple[str, str], ...] = ()
    """The oddities that reading met, each as a code and a message."""

    def of_kind(self, kind: str) -> tuple[Record, ...]:
        found = getattr(self, kind)
        return found if kind in LISTS else (found,)

    def records(self) -> list[tuple[str, int, Record]]:
        singles = [(kind, 0, getattr(self, kind)) for kind in SINGLES]
        return singles + [(kind, at, record) for kind in LISTS for at, record in enumerate(getattr(self, kind))]

    def with_fact(self, kind: str, index: int, field: str, value: Value | Open | None) -> Self:
        records = list(self.of_kind(kind))
        records[index] = records[index].with_fact(field, value)
        changes: dict[str, Any] = {kind: tuple(records) if kind in LISTS else records[0]}
        return replace(self, **changes)
