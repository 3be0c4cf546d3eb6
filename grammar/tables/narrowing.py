"""Finds where an unknown column, a header or a title narrows a row: to a customer, an item, a currency or a unit."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from grammar.currency import ALSO_WORDS, CODES, SIGNS, currency_of, marks_in
from grammar.facts import Type
from grammar.keys import LEGAL_FORMS, TRADES, plain_id, plain_name
from grammar.rules.syntax import Table
from grammar.tables.contents import day_of, days_in, ids_in
from grammar.tables.customers import Customers, Whose
from grammar.tables.headers import Block
from grammar.tables.staging import Row

_ROLES = {
    "currency": r".*(?:currency|währung|devise).*|curr?|ccy|crcy",
    "unit": r"(?:price|pricing|qty|quantity|sales|base|order|billing|rate)? ?(?:units?|uom|u ?m|basis|per)"
    r"|unit of measure(?:ment)?|(?:qty|quantity|rate|allowance) type|einheit|me",
    "customer": r"(?:for |applies to )?(?:customer|cust|account|acct|client|retailer|payer|sold ?to|bill ?to|banner"
    r"|chain|debitor|kunde)(?: party)?",
    "item": r"(?:vendor |our |short )?(?:items?|sku|material|product|article|upc|ean|gtin|artikel)"
    r"|(?:applies|limited|restricted) to|only|for",
    "sort": r"(?:doc|document|record|row|line|transaction|trans|billing|entry|movement) (?:type|kind|category)"
    r"|type|kind",
    "changes": r"(?:amends|replaces|supersedes|corrects|revises|amendment (?:of|to)|(?:replaced|superseded) by)",
    "case": r"case|claim|deduction|dispute",
    "end": r"(?:valid|effective|good) (?:to|until|till|thru|through)|end|ends|ended|to|until|thru|expir\w+",
    "start": r"(?:valid|effective|eff) from|effective|start|from",
    "undone": r"(?:is |date )?(?:void\w*|cancel\w*|delet\w+|reject\w+|revok\w+|rescind\w+|revers\w+|withdrawn|draft"
    r"|inactive|blocked|duplicate)(?: flag| indicator| on)?",
    "standing": r"(?:\w+ )?(?:active|valid|approved|released|final|(?:counter)?sign(?:ed|ature)|executed|in force)"
    r"(?: .*)?",
    "status": r".*status|state",
    "scope": r"(?:sales |price |customer )?(?:region|zone|territory|channel|tier|group|country|market|store|dc)"
    r"|price list|(?:price|condition) type|min(?:imum)? .*|.* (?:break|scale)",
}
"""What a header may say that its column holds, once words such as `number` are left out of it."""
_IDLE = frozenset("name no nr num number id code date column".split())
_UNDOING = re.compile(
    r"\b(?:void(?:ed)?|cancell?ed|deleted|revoked|rescinded|reversed|withdrawn|retracted|duplicate|do not use|ignore"
    r"|in error|(draft|proposed|proposal|pending|awaiting|rejected|unsigned|bounced|returned unpaid"
    r"|(?:not|never|no longer) (?:\w+ )?(?:(?:counter)?signed|approved|agreed|issued|valid|applies|in force))\b)\b",
    re.I,
)
"""Those in brackets are the ordinary states of a deduction, and undo only other records."""
_LEFT_OUT = re.compile(r"\b(?:excl\w*|without|no|except)\b", re.I)
_REPAID = re.compile(r"\b(?:repaid|repayment|recovered|refunded|paid back|settled|credited)\b", re.I)
_SHORT = re.compile(r"\b(?:short\w*|missing)\b", re.I)
_SOUND = re.compile(
    r"active|approved|open|posted|released|final|current|valid|confirmed|signed|countersigned|delivered|received"
    r"|issued|published|executed|fully executed|accepted|agreed|live|in force|effective|cleared|shipped|partial"
    r"|short|complete|completed|closed|paid|billed|invoiced|sent|expired|superseded|historical|ok|all",
    re.I,
)
_OTHER_PAPER = re.compile(r"\b(?:returns?|credit|debit|memo|quot\w+|pro.?forma|estimate|correction|adjustment)\b", re.I)
_NO = re.compile(r"no?|false|0|none|-+|n/a", re.I)
_CASES = re.compile(r"(?:per |/)?(?:cases?|cs|ca|cse|ctn|cartons?|1|(?:calendar )?days?)\.?", re.I)
_OTHER_UNIT = r"(?:ea|each|eaches|pcs?|pieces?|units?|plt|pallets?|dozen|dz|percent|pct|%)"
_A_UNIT = re.compile(rf"(?:per |/)?{_OTHER_UNIT}\.?", re.I)
_IN_ANOTHER_UNIT = re.compile(
    rf"\b(?:per {_OTHER_UNIT}|in (?:eaches|units|pallets|cents|thousands|percent))(?!\w)", re.I
)


class Scope(NamedTuple):
    """The deduction that a row is being joined to."""

    case: str
    customer: str
    customers: Customers
    desk: Collection[str]
    item: str = ""
    invoiced: Collection[str] = ()
    ordered: date | None = None
    taken: date | None = None


@dataclass(slots=True)
class Narrowed:
    """Each reason quotes the cell or the title that it comes from."""

    row: str = ""
    """Why the row may not count for this deduction."""
    columns: dict[str, str] = field(default_factory=dict)
    """Why a column's cell may not mean what it seems to."""
    currencies: dict[str, list[str]] = field(default_factory=dict)
    """The marks on each column of money, or with '' on all of them."""
    item: str = ""
    """The one item that a delivery's row is about."""


@lru_cache(maxsize=1024)
def role_of(header: str) -> str:
    words = re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header).lower())
    said = " ".join(word for word in words if word not in _IDLE)
    return next((role for role, pattern in _ROLES.items() if re.fullmatch(pattern, said)), "")


def narrowed(row: Row, scope: Scope) -> Narrowed:
    found, block = Narrowed(), row.block
    for column in block.typed[Type.MONEY]:
        if marks := _header_marks(block.headers[column]):
            found.currencies[column] = [*marks]
    for column in _figures(block):
        if "%" in block.headers[column]:
            found.columns[column] = f"its header, `{block.headers[column]}`, says that it is a percent"
    for header, text in row.others.items():
        _by_column(found, row, header, text, scope)
    for title in (*block.titles, *block.remarks):
        _by_measure(found, block, title)
    for title in (*block.titles, *row.headings):
        found.row = found.row or _by_title(block, title, title in row.headings, scope)
    return found


@lru_cache(maxsize=1024)
def _header_marks(text: str) -> tuple[str, ...]:
    return tuple(marks_in(text.replace("_", " ")))


def _figures(block: Block) -> Iterator[str]:
    """The columns that a unit could bear on. An amount deducted is a sum in any unit."""
    for type in (Type.MONEY, Type.COUNT, Type.DAYS):
        yield from (column for column in block.typed[type] if column not in ("amount_deducted", "repaid"))


def _by_column(found: Narrowed, row: Row, header: str, text: str, scope: Scope) -> None:
    block, quoted = row.block, f"its `{header}` is `{text[:60]}`"
    meant, values = block.misspelt.get(header, ""), block.values[header] - {""}
    role = meant if meant in ("case", "customer") else role_of(header)
    if meant and meant != role:
        found.columns[meant] = f"the column `{header}` may give it"
    if role == "currency" or all(value in CODES - ALSO_WORDS or value in SIGNS for value in values):
        if currency_of(text):
            found.currencies[""] = [text]
        else:
            found.columns |= dict.fromkeys(block.typed[Type.MONEY], quoted)
    elif not _CASES.fullmatch(text) and (role == "unit" or _A_UNIT.fullmatch(text) or _IN_ANOTHER_UNIT.search(text)):
        found.columns |= dict.fromkeys(_figures(block), quoted)
    elif block.table == "deductions":
        if undoes(text, block.table) or role == "undone" and not _NO.fullmatch(text):
            found.row = quoted
        elif _REPAID.search(text) or _REPAID.search(header) and text.strip("0.,$") and not _NO.fullmatch(text):
            found.columns["repaid"] = quoted
    elif block.table == "deliveries" and (role == "item" or len(text) > 3 and plain_id(text) in scope.invoiced):
        found.item = text if plain_id(text) in scope.invoiced or not found.item else found.item
    elif _may_not_count(row, role, text, len(block.values[header]) > 1, scope):
        found.row = quoted
    elif block.table == "amendments" and role == "standing" and days_in(text):
        if day_of(row, text) != day_of(row, row.cells.get("signed", "")) and "sign" in header.lower():
            found.columns["signed"] = quoted
    elif block.table == "deliveries" and (_SHORT.search(text) or _SHORT.search(header) and not _NO.fullmatch(text)):
        found.columns["cases_short"] = quoted


def _may_not_count(row: Row, role: str, text: str, varies: bool, scope: Scope) -> bool:
    table = row.block.table
    by_invoice = table in ("invoice_lines", "deliveries")
    if role == "customer" or scope.customers.knows(text):
        whose = scope.customers.whose(text, scope.customer)
        # An invoice's number, or a customer column beside it, already says whose the row is.
        return whose is Whose.ANOTHERS or whose is Whose.UNSURE and not by_invoice and "customer" not in row.cells
    if role == "case":
        return plain_id(text) != plain_id(scope.case) and not by_invoice
    if role == "item":
        ours = plain_id(scope.item) in map(plain_id, ids_in(text)) or _SOUND.fullmatch(text)
        return table in ("amendments", "customer_terms") and not ours
    if role == "sort" and by_invoice:
        return bool(_OTHER_PAPER.search(text)) or undoes(text, table)
    if role in ("end", "start") and table in ("price_notices", "customer_terms") and not _NO.fullmatch(text):
        day, needed = day_of(row, text), scope.ordered if role == "end" and table == "price_notices" else scope.taken
        return not (day and needed and (needed <= day if role == "end" else day <= needed) or "9999" in text)
    if role in ("undone", "standing"):
        return bool(_NO.fullmatch(text)) == (role == "standing")
    if role == "status" or role == "scope" and not by_invoice:
        is_said = varies or role == "status" and len(text) > 3 and not text.isdigit()
        if is_said and table != "correspondence" and not _SOUND.fullmatch(text):
            return True
    return table != "correspondence" and undoes(text, table)


def doubt_of_payment(row: Row) -> bool:
    """Whether a column that ctt does not read says that the payment may not stand."""
    return any(
        _UNDOING.search(text) or role_of(header) == "undone" and not _NO.fullmatch(text)
        for header, text in row.others.items()
    )


def may_not_stand(header: str, text: str, varies: bool, table: Table) -> bool:
    """Whether a cell under an unknown header may narrow or undo a row of a declared table."""
    role, is_a_claim = role_of(header), table.name == "deductions"
    if role in ("undone", "standing"):
        return bool(_NO.fullmatch(text)) == (role == "standing") and not (is_a_claim and role == "standing")
    if role == "unit" and not any(role_of(name) == role for name in table.fields):
        return varies or bool(_A_UNIT.fullmatch(text))
    if role == "customer" and not (table.first("customer") or table.part_of):
        return varies and not _SOUND.fullmatch(text)
    if role == "status" and not is_a_claim and not _SOUND.fullmatch(text):
        return varies or len(text) > 3
    return role == "sort" and varies and bool(_OTHER_PAPER.search(text)) and not is_a_claim or undoes(text, table.name)


def changes_the_unit(title: str) -> bool:
    return bool(_IN_ANOTHER_UNIT.search(title))


def currencies_of(row: Row) -> set[str]:
    texts = (text for header, text in row.others.items() if role_of(header) == "currency")
    return {*texts, *marks_in(row.cells.get("amount_deducted", ""))}


def undoes(text: str, table: str) -> bool:
    words = _UNDOING.findall(text.replace("_", " "))
    return any(not state or table != "deductions" for state in words) and not _LEFT_OUT.search(text)


def _by_measure(found: Narrowed, block: Block, title: str) -> None:
    if marks := _header_marks(title):
        found.currencies[""] = [*found.currencies.get("", []), *marks]
    if _IN_ANOTHER_UNIT.search(title):
        found.columns |= dict.fromkeys(_figures(block), f"its table says `{title[:60]}`")


def _by_title(block: Block, title: str, is_heading: bool, scope: Scope) -> str:
    """A heading inside a table may name any company. A title above it may also name the desk's own."""
    text, is_below = title.removeprefix("below: "), title.startswith("below: ")
    why = f"it stands {'above' if is_below else 'under'} `{text[:60]}`"
    if undoes(text, block.table):
        return why
    if is_below or block.table == "deductions":
        return ""
    names = scope.customers.named_in(text)
    last = re.findall(r"\w+", text.lower())[-1:]
    if is_heading and not names and not (TRADES | LEGAL_FORMS).isdisjoint(last):
        names = [text] * (plain_name(text) not in map(plain_name, scope.desk))
    return why if names and all(scope.customers.whose(name, scope.customer) is not Whose.OURS for name in names) else ""
