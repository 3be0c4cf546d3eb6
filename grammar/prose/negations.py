"""Rewrites the roundabout ways of saying that cases were short, or were not, as the plain ones."""

from itertools import takewhile

from grammar.prose.phrases import NO_WORD, Passage, Word, any_has, first, meant

_DENIABLE = "back short other got exception complete fine find bring agree sign refuse count product".split()
_PLACES = ("on", "in", "there", "among", "with", "included", "aboard", "inside")


def resolve_negations(passage: Passage) -> None:
    """Rewrites `not received` as short and `nothing missing` as complete, and marks those negations as used."""
    for word in passage:
        if word.text in ("under", "over") or word.has("short", "less", "count"):
            _settle_sense(word)
    for word in passage.find("not"):
        _deny(word, _label(word) or _head(word))
    if passage.has("back") and not passage.has("short", "first"):
        for word in passage.find("back"):
            word.retag((), ["back"])
    for word in passage.find("exception"):
        if _is_counted_variance(word):
            word.retag(["short"])


def _settle_sense(word: Word) -> None:
    if word.has("short") and _lacks_something_else(word):
        word.retag(["other"], ["short"])
    elif (word.has("less") and _takes_away(word)) or _is_negative(word):
        word.used = True
        word.retag(["short"])
    elif word.text == "under" and word.mark == ":":
        word.retag(["short"])
    elif word.text == "over" and _means_surplus(word):
        word.retag(["other", "surplus"])
    elif word.value == 0 and word.has("count"):
        word.retag(["not", "determiner"], ["count"])


def _is_negative(word: Word) -> bool:
    """`-24`, but not the `24` of `A-24`."""
    return word.mark.endswith("~") and word.has("count") and not word.passage.text[: word.start - 1][-1:].isalnum()


def _is_counted_variance(exception: Word) -> bool:
    """`Variance 24`, with nothing else to say which way."""
    return (
        exception.text.startswith(("var", "disc", "diff", "exc"))
        and exception.precedes(2, "count")
        and not exception.clause.has("back", "short", "other", "got")
    )


def _means_surplus(over: Word) -> bool:
    """`6 cases over` and `over: none`."""
    following = over.step(1)
    if following.has("not") or following.mark == ":" or (following.has("count") and over is over.clause[0]):
        return True
    return over.follows(2, "count") and not over.step(-1).has("bring", "leave") and not over.precedes(1, "driver")


def _lacks_something_else(word: Word) -> bool:
    """In `missing labels` and `the wrap was missing`, no case is missing."""
    if word.text == "short":
        return word.step(1).text in ("on", "of", "a") and any_has(
            word.after("count", "product")[:4], "thing", "quality"
        )
    if not word.text.startswith(("miss", "lack")):
        return False
    lacked = [other for other in word.after("count", "product", "small")[:2] if not other.mark]
    if word.step(1).text in ("their", "its"):
        lacked += word.after()[1:3]
    return any_has(lacked, "thing") or word.follows(1, "thing")


def _takes_away(word: Word) -> bool:
    """`24 under` and `less 24`, but not `under the wrap`."""
    if word.text == "off":
        return word.step(1).has("by")
    if word.text == "low":
        return word.follows(2, "quantity", "count") or word.step(1).has("by")
    if word.text in ("under", "below", "down"):
        return _falls_short(word)
    if word.text in ("less", "lower", "smaller") and _follows_a_count(word):
        return True
    return word.precedes(2, "count") and not word.clause.has("other")


def _falls_short(under: Word) -> bool:
    """`24 cases under`, `was down by 24` or `756 is below the order`."""
    against_the_due = under.precedes(1, "due", "quantity")
    if not against_the_due and _names_a_place(under):
        return False
    return (
        _follows_a_count(under)
        or under.step(-1).text in ("is", "are", "was", "were")
        or under.precedes(2, "count")
        or (against_the_due and under.clause.has("count"))
    )


def _names_a_place(under: Word) -> bool:
    """It has an object, as in `under the wrap`."""
    after = under.after()
    if not after or (len(after) == 1 and after[0].tags == {"plain"}):
        return False
    following = after[0]
    return not (
        following.mark == ":" or following.has("by", "count") or following.text in ("on", "at", "when", "against")
    )


def _follows_a_count(word: Word) -> bool:
    counted = [other for other in meant(word.before()) if not other.has("unit", "product", "item", "of", "got")]
    return any_has(counted[:1], "count")


def _label(negation: Word) -> Word | None:
    """What `SHORT: none` and `looked for shortages, found none` deny."""
    if not _is_an_answer(negation):
        return None
    label = first(negation.before("count", "not"), "short", "exception", "other", "refuse", "rest", "back", "less")
    if not label.tags and negation.mark == ":":
        label = negation.step(-1)
    if not label.tags:
        label = first(negation.segment[: negation.segment.index(negation)][::-1], "short", "exception")
        if not label.tags:
            return None
        if negation.clause.has("we", "receiver") and negation.follows(1, "reporting", "say"):
            return negation
        if label.clause.has("count") or negation.clause.has("count"):
            return None
    if label.has("rest") and not label.has("exception"):
        label.retag(["short"], ["rest"])
    return label


def _is_an_answer(negation: Word) -> bool:
    """A `none` or `0` that denies nothing after it: its clause ends there, or the next field starts."""
    if not negation.has("determiner") and negation.clause[-1].text != "any":
        return False
    if negation.mark == ":" and (negation.text == "0" or negation.step(1).mark):
        return True
    next_value = negation.step(1).step(1)
    if next_value.mark == ":" or next_value.has("count", "not"):
        return True
    return all(word.has("find") for word in meant(negation.after()))


def _head(negation: Word) -> Word:
    """The word that `negation` denies. One that stands for the whole denial is its own head."""
    after = negation.after()
    nearest = first(after, *_DENIABLE)
    shortage = first(takewhile(lambda word: word.mark != ":", after), "short", "exception")
    determiner = negation.has("determiner")
    if shortage.tags and (determiner or _reaches(shortage, nearest, after)):
        return shortage
    not_there = bool(after) and after[0].text in _PLACES and not determiner
    if not_there and not negation.clause.has("sign") and not negation.precedes(1, "due"):
        return after[0]
    nor_a_count = negation.text in ("neither", "nor") and nearest.has("count")
    if nor_a_count and negation.passage.has("short") and not any_has(after, "short", "exception"):
        return negation.step(1)
    if nearest is NO_WORD and negation.clause.has("count") and all(word.has("quantity") for word in meant(after)):
        return negation
    if determiner and nearest.has("product") and negation.passage.has("short"):
        return negation
    return nearest


def _reaches(shortage: Word, nearest: Word, after: list[Word]) -> bool:
    """`Did not report a shortage` denies the shortage; `did not find the 6 missing` denies the finding."""
    if not nearest.has("reporting", "short", "exception", "product"):
        return False
    return not (nearest.has("find") and any_has(after[: after.index(shortage)], "count"))


def _deny(negation: Word, head: Word) -> None:
    """Gives `head` the opposite of its sense."""
    clause = negation.clause
    negation.used = head is not NO_WORD or negation.precedes(1, "we", "receiver", "driver")
    if head is negation and negation.has("determiner"):
        negation.retag(["complete", "denial"])
    elif head.has("short", "exception"):
        for same in [head, *(word for word in head.after("count") if word.has("short", "exception"))]:
            same.retag(["complete" if same.has("short") else "fine", "denial"], ["short", "exception"])
    elif head.has("count", "product"):
        head.retag(["denied"])
    elif head.has("agree") and (not head.has("got") or (clause.has("driver", "he") and not clause.has("count"))):
        head.retag(["dispute"], ["agree", "got", "fine"])
    elif head.has("refuse", "other") and not head.has("got"):
        for same in [head, *negation.after("count")]:
            same.retag(["noise"], ["refuse", "other", "surplus"])
    elif head.has("sign") and not head.has("got"):
        for word in head.after("count"):
            word.retag((), ["complete", "all"])
        negation.used = clause.has("driver", "he") or negation.sentence.has("until", "before")
    elif (head.tags and head.at >= negation.at) or head.has("back"):
        head.retag(["short"], ["complete", "fine", "got", "back", "find", "bring", "noise"])
        for other in head.after("count")[:3]:
            other.retag((), ["complete", "got", "all", "bring"])
