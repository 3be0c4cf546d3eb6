"""Draws random true records, crowded around each clause's boundary."""

from datetime import date, timedelta
from random import Random
from typing import Any

from corpus.records import (
    DAMAGE,
    PRICING,
    PROMOTION,
    SHORTAGE,
    Amendment,
    Backup,
    Case,
    Delivery,
    Line,
    LogEntry,
    Notice,
    Promotion,
)

CUSTOMERS = [
    ("Harrowgate Grocers", "HGR"),
    ("Bellwether Foods Co-op", "BFC"),
    ("Oakmere Wholesale", "OMW"),
    ("Tindall & Rowe", "TRO"),
    ("Kestrel Markets", "KMK"),
    ("Northfold Stores", "NFS"),
]
ITEMS = [
    ("rolled barley", "500 g x 12"),
    ("apricot jam", "340 g x 6"),
    ("rye crispbread", "250 g x 18"),
    ("green lentils", "1 kg x 10"),
    ("cider vinegar", "500 ml x 12"),
    ("almond granola", "400 g x 8"),
    ("basil pesto", "190 g x 12"),
    ("egg noodles", "375 g x 20"),
]
KINDS = ["email", "email", "letter", "fax"]
NOTHING_SHORT = [
    "pod_clean",
    "pod_clean_distractor",
    "pod_short_other_item",
    "pod_short_made_good",
    "pod_driver_only",
    "pod_short_after_signing",
]
SOME_SHORT = [
    "pod_short_item",
    "pod_short_no_item",
    "pod_short_implied",
    "pod_short_both_items",
    "pod_short_partly_made_good",
    "pod_driver_disagrees",
]
NOT_SIGNED = ["status_never_returned", "status_returned_unsigned", "status_withdrawn", "status_one_party"]


def days(n: int) -> timedelta:
    return timedelta(days=n)


def draw(rng: Random, number: int) -> Case:
    customer, code = rng.choice(CUSTOMERS)
    invoice_date = date(2025, 10, 1) + days(rng.randrange(300))
    codes = rng.sample(range(20000, 70000), 3)
    lines = [
        Line(str(item), name, pack, 60 * rng.randint(2, 20), rng.randrange(1200, 4200, 6))
        for item, (name, pack) in zip(codes, rng.sample(ITEMS, rng.choice([2, 2, 3])), strict=False)
    ]
    line = rng.choice(lines)
    case = Case(
        id=f"DDC-{number:04}",
        customer=customer,
        account=str(rng.randrange(10000, 20000)),
        reference=f"{code}-D{rng.randrange(70000, 99999)}",
        type=rng.choice([PROMOTION, PROMOTION, SHORTAGE, SHORTAGE, DAMAGE, PRICING, PRICING, PROMOTION]),
        deducted=0,
        taken=invoice_date,
        threshold=rng.choice([100000, 100000, 50000, 250000]),
        deduction_window=rng.choice([90, 120, 180]),
        damage_window=rng.choice([7, 10, 14, 15]),
        invoice=f"INV-{rng.randrange(3000000, 4000000)}",
        invoice_date=invoice_date,
        po=f"PO-{rng.randrange(700000, 800000)}",
        po_date=invoice_date - days(rng.randint(5, 16)),
        lines=lines,
        backup=Backup(f"CB-{rng.randrange(7000, 8000)}", invoice_date, line.item, line.cases),
    )
    late = rng.random() < 0.08
    wait = (
        case.deduction_window + rng.choice([1, 1, 2, 30])
        if late
        else rng.choice(
            [case.deduction_window, rng.randint(60, case.deduction_window), rng.randint(60, 85), rng.randint(60, 85)]
        )
    )
    case.taken = invoice_date + days(wait)
    case.backup.received = case.taken + days(rng.randint(0, 4))
    shipped = invoice_date - days(rng.choice([0, 0, 1, 2]))
    delivery = Delivery(
        f"BOL-{rng.randrange(500000, 600000)}",
        case.invoice,
        shipped,
        shipped + days(rng.randint(2, 5)),
        *notation(rng, rng.choice([0, 0, 0, 12])),
    )
    {PROMOTION: promotion, SHORTAGE: shortage, DAMAGE: damage, PRICING: pricing}[case.type](rng, case, delivery)
    missing = rng.random() < 0.06
    case.deliveries = [] if missing else [delivery]
    if rng.random() < (0.8 if missing else 0.35):
        other = shipped + days(rng.choice([-4, -2, 2, 3]))
        case.deliveries.append(
            Delivery(
                f"BOL-{int(delivery.id[4:]) + 1}",
                f"INV-{int(case.invoice[4:]) + 1}",
                other,
                other + days(3),
                *notation(rng, rng.choice([0, 24])),
            )
        )
        rng.shuffle(case.deliveries)
    correspondence(rng, case, code)
    return case


def notation(rng: Random, short: int) -> tuple[str, int]:
    return rng.choice(SOME_SHORT if short else NOTHING_SHORT), short


def shortage(rng: Random, case: Case, delivery: Delivery) -> None:
    claimed = case.backup.cases = rng.randint(8, 72)
    case.deducted = claimed * case.line.price
    noted = rng.choice(
        [0, 0, 0, claimed, claimed, claimed + 3, rng.randint(2, claimed - 2), rng.randint(2, claimed - 2)]
    )
    delivery.notation, delivery.short = notation(rng, noted)
    if rng.random() < 0.04:
        delivery.notation, delivery.short = "pod_unclear", None


def damage(rng: Random, case: Case, delivery: Delivery) -> None:
    claim = case.backup
    claim.cases = rng.randint(6, 60)
    case.deducted = claim.cases * case.line.price
    claim.found = delivery.delivered + days(rng.randint(1, 2))
    if rng.random() < 0.6:
        claim.phoned = claim.found + days(rng.randint(0, 2))
    if not claim.phoned or rng.random() < 0.8:
        claim.written = delivery.delivered + days(case.damage_window + rng.choice([-2, -1, 0, 0, 1, 1, 4, 12]))
        claim.written_kind = rng.choice(KINDS) if rng.random() < 0.5 else None


def pricing(rng: Random, case: Case, _: Delivery) -> None:
    line, claim = case.line, case.backup
    claim.paid = line.price - rng.randrange(60, 400, 2)
    case.deducted = claim.cases * (line.price - claim.paid)
    between = rng.randint(claim.paid + 10, line.price - 10)
    price = rng.choice([line.price, line.price, line.price + 30, claim.paid, claim.paid, between, between])
    rival = claim.paid if price != claim.paid else line.price
    ids = iter(f"PN-{n}" for n in rng.sample(range(100, 999), 5))

    def add(item: str, price: int, effective: date, **more: Any) -> None:
        announced = min(effective - days(rng.randint(45, 60)), case.po_date - days(2))
        case.notices.append(Notice(next(ids), item, price, effective, announced, **more))

    if rng.random() > 0.1:
        add(line.item, price, case.po_date - days(rng.choice([0, 1, 40, 75])))
        if rng.random() < 0.6:
            add(line.item, rival, case.po_date - days(rng.randint(150, 300)))
    trap = rng.choice(["none", "future", "future", "postponed", "withdrawn"])
    if trap == "future":
        add(line.item, rival, case.po_date + days(rng.choice([1, 3, 30])))
    elif trap == "postponed":
        add(
            line.item,
            rival,
            case.po_date + days(rng.randint(1, 15)),
            first_effective=case.po_date - days(rng.randint(0, 9)),
        )
    elif trap == "withdrawn":
        add(line.item, rival, case.po_date - days(rng.randint(0, 20)), withdrawn=True)
    if rng.random() < 0.3:
        other = rng.choice([x for x in case.lines if x is not line])
        add(other.item, other.price, case.po_date - days(rng.randint(0, 30)))
    rng.shuffle(case.notices)


def promotion(rng: Random, case: Case, delivery: Delivery) -> None:
    line, claim = case.line, case.backup
    other = rng.choice([x for x in case.lines if x is not line])
    end = delivery.shipped + days(rng.choice([-9, -4, -1, 0, 0, 6, 12, 20, 29, 33]))
    start = end - days(rng.choice([29, 32]))
    number = rng.randrange(2000, 3000)
    named = Promotion(
        f"PC-{number}",
        start - days(rng.randint(25, 40)),
        [line.item, other.item][: rng.choice([1, 1, 2])],
        start,
        end,
        rng.randrange(120, 600, 10),
    )
    claim.promotion, claim.rate = named.id, named.rate + rng.choice([0, 0, 40, 75])
    claim.cases = rng.choice([line.cases, line.cases, line.cases - 24])
    case.deducted = claim.cases * claim.rate
    missing = rng.random() < 0.08
    if not missing:
        case.promotions.append(named)
        amend(rng, case, named, delivery.shipped)
    decoy = Promotion(
        f"PC-{number + 1}",
        start - days(30),
        [rng.choice(case.lines).item],
        delivery.shipped - days(10),
        delivery.shipped + days(10),
        claim.rate + 25,
    )
    if missing or rng.random() < 0.25:
        case.promotions.insert(rng.randint(0, len(case.promotions)), decoy)
        if rng.random() < 0.3:
            case.amendments.append(
                Amendment(
                    f"PA-{rng.randrange(5000, 6000)}",
                    decoy.id,
                    "status_countersigned",
                    decoy.start,
                    decoy.start + days(3),
                    rate=decoy.rate + 30,
                )
            )
    credit = rng.random()
    if credit < 0.10:
        line.off_rate, line.off_promotion = named.rate, named.id
    elif credit < 0.16:
        line.off_rate, line.off_promotion = 0, named.id
    elif credit < 0.22:
        named.items = [line.item, other.item]
        other.off_rate, other.off_promotion = named.rate, named.id
    elif credit < 0.28:
        line.off_rate, line.off_promotion = decoy.rate, decoy.id


def amend(rng: Random, case: Case, named: Promotion, shipped: date) -> None:
    """Adds up to two amendments, on different days, of which at most one changes the window."""
    assert case.backup.rate
    first = rng.randrange(4000, 4990)
    offsets = rng.sample([-14, -8, -3, 0, 1, 2, 6], rng.choice([0, 1, 1, 1, 2]))
    for index, offset in enumerate(offsets):
        signed = named.end + days(offset)
        status = rng.choices(["status_countersigned", rng.choice(NOT_SIGNED), "status_unclear"], [64, 32, 4])[0]
        a = Amendment(
            f"PA-{first + index}",
            named.id,
            status,
            min(signed, named.end) - days(rng.randint(3, 9)),
            signed if status == "status_countersigned" else None,
        )
        change = "rate" if index else rng.choice(["rate", "rate", "window", "end", "end", "both"])
        if change in ("rate", "both"):
            a.rate = rng.choice([r for r in (case.backup.rate, named.rate + 20, named.rate - 30) if r != named.rate])
        if change != "rate":
            a.end = max(named.end + days(2), shipped + days(rng.choice([-1, 0, 7])))
        if change in ("window", "both"):
            a.start = named.start + days(rng.choice([-7, 3]))
        case.amendments.append(a)


def correspondence(rng: Random, case: Case, code: str) -> None:
    claim = case.backup
    first = rng.randrange(6000, 6990)

    def log(day: date, kind: str, reference: str | None = None, promise: bool = False) -> None:
        case.log.append(LogEntry(f"CR-{first + len(case.log)}", day, kind, reference, promise))

    day, kind, number = case.invoice_date - days(rng.randint(1, 30)), rng.choice(KINDS), rng.randrange(1000, 9000)
    cites = rng.choices(["none", "reference", "dated", "agreement"], [62, 14, 14, 10])[0]
    held = rng.random() < 0.68
    if cites == "reference":
        claim.cites_reference, claim.cites_kind = f"{code}-C{number}", kind
        log(day, kind, f"{code}-C{number if held else number + 9}", rng.random() < 0.5)
    elif cites == "dated":
        claim.cites_kind, claim.cites_date = kind, day
        near_misses = [(day + days(1), kind), (day, "fax" if kind != "fax" else "letter")]
        log(*((day, kind) if held else rng.choice(near_misses)), promise=rng.random() < 0.5)
    claim.mentions_agreement = cites == "agreement"
    if claim.written and claim.written_kind:
        log(claim.written, claim.written_kind)
    if rng.random() < 0.3:
        log(
            day - days(rng.randint(3, 20)),
            rng.choice(KINDS),
            rng.choice([None, f"{code}-C{number + 400}"]),
            rng.random() < 0.5,
        )
    case.log.sort(key=lambda entry: entry.date)
