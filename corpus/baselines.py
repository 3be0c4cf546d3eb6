"""Ways of deciding a case without ctt, to score beside it. Each takes a case file and its key."""

import re
from collections.abc import Callable
from dataclasses import replace
from datetime import date
from pathlib import Path

from corpus import letters, regex_reader, rulebook
from corpus.build import answer
from corpus.records import Case, Notice
from corpus.score import Row

Baseline = Callable[[Path, Case], Row]


def accept_everything(_: Path, case: Case) -> Row:
    return answer(case, rulebook.VALID)


def deny_everything(_: Path, case: Case) -> Row:
    return answer(case, letters.wrongful_denial(case))


def trust_the_panel(path: Path, case: Case) -> Row:
    """Takes from the match panel all that it shows, and is given the rest of the true records."""
    panel = path.read_text(encoding="utf-8").partition("DESK SYSTEM MATCH")[2].partition("NOTES ON FILE")[0]
    window, rate, credited, delivery, price, logged = (
        re.split(r"\s{2,}", row.strip())[1] for row in panel.splitlines()[1:7]
    )
    days = [date.fromisoformat(day) for day in regex_reader.DATE.findall(window)]
    cents = {text: sum(regex_reader.amounts(text)) for text in (rate, price)}
    short = case.backup.cases if delivery.endswith("EXCEPTION") else 0
    keyed = replace(
        case,
        amendments=[],
        promotions=[replace(case.promotion, start=days[0], end=days[1], rate=cents[rate])] if case.promotion else [],
        lines=[replace(case.line, off_rate=int(credited == "YES"), off_promotion=case.backup.promotion)],
        deliveries=[
            replace(d, invoice=case.invoice, short=short) for d in case.deliveries if delivery.startswith(d.id)
        ],
        notices=[
            Notice(n.id, case.backup.item, n.price, case.po_date, n.announced)
            for n in case.notices
            if n.price == cents[price]
        ][:1],
        backup=replace(case.backup, written=None if logged == "n/a" else date.fromisoformat(logged)),
    )
    return answer(case, rulebook.decide(keyed))


def regular_expressions(path: Path, _: Case) -> Row:
    return regex_reader.answer(path)


BASELINES: dict[str, Baseline] = {
    "accept everything": accept_everything,
    "deny everything": deny_everything,
    "trust the match panel": trust_the_panel,
    "regex reader": regular_expressions,
}
