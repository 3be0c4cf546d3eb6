"""Reads what a sentence grants or refuses, and how much of the deduction that covers."""

from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from grammar.letters.words import KINDS, any_says, is_per_case, negation_of
from grammar.prose.phrases import Group, Word, any_has

_THE_CLAIM = ("deduction", "claim")


class Extent(Enum):
    ALL = auto()
    PART = auto()
    EXCESS = auto()
    """What was taken beyond the terms."""
    UNSAID = auto()


class Conclusion(NamedTuple):
    word: Word
    grants: bool
    extent: Extent
    figure: Word | None = None
    """The amount or count that is granted or refused."""

    @property
    def is_outright(self) -> bool:
        """`We accept ...` or `the deduction is valid`."""
        return self.word.follows(3, "we") or any_says(self.word.before()[:4], *_THE_CLAIM)


def conclusions(sentence: Group, restated: set[Word], used: set[Word]) -> Iterator[Conclusion]:
    for word in sentence.find("accept", "deny"):
        negation = _negation(word)
        denies_a_period = negation and word.step(1).has("days")
        if word in restated or word in used or denies_a_period:
            continue
        used.update(filter(None, [word, negation]))
        grants = word.has("deny") == bool(negation)
        if _judges_the_claim(word, grants) or not sentence.has(*KINDS, "id", "clause") and sentence.has("we"):
            yield Conclusion(word, grants, _extent(word, grants, negation), _object(word))
    for word in sentence.find("payable"):
        if word not in used and (negation := negation_of(word)) and _withholds_the_claim(word):
            used.update([word, negation, *word.clause.find("above")])
            if word not in restated:
                yield Conclusion(word, False, _extent(word, False, negation), _object(word))
    for word in sentence.find("request"):
        if _asks_for_all(word):
            yield Conclusion(word, grants=False, extent=Extent.ALL)
        elif not sentence.has("money") and word not in used and word not in restated and not _asks_for_that(word):
            yield Conclusion(word, grants=False, extent=Extent.UNSAID)


def _negation(verb: Word) -> Word | None:
    """Also that of `too late to accept`, and of `allows nothing`."""
    too = next((word for word in verb.before() if word.text == "too"), None)
    following = verb.step(1)
    return negation_of(verb) or too or (following if following.has("determiner") and not following.mark else None)


def _withholds_the_claim(verb: Word) -> bool:
    """`The allowance is not due`, `nothing more is owed under the promotion`, `the clause does not cover it`."""
    subject = [word for word in verb.before() if not word.has("small", "not", "filler") and word.text != "more"]
    if verb.text == "cover":
        return len(subject) == 1 and subject[0].has("clause")
    if any_says(verb.after()[:2], "from", "by", "us", "back"):
        return False
    if not subject:
        return any_says(verb.before(), "more", "further") and verb.sentence.has("claimable")
    per_case = any(word.has("money") and is_per_case(word) for word in subject)
    return all(word.has("claimable") for word in subject) or (per_case and verb.text == "payable")


def _asks_for_all(request: Word) -> bool:
    clause = request.clause
    wholly = (clause.has("wholly") or clause.says("full")) and not clause.has("money", "partly", "not")
    return wholly and any_says(request.after()[:3], *_THE_CLAIM)


def _asks_for_that(request: Word) -> bool:
    """With no figure, it asks for the amount already given, and not for the claim, or all of it, or more."""
    clause = request.clause
    more = clause.says(
        "full", "all", "everything", "both", "double", "twice", "again", "also", "total", "more", "deducted"
    )
    return not (
        more or clause.has("wholly") or (clause.says(*_THE_CLAIM, "took", "taken") and not clause.has("partly"))
    )


def _judges_the_claim(word: Word, grants: bool) -> bool:
    """`Accepted as delivered`, `the days allowed`, `the agreed rate` and `the record supports this` do not."""
    if word.clause.has("delivered", "days", "day"):
        return False
    if not grants:
        return True
    in_force = word.text == "valid" and (word.clause.says("notice") or word.step(1).text in ("from", "between"))
    if word.has("attest") or in_force or (word.has("rule") and _is_the_terms_that_act(word)):
        return any_says([*word.before()[:4], *word.after()[:3]], *_THE_CLAIM)
    attributive = word.step(-1).text in ("the", "a") and word.step(1).has("trade")
    return not attributive


def _is_the_terms_that_act(verb: Word) -> bool:
    """`More than PC-1 allows`, `the period allowed by the clause` and `PC-1 allows 4.40`."""
    reduced = verb.text.endswith("ed") and verb.step(-1).has("trade", "money", "count")
    relative = any_says(verb.before()[:4], "than", "that", "what") and not any_has(verb.after()[:2], "theirs")
    return reduced or relative or any_has(verb.after(), "money", "count")


def _extent(word: Word, grants: bool, negation: Word | None) -> Extent:
    clause = word.clause
    if _adds_to_the_other_part(word):
        return Extent.UNSAID
    if negation and _denies_any(word, negation):
        return Extent.ALL
    if grants and any_has(word.before()[:3] + word.after()[:3], "surplus"):
        return Extent.EXCESS
    wholly = clause.has("wholly") or word.step(1).text == "all"
    if wholly and not clause.has("partly", "money", "count"):
        if negation:
            return Extent.PART
        return Extent.ALL if clause.says(*_THE_CLAIM) else Extent.UNSAID
    return Extent.PART if _is_of_a_part(word, grants) else Extent.UNSAID


def _adds_to_the_other_part(word: Word) -> bool:
    """`The rest is also denied` treats both parts alike."""
    clause = word.clause
    also = clause.says("also", "likewise", "as well", "equally") or clause[-1].text in ("too", "either")
    return also and clause.has("partly", "money", "count")


def _is_of_a_part(word: Word, grants: bool) -> bool:
    clause = word.clause
    names_the_claim = clause.says(*_THE_CLAIM) and not (grants and clause.has("rule"))
    scope = clause if names_the_claim else word.sentence
    if clause.has("money") or (grants and clause.has("only")) or any(map(_singles_out_a_part, scope)):
        return True
    grants_it = grants and [other.text for other in word.after()] in (["this"], ["it"], ["that"])
    grants_something_else = grants and not names_the_claim
    is_particular = word.sentence.has("id", "clause", *KINDS)
    return not grants_it and ((grants_something_else and is_particular) or clause.says("them", "they", "these"))


def _singles_out_a_part(word: Word) -> bool:
    return word.has("partly") or _is_measure(word)


def _is_measure(word: Word) -> bool:
    return word.has("count") or (word.has("above", "below") and not word.has("small"))


def _denies_any(word: Word, negation: Word) -> bool:
    """`None of the deduction is valid` and `we cannot accept any of it`."""
    clause = word.clause
    sweeping = (negation.text == "none" and negation.step(1).text == "of") or word.step(1).text == "any"
    of_a_remainder = clause.says("further") or any(other.step(-1).text != "any" for other in clause.find("partly"))
    measured = clause.has("money") or any(map(_is_measure, clause))
    return sweeping and clause.says(*_THE_CLAIM) and not of_a_remainder and not measured


def _object(verb: Word) -> Word | None:
    passive = verb.step(-1).text in ("is", "are", "be", "was", "were")
    words = verb.clause[:3] if passive else verb.after("clause", "id", "request")[:4]
    return next((word for word in words if word.has("money", "count")), None)
