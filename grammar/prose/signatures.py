"""Finds what one word says of an amendment's signatures: that one was given, by whom, or that one is lacking."""

from grammar.prose.phrases import Group, Word, any_has, first

STATUS = ("sign", "unsigned", "returned", "withdraw", "sent", "filed", "checked")
SIDES = ("we", "seller", "buyer")


def counts_against(word: Word) -> bool:
    """Whether `word` says that a signature is lacking. Marks as used the words that it accounts for."""
    clause = word.clause
    if word.has("withdraw"):
        word.used = not word.follows(2, "not")
        return word.used
    if word.has("not"):
        word.used = True
        return _denies_signing(word)
    if word.has("unsigned"):
        return not _is_denied(word) and not about_the_date(word)
    if word.has("only") or (is_one(word) and not word.follows(1, "all", "parties")):
        word.used = True
        return _limits_to_one_side(word) or (word.has("only") and clause.has("oral"))
    if word.text == "still" and word.precedes(2, "checked"):
        return True
    return word.has("oral") and clause.has("agree", "fine", "say", *SIDES) and not clause.has("sign", "parties")


def is_one(word: Word) -> bool:
    return word.text in ("one", "single", "just one", "only one") or word.value == 1


def _is_denied(unsigned: Word) -> bool:
    """`Nothing pending` and `pending: none`."""
    if not unsigned.mark and unsigned.follows(3, "not"):
        return True
    return unsigned.step(1).has("not") and not unsigned.step(1).after()


def _limits_to_one_side(only: Word) -> bool:
    """`Signed by us only`, but not `signed only on 3 March`."""
    clause = only.clause
    if not clause.has("sign"):
        return only.sentence.has("sign") and clause.has(*SIDES) and not clause.has("date", "filed", "sent")
    if clause.has("countersign") or only.precedes(1, "after", "then") or only.precedes(2, "date", "filed"):
        return False
    return not clause.has("parties") or clause.has("request", *SIDES) or any_has(only.after()[:2], "of")


def _denies_signing(negation: Word) -> bool:
    after, passage = negation.after(), negation.passage
    head = first(after, *STATUS, "vague", "until")
    if not head.tags:
        head = first(after, "change")
    only_delayed = any_has(after, "until") and any_has(after, "date")
    if only_delayed or head.has("change") or about_the_date(negation) or _denies_a_lack(negation, head):
        return False
    if not head.tags and negation.precedes(2, "immaterial"):
        return False
    if head.has("filed") and not negation.clause.has("sign", "returned") and passage.has("sign"):
        # `No copy on file` may or may not undo a signing, so it is left unexplained.
        negation.used = False
        return False
    return passage.has("sign", "returned", "unsigned", "finish", "sent")


def _denies_a_lack(negation: Word, head: Word) -> bool:
    """`Not pending`, `pending: none` and `no signature is pending`."""
    after = negation.after()
    if head.has("unsigned") or (negation.step(-1).has("unsigned") and not after):
        return True
    return negation.has("determiner") and any_has(after, "unsigned")


def about_the_date(word: Word) -> bool:
    """It is the date that is lacking, not the signature."""
    following = word.passage[word.clause[-1].at + 1 :][:1]
    if not word.clause.has("sign") and any(other.text == "when" for other in following):
        return True
    # In `when it was signed is not known`, the `when` is itself the subject.
    if word.clause[0].text == "when" and word.step(-1).text in ("is", "was") and word.step(-2).has("sign"):
        return True
    dating = word.clause.find("dating")
    return any(not other.step(1).has("date") and not other.precedes(2, "returned") for other in dating)


def affirmed(word: Word, against: list[Word]) -> bool:
    """Whether `word` reports a signing, as opposed to one that was asked for, awaited or denied."""
    if not word.sentence.has("sign"):
        return False
    questioned = word.passage.text[word.sentence[-1].end :][:1] == "?"
    return not (questioned or _is_gainsaid(word, against) or _is_yet_to_come(word) or _is_asked_for(word))


def _is_gainsaid(word: Word, against: list[Word]) -> bool:
    """In `moved from pending to signed`, the lack is over."""
    denials = [other for other in against if other.clause is word.clause]
    if all(other.has("only", "withdraw") or is_one(other) for other in denials):
        return False
    before = word.before()
    return not (any(other.text == "to" for other in before[:2]) and any_has(before, "from"))


def _is_yet_to_come(word: Word) -> bool:
    """`Will sign` and `before signing`."""
    if not any_has(word.before(), "before", "future"):
        return False
    return not word.clause.has("date") or word.follows(3, "before", "future")


def _is_asked_for(word: Word) -> bool:
    """`To be signed`, `for signature`, `asked for a signed copy` and `signature block`."""
    before, following = [other.text for other in word.before()[:2]], word.step(1).text
    leading = set(before[:1] if word.step(-1).has(*SIDES) else before)
    if leading & {"be", "would", "could", "should"} or (following in ("copy", "version") and "for" in before):
        return True
    if word.text.endswith(("ed", "d for")):
        return False
    if leading & {"for", "to"} or following in ("block", "line", "page", "box", "envelope", "request"):
        return True
    return word.clause.has("request") and not word.clause.has("parties")


def completes(word: Word) -> bool:
    """Whether this signing is said to be by both sides, or the second of two."""
    clause = word.clause
    if word.follows(1, "determiner") and word.precedes(2, "unsigned"):
        return True
    if word.has("finish"):
        by_both = clause.has("parties") and clause.has("date")
        return by_both or (clause.has("sign") and (clause.has("date") or word.mark == ":"))
    if _speaks_of_one(clause):
        return False
    if clause.has("parties"):
        return True
    executed_by_one = word.text.startswith("execut") and clause.has(*SIDES) and len(signers(word)) < 2
    return word.has("countersign") and not executed_by_one


def _speaks_of_one(clause: Group) -> bool:
    """`One signature`, `only ours` and `of the two parties`."""
    if any(map(is_one, clause)):
        return True
    return not clause.has("date") and (clause[0].text == "of" or (clause.has("only") and not clause.has("countersign")))


def signers(word: Word) -> set[str]:
    """The sides that this signing names, with those of a following clause that leaves the verb out."""
    words = [side for side in word.segment.find(*SIDES) if side.clause is word.clause or _is_bracketed(side.clause)]
    words += [side for side in word.passage.find(*SIDES) if side.at >= word.at and _stands_for_a_signature(side)]
    words += [side for side in word.sentence.find(*SIDES) if side.at > word.clause[-1].at and _shares_the_verb(side)]
    return {"buyer" if side.has("buyer") else "seller" for side in words if _is_the_signer(side)}


def _is_bracketed(clause: Group) -> bool:
    return "(" in clause[0].mark and len(clause) < 3


def _stands_for_a_signature(side: Word) -> bool:
    """`Ours is dated ...` and `we added ours` speak of a signature without the word."""
    possessive = side.text in ("ours", "theirs") or (side.has("buyer") and side.text.endswith("'s"))
    return possessive and side.clause.has("date") and not side.clause.has("not", "only", "unsigned", "oral", "returned")


def _shares_the_verb(side: Word) -> bool:
    """`... and the buyer on 5 March`. A clause with no date is also ruled out by what follows it."""
    clause = side.clause
    if clause.has("date"):
        clauses = [clause]
    elif len(clause) < 6 or clause.says("so", "same", "likewise"):
        clauses = [word.clause for word in side.sentence if word.at >= side.at]
    else:
        return False
    return not any(each.has(*STATUS, "not", "oral", "only", "unknown", "agree") for each in clauses)


def _is_the_signer(side: Word) -> bool:
    """Not the `our` of `our customer`, nor the side in `sent to the buyer`."""
    if side.text == "our" and side.step(1).has("buyer"):
        return False
    addressed = any(word.text in ("to", "with") for word in side.before()[:2])
    return not addressed or side.text in ("ours", "theirs") or side.precedes(2, "sign")
