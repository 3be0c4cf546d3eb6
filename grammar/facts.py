"""The facts of one deduction. A value that the text does not settle is `Open`, never a default."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from typing import Annotated, Any, ClassVar, NamedTuple, TypeVar, get_args

from pydantic import BaseModel, ConfigDict, Field

Value = bool | int | date | str


class Type(StrEnum):
    """What a value measures. Money is whole cents."""

    MONEY = "money"
    DATE = "date"
    DAYS = "days"
    COUNT = "count"
    TRUTH = "truth"
    TEXT = "text"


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


Choice = TypeVar("Choice")


def one_of(why: str, *choices: Choice | Open) -> Choice | Open:
    """The value if all `choices` agree, and otherwise an `Open` between them."""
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


Money = Annotated[int | Open, Type.MONEY]
Date = Annotated[date | Open, Type.DATE]
Count = Annotated[int | Open, Type.COUNT]
Truth = Annotated[bool | Open, Type.TRUTH]
Text = Annotated[str | Open, Type.TEXT]
MaybeMoney = Annotated[int | Open | None, Type.MONEY]
MaybeDate = Annotated[date | Open | None, Type.DATE]
MaybeText = Annotated[str | Open | None, Type.TEXT]


def about(words: str) -> Any:
    return Field(description=words)


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, strict=True, arbitrary_types_allowed=True, defer_build=True)


class Record(Frozen):
    """One record on the file. Its facts are the fields that carry a `Type`."""

    noun: ClassVar[str]
    id: str
    source: Source
    sources: dict[str, Source] = Field(default_factory=dict)
    """The facts that stand elsewhere than at `source`."""
    prose: str | None = None
    """The free text that some of its facts were read from."""

    def source_of(self, field: str) -> Source:
        return self.sources.get(field, self.source)


class Deduction(Record):
    noun = "case header"
    case: Text = about("case number")
    customer: Text = about("customer")
    reference: Text = about("customer's reference")
    type: Text = about("deduction type")
    invoice: Text = about("invoice deducted from")
    amount: Money = about("amount deducted")
    taken: Date = about("date the deduction was taken")
    analyst: MaybeText = about("analyst")
    agrees: Truth = about("its invoice and reference agree with the other records")


class Terms(Record):
    """The values that a rule file declares as inputs, each under its own name."""

    model_config = ConfigDict(extra="allow")
    noun = "customer's terms"


class Invoice(Record):
    noun = "invoice"
    dated: Date = about("invoice date")
    order: Text = about("purchase order")
    order_date: Date = about("purchase order date")


class Line(Record):
    noun = "invoice line"
    name: str
    item: Text = about("item")
    cases: Count = about("cases invoiced")
    price: Money = about("invoiced price per case")
    off_rate: MaybeMoney = about("off-invoice allowance per case")
    off_promotion: MaybeText = about("promotion credited off invoice")


class Delivery(Record):
    noun = "proof of delivery"
    invoice: Text = about("invoice delivered")
    shipped: Date = about("ship date")
    delivered: Date = about("delivery date")
    cases: Count = about("cases on the delivery")
    short: Count = about("cases of the claimed item that the receiver noted short when signing")


class Promotion(Record):
    noun = "promotion confirmation"
    items: tuple[str, ...]
    confirmed: Date = about("confirmation date")
    covers_item: Truth = about("the promotion covers the claimed item")
    start: Date = about("first day of the shipment window")
    end: Date = about("last day of the shipment window")
    rate: Money = about("allowance per case")


class Amendment(Record):
    noun = "amendment"
    promotion: Text = about("promotion amended")
    signed: MaybeDate = about("date by which both parties had signed")
    rate: MaybeMoney = about("new allowance per case")
    start: MaybeDate = about("new first day of the window")
    end: MaybeDate = about("new last day of the window")


class Notice(Record):
    noun = "price notice"
    item: Text = about("item")
    price: Money = about("list price per case")
    effective: Date = about("effective date")
    withdrawn: Truth = about("it was withdrawn before it took effect")
    announced: MaybeDate = about("announcement date")


class Entry(Record):
    noun = "log entry"
    dated: Date = about("date of the correspondence")
    kind: Text = about("kind of correspondence")
    reference: MaybeText = about("reference number")


class Backup(Record):
    noun = "customer's backup"
    received: Date = about("date the backup was received")
    item: Text = about("item claimed")
    cases: Count = about("cases claimed")
    promotion: Text = about("promotion claimed")
    rate: Money = about("allowance claimed per case")
    paid: Money = about("price paid per case")
    amendment: MaybeText = about("amendment relied on")
    written: MaybeDate = about("date of the first written damage report before this claim")
    phoned: MaybeDate = about("date the damage was reported by word of mouth")
    found: MaybeDate = about("date the damage was found")


class Citation(Record):
    noun = "citation in the backup"
    cited: Truth = about("the backup cites this as correspondence")
    reference: MaybeText = about("reference cited")
    kind: MaybeText = about("kind of correspondence cited")
    dated: MaybeDate = about("date of the correspondence cited")


class Unread(Record):
    """Text that was not read, or is missing. Any number of records may stand behind it in `lists`."""

    noun = "unread text"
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


Schema = dict[str, dict[str, Column]]
SCHEMA: Schema = {
    kind: {
        name: Column(field.metadata[0], type(None) in get_args(field.annotation), field.description or name)
        for name, field in model.model_fields.items()
        if field.metadata
    }
    for kind, model in RECORDS.items()
}


class Answer(Frozen):
    """What a person said one fact is, and the text that they were looking at."""

    fact: str
    value: str
    quote: str
    who: str
    when: str
    why: str = ""
    model: str = ""
    """The language model that suggested it, if one did."""


class Case(Frozen):
    file: str
    id: str
    digest: str = ""
    """The SHA-256 of what it was read from."""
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
    unread: tuple[Unread, ...] = ()
    panel: tuple[Source, ...] = ()
    """The desk system's match panel: compared with the facts, never used as one."""
    picks: dict[str, str] = Field(default_factory=dict)
    """For each tie that a person settled, the record that they chose."""
    answers: tuple[Answer, ...] = ()
    stale: tuple[Answer, ...] = ()

    def of_kind(self, kind: str) -> tuple[Record, ...]:
        found = getattr(self, kind)
        return found if kind in LISTS else (found,)

    def records(self) -> Iterator[tuple[str, int, Record]]:
        return ((kind, index, record) for kind in RECORDS for index, record in enumerate(self.of_kind(kind)))

    def replacing(self, **changes: Any) -> "Case":
        return Case(**{name: getattr(self, name) for name in Case.model_fields} | changes)

    def with_fact(self, kind: str, index: int, field: str, value: Value | Open | None) -> "Case":
        records = list(self.of_kind(kind))
        records[index] = records[index].model_copy(update={field: value})
        return self.replacing(**{kind: tuple(records) if kind in LISTS else records[0]})
