"""Reads what an amendment changes."""

from collections.abc import Mapping, Sequence
from typing import Any

from grammar.facts import Open, Promotion, one_of
from grammar.prose.changes import NEW, OLD, newest, newness
from grammar.prose.doubt import Doubt, account, discard_noise, unexplained, use
from grammar.prose.phrases import Group, Passage, Word, any_has, meant
from grammar.prose.signatures import STATUS
from grammar.prose.signing import read_signing
from grammar.prose.window import period_end, read_window
from grammar.values import prefix

TOPICS = [*STATUS, *"rate window start end change same oral vague finish label parties dating".split()]
RISKY = "not condition except only hedge withdraw heap ordinal month".split()
TERMS = ("rate", "start", "end")


def read_amendment(passage: Passage, promotions: Mapping[str, Promotion], others: Sequence[str]) -> dict[str, Any]:
    """`others` are the texts of all the amendments on file."""
    discard_noise(passage)
    ids = [word for word in passage.find("id") if not word.used]
    named = [word for word in ids if prefix(word.value) in map(prefix, promotions)] or ids
    promotion = one_of("it does not name one promotion", *(word.value for word in named))
    confirmed = promotions.get(promotion) if isinstance(promotion, str) else None
    terms, standing = _split(passage)
    use(named, passage.find("date"))
    use(word for word in ids if word in standing and prefix(word.value) != prefix(named[0].value))
    weighty = (word for word in passage.find("money", "product", *RISKY) if word in terms)
    use(word for word in weighty if word.has("money") or _is_harmless(word, confirmed))
    fields: dict[str, Any] = {"promotion": promotion}
    try:
        fields |= _changes(terms, confirmed, [text for text in others if text is not passage.text])
    except Doubt as doubt:
        fields |= dict.fromkeys(TERMS, Open(str(doubt)))
    try:
        fields["signed"] = read_signing(standing)
    except Doubt as doubt:
        fields["signed"] = Open(str(doubt))
    try:
        _account(passage, terms, standing, signed=fields["signed"] is not None)
    except Doubt as doubt:
        fields |= dict.fromkeys(("signed", *TERMS), Open(str(doubt)))
    return fields


def _account(passage: Passage, terms: list[Word], standing: list[Word], signed: bool) -> None:
    small = [word for word in passage.find("count") if word.value <= 9 and not word.precedes(1, "unit")]
    use(word for word in small if word in standing or word.has("spelled"))
    if not signed:
        # Nothing that narrows it matters, since it never came into force.
        use(passage.find("condition", "except", "only", "not", "would"), (w for w in passage if w.text == "half"))
        use(word for word in standing if word.has("reverse") and word.text.startswith(("ineff", "no eff", "null")))
    account(passage, TOPICS, *RISKY)
    if signed:
        _refuse_more_terms(terms, standing)


def _refuse_more_terms(terms: list[Word], standing: list[Word]) -> None:
    """An amendment in force must state each change with its value."""
    for word in standing:
        if _may_be_a_term(word):
            raise Doubt(f"{unexplained(word)} may change its terms again")
    for word in terms:
        shifts = word.has("duration") and (word.step(-1).has("by") or word.precedes(2, "later", "first"))
        if shifts or word.text == "fortnight":
            raise Doubt(f"{unexplained(word)} moves a date without giving it")


def _may_be_a_term(word: Word) -> bool:
    """A rate, a window or another promotion, among the words about signing."""
    clause = word.clause
    if word.has("money") or (word.text in ("window", "fortnight") and not clause.has("sign")):
        return True
    if word.has("window", "rate") and not word.has("dating") and not clause.has(*STATUS):
        return True
    return word.has("id") and not word.follows(2, "label", "number", "reference") and not clause.has("sign", "filed")


def _split(passage: Passage) -> tuple[list[Word], list[Word]]:
    """The words that say what changes, and those that say whether it was signed."""
    terms: list[Word] = []
    standing: list[Word] = []
    side = terms
    for number, sentence in enumerate(passage.sentences):
        if number and not _states_terms(sentence, side is terms):
            side = standing if sentence.has(*STATUS, "oral", "date") else side
            side += sentence
            continue
        side = terms
        mixed = sentence.has("sign", "unsigned")
        for word in sentence:
            clause = word.clause
            if mixed and word is clause[0]:
                if clause.has("sign", "unsigned") and not clause.has("money", "window", "end"):
                    side = standing
                elif clause.has("id", "money", "window", "end", "start"):
                    side = terms
            side.append(word)
    return terms, standing


def _states_terms(sentence: Group, carrying_on: bool) -> bool:
    """`carrying_on` is whether the sentence before it did."""
    if sentence.has("money") or _gives_a_period(sentence, carrying_on):
        return True
    if not sentence.has("sign") and any(not word.used for word in sentence.find("id")):
        return True
    if not carrying_on or sentence.has("sign", "unsigned", "withdraw"):
        return False
    if sentence.has("window", "same"):
        return True
    if sentence.has("returned", "checked", "not"):
        return False
    edges = sentence.find("start", "end")
    return sentence.has("rate") or any(word.precedes(2, "dating", "date") or " " in word.text for word in edges)


def _gives_a_period(sentence: Group, carrying_on: bool) -> bool:
    dates = sentence.find("date")
    ranged = any(period_end(day).tags for day in dates)
    if sentence.has("window"):
        return len(dates) > 1 and (ranged or not sentence.has("sign", "unsigned", "returned"))
    return ranged and carrying_on and not sentence.has(*STATUS)


def _changes(words: list[Word], confirmed: Promotion | None, others: list[str]) -> dict[str, Any]:
    rates = [word for word in words if "money" in word.tags]
    dates = [word for word in words if "date" in word.tags and not _dates_the_paper(word)]
    old = confirmed.rate if confirmed else None
    rate = _new_rate(rates, old, others, words[0].sentence) if rates else None
    if rates and dates and rate == old and rates[0].clause.has("same"):
        rate = None
    if rate is None and not dates:
        raise Doubt("it does not say what it changes")
    window = read_window(dates, confirmed, rate is not None) if dates else {}
    return {"rate": rate, "start": None, "end": None} | window


def _dates_the_paper(day: Word) -> bool:
    """`issued 3 March`, in the sentence that states the change."""
    clause = day.clause
    return day.follows(1, "drafted") and not clause.has("window", "start", "end") and len(clause.find("date")) == 1


def _new_rate(rates: list[Word], old: int | Open | None, others: list[str], opening: Group) -> Any:
    """`old` is the confirmed rate, and `opening` is the first sentence of the terms."""
    if rates[-1].sentence is not rates[0].sentence and rates[-1].sentence.has("sign"):
        raise Doubt(f"{unexplained(rates[-1])} may change its rate again")
    for word in rates:
        if _is_a_step(word) or _is_per_bulk(word):
            raise Doubt(f"{unexplained(word)} is not a rate per case")
    # Only a rate that another amendment brought in can be changed back to the confirmed one.
    fresh = [word for word in rates if word.value != old and not _appears_in(others, word)]
    values = {word.value for word in fresh}
    one_is_fresh = len(values) == 1 and all(word.value == old or word.value in values for word in rates)
    if one_is_fresh and (opening.has("substitute") or not _reverts(rates, fresh, old)):
        return fresh[0].value
    return newest(rates, "money", "it gives more than one rate", old)


def _is_a_step(rate: Word) -> bool:
    """`Raised by 0.25` and `up 0.25`."""
    earlier = rate.step(-1)
    if earlier.has("by") and not rate.clause.has("replace", "substitute"):
        return True
    return rate.follows(1, "step") and not earlier.has("to", "from") and earlier.text != "of"


def _is_per_bulk(rate: Word) -> bool:
    return rate.step(1).text == "per" and rate.step(2).has("bulk") and rate.step(2).text != "each"


def _appears_in(texts: list[str], rate: Word) -> bool:
    figure = rate.text.lstrip("$£€ ")
    return any(figure in text for text in texts)


def _reverts(rates: list[Word], fresh: list[Word], old: int | Open | None) -> bool:
    """The words plainly call the confirmed rate new, and the other old."""
    restored = any(word.value == old and newness(word, "money") == NEW for word in rates)
    return restored and all(newness(word, "money") <= OLD for word in fresh)


def _is_harmless(word: Word, confirmed: Promotion | None) -> bool:
    """Whether a word that could narrow an amendment only says what it leaves alone."""
    if word.has("product"):
        return confirmed is not None and confirmed.items == (word.value,)
    if word.has("not", "only"):
        return _limits_the_change(word)
    if word.has("withdraw"):
        return _withdraws_a_term(word)
    return word.has("condition") and _sets_no_condition(word)


def _limits_the_change(word: Word) -> bool:
    """`The dates do not change` and `only the rate changes`."""
    near = [*meant(word.before())[:3], *meant(word.after())[:4]]
    of_the_terms = any_has(near, "change", "same", "date", "money", "rate", "window", "start", "end", "dating", "id")
    if any_has(near, "buyer"):
        return False
    if not word.has("not"):
        return of_the_terms and not any_has(near, "receiver", "unknown", "condition")
    may_void_it = word.precedes(2, "happen") and not word.clause.has("old", "money", "date", "rest")
    return (of_the_terms or any_has(near, "old", "touch")) and not may_void_it


def _withdraws_a_term(word: Word) -> bool:
    """`Cancels the old rate`, as opposed to the amendment itself."""
    if word.precedes(5, "date", "money", "window", "rate", "old") or word.follows(3, "window", "rate", "money"):
        return True
    return word.clause.has("date", "money", "window") and word.sentence.has("new", "replace", "substitute")


def _sets_no_condition(word: Word) -> bool:
    """`PC-12 provided a rate of`, or an `if` that only restates the window."""
    if word.text == "provided" and word.follows(1, "id"):
        return True
    conditional = word.text in ("if", "only if", "provided", "provided that", "as long as", "so long as")
    return (
        conditional
        and word.clause.has("window")
        and word.sentence.has("date")
        and not word.clause.has("buyer", "unknown")
    )
