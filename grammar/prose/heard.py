"""Gives each count in a notation its role and its speaker."""

from collections.abc import Mapping
from dataclasses import dataclass

from grammar.facts import Open
from grammar.prose.counts import role_of
from grammar.prose.doubt import Doubt
from grammar.prose.phrases import Passage, Word, any_has, first, meant
from grammar.prose.voices import after_signing, drivers_words, items_of, mark_recoveries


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
        heard = [
            c
            for c in self.counts
            if c.word not in self.drivers and c.word not in self.later and c.item in ("", load.item)
        ]
        self.aside = [count for count in self.counts if count not in heard and count.role != "due"]
        """What the driver says, what was added later, and what is of another item."""
        echoes = {count.value for count in self.aside}
        self.own = [c for c in heard if not c.word.has("denied") and (c.role == "short" or c.value not in echoes)]
        self.whole = [word for word in self._completeness() if word not in self.drivers]
        self.firm = [word for word in self.whole if _is_firm(word) and not self.of_the_rest(word)]

    def _completeness(self) -> list[Word]:
        """The words which say that everything came."""
        passage, whole = self.passage, (self.load.total, self.load.lines.get(self.load.item))
        words = []
        for word in passage.find("complete", "fine", "all"):
            clause = word.clause
            if word.has("denial") or word.has("complete") and " " in word.text and not clause.has("due"):
                said = True
            elif word.has("fine"):
                said = (
                    not word.has("telling")
                    and clause.has("quantity", "product", "got", "due")
                    and not word.precedes(1, "plain")
                    or word.has("telling")
                    and word.text.endswith(("s", "ed"))
                    and clause.has("quantity", "due")
                    or len(clause) < 3
                    or clause[0].has("joint")
                    and word.sentence.has("quantity")
                    and not clause.has("thing")
                )
            elif word.text.startswith("complete"):
                # `Unloading completed 06:40` is about the work, not the load.
                work = (
                    word.follows(1, "telling", "noise")
                    and not word.follows(1, "sign", "got")
                    or word.step(-1).text.endswith("ing")
                )
                said = not (work and (word.text != "complete" or word.precedes(1, "time")))
            else:
                verb = (
                    word.follows(3, "sign", "got")
                    or word.precedes(3, "sign", "got")
                    or len(meant(clause)) < 3
                    and word.has("complete")
                )
                said = (
                    verb
                    and not clause.has("short", "other", "count", "heap")
                    or word.text == "in full"
                    or word.step(-1).has("sign")
                    and word.has("complete")
                )
            if said and not (clause.has("back") and not clause.has("sign") and not word.has("denial")):
                words.append(word)
        for count in self.counts:
            word, clause = count.word, count.word.clause
            received = role_of(word) == "got" or word.step(-1).has("all") and not clause.has("due")
            alone = all(other.value == count.value for other in clause.find("count")) and not clause.has(
                "due", "short", "disregard"
            )
            if (
                count.value in whole
                and received
                and alone
                and not word.has("denied")
                and not any_has(word.before()[:2], "of")
            ):
                words.append(word)
        return words

    def of_the_rest(self, word: Word) -> bool:
        """`All other lines complete` says nothing of the claimed item."""
        products = word.clause.find("product") or ([] if word.segment.has("short") else word.segment.find("product"))
        others = bool(products) and all(product.value != self.load.item for product in products)
        return (
            others
            or word.clause.has("rest")
            and not word.has("denial")
            or word.clause.says("other", "else")
            or word.sentence.has("except")
        )


def _roles(passage: Passage, load: Load) -> dict[Word, str]:
    """The words give each count its role. Its size, beside what was due, only rules roles out."""
    counts, dues = passage.find("count"), load.dues
    dues |= {
        b.value for b in counts if b.step(-1).has("of") and b.step(-2).has("count") and role_of(b) in ("got", "due")
    }
    short = {word.value for word in counts if word.value not in dues and role_of(word) == "short"}
    stated = [word.value for word in counts if word.value in dues]
    roles, values = {}, {word.value for word in counts}
    for word in counts:
        role, value = role_of(word), word.value
        parts = any(value - other.value in values - {other.value} for other in counts)
        most = not parts and any(due / 2 < value < due for due in stated or dues)
        if value in dues:
            whole_line = (
                role == "short"
                and len(counts) == 1
                and word.step(-1).has("all") | word.precedes(2, "short")
                and not any_has(word.before()[:3], "of")
                and not word.clause.has("denial")
            )
            role = "short" if whole_line else "due"
        elif role == "got" and short and any(value - missing in dues for missing in short):
            raise Doubt("the count may be over, not short")
        elif not parts and any(value + missing in dues for missing in short) and value not in short and role != "back":
            role = "got"
        elif role in ("got", "due", "") and short and value <= max(short) and not word.clause.has("exception"):
            role = ""
        elif stated and most and not word.clause.has("other", "short", "back"):
            role = "got"
        elif (
            role == "other"
            and stated
            and most
            and not word.precedes(4, "other")
            and not word.follows(1, "other")
            or role == "due"
            or role == "got"
            and not (most or stated and _plainly_received(word))
        ):
            role = ""
        roles[word] = role
    mark_recoveries(passage, [word for word, role in roles.items() if role not in ("got", "due")])
    for word, role in roles.items():
        if role == "other" and word.clause.has("find") and passage.has("short") and passage.has("rest"):
            role = "back"
        elif role in ("short", "") and passage.has("back"):
            role = (
                "back"
                if role_of(word) == "back" and word.clause.has("back")
                else "short"
                if word.clause.has("short", "rest")
                else ""
            )
        roles[word] = role or (
            "short" if passage.has("short") and not passage.has("back") and not word.clause.has("unknown") else ""
        )
    return roles


def _plainly_received(count: Word) -> bool:
    """A small count is what was received only if the verb is right beside it, as in `received 40 of 120`."""
    ratio = count.step(1).has("of") and count.precedes(1, "count")
    verb = first(
        [
            *count.before()[:1],
            *meant(count.before())[: 2 if ratio or count.step(-1).has("only") else 0],
            *meant(count.after())[: 4 if ratio else 2],
        ],
        "got",
    )
    plain = not count.clause.has("unknown", "by", "less", "exception") and not count.passage.has("short", "back")
    return bool(verb.tags) and plain and (not verb.has("quantity") or count.sentence.has("of", "due"))


def _is_firm(word: Word) -> bool:
    """`Count good` says that everything came; `product OK` may be about its condition."""
    words = word.clause if word.clause[0].text not in ("which", "and") else word.sentence
    counted = (
        words.says("count", "counts", "counted", "tally", "qty", "quantity", "quantities")
        or word.clause.has("quantity")
        and word.clause.has("due")
    )
    return (
        word.has("complete", "count", "all")
        or counted
        and word.text != "same"
        and not word.clause.has("count", "short", "not", "thing")
    )
