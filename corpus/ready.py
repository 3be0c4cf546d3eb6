"""Turns the generator's true records into ctt's facts, to test and time the solver without the reader."""

from datetime import date
from typing import Any

from corpus.records import DAMAGE, PROMOTION, Case
from grammar import facts
from grammar.facts import Open, Source

TYPES = {PROMOTION: "PROMOTION", DAMAGE: "DAMAGE"}


def facts_of(case: Case) -> facts.Case:
    """The facts that a perfect reader would give."""
    claim, unknown = case.backup, Open("it is not given")

    def make(model: type[facts.Record], id: str, **fields: Any) -> Any:
        return model(id, Source(1, id), {}, None, **fields)

    def citation(number: int, reference: str | None, kind: str | None = None, dated: date | None = None) -> Any:
        return make(facts.Citation, f"citation-{number}", cited=True, reference=reference, kind=kind, dated=dated)

    return facts.Case(
        file="case.txt",
        id=case.id,
        deduction=make(
            facts.Deduction,
            "deduction",
            case=case.id,
            customer=case.customer,
            reference=case.reference,
            agrees=True,
            type=TYPES.get(case.type, case.type),
            invoice=case.invoice,
            amount=case.deducted,
            taken=case.taken,
            analyst=None,
            repaid=0,
            repeats=None,
        ),
        terms=make(
            facts.Terms,
            "terms",
            inputs=dict(
                threshold=case.threshold,
                deduction_window=case.deduction_window,
                damage_window=case.damage_window,
                dispute_window=unknown,
            ),
        ),
        invoice=make(facts.Invoice, case.invoice, dated=case.invoice_date, order=case.po, order_date=case.po_date),
        backup=make(
            facts.Backup,
            claim.id,
            received=claim.received,
            item=claim.item,
            cases=claim.cases,
            promotion=claim.promotion or unknown,
            rate=claim.rate or unknown,
            paid=claim.paid or unknown,
            amendment=None,
            written=claim.written,
            phoned=claim.phoned,
            found=claim.found,
        ),
        lines=tuple(
            make(
                facts.Line,
                f"line-{n}",
                name=x.name,
                item=x.item,
                cases=x.cases,
                price=x.price,
                off_rate=x.off_rate,
                off_promotion=x.off_promotion,
            )
            for n, x in enumerate(case.lines, 1)
        ),
        deliveries=tuple(
            make(
                facts.Delivery,
                d.id,
                invoice=d.invoice,
                shipped=d.shipped,
                delivered=d.delivered,
                cases=unknown,
                short=unknown if d.short is None else d.short,
            )
            for d in case.deliveries
        ),
        promotions=tuple(
            make(
                facts.Promotion,
                p.id,
                items=tuple(p.items),
                confirmed=p.confirmed,
                covers_item=claim.item in p.items,
                start=p.start,
                end=p.end,
                rate=p.rate,
            )
            for p in case.promotions
        ),
        amendments=tuple(
            make(
                facts.Amendment,
                a.id,
                promotion=a.promotion,
                rate=a.rate,
                start=a.start,
                end=a.end,
                signed=Open("undated", stated=True) if a.status == "status_unclear" else a.signed,
            )
            for a in case.amendments
        ),
        notices=tuple(
            make(
                facts.Notice,
                n.id,
                item=n.item,
                price=n.price,
                effective=n.effective,
                withdrawn=n.withdrawn,
                announced=n.announced,
            )
            for n in case.notices
        ),
        log=tuple(make(facts.Entry, e.id, dated=e.date, kind=e.kind.upper(), reference=e.reference) for e in case.log),
        citations=tuple(
            [citation(1, claim.cites_reference)] * bool(claim.cites_reference)
            + ([citation(2, None, str(claim.cites_kind).upper(), claim.cites_date)] if claim.cites_date else [])
        ),
    )
