"""Reads a receiver's notation: how many cases of one item stood noted as short when they signed."""

from grammar.facts import Open, one_of
from grammar.prose.clean import confirm_none
from grammar.prose.doubt import Doubt, account, discard_noise, unexplained, use
from grammar.prose.heard import Count, Heard, Load
from grammar.prose.negations import resolve_negations
from grammar.prose.phrases import NO_WORD, Passage, Word
from grammar.prose.recovery import after_recovery, came_in_time, refuse_a_change
from grammar.prose.timing import ordered_in_time

TOPICS = """noise short complete fine got due back other sign exception driver he receiver label time later dispute
quantity rest unit telling thing""".split()


def read_notation(passage: Passage, load: Load) -> int | Open:
    if not passage:
        return Open("the notation is empty")
    try:
        discard_noise(passage)
        resolve_negations(passage)
        short = _short(Heard(passage, load))
        _account(passage, short != 0)
    except Doubt as doubt:
        return Open(str(doubt))
    return short


def _account(passage: Passage, short: bool) -> None:
    use(passage.find("count", "product", "id", "date"))
    use(word for word in passage.find("not") if _beside_the_point(word, short))
    use(word for word in passage.find("due") if word.precedes(1, "count"))
    use(word for word in passage.find("fraction") if word.text in ("twice", "double") and word.clause.has("telling"))
    if short:
        account(passage, TOPICS, "not", "hedge", "withdraw", "disregard", "month", "proviso")
        return
    use(word for word in passage.find("hedge") if word.sentence.has("driver"))
    if passage.has("other") and not passage.has("short"):
        use(passage.find("fraction"))
    account(passage, TOPICS, "not", "hedge")


def _beside_the_point(negation: Word, short: bool) -> bool:
    """Whether a negation that denies no count can be let pass. Beside a shortage, most only repeat it."""
    clause = negation.clause
    if clause.has("say", "telling", "item", "touch", "other", "until"):
        return True
    if clause.has("noise", "driver", "he", "rest", "label", "thing") and not clause.has("count", "unit"):
        return True
    if short:
        return not _may_retract(negation)
    nothing_to_add = (negation.has("determiner") or clause.has("we")) and not clause.has("all", "got", "sign")
    return nothing_to_add or clause.says("why", "know")


def _may_retract(negation: Word) -> bool:
    last_count = max((word.at for word in negation.passage.find("count")), default=0)
    return negation.at > last_count and not negation.clause.has("of", "we", "all", "them", "agree", "dispute", "change")


def _short(heard: Heard) -> int | Open:
    passage = heard.passage
    lacking = [count for count in heard.own if _may_be_lacking(count)]
    _refuse_the_unclear(passage)
    _refuse_a_sum(lacking)
    if lacking and _tells_of_a_recovery(heard, lacking):
        return after_recovery(heard, lacking)
    noted = {word.value for word in heard.shortages} | _implied(heard)
    _refuse_stray_counts(heard, noted)
    if any(count.role == "got" for count in heard.own):
        use(passage.find("disregard"))
    if not noted:
        confirm_none(heard)
        return 0
    return _at_signing(heard, noted)


def _may_be_lacking(count: Count) -> bool:
    return count.role in ("short", "back", "") or (count.role == "other" and count.word.clause.has("short"))


def _refuse_the_unclear(passage: Passage) -> None:
    for word in passage.find("refuse"):
        of_cases = not word.clause.has("driver", "he") or word.clause.has("count", "unit", "them")
        if of_cases and not passage.has("surplus") and not word.clause.has("sign", "agree"):
            raise Doubt(f"{unexplained(word)} leaves open whether those cases were received")
    for word in passage.find("heap"):
        if word.clause.has("short") and not word.clause.has("count"):
            raise Doubt(f"{unexplained(word)} is not a count of cases")
    for word in passage.find("count"):
        if word.clause.has("short") and not word.clause.has("product"):
            goods = _goods(word)
            if goods.has("unknown") and len(goods.text) > 3 and not goods.mark:
                raise Doubt(f"{unexplained(goods)} is not an item on the invoice")


def _goods(count: Word) -> Word:
    """`widgets` in `6 cases of widgets`."""
    if not count.step(1).has("unit"):
        return NO_WORD
    return count.step(3 if count.step(2).text == "of" else 2)


def _refuse_a_sum(lacking: list[Count]) -> None:
    """`6 short, another 4 missing`."""
    if len({count.value for count in lacking}) < 2:
        return
    for word in (count.word for count in lacking):
        if word.follows(1, "more") and word.clause.has("short") and not word.clause.has("back"):
            raise Doubt("its counts may have to be added")


def _refuse_stray_counts(heard: Heard, noted: set[int]) -> None:
    """A count with no role can be let pass only beside a firm word that everything came."""
    for word in (count.word for count in heard.own if not count.role and count.value not in noted):
        negated = word.clause.has("not") and not word.sentence.has("thing", "other")
        if negated or not heard.firm or heard.passage.has("short"):
            raise Doubt(f"what {unexplained(word)} counts is unclear")


def _tells_of_a_recovery(heard: Heard, lacking: list[Count]) -> bool:
    passage = heard.passage
    if passage.has("back"):
        return True
    if not passage.has("short"):
        return False
    values = sorted({count.value for count in lacking})
    if len(values) == 3 and values[0] + values[1] == values[2]:
        return True
    if heard.later:
        return False
    recounted = len(values) > 1 and not heard.drivers and passage.has("bring", "find", "rest", "first", "got")
    if recounted and (ordered_in_time(passage) or (passage.has("rest") and passage.has("sign"))):
        return True
    if not heard.firm:
        return False
    corrected = passage.has("disregard") and passage.has("sign")
    return corrected or (ordered_in_time(passage) and not _added_afterwards(heard))


def _at_signing(heard: Heard, noted: set[int]) -> int | Open:
    """Which of the shortages that are `noted`, if any, the receiver signed for."""
    signed_short = any(count.word.segment.has("sign") for count in heard.own if count.role != "due")
    signed_complete = heard.firm and heard.passage.has("sign") and not signed_short
    if signed_complete and (heard.later or _only_the_drivers(heard) or _added_afterwards(heard)):
        return 0
    if heard.firm or _signed_clean(heard) or _denied_afterwards(heard) or (heard.later and not signed_short):
        raise Doubt("it says both that the delivery was complete and that cases were short")
    if len(noted) == 1 and came_in_time(heard):
        return 0
    refuse_a_change(heard)
    if len(noted) > 2:
        raise Doubt("it gives many counts, and none of them need be the shortage")
    if len(noted) == 2 and (ours := _ours_against_the_drivers(heard)) is not None:
        return ours
    if len(noted) == 2 and heard.passage.has("bring", "rest"):
        noted = noted | {max(noted) - min(noted)}
    return one_of("it gives different counts of the shortage", *sorted(noted))


def _signed_clean(heard: Heard) -> bool:
    words = [word for word in heard.passage.find("complete") if word not in heard.drivers]
    return any(
        word.clause.has("sign") and not word.clause.has("short", "count") and not heard.of_the_rest(word)
        for word in words
    )


def _denied_afterwards(heard: Heard) -> bool:
    """`No exception.` or `not by our count` follows the shortage."""
    last = max((word.at for word in heard.shortages), default=len(heard.passage))
    bare = (word for word in heard.whole if len(word.sentence) < 4 and not word.sentence.has("rest"))
    denials = [word for word in bare if word.text.startswith("exception")]
    denials += filter(_sets_our_count_against, heard.passage.find("not"))
    return any(word.at > last for word in denials)


def _sets_our_count_against(negation: Word) -> bool:
    clause, following = negation.clause, negation.step(1)
    by = following.has("by", "according") or following.text in ("on", "in", "what")
    return by and clause.has("we", "receiver") and clause.has("say") and not clause.has("count")


def _ours_against_the_drivers(heard: Heard) -> int | None:
    """The receiver's one count of the shortage, where every other stands beside the driver's name."""
    ours = [w for w in heard.shortages if w.clause.has("we", "receiver") and not w.clause.has("driver", "he")]
    disputed = [word for word in heard.shortages if word not in ours]
    if not disputed or not all(word.sentence.has("driver", "he") for word in disputed):
        return None
    values: set[int] = {word.value for word in ours}
    return values.pop() if len(values) == 1 else None


def _only_the_drivers(heard: Heard) -> bool:
    """Each mention of a shortage stands beside the driver's name, and nothing says that the receiver shares it."""
    if not heard.shortages or heard.passage.has("before", "disregard"):
        return False
    shared = any(word.sentence.has("agree") or word.clause.has("we", "receiver") for word in heard.shortages)
    return not shared and all(word.sentence.has("driver") for word in heard.shortages)


def _added_afterwards(heard: Heard) -> bool:
    """The shortage follows a clean signature in the text, as something added or claimed."""
    if not heard.shortages or heard.passage.has("before", "disregard"):
        return False
    signed = max((word.at for word in heard.firm if word.sentence.has("sign")), default=len(heard.passage))
    return all(word.at > signed and word.sentence.has("added") for word in heard.shortages)


def _implied(heard: Heard) -> set[int]:
    """The shortage that follows from what was due and what was received."""
    load, found = heard.load, set()
    elsewhere = {c.item: c.value for c in heard.counts if c.role == "short" and c.item not in ("", load.item)}
    for got in (count for count in heard.own if count.role == "got"):
        due = _due(heard, got)
        if any(count.word.at > got.word.at and _comes_on_top(count) for count in heard.own):
            raise Doubt("its counts may have to be added")
        found.add(due - got.value - (sum(elsewhere.values()) if due == load.total else 0))
    if any(value < 0 for value in found):
        raise Doubt("its counts do not agree")
    return found - {0}


def _comes_on_top(count: Count) -> bool:
    """`Plus 18` and `18 more`, unless those are what was due or missing."""
    word = count.word
    more = word.follows(1, "more") or "more" in (word.step(1).text, word.step(2).text)
    return more and count.role not in ("due", "short") and not word.clause.has("due")


def _due(heard: Heard, got: Count) -> int:
    """What a count of cases received is to be taken from."""
    load = heard.load
    stated = [count.value for count in heard.counts if count.role == "due" and count.value >= got.value]
    on_file = [load.lines.get(load.item), load.total] if got.item else [load.total]
    dues = stated + [due for due in on_file if isinstance(due, int) and due >= got.value]
    if not dues:
        raise Doubt(f"{unexplained(got.word)} is more than was due")
    due = min(stated if stated and not got.item else dues)
    if not stated and got.value * 2 <= due:
        raise Doubt(f"what {unexplained(got.word)} counts is unclear")
    return due
