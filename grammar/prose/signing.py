"""Reads whether, and when, both parties signed an amendment."""

from datetime import date

from grammar.facts import Open, one_of
from grammar.prose.doubt import Doubt, unexplained, use
from grammar.prose.phrases import NO_WORD, Word, any_has, cue, first

STATUS = ("sign", "unsigned", "returned", "withdraw", "sent", "filed", "checked")
_SIDES = ("we", "seller", "buyer")


def read_signing(words: list[Word]) -> date | Open | None:
    """`words` are those that speak of the amendment's standing. None means that it was never signed by both."""
    dates = [word for word in words if word.has("date")]
    use(dates)
    against = [word for word in words if _counts_against(word)]
    signings = [word for word in words if word.has("sign", "finish") and _affirmed(word, against)]
    completions = [word for word in signings if _completes(word)]
    if not completions and len({side for word in signings for side in _signers(word)}) < 2:
        if not against:
            raise Doubt("it does not say whether both parties signed")
        if any(word.sentence.has("parties") and word.sentence[0].at > against[-1].at for word in signings):
            raise Doubt("the signature that was lacking may have been added")
        for word in words:
            boasts = (
                word.has("sign")
                and word.text.endswith("ed")
                and word.clause.has("parties", "countersign")
                and word.clause.has("date")
            )
            if (
                boasts
                and not word.clause.has("not", "before", "only", "withdraw", "request")
                and not word.follows(1, "unsigned")
            ):
                raise Doubt(f"{word.passage.quote(word.clause)} may say that both signed")
        if any(
            word.has("until")
            and word.precedes(1, "date")
            and word.sentence.has("sign")
            and not word.sentence.has("withdraw")
            for word in words
        ):
            raise Doubt("the signature that was lacking may have been added")
        plain = any(
            word.has("not", "only")
            or word.has("withdraw")
            and not word.clause.has("window", "rate")
            or word.text.startswith("un")
            or _is_one(word)
            for word in against
        )
        if not plain and any(
            word.at > against[-1].at and word.sentence.has("date") and not word.clause.has("seller")
            for word in signings
        ):
            raise Doubt("the signature that was lacking may have been added")
        for day in dates:
            if (
                day.at > against[-1].at
                and day.clause.has("unknown")
                and not day.clause.has(*STATUS, "not", "oral", "thing", "paper")
            ):
                raise Doubt(f"{unexplained(day)} may date a signature")
        use([word for word in words if word.at < against[-1].at and word.has("buyer", "seller", "count", "unknown")])
        return None
    if (
        not completions
        and any(
            word.has("not")
            and word.clause.has(*_SIDES)
            and word.clause.has("sign") | word.clause.says("done", "did", "did so", "done so")
            for word in against
        )
        and len(signings) == 1
    ):
        return None
    for word in against:
        overtaken = (
            _only_at_first(word)
            or word.has("unsigned")
            and signings[-1].clause.has("parties")
            and not word.clause.has(*_SIDES)
        )
        overtaken = overtaken or word.step(-1).has("from")
        if not (word.at < signings[-1].at and overtaken or word.has("unsigned") and word.clause[0].has("after")):
            raise Doubt(f"it says both that it was signed and {word.passage.quote(word.clause)}")
    return _signed_on(words, dates, completions or signings)


def _counts_against(word: Word) -> bool:
    """Whether `word` says that a signature is lacking. Marks as used the words that it accounts for."""
    clause = word.clause
    if word.has("withdraw"):
        word.used = not word.follows(2, "not")
        return word.used
    if word.has("not"):
        word.used = True
        return _denies_signing(word)
    if word.has("unsigned"):
        denied = word.follows(3, "not") and not word.mark or word.step(1).has("not") and not word.step(1).after()
        return not denied and not _about_the_date(word)
    if word.has("only") or _is_one(word) and not word.follows(1, "all", "parties"):
        word.used = True
        about_time = word.precedes(1, "date", "filed", "after", "then") or word.precedes(2, "date", "filed")
        if word.sentence.has("sign") and clause.has(*_SIDES) and not clause.has("date", "sign", "filed", "sent"):
            return True
        lone = (
            clause.has("sign")
            and not clause.has("countersign")
            and (
                not clause.has("parties")
                or any_has(word.after()[:2], "of")
                or clause.has("request")
                or clause.has(*_SIDES)
            )
        )
        return lone and not about_time or word.has("only") and clause.has("oral")
    if word.text == "still" and word.precedes(2, "checked"):
        return True
    return (
        word.has("oral")
        and not clause.has("sign")
        and clause.has("agree", "fine", "say", *_SIDES)
        and not clause.has("parties")
    )


def _is_one(word: Word) -> bool:
    return word.text in ("one", "single", "just one", "only one") or word.value == 1


def _denies_signing(negation: Word) -> bool:
    after = negation.after()
    head = first(after, *STATUS, "vague", "until")
    head = head if head.tags else first(after, "change")
    if any_has(after, "until") and any_has(after, "date") or _about_the_date(negation) or head.has("change"):
        return False
    labelled = negation.step(-1).has("unsigned") and not after
    if (
        negation.precedes(2, "immaterial")
        and not head.tags
        or head.has("unsigned")
        or labelled
        or negation.has("determiner")
        and any_has(after, "unsigned")
    ):
        return False
    if head.has("filed") and not negation.clause.has("sign", "returned") and negation.passage.has("sign"):
        negation.used = False
    return negation.used and negation.passage.has("sign", "returned", "unsigned", "finish", "sent")


def _about_the_date(word: Word) -> bool:
    """It is the date that is lacking, not the signature."""
    following = word.passage[word.clause[-1].at + 1 :][:1]
    if not word.clause.has("sign") and any(other.text == "when" for other in following):
        return True
    dating = [other for other in word.clause if other.has("dating") and not other.step(1).has("date")]
    return any(not other.precedes(2, "returned") for other in dating)


def _affirmed(word: Word, against: list[Word]) -> bool:
    """Whether `word` reports a signing, as opposed to one that was asked for, awaited or denied."""
    before = word.before()
    left_behind = any(other.text == "to" for other in before[:2]) and any_has(before, "from")
    denials = [
        other
        for other in against
        if other.clause is word.clause and not (other.has("only", "withdraw") or _is_one(other) or left_behind)
    ]
    if word.passage.text[word.sentence[-1].end :][:1] == "?":
        return False
    if (
        denials
        or word.follows(3, "before", "future")
        or any_has(before, "before", "future")
        and not word.clause.has("date")
    ):
        return False
    verb = word.text.endswith(("ed", "d for"))
    if any(
        other.text in ("be", "would", "could", "should") or other.text in ("for", "to") and not verb
        for other in before[: 1 if word.step(-1).has(*_SIDES) else 2]
    ):
        return False
    if word.step(1).text in ("copy", "version") and any(other.text == "for" for other in before[:2]):
        return False
    if (
        not verb
        and word.clause.has("request")
        and not word.clause.has("parties")
        or word.step(1).text in ("block", "line", "page", "box", "envelope", "request")
        and not verb
    ):
        return False
    return word.has("sign") or word.sentence.has("sign")


def _completes(word: Word) -> bool:
    clause = word.clause
    if word.follows(1, "determiner") and word.precedes(2, "unsigned"):
        return True
    if word.has("finish"):
        return clause.has("sign") and (clause.has("date") or word.mark == ":")
    lone = clause.has("only") and not clause.has("countersign", "date") or any(map(_is_one, clause))
    lone = lone or clause[0].text == "of" and not clause.has("date")
    one_side = word.text.startswith("execut") and clause.has(*_SIDES) and len(_signers(word)) < 2
    return (word.has("countersign") and not one_side or clause.has("parties")) and not lone


def _signers(word: Word) -> set[str]:
    """The sides that this signing names, with those of a following clause that leaves the verb out."""
    words = [
        other
        for other in word.segment
        if other.clause is word.clause or "(" in other.clause[0].mark and len(other.clause) < 3
    ]
    for later in word.passage[word.at :]:
        # `Ours is dated ...` and `we added ours` speak of a signature without the word.
        possessive = later.text in ("ours", "theirs") or later.has("buyer") and later.text.endswith("'s")
        if (
            possessive
            and later.clause.has("date")
            and not later.clause.has("not", "only", "unsigned", "oral", "returned")
        ):
            words.append(later)
    for later in word.sentence:
        clause = later.clause
        bare = not any(
            w.clause.has(*STATUS, "not", "oral", "only", "unknown", "agree")
            for w in word.sentence
            if w.at >= later.at and w.at > word.clause[-1].at and (w.clause is clause or not clause.has("date"))
        )
        if (
            later.at > word.clause[-1].at
            and bare
            and (clause.has("date") or len(clause) < 6 or clause.says("so", "same", "likewise"))
        ):
            words.append(later)
    named = [
        w
        for w in words
        if w.has(*_SIDES)
        and (
            w.precedes(2, "sign")
            or w.text in ("ours", "theirs")
            or not any(b.text in ("to", "with") for b in w.before()[:2])
        )
    ]
    return {"buyer" if w.has("buyer") else "seller" for w in named if not (w.text == "our" and w.step(1).has("buyer"))}


def _only_at_first(word: Word) -> bool:
    """A lack that a later signing in the text has made good."""
    passing = word.segment.has("first", "until", "concession") or word.segment.has("date") and word.passage.has("then")
    return passing and not word.has("withdraw")


def _signed_on(words: list[Word], dates: list[Word], signings: list[Word]) -> date | Open:
    roles = {day: cue(day, "date", *STATUS, "finish") for day in dates}
    signed = [day for day, role in roles.items() if role.has("sign", "finish") and _affirmed(role, [])]
    signed += [
        day
        for day in dates
        if day.step(-1).has("until")
        and (roles[day].has("unsigned") or day.step(-2).has("not"))
        and day.sentence is signings[-1].sentence
    ]
    signed += [
        day for day, role in roles.items() if not role.tags and (day.clause.has(*_SIDES) or day.step(-1).has(*_SIDES))
    ]
    signed += [
        day
        for day in dates
        if day.clause.says("last", "second", "last one")
        and not roles[day].has("checked", "sent")
        and day.at > signings[-1].at
    ]
    signed += [
        day
        for day in dates
        if day.clause[0].text == "and" and day.clause[0].step(-1) in signings and not roles[day].has("filed")
    ]
    use([word for word in words if word.has("disregard") and word.precedes(2, "date") and word.sentence.has("filed")])
    undated = any(
        word.has("vague")
        and (word.clause.has("dating") or word.text != "some")
        or word.has("not")
        and _about_the_date(word)
        and not word.clause.has("date")
        for word in words
    )
    if undated or not any(
        day.sentence is word.sentence or day.at > signings[-1].at for day in signed for word in signings
    ):
        return Open("it gives no date for the last signature", stated=True)
    if not all(isinstance(day.value, date) for day in dates):
        return one_of("the date of the last signature can be read in two ways", *(day.value for day in signed))
    latest: date = max(day.value for day in signed)
    if any(word.has("later") and word.text != "already" and not word.segment.has("date", "filed") for word in words):
        return Open("the last signature came later, on no stated date", low=latest, stated=True)
    # A signing with no date of its own may share a later one; and `signed copy` may date only the copy.
    dateless = [word.sentence for word in signings if not any(day.clause is word.clause for day in signed)]
    rivals = [
        day
        for day, role in roles.items()
        if role is NO_WORD
        and day.clause.has(*_SIDES, "sign")
        or not role.has("filed")
        and any(day.sentence is s for s in dateless)
    ]
    both = {day.value for day in signed if day.clause.has("parties")}
    if both and max(both) < latest:
        return one_of("it gives two dates for the last signature", latest, *both)
    of_copy = all(
        roles[day].step(1).has("copy") or any_has(day.before("sign"), "unknown")
        for day in signed
        if day.value == latest
    )
    earlier = (
        [max(day.value for day in signed if day.value < latest)]
        if of_copy and any(day.value < latest for day in signed)
        else []
    )
    return one_of(
        "which date is that of the last signature is unclear",
        latest,
        *earlier,
        *(day.value for day in rivals if day.value > latest),
    )
