"""Tells a courtesy, which states nothing and so needs no proof, from a sentence that only shares its words."""

from grammar.letters.words import any_says, clauses_of, general_tags
from grammar.prose.phrases import Group, Word

FACTS = ("money", "date", "id", "product", "clause")
"""The classes that tie a sentence to the case."""
_POLITE = ("pleasure", "invitation", "offer")
_SUBORDINATE = "if should so when and or which as whichever for to at in by with".split()
_HOUSEKEEPING = ("small", "you", "name", "answer", "housekeeping")
_BIDDINGS = "tell contact call phone write email reply respond ask send quote".split()
_LEAVE = "may can accepted enough suffices sufficient fine needed".split()
_OF_WHAT_HAPPENED = "was were had has have did been".split()
_KINDNESSES = "review consider look answer reply respond explain read check listen examine".split()


def is_polite(words: Group) -> bool:
    inviting = words.has("invitation", "offer") and words.has("contact")
    return (words.has("pleasure") or inviting) and not words.has("warning")


def is_courtesy(words: Group) -> bool:
    """It thanks, invites or hopes, and every clause of it serves that. It states no fact and foretells no act."""
    if words.has(*FACTS, "count", "figure", "time"):
        return False
    if _says_how_to_answer(words):
        return True
    if not is_polite(words):
        return False
    if _hints_at_an_act(words) or any(map(_foretells, words.find("future", "until"))):
        return False
    strange = [word for word in words.find("unknown") if "unknown" in general_tags(word)]
    return len(strange) < 2 and all(map(_serves_a_courtesy, clauses_of(words)))


def _says_how_to_answer(words: Group) -> bool:
    """`Replies may be sent by mail` and `contact your representative`, but not `no reply was sent`."""
    if words is not words[0].sentence or not all(word.has(*_HOUSEKEEPING) or word.text == "no" for word in words):
        return False
    if words.has("future", "until") or words.says(*_OF_WHAT_HAPPENED):
        return False
    if any(not word.precedes(2, "housekeeping") or word.precedes(1, "answer") for word in words.find("not")):
        return False
    if any(map(_is_of_the_claim, words)):
        return False
    bids = any(clause[0].text.split()[0] in _BIDDINGS for clause in clauses_of(words))
    return bids or (words.has("answer") and words.says(*_LEAVE))


def _is_of_the_claim(word: Word) -> bool:
    """`The claims desk` and `your deduction reference` are not."""
    return word.has("theirs") and word.step(1).text not in ("desk", "team", "analyst", "reference", "number")


def _hints_at_an_act(words: Group) -> bool:
    stops_supply = words.has("stop") and words.has("supply")
    takes_from_a_payout = words.has("take", "offset") and words.has("payout") and words.has("next")
    in_earnest = words.has("future", "until") or not words.has("contact", "pleasure")
    return (stops_supply or takes_from_a_payout) and words.has("we") and in_earnest


def _foretells(future: Word) -> bool:
    """`We will review it` foretells only a kindness."""
    return not future.clause.has(*_POLITE) and not any_says(future.after()[:3], *_KINDNESSES)


def _serves_a_courtesy(clause: Group) -> bool:
    opener = clause[0].text
    adds_an_act = opener in ("and", "or") and clause.has("we") and clause.has("stop", "take")
    return clause.has(*_POLITE) or len(clause) < 4 or (opener in _SUBORDINATE and not adds_an_act)
