"""Finds what each count of cases in a passage is: due, received, short, made good, or something else."""

from grammar.prose.phrases import Word, any_has, cue, first, meant

ROLES = ("back", "short", "other", "got", "due")


def role_of(count: Word) -> str:
    """What the words around `count` say that it counts, or nothing."""
    if count.has("short"):
        return "short"
    counts = count.clause.find("count")
    before, after = _own_words(count, counts)
    if count.mark == ":":
        label = first(before[:2], *ROLES)
        if label.tags and not label.has("quantity"):
            return _role_named(label)
    if len(counts) > 1:
        beside = meant(before)[:1] + [word for word in meant(after) if not word.has("unit")][:1]
        if any_has(beside, "short") and not any_has(beside, "back"):
            return "short"
    if count.clause.has("back") and _is_part_of_another(count):
        return "back"
    around = before + after
    for role in ("back", "short", "other"):
        if any_has(around, role):
            return role
    word = first([*meant(before)[:2], *after, *before, *count.before(), *count.after()], *ROLES)
    return _role_named(word if word.tags else cue(count, "count", *ROLES))


def _own_words(count: Word, counts: list[Word]) -> tuple[list[Word], list[Word]]:
    """The words before and after `count`, less those that label a neighbour among its clause's `counts`.

    In `billed 780 received 756` each label stands before its number; in `780 billed 756 received`, after it.
    """
    before, after = count.before("count"), count.after("count")
    labels_lead = any_has(counts[0].before(), *ROLES)
    if count is not counts[0] and not labels_lead and any_has(after, *ROLES):
        return [], after
    if count is not counts[-1] and labels_lead and any_has(before, *ROLES):
        return before, []
    return before, after


def _is_part_of_another(count: Word) -> bool:
    """`4` in `4 of the 10`."""
    after = count.after()
    return any_has(after[:2], "of") and any_has(after[:4], "count") and count.precedes(2, "count")


def _role_named(word: Word) -> str:
    return next((role for role in ROLES if word.has(role)), "")
