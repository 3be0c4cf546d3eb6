"""Finds what each count of cases in a passage is: due, received, short, made good, or something else."""

from itertools import takewhile

from grammar.prose.phrases import NO_WORD, Passage, Word, any_has, cue, first, meant

ROLES = ("back", "short", "other", "got", "due")
_HEADS = (*ROLES[:4], "exception", "complete", "fine", "find", "bring", "agree", "sign", "refuse", "count", "product")
_PLACES = ("on", "in", "there", "among", "with", "included", "aboard", "inside")


def resolve_negations(passage: Passage) -> None:
    """Rewrites `not received` as short and `nothing missing` as complete, and marks those negations as used."""
    for word in passage:
        if word.has("short") and _lacks_something_else(word):
            word.retag(["other"], ["short"])
        elif word.has("less") and _takes_away(word) or _is_negative(word):
            word.used = True
            word.retag(["short"])
        elif word.text == "under" and word.mark == ":":
            word.retag(["short"])
        elif word.text == "over" and (
            word.step(1).has("not")
            or word.follows(2, "count")
            and not word.step(-1).has("bring", "leave")
            and not word.precedes(1, "driver")
            or word.step(1).has("count", "not")
            and word is word.clause[0]
            or word.step(1).mark == ":"
        ):
            word.retag(["other", "surplus"])
        elif word.has("count") and word.value == 0:
            word.retag(["not", "determiner"], ["count"])
    for word in passage.find("not"):
        _deny(word, _label(word) or _head(word))
    for word in passage.find("back") if not passage.has("short", "first") else ():
        word.retag((), ["back"])
    for word in passage.find("exception"):
        if (
            word.text.startswith(("var", "disc", "diff", "exc"))
            and word.precedes(2, "count")
            and not word.clause.has(*ROLES[:4])
        ):
            word.retag(["short"])


def _is_negative(word: Word) -> bool:
    return word.has("count") and word.mark.endswith("~") and not word.passage.text[: word.start - 1][-1:].isalnum()


def _lacks_something_else(word: Word) -> bool:
    """In `missing labels` and `the wrap was missing`, no case is missing."""
    if word.text == "short":
        return word.step(1).text in ("on", "of", "a") and any_has(word.after("count", "product")[:4], "thing")
    lacked = [other for other in word.after("count", "product", "small")[:2] if not other.mark]
    lacked += word.after()[1:3] if word.step(1).text in ("their", "its") else []
    subject = meant(word.before())[:1]
    return word.text.startswith(("miss", "lack")) and any_has([*lacked, *subject], "thing")


def _takes_away(word: Word) -> bool:
    """`24 under` and `less 24`, but not `under the wrap`."""
    after = word.after()
    counted = [other for other in meant(word.before()) if not other.has("unit", "product", "item", "of", "got")]
    if word.text == "low":
        return word.follows(2, "quantity", "count") or word.step(1).has("by")
    if word.text not in ("under", "below", "down", "off"):
        compared = word.text in ("less", "lower", "smaller") and any_has(counted[:1], "count")
        return word.precedes(2, "count") and not word.clause.has("other") or compared
    measured = word.precedes(1, "due", "quantity")
    ends = (
        not after
        or after[0].mark == ":"
        or after[0].has("by", "count")
        or after[0].text in ("on", "at", "when", "against")
        or measured
        or after[0].tags == {"plain"}
        and len(after) == 1
    )
    if word.text == "off":
        return word.step(1).has("by")
    return ends and (
        any_has(counted[:1], "count")
        or word.step(-1).text in ("is", "are", "was", "were")
        or word.precedes(2, "count")
        or measured
        and word.clause.has("count")
    )


def _label(negation: Word) -> Word | None:
    """What `SHORT: none` and `looked for shortages, found none` deny."""
    following = negation.step(1)
    last = (
        not [w for w in meant(negation.after()) if not w.has("find")]
        or negation.mark == ":"
        and following.mark
        or following.step(1).mark == ":"
        or following.step(1).has("count", "not")
    )
    if not (negation.has("determiner") or negation.clause[-1].text == "any") or not (
        last or negation.text == "0" and negation.mark == ":"
    ):
        return None
    own = first(negation.before("count", "not"), "short", "exception", "other", "refuse", "rest", "back", "less")
    if not own.tags and negation.mark == ":":
        own = negation.step(-1)
    label = own if own.tags else first(negation.segment[: negation.segment.index(negation)][::-1], "short", "exception")
    if (
        not own.tags
        and negation.clause.has("we", "receiver")
        and negation.follows(1, "reporting", "say")
        and label.tags
    ):
        return negation
    if not own.tags and (label.clause.has("count") or negation.clause.has("count")):
        return None
    if label.has("rest") and not label.has("exception"):
        label.retag(["short"], ["rest"])
    return label if label.tags else None


def _head(negation: Word) -> Word:
    """The word that `negation` denies."""
    after = negation.after()
    nearest = first(after, *_HEADS)
    shortage = first(takewhile(lambda word: word.mark != ":", after), "short", "exception")
    between = after[: after.index(shortage)] if shortage.tags else []
    if shortage.tags and (negation.has("determiner") or nearest.has("reporting", "short", "exception", "product")):
        if not (nearest.has("find") and not negation.has("determiner") and any_has(between, "count")):
            return shortage
    if (
        after
        and after[0].text in _PLACES
        and not negation.has("determiner")
        and not (negation.clause.has("sign") or negation.precedes(1, "due"))
    ):
        return after[0]
    if (
        negation.text in ("neither", "nor")
        and nearest.has("count")
        and negation.passage.has("short")
        and not any_has(after, "short", "exception")
    ):
        return negation.step(1)
    if (
        nearest is NO_WORD
        and not [word for word in meant(after) if not word.has("quantity")]
        and negation.clause.has("count")
    ):
        return negation
    if negation.has("determiner") and nearest.has("product") and negation.passage.has("short"):
        return negation
    return nearest


def _deny(negation: Word, head: Word) -> None:
    negation.used = head is not NO_WORD or negation.precedes(1, "we", "receiver", "driver")
    if head is negation and negation.has("determiner"):
        negation.retag(["complete", "denial"])
    elif head.has("short", "exception"):
        for same in [head, *(word for word in head.after("count") if word.has("short", "exception"))]:
            same.retag(["complete" if same.has("short") else "fine", "denial"], ["short", "exception"])
    elif head.has("count", "product"):
        head.retag(["denied"])
    elif head.has("agree") and (
        not head.has("got") or negation.clause.has("driver", "he") and not negation.clause.has("count")
    ):
        head.retag(["dispute"], ["agree", "got", "fine"])
    elif head.has("refuse", "other") and not head.has("got"):
        for same in [head, *negation.after("count")]:
            same.retag(["noise"], ["refuse", "other", "surplus"])
    elif head.has("sign") and not head.has("got"):
        for word in head.after("count"):
            word.retag((), ["complete", "all"])
        negation.used = negation.clause.has("driver", "he") or negation.sentence.has("until", "before")
    elif head.tags and head.at >= negation.at or head.has("back"):
        head.retag(["short"], ["complete", "fine", "got", "back", "find", "bring", "noise"])
        for other in head.after("count")[:3]:
            other.retag((), ["complete", "got", "all", "bring"])


def role_of(count: Word) -> str:
    """What the words around `count` say that it counts, or nothing."""
    if count.has("short"):
        return "short"
    before, after = count.before("count"), count.after("count")
    counts = count.clause.find("count")
    # In `billed 780 received 756` each label stands before its number; in `780 billed 756 received`, after it.
    labels_lead = any_has(counts[0].before(), *ROLES)
    if count is not counts[0] and not labels_lead and any_has(after, *ROLES):
        before = []
    if count is not counts[-1] and labels_lead and any_has(before, *ROLES):
        after = []
    tight = [*meant(before)[:1], *[word for word in meant(after) if not word.has("unit")][:1]]
    label = first(before[:2], *ROLES)
    if count.mark == ":" and label.tags and not label.has("quantity"):
        return next(role for role in ROLES if role in label.tags)
    if len(counts) > 1 and any_has(tight, "short") and not any_has(tight, "back"):
        return "short"
    if (
        any(word.has("count") for word in count.after()[:4])
        and count.precedes(2, "count")
        and any_has(count.after()[:2], "of")
        and count.clause.has("back")
    ):
        return "back"
    for role in ROLES[:3]:
        if any_has([*before, *after], role):
            return role
    word = first([*meant(before)[:2], *after, *before, *count.before(), *count.after()], *ROLES)
    word = word if word.tags else cue(count, "count", *ROLES)
    return next((role for role in ROLES if role in word.tags), "")
