"""The tables that make up a case, their columns, and the mapping that adapts a source's own names to them."""

import tomllib
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, ConfigDict, ValidationError

from grammar.diagnostic import CttError, suggest
from grammar.rules.syntax import Rules
from grammar.tables.sheets import label
from grammar.text import decode, read_bytes
from grammar.values import Order


class Table(NamedTuple):
    columns: dict[str, str]
    """For each column, the fact that it gives as `kind.field`. `kind.text` is prose, and '' is only for joining."""
    keys: tuple[str, ...]
    """Without a `case`, a row belongs to the cases that share one of these."""
    names: tuple[str, ...] = ()
    """What else its sheet or file may be called."""
    telling: tuple[str, ...] = ()
    """Under any other name, it needs one column from each of these."""


def _of(kind: str, fields: str = "", **renamed: str) -> dict[str, str]:
    return {name: f"{kind}.{field}" for name, field in ({field: field for field in fields.split()} | renamed).items()}


TABLES = {
    "deductions": Table(
        _of("deduction", "case customer", customer_reference="reference", deduction_type="type")
        | _of(
            "deduction",
            "invoice",
            amount_deducted="amount",
            deduction_taken="taken",
            analyst="analyst",
            repaid="repaid",
            repeats="repeats",
            records_agree="agrees",
        )
        | _of("backup", backup="id", backup_received="received", backup_text="text")
        | _of("backup", "item cases promotion rate", price_paid="paid", amendment="amendment")
        | _of("backup", reported_in_writing="written", reported_by_phone="phoned", damage_found="found"),
        (),
        ("claims", "cases", "remittance"),
        ("amount_deducted", "deduction_type", "case deduction_taken backup_text"),
    ),
    "invoice_lines": Table(
        {"case": ""}
        | _of("invoice", invoice="id", invoice_date="dated", purchase_order="order", order_date="order_date")
        | _of("lines", item="item", description="name", cases="cases", price="price", off_invoice="text")
        | _of("lines", off_invoice_rate="off_rate", off_invoice_promotion="off_promotion"),
        ("invoice",),
        ("invoices", "lines"),
        ("invoice case", "item", "price"),
    ),
    "deliveries": Table(
        {"case": ""}
        | _of("deliveries", "id invoice shipped delivered cases", notation="text", cases_short="short")
        | {"purchase_order": ""},
        ("invoice", "purchase_order"),
        ("proof of delivery", "proofs of delivery", "pods"),
        ("invoice case", "shipped delivered notation cases_short"),
    ),
    "promotions": Table(
        {"case": "", "customer": ""} | _of("promotions", "id confirmed items start end rate covers_item"),
        ("id",),
        (),
        ("start end", "items confirmed covers_item"),
    ),
    "amendments": Table(
        {"case": ""} | _of("amendments", "id promotion signed rate start end text"),
        ("promotion", "id"),
        (),
        ("signed",),
    ),
    "price_notices": Table(
        {"case": "", "customer": ""} | _of("notices", "id item price effective withdrawn announced text"),
        ("item",),
        ("notices",),
        ("effective",),
    ),
    "correspondence": Table(
        {"case": "", "customer": ""} | _of("log", "id kind reference text", date="dated"),
        ("date", "reference", "id"),
        ("log", "correspondence log"),
        ("kind", "id"),
    ),
    "customer_terms": Table({"case": "", "customer": "", "terms": ""}, (), ("terms",)),
    "citations": Table({"case": ""} | _of("citations", "cited reference kind", date="dated"), (), (), ("cited",)),
    "unread": Table({"case": "", "lists": "", "why": "", "text": ""}, (), (), ("lists",)),
}
LIST_OF = {
    "invoice_lines": "lines", "deliveries": "deliveries", "promotions": "promotions",
    "amendments": "amendments", "price_notices": "notices", "correspondence": "log",
}  # fmt: skip
PROSE = frozenset(["backup_text", "notation", "off_invoice", "text", "description", "why"])
"""The columns of free text."""
SYNONYMS = {
    "case": "casenumber caseid caseno",
    "customer_reference": "reference",
    "deduction_type": "type reasoncode",
    "invoice": "invoicenumber invoiceno invoiceid",
    "amount_deducted": "amount deducted",
    "deduction_taken": "taken deductiondate",
    "backup_received": "received",
    "price_paid": "paid",
    "purchase_order": "po ponumber order",
    "order_date": "podate",
    "price": "pricecase pricepercase listprice",
    "off_invoice": "offinvoiceallowance",
    "notation": "receivernotation",
    "cases_short": "short",
    "shipped": "shipdate",
    "delivered": "deliverydate",
    "effective": "effectivedate",
    "repaid": "amountrepaid",
}
LOOKALIKES = dict.fromkeys(
    "reported reportedon reportdate datereported writtenreport written writtenon notified notifiedon".split(),
    "reported_in_writing",
)
"""Labels that may mean a column, and so leave its facts open."""


class Mapping(BaseModel):
    """docs/tables.md describes each setting."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)
    date_order: Order = ""
    strip_zeros: list[str] = []
    deductions_are_negative: bool = False
    payments_are_negative: bool = False
    set_aside: list[str] = []
    customer: str = ""
    customers: dict[str, str] = {}
    columns: dict[str, dict[str, str]] = {}
    codes: dict[str, str] = {}

    @property
    def is_signed(self) -> bool:
        return self.deductions_are_negative or self.payments_are_negative

    def sets_aside(self, *names: str) -> bool:
        return any(fnmatch(name.lower(), pattern.lower()) for name in names if name for pattern in self.set_aside)


def read_mapping(path: Path, rules: Rules) -> Mapping:
    try:
        mapping = Mapping.model_validate(tomllib.loads(decode(read_bytes(path))))
    except tomllib.TOMLDecodeError as error:
        raise CttError(f"this is not valid TOML: {error}", file=str(path)) from None
    except ValidationError as error:
        problem = error.errors()[0]
        message = f"`{'.'.join(map(str, problem['loc']))}`: {problem['msg']}"
        raise CttError(message, help=suggest(str(problem["loc"][0]), Mapping.model_fields), file=str(path)) from None
    if mapping.deductions_are_negative and mapping.payments_are_negative:
        raise CttError("deductions and payments cannot both be negative", help="remove one setting", file=str(path))
    for table, renamed in mapping.columns.items():
        if table not in (tables := rules.tables or TABLES):
            raise CttError(f"unknown table `{table}`", help=suggest(table, tables), file=str(path))
        columns = [*(rules.tables[table].fields if rules.tables else columns_of(table, rules))]
        for column in set(renamed.values()) - {"", *columns}:
            raise CttError(f"`{table}` has no column `{column}`", help=suggest(column, columns), file=str(path))
    return mapping


def columns_of(table: str, rules: Rules) -> dict[str, str]:
    """The rule file's inputs are columns of the customer's terms, or of the deduction itself."""
    inputs = {name: f"terms.{name}" for name in rules.inputs if table in ("deductions", "customer_terms")}
    return TABLES[table].columns | inputs


def labels_of(table: str, rules: Rules, mapping: Mapping) -> dict[str, str]:
    """For each label that a column of `table` may have, the column. '' means that the mapping sets it aside."""
    columns = columns_of(table, rules)
    labels = {synonym: column for column in columns for synonym in SYNONYMS.get(column, "").split()}
    labels |= {label(item.label): name for name, item in rules.inputs.items() if name in columns}
    labels |= {label(column): column for column in columns}
    renamed = mapping.columns.get(table, {})
    return {k: v for k, v in labels.items() if v not in renamed.values()} | {
        label(theirs): ours for theirs, ours in renamed.items()
    }
