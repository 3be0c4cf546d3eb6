"""Reads the dates in a customer's backup: when damage was found, and when it was reported."""

from datetime import date
from typing import Any

from grammar.facts import Open, one_of
from grammar.prose.correspondence import KINDS
from grammar.prose.doubt import use
from grammar.prose.phrases import NO_WORD, Group, Passage, Word, any_has, cue, first
from grammar.prose.written import HOW, first_written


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
    how = how_told(day)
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
    if kind.clause is not day.clause and kind.clause.has("request", "future", "would"):
        return "unsure"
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
    if how.clause.has("request", "future", "would"):
        return "unsure"
    if how.clause.has("this_claim", "not"):
        return "oral" if day.clause.has("report") and how.clause.has("this_claim") else "unsure"
    # In `reported on 3 March and confirmed in writing`, the writing may have come later.
    afterwards = how.at > day.clause[-1].at and how.clause[0].has("joint") and day.clause.has("report")
    return "unsure" if afterwards else ""


def how_told(day: Word) -> Word:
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
