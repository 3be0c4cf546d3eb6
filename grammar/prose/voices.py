"""Finds the words of a receiver's notation that are the driver's."""

from grammar.prose.phrases import Passage, Word, any_has, first


def drivers_words(passage: Passage) -> set[Word]:
    """The words that report the driver's or the carrier's view."""
    theirs: set[Word] = set()
    for segment in passage.segments:
        if not segment.has("driver", "he"):
            continue
        speaking = False
        for word in segment:
            if word.has("driver", "he") and _speaks(word):
                speaking = True
                if _credited(word):
                    theirs.update(word.clause)
            elif speaking and (_turns_away(word) or _receiver_speaks(word)):
                speaking = False
            if speaking:
                theirs.add(word)
    return theirs


def _turns_away(word: Word) -> bool:
    """It starts a clause with `but` or `signed`, or the one that answers an `although`."""
    if word is not word.clause[0]:
        return False
    return word.has("contrast", "sign") or ("," in word.mark and word.step(-1).clause.has("concession"))


def _receiver_speaks(word: Word) -> bool:
    """`We counted`, but not `told us`, `not ours`, `says we` or `at the dock`."""
    if not word.has("we", "receiver") or word.text in ("us", "me") or word.step(-1).text == "to":
        return False
    if len(word.clause) < 4 and word.follows(1, "not"):
        return False
    if word.text == "we":
        return not word.follows(1, "say")
    return not (word.text == "dock" and word.step(-1).has("small") and word.step(-2).text in ("at", "on"))


def _speaks(driver: Word) -> bool:
    """Whether what follows is the driver's account, as opposed to something that the driver did or was told."""
    if any_has(driver.before()[:2], "according") or driver.step(1).mark == ":":
        return True
    if _is_addressed(driver):
        return False
    if driver.step(-1).text == "the" and driver.step(-2).text in ("was", "is") and driver.step(-3).text == "it":
        return driver.sentence.has("say")
    verb = _verb_of(driver)
    if verb.has("agree") and not verb.has("sign") and verb.precedes(2, "count", "only"):
        return True
    if _only_acts(driver, verb):
        return False
    return bool(verb.tags) or _credited(driver)


def _is_addressed(driver: Word) -> bool:
    """`Told the driver`, `checked with driver`."""
    if driver.step(-1).text == "the" and driver.step(-2).text in ("asked", "told", "informed", "showed"):
        return True
    return any(word.text in ("to", "with", "w/") for word in driver.before()[:2]) and not driver.follows(1, "say")


def _verb_of(driver: Word) -> Word:
    """In `the driver, who says`, it is in the next clause."""
    told = driver.after("receiver")
    following = driver.clause[-1].step(1)
    carries_on = following.text in ("who", "which", "whose", "and") and not following.clause.has("we", "receiver")
    if carries_on and not any_has(told, "say", "count", "short", "agree", "sign"):
        told = [*told, *following.after()]
    return first(told, "say", "agree", "back", "bring", "sign", "dispute", "leave", "short", "complete", "fine")


def _only_acts(driver: Word, verb: Word) -> bool:
    """`Driver signed`, `driver was present` and `driver owes` give no view of the count."""
    if verb.has("agree", "back", "bring", "sign", "leave") and not verb.has("dispute"):
        quoted = driver.sentence.says("says", "said", "claims", "insists") and not driver.clause.has("count")
        if not quoted:
            return True
    if driver.step(1).text in ("was", "is") and verb.has("telling"):
        return True
    return verb.has("short") and not verb.text.startswith(("sh", "miss", "light")) and not verb.follows(2, "count")


def _credited(driver: Word) -> bool:
    """`6 short per driver`: the source comes after what it said."""
    before, clause = driver.before(), driver.clause
    if not any_has(before, "count", "short") or any_has(before, "we", "receiver", "sign", "dispute"):
        return False
    if any_has(driver.after(), "count", "short", "complete", "agree", "dispute"):
        return False
    if any_has(before[:2], "according") or any_has(before, "denied"):
        return True
    pointed_at = any(word.text in ("by", "is", "on", "from") for word in before[:2])
    return pointed_at and clause.has("say") and not clause.has("agree")
