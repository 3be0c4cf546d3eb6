"""Reads whether, and when, both parties signed an amendment."""

from datetime import date

from grammar.facts import Open, one_of
from grammar.prose.doubt import Doubt, unexplained, use
from grammar.prose.phrases import NO_WORD, Word, any_has, cue, first

STATUS = ("sign", "unsigned", "returned", "withdraw", "sent", "filed", "checked")


def read_signing(words: list[Word], dates: list[Word]) -> date | Open | None:
    """`words` are those that speak of the amendment's standing, and `dates` the dates among them."""
    use(dates)
    against = [word for word in words if _counts_against(word)]
    signings = [word for word in words if word.has("sign", "finish") and _affirmed(word, against)]
    completions = [word for word in signings if _completes(word)]
    sides = {side for word in signings for side in _signers(word)}
    if not completions and len(sides) < 2:
        if not against:
            raise Doubt("it does not say whether both parties signed")
        for day in dates:
            if day.clause.has("unknown") and not day.clause.has(*STATUS, "not", "oral"):
                raise Doubt(f"{unexplained(day)} was not understood")
        return None
    last = (completions or signings)[-1]
    for word in against:
        if not (completions and word.at < last.at and _at_first(word)):
            raise Doubt(f"it says both that it was signed and {word.passage.quote(word.clause)}")
    return _signed_on(words, dates, completions or signings)


def _counts_against(word: Word) -> bool:
    """Whether `word` says that a signature is lacking. Marks as used the negations that say something else."""
    clause, before, after = word.clause, word.before(), word.after()
    if word.has("withdraw"):
        word.used = not any_has(before[:3], "not")
        return word.used
    if word.has("not"):
        word.used = True
        head = first(after, *STATUS, "vague", "until", "plain", "change")
        if any_has(after, "until") and any_has(after, "date") or head.has("unsigned") or word.step(-1).has("unsigned"):
            return False
        if _about_date(word) or head.has("change") or any_has(after, "unsigned") and word.text in ("no", "neither"):
            return False
        if head.has("filed", "sent") and not clause.has("sign", "returned") and word.segment.has("date"):
            word.used = False
        return word.used and (word.sentence.has("sign", "returned", "unsigned", "sent", "finish", "countersign") or word.passage.has("sign"))
    if word.has("unsigned"):
        denied = any_has(before[:4], "not") and not word.mark or word.step(1).has("not")
        return not denied and not _about_date(word)
    if word.has("only") or word.text in ("one", "single", "just one") or word.has("count", "plain") and word.value == 1:
        word.used = True
        lone = clause.has("sign") and not clause.has("parties") or any_has(after[:4], "of") and clause.has("sign", "parties")
        return lone and not word.step(1).has("date", "filed", "after") and not any_has(after[:3], "date", "filed") and not clause.has("countersign") or (word.has("only") and clause.has("oral"))
    return word.has("oral") and not clause.has("sign") and word.text not in ("meeting", "visit", "met", "in person")


def _about_date(word: Word) -> bool:
    """It is the date that is lacking, not the signature."""
    return any(
        other.text in ("date", "dates", "dated", "undated", "day", "timestamp") and not other.step(1).has("date")
        and not any_has(other.after()[:4], "returned")
        for other in word.clause
    ) or (word.step(1).text != "when" and word.passage[min(word.clause[-1].at + 1, len(word.passage) - 1)].text == "when" and not word.clause.has("sign"))


def _affirmed(word: Word, against: list[Word]) -> bool:
    """Whether `word` reports a signing, as opposed to one that was asked for, awaited or denied."""
    before = word.before()
    if any(other.clause is word.clause and not (other.has("only", "withdraw") or other.text == "one") for other in against):
        return False
    if any_has(before, "before", "future") and not word.clause.has("date") or any_has(before[:4], "before", "future"):
        return False
    if any(other.text in ("for", "to", "be", "would") for other in before[:2]) and not word.text.endswith("ed"):
        return False
    if any(other.text in ("be", "would", "could", "should") for other in before[:2]):
        return False
    if word.text.endswith(("ure", "ures", "ion", "ing")) and any(o.text.startswith(("request", "ask", "requir", "need", "seek", "sought", "invit")) for o in word.clause):
        return False
    return word.has("sign") or word.sentence.has("sign")


def _completes(word: Word) -> bool:
    if word.has("finish"):
        return word.clause.has("sign") and word.clause.has("date")
    lone = word.clause.has("only") and not word.clause.has("countersign", "date") or any(w.text == "one" or w.value == 1 for w in word.clause)
    return word.has("countersign") and not lone or word.has("parties") or (word.clause.has("parties") and not lone)


def _signers(word: Word) -> set[str]:
    """The sides that this signing names, with those of a following clause that leaves the verb out."""
    words = list(word.clause)
    for later in word.sentence:
        bare = not later.clause.has(*STATUS, "not", "oral", "only", "unknown", "agree")
        if later.at > word.clause[-1].at and bare and (later.clause.has("date") or len(later.clause) < 5 or any(w.text in ("so", "same", "likewise", "suit") for w in later.clause)):
            words.append(later)
    named = [w for w in words if w.has("we", "seller", "buyer") and not any(b.text in ("to", "with") for b in w.before()[:2])]
    return {"buyer" if w.has("buyer") else "seller" for w in named if not (w.text == "our" and w.step(1).has("buyer"))}


def _at_first(word: Word) -> bool:
    """A lack that a later signing in the text has made good."""
    return not word.has("withdraw") and (word.segment.has("first", "until", "concession") or word.segment.has("date") and word.passage.has("then"))


def _signed_on(words: list[Word], dates: list[Word], signings: list[Word]) -> date | Open:
    roles = {day: cue(day, "date", *STATUS, "finish") for day in dates}
    signed = [day for day, role in roles.items() if role.has("sign", "finish") and _affirmed(role, [])]
    signed += [day for day, role in roles.items() if not role.tags and day.sentence.has("sign") and day.clause.has("we", "buyer", "seller")]
    undated = any(word.has("vague") or word.has("not") and _about_date(word) for word in words)
    last = signings[-1]
    if not signed or undated or not any(day.sentence is word.sentence or day.at > last.at for day in signed for word in signings):
        return Open("it gives no date for the last signature", stated=True)
    if not all(isinstance(day.value, date) for day in dates):
        return one_of("the date of the last signature can be read in two ways", *(day.value for day in signed))
    latest: date = max(day.value for day in signed)
    stray = [day for day, role in roles.items() if role is NO_WORD and day.value > latest]
    if any(word.has("later") and not word.segment.has("date", "filed") for word in words):
        return Open("the last signature came later, on no stated date", low=latest, stated=True)
    return one_of("which date is that of the last signature is unclear", latest, *(day.value for day in stray))
