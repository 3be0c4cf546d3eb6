"""A rule file as a tree of frozen values."""

from dataclasses import dataclass, field
from functools import cached_property

from grammar.diagnostic import Span
from grammar.facts import FIELD_TYPES, Column, Type, Value

DENY_FULL, DENY_PARTIAL = "DENY-FULL", "DENY-PARTIAL"
HOLD, VALID = "HOLD-EVIDENCE-MISSING", "VALID-NO-LETTER"
DENIALS = (DENY_FULL, DENY_PARTIAL)
DECISIONS = (*DENIALS, HOLD, VALID)
ASK, ALLOW, BY_LINE = "ASK", "ALLOW", "BY-LINE"
"""What a row does, where that is not yet a decision."""
DEDUCTIONS, EARLIER, LATER = "deductions", "earlier", "later"
TURN = "turn"
"""A deduction's place in the order of `taken`, and then of `case`."""
WEEKDAYS = ("MONDAY", "TUESDAY", "WEDNESDAY", "THURSDAY", "FRIDAY", "SATURDAY", "SUNDAY")
NO_LETTER = "NO-LETTER"
NONE = "none"
SELECTORS = ("the", "each", "latest", "earliest")
QUANTIFIERS = (*SELECTORS, "some", "every", "sum")


@dataclass(frozen=True, slots=True, eq=False)
class Expr:
    """One node of an expression.

    `value` is a literal's value, a name, a field, or a quantifier's variable. A quantifier ranges over the list
    `over`; its arguments are its filter and then its key or body.
    """

    op: str
    args: tuple["Expr", ...]
    span: Span
    value: Value = ""
    over: str = ""


@dataclass(frozen=True, slots=True, eq=False)
class Sentence:
    parts: tuple[str | Expr, ...]
    span: Span
    optional: bool = False
    only_if: Expr | None = None


@dataclass(frozen=True, slots=True)
class Heading:
    """A clause, which a letter may cite, or a step of the procedure, which it may not."""

    id: str
    title: str
    wording: str
    citable: bool
    span: Span


@dataclass(frozen=True, slots=True)
class Input:
    name: str
    type: Type
    label: str
    unit: str
    """If not empty, the only words that may follow the value."""
    choices: tuple[str, ...]
    span: Span


@dataclass(frozen=True, slots=True)
class Named:
    """A definition, reading, route or flag."""

    name: str
    span: Span
    value: Expr | None = None
    only_if: Expr | None = None
    saying: tuple[Sentence, ...] = ()
    heading: str = ""


@dataclass(frozen=True, slots=True, eq=False)
class Row:
    """One step of the cascade. A row that asks has the decision `ASK`, and its question as `saying`."""

    when: Expr
    decision: str
    span: Span
    clause: str = NONE
    reason: str = NONE
    amount: Expr | None = None
    citing: tuple[Expr, ...] = ()
    support: tuple[Expr, ...] = ()
    """Records that the proof needs too, although a letter may leave them out."""
    about: tuple[Expr, ...] = ()
    saying: tuple[Sentence, ...] = ()
    failing: tuple[Sentence, ...] = ()
    heading: str = ""
    balance: Expr | None = None
    """What a row that allows draws on. With none, its `amount` is the most that it allows."""
    alone: bool = False
    """It rests on the terms alone, and needs no record."""


@dataclass(frozen=True, eq=False)
class Field:
    """One column of a declared table."""

    name: str
    kind: str
    """As it is declared: a type, `id`, `customer`, `one of` or the name of a table."""
    optional: bool
    words: str
    choices: tuple[str, ...]
    span: Span

    @cached_property
    def type(self) -> Type:
        return Type(self.kind) if self.kind in FIELD_TYPES else Type.TEXT


@dataclass(frozen=True, eq=False)
class Table:
    """A kind of record that the rule file declares."""

    name: str
    noun: str
    fields: dict[str, Field]
    part_of: str
    """The field that names the record which holds this one, and which a letter cites in its place."""
    span: Span

    @cached_property
    def positions(self) -> dict[str, int]:
        return {name: at for at, name in enumerate([*self.fields, TURN])}

    def first(self, kind: str) -> str:
        """The name of its first field of this kind, if it has one."""
        return next((name for name, field in self.fields.items() if field.kind == kind), "")

    @cached_property
    def id(self) -> str:
        return self.first("id")

    @cached_property
    def columns(self) -> dict[str, Column]:
        own = {name: Column(field.type, field.optional, field.words) for name, field in self.fields.items()}
        return own | ({TURN: Column(Type.COUNT, False, "place in the order")} if self.name == DEDUCTIONS else {})


@dataclass(frozen=True, slots=True, eq=False)
class Balance:
    """There is one for each customer and each value of `keys`."""

    name: str
    keys: tuple[Expr, ...]
    earned: Expr
    span: Span
    heading: str = ""


@dataclass(frozen=True, slots=True)
class Lines:
    """The cascade that decides each line of a claim."""

    variable: str
    over: str
    number: Expr
    rows: list[Row]
    span: Span


@dataclass(frozen=True, slots=True)
class Ban:
    variable: str
    over: str
    where: Expr
    saying: tuple[Sentence, ...]
    span: Span


@dataclass(frozen=True, slots=True)
class Panel:
    label: str
    shows: tuple[Expr, ...]
    only_if: Expr | None


@dataclass(frozen=True, slots=True)
class Term:
    """What letters call a value."""

    value: Expr
    names: tuple[str, ...]
    clause: str


@dataclass(frozen=True, slots=True)
class Theorem:
    name: str
    form: str
    args: tuple[Expr, ...]
    span: Span
    only_if: Expr | None = None


@dataclass(eq=False)
class Rules:
    """A whole rule file. Only the parser adds to it."""

    name: str
    title: str
    wording: str
    desk: list[str] = field(default_factory=list)
    """The names of the company whose desk this is."""
    types: dict[str, tuple[str, ...]] = field(default_factory=dict)
    inputs: dict[str, Input] = field(default_factory=dict)
    given: list[Expr] = field(default_factory=list)
    headings: dict[str, Heading] = field(default_factory=dict)
    lets: dict[str, Named] = field(default_factory=dict)
    readings: dict[str, Named] = field(default_factory=dict)
    rows: list[Row] = field(default_factory=list)
    bans: list[Ban] = field(default_factory=list)
    flags: list[Named] = field(default_factory=list)
    routes: list[Named] = field(default_factory=list)
    deadline: Expr | None = None
    panels: list[Panel] = field(default_factory=list)
    budget: int = 0
    letter: tuple[Sentence, ...] = ()
    terms: list[Term] = field(default_factory=list)
    theorems: dict[str, Theorem] = field(default_factory=dict)
    waivers: dict[str, Named] = field(default_factory=dict)
    """For each built-in theorem that is waived, the reason as its `heading`."""
    outcomes: dict[str, Named] = field(default_factory=dict)
    """The rule file's own decisions, which have no letter."""
    unsayable: list[str] = field(default_factory=list)
    tables: dict[str, Table] = field(default_factory=dict)
    """Empty if its records are those of a case file."""
    balances: dict[str, Balance] = field(default_factory=dict)
    lines: Lines | None = None
    repaid: Expr | None = None
    scheduled: list[Expr] = field(default_factory=list)
    words: list[str] = field(default_factory=list)
    """The texts that its expressions compare with."""
    compared: list[list[Field | str]] = field(default_factory=list)
    """For each comparison, the declared fields and the words that may stand on its sides."""

    @property
    def all_rows(self) -> list[Row]:
        return self.rows + (self.lines.rows if self.lines else [])

    @cached_property
    def columns(self) -> dict[str, Column]:
        """The facts of a customer's terms."""
        return {name: Column(item.type, False, item.label) for name, item in self.inputs.items()}

    @property
    def clauses(self) -> list[str]:
        return [heading.id for heading in self.headings.values() if heading.citable]
