"""A conventional baseline: reads case files with keywords near numbers and dates, then applies the rulebook."""

import argparse
import json
import re
from datetime import date
from pathlib import Path

from corpus import build, rulebook
from corpus.records import (
    DAMAGE,
    PRICING,
    PROMOTION,
    Amendment,
    Backup,
    Case,
    Delivery,
    Line,
    LogEntry,
    Notice,
    Promotion,
)

MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
ONES = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen""".split()
TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
MONTH, DAY = rf"(?P<m>{'|'.join(MONTHS)})[a-z]*\.?", r"(?P<d>\d\d?)(?:st|nd|rd|th)?"
SPELLED_DATES = [re.compile(rf"\b{form},?[ -](?P<y>\d{{4}})\b") for form in (f"{DAY}[ -]{MONTH}", f"{MONTH} {DAY}")]

# Every pattern below is matched against lower-case text whose dates have been rewritten as ISO.
DATE = re.compile(r"\d{4}-\d\d-\d\d")
MONEY = re.compile(r"(?<![\d.])\d[\d,]*\.\d\d(?!\d)")
ID = re.compile(r"\b[a-z]{2,4}-[a-z]?\d{3,}\b")
KIND = re.compile(r"\b(e-?mail|letter|fax)")
SENTENCE = re.compile(r"(?<=[.?!])\s+")
CLAUSE = re.compile(r"[.;,|()]\s|\s[/-]+\s|\s(?=(?:but|and|while|when|whereas|although|though)\b)")
NUMBER_WORD = re.compile(rf"\b(?:({'|'.join(TENS)})(?:-({'|'.join(ONES[1:10])}))?|({'|'.join(ONES[2:])}))\b")
UNIT = r"(?:cs|cases?|ctns?|cartons?|pcs|pieces|boxes)\b"
COUNT = re.compile(rf"(?<![\w.,:#])\d{{1,4}}(?=(?:{UNIT})|\b(?![.,:]\d))")
NOISE = re.compile(
    rf"{DATE.pattern}|{ID.pattern}|\b(?:door|dr|bay|dock|gate|lane|aisle|seal|trailer|trlr|truck|unit|dc|depot|dept|plt|"
    rf"pallet|stop|route|code|vendor|store|shift|slot|pro|ext|temp|reefer|badge|no\.)[ #]+\d+\b(?! ?(?:{UNIT}|short))|"
    r"\b\d+[ -]?(?:%|(?:min|minute|h|hr|hour|day|week|pallet|plt|skid|layer|store|photo|degree|line|item|time|count|"
    r"recount|member|checker|signature|sku|product|tally|tallie|of (?:us|our))s?\b|people|staff|separate)"
)

SHORT = re.compile(
    r"short(?!er|-dated| on dock)|\bsh(?:tg|rt|t)\b|missing|\blight\b|\bshy\b|\bunder\b|lack|absent|defici|"
    r"wanting|fewer|\bless\b|minus|below|\bdown\b|outstanding|undeliver|unaccounted|\bexcept\b|exclud|"
    r"no.show|never|fail|unable|(?:not|n't|cannot) (?:\w+ )?(?:on|here|arriv|rec|deliver|find|found|get|come|"
    r"show|load|there|suppl|tender|ship|in\b)|-\d+ ?cs"
)
COMPLETE = re.compile(
    r"(?<!in)complete|in full|\bfull (?:count|quantit|qty|load|order|deliver|consign|receipt|\d)|\bis full|"
    r"\bclean|\bclear|"
    r"\ball (?:\d+ \w+ )?(?:are |were )?(?:here|present|account|rec|arriv)|(?:signed|signing|signature is) (?:\w+ )?"
    r"for (?:all|every|the (?:full|whole|entire))|\b(?:no|without|nothing|none) (?:\w+ )?(?:short|shtg|os&d|exception|"
    r"missing|discrepanc|lost|remark|outstanding|noted)|(?:short\w*|shtg|open|exceptions?):? (?:none|nil)|"
    r"(?:count|qty|quantit\w+|tally) (?:is |was )?(?:good|correct|agree|ok|match|right|verified)|"
    r"as (?:correct|billed|received)|\b(\d+) of \1\b"
)
REST_IS_FINE = re.compile(r"\b(?:other|rest|else|remainder|remaining|otherwise|neither|not complete)\b[^.;,]*")
DRIVER = re.compile(r"driver|drvr|\bdrv\b|carrier|haulier|trucker|\bhe\b|\bhis\b")
RECEIVER = re.compile(
    r"receiver|rcvr|rcvg|receiving|consignee|\b(?:we|our|ours|i|my|mine|dc|dock|depot|checker|goods-in)\b"
)
RECOVERED = re.compile(
    r"\bfound\b(?! (?:to be|short|missing|no|item|that|while))|locat|recover|turn\w* up|made (?:good|up)|"
    r"brought|produc(?:ed|ing)|supplied|handed over|retriev|replac|yield|picked up|showed up|"
    r"put right|filled|fetch|top\w* up|traced|reduced by|delivered \d|at first|initially|earlier"
)
REMAINING = re.compile(
    r"still|remain|leav|\bnet\b|\bopen\b|outstanding|stands|balance|final|signed|signing|(?:ed|down|cut) to\b"
)
LATER = re.compile(
    r"\blater?\b|afterward|after (?:the|i|we|sign|driver|drvr)|subsequent|next.(?:day|morning)|"
    r"following (?:day|morning|week)|put.?away|post.(?:receipt|deliver|sign)|\bsince\b"
)

TERMS = re.compile(r"ship|window|\bday|open|clos|\bend|start|\brun|qualif|period|rate|allowance|pc-|\d\.\d\d")
STATUS = re.compile(
    r"\b(?:counter|un)?sign|execut|return|withdr|issued|\bsent\b|status|scan|\blog|\bfiled|upload|cancel"
)
UNSIGNED = re.compile(
    r"\bnever\b|withdr|rescind|retract|cancel|void|recall|revok|off the table|pulled|expired|declin|refus|await|"
    r"waiting|pending|verbal|\boral|word of mouth|handshake|\bblank|\bempty|\balone\b|partial|"
    r"\b(?:1|one) of (?:the )?(?:2|two)|\bunsigned|\bwithout\b|\bno(?:t|ne|body|thing)?\b|n't|\bonly\b|lack|"
    r"missing|outstanding|instead of|\bneither|last we"
)
EXECUTED = re.compile(
    r"(?<!not )(?<!never )(?:execut|fully (?:counter)?signed)|both (?:part|sides|compan|sign)|"
    r"two parties signed|second (?:part|sign)|completed (?:it|the|both)|\b2 of 2"
)
HARMLESS = re.compile(
    r"(?:not|n't|only) [^.;]*?until|no signatures? (?:is |are )?(?:outstanding|missing)|"
    r"(?:not|only) (?:\w+ )?(?:scan|log|file|upload|reach)|only (?:the|on)\b"
)
FILED = re.compile(
    r"scan|\blog|\bfil(?:e|ing)|upload|imag|archiv|index|regist|record|enter|keyed|stamp|saved|loaded|receiv"
)
SIGNED = re.compile(r"sign|execut|complet")
CANCELLED = re.compile(
    r"withdr|cancel|rescind|retract|revok|recall|\bvoid|pulled|disregard|called (?:it )?off|scrap|"
    r"\bnever\b|annul|killed|shelved|dropped|not (?:happen|go ahead|proceed)"
)
POSTPONED = re.compile(r"postpon|defer|delay|(?:put|push\w*|moved|set) (?:it )?(?:back|out)|slip|reschedul")
OLD_BEFORE = re.compile(
    r"\b(?:from|was|prior|old|former\w*|previous\w*|hitherto|replac\w+|supersed\w+|retir\w+|place of|"
    r"instead of|rather than|no longer|not|current\w*|existing|outgoing|earlier|had been|strike)\b"
    r"(?:(?!\b(?:to|with|new|now|is|becomes)\b)[^.;|]){0,40}$"
)
WRITING = re.compile(r"writ|wrote|e-?mail|letter|fax|paper")
NO_REPORT = re.compile(
    r"\b(?:this|present) (?:\w+ )?(?:claim|deduction|debit|backup|chargeback)|\bnone\b|(?:until|before) now"
)


def normalise(text: str) -> str:
    """Lower-cases the text and rewrites every spelled-out date as ISO."""
    text = text.lower().replace("’", "'")
    for pattern in SPELLED_DATES:
        text = pattern.sub(lambda m: f"{m['y']}-{MONTHS.index(m['m']) + 1:02}-{int(m['d']):02}", text)
    return text


def dates(text: str) -> list[date]:
    return [date.fromisoformat(found) for found in DATE.findall(text)]


def amounts(text: str) -> list[int]:
    return [int(re.sub(r"\D", "", found)) for found in MONEY.findall(text)]


def denoise(text: str) -> str:
    """Turns number words into digits and blanks numbers that are not case counts."""
    text = NUMBER_WORD.sub(
        lambda m: str(ONES.index(m[3]) if m[3] else 20 + 10 * TENS.index(m[1]) + ONES.index(m[2] or "zero")), text
    )
    return NOISE.sub("_", text)


def counts(text: str) -> list[int]:
    return [int(found) for found in COUNT.findall(text)]


def field(pattern: str, text: str) -> str:
    return str(re.findall(pattern, text, re.M)[0]).upper()


def first_id(text: str) -> str:
    return str(ID.findall(text)[0]).upper()


def rows(section: str) -> list[str]:
    """One string for each record: a line that starts with an id, with any lines that continue it."""
    return [" ".join(row.split()) for row in re.split(rf"\n(?= *{ID.pattern})", section) if ID.match(row.strip())]


def near(text: str, number: int, cue: re.Pattern[str]) -> bool:
    """Whether the cue occurs in a clause that holds this number."""
    return any(number in counts(clause) and cue.search(clause) for clause in CLAUSE.split(text))


def receivers_words(text: str) -> str:
    """Drops what the driver says: a speaker holds until another is named or the sentence ends."""
    kept = []
    for sentence in re.split(r"[.;]\s", text):
        ours = True
        for clause in CLAUSE.split(sentence):
            if DRIVER.search(clause) or RECEIVER.search(clause):
                ours = not DRIVER.search(clause)
            if ours or "signed" in clause and not DRIVER.search(clause):
                kept.append(clause)
    return "; ".join(kept)


def noted_short(text: str, line: Line, lines: list[Line], total: int) -> int:
    """Cases of the claimed item that the receiver noted as short when signing."""
    text = denoise(text)
    other = "|".join(f"{x.item}|{re.escape(x.name)}" for x in lines if x is not line)
    everything = list(dict.fromkeys(counts(text)))
    billed = [n for n in (line.cases, total) if n in everything]
    numbers = [n for n in everything if n not in billed]
    received = [n for n in numbers if n > min(billed or [line.cases]) * 0.6]
    if len(received) < len(numbers):
        numbers = [n for n in numbers if n not in received]
    elif received and billed:
        return min((b - received[0] for b in billed if b > received[0]), default=0)
    own, rival = re.search(f"{line.item}|{re.escape(line.name)}", text), re.search(other, text) if other else None
    if rival:  # counts are taken to come in the same order as the items
        return numbers[0 if own.start() < rival.start() else -1] if own and len(numbers) > 1 else 0
    ours = receivers_words(text)
    if len(numbers) > 1:
        first, *parts = sorted(numbers, reverse=True)
        if len(parts) == 2 and sum(parts) == first:
            return max(reversed(parts), key=lambda n: near(text, n, REMAINING) - 2 * near(text, n, RECOVERED))
        if RECOVERED.search(text) or not DRIVER.search(text):
            return first - parts[0]
        return max(numbers, key=lambda n: (n in counts(ours), near(text, n, RECEIVER)))
    if COMPLETE.search(REST_IS_FINE.sub("", ours)) or LATER.search(text) or RECOVERED.search(text):
        return 0
    return numbers[0] if numbers and SHORT.search(text) else 0


def signing_date(status: str) -> date | None:
    """The day on which both parties had signed, or None."""
    days = sorted(set(dates(status)))
    if (
        not days
        or not EXECUTED.search(status)
        and (UNSIGNED.search(HARMLESS.sub("", status)) or not SIGNED.search(status))
    ):
        return None
    if len(days) == 2:  # either issued then signed, or signed then filed
        clause = next(c for c in CLAUSE.split(status) if str(days[1]) in c)
        filed = FILED.search(status) and (not SIGNED.search(clause) or FILED.search(clause) and "sign" not in clause)
        return days[0] if filed else days[1]
    return days[len(days) // 2]


def read_amendment(row: str, promotion: Promotion) -> Amendment:
    sentences = SENTENCE.split(row)
    cut = next((i for i, s in enumerate(sentences) if i and (STATUS.search(s) or not TERMS.search(s))), len(sentences))
    change, signed = " ".join(sentences[:cut]), signing_date(" ".join(sentences[cut:]))
    new = sorted(set(dates(change)) - {promotion.start, promotion.end})
    return Amendment(
        first_id(row),
        promotion.id,
        "status_countersigned" if signed else "status_never_returned",
        promotion.confirmed,
        signed,
        next((a for a in amounts(change) if a != promotion.rate), None),
        new[0] if len(new) > 1 else None,
        new[-1] if new else None,
    )


def read_promotions(section: str, case: Case) -> None:
    confirmations = [row for row in rows(section) if row.startswith("pc-")]
    for row in confirmations:
        confirmed, start, end = dates(row)[:3]
        case.promotions.append(
            Promotion(first_id(row), confirmed, re.findall(r"\b\d{5}\b", row), start, end, amounts(row)[0])
        )
    for row in rows(section):
        promotion = next((p for p in case.promotions if p.id.lower() in row), None)
        if promotion and row not in confirmations:
            case.amendments.append(read_amendment(row, promotion))


def read_notice(row: str, lines: list[Line]) -> Notice:
    prices = sorted(MONEY.finditer(row), key=lambda m: bool(OLD_BEFORE.search(row[: m.start()])))
    item = next((x.item for x in lines if x.item in row or x.name in row), "")
    withdrawn = bool(CANCELLED.search(row)) and not POSTPONED.search(row)
    return Notice(first_id(row), item, amounts(prices[0][0])[0], max(dates(row)), min(dates(row)), withdrawn)


def read_log_entry(row: str) -> LogEntry:
    kind = KIND.search(row)
    references = [found.upper() for found in ID.findall(row)[1:] if not found.startswith(("inv-", "po-", "pc-"))]
    return LogEntry(
        first_id(row), dates(row)[0], kind[1].replace("-", "") if kind else "", next(iter(references), None)
    )


def read_claim(text: str, case: Case) -> None:
    """Fills in the quantity and the rate or price, preferring the reading that adds up to the amount deducted."""
    claim, line = case.backup, case.line
    clean = denoise(MONEY.sub("_", text))
    numbers = [int(n) for n in re.findall(rf"\b(\d{{1,4}}) ?{UNIT}", clean)] + counts(clean) or [line.cases]
    figures = [a for a in amounts(text) if a not in (case.deducted, line.price)]
    if case.type == PROMOTION:
        claim.promotion = next((found.upper() for found in ID.findall(text) if found.startswith("pc-")), None)
        each = claim.rate = figures[0] if figures else case.deducted // numbers[0]
    elif case.type == PRICING:
        figure = max(figures, default=case.deducted // numbers[0])
        claim.paid = figure if figure > line.price / 2 else line.price - figure
        each = line.price - claim.paid
    else:
        each = line.price
        numbers = [n for n in numbers if n != line.cases] + [line.cases - n for n in numbers]
    claim.cases = next((n for n in numbers if n * each == case.deducted), numbers[0])


def read_citations(text: str, case: Case) -> None:
    """Fills in any correspondence that the backup cites, and the date of a written damage report."""
    claim, report = case.backup, []
    claim.cites_reference = next(
        (
            found.upper()
            for found in ID.findall(text)
            if found.upper() != case.reference
            and not found.startswith(("inv-", "po-", "pc-", "pa-", "pn-", "bol-", "cb-"))
        ),
        None,
    )
    for sentence in SENTENCE.split(text):
        days, kind = dates(sentence), KIND.search(sentence) or KIND.search(text)
        if days and kind and (case.type != DAMAGE or days[0] < case.invoice_date):
            claim.cites_kind, claim.cites_date = kind[1].replace("-", ""), days[0]
        else:
            report.append(sentence)
    written = [
        s for s in report if WRITING.search(s) and not (claim.cites_reference and claim.cites_reference in s.upper())
    ]
    if case.type == DAMAGE and written and not any(NO_REPORT.search(s) for s in written):
        claim.written = max(dates(" ".join(report)), default=None)


def read_case(raw: str) -> Case:
    parts = re.split(r"^([A-Z]+ [A-Z]+|INVOICE).*$", raw, flags=re.M)
    section = {
        name: normalise(body) for name, body in zip(parts[1::2], parts[2::2], strict=True) if name != "DESK SYSTEM"
    }
    header, terms, invoice = section["CASE HEADER"], section["CUSTOMER TRADE"], section["INVOICE"]
    lines = [
        Line(
            item,
            re.sub(r" \d.*", "", name),
            "",
            int(cases.replace(",", "")),
            amounts(price)[0],
            next(iter(amounts(off)), None),
            first_id(off) if ID.search(off) else None,
        )
        for item, name, cases, price, off in re.findall(
            r"^ *\d+ +(\d+) +(.+?) +([\d,]+) +([\d,]+\.\d\d) +(.*)", invoice, re.M
        )
    ]
    backup, _, text = section["CUSTOMER BACKUP"].strip().partition("\n")
    text = " ".join(text.split()).strip('"')
    line = next((x for x in lines if x.item in text or x.name in text), lines[0])
    case = Case(
        id=field(r"^ *case +(\S+)", header),
        customer="",
        account="",
        reference=field(r"customer reference +(\S+)", header),
        type=field(r"deduction type +(.*\S)", header),
        deducted=amounts(field(r"amount deducted(.*)", header))[0],
        taken=dates(field(r"deduction taken(.*)", header))[0],
        threshold=amounts(section["DECLARED DESK"])[0],
        deduction_window=int(field(r"deduction window\D+(\d+)", terms)),
        damage_window=int(field(r"damage window\D+(\d+)", terms)),
        invoice=field(r"^ *invoice +(\S+)", header),
        invoice_date=dates(invoice)[0],
        po=field(r"purchase order (\S+)", invoice),
        po_date=dates(invoice)[1],
        lines=lines,
        backup=Backup(first_id(backup), dates(backup)[0], line.item, line.cases),
    )
    read_claim(text, case)
    read_citations(text, case)
    read_promotions(section.get("PROMOTIONS ON", ""), case)
    for row in rows(section.get("PROOF OF", "")):
        head, _, notation = row.partition("receiver notation:")
        short = noted_short(notation, line, lines, int(field(r"cases (\d+)", head)))
        case.deliveries.append(
            Delivery(first_id(head), field(r"invoice (\S+)", head), dates(head)[0], dates(head)[1], "", short)
        )
    case.notices = [
        read_notice(row, lines) for row in rows(section.get("PRICE NOTICES", "")) if dates(row) and amounts(row)
    ]
    case.log = [read_log_entry(row) for row in rows(section.get("CORRESPONDENCE LOG", "")) if dates(row)]
    return case


def answer(path: Path) -> dict[str, object]:
    try:
        case = read_case(path.read_text(encoding="utf-8"))
        return build.answer(case, rulebook.decide(case))
    except (ArithmeticError, AssertionError, LookupError, OSError, TypeError, ValueError):
        return dict(case=path.stem, decision=None)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", choices=["decide"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--json", action="store_true", help="accepted for compatibility: the output is always JSON")
    for file in sorted(parser.parse_args().folder.glob("*.txt")):
        print(json.dumps(answer(file)))
