"""In a receiver's notation: who says each thing, when, and of which item."""

from grammar.prose.doubt import Doubt, unexplained
from grammar.prose.phrases import Passage, Word, any_has, first, meant


def drivers_words(passage: Passage) -> set[Word]:
    """The words that report the driver's or the carrier's view."""
    theirs: set[Word] = set()
    for segment in passage.segments if passage.has("driver", "he") else ():
        speaking = False
        for word in segment:
            if word.has("driver", "he") and _speaks(word):
                speaking = True
                theirs.update(word.clause if _credited(word) else ())
            elif _changes_voice(word):
                speaking = False
            if speaking:
                theirs.add(word)
    return theirs


def _changes_voice(word: Word) -> bool:
    if word is word.clause[0] and (
        word.has("contrast", "sign") or "," in word.mark and word.step(-1).clause.has("concession")
    ):
        return True
    if (
        not word.has("we", "receiver")
        or word.text in ("us", "me")
        or word.step(-1).text == "to"
        or word.follows(1, "not")
        and len(word.clause) < 4
    ):
        return False
    return not (
        word.text == "we"
        and word.follows(1, "say")
        or word.text == "dock"
        and word.step(-1).has("small")
        and word.step(-2).text in ("at", "on")
    )


def _speaks(driver: Word) -> bool:
    """Whether what follows is the driver's account, as opposed to something that the driver did or was told."""
    if any_has(driver.before()[:2], "according") or driver.step(1).mark == ":":
        return True
    addressed = driver.step(-1).text == "the" and driver.step(-2).text in ("asked", "told", "informed", "showed")
    if (
        addressed
        or any(word.text in ("to", "with", "w/") for word in driver.before()[:2])
        and not driver.follows(1, "say")
    ):
        return False
    if driver.step(-1).text == "the" and driver.step(-2).text in ("was", "is") and driver.step(-3).text == "it":
        return driver.sentence.has("say")
    told = driver.after("receiver")
    following = driver.clause[-1].step(1)
    if (
        following.text in ("who", "which", "whose", "and")
        and not any_has(told, "say", "count", "short", "agree", "sign")
        and not following.clause.has("we", "receiver")
    ):
        told = [*told, *following.after()]
    verb = first(told, "say", "agree", "back", "bring", "sign", "dispute", "leave", "short", "complete", "fine")
    if verb.has("agree") and not verb.has("sign") and verb.precedes(2, "count", "only"):
        return True
    if (
        verb.has("agree", "back", "bring", "sign", "leave")
        and not verb.has("dispute")
        and not (driver.sentence.says("says", "said", "claims", "insists") and not driver.clause.has("count"))
        or driver.step(1).text in ("was", "is")
        and verb.has("telling")
    ):
        return False
    if verb.has("short") and not verb.text.startswith(("sh", "miss", "light")) and not verb.follows(2, "count"):
        return False
    return bool(verb.tags) or _credited(driver)


def _credited(driver: Word) -> bool:
    """`6 short per driver`: the source comes after what it said."""
    before = driver.before()
    if any_has(before, "we", "receiver", "sign", "dispute") or any_has(
        driver.after(), "count", "short", "complete", "agree", "dispute"
    ):
        return False
    pointed = any(word.text in ("by", "is", "on", "from") for word in before[:2]) and driver.clause.has("say")
    cited = any_has(before[:2], "according") or pointed and not driver.clause.has("agree") or any_has(before, "denied")
    return cited and any_has(before, "count", "short")


def after_signing(passage: Passage) -> set[Word]:
    """The words that report what was noted only after the receiver had signed."""
    later: set[Word] = set()
    for word in passage.find("later", "after"):
        if not _means_later(word):
            continue
        start = word.segment[0].at
        signing = [w for w in word.segment.find("sign", "complete") if w.at < word.at and w.clause is not word.clause]
        if signing:
            start = signing[-1].clause[-1].at + 1
        elif not word.segment.has("count", "short") and not any_has(passage[word.at :], "short"):
            start = next((w.segment[0].at for w in passage[word.at :: -1] if w.has("short")), start)
        later.update(passage[start:])
    return later


def _means_later(word: Word) -> bool:
    if word.has("after"):
        event = first(word.after(), "sign", "leave", "got", "back", "count", "other", "telling", "bring")
        signing = first(word.after(), "sign")
        perfect = bool(signing.tags) and any(
            other.text.split()[-1] in ("had", "was", "been") for other in signing.before("after")
        )
        return (
            not word.passage.has("back")
            and (event.has("sign", "leave") or event.text in ("delivery", "receipt") or perfect)
            or event.has("sign", "leave")
            and event.at - word.at < 6
            and not word.follows(3, "sign")
        )
    if word.text == "already":
        return word.clause.has("sign", "leave")
    signed_since = any(
        w.at > word.at and (w.follows(3, "before") or w.clause.has("then")) for w in word.passage.find("sign")
    )
    return (
        not signed_since
        and word.passage.has("short")
        and not (
            word.clause.has("sign") and not word.clause.has("count", "short") and word.passage.has("back", "bring")
        )
    )


def ordered_in_time(passage: Passage) -> bool:
    """Whether the text tells of something that happened on the way to signing."""
    ordered = passage.has("before", "until", "then", "first", "after", "wait") or len(passage.find("time")) > 1
    return (
        passage.has("sign", "complete")
        and ordered
        or any(word.step(-1).text in ("was", "were") for word in passage.find("short", "count"))
        and passage.has("bring")
    )


def mark_recoveries(passage: Passage, small: list[Word]) -> None:
    """Tags as `back` the everyday verbs (found, brought) that here mean a shortage was made good."""
    shortages = passage.find("short")
    for word in passage.find("back"):
        if word.text.startswith(("came", "turn", "show")) and word.precedes(3, "short"):
            word.retag((), ["back"])
    if not shortages:
        return
    timed = ordered_in_time(passage)
    for word in passage.find("find", "bring"):
        after = word.after()
        state = first(after, "short", "denial", "other", "complete", "fine")
        described = after[: after.index(state)] if state.tags else []
        # In `found the 6 missing cases` the shortage is what was found; in `found 6 cases missing` it is the finding.
        the_missing = state.has("short") and any(
            w.text in ("the", "those", "these", "that", "which", "all") for w in described
        )
        the_missing &= not any(
            w.text in ("be", "count", "load", "delivery") or w.has("product") and word.has("find") for w in described
        )
        finding = word.has("find") and any(other.has("shortage") for other in word.before())
        if finding or state.tags and not the_missing or any(count not in small for count in word.clause.find("count")):
            continue
        same_cases = (
            the_missing or word.clause.has("count", "them", "all") or word.has("find") or word.sentence.has("first")
        )
        elsewhere = (
            the_missing
            or any(other.clause is not word.clause or other.clause.has("first") for other in shortages)
            or word.has("find")
            and word.follows(2, "short", "unit")
        )
        pronoun = word.clause.has("plural") and word.at > shortages[0].at and passage.has("sign")
        if (
            same_cases
            and elsewhere
            and not word.precedes(1, "rest")
            and (timed or pronoun or word.has("find") and word.clause.has("count", "plural"))
        ):
            word.retag(["back", "the_missing" if the_missing else "weak"], ["got"])


def items_of(passage: Passage, counts: list[Word], claimed: str) -> dict[Word, str]:
    """The item that each count is of, where the text names one."""
    products = [word for word in passage.find("product") if not word.has("denied")]
    items: dict[Word, str] = {}
    for sentence in passage.sentences if products else ():
        named = _distinct([word for word in sentence if word in products and not _said_whole(word)])
        mine = [word for word in counts if word.sentence is sentence]
        if len(named) == len(mine) > 1:
            items.update((count, product.value) for count, product in zip(mine, named, strict=True))
    for count in counts if products else ():
        if count not in items and (product := _product_of(count, products)):
            items[count] = product.value
            # A count is not set aside as another item's on the strength of a distant mention alone.
            apart = product.clause is not count.clause and product.value != claimed
            if apart and (
                product.clause.has("other") or any(w.value != count.value and w in counts for w in product.clause)
            ):
                raise Doubt(f"which item {unexplained(count)} is of is unclear")
    return items


def _product_of(count: Word, products: list[Word]) -> Word | None:
    for group in (count.clause, count.segment, count.sentence, count.passage):
        named = [word for word in group if word in products and (group is count.clause or not _said_whole(word))]
        if len({word.value for word in named}) > 1:
            nearest = first([*count.after("count")[:4], *count.before("count")], "product")
            if not nearest.tags:
                raise Doubt(f"which item {unexplained(count)} is of is unclear")
            return nearest
        if named:
            return named[0]
    return None


def _said_whole(product: Word) -> bool:
    """It is named only to say that it all came."""
    clause = product.clause
    if len(meant(clause)) < 3 and not clause.has("complete", "fine", "count") and product.step(1).tags:
        clause = product.step(1).clause
    came = clause.has("complete", "fine") or clause.has("all") and clause.has("got")
    return came and not clause.has("short", "back", "except") or clause.has("denial") and not clause.has("short")


def _distinct(products: list[Word]) -> list[Word]:
    return [word for at, word in enumerate(products) if not at or products[at - 1].value != word.value]
