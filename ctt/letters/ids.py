"""Checks the ids and item codes in a letter, and collects the records that it cites."""

import re
from dataclasses import dataclass, field

from ctt.letters.terms import FALSE
from ctt.results.verdict import Finding
from grammar.facts import Case
from grammar.prose.backup import USUAL_PREFIXES
from grammar.prose.phrases import Passage, Word
from grammar.rules.syntax import Rules
from grammar.values import prefix

NOUNS = {
    "invoice": "invoice",
    "order": "order",
    "deliveries": "delivery",
    "promotions": "promotion",
    "amendments": "amendment",
    "notices": "notice",
    "backup": "backup",
    "deduction": "deduction",
    "log": "correspondence",
}
"""An id also stands for the noun of its kind, so `on INV-1` reads as `on the invoice`."""
_KIND_OF_NOUN = {noun: kind for kind, noun in NOUNS.items()}


@dataclass
class Ids:
    records: dict[str, tuple[int, int]] = field(default_factory=dict)
    """Each id cited, with where it first stands."""
    findings: list[Finding] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)
    unsure: set[Word] = field(default_factory=set)
    """Ids and items whose use cannot be confirmed."""

    def contradict(self, word: Word, message: str, help: str) -> None:
        self.findings.append(Finding(FALSE, message, help, word.start, word.end))


def read_ids(passage: Passage, case: Case, rules: Rules) -> Ids:
    """Also retags a number that is an id or an item, and gives each id the text of its noun."""
    ids = Ids()
    on_file = {record.id: kind for kind, _, record in case.records()}
    reference, order = case.deduction.reference, case.invoice.order
    kinds = USUAL_PREFIXES | {prefix(id): kind for id, kind in on_file.items() if id.isupper()}
    kinds |= {prefix(str(order)): "order", prefix(str(reference)): "deduction"}
    not_records = [case.id, rules.name, *(entry.reference for entry in case.log)]
    quoted = _place_of(reference, passage.text) if isinstance(reference, str) else range(0)
    only_ids = {"order": order, "deduction": reference, "terms": rules.name}
    for word in passage.find("id", "count", "product"):
        if word.has("count") and word.text in (*on_file, order):
            word.value = word.text
            word.retag(["id"], ["count"])
        if word.start in quoted or word.value in not_records:
            word.text = NOUNS["deduction"] if word.value == reference else word.text
            word.retag(["id"], ["count"])
        elif _is_an_item(word):
            word.retag(["product"], ["count"])
            _check_item(word, case, ids)
        elif word.has("id"):
            kind = on_file.get(word.value) or ("order" if word.value == order else kinds.get(prefix(word.value), ""))
            _check_id(word, kind, only_ids.get(kind), bool(quoted), ids)
            _check_noun(word, kind, ids)
            word.text = NOUNS.get(kind, word.text)
    if not isinstance(reference, str):
        ids.unchecked.append("(The customer's reference was not read from the file.)")
    elif not quoted:
        strangers = list(ids.records) if on_file.keys().isdisjoint(ids.records) else []
        ids.findings.append(_missing_reference(reference, strangers))
    return ids


def _place_of(reference: str, text: str) -> range:
    found = re.search(rf"(?<![\w-]){re.escape(reference)}(?![\w-])", text, re.I)
    return range(*found.span()) if found else range(0)


def _is_an_item(word: Word) -> bool:
    return word.has("product") or (word.has("count") and word.step(-1).text in ("item", "sku", "product", "article"))


def _check_item(word: Word, case: Case, ids: Ids) -> None:
    claimed = case.backup.item
    if not isinstance(claimed, str):
        ids.unsure.add(word)
    elif str(word.value) != claimed:
        ids.contradict(word, f"the item claimed is {claimed}", f"write {claimed}")


def _check_id(word: Word, kind: str, only_id: object, quotes_reference: bool, ids: Ids) -> None:
    """`only_id` is the right id where a case has just one of the kind, and None where it has records."""
    if isinstance(only_id, str):
        reported_as_missing = kind == "deduction" and not quotes_reference
        if word.value != only_id and not reported_as_missing:
            ids.contradict(word, f"the {NOUNS.get(kind, kind)} is {only_id}, not {word.text}", f"write {only_id}")
    elif only_id is None and (kind or (quotes_reference and not _may_be_a_code(word))):
        ids.records.setdefault(word.value, (word.start, word.end))
    else:
        ids.unsure.add(word)


def _may_be_a_code(word: Word) -> bool:
    """`Reason code A12` cites no record."""
    return word.follows(2, "trade") and len(word.text) <= 5


def _check_noun(word: Word, kind: str, ids: Ids) -> None:
    """`Invoice BOL-1` calls a record by the wrong noun."""
    called = kind if word.mark else _KIND_OF_NOUN.get(word.step(-1).text, kind)
    if kind and called not in (kind, "log") and {called, kind} != {"promotions", "amendments"}:
        ids.contradict(word, f"{word.text} is no {NOUNS[called]}", "name the right record")


def _missing_reference(reference: str, strangers: list[str]) -> Finding:
    why = f"; it cites {', '.join(strangers)}, so it seems to be for another case" if strangers else ""
    message = f"the letter does not quote the customer's reference, {reference}{why}"
    return Finding("MISSING-REFERENCE", message, f"quote {reference}")
