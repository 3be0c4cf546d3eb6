"""Finds what a receiver's notation puts after the signature, and what on the way to it."""

from grammar.prose.phrases import Passage, Word, any_has, first


def after_signing(passage: Passage) -> set[Word]:
    """The words that report what was noted only after the receiver had signed."""
    later: set[Word] = set()
    for word in passage.find("later", "after"):
        if _after_the_signature(word) if word.has("after") else _later_than_the_signature(word):
            later.update(passage[_start_of_addition(word) :])
    return later


def _start_of_addition(later: Word) -> int:
    passage, segment = later.passage, later.segment
    signings = [word for word in segment.find("sign", "complete") if word.at < later.at]
    if signings := [word for word in signings if word.clause is not later.clause]:
        return signings[-1].clause[-1].at + 1
    if segment.has("count", "short") or any_has(passage[later.at :], "short"):
        return segment[0].at
    # In `6 short. Added later.` the addition is what went before.
    shortage = first(passage[later.at :: -1], "short")
    return (shortage.segment if shortage.tags else segment)[0].at


def _after_the_signature(after: Word) -> bool:
    """`After signing`, `after the truck left`, `after delivery` or `after the note had been signed`."""
    following = after.after()
    event = first(following, "sign", "leave", "got", "back", "count", "other", "telling", "bring")
    if after.passage.has("back"):
        return event.has("sign", "leave") and event.at - after.at < 6 and not after.follows(3, "sign")
    if event.has("sign", "leave") or event.text in ("delivery", "receipt"):
        return True
    signing = first(following, "sign")
    between = signing.before("after") if signing.tags else []
    return any(word.text.split()[-1] in ("had", "was", "been") for word in between)


def _later_than_the_signature(later: Word) -> bool:
    passage, clause = later.passage, later.clause
    if later.text == "already":
        return clause.has("sign", "leave")
    signings = [word for word in passage.find("sign") if word.at > later.at]
    signed_since = any(word.follows(3, "before") or word.clause.has("then") for word in signings)
    signed_on_arrival = clause.has("sign") and not clause.has("count", "short") and passage.has("back", "bring")
    return passage.has("short") and not signed_since and not signed_on_arrival


def ordered_in_time(passage: Passage) -> bool:
    """Whether the text tells of something that happened on the way to signing."""
    if passage.has("sign", "complete"):
        if passage.has("before", "until", "then", "first", "after", "wait") or len(passage.find("time")) > 1:
            return True
    if not passage.has("bring"):
        return False
    return any(word.step(-1).text in ("was", "were") for word in passage.find("short", "count"))


def mark_recoveries(passage: Passage, small: list[Word]) -> None:
    """Tags as `back` the everyday verbs (found, brought) that here mean a shortage was made good.

    `small` are the counts that could be of cases short.
    """
    for word in passage.find("back"):
        if word.text.startswith(("came", "turn", "show")) and word.precedes(3, "short"):
            word.retag((), ["back"])
    if not passage.has("short") or not passage.has("find", "bring"):
        return
    shortages, timed = passage.find("short"), ordered_in_time(passage)
    for verb in passage.find("find", "bring"):
        state = first(verb.after(), "short", "denial", "other", "complete", "fine")
        the_missing = _recovers_the_missing(verb, state)
        if (state.tags and not the_missing) or _is_of_something_else(verb, small):
            continue
        if (the_missing or _takes_up(verb, shortages)) and (timed or _comes_next(verb, shortages[0])):
            verb.retag(["back", "the_missing" if the_missing else "weak"], ["got"])


def _recovers_the_missing(verb: Word, state: Word) -> bool:
    """In `found the 6 missing cases` the shortage is what was found; in `found 6 cases missing` it is the finding."""
    if not state.has("short"):
        return False
    after = verb.after()
    between = after[: after.index(state)]
    if any(word.text in ("be", "count", "load", "delivery") for word in between):
        return False
    if verb.has("find") and any_has(between, "product"):
        return False
    return any(word.text in ("the", "those", "these", "that", "which", "all") for word in between)


def _is_of_something_else(verb: Word, small: list[Word]) -> bool:
    """`Shortage found`, `brought all 780` and `found the rest`."""
    if verb.has("find") and any_has(verb.before(), "shortage"):
        return True
    return any(count not in small for count in verb.clause.find("count")) or verb.precedes(1, "rest")


def _takes_up(verb: Word, shortages: list[Word]) -> bool:
    """It speaks again of cases that were called short."""
    if verb.has("find") and verb.follows(2, "short", "unit"):
        return True
    same_cases = verb.has("find") or verb.clause.has("count", "them", "all") or verb.sentence.has("first")
    return same_cases and any(word.clause is not verb.clause or word.clause.has("first") for word in shortages)


def _comes_next(verb: Word, shortage: Word) -> bool:
    """`Found 6` and `brought them` follow on from the shortage with no word of time."""
    if verb.has("find") and verb.clause.has("count", "plural"):
        return True
    return verb.clause.has("plural") and verb.at > shortage.at and verb.passage.has("sign")
