"""Builds a case file around each record of a set of traps: text that one more phrase reverses, narrows or undoes."""

import tomllib
from collections.abc import Iterator
from pathlib import Path
from textwrap import indent

SETS = Path(__file__).with_name("trapsets")
_SHORTAGE = {"type": "SHORTAGE", "amount": "480.00", "backup": "24 cases of item 44121 were not delivered."}
BASES = {
    "notation": _SHORTAGE,
    "claim": _SHORTAGE,
    "damage": {"type": "CONCEALED DAMAGE", "amount": "480.00"},
    "amendment": {
        "type": "PROMOTIONAL ALLOWANCE",
        "amount": "1,800.00",
        "backup": "We claim 3.00 per case on 600 cases of item 44121 under PC-2100.",
        "promotions": "PC-2100   confirmed 2026-02-01   items 44121   shipment window 1 March 2026 to 31 March 2026"
        "   allowance 2.00 per case",
    },
    "notice": {
        "type": "PRICING",
        "amount": "1,200.00",
        "backup": "We paid 18.00 per case for 600 cases of item 44121.",
        "notices": "PN-100 lists item 44121 at 18.00 per case for orders dated on or after 1 June 2025.",
    },
}
_PLACES = {"claim": "backup", "damage": "backup", "amendment": "promotions", "notice": "notices"}
_LAYOUT = """DEDUCTION CASE FILE

CASE HEADER
  Case                  DDC-0100
  Customer              Kestrel Markets, account 10100
  Customer reference    KMK-D70100
  Deduction type        {type}
  Invoice               INV-3000100
  Amount deducted       {amount}
  Deduction taken       {taken}

DECLARED DESK STANDARDS
  Manager approval threshold   1,000.00 requested in one letter

CUSTOMER TRADE TERMS (CTT-2025)
  TT-5.1 deduction window          120 calendar days from the invoice date
  TT-4.2 concealed-damage window   10 calendar days from delivery

INVOICE
  INV-3000100   dated 2026-03-12   purchase order PO-700100 dated 2026-02-27
  Line  Item   Description                Cases  Price/case  Off-invoice allowance
  1     44121  Rolled barley 500 g x 12     600       20.00  {allowance}
  2     51307  Apricot jam 340 g x 6        180       15.00  none

PROOF OF DELIVERY
  BOL-500100   invoice INV-3000100   purchase order PO-700100   shipped 2026-03-12   delivered 2026-03-16   cases 780
    Receiver notation: {notation}
{deliveries}
PROMOTIONS ON FILE
{promotions}

PRICE NOTICES ON FILE
{notices}

CORRESPONDENCE LOG
{log}

CUSTOMER BACKUP
  CB-7100   received 2026-04-21   customer reference KMK-D70100
  "{backup}"

DESK SYSTEM MATCH
  List price loaded                  n/a

NOTES ON FILE
  none

END OF FILE
"""
_DEFAULTS = {
    "taken": "2026-04-20",
    "allowance": "none",
    "notation": "Nothing short.",
    "deliveries": "",
    "promotions": "none on file",
    "notices": "none on file",
    "log": "no entries",
}


def case_text(base: str, **changes: str) -> str:
    """One of the base cases, with any of its parts replaced."""
    parts = _DEFAULTS | BASES[base] | changes
    return _LAYOUT.format_map(
        parts | {name: indent(parts[name], "  ") for name in ("deliveries", "promotions", "notices", "log")}
    )


def traps(path: Path) -> Iterator[tuple[str, dict[str, str]]]:
    """Each trap's case file, and its label."""
    for trap in tomllib.loads(path.read_text(encoding="utf-8"))["trap"]:
        base, text = trap["base"], trap["text"].strip("\n")
        place = _PLACES.get(base, base)
        if place in ("promotions", "notices"):
            text = f"{BASES[base][place]}\n{text}"
        yield (
            case_text(base, **{place: text.replace("\n", "\n    ") if place in ("notation", "backup") else text}),
            trap,
        )


def grade(trap: dict[str, str], decision: str | None, amount: str | None) -> str:
    if decision is None:
        return "right" if trap["decision"] == "ASK" else "asked"
    return "right" if (decision, amount) == (trap["decision"], trap.get("amount")) else "wrong"
