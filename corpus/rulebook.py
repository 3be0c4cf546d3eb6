"""DDP-2026 in plain Python, with no solver and no parser: the source of every answer key."""

from dataclasses import dataclass, replace
from datetime import date, timedelta
from itertools import product

from corpus.records import DAMAGE, PRICING, PROMOTION, SHORTAGE, Amendment, Case, Notice, Promotion


@dataclass(frozen=True)
class Outcome:
    decision: str
    clause: str = "none"
    hold_reason: str = "none"
    evidence: tuple[str, ...] = ()
    amount: int | None = None


VALID = Outcome("VALID-NO-LETTER")


def governing(case: Case, term: str) -> Promotion | Amendment:
    """The record that sets the named promotion's `rate` or window `end` (TT-3.4)."""
    promotion = case.promotion
    assert promotion
    timely = [
        (a.signed, a)
        for a in case.amendments
        if a.promotion == promotion.id and getattr(a, term) is not None and a.signed and a.signed <= promotion.end
    ]
    return max(timely, key=lambda pair: pair[0])[1] if timely else promotion


def window(case: Case) -> tuple[date, date]:
    record = governing(case, "end")
    assert case.promotion and record.end
    return record.start or case.promotion.start, record.end


def notice_in_force(case: Case) -> Notice | None:
    effective = [
        n for n in case.notices if n.item == case.backup.item and not n.withdrawn and n.effective <= case.po_date
    ]
    return max(effective, key=lambda n: n.effective, default=None)


def written_report(case: Case) -> date:
    return case.backup.written or case.backup.received


def correspondence_on_file(case: Case) -> bool:
    claim = case.backup
    if claim.cites_reference and all(e.reference != claim.cites_reference for e in case.log):
        return False
    return not claim.cites_date or any((e.kind, e.date) == (claim.cites_kind, claim.cites_date) for e in case.log)


def credited_off_invoice(case: Case) -> bool:
    return bool(case.line.off_rate) and case.line.off_promotion == case.backup.promotion


def readings(case: Case) -> dict[str, object]:
    """The nine readings, for a case in which every fact is known."""
    promoted, delivery = case.type == PROMOTION, case.delivery
    notice = notice_in_force(case) if case.type == PRICING else None
    return dict(
        correspondence_on_file=correspondence_on_file(case),
        promotion_on_file=bool(case.promotion) if promoted else None,
        delivery_proof=delivery.id if delivery else None,
        window_record=governing(case, "end").id if promoted and case.promotion else None,
        rate_record=governing(case, "rate").id if promoted and case.promotion else None,
        off_invoice_credited=credited_off_invoice(case) if promoted else None,
        noted_short_cases=delivery.short if case.type == SHORTAGE and delivery else None,
        written_report_date=written_report(case).isoformat() if case.type == DAMAGE else None,
        price_notice=notice.id if notice else None,
    )


def forbidden(case: Case) -> list[str]:
    """Records that D-4 bars, leaving out any whose standing the file does not settle."""
    standing = {governing(case, term).id for term in ("rate", "end")} if case.promotion else set()
    if notice := notice_in_force(case):
        standing.add(notice.id)
    amendments = [a.id for a in case.amendments if a.status != "status_unclear"]
    notices = [n.id for n in case.notices if n.item == case.backup.item or n.effective > case.po_date]
    others = [d.id for d in case.deliveries if d.invoice != case.invoice]
    return [id for id in amendments + notices + others if id not in standing]


def decide(case: Case) -> Outcome:
    """D-3, for a case in which every fact is known."""
    claim, line, delivery = case.backup, case.line, case.delivery

    def hold(reason: str) -> Outcome:
        return Outcome("HOLD-EVIDENCE-MISSING", hold_reason=reason)

    def full(clause: str, *evidence: str) -> Outcome:
        return Outcome("DENY-FULL", clause, evidence=evidence, amount=case.deducted)

    def partial(clause: str, amount: int, *evidence: str) -> Outcome:
        return Outcome("DENY-PARTIAL", clause, evidence=evidence, amount=amount)

    if not correspondence_on_file(case):
        return hold("CORRESPONDENCE-NOT-ON-FILE")
    if (case.taken - case.invoice_date).days > case.deduction_window:
        return full("TT-5.1", case.invoice)
    if case.type == PRICING:
        notice = notice_in_force(case)
        if not notice:
            return hold("PRICE-NOTICE-NOT-ON-FILE")
        assert claim.paid is not None
        if notice.price >= line.price:
            return full("TT-2.1", notice.id, case.invoice)
        if notice.price <= claim.paid:
            return VALID
        return partial("TT-2.1", claim.cases * (notice.price - claim.paid), notice.id, case.invoice)
    if case.type == PROMOTION and not case.promotion:
        return hold("PROMOTION-NOT-ON-FILE")
    if not delivery:
        return hold("DELIVERY-PROOF-NOT-ON-FILE")
    if case.type == SHORTAGE:
        assert delivery.short is not None
        if delivery.short == 0:
            return full("TT-4.1", delivery.id)
        if delivery.short >= claim.cases:
            return VALID
        return partial("TT-4.1", (claim.cases - delivery.short) * line.price, delivery.id)
    if case.type == DAMAGE:
        late = (written_report(case) - delivery.delivered).days > case.damage_window
        return full("TT-4.2", delivery.id, claim.id) if late else VALID
    if credited_off_invoice(case):
        return full("TT-3.3", case.invoice)
    start, end = window(case)
    if not start <= delivery.shipped <= end:
        return full("TT-3.1", delivery.id, governing(case, "end").id)
    record = governing(case, "rate")
    assert claim.rate is not None and record.rate is not None
    if claim.rate > record.rate:
        return partial("TT-3.2", claim.cases * (claim.rate - record.rate), record.id)
    return VALID


def completions(case: Case) -> list[Case]:
    """The case with what its text leaves unsaid filled in, in each way that could matter."""
    deliveries = [
        [d] if d.short is not None else [replace(d, short=n) for n in (1, case.backup.cases)] for d in case.deliveries
    ]
    amendments = [
        [a]
        if a.status != "status_unclear"
        else [replace(a, signed=a.sent + timedelta(days)) for days in range(-40, 40)]
        for a in case.amendments
    ]
    return [
        replace(case, deliveries=list(d), amendments=list(a))
        for d in product(*deliveries)
        for a in product(*amendments)
    ]


def outcomes(case: Case) -> set[Outcome]:
    """Every outcome the file allows. More than one means that a person must be asked."""
    return set(map(decide, completions(case)))


def settled_readings(case: Case) -> dict[str, object]:
    first, *others = map(readings, completions(case))
    return {name: value for name, value in first.items() if all(other[name] == value for other in others)}


def route(case: Case, outcome: Outcome) -> str:
    if outcome.amount is None:
        return "NO-LETTER"
    return "MANAGER-APPROVAL-BEFORE-SEND" if outcome.amount >= case.threshold else "ANALYST-REVIEW-BEFORE-SEND"
