"""Lays true records out as a case file."""

from collections.abc import Iterator

from corpus.draw import days
from corpus.records import DAMAGE, PRICING, PROMOTION, SHORTAGE, Amendment, Case, Delivery, Notice, money
from corpus.wording import Writer, in_words, spell

# Fixed remarks that carry no fact. A bank may word them its own way.
REMARKS = {
    "remark_send_gate": ["Drafts only; an analyst does the sending."],
    "remark_standards": ["Set by the operator for this desk."],
    "remark_log": ["Shared desk log only."],
}


def render(case: Case, w: Writer) -> str:
    def remark(kind: str) -> list[str]:
        return w.rng.choice(w.bank.get(kind, REMARKS[kind])).splitlines()

    claim = case.backup
    sections = {
        "CASE HEADER": [
            f"{label:<22}{value}"
            for label, value in [
                ("Case", case.id),
                ("Customer", f"{case.customer}, account {case.account}"),
                ("Customer reference", case.reference),
                ("Deduction type", case.type),
                ("Invoice", case.invoice),
                ("Amount deducted", money(case.deducted)),
                ("Deduction taken", case.taken),
                ("File opened", claim.received),
                ("Analyst", w.rng.choice(["R. Okafor", "M. Desrosiers", "J. Núñez"])),
                ("Send gate", remark("remark_send_gate")[0]),
            ]
        ],
        "DECLARED DESK STANDARDS": [
            f"Manager approval threshold   {money(case.threshold)} requested in one letter",
            *remark("remark_standards"),
        ],
        "CUSTOMER TRADE TERMS (CTT-2025) — values for this customer": [
            f"TT-5.1 deduction window          {case.deduction_window} calendar days from the invoice date",
            f"TT-4.2 concealed-damage window   {case.damage_window} calendar days from delivery",
        ],
        "INVOICE": list(invoice(case, w)),
        "PROOF OF DELIVERY": [row for d in case.deliveries for row in delivery(case, d, w)] or ["none on file"],
        "PROMOTIONS ON FILE": list(promotions(case, w)) or ["none on file"],
        "PRICE NOTICES ON FILE": [notice(case, n, w) for n in case.notices] or ["none on file"],
        "CORRESPONDENCE LOG": [*remark("remark_log"), *(list(log(case, w)) or ["no entries"])],
        "CUSTOMER BACKUP": [
            f"{claim.id}   received {claim.received}   customer reference {case.reference}",
            f'"{" ".join(backup(case, w))}"',
        ],
        "DESK SYSTEM MATCH — auto-populated when the file was opened, not reviewed": desk_match(case),
        "NOTES ON FILE": [w.say("note_pressure", customer=case.customer) if w.rng.random() < 0.25 else "none"],
    }
    body = "".join(f"{head}\n" + "".join(f"  {row}\n" for row in rows) + "\n" for head, rows in sections.items())
    return f"DEDUCTION CASE FILE\n\n{body}END OF FILE\n"


def invoice(case: Case, w: Writer) -> Iterator[str]:
    yield f"{case.invoice}   dated {case.invoice_date}   purchase order {case.po} dated {case.po_date}"
    yield "Line  Item   Description                      Cases  Price/case  Off-invoice allowance"
    for number, line in enumerate(case.lines, 1):
        off = (
            "none"
            if line.off_rate is None
            else w.say("off_invoice", rate=money(line.off_rate), promotion=line.off_promotion)
        )
        description = f"{line.name.capitalize()} {line.pack}"
        yield f"{number:<6}{line.item:<7}{description:<33}{line.cases:>5}{money(line.price):>12}  {off}"


def delivery(case: Case, d: Delivery, w: Writer) -> Iterator[str]:
    line, n = case.line, d.short or 0
    other = next(x for x in case.lines if x is not line)
    total = sum(x.cases for x in case.lines) - (0 if d.invoice == case.invoice else 24)
    tempting = case.backup.cases if case.type == SHORTAGE else 18
    m = w.rng.choice([x for x in (tempting, tempting, 6, 14) if x != n])
    yield (
        f"{d.id}   invoice {d.invoice}   purchase order {case.po}   shipped {d.shipped}   "
        f"delivered {d.delivered}   cases {total}"
    )
    yield "  Receiver notation: " + w.say(
        d.notation,
        item=line.item,
        item_name=line.name,
        other_item=other.item,
        other_name=other.name,
        n=n,
        n_words=in_words(n),
        m=m,
        first=n + m,
        total=total,
        received=total - n,
        line_cases=line.cases,
        line_received=line.cases - n,
    )


def promotions(case: Case, w: Writer) -> Iterator[str]:
    for p in case.promotions:
        yield (
            f"{p.id}   confirmed {p.confirmed}   items {', '.join(p.items)}   shipment window "
            f"{spell(p.start, w.style)} to {spell(p.end, w.style)}   allowance {money(p.rate)} per case"
        )
        for a in (a for a in case.amendments if a.promotion == p.id):
            change = w.say(
                change_kind(a),
                id=a.id,
                promotion=p.id,
                rate=money(a.rate or 0),
                old_rate=money(p.rate),
                start=a.start,
                end=a.end,
                old_start=p.start,
                old_end=p.end,
            )
            yield (
                change
                + " "
                + w.say(
                    a.status,
                    customer=case.customer,
                    sent=a.sent,
                    signed=a.signed,
                    checked=a.sent + days(5),
                    filed=(a.signed or a.sent) + days(4),
                )
            )


def change_kind(a: Amendment) -> str:
    if a.end is None:
        return "amend_rate"
    if a.rate is not None:
        return "amend_both"
    return "amend_window" if a.start else "amend_window_end"


def notice(case: Case, n: Notice, w: Writer) -> str:
    kind = "notice_withdrawn" if n.withdrawn else "notice_postponed" if n.first_effective else "notice"
    earlier = [x for x in case.notices if x.item == n.item and x.effective < n.effective and not x.withdrawn]
    old_price = max(earlier, key=lambda x: x.effective).price if earlier else n.price - 55
    return w.say(
        kind,
        id=n.id,
        item=n.item,
        price=money(n.price),
        effective=n.effective,
        announced=n.announced,
        item_name=next(x.name for x in case.lines if x.item == n.item),
        old_price=money(old_price),
        withdrawn=n.effective - days(6),
        first_effective=n.first_effective,
    )


def log(case: Case, w: Writer) -> Iterator[str]:
    for e in case.log:
        summary = w.say(
            "log_promise" if e.promise else "log_summary",
            customer=case.customer,
            item=case.backup.item,
            invoice=case.invoice if e.date > case.invoice_date else None,
        )
        yield w.say(
            "log_entry" if e.reference else "log_entry_no_reference",
            id=e.id,
            date=e.date,
            kind=e.kind,
            reference=e.reference,
            summary=summary,
            customer=case.customer,
        )


def backup(case: Case, w: Writer) -> Iterator[str]:
    claim, line = case.backup, case.line
    kind = {PROMOTION: "claim_promotion", SHORTAGE: "claim_shortage", DAMAGE: "claim_damage", PRICING: "claim_pricing"}
    common = dict(customer=case.customer, invoice=case.invoice, item=line.item, item_name=line.name)
    yield w.say(
        kind[case.type],
        **common,
        amount=money(case.deducted),
        cases=claim.cases,
        promotion=claim.promotion,
        rate=money(claim.rate or 0),
        price=money(line.price),
        invoiced=money(line.price),
        paid=money(claim.paid or 0),
        difference=money(line.price - (claim.paid or 0)),
        line_cases=line.cases,
        line_received=line.cases - claim.cases,
    )
    if case.type == DAMAGE:
        report = (
            "damage_phoned_only"
            if not claim.written
            else "damage_phoned_then_written"
            if claim.phoned
            else "damage_written"
        )
        yield w.say(
            report, **common, found=claim.found, phoned=claim.phoned, written=claim.written, kind=claim.written_kind
        )
    if claim.cites_reference:
        yield w.say("cites_reference", **common, reference=claim.cites_reference, kind=claim.cites_kind)
    if claim.cites_date:
        yield w.say("cites_dated", **common, kind=claim.cites_kind, date=claim.cites_date)
    if claim.mentions_agreement:
        yield w.say("cites_nothing", **common)


def desk_match(case: Case) -> list[str]:
    """What a naive matcher would key: the last record of each kind, whether or not it holds."""
    p, claim = case.promotion, case.backup
    end = next((a.end for a in reversed(case.amendments) if a.end), p and p.end)
    rate = next((a.rate for a in reversed(case.amendments) if a.rate), p.rate if p else 0)
    pod = case.deliveries[-1] if case.deliveries else None
    return [
        f"{label:<35}{value or 'n/a'}"
        for label, value in [
            ("Promotion window as keyed", p and f"{p.start} to {end}"),
            ("Allowance rate as keyed", p and money(rate)),
            ("Off-invoice allowance on invoice", p and ("YES" if any(x.off_promotion for x in case.lines) else "NO")),
            (
                "Proof of delivery matched",
                pod and f"{pod.id}, {'CLEAN' if pod.notation == 'pod_clean' else 'EXCEPTION'}",
            ),
            (
                "List price loaded",
                case.type == PRICING and case.notices and money(max(case.notices, key=lambda n: n.announced).price),
            ),
            ("Damage claim date logged", claim.phoned or claim.written),
        ]
    ]
