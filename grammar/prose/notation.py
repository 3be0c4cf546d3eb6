"""Reads a receiver's notation: how many cases of one item stood noted as short when they signed."""

from collections.abc import Mapping
from dataclasses import dataclass

from grammar.facts import Open, one_of
from grammar.prose.counts import resolve_negations, role_of
from grammar.prose.doubt import Doubt, account, discard_noise, unexplained, use
from grammar.prose.phrases import Passage, Word, any_has, first, meant
from grammar.prose.voices import after_signing, drivers_words, items_of, mark_recoveries

TOPICS = ("noise", "short", "complete", "fine", "got", "due", "back", "other", "sign", "exception", "driver", "he", "receiver", "label", "time", "later", "dispute", "quantity", "rest", "unit")


@dataclass(frozen=True)
class Load:
    """What the delivery should have held."""

    item: str
    total: int | Open
    lines: Mapping[str, int | Open]


@dataclass(frozen=True)
class Count:
    word: Word
    role: str
    item: str
    """Empty if the text names none."""

    @property
    def value(self) -> int:
        return int(self.word.value)


def read_notation(passage: Passage, load: Load) -> int | Open:
    try:
        discard_noise(passage)
        resolve_negations(passage)
        mark_recoveries(passage)
        short = _short(passage, load)
        use(passage.find("count", "product", "id", "date"))
        use([word for word in passage.find("not") if word.clause.has("noise", "driver", "he", "other", "rest", "label") and not word.clause.has("count", "unit") or word.clause.has("other", "until")])
        account(passage, TOPICS, "not", "hedge", "withdraw" if short else "hedge")
    except Doubt as doubt:
        return Open(str(doubt))
    return short


def _short(passage: Passage, load: Load) -> int | Open:
    if not passage:
        raise Doubt("the notation is empty")
    drivers, later = drivers_words(passage), after_signing(passage)
    full = {load.total, *load.lines.values()}
    roles = {word: _role(word, full) for word in passage.find("count")}
    items = items_of(passage, [word for word, role in roles.items() if role != "due"], load.item)
    counts = [Count(word, role, items.get(word, "")) for word, role in roles.items()]
    ours = [c for c in counts if c.word not in drivers and c.word not in later and c.item in ("", load.item)]
    aside = [c for c in counts if c not in ours and c.role != "due"]
    ours = [c for c in ours if not c.word.has("denied") and not (c.role != "short" and c.value in {a.value for a in aside})]
    _refuse_the_unclear(passage, drivers)
    whole = [word for word in _complete(passage, load, roles) if word not in drivers]
    firm = [word for word in whole if word.has("complete", "count") and not _of_the_rest(word, load)]
    lacking = [c for c in ours if c.role in ("short", "back", "")]
    if passage.has("back") and any(c.role in ("short", "back") for c in lacking):
        return _after_recovery(passage, lacking, bool(firm), bool(later))
    noted = {c.value for c in ours if c.role == "short"} | _implied(ours, counts, load)
    for count in ours:
        if not count.role and count.value not in noted and not (firm and not passage.has("short", "less") and not count.word.clause.has("unknown")):
            raise Doubt(f"what {unexplained(count.word)} counts is unclear")
    if noted:
        if firm or later and not passage.has("sign"):
            raise Doubt("it says both that the delivery was complete and that cases were short")
        _refuse_a_change(passage, drivers)
        return one_of("it gives different counts of the shortage", *sorted(noted))
    for word in passage.find("short"):
        told = word in drivers or word in later or any(c.word.sentence is word.sentence or c.role == "short" for c in aside)
        elsewhere = word.clause.has("product") and all(w.value != load.item for w in word.clause.find("product"))
        mine = any(w.value == load.item and not w.has("denied") for w in word.clause.find("product")) and word not in drivers and word not in later
        if mine and not word.clause.has("count") or not (told or elsewhere):
            raise Doubt(f"{passage.quote(word.clause)} gives no count of cases")
    if any(c.role == "short" and c.item in ("", load.item) for c in aside):
        agreed = any(word not in drivers and not word.has("got") for word in passage.find("agree")) and not passage.has("dispute", "not")
        alone = len(passage.segments) == 1 and not passage.has("sign", "we", "receiver") and passage.has("say") and not later
        if not (whole and not (agreed and not firm) or alone or later and passage.has("sign") and _only_later(passage, later)):
            raise Doubt("it does not say what the receiver signed for")
    elif not (whole or aside or any(c.role == "other" for c in ours) or passage.has("got") and not passage.has("unknown", "exception", "partly", "vague", "less", "only")):
        raise Doubt("it does not say whether anything was short")
    return 0


def _role(word: Word, full: set[int | Open]) -> str:
    role = role_of(word)
    if word.value in full:
        lone = len(word.clause.find("count")) == 1 and not any_has(word.before()[:3], "of") and not word.clause.has("denial")
        return "short" if role == "short" and lone and not word.passage.find("count")[1:] else "due"
    if any_has(word.before()[:2], "of") and word.step(-1).step(-1).has("count", "unit") and role in ("got", "due"):
        return "due"
    big = any(isinstance(whole, int) and whole / 2 < word.value < whole for whole in full)
    if role in ("due", "", "other") and big and any(other.value in full for other in word.passage.find("count")) and not word.clause.has("other", "unknown"):
        return "got"
    return "" if role in ("got", "due") and not big and word.passage.has("short") else role


def _complete(passage: Passage, load: Load, roles: dict[Word, str]) -> list[Word]:
    """The words which say that everything came."""
    words = [word for word in passage.find("complete") if not word.clause.has("back") or word.clause.has("sign")]
    words = [word for word in words if not (word.text in ("clean", "clear", "whole", "entire", "full", "fully", "completed") and not (word.clause.has("sign", "got") and not word.clause.has("short")))]
    words += [word for word in passage.find("fine") if word.clause.has("quantity", "denial", "product", "got", "due") or len(word.clause) < 3]
    words += [word for word in passage.find("all") if word.clause.has("got", "sign") and not word.clause.has("short", "other", "count", "due")]
    for word, role in roles.items():
        signed = role_of(word) == "got" or word.step(-1).has("all") and not word.clause.has("due")
        if role == "due" and word.value in (load.total, load.lines.get(load.item)) and signed and not word.has("denied"):
            if all(other.value == word.value for other in word.clause.find("count")) and not any_has(word.before()[:3], "of", "not") and not word.clause.has("due", "short"):
                words.append(word)
    return words


def _of_the_rest(word: Word, load: Load) -> bool:
    """`All other lines complete` says nothing of the claimed item."""
    products = word.clause.find("product") or ([] if word.segment.has("short") else word.segment.find("product"))
    others = bool(products) and all(product.value != load.item for product in products)
    return others or word.clause.has("rest") or word.sentence.has("except")


def _implied(ours: list[Count], counts: list[Count], load: Load) -> set[int]:
    """The shortage that follows from what was due and what was received."""
    found = set()
    elsewhere = sum({c.item: c.value for c in counts if c.role == "short" and c.item not in ("", load.item)}.values())
    for got in (count for count in ours if count.role == "got"):
        stated = [c.value for c in counts if c.role == "due" and c.value >= got.value and c.item in ("", load.item)]
        usual = [load.lines.get(load.item)] if got.item else []
        dues = stated + [due for due in (*usual, load.total) if isinstance(due, int) and due >= got.value]
        if not dues:
            raise Doubt(f"{unexplained(got.word)} is more than was due")
        due = min(dues if got.item else stated or dues)
        if not stated and got.value * 2 <= due:
            raise Doubt(f"what {unexplained(got.word)} counts is unclear")
        found.add(due - got.value - (elsewhere if due == load.total else 0))
    if any(value < 0 for value in found):
        raise Doubt("its counts do not agree")
    return found - {0}


def _refuse_the_unclear(passage: Passage, drivers: set[Word]) -> None:
    for word in passage.find("refuse"):
        if word not in drivers and not word.clause.has("driver", "he") or word.clause.has("count", "unit", "them"):
            if not passage.has("surplus") and not word.clause.has("sign", "agree"):
                raise Doubt(f"{unexplained(word)} leaves open whether those cases were received")
    for word in passage.find("heap"):
        if word.clause.has("short") and not word.clause.has("count"):
            raise Doubt(f"{unexplained(word)} is not a count of cases")
    for word in passage.find("count"):
        after = word.after()[:3]
        if [w.text for w in after[1:2]] == ["of"] and after[0].has("unit") and any_has(after[2:], "unknown") and word.clause.has("short"):
            raise Doubt(f"{unexplained(after[2])} is not an item on the invoice")


def _refuse_a_change(passage: Passage, drivers: set[Word]) -> None:
    """A shortage that is called the first count, or followed by a delivery, may not have stood at signing."""
    for word in passage.find("first", "before", "then", "bring", "find"):
        if word in drivers or passage.has("rest") and word.has("first"):
            continue
        bare = not word.clause.has("short", "count", "say", "sign", "product", "agree", "got", "noise")
        pronoun = word.has("bring", "find") and word.clause.has("them", "all") and not word.clause.has("short", "count", "rest", "due") and passage.has("before", "then")
        if word.has("first") and word.clause.has("short") and word.text not in ("first", "initial") or bare and word.clause.has("unknown") or pronoun:
            raise Doubt(f"{passage.quote(word.clause)} suggests that the count changed")


def _only_later(passage: Passage, later: set[Word]) -> bool:
    return all(word in later for word in passage.find("short"))


def _after_recovery(passage: Passage, counts: list[Count], complete: bool, later: bool) -> int | Open:
    recovery = passage.find("back")[-1]
    signed = [word for word in passage.find("sign") if word.at > recovery.at or word.sentence.has("before", "until", "then") or complete or word.step(-1).text in ("at", "when")]
    if later or not signed or any(word.has("future") for word in recovery.clause):
        raise Doubt("whether the shortage was made good before signing is unclear")
    use([word for word in passage if word.text in ("disregard", "void", "ignore", "correction", "error") or word.has("withdraw")])
    values = sorted({count.value for count in counts}, reverse=True)
    back = {count.value for count in counts if count.role == "back"}
    short = {count.value for count in counts if count.role == "short"}
    remains = [word for word in passage.find("rest", "partly") if not word.clause.has("denial", "complete", "not") and not first(meant(word.after())[:1], "noise", "label", "receiver", "buyer").tags]
    if len(values) == 1:
        everything = back or complete or any(word.clause.has("all", "them", "complete") for word in passage.find("back"))
        stands = any(word.at > recovery.clause[-1].at and not word.clause.has("first") and word.clause.has("sign") for word in passage.find("short"))
        if everything and not remains and not stands:
            return 0
    elif not complete:
        first_count, *rest = values
        left = {first_count - value for value in back & {*rest}} | (short - back) & {*rest}
        if len(left) == 1 and (len(rest) == 1 or sum(rest) == first_count) and (first_count in short or len(rest) == 2 or first_count not in back):
            return left.pop()
        if len(rest) == 1 or sum(rest) == first_count:
            return one_of("which count stood at signing is unclear", *rest, first_count - rest[0])
    raise Doubt("how much of the shortage was made good is unclear")
