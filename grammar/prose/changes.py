"""Tells the new value from the old in text that changes one to the other."""

from typing import Any

from grammar.facts import one_of
from grammar.prose.phrases import Word, any_has, first, meant

# The weights of the wording around a value. `newest` adds them up over the value's mentions.
REPLACED, OLD, PERHAPS_OLD, UNMARKED, NEW = -3, -2, -1, 0, 2


def newness(value: Word, kind: str) -> int:
    """Above zero if the words around `value` present it as the new one, and below zero as the old."""
    before, after = value.before(kind), value.after(kind)
    return _by_phrase(value, kind, before, after) or _by_words_before(before, kind) or _by_words_after(after)


def _by_phrase(value: Word, kind: str, before: list[Word], after: list[Word]) -> int:
    """`A is replaced`, `A (old)`, `A to B`, `for A read B`, `A does not apply` and `then A`."""
    verb = first(after[:6], "replace", "replaced", "substitute")
    if verb.has("replaced") and (verb.step(-1).has("small") or not verb.has("replace") or len(after) < 3):
        return REPLACED
    gloss = value.step(1)
    if "(" in gloss.mark and gloss.has("old", "new", "replaced") and not gloss.clause.has(kind):
        return NEW if gloss.has("new") else OLD
    if kind != "date" and after and after[0].text == "to" and value.step(2).has(kind):
        return OLD
    if any(word.text == "read" for word in after[:4]) and any(word.text == "for" for word in before):
        return REPLACED
    if any(word.has("not") and word.precedes(1, "happen") for word in after):
        return REPLACED
    return OLD if len(value.clause) < 5 and value.step(-1).text == "then" else UNMARKED


def _by_words_before(before: list[Word], kind: str) -> int:
    """The nearest word that says anything decides."""
    for distance, word in enumerate(before):
        if word.text == "for" and distance < 5 and _substituted(word, kind):
            return REPLACED
        if word.text in ("was", "were") and word.step(1).text == "to":
            continue
        if word.has("old", "not") and not word.has("new"):
            return PERHAPS_OLD if word.text in ("was", "were", "not") and distance > 2 else OLD
        if word.has("from") and distance < 3 and kind != "date" and not word.step(1).has("date"):
            return OLD
        if word.has("replace") and word.step(1).text not in ("by", "with") and not word.has("end"):
            return OLD
        if word.has("new") or (word.text in ("to", "with", "by") and distance < 2):
            return NEW
    return UNMARKED


def _by_words_after(after: list[Word]) -> int:
    """`A is new` and `A previously`, but not `A instead of`, which speaks of the next value."""
    if not after:
        return UNMARKED
    near = meant(after)[:2]
    described = after[0].text in ("is", "was", "being") and len(after) <= 5 and not any_has(near, "price")
    if described and any_has(near, "old", "new"):
        return NEW if any_has(near, "new") else OLD
    if len(after) == 1 and after[0].has("old", "before"):
        return OLD
    if any_has(near, "old") and not any(word.text.endswith((" of", " than", " for", " to")) for word in near):
        return PERHAPS_OLD
    return UNMARKED


def _substituted(word: Word, kind: str) -> bool:
    """In `substitutes A for B`, B goes."""
    earlier = word.before()
    return any_has(earlier, "substitute") and any_has(earlier, kind)


def newest(values: list[Word], kind: str, why: str, old: object = None) -> Any:
    """The new one of `values`. Where the words do not say, one that equals `old` is the old one."""
    scores = {word.value: 0 for word in values}
    if len(scores) != 2:
        return one_of(why, *scores)
    for word in values:
        scores[word.value] += newness(word, kind)
    lower, higher = sorted(scores, key=lambda value: scores[value])
    lead = scores[higher] - scores[lower]
    if lower == old:
        return higher
    if higher == old and lead < 2:
        return lower
    convincing = 4 if higher == old else 2
    return higher if lead >= convincing else one_of(why, *scores)
