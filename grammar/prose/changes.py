"""Tells the new value from the old in text that changes one to the other."""

from typing import Any

from grammar.facts import one_of
from grammar.prose.phrases import Word, any_has, first, meant


def newness(value: Word, kind: str) -> int:
    """Above zero if the words around `value` present it as the new one, and below zero as the old."""
    before, after = value.before(kind), value.after(kind)
    verb = first(after[:6], "replace", "replaced", "substitute")
    if verb.has("replaced") and (verb.step(-1).has("small") or not verb.has("replace") or len(after) < 3):
        return -3
    if "(" in value.step(1).mark and not value.step(1).clause.has(kind) and value.step(1).has("old", "new", "replaced"):
        return 2 if value.step(1).has("new") else -2
    if after and after[0].text == "to" and value.step(2).has(kind) and kind != "date":
        return -2
    if any(word.text == "read" for word in after[:4]) and any(word.text == "for" for word in before):
        return -3
    if any(word.has("not") and word.precedes(1, "happen") for word in after):
        return -3
    if len(value.clause) < 5 and value.step(-1).text == "then":
        return -2
    for distance, word in enumerate(before):
        if word.text == "for" and distance < 5 and _substituted(word, kind):
            return -3
        if word.text in ("was", "were") and word.step(1).text == "to":
            continue
        if word.has("old", "not") and not word.has("new") or word.has("from") and distance < 3 and kind != "date":
            return -1 if word.text in ("was", "were", "not") and distance > 2 else -2
        if word.has("replace") and word.step(1).text not in ("by", "with") and not word.has("end"):
            return -2
        if word.has("new") or word.text in ("to", "with", "by") and distance < 2:
            return 2
    near = meant(after)[:2]
    if (
        after
        and after[0].text in ("is", "was", "being")
        and any_has(near, "old", "new")
        and not any_has(near, "price") | (len(after) > 5)
    ):
        return 2 if any_has(near, "new") else -2
    return (
        -2
        if after and after[0].has("old", "before") and len(after) == 1
        else -1
        if any_has(near, "old") and not any(w.text.endswith((" of", " than", " for", " to")) for w in near)
        else 0
    )


def _substituted(word: Word, kind: str) -> bool:
    """In `substitutes A for B`, B goes."""
    earlier = word.before()
    return any_has(earlier, "substitute") and any_has(earlier, kind)


def newest(values: list[Word], kind: str, why: str, old: object = None) -> Any:
    """The new one of `values`. Where the words do not say, one that equals `old` is the old one."""
    scores: dict[Any, int] = {}
    for word in values:
        scores[word.value] = scores.get(word.value, 0) + newness(word, kind)
    if len(scores) != 2:
        return one_of(why, *scores)
    (lower, low), (higher, high) = sorted(scores.items(), key=lambda item: item[1])
    if old in scores and high - low < (3 if higher == old else 0) + 1:
        return one_of(why, *scores) if high - low > 1 else higher if lower == old else lower
    return higher if high - low > 1 or high > low and lower == old else one_of(why, *scores)
