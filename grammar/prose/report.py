"""Reads the dates in a customer's backup: when damage was found and reported, and what correspondence is cited."""

from collections.abc import Collection, Iterator
from datetime import date
from typing import Any

from grammar.facts import Open, one_of
from grammar.prose.correspondence import KINDS, kind_of
from grammar.prose.doubt import unexplained, use
from grammar.prose.phrases import NO_WORD, Group, Passage, Word, any_has, cue, first
from grammar.prose.written import HOW, first_written, is_unread
from grammar.values import prefix

EITHER = (True, False)


def by_received(day: Word, received: date | Open) -> None:
    """A backup speaks of the past, which settles the year of a date that names none."""
    if isinstance(day.value, Open) and "year" in day.value.why and isinstance(received, date):
        past = [choice for choice in day.value.choices if isinstance(choice, date) and choice <= received]
        day.value = max(past, default=day.value)


def read_report(passage: Passage, delivered: date | None) -> tuple[dict[str, Any], set[Word]]:
    """The damage dates, and the words that date a written report."""
    days: dict[str, list[Word]] = {"written": [], "oral": [], "found": [], "unsure": [], "": []}
    for day in passage.find("date"):
        days[_role(day, delivered)].append(day)
    unwritten = days["oral"] + days["found"]
    use(unwritten)
    written = first_written(passage, days["written"], days["unsure"], unwritten)
    fields = {"phoned": _one_date(days["oral"]), "found": _one_date(days["found"]), "written": written}
    return fields, {*days["written"], *days["unsure"]}


def _one_date(days: list[Word]) -> date | Open | None:
    return one_of("it gives several dates", *(day.value for day in days)) if days else None


def _role(day: Word, delivered: date | None) -> str:
    early = delivered and isinstance(day.value, date) and day.value < delivered
    if early and not (day.sentence.has("damage") and day.sentence.has("report", "found")):
        return ""
    how = _how(day)
    if how.has(*KINDS):
        return _role_of_correspondence(day, how)
    if how.tags and how.clause is not day.clause and (role := _role_from_another_clause(day, how)):
        return role
    if how.has("written", "oral"):
        return "written" if how.has("written") else "oral"
    told = cue(day, "date", "report", "found", "event")
    if told.has("report") and (not told.has("found") or told.text == "notice"):
        return "unsure"
    if how.tags or told.has("found"):
        return "found"
    return "" if told.has("event") or day.value == delivered else "unsure"


def _role_of_correspondence(day: Word, kind: Word) -> str:
    """An email is the written report if it is the customer's own, and is about the damage or the only one."""
    if any(word.text == "your" for word in kind.before()[:2]):
        return "unsure" if day.sentence.has("damage") else ""
    about_the_damage = day.sentence.has("damage", "report", "found", "oral", "first", "written")
    return "written" if about_the_damage or day.passage.find(*KINDS, "written") == [kind] else "unsure"


def _role_from_another_clause(day: Word, how: Word) -> str:
    """The role where `how` cannot be taken at its word, and otherwise nothing."""
    several = len(day.sentence.find("date")) > 1 and "(" not in day.step(1).mark
    if several and day.sentence.says("former", "latter", "respectively"):
        return "unsure"
    if not how.has("written"):
        return ""
    if how.clause.has("this_claim", "not"):
        return "oral" if day.clause.has("report") and how.clause.has("this_claim") else "unsure"
    # In `reported on 3 March and confirmed in writing`, the writing may have come later.
    afterwards = how.at > day.clause[-1].at and how.clause[0].has("joint") and day.clause.has("report")
    return "unsure" if afterwards else ""


def _how(day: Word) -> Word:
    """The word that says how something was told on `day`, or that it was found then."""
    following = day.step(1)
    if following.has(*KINDS, "oral") and not following.mark and day.step(-1).has("small", "we"):
        return following
    _discard_false_findings(day.passage)
    how = _nearest_how(day)
    if how.has("found") and how.at < day.at and any_has(day.before("date", "found"), "report", "sent"):
        # In `what we found was reported on ...` the date is the report's.
        return cue(day, "date", *KINDS, "written", "oral")
    if how is NO_WORD and day.sentence.has("report"):
        return _undated_how(day.sentence, day.passage)
    return how


def _discard_false_findings(passage: Passage) -> None:
    """`Gave notice` and `see attached` find nothing."""
    for word in passage.find("found"):
        if word.text in ("notice", "notices", "open") or (word.text == "see" and word is word.clause[0]):
            word.retag((), ["found"])


def _nearest_how(day: Word) -> Word:
    opening = day.clause[0]
    if opening.text == "on" and "," in opening.mark and len(day.clause) < 3 and opening.step(-1).clause.has(*HOW):
        # `We told you by phone, on 3 March`.
        return first(opening.step(-1).clause[::-1], *HOW)
    how = cue(day, "date", *HOW)
    if opening.text == "and" and how.clause is not day.clause and "(" not in day.step(1).mark:
        # In `was put in writing and sent on ...` the clause before says how.
        earlier = first(day.passage[: opening.at][::-1], "date", *HOW)
        if earlier.has(*HOW) and earlier.sentence is day.sentence:
            return earlier
    return how


def _undated_how(sentence: Group, passage: Passage) -> Word:
    """`Reported on 3 March. This was by email.`"""
    ways = [word for word in passage.find(*KINDS, "written", "oral") if not word.segment.has("date", "id")]
    near = [word for word in ways if word.sentence is sentence or word.sentence[0].at == sentence[-1].at + 1]
    return near[0] if len(near) == 1 and not near[0].clause.has("not", "this_claim") else NO_WORD


def read_citations(
    passage: Passage, reports: Collection[Word], customer: str, known: Collection[object]
) -> Iterator[dict[str, Any]]:
    """What the backup cites. Ids that are no correspondence come marked as used; `known` are the file's own dates."""
    referenced: list[Group] = []
    for word in passage.find("id", "plain", "count"):
        if not word.used and (cited := _cites_reference(word, customer)) is not False:
            referenced.append(word.sentence)
            yield _citation(cited, reference=word.text.upper())
    for sentence in passage.sentences:
        if _may_hide_a_citation(sentence):
            why = f"{passage.quote(sentence)} was not understood, and may cite correspondence"
            yield _citation(Open(why, EITHER), reference=Open(why, stated=True))
    for day in passage.find("date"):
        if not day.used and (citation := _by_date(day, day in reports, day.sentence in referenced, known)):
            yield citation


def _citation(
    cited: bool | Open, reference: object = None, kind: object = None, dated: object = None
) -> dict[str, Any]:
    return {"reference": reference, "kind": kind, "dated": dated, "cited": cited}


def _perhaps(word: Word) -> Open:
    return Open(f"{unexplained(word)} may or may not cite correspondence", EITHER)


def _cites_reference(word: Word, customer: str) -> bool | Open:
    """`customer` is how the customer's own references start."""
    if not word.has("id"):
        return _perhaps(word) if _is_numbered_like_a_reference(word) else False
    if _retracted(word):
        return _perhaps(word)
    theirs, sentence = prefix(word.value) == customer, word.sentence
    named = first(word.before()[:4], "ours", *KINDS, "reference", "paper")
    if named.has("ours") or (not named.has(*KINDS) and named.step(-1).has("ours")):
        # Their own debit note or receipt has a number too.
        if theirs and sentence.has(*KINDS, "reference") and named is not word.step(-1):
            return True
        return _perhaps(word) if theirs or sentence.has(*KINDS) else False
    spoken_of, long = word.clause.has(*KINDS, "reference", "paper", "written"), len(word.text) > 6
    if (spoken_of and (theirs or long)) or (theirs and not sentence.has("money", "product")):
        return True
    return _perhaps(word) if theirs or spoken_of or long else False


def _is_numbered_like_a_reference(number: Word) -> bool:
    """`ref 4471` and `letter 4471`."""
    if not number.text.isdecimal() or number.step(1).has("unit"):
        return False
    before = number.before()[:4]
    labelled = any(word.text.startswith(("ref", "numbered")) or word.has(*KINDS) for word in before[:2])
    return labelled and not any_has(before, "ours")


def _retracted(word: Word) -> bool:
    retractions = word.passage.find("reverse", "disregard")
    return any(other.at > word.at and not other.text.startswith("amend") for other in retractions)


def _may_hide_a_citation(sentence: Group) -> bool:
    """It is in another language, or names a kind of correspondence beside a day or a number that was not read."""
    if not sentence.has("foreign", "unknown", *KINDS):
        return False
    if sentence.has("foreign") and sentence.has("unknown"):
        return True
    figures = sentence.find("count", "figure", "plain")
    numbers = [word for word in figures if word.text[0].isdigit() and not word.step(1).has("unit")]
    if any(is_unread(word.clause) for word in numbers):
        return True
    if not sentence.has(*KINDS) or sentence.has("date", "id"):
        return False
    if sentence.has("month") and (sentence.has("ordinal") or sentence.says("first", "second")):
        return True
    return not sentence.has("product", "money") and any(not word.step(-1).has("label") for word in numbers)


def _by_date(day: Word, is_report: bool, referenced: bool, known: Collection[object]) -> dict[str, Any] | None:
    """What `day` cites, if anything. `referenced` is whether its sentence already cites a reference."""
    kinds = _kinds(day)
    if not kinds:
        if is_report or referenced or _dates_something_else(day):
            return None
        return _citation(_perhaps(day), kind=Open("its kind is not given"), dated=day.value)
    if referenced and len(day.sentence.find(*KINDS)) < 2:
        return None
    cited: bool | Open = True
    if is_report:
        cited = Open(f"{day.passage.quote(day.clause)} is both a report and a citation", EITHER)
    elif referenced or _is_disowned(day, kinds) or _may_date_a_call_or_event(day, known):
        cited = _perhaps(day)
    return _citation(cited, kind=one_of("its kind is unclear", *map(kind_of, kinds)), dated=day.value)


def _kinds(day: Word) -> list[Word]:
    """The kinds of correspondence that `day` could be the date of."""
    nearest = _how(day)
    if nearest.has(*KINDS):
        return nearest.clause.find(*KINDS) if len(nearest.clause.find("date")) < 2 else [nearest]
    same = day.sentence.find(*KINDS)
    if same and (len(day.sentence.find("date")) == 1 or nearest.has("written")):
        return same
    near = [word for word in day.passage.find(*KINDS) if abs(word.at - day.at) < 20]
    return [word for word in near if not word.sentence.has("id", "date")]


def _dates_something_else(day: Word) -> bool:
    """A call, a report, a delivery, a finding, or one of the customer's own papers."""
    role = cue(day, "date", "oral", "written", "event", "found", "paper")
    return role.has("oral", "written", "event", "found") or (role.has("paper") and role.step(-1).has("ours"))


def _is_disowned(day: Word, kinds: list[Word]) -> bool:
    """`No email of 3 March`, or one that is taken back afterwards."""
    return _retracted(day) or day.sentence.says("never") or any(any_has(kind.before()[:2], "not") for kind in kinds)


def _may_date_a_call_or_event(day: Word, known: Collection[object]) -> bool:
    if day.sentence.has("oral") and cue(day, "date", *KINDS, "oral", "event").has("oral"):
        return True
    return day.value in known and cue(day, "date", *KINDS, "event").has("event")
