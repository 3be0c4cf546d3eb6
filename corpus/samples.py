"""Writes the 64 sample cases: the first draws from one seed that add a decision, clause, hold reason or trap."""

import sys
from itertools import islice
from pathlib import Path

from corpus import rulebook
from corpus.build import drawn, write
from corpus.records import DAMAGE, PRICING, PROMOTION, SHORTAGE, Case
from corpus.wording import BANKS

FOLDER = Path(__file__).with_name("samples")
OPEN_BANKS = [BANKS / "office.toml", BANKS / "dock.toml"]
SEED, COUNT, POOL = 2026, 64, 3000


def features(case: Case) -> set[str]:
    """The outcome, and each trap that the cascade reaches."""
    outcome, *others = rulebook.outcomes(case)
    claim, line = case.backup, case.line
    if others:
        return {f"ask about {case.type}"}
    found = {f"{outcome.decision} {outcome.clause} {outcome.hold_reason}", rulebook.route(case, outcome)}
    cited = {"a reference": claim.cites_reference, "a date": claim.cites_date, "nothing": claim.mentions_agreement}
    found |= {f"cites {what}, held: {rulebook.correspondence_on_file(case)}" for what, it in cited.items() if it}
    if outcome.hold_reason != "none" or outcome.clause == "TT-5.1":
        return found | {f"{outcome.hold_reason} beside another delivery" for _ in case.deliveries if not case.delivery}
    traps = {
        f"valid {case.type}": outcome.amount is None,
        "taken on the last day": (case.taken - case.invoice_date).days == case.deduction_window,
        "another invoice's delivery": len(case.deliveries) > 1,
        "a promise in the log": any(entry.promise for entry in case.log),
        f"{case.delivery and case.delivery.notation}": case.type == SHORTAGE,
        f"phoned: {bool(claim.phoned)}, written: {bool(claim.written)}": case.type == DAMAGE,
        "a credit of 0.00": line.off_rate == 0,
        "a credit for another promotion": line.off_promotion not in (None, claim.promotion),
        "a credit for another item": any(other.off_rate for other in case.lines if other is not line),
    }
    found |= {name for name, present in traps.items() if present}
    if case.type == PRICING:
        for notice in case.notices:
            when = (
                "future"
                if notice.effective > case.po_date
                else "on the day"
                if notice.effective == case.po_date
                else "past"
            )
            state = "withdrawn" if notice.withdrawn else "postponed" if notice.first_effective else when
            found.add(f"notice {state}" if notice.item == claim.item else "another item's notice")
    if case.type == PROMOTION and case.promotion:
        for amendment in case.amendments:
            late = bool(amendment.signed and amendment.signed > case.promotion.end)
            found.add(
                f"{amendment.status}, late: {late}"
                if amendment.promotion == claim.promotion
                else "another promotion's amendment"
            )
        found |= {f"{outcome.clause} rests on an amendment" for id in outcome.evidence if id.startswith("PA-")}
    return found


def chosen() -> list[int]:
    """The draws to keep. A partial denial on price comes first, since the README shows it."""
    pool = {int(case.id[4:]): features(case) for case, _ in drawn(OPEN_BANKS, SEED, range(1, POOL))}
    numbers = [next(n for n, found in pool.items() if {"DENY-PARTIAL TT-2.1 none", "notice future"} <= found)]
    for number, found in pool.items():
        if found - set().union(*(pool[kept] for kept in numbers)):
            numbers.append(number)
    return numbers + list(islice((number for number in pool if number not in numbers), COUNT - len(numbers)))


def write_samples(out: Path) -> None:
    cases = list(drawn(OPEN_BANKS, SEED, chosen()))
    for number, (case, _) in enumerate(cases, 1):
        case.id = f"DDC-{number:04}"
    write(out, cases)


if __name__ == "__main__":
    write_samples(Path(sys.argv[1]))
