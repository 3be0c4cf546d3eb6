"""Gives each count in a notation its role and its speaker."""

from collections.abc import Mapping
from dataclasses import dataclass

from grammar.facts import Open
from grammar.prose.counts import role_of
from grammar.prose.doubt import Doubt
from grammar.prose.items import items_of
from grammar.prose.phrases import Passage, Word, any_has, first, meant
from grammar.prose.timing import after_signing, mark_recoveries
from grammar.prose.voices import drivers_words


@dataclass(frozen=True)
class Load:
    """What the delivery should have held."""

    item: str
    total: int | Open
    lines: Mapping[str, int | Open]

    @property
    def dues(self) -> set[int]:
        return {cases for cases in (self.total, *self.lines.values()) if isinstance(cases, int)}


@dataclass(frozen=True)
class Count:
    word: Word
    value: int
    role: str
    item: str
    """Empty if the text names none."""


class Heard:
    """A notation's counts and its words for completeness, sorted by whose they are."""

    def __init__(self, passage: Passage, load: Load) -> None:
        self.passage, self.load = passage, load
        roles = _roles(passage, load)
        self.drivers, self.later = drivers_words(passage), after_signing(passage)
        items = items_of(passage, [word for word, role in roles.items() if role != "due"], load.item)
        self.counts = [Count(word, word.value, role, items.get(word, "")) for word, role in roles.items()]
        self.aside = [count for count in self.counts if self._is_aside(count) and count.role != "due"]
        """What the driver says, what was added later, and what is of another item."""
        echoes = {count.value for count in self.aside}
        standing = [count for count in self.counts if not self._is_aside(count) and not count.word.has("denied")]
        self.own = [count for count in standing if count.role == "short" or count.value not in echoes]
        """The receiver's counts of the claimed item, up to signing."""
        self.shortages = [count.word for count in self.own if count.role == "short"]
        self.whole = [word for word in self._completeness() if word not in self.drivers]
        """The receiver's words that may say that everything came."""
        self.firm = [word for word in self.whole if _is_firm(word) and not self.of_the_rest(word)]
        """Those that certainly do."""

    def _is_aside(self, count: Count) -> bool:
        return count.word in self.drivers or count.word in self.later or count.item not in ("", self.load.item)

    def _completeness(self) -> list[Word]:
        whole = (self.load.total, self.load.lines.get(self.load.item))
        words = [word for word in self.passage.find("complete", "fine", "all") if _says_complete(word)]
        return words + [count.word for count in self.counts if count.value in whole and _all_received(count.word)]

    def of_the_rest(self, word: Word) -> bool:
        """`All other lines complete` says nothing of the claimed item."""
        products = word.clause.find("product")
        if not products and not word.segment.has("short"):
            products = word.segment.find("product")
        if products and all(product.value != self.load.item for product in products):
            return True
        if word.clause.has("rest") and not word.has("denial"):
            return True
        return word.clause.says("other", "else") or word.sentence.has("except")


def _says_complete(word: Word) -> bool:
    clause = word.clause
    if word.has("denial"):
        return True
    if clause.has("back") and not clause.has("sign"):
        return False
    if word.has("complete") and " " in word.text and not clause.has("due"):
        return True
    if word.has("fine"):
        return _approves_the_count(word)
    if word.text.startswith("complete"):
        return not _is_about_the_work(word)
    if word.text == "in full" or (word.has("complete") and word.step(-1).has("sign")):
        return True
    if clause.has("short", "other", "count", "heap"):
        return False
    stands_alone = word.has("complete") and len(meant(clause)) < 3
    return stands_alone or word.follows(3, "sign", "got") or word.precedes(3, "sign", "got")


def _approves_the_count(fine: Word) -> bool:
    """A bare `OK`, `counted and correct`, `load tallies` or `quantity good`."""
    clause = fine.clause
    if len(clause) < 3 or (clause[0].has("joint") and fine.sentence.has("quantity") and not clause.has("thing")):
        return True
    if fine.has("telling"):
        return fine.text.endswith(("s", "ed")) and clause.has("quantity", "due")
    return clause.has("quantity", "product", "got", "due") and not fine.precedes(1, "plain")


def _is_about_the_work(complete: Word) -> bool:
    """`Unloading completed 06:40` is about the work, not the load."""
    if complete.text == "complete" and not complete.precedes(1, "time"):
        return False
    if complete.step(-1).text.endswith("ing"):
        return True
    return complete.follows(1, "telling", "noise") and not complete.follows(1, "sign", "got")


def _all_received(count: Word) -> bool:
    """`Received 780` or `all 780`, with no other figure beside it."""
    clause = count.clause
    if count.has("denied") or clause.has("due", "short", "disregard") or any_has(count.before()[:2], "of"):
        return False
    alone = all(other.value == count.value for other in clause.find("count"))
    return alone and (count.step(-1).has("all") or role_of(count) == "got")


def _is_firm(word: Word) -> bool:
    """`Count good` says that everything came; `product OK` may be about its condition."""
    clause = word.clause
    if word.has("complete", "count", "all"):
        return True
    if word.text == "same" or clause.has("count", "short", "not", "thing"):
        return False
    if clause.has("quantity") and clause.has("due"):
        return True
    words = word.sentence if clause[0].text in ("which", "and") else clause
    return words.says("count", "counts", "counted", "tally", "qty", "quantity", "quantities")


def _roles(passage: Passage, load: Load) -> dict[Word, str]:
    """The words give each count its role. Its size, beside what was due, only rules roles out."""
    said = {word: role_of(word) for word in passage.find("count")}
    dues = load.dues | {word.value for word, role in said.items() if role in ("got", "due") and _is_out_of(word)}
    values = {word.value for word in said}
    short = {word.value for word, role in said.items() if role == "short"} - dues
    roles = {word: _role_by_size(word, role, values, dues, short) for word, role in said.items()}
    mark_recoveries(passage, [word for word, role in roles.items() if role not in ("got", "due")])
    return {word: _role_given_recoveries(word, role) for word, role in roles.items()}


def _is_out_of(count: Word) -> bool:
    """`780` in `756 of 780`."""
    return count.step(-1).has("of") and count.step(-2).has("count")


def _role_by_size(count: Word, role: str, values: set[int], dues: set[int], short: set[int]) -> str:
    """`values` are all the notation's counts, and `short` are those that it calls short."""
    value, clause = count.value, count.clause
    if value in dues:
        return "short" if role == "short" and _whole_line_is_short(count) else "due"
    if role == "got" and any(value - missing in dues for missing in short):
        raise Doubt("the count may be over, not short")
    is_a_sum = any(value - other in values - {other} for other in values)
    makes_up_the_due = not is_a_sum and value not in short and any(value + missing in dues for missing in short)
    if makes_up_the_due and role != "back":
        return "got"
    if role in ("got", "due", "") and short and value <= max(short) and not clause.has("exception"):
        return ""
    stated = values & dues
    most = not is_a_sum and any(due / 2 < value < due for due in stated or dues)
    if stated and most:
        if not clause.has("other", "short", "back"):
            return "got"
        if role == "other" and not count.precedes(4, "other") and not count.follows(1, "other"):
            return ""
    if role == "got":
        return "got" if most or (stated and _plainly_received(count)) else ""
    return "" if role == "due" else role


def _whole_line_is_short(count: Word) -> bool:
    """`All 780 missing`, with no other count."""
    if len(count.passage.find("count")) > 1 or count.clause.has("denial") or any_has(count.before()[:3], "of"):
        return False
    return count.step(-1).has("all") or count.precedes(2, "short")


def _plainly_received(count: Word) -> bool:
    """A small count is what was received only if the verb is right beside it, as in `received 40 of 120`."""
    if count.clause.has("unknown", "by", "less", "exception") or count.passage.has("short", "back"):
        return False
    ratio = count.step(1).has("of") and count.precedes(1, "count")
    beside = count.before()[:1]
    if ratio or count.step(-1).has("only"):
        beside += meant(count.before())[:2]
    beside += meant(count.after())[: 4 if ratio else 2]
    verb = first(beside, "got")
    return bool(verb.tags) and (not verb.has("quantity") or count.sentence.has("of", "due"))


def _role_given_recoveries(count: Word, role: str) -> str:
    passage, clause = count.passage, count.clause
    if role == "other" and clause.has("find") and passage.has("short") and passage.has("rest"):
        return "back"
    if role not in ("short", ""):
        return role
    if not passage.has("back"):
        return "short" if passage.has("short") and not clause.has("unknown") else role
    if clause.has("back") and role_of(count) == "back":
        return "back"
    return "short" if clause.has("short", "rest") else ""
