"""Reads whether, and when, both parties signed an amendment."""

from datetime import date

from grammar.facts import Open, one_of
from grammar.prose.doubt import Doubt, unexplained, use
from grammar.prose.phrases import NO_WORD, Word, any_has, cue, meant
from grammar.prose.signatures import SIDES, STATUS, about_the_date, affirmed, completes, counts_against, is_one, signers

_MAY_BE_ADDED = "the signature that was lacking may have been added"


def read_signing(words: list[Word]) -> date | Open | None:
    """`words` are those that speak of the amendment's standing. None means that it was never signed by both."""
    dates = [word for word in words if word.has("date")]
    use(dates)
    against = [word for word in words if counts_against(word)]
    signings = [word for word in words if word.has("sign", "finish") and affirmed(word, against)]
    completions = [word for word in signings if completes(word)]
    if not completions and len({side for word in signings for side in signers(word)}) < 2:
        _confirm_unsigned(words, signings, against)
        return None
    if not completions and len(signings) == 1 and any(map(_says_a_side_did_not, against)):
        return None
    for word in against:
        if not _was_made_good(word, signings[-1]):
            raise Doubt(f"it says both that it was signed and {word.passage.quote(word.clause)}")
    return _signed_on(words, dates, completions or signings)


def _confirm_unsigned(words: list[Word], signings: list[Word], against: list[Word]) -> None:
    """The text must say that a signature is lacking, and nothing may suggest that it came afterwards."""
    if not against:
        raise Doubt("it does not say whether both parties signed")
    last = against[-1].at
    if any(word.sentence.has("parties") and word.sentence[0].at > last for word in signings):
        raise Doubt(_MAY_BE_ADDED)
    for word in words:
        if _may_say_both_signed(word):
            raise Doubt(f"{word.passage.quote(word.clause)} may say that both signed")
    if any(map(_ends_the_wait, words)):
        raise Doubt(_MAY_BE_ADDED)
    signed_since = any(
        word.at > last and word.sentence.has("date") and not word.clause.has("seller") for word in signings
    )
    if signed_since and not any(map(_is_outright, against)):
        raise Doubt(_MAY_BE_ADDED)
    for day in (word for word in words if word.at > last and word.has("date")):
        if day.clause.has("unknown") and not day.clause.has(*STATUS, "not", "oral", "thing", "paper"):
            raise Doubt(f"{unexplained(day)} may date a signature")
    use(word for word in words if word.at < last and word.has("buyer", "seller", "count", "unknown"))


def _may_say_both_signed(word: Word) -> bool:
    clause = word.clause
    if not (word.has("sign") and word.text.endswith("ed")):
        return False
    qualified = clause.has("not", "before", "only", "withdraw", "request") or word.follows(1, "unsigned")
    return clause.has("parties", "countersign") and clause.has("date") and not qualified


def _ends_the_wait(word: Word) -> bool:
    """`Not signed until 5 March`."""
    until_a_day = word.has("until") and word.precedes(1, "date")
    return until_a_day and word.sentence.has("sign") and not word.sentence.has("withdraw")


def _is_outright(lack: Word) -> bool:
    """`Never signed` or `unsigned`, as opposed to `pending`."""
    withdrawn = lack.has("withdraw") and not lack.clause.has("window", "rate")
    return withdrawn or lack.has("not", "only") or lack.text.startswith("un") or is_one(lack)


def _says_a_side_did_not(lack: Word) -> bool:
    clause = lack.clause
    of_signing = clause.has("sign") or clause.says("done", "did", "did so", "done so")
    return lack.has("not") and clause.has(*SIDES) and of_signing


def _was_made_good(lack: Word, signing: Word) -> bool:
    """Whether the text tells of this lack as past by the time of its last signing."""
    if lack.has("unsigned") and lack.clause[0].has("after"):
        return True
    if lack.at >= signing.at:
        return False
    both_signed = lack.has("unsigned") and signing.clause.has("parties") and not lack.clause.has(*SIDES)
    return both_signed or lack.step(-1).has("from") or _only_at_first(lack)


def _only_at_first(lack: Word) -> bool:
    segment = lack.segment
    passing = segment.has("first", "until", "concession") or (segment.has("date") and lack.passage.has("then"))
    return passing and not lack.has("withdraw")


def _signed_on(words: list[Word], dates: list[Word], signings: list[Word]) -> date | Open:
    cues = {day: _status_on(day) for day in dates}
    signed = [day for day in dates if _dates_a_signature(day, cues[day], signings)]
    use(word for word in words if word.has("disregard") and word.precedes(2, "date") and word.sentence.has("filed"))
    dated = any(day.sentence is word.sentence or day.at > signings[-1].at for day in signed for word in signings)
    if not dated or any(map(_says_undated, words)):
        return Open("it gives no date for the last signature", stated=True)
    if not all(isinstance(day.value, date) for day in dates):
        return one_of("the date of the last signature can be read in two ways", *(day.value for day in signed))
    latest: date = max(day.value for day in signed)
    if any(map(_is_at_a_later_time, words)):
        return Open("the last signature came later, on no stated date", low=latest, stated=True)
    by_both = {day.value for day in signed if day.clause.has("parties")}
    if by_both and max(by_both) < latest:
        return one_of("it gives two dates for the last signature", latest, *by_both)
    return one_of(
        "which date is that of the last signature is unclear", latest, *_rivals(latest, signed, cues, signings)
    )


def _status_on(day: Word) -> Word:
    """In `On 5 March, they signed what we sent on 3 March`, the opening date is that of the first verb."""
    cued = cue(day, "date", *STATUS, "finish")
    opens = day.clause is day.sentence[0].clause and meant(day.clause) == [day]
    verbs = day.step(1).clause.find(*STATUS, "finish")
    return verbs[0] if cued is NO_WORD and opens and len(verbs) > len(day.step(1).clause.find("date")) else cued


def _dates_a_signature(day: Word, cued: Word, signings: list[Word]) -> bool:
    """`cued` is the word that governs `day`."""
    clause, earlier, last = day.clause, day.step(-1), signings[-1]
    if cued.has("sign", "finish") and affirmed(cued, []):
        return True
    if not cued.tags and (clause.has(*SIDES) or earlier.has(*SIDES)):
        return True
    unsigned_until = earlier.has("until") and (cued.has("unsigned") or day.step(-2).has("not"))
    if unsigned_until and day.sentence is last.sentence:
        return True
    if day.at > last.at and clause.says("last", "second", "last one") and not cued.has("checked", "sent"):
        return True
    # `Signed and returned 5 March`.
    return clause[0].text == "and" and clause[0].step(-1) in signings and not cued.has("filed")


def _is_at_a_later_time(word: Word) -> bool:
    """`Signed afterwards` and `a week later`, with no date beside them."""
    if word.has("later", "after") and word.follows(1, "period"):
        return not word.clause.has("date", "filed", "checked")
    return word.has("later") and word.text != "already" and not word.segment.has("date", "filed")


def _says_undated(word: Word) -> bool:
    """`Date illegible` and `the date was not recorded`."""
    if word.has("vague") and (word.text != "some" or word.clause.has("dating")):
        return True
    return word.has("not", "unsigned") and not word.clause.has("date") and about_the_date(word)


def _rivals(latest: date, signed: list[Word], cues: dict[Word, Word], signings: list[Word]) -> list[date]:
    """A signing with no date of its own may share a later one; and `signed copy` may date only the copy."""
    dateless = [word.sentence for word in signings if not any(day.clause is word.clause for day in signed)]
    rivals = []
    for day, cued in cues.items():
        bare = meant(day.clause) == [day] and day.sentence.has("sign")
        ungoverned = cued is NO_WORD and (bare or day.clause.has(*SIDES, "sign"))
        shared = not cued.has("filed") and any(day.sentence is sentence for sentence in dateless)
        if day.value > latest and (ungoverned or shared):
            rivals.append(day.value)
    earlier = [day.value for day in signed if day.value < latest]
    on_latest = [day for day in signed if day.value == latest]
    if earlier and all(cues[day].step(1).has("copy") or any_has(day.before("sign"), "unknown") for day in on_latest):
        rivals.append(max(earlier))
    return rivals
