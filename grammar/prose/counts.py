"""Finds what each count of cases in a passage is: due, received, short, made good, or something else."""

from grammar.prose.phrases import NO_WORD, Passage, Word, any_has, cue, first, meant

ROLES = ("short", "got", "due", "back", "other")
_HEADS = ("short", "exception", "complete", "got", "back", "find", "bring", "other", "agree", "sign", "refuse", "count", "product")


def resolve_negations(passage: Passage) -> None:
    """Rewrites `not received` as short and `nothing missing` as complete, and marks those negations as used."""
    for word in passage:
        if word.has("short") and (word.step(1).has("measure", "noise") and word.text == "short" and not word.step(1).has("unit", "item", "sign", "driver", "receiver", "got", "label") and not word.step(1).mark or _lacks_other(word)):
            word.retag(["other"], ["short"])
        elif word.has("less") and _takes_away(word):
            word.used = True
            word.retag(["short"])
        elif word.has("count") and word.value == 0:
            word.retag(["not"], ["count"])
        elif word.has("count") and word.mark.endswith("~") and passage.text[word.start - 2 : word.start - 1] in ("", " ", ":", "=", "("):
            word.retag(["short"])
    for word in passage.find("not"):
        head = _head(word)
        word.used = head is not NO_WORD
        if head.has("short", "exception"):
            for same in [head, *(w for w in head.after("count") if w.has("short", "exception"))]:
                same.retag(["complete" if same.has("short") else "fine", "denial"], ["short", "exception"])
        elif head.has("count", "product"):
            head.retag(["denied"])
        elif head.has("refuse", "other", "agree") and not head.has("got"):
            head.retag(["dispute"] if head.has("agree") else ["noise"], ["refuse", "other", "agree"])
        elif head.has("agree") and word.clause.has("driver", "he") and not word.clause.has("count"):
            head.retag(["dispute"], ["agree", "got", "fine"])
        elif head.has("sign") and not head.has("got"):
            word.used = word.clause.has("driver", "he", "until") or word.sentence.has("until", "before")
        elif head.tags:
            head.retag(["short"], ["complete", "fine", "got", "back", "find", "bring", "noise"])
            for other in head.after("count")[:3]:
                other.retag((), ["complete", "got", "all"])
    for word in passage.find("exception"):
        if word.clause.has("count") and word.text.startswith(("var", "disc", "diff")) and not word.clause.has("short", "other", "got"):
            word.retag(["short"])


def _lacks_other(word: Word) -> bool:
    """In `missing labels`, no case is missing."""
    if not word.text.startswith(("miss", "lack")):
        return False
    after, before = meant(word.after("count", "product"))[:2], meant(word.before("count", "product"))[:1]
    return any(w.has("other") and not w.has("surplus") and not w.mark for w in after) or any_has(before, "other") and not any_has(before, "surplus")


def _takes_away(word: Word) -> bool:
    """`24 under` and `less 24`, but not `under the wrap`."""
    near = [w for w in word.before()[:5] if not w.has("unit", "product", "item", "small") or w.has("count")]
    after = word.after()
    if word.text in ("under", "below", "down", "off"):
        ends = not after or after[0].has("by", "count") or after[0].text in ("on", "at", "when", "against") or any_has(meant(after)[:1], "due", "quantity") and word.text != "off"
        return ends and (any_has(near[:1], "count") or any_has(after[:2], "count")) and not (word.text == "off" and after and after[0].has("count"))
    return any_has(after[:3], "count") and not word.clause.has("other") or word.text == "less" and any_has(near[:1], "count")


def _head(negation: Word) -> Word:
    """The word that `negation` denies."""
    after = negation.after()
    labelled = negation.mark == ":" or not meant(after) or negation.has("count") or negation.text in ("nil", "none", "0") and after[0].has(*_HEADS) and negation.step(-1).has(*_HEADS)
    if labelled and negation.text in ("none", "nil", "no", "0", "zero", "nothing"):
        earlier = negation.before("count") or negation.segment[: negation.segment.index(negation)][::-1]
        label = first(earlier, "short", "exception", "other", "refuse", "rest")
        if label is NO_WORD:
            label = first(negation.segment[: negation.segment.index(negation)][::-1], "short", "exception")
        if label.has("rest") and not label.has("exception"):
            label.retag(["short"], ["rest"])
        if label.tags:
            return label
    shortage = first(after[:9], "short", "exception")
    nearest = first(after, *_HEADS)
    if shortage.tags and not (nearest.has("got", "find") and nearest.text not in ("have", "had") and negation.text in ("not", "never") and any_has(after[: after.index(shortage)], "count")):
        return shortage
    if nearest.has("count", "product") and (place := first(after[:3], "noise")).tags and after[0].text in ("on", "in"):
        return place
    if nearest is NO_WORD and after and after[0].text in ("on", "in", "there", "among", "with", "included", "aboard"):
        return after[0]
    if nearest is NO_WORD and not meant(after) and negation.clause.has("count"):
        return negation
    return nearest


def role_of(count: Word) -> str:
    """What the words around `count` say that it counts, or nothing."""
    if count.has("short"):
        return "short"
    before, after = count.before("count"), count.after("count")
    followed = len(after) < len(count.after())
    preceded = len(before) < len(count.before())
    # In `billed 780 received 756` each label stands before its number; in `780 billed 756 received`, after it.
    labels_lead = any_has(count.clause[: count.clause.index(first(count.clause, "count"))], *ROLES)
    near_before = [] if preceded and not labels_lead and any_has(after, *ROLES) else before
    near_after = [] if followed and labels_lead and any_has(before, *ROLES) else after
    for role in ("back", "short", "other"):
        if any_has([*near_before, *near_after], role):
            rival = "short" if role == "back" else ""
            if not (rival and followed | preceded and any_has([*meant(near_before)[:1], *meant(near_after)[:2]], rival) and not any_has(meant(near_before)[:1], "back")):
                return role
    word = first(meant(near_before)[:2], *ROLES)
    for words in (near_after, near_before, count.before(), count.after()):
        word = word if word.tags else first(words, *ROLES)
    word = word if word.tags else cue(count, "count", *ROLES)
    return next((role for role in ("back", "short", "other", "got", "due") if role in word.tags), "")
