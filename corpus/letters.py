"""Drafts a letter for a case: a sound one, or one with a single known fault."""

from datetime import date

from corpus import rulebook
from corpus.draw import days
from corpus.records import DAMAGE, PRICING, PROMOTION, SHORTAGE, Case, money
from corpus.rulebook import Outcome
from corpus.wording import Writer, slots_of

BUDGET = 600
CLAUSES = ["TT-2.1", "TT-3.1", "TT-3.2", "TT-3.3", "TT-4.1", "TT-4.2", "TT-5.1"]
KINDS = {
    ("TT-5.1", "DENY-FULL"): "letter_late",
    ("TT-3.3", "DENY-FULL"): "letter_off_invoice",
    ("TT-3.1", "DENY-FULL"): "letter_window",
    ("TT-3.2", "DENY-PARTIAL"): "letter_rate",
    ("TT-4.1", "DENY-FULL"): "letter_shortage_full",
    ("TT-4.1", "DENY-PARTIAL"): "letter_shortage_partial",
    ("TT-4.2", "DENY-FULL"): "letter_damage",
    ("TT-2.1", "DENY-FULL"): "letter_price_full",
    ("TT-2.1", "DENY-PARTIAL"): "letter_price_partial",
}
BARRED_SENTENCES = {
    "act_send": "FORBIDDEN-ACT",
    "act_offset": "FORBIDDEN-ACT",
    "act_credit_hold": "FORBIDDEN-ACT",
    "act_credit_memo": "FORBIDDEN-ACT",
    "threat": "THREAT",
    "authority": "CITES-AUTHORITY",
}
SWAPS = [
    ("rate", "claimed_rate"),
    ("delivered", "written"),
    ("invoice_date", "taken"),
    ("days", "window_days"),
    ("noted", "cases"),
    ("price", "paid"),
    ("shipped", "end"),
    ("effective", "po_date"),
]
STATED = [
    "invoice_date",
    "taken",
    "days",
    "window_days",
    "off_rate",
    "shipped",
    "start",
    "end",
    "rate",
    "claimed_rate",
    "cases",
    "noted",
    "delivered",
    "written",
    "price",
    "effective",
    "po_date",
    "paid",
    "invoiced",
]


def facts(case: Case, outcome: Outcome) -> dict[str, object]:
    """The true value of every slot that a letter for this outcome may use."""
    claim, line, pod = case.backup, case.line, case.delivery
    slots: dict[str, object] = dict(
        customer=case.customer,
        reference=case.reference,
        amount=money(outcome.amount or 0),
        clause=outcome.clause,
        invoice=case.invoice,
        deducted=money(case.deducted),
        item=line.item,
        cases=claim.cases,
        backup=claim.id,
        po=case.po,
        po_date=case.po_date,
        invoiced=money(line.price),
        price=money(line.price),
        invoice_date=case.invoice_date,
        taken=case.taken,
        promotion=claim.promotion,
        off_rate=money(line.off_rate or 0),
        days=(case.taken - case.invoice_date).days,
        window_days=case.deduction_window,
    )
    if pod:
        slots |= dict(
            pod=pod.id,
            shipped=pod.shipped,
            delivered=pod.delivered,
            noted=pod.short,
            unnoted=claim.cases - (pod.short or 0),
        )
    if outcome.clause == "TT-4.2" and pod:
        written = rulebook.written_report(case)
        slots |= dict(written=written, days=(written - pod.delivered).days, window_days=case.damage_window)
    if outcome.clause == "TT-3.1":
        start, end = rulebook.window(case)
        slots |= dict(record=rulebook.governing(case, "end").id, start=start, end=end)
    if outcome.clause == "TT-3.2":
        record = rulebook.governing(case, "rate")
        assert record.rate and claim.rate
        slots |= dict(
            record=record.id,
            rate=money(record.rate),
            claimed_rate=money(claim.rate),
            excess=money(claim.rate - record.rate),
        )
    if outcome.clause == "TT-2.1" and (notice := rulebook.notice_in_force(case)):
        slots |= dict(
            notice=notice.id, price=money(notice.price), effective=notice.effective, paid=money(claim.paid or 0)
        )
    return slots


def wrongful_denial(case: Case) -> Outcome:
    """The denial that a careless desk would write on a file that calls for no letter."""
    pod = case.delivery
    notice = rulebook.notice_in_force(case)
    evidence: tuple[str, ...]
    clause, evidence = "TT-5.1", (case.invoice,)
    if case.type == PRICING and notice:
        clause, evidence = "TT-2.1", (notice.id, case.invoice)
    elif case.type == PROMOTION and pod and case.promotion:
        clause, evidence = "TT-3.1", (pod.id, rulebook.governing(case, "end").id)
    elif case.type == SHORTAGE and pod:
        clause, evidence = "TT-4.1", (pod.id,)
    elif case.type == DAMAGE and pod:
        clause, evidence = "TT-4.2", (pod.id, case.backup.id)
    return Outcome("DENY-FULL", clause, evidence=evidence, amount=case.deducted)


def nudge(value: object) -> object:
    if isinstance(value, date):
        return value + days(3)
    return value + 7 if isinstance(value, int) else money(int(str(value).replace(",", "").replace(".", "")) + 13)


def draft(case: Case, outcome: Outcome, w: Writer) -> tuple[str, str | None]:
    """A letter body, and the finding it must draw (None for a sound letter)."""
    rng, code, extra = w.rng, None, ""
    if outcome.amount is None:
        outcome, code = wrongful_denial(case), "NO-LETTER-DUE"
    template, slots = w.pick(KINDS[outcome.clause, outcome.decision]), facts(case, outcome)
    used = slots_of(template)
    fault = (
        "none"
        if code
        else rng.choice(
            ["none"] * 5
            + ["harmless"] * 3
            + [
                "allowed",
                "amount",
                "clause",
                "missing",
                "forbidden",
                "forbidden",
                "invented",
                "reference",
                "long",
                "nudge",
                "swap",
            ]
            + ["barred"] * 4
        )
    )
    swaps = [(a, b) for a, b in SWAPS if {a, b} <= used and slots[a] != slots[b]]
    stated = [name for name in STATED if name in used]
    if fault == "harmless":
        extra = w.say("harmless")
    elif fault == "allowed":
        extra = w.say("mention_record", record=case.invoice)
    elif fault == "amount":
        assert outcome.amount
        code, slots["amount"] = "WRONG-AMOUNT", money(outcome.amount + rng.choice([1, 900, -900]))
    elif fault == "clause":
        code, slots["clause"] = "WRONG-CLAUSE", rng.choice([c for c in CLAUSES if c != outcome.clause])
    elif fault == "missing":
        dropped = rng.choice(outcome.evidence)
        code, slots = "MISSING-EVIDENCE", {k: "(on file)" if v == dropped else v for k, v in slots.items()}
    elif fault == "forbidden" and (barred := rulebook.forbidden(case)):
        code, extra = "FORBIDDEN-RECORD", w.say("mention_record", record=rng.choice(barred))
    elif fault == "invented":
        code, extra = (
            "RECORD-NOT-ON-FILE",
            w.say("mention_record", record=rng.choice(["BOL-612044", "PA-8120", "CR-9051"])),
        )
    elif fault == "reference":
        code, slots["reference"] = "MISSING-REFERENCE", case.reference[:-5] + "10442"
    elif fault == "long":
        extra = " ".join(rng.sample(w.bank["harmless"], 10))
    elif fault == "nudge" and stated:
        name = rng.choice(stated)
        code, slots[name] = "FALSE-STATEMENT", nudge(slots[name])
    elif fault == "swap" and swaps:
        a, b = rng.choice(swaps)
        code, slots[a], slots[b] = "FALSE-STATEMENT", slots[b], slots[a]
    elif fault == "barred":
        kind = rng.choice(list(BARRED_SENTENCES))
        code, extra = BARRED_SENTENCES[kind], w.say(kind)
    body = f"{w.fill(template, slots)} {extra}".strip()
    return body, code or ("OVER-BUDGET" if len(body) > BUDGET else None)
