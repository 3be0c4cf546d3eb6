"""Tells a courtesy, which states nothing and so needs no proof, from a sentence that only shares its words."""

from grammar.letters.words import any_says, clauses_of, general_tags, stem
from grammar.prose.phrases import NO_WORD, Group, Word

FACTS = ("money", "date", "id", "product", "clause")
"""The classes that tie a sentence to the case."""
_POLITE = ("pleasure", "invitation", "offer")
_SUBORDINATE = "if should so when and or which as whichever for to at in by with".split()
_HOUSEKEEPING = ("small", "you", "name", "answer", "housekeeping")
_BIDDINGS = "tell contact call phone write email reply respond ask send quote".split()
_LEAVE = "may can accepted enough suffices sufficient fine needed".split()
_OF_WHAT_HAPPENED = "was were had has have did been".split()
_APPROVALS = ("is fine", "are fine", "ok", "okay")
_KINDNESSES = "review consider look answer reply respond explain read check listen examine".split()


def is_polite(words: Group) -> bool:
    inviting = (any(map(_invites, words.find("invitation"))) or _offers(words)) and words.has("contact")
    crossed_in_the_post = words.says("if") and words.says("already") and words.says("disregard")
    return (words.has("pleasure") or inviting or crossed_in_the_post) and not words.has("warning")


def _invites(word: Word) -> bool:
    """`Answer us` invites. `It hangs on your answer` only names one."""
    return not (word.has("answer") and word.step(-1).text == "your")


def _offers(words: Group) -> bool:
    """`You can call us`, but not `damage can be reported by phone`, which says what the terms allow."""
    of_the_terms = words.has("topic") or any(_is_a_report(word) or _is_a_verdict(word) for word in words)
    return words.has("offer") and not of_the_terms


def is_courteous_clause(clause: Group) -> bool:
    """Also the `if` that belongs to a courtesy, as in `repay 9.00, and let us know if anything is unclear`."""
    previous = clause[0].step(-1).clause
    depends = clause[0].text == "if" and previous[0] is not NO_WORD and is_courtesy(previous)
    return is_courtesy(Group([*previous, *clause]) if depends else clause)


def is_courtesy(words: Group) -> bool:
    """It thanks, invites or hopes, and every clause of it serves that. It states no fact and foretells no act."""
    if words.has(*FACTS, "count", "figure", "time"):
        return False
    if _says_how_to_answer(words):
        return True
    if not is_polite(words) or any(map(_grants_the_claim, words)):
        return False
    if any(map(tells_what_happened, clauses_of(words))):
        return False
    if _hints_at_an_act(words) or any(map(_foretells, words.find("future", "until"))):
        return False
    strange = [word for word in words.find("unknown") if "unknown" in general_tags(word)]
    return len(strange) < 2 and all(map(_serves_a_courtesy, clauses_of(words)))


def tells_what_happened(clause: Group) -> bool:
    """`We are sorry that the goods were short` states a fact, however polite."""
    we_did = any(word.text.endswith("ed") and word.has("topic") and word.step(-1).has("we") for word in clause)
    was_so = any(word.text in ("was", "were") and word.follows(1, "matched", "topic", "theirs") for word in clause)
    return (we_did or was_so) and clause[0].text not in ("if", "should")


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


def _grants_the_claim(verb: Word) -> bool:
    """`We are glad to accept the deduction` and `the claim is fine` are decisions, however polite."""
    if verb.text in _APPROVALS:
        return any(map(_is_of_the_claim, verb.before()[:2]))
    granted = any(_is_of_the_claim(word) or word.has("topic") or _is_a_report(word) for word in verb.after()[:3])
    return granted and _is_a_verdict(verb)


def _is_a_verdict(word: Word) -> bool:
    return word.has("accept") and not word.has("attest")


def _is_a_report(word: Word) -> bool:
    return stem(word.text) == "report"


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
    adds_an_act = (
        opener in ("and", "or") and clause.has("we") and clause.has("stop", "take") and not clause.says("look")
    )
    return clause.has(*_POLITE) or len(clause) < 4 or (opener in _SUBORDINATE and not adds_an_act)
