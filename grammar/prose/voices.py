"""In a receiver's notation: who says each thing, when, and of which item."""

from grammar.prose.doubt import Doubt, unexplained
from grammar.prose.phrases import Group, Passage, Word, any_has, first, meant


def drivers_words(passage: Passage) -> set[Word]:
    """The words that report the driver's or the carrier's view."""
    theirs: set[Word] = set()
    if not passage.has("driver"):
        return theirs
    for segment in passage.segments:
        speaking = False
        for at, word in enumerate(segment):
            earlier = segment[at - 1].clause if at else word.clause
            if word.has("contrast") or earlier is not word.clause and earlier.has("concession") and "," in word.mark:
                speaking = False
            if word.has("driver", "he") and _speaks(word):
                speaking = True
                if _credited(word):
                    theirs.update(word.clause)
            elif word.has("we", "receiver") and word.text not in ("us", "me", "dock") and not word.step(-1).text == "to":
                speaking = speaking and word.clause is segment[at - 1].clause and any_has(word.before()[:2], "say") and word.text == "we"
            elif word.has("sign") and word is word.clause[0]:
                speaking = False
            if speaking:
                theirs.add(word)
    return theirs


def _speaks(driver: Word) -> bool:
    after = driver.after("we", "receiver") if not driver.after()[1:2] or driver.step(2).text not in ("us", "me") else driver.after()
    verb = first(after, "say", "agree", "back", "sign", "dispute", "leave", "short", "complete", "fine")
    if driver.step(-1).text in ("to", "with", "w/") and not driver.step(-1).has("according") or driver.step(-2).text in ("to", "with") and driver.step(-1).text == "the":
        return False
    if any_has(driver.before()[:2], "according") or driver.step(1).mark == ":":
        return True
    if verb.has("agree", "back", "sign", "leave") and not verb.has("dispute"):
        return False
    if verb.has("short") and not verb.text.startswith(("short", "sh", "miss", "light")):
        return False
    return bool(verb.tags) and not (verb.text == "told" and driver.step(1).text == "was") or _credited(driver)


def _credited(driver: Word) -> bool:
    """`6 short per driver`: the source comes after what it said."""
    before = driver.before()
    if any_has(before, "we", "receiver", "sign", "dispute") or any_has(driver.after(), "count", "short", "complete", "agree", "dispute"):
        return False
    pointed = any_has(before[:2], "according") or any(word.text in ("by", "is", "on", "from") for word in before[:2])
    return any_has(before, "count", "short") and (any_has(before[:2], "according") or pointed and driver.clause.has("say") and not driver.clause.has("agree") or any_has(before, "denied"))


def after_signing(passage: Passage) -> set[Word]:
    """The words that report what was noted only after the receiver had signed."""
    later: set[Word] = set()
    for word in passage.find("later", "after"):
        if _means_later(word):
            start = word.segment[0].at
            signing = [w.at for w in word.segment.find("sign", "complete") if w.at < word.at and w.clause is not word.clause]
            if signing:
                start = passage[max(signing)].clause[-1].at + 1
            elif not word.segment.has("count", "short") and not any_has(passage[word.at :], "count"):
                start = next((w.segment[0].at for w in passage[word.at :: -1] if w.has("count")), start)
            later.update(passage[start:])
    return later


def _means_later(word: Word) -> bool:
    passage = word.passage
    if word.has("after"):
        event = first(word.after()[:7], "sign", "leave", "got", "back", "count", "other")
        return event.has("sign", "leave") or event.text in ("delivery", "receipt")
    if word.text == "already":
        return word.clause.has("sign", "leave")
    signed_since = any(w.at > word.at and (any_has(w.before()[:4], "before") or w.clause.has("then")) for w in passage.find("sign"))
    return not signed_since and passage.has("short") and not (word.clause.has("sign") and not word.clause.has("count", "short") and word.sentence.has("back"))


def mark_recoveries(passage: Passage) -> None:
    """Tags as `back` the everyday verbs (found, brought) that here mean a shortage was made good."""
    shortages = passage.find("short")
    for word in passage.find("back"):
        if not shortages and not passage.has("first") or any_has(word.after("count")[:2], "short") and word.text.startswith(("came", "turn", "show")):
            word.retag((), ["back"])
    if not shortages or not passage.has("sign"):
        return
    for word in passage.find("find", "bring"):
        after = word.after()
        lack = first(after, "short", "denial", "other", "complete", "fine")
        attributive = lack.has("short") and any(w.text in ("the", "those", "these", "that", "all") for w in after[: after.index(lack)]) and not any(w.text == "be" for w in after)
        if lack.tags and not attributive:
            continue
        if word.has("find"):
            recovered = any(other.clause is not word.clause or attributive or any_has(other.before()[:3], "count") and word.step(-1).text in ("were", "was") for other in shortages) and not word.sentence.has("later")
            recovered &= word.clause.has("count", "them", "all") or word.at > shortages[0].at and passage.has("before", "complete")
        else:
            small = [count for count in word.clause.find("count") if any(count.value <= other.value for other in passage.find("count") if other.clause.has("short"))]
            timed = passage.has("before", "until", "then", "first") or len(passage.find("time")) > 1
            recovered = timed and (bool(small) or word.clause.has("them") and word.at > shortages[0].at) and not word.clause.has("product") | (word.has("got") and not attributive and word.at < shortages[0].at) or timed and attributive
        if recovered:
            word.retag(["back"], ["got"])


def items_of(passage: Passage, counts: list[Word], claimed: str) -> dict[Word, str]:
    """The item that each count is of, where the text names one."""
    products = [word for word in passage.find("product") if not word.has("denied")]
    if not products:
        return {}
    items: dict[Word, str] = {}
    for sentence in passage.sentences:
        named = _distinct([word for word in sentence if word in products and not _whole(word)])
        mine = [word for word in counts if word.sentence is sentence]
        if len(named) == len(mine) > 1:
            items.update((count, product.value) for count, product in zip(mine, named, strict=True))
    for count in counts:
        if count not in items:
            for group in (count.clause, count.segment, count.sentence, passage):
                named = _distinct([word for word in group if word in products and (group is count.clause or not _whole(word))])
                if len({word.value for word in named}) > 1:
                    tight = first(count.after("count")[:4], "product")
                    if not tight.tags and group is not count.clause or not (tight.tags or any_has(count.before("count"), "product")):
                        raise Doubt(f"which item {unexplained(count)} is of is unclear")
                    named = [tight if tight.tags else first(count.before("count"), "product")]
                if named:
                    items[count] = named[0].value
                    _confirm(count, named[0], group, claimed)
                    break
    return items


def _confirm(count: Word, product: Word, group: Group, claimed: str) -> None:
    """A count is not set aside as another item's on the strength of a distant mention alone."""
    other_count = any(w.value != count.value for w in product.clause.find("count"))
    if product.value != claimed and group is not count.clause and (other_count or product.clause.has("other")):
        raise Doubt(f"which item {unexplained(count)} is of is unclear")


def _whole(product: Word) -> bool:
    """It is named only to say that it all came."""
    clause = product.clause if meant(product.clause)[2:] or product.clause.has("complete", "fine") else product.step(1).clause if product.step(1).tags else product.clause
    return clause.has("complete", "fine", "all") and not clause.has("short", "back") and not product.sentence.has("except") or clause.has("denial") and not clause.has("short")


def _distinct(products: list[Word]) -> list[Word]:
    return [word for at, word in enumerate(products) if not at or products[at - 1].value != word.value]
