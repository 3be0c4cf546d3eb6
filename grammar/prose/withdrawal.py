"""Reads whether a price notice was withdrawn before it took effect."""

from datetime import date

from grammar.prose.changes import newness
from grammar.prose.doubt import Doubt, unexplained, use
from grammar.prose.phrases import Passage, Word, any_has, first


def read_withdrawal(passage: Passage, roles: dict[Word, str]) -> bool:
    """`roles` say what each of the notice's dates is the date of."""
    verbs = _withdrawals(passage, len(roles)) or _never_applied(passage, roles)
    if not verbs:
        return False
    for verb in verbs:
        if _is_undone(verb) or passage.has("postpone"):
            raise Doubt(f"{unexplained(verb)} may not have withdrawn it")
    if not _in_time(passage, verbs, roles):
        raise Doubt("it may have been withdrawn after it took effect")
    for sentence in passage.sentences:
        follows_from_it = sentence.has("not", "before", "money", "date", "old", "same", "disregard")
        if sentence[0].at > verbs[-1].at and not follows_from_it:
            raise Doubt(f"{passage.quote(sentence)} was not understood")
    use(verbs, passage.find("not", "expire", "disregard", "would", "duration"))
    use(word for word in passage if word.text.endswith("have been"))
    return True


def _withdrawals(passage: Passage, dates: int) -> list[Word]:
    """The verbs that withdraw the notice itself. Marks as used those that give up only an old price or date."""
    if not passage.has("withdraw", "disregard"):
        return []
    verbs = passage.find("withdraw") or [word for word in passage.find("disregard") if word.has("reverse")]
    for verb in verbs:
        if _gives_up_a_price(verb):
            verb.used = True
        elif not passage.has("before", "not"):
            verb.used = _gives_up_a_date(verb, dates)
    return [verb for verb in verbs if not verb.used]


def _gives_up_a_price(verb: Word) -> bool:
    """`Cancels the former price of 12.00`."""
    price = first(verb.after()[:6], "money")
    several = len({word.value for word in verb.passage.find("money")}) > 1
    return bool(price.tags) and several and newness(price, "money") < 0


def _gives_up_a_date(verb: Word, dates: int) -> bool:
    """`The original date is cancelled`."""
    if verb.passage.has("postpone") and verb.clause.has("date", "old"):
        return True
    earlier = [word for word in verb.clause.find("old", "first") if not word.has("small")]
    return dates > 1 and any(word.precedes(2, "dating", "date") for word in earlier)


def _never_applied(passage: Passage, roles: dict[Word, str]) -> list[Word]:
    """The negations of `never took effect` and `did not apply`, where they name no one that it spared."""
    if not passage.has("not") or passage.has("postpone", "until", "before", "condition"):
        return []
    if sum(role != "announced" for role in roles.values()) != 1:
        return []
    past = [word for word in passage.find("not") if word.text == "never" or word.step(-1).text == "did"]
    denials = [word for word in past if word.precedes(2, "happen")]
    return [word for word in denials if not any_has(word.after(), "buyer", "money", "name", "unknown")]


def _is_undone(verb: Word) -> bool:
    """`Not withdrawn`, `will be withdrawn` and `the withdrawal was cancelled`."""
    if any_has(verb.before()[:3], "not", "future"):
        return True
    return verb.has("withdrawal") and (any_has(verb.after(), "withdraw") or any_has(verb.after()[:3], "not"))


def _in_time(passage: Passage, verbs: list[Word], roles: dict[Word, str]) -> bool:
    """The dates settle whether the withdrawal came first. Failing them, the words must say so."""
    due = [day.value for day, role in roles.items() if role == "effective"]
    due = due or [day.value for day, role in roles.items() if not role]
    withdrawn = [day.value for day, role in roles.items() if role == "withdraw"]
    withdrawn += [day.value for day in roles if day.value not in due and any(v.clause is day.clause for v in verbs)]
    if withdrawn and due and all(isinstance(day, date) for day in withdrawn + due):
        return bool(max(withdrawn) < max(due))
    if any(any_has(word.after()[:6], "happen") or word.step(-1).has("happen") for word in passage.find("not")):
        return True
    if any(word.precedes(4, "happen") for word in passage.find("after")):
        return False
    return any(
        word.segment.has("withdraw") or any_has(word.after(), "happen", "dating") for word in passage.find("before")
    )
