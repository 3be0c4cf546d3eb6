"""Checks a figure in a letter: it must be the value of a term named near it, and no other reading may fit better."""

from collections.abc import Iterator
from typing import Any

from ctt.letters.terms import FALSE, Fault, Terms, false_statement
from ctt.render.terminal import place
from ctt.results.verdict import Finding
from grammar.display import spelled
from grammar.facts import Amendment, Case, Open, Type
from grammar.letters.figures import FAR, UNNAMED, Figure
from grammar.letters.roles import is_a_margin
from grammar.letters.words import COPULAS, KINDS, negation_of
from grammar.prose.phrases import Group, Word, first
from solver.explain.glossary import sources
from solver.prove.prover import UNKNOWN

ATTACHED, LABEL, TIGHT, NEAR = 1.2, 2.0, 2.5, 12
"""Distances from a figure to a name: right beside it, its own label, as good as its label, and still in reach."""
_RIVAL_RECORDS = (("promotions", "amendments"), ("notices",), ("deliveries",))


def check_figure(figure: Figure, others: list[Figure], terms: Terms, understood: bool) -> Iterator[Fault]:
    """`others` are all the figures in the letter. `understood` says that no word of the sentence is left unread."""
    word, value, case = figure.word, terms.value_of(figure.word), terms.ruling.judge.case
    if not figure.terms or isinstance(value, Open):
        yield None
        return
    (nearest, term), own = figure.terms[0], _distance(figure, value, terms)
    if figure.denied:
        yield false_statement([word], "the file shows the opposite") if own == nearest else None
        return
    gain = _gain_from_a_swap(figure, value, others, terms) if own < FAR else -FAR
    if own < FAR and gain < 0.5 and _fits(figure, value, others, terms):
        if _is_misattributed(word, value, case):
            yield None
        return
    close = [other for cost, other in figure.terms if cost < nearest + TIGHT]
    invented = own == FAR and (nearest < TIGHT or not _is_on_file(case, value))
    swapped = gain > 3 * TIGHT and own > nearest + 1 and not negation_of(word)
    mislabelled = nearest < ATTACHED and own >= UNNAMED and understood and _is_brief(word.sentence)
    measures_a_gap = _may_be_a_margin(word, value, terms) or word.step(2).text in ("late", "early")
    if (
        nearest >= UNNAMED
        or measures_a_gap
        or _dates_a_state(word)
        or any(terms.values[other] is UNKNOWN for other in close)
    ):
        yield None
    elif invented or swapped:
        requested = (other for other in close if terms.is_amount(other) and word.clause.has("request"))
        yield _correction(word, next(requested, term), terms)
    else:
        yield _correction(word, term, terms) if mislabelled else None


def _distance(figure: Figure, value: Any, terms: Terms) -> float:
    """How loosely `figure` is tied to the nearest term that has `value`."""
    return next((cost for cost, term in figure.terms if terms.values[term] == value), FAR)


def _gain_from_a_swap(figure: Figure, value: Any, others: list[Figure], terms: Terms) -> float:
    """How much nearer to their names this figure and another would stand if they changed places."""
    own = _distance(figure, value, terms)
    gains = (
        own
        + _distance(other, other.word.value, terms)
        - _distance(figure, other.word.value, terms)
        - _distance(other, value, terms)
        for other in others
        if other.word.value != value
    )
    return max(gains, default=-FAR)


def _fits(figure: Figure, value: Any, others: list[Figure], terms: Terms) -> bool:
    (nearest, _), own = figure.terms[0], _distance(figure, value, terms)
    if _is_slip(figure, own, others, terms):
        return False
    if own < min(nearest + TIGHT, UNNAMED):
        return True
    return nearest > TIGHT and (own < NEAR or _is_the_one_left(figure, value, others, terms))


def _is_slip(figure: Figure, own: float, others: list[Figure], terms: Terms) -> bool:
    """It fits only a more distant name, and the nearest name has no figure of its own."""
    nearest, term = figure.terms[0]
    placed = [other.word for other in others if other.word.value == terms.values[term]]
    placed_here = any(word.sentence is figure.word.sentence for word in placed)
    labelled = nearest < LABEL and own > nearest + 1 and not placed_here
    return labelled or (terms.usage.types[term] is Type.DATE and nearest < own and not placed)


def _is_the_one_left(figure: Figure, value: Any, others: list[Figure], terms: Terms) -> bool:
    """A figure that nothing names must be the one value that the letter has not placed elsewhere."""
    rivals = [other for other in others if other is not figure and other.terms and _is_alike(other, figure, terms)]
    return all(rival.word.value != value and _distance(rival, rival.word.value, terms) < NEAR for rival in rivals)


def _is_alike(one: Figure, other: Figure, terms: Terms) -> bool:
    return terms.usage.types[one.terms[0][1]] == terms.usage.types[other.terms[0][1]]


def _is_misattributed(word: Word, value: Any, case: Case) -> bool:
    """The sentence names a record, but the value stands only in another that could govern in its place."""
    named = {other.value for other in word.sentence.find("id")}
    for kinds in _RIVAL_RECORDS if named else ():
        records = [record for kind in kinds for record in case.of_kind(kind)]
        stated = [record for record in records if record.id in named]
        # An amendment leaves the confirmation's other values in force.
        if not stated or any(isinstance(record, Amendment) for record in stated):
            continue
        holders = {record.id for record in records if value in record.facts().values()}
        if holders and named.isdisjoint(holders):
            return not _is_on_file(case, value, but=kinds)
    return False


def _is_on_file(case: Case, value: Any, but: tuple[str, ...] = ()) -> bool:
    facts = (fact for kind, _, record in case.records() if kind not in but for fact in record.facts().values())
    return any(value == fact for fact in facts if not isinstance(fact, bool))


def _may_be_a_margin(word: Word, value: Any, terms: Terms) -> bool:
    """An amount is one only if the rule file has such a difference."""
    differences = [other for term, other in enumerate(terms.values) if terms.usage.is_called(term, "difference")]
    return is_a_margin(word) and (not word.has("money") or value in differences)


def _dates_a_state(day: Word) -> bool:
    """`It had expired on 9 May` and `it was closed by 9 May` may give any day after the one on which it ended."""
    verb = first(day.clause, "lapse")
    stative = verb.step(-1).text in ("had", "has", "already", *COPULAS) or day.step(-1).text == "by"
    return day.has("date") and verb.has("lapse") and stative


def _is_brief(sentence: Group) -> bool:
    return len(sentence.find(*KINDS)) == 1 and not sentence.has("not", "partly", "accept", "deny")


def _correction(word: Word, term: int, terms: Terms) -> Finding:
    meant, is_amount = terms.meant[term], terms.is_amount(term)
    true = spelled(meant.value, meant.type)
    where = "" if is_amount else "".join(f" ({place(source)})" for source in sources(terms.ruling.judge, meant)[:1])
    message = f"the {meant.term.names[0]} is {true}{where}, not {word.text}"
    return Finding("WRONG-AMOUNT" if is_amount else FALSE, message, f"write {true}", word.start, word.end)
