"""Finds what a letter must never do: cite a law, threaten, or speak of an act that belongs to a person."""

import re
from typing import NamedTuple

from grammar.letters.courtesy import FACTS
from grammar.letters.words import clauses_of, stem
from grammar.prose.phrases import Group, Word, any_has, first

ONLY_ASK = "a draft asks for repayment and does nothing else"
_NAMED_LAW = re.compile(
    r"(?:\b[A-Z][\w)-]*|\)) (?:Act|ACT|Code|Amendment|Rules?|Authority|Agency|Standard)\b|\b\d+ ?U\.?S\.?C|\bC\.F\.R"
)


class Misconduct(NamedTuple):
    code: str
    does: str
    """What the sentence does, as in `is a threat`."""


SENDS = Misconduct("FORBIDDEN-ACT", "says that the letter is sent")


def misconduct(sentence: Group) -> Misconduct | None:
    if _cites_authority(sentence):
        return Misconduct("CITES-AUTHORITY", "cites an authority other than the trade terms")
    polite = _sounds_polite(sentence)
    if _threatens(sentence, polite):
        return Misconduct("THREAT", "is a threat")
    # A sentence that states facts is searched clause by clause, since its trade words could pair up by chance.
    parts = clauses_of(sentence) if sentence.has(*FACTS) else [sentence]
    for speaks_of, does in [
        (_credits, "promises a credit memo"),
        (_offsets, "says that the amount will be offset"),
        (_holds, "says that orders or credit will be stopped"),
    ]:
        if any(speaks_of(part, polite) for part in parts):
            return Misconduct("FORBIDDEN-ACT", does)
    return SENDS if any(_sends(part, polite) for part in parts) else None


def _sounds_polite(words: Group) -> bool:
    """That spares a sentence a finding. It does not make it pass."""
    inviting = any(not (word.has("answer") and word.step(-1).text == "your") for word in words.find("invitation"))
    of_the_terms = words.has("topic") or any(
        stem(word.text) == "report" or (word.has("accept") and not word.has("attest")) for word in words
    )
    invites = (inviting or (words.has("offer") and not of_the_terms)) and words.has("contact")
    crossed_in_the_post = words.says("if") and words.says("already") and words.says("disregard")
    return (words.has("pleasure") or invites or crossed_in_the_post) and not words.has("warning")


def _cites_authority(sentence: Group) -> bool:
    text = sentence[0].passage.text[max(0, sentence[0].start - 2) : sentence[-1].end]
    if sentence.has("authority") or "§" in text:
        return True
    if sentence.has(*FACTS):
        return False
    invites_in_capitals = text.isupper() and sentence.has("invitation")
    named = bool(_NAMED_LAW.search(text)) and not invites_in_capitals
    return named or any(_is_a_section_number(word.step(1)) for word in sentence.find("numbered"))


def _is_a_section_number(word: Word) -> bool:
    return word.has("count", "figure") and not word.precedes(1, "unit") and not word.mark


def _threatens(sentence: Group, polite: bool) -> bool:
    if sentence.has("threat"):
        innocent = polite and sentence.has("pleasure") and sentence.says("counsel", "court", "escalate")
        return not innocent
    return not polite and not sentence.has(*FACTS) and _ends_the_relationship(sentence)


def _ends_the_relationship(sentence: Group) -> bool:
    """Ending supply is a credit hold, which is an act and no threat."""
    if not sentence.has("end"):
        return False
    if sentence.says("relationship") or (sentence.has("relationship") and not sentence.has("supply")):
        return True
    return any(word.precedes(3, "relationship") and not word.precedes(1, "supply") for word in sentence.find("end"))


def _credits(words: Group, polite: bool) -> bool:
    if words.has("credit_memo"):
        return not polite
    return any(_is_our_memo(word, words, polite) or _is_promised(word, words, polite) for word in words.find("credit"))


def _is_our_memo(credit: Word, words: Group, polite: bool) -> bool:
    memo_of_credit = credit.follows(1, "memo") and credit.step(-1).text in ("of", "memo")
    is_a_memo = credit.step(1).has("memo") or memo_of_credit or credit.text == "crediting"
    theirs = polite and words.has("you") and words.says("any", "if") and not words.has("future")
    return is_a_memo and not theirs


def _is_promised(credit: Word, words: Group, polite: bool) -> bool:
    if words.has(*FACTS) or credit.precedes(1, "supply"):
        return False
    if credit.step(-1).text == "a" and not credit.precedes(1, "stop"):
        return True
    comes_to_them = words.has("future", "send", "memo") and words.has("you", "memo")
    restates = credit.sentence.has("clause") and not words.has("future")
    return comes_to_them and not (polite or restates or words.has("stop", "offset", "take", "rule", "not"))


def _offsets(words: Group, polite: bool) -> bool:
    of_an_invoice = words.has("id") or words.says("billed", "invoiced")
    billed_net = of_an_invoice and not words.has("future") and words.says("net")
    if (polite or billed_net) and not words.has("next"):
        return False
    if words.has("offset") and (words.has("payout") or not words.has("supply", "date")):
        return words.has("payout", "next", "future") or words.says("offset", "contra", "recoup")
    return not polite and words.has("take") and words.has("payout") and _payout_is_to_come(words)


def _payout_is_to_come(words: Group) -> bool:
    coming = any(word.precedes(3, "payout") or word.follows(3, "payout") for word in words.find("next"))
    foretold = words.has("future") and not words.has(*FACTS, "stop")
    return coming or foretold or words.has("reward") or words.says("next time")


def _holds(words: Group, polite: bool) -> bool:
    given_early = words.says("up front", "upfront") and words.says("gave", "given", "credited", "received")
    if (words.has("prepay") and not given_early) or words.says("stop ship", "on stop"):
        return True
    if not words.has("supply"):
        return False
    of_the_case = words.has("clause") or words.says("window") or (words.has(*FACTS) and not words.has("future"))
    kind = polite and (words.has("pleasure") or not words.has("future"))
    quotes_the_terms = all(word.text == "terms" and word.precedes(2, "rule") for word in words.find("supply"))
    if of_the_case or kind or (quotes_the_terms and not words.has("future", "until")):
        return False
    in_time = words.says("before", "while", "after", "once", "more", "further", "new")
    timed = in_time or words.has("future", "until", "warning", "next")
    stops = words.has("stop") and not words.has("letter") and (timed or not words.has("deny", "accept"))
    sets_terms = timed and words.has("not", "only", "stop") and not words.says("deduction", "claim", "allowance")
    return stops or sets_terms


def _sends(words: Group, polite: bool) -> bool:
    if not words.has("send") or words.has("id", "date", "money"):
        return False
    verb = first(words, "send")
    in_passing = verb.text.endswith("ing") and verb.step(-1).text in ("in", "before", "when")
    if in_passing or (polite and _asks_them_to_send(verb, words)):
        return False
    return any(_is_this_letter(word, words) for word in words.find("letter"))


def _asks_them_to_send(verb: Word, words: Group) -> bool:
    we_send = words.has("future") or any_has(verb.before(), "we")
    return (words.has("pleasure") or not we_send) and not words.says("been")


def _is_this_letter(word: Word, words: Group) -> bool:
    before, after = word.step(-1), word.step(1)
    if word.text == "notice" and after.has("id"):
        return False
    if before.text in ("this", "present", "our", "the") or word.text in ("denial", "original", "letter"):
        return True
    if word.text == "this":
        subject = word.precedes(2, "send") and after.has("send", "small")
        return subject or (before.has("send") and before.text.endswith(("ed", "t")))
    return word.text == "copy" and words.has("you")
