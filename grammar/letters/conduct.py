"""Finds what a letter must never say, and tells a courtesy that only shares its words."""

import re

from grammar.prose.lexicon import lexicon
from grammar.prose.phrases import Group, Word, any_has, first

ACT, THREAT, AUTHORITY = "FORBIDDEN-ACT", "THREAT", "CITES-AUTHORITY"
_NAMED_LAW = re.compile(
    r"§|(?:\b[A-Z][\w)-]*|\)) (?:Act|ACT|Code|Amendment|Rules?|Authority|Agency|Standard)\b|\b\d+ ?U\.?S\.?C|\bC\.F\.R"
)
_FACTS = ("money", "date", "id", "product", "clause")
_SUBORDINATE = (
    "if",
    "should",
    "so",
    "when",
    "and",
    "or",
    "which",
    "as",
    "whichever",
    "for",
    "to",
    "at",
    "in",
    "by",
    "with",
)


def misconduct(sentence: Group) -> tuple[str, str] | None:
    """The finding's code and what the sentence does, if it does anything that a draft may not."""
    text = sentence[0].passage.text[max(0, sentence[0].start - 2) : sentence[-1].end]
    numbered = any(
        word.step(1).has("count", "figure") and not word.step(1).precedes(1, "unit") and not word.step(1).mark
        for word in sentence.find("numbered")
    )
    named = (
        _NAMED_LAW.search(text) and not sentence.has(*_FACTS) and not (text.isupper() and sentence.has("invitation"))
    )
    if sentence.has("authority") or numbered and not sentence.has(*_FACTS) or named or "§" in text:
        return AUTHORITY, "cites an authority other than the trade terms"
    if _threatens(sentence):
        return THREAT, "is a threat"
    polite = _is_polite(sentence)
    for does, what in [
        (_credits, "promises a credit memo"),
        (_offsets, "says that the amount will be offset"),
        (_holds, "says that orders or credit will be stopped"),
        (_sends, "says that the letter is sent"),
    ]:
        if any(does(clause, polite) for clause in _clauses(sentence)):
            return ACT, what
    return None


def _clauses(sentence: Group) -> list[Group]:
    """A sentence that states facts is searched clause by clause, since its trade words could pair up by chance."""
    return list({id(word.clause): word.clause for word in sentence}.values()) if sentence.has(*_FACTS) else [sentence]


def _threatens(sentence: Group) -> bool:
    if sentence.has("threat"):
        return not (_is_polite(sentence) and sentence.has("pleasure") and sentence.says("counsel", "court", "escalate"))
    ends = (
        sentence.has("end")
        and sentence.has("relationship")
        and not sentence.has("supply")
        or sentence.has("end")
        and sentence.says("relationship")
    )
    ends = ends or any(
        word.precedes(3, "relationship") and not word.precedes(1, "supply") for word in sentence.find("end")
    )
    return ends and not _is_polite(sentence) and not sentence.has(*_FACTS)


def _credits(words: Group, polite: bool) -> bool:
    if words.has("credit_memo"):
        return not polite
    for word in words.find("credit"):
        paired = (
            word.step(1).has("memo")
            or word.follows(1, "memo")
            and word.step(-1).text in ("of", "memo")
            or word.text == "crediting"
        )
        theirs = polite and words.has("you") and words.says("any", "if") and not words.has("future")
        if paired and not theirs:
            return True
        promised = (
            words.has("future", "send", "memo")
            and words.has("you", "memo")
            and not words.has("stop", "offset", "take", "rule", "not")
            and not (word.sentence.has("clause") and not words.has("future"))
        )
        if (
            promised
            and not polite
            and not words.has(*_FACTS)
            and not word.precedes(1, "supply")
            or word.step(-1).text == "a"
            and not words.has(*_FACTS)
            and not word.precedes(1, "supply", "stop")
        ):
            return True
    return False


def _offsets(words: Group, polite: bool) -> bool:
    if (polite or words.says("net") and words.has("id") and not words.has("future")) and not words.has("next"):
        return False
    if words.has("offset") and (words.has("payout") or not words.has("supply", "date")):
        return words.has("payout", "next", "future") or words.says("offset", "contra", "recoup")
    coming = any(word.precedes(3, "payout") or word.follows(3, "payout") for word in words.find("next")) or words.has(
        "reward"
    )
    return (
        not polite
        and words.has("take")
        and words.has("payout")
        and (coming or words.says("next time") or words.has("future") and not words.has(*_FACTS, "stop"))
    )


def _holds(words: Group, polite: bool) -> bool:
    if words.has("prepay") or words.says("stop ship", "on stop"):
        return True
    if (
        not words.has("supply")
        or words.has("clause")
        or words.says("window")
        or words.has(*_FACTS)
        and not words.has("future")
    ):
        return False
    if polite and (words.has("pleasure") or not words.has("future")):
        return False
    timed = words.has("future", "until", "warning", "next") or words.says(
        "before", "while", "after", "once", "more", "further", "new"
    )
    return (
        words.has("stop")
        and not words.has("letter")
        and (timed or not words.has("deny", "accept"))
        or timed
        and words.has("not", "only", "stop")
        and not words.says("deduction", "claim", "allowance")
    )


def _sends(words: Group, polite: bool) -> bool:
    for letter in words.find("letter"):
        ours = (
            letter.step(-1).text in ("this", "present", "our", "the")
            or letter.text in ("denial", "original", "letter")
            or letter.text == "this"
            and letter.precedes(2, "send")
            and letter.step(1).has("send", "small")
        )
        verb = first(words, "send")
        ours = (
            ours or letter.text == "this" and letter.step(-1).has("send") and letter.step(-1).text.endswith(("ed", "t"))
        )
        asked = (
            polite
            and (words.has("pleasure") or not words.has("future") and not any_has(verb.before(), "we"))
            and not words.says("been")
            or letter.text == "notice"
            and letter.step(1).has("id")
        )
        if (
            (ours or letter.text == "copy" and words.has("you"))
            and verb.tags
            and not (verb.text.endswith("ing") and verb.step(-1).text in ("in", "before", "when"))
            and not asked
            and not words.has("id", "date", "money")
        ):
            return True
    return False


def _is_polite(sentence: Group) -> bool:
    inviting = sentence.has("invitation", "offer") and sentence.has("contact")
    return (sentence.has("pleasure") or inviting) and not sentence.has("warning")


def is_courtesy(words: Group) -> bool:
    """It thanks, invites or hopes, and every clause of it serves that. It states no fact and foretells no act."""
    if words.has(*_FACTS, "count", "figure", "time") or not _is_polite(words):
        return False
    acts = (
        words.has("stop")
        and words.has("supply")
        or words.has("take", "offset")
        and words.has("payout")
        and words.has("next")
    )
    if (
        acts
        and words.has("we")
        and (words.has("future", "until") or not words.has("contact", "pleasure"))
        or words.says("a credit")
    ):
        return False
    general = lexicon("records")
    strange = [word for word in words.find("unknown") if "unknown" in general.split(word.text)[0].tags]
    foretold = any(
        not word.clause.has("pleasure", "invitation", "offer") and not _is_kind(word)
        for word in words.find("future", "until")
    )
    clauses = {id(word.clause): word.clause for word in words}.values()
    framed = all(
        clause.has("pleasure", "invitation", "offer")
        or clause[0].text in _SUBORDINATE
        and not (clause[0].text in ("and", "or") and clause.has("we") and clause.has("stop", "take"))
        or len(clause) < 4
        for clause in clauses
    )
    return len(strange) < 2 and not foretold and framed


def _is_kind(future: Word) -> bool:
    """`We will review it`."""
    return any(
        word.text
        in ("review", "consider", "look", "answer", "reply", "respond", "explain", "read", "check", "listen", "examine")
        for word in future.after()[:3]
    )
