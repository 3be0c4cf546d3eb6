"""Reads a receiver's notation: how many cases of one item stood noted as short when they signed."""

from collections.abc import Mapping
from dataclasses import dataclass

from grammar.facts import Open, one_of
from grammar.prose.counts import resolve_negations, role_of
from grammar.prose.doubt import Doubt, account, discard_noise, unexplained, use
from grammar.prose.phrases import Passage, Word, any_has, first, meant
from grammar.prose.voices import after_signing, drivers_words, items_of, mark_recoveries, ordered_in_time

TOPICS = (
    *("noise", "short", "complete", "fine", "got", "due", "back", "other", "sign", "exception", "driver", "he"),
    *("receiver", "label", "time", "later", "dispute", "quantity", "rest", "unit", "telling", "thing"),
)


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


def read_notation(passage: Passage, load: Load) -> int | Open:
    try:
        if not passage:
            raise Doubt("the notation is empty")
        discard_noise(passage)
        resolve_negations(passage)
        short = _Notation(passage, load).short()
        use(
            passage.find("count", "product", "id", "date"),
            [word for word in passage.find("not") if _beside_the_point(word, short != 0)],
        )
        use([word for word in passage.find("due") if word.precedes(1, "count")])
        use([word for word in passage.find("hedge") if word.sentence.has("driver") and not short])
        use(
            [
                word
                for word in passage.find("fraction")
                if word.text in ("twice", "double")
                and word.clause.has("telling")
                or not short
                and passage.has("other")
                and not passage.has("short")
            ]
        )
        account(passage, TOPICS, "not", "hedge", *(("withdraw", "disregard") if short else ()))
    except Doubt as doubt:
        return Open(str(doubt))
    return short


def _beside_the_point(negation: Word, short: bool) -> bool:
    """Whether a negation that denies no count can be let pass. Beside a shortage, most only repeat it."""
    clause = negation.clause
    about_the_dock = (
        clause.has("say", "telling", "item", "touch")
        or not short
        and (negation.has("determiner") or clause.has("we"))
        and not clause.has("all", "got", "sign")
        or clause.has("noise", "driver", "he", "rest", "label", "thing")
        and not clause.has("count", "unit")
    )
    retraction = negation.at > max((word.at for word in negation.passage.find("count")), default=0) and not clause.has(
        "of", "we", "all", "them", "agree", "dispute", "change"
    )
    return (
        about_the_dock
        or clause.has("other", "until")
        or short
        and not retraction
        or not short
        and clause.says("why", "know")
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


class _Notation:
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
        self.firm = [word for word in self.whole if _is_firm(word) and not self._of_the_rest(word)]

    def short(self) -> int | Open:
        passage = self.passage
        self._refuse_the_unclear()
        lacking = [
            c for c in self.own if c.role in ("short", "back", "") or c.role == "other" and c.word.clause.has("short")
        ]
        values = sorted({count.value for count in lacking})
        if len(values) > 1 and any(
            count.word.follows(1, "more") and count.word.clause.has("short") and not count.word.clause.has("back")
            for count in lacking
        ):
            raise Doubt("its counts may have to be added")
        several = len(values) > 1 and not self.drivers and passage.has("bring", "find", "rest", "first", "got")
        changed = not self.later and (
            ordered_in_time(passage)
            and (self.firm and not self._added_afterwards() or several)
            or several
            and passage.has("rest")
            and passage.has("sign")
        )
        changed = changed or bool(self.firm) and passage.has("disregard") and passage.has("sign") and not self.later
        if (
            lacking
            and passage.has("short", "back")
            and (passage.has("back") or changed or len(values) == 3 and values[0] + values[1] == values[2])
        ):
            return self._after_recovery(lacking)
        noted = {count.value for count in self.own if count.role == "short"} | self._implied()
        for count in self.own:
            if (
                not count.role
                and count.value not in noted
                and (
                    not self.firm
                    or passage.has("short")
                    or count.word.clause.has("not")
                    and not count.word.sentence.has("thing", "other")
                )
            ):
                raise Doubt(f"what {unexplained(count.word)} counts is unclear")
        if any(count.role == "got" for count in self.own):
            use(passage.find("disregard"))
        if not noted:
            self._confirm_none()
            return 0
        signed_short = any(count.word.segment.has("sign") for count in self.own if count.role != "due")
        if (
            self.firm
            and not signed_short
            and passage.has("sign")
            and (self.later or self._only_the_drivers() or self._added_afterwards())
        ):
            return 0
        clean = [
            word
            for word in passage.find("complete")
            if word.clause.has("sign")
            and word not in self.drivers
            and not self._of_the_rest(word)
            and not word.clause.has("short", "count")
        ]
        if self.firm or clean or self.later and not signed_short:
            raise Doubt("it says both that the delivery was complete and that cases were short")
        if len(noted) == 1 and self._came_in_time():
            return 0
        self._refuse_a_change()
        signed = [
            count
            for count in self.own
            if count.role == "short"
            and count.word.clause.has("we", "receiver")
            and not count.word.clause.has("driver", "he")
        ]
        disputed = [count for count in self.own if count.role == "short" and count not in signed]
        if (
            len(noted) == 2
            and len({count.value for count in signed}) == 1
            and all(count.word.sentence.has("driver", "he") for count in disputed)
            and disputed
        ):
            return signed[0].value
        return one_of("it gives different counts of the shortage", *sorted(noted))

    def _only_the_drivers(self) -> bool:
        """Each mention of a shortage stands beside the driver's name, and nothing says that the receiver shares it."""
        places = [count.word.sentence for count in self.own if count.role == "short"]
        shared = self.passage.has("before", "disregard") or any(place.has("agree") for place in places)
        shared = shared or any(count.word.clause.has("we", "receiver") for count in self.own if count.role == "short")
        return bool(places) and all(place.has("driver") for place in places) and not shared

    def _came_in_time(self) -> bool:
        """The short cases, named again by `they` or `all`, arrive, and only then is the note signed."""
        passage = self.passage
        start = min((count.word.at for count in self.own), default=len(passage))
        arrivals = [word for word in passage.find("bring", "find") if word.at > start]
        came = any(
            word.sentence.has("plural") and not word.clause.has("short", "denial", "future", "count")
            for word in arrivals
        )
        ordered = any(
            word.at > start and (word.precedes(3, "sign") or word.text == "once" and word.sentence.has("sign"))
            for word in passage.find("before", "then", "after")
            if word.text != "after"
        )
        return (
            came
            and ordered
            and not passage.has("rest", "partly", "not", "only")
            and not self.later
            and not self.drivers
        )

    def _added_afterwards(self) -> bool:
        """The shortage follows a clean signature in the text, as something added or claimed."""
        signed = max((word.at for word in self.firm if word.sentence.has("sign")), default=len(self.passage))
        noted = [count.word for count in self.own if count.role == "short"]
        return (
            all(word.at > signed and word.sentence.has("added") for word in noted)
            and bool(noted)
            and not self.passage.has("before", "disregard")
        )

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

    def _of_the_rest(self, word: Word) -> bool:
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

    def _implied(self) -> set[int]:
        """The shortage that follows from what was due and what was received."""
        load, found = self.load, set()
        elsewhere = sum(
            {c.item: c.value for c in self.counts if c.role == "short" and c.item not in ("", load.item)}.values()
        )
        for got in (count for count in self.own if count.role == "got"):
            stated = [c.value for c in self.counts if c.role == "due" and c.value >= got.value]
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

    def _confirm_none(self) -> None:
        """Nothing short is a finding like any other: the text must say it."""
        passage, item = self.passage, self.load.item
        for word in passage.find("short"):
            set_aside = word in self.drivers or word in self.later
            named = {product.value for product in word.clause.find("product") if not product.has("denied")}
            counted = any(count.role == "short" or count.word.sentence is word.sentence for count in self.aside)
            passing = (
                self.firm
                and not named
                and word.at < self.firm[-1].at
                and not word.clause.has("count", "unit", "sign")
                and (
                    word.sentence.has("not", "contrast", "thing", "denial", "first", "vague", "unsigned")
                    or "?" in passage.text
                )
            )
            if (
                not set_aside
                and not passing
                and (item in named and not word.clause.has("count") or not (counted or named and item not in named))
            ):
                raise Doubt(f"{passage.quote(word.clause)} gives no count of cases")
        for word in passage.find("product"):
            if (
                word.value == item
                and self.aside
                and not self.whole
                and not (word.sentence.has("fine", "got") and not word.sentence.has("short"))
                and not word.has("denied")
                and not self.drivers
                and not self.later
            ):
                raise Doubt(f"what it says of {passage.quote([word])} is unclear")
        if not self.firm and any(count.word.has("denied") and count.role != "due" for count in self.counts):
            raise Doubt("it denies a count, and does not say that the delivery was complete")
        if any(count.role in ("short", "got") and count.item in ("", item) for count in self.aside):
            hearsay = (
                len(passage.segments) == 1
                and passage.has("say")
                and not passage.has("sign", "we", "receiver", "agree")
                and not self.later
            )
            signed_first = any(
                word not in self.later or any_has(word.before(), "after") for word in passage.find("sign")
            )
            only_later = (
                signed_first
                and all(word in self.later and not word.clause.has("rest") for word in passage.find("short"))
                and bool(self.later)
            )
            if not (
                self.firm
                or hearsay
                or only_later
                or any(word.has("denial") or not passage.has("agree") for word in self.whole)
            ):
                raise Doubt("it does not say what the receiver signed for")
        elif not (self.whole or self.aside or any(_only_handled(count) for count in self.own)):
            if (
                not passage.has("got")
                or passage.has("unknown", "exception", "partly", "vague", "less", "only")
                or any(c.role not in ("due", "got") for c in self.counts)
            ):
                raise Doubt("it does not say whether anything was short")

    def _refuse_the_unclear(self) -> None:
        passage = self.passage
        for word in passage.find("refuse"):
            of_cases = not word.clause.has("driver", "he") or word.clause.has("count", "unit", "them")
            if of_cases and not passage.has("surplus") and not word.clause.has("sign", "agree"):
                raise Doubt(f"{unexplained(word)} leaves open whether those cases were received")
        for word in passage.find("heap"):
            if word.clause.has("short") and not word.clause.has("count"):
                raise Doubt(f"{unexplained(word)} is not a count of cases")
        for word in passage.find("count"):
            goods = word.step(
                3 if word.step(1).has("unit") and word.step(2).text == "of" else 2 if word.step(1).has("unit") else 0
            )
            if (
                goods.has("unknown")
                and len(goods.text) > 3
                and not goods.mark
                and word.clause.has("short")
                and not word.clause.has("product")
            ):
                raise Doubt(f"{unexplained(goods)} is not an item on the invoice")

    def _refuse_a_change(self) -> None:
        """A shortage that is called the first count, or followed by some event, may not have stood at signing."""
        passage = self.passage
        last = max((word.at for word in passage.find("short")), default=len(passage))
        if any(word.follows(1, "sign") or word.precedes(2, "sign") for word in passage.find("wait")):
            raise Doubt("the signature waited for something")
        for word in passage.find("got", "bring", "find"):
            if (
                word.at > last
                and word.sentence.has("wait", "then") | word.clause.has("plural")
                and word.clause.has("them", "all")
                and not word.clause.has("rest", "count", "sign", "short", "denial", "not")
                and word not in self.drivers
            ):
                raise Doubt(f"{passage.quote(word.clause)} suggests that the cases came after all")
        for word in passage.find("bring", "find"):
            on_the_way = word.at > last and any(
                other.precedes(3, "sign") for other in word.sentence.find("before", "then", "after")
            )
            if (
                on_the_way
                and not word.clause.has("rest", "denial")
                and not any_has(word.before(), "shortage")
                and word not in self.drivers
            ):
                raise Doubt(f"{passage.quote(word.clause)} suggests that the cases came after all")
        for word in passage.find("rest"):
            arrived = word.clause.has("got", "bring") and not word.clause.has(
                "short", "count", "complete", "fine", "sign", "product", "quantity"
            )
            if (
                arrived
                and word.text in ("balance", "remainder", "difference", "rest", "bal")
                and passage.has("sign")
                and word.clause.has("time", "noise")
            ):
                raise Doubt(f"{passage.quote(word.clause)} suggests that the cases came after all")
        for word in (count.word for count in self.own if count.role == "short"):
            shared = word.clause.says("each", "every", "per", "across", "between") and (
                word.clause.has("heap") or word.precedes(4, "item")
            )
            if shared:
                raise Doubt(f"what {unexplained(word)} counts is unclear")
        for count in self.own:
            if count.role == "other" and (
                count.word.clause.has("find", "bring", "got")
                and not count.word.precedes(3, "other")
                or ordered_in_time(passage)
            ):
                raise Doubt("some of the cases may have been found")
            if (
                count.role == "short"
                and count.word.step(-1).has("label")
                and "," not in count.word.mark
                and not count.word.precedes(1, "unit", "short")
                and not count.word.step(-1).has("short")
            ):
                raise Doubt(f"{unexplained(count.word)} may not be a count of cases")
        confirmed = passage.has("rest", "same") or passage.says("both", "again")
        for word in passage.find("first", "before", "then", "after"):
            provisional = (
                word.has("first") and word.clause.has("short") and not confirmed and not word.precedes(1, "find")
            )
            told = (
                word.clause.has("short", "telling", "say", "agree", "count")
                or len(word.clause) < 5
                and word.sentence.has("telling", "say")
            )
            event = not word.has("first") and (
                not told or word.clause.has("unknown", "them") and not word.clause.has("short", "telling")
            )
            if word not in self.drivers and (provisional or event):
                raise Doubt(f"{passage.quote(word.clause)} suggests that the count changed")

    def _after_recovery(self, counts: list[Count]) -> int | Open:
        passage = self.passage
        recovery = (passage.find("back") or self.firm or [counts[0].word])[-1]
        belated = any(
            word.clause.has("back") and (word.has("later") or word.precedes(2, "sign"))
            for word in passage.find("later", "after")
        ) and not passage.has("before", "until", "then")
        if (
            self.later
            or belated
            or any(word.clause.has("future") for word in passage.find("back"))
            or any(word.clause.has("first") and not word.clause.has("short", "back") for word in self.firm)
        ):
            raise Doubt("whether the shortage was made good before signing is unclear")
        if (
            any(word.at > self.firm[-1].at for word in passage.find("disregard") if self.firm)
            and counts[-1].word.at > self.firm[-1].at
        ):
            raise Doubt("the statement that it was complete may have been corrected")
        use(passage.find("disregard", "withdraw"))
        left = self._remainder(counts, recovery)
        signings = passage.find("sign")
        in_time = any(
            word.at > recovery.at or word.sentence.has("before", "until", "then", "after") for word in signings
        )
        in_time = (
            in_time or any(word.step(-1).text in ("at", "when") and word.at < 4 for word in signings) and left != 0
        )
        in_time = (
            in_time or bool(self.firm) and (bool(signings) or passage.has("until", "before")) or passage.has("wait")
        )
        signed = {
            count.value
            for count in counts
            if count.role == "short"
            and count.word.clause.has("sign")
            and not count.word.clause.has("before", "first", "until", "back")
        }
        if (
            signed - {left}
            and not isinstance(left, Open)
            and not passage.has("before", "until")
            or not (in_time or left in signed)
        ):
            raise Doubt("whether the shortage was made good before signing is unclear")
        return left

    def _remainder(self, counts: list[Count], recovery: Word) -> int | Open:
        at_first, *rest = sorted({count.value for count in counts}, reverse=True)
        if not rest:
            if self._all_made_good(recovery):
                return 0
        elif not self.firm and (len(rest) == 1 or sum(rest) == at_first):
            left = {_left_by(count, at_first) for count in counts if count.value != at_first} - {None}
            if len(left) == 1:
                return int(left.pop() or 0)
            return one_of("which count stood at signing is unclear", at_first, *rest, at_first - rest[0])
        raise Doubt("how much of the shortage was made good is unclear")

    def _all_made_good(self, recovery: Word) -> bool:
        passage = self.passage
        for word in passage.find("rest", "partly"):
            arrived = self.firm and word.clause.has("got", "bring", "back") and not word.clause.has("short")
            if _something_remains(word) and not arrived:
                return False
        for word in passage.find("short"):
            if word.at > recovery.clause[-1].at and word.clause.has("sign") and not word.clause.has("first"):
                return False
        plainly = (
            not word.has("weak") or word.clause.has("all", "plural", "complete") for word in passage.find("back")
        )
        return bool(self.firm) or any(plainly)


def _left_by(count: Count, at_first: int) -> int | None:
    """What stood at signing, if the words around this count show whether it is what came or what was still short."""
    word = count.word
    near = [*word.before("count"), *word.after("count")]
    if word.step(-1).has("to") and word.clause.has("sign") or word.follows(1, "rest") or word.precedes(2, "rest"):
        return count.value
    if (
        count.role == "back"
        or any_has(near, "back", "bring", "find")
        and not word.precedes(2, "short")
        or word.step(-1).has("less")
    ):
        return at_first - count.value
    if any_has(near, "short", "rest") and word.sentence.has("sign", "rest"):
        return count.value
    return at_first - count.value if any(not other.clause.has("count") for other in word.passage.find("rest")) else None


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


def _only_handled(count: Count) -> bool:
    """`12 cases restacked` needs no word that the rest was there."""
    word = count.word
    return (
        count.role == "other"
        and (word.precedes(4, "other") or word.follows(2, "other"))
        and not word.passage.has("unknown")
    )


def _something_remains(word: Word) -> bool:
    """`The rest` of a shortage, as opposed to the rest of the load."""
    of_the_load = (
        word.follows(1, "back", "short")
        and word.step(-2).text == "with"
        or word.precedes(1, "noise", "label", "receiver", "buyer", "quantity")
    )
    return (
        (word.clause.has("short") or not word.clause.has("denial", "complete", "not"))
        and not of_the_load
        and not word.precedes(1, "sign")
    )
