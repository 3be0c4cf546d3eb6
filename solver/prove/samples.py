"""Tries terms on a few readings of a file. Two that disagree show a term to be open, at less cost than Z3."""

from collections.abc import Sequence

from grammar.facts import Open, Value
from solver.encode.terms import BLANKS, Term, Variable, and_, replaced, variables
from solver.prove.premises import Premises, bounds_of, constant, fact_of


def samples(premises: Premises, terms: Sequence[Term]) -> list[Sequence[Term]]:
    """The values of `terms` as the open facts take their extremes. A reading that breaks a premise is left out."""
    mentioned = variables(terms)
    allowed = and_(*(premise.term for variable in mentioned if (premise := premises(variable))))
    extremes = {variable.name: _extremes(premises, variable) for variable in (*mentioned, *variables([allowed]))}
    turns = range(max(map(len, extremes.values()), default=0))
    readings = ({name: values[turn % len(values)] for name, values in extremes.items()} for turn in turns)
    tried = (replaced([allowed, *terms], reading) for reading in readings)
    return [values for possible, *values in tried if possible is True]


def _extremes(premises: Premises, variable: Variable) -> list[Term]:
    case, fact, blank = premises.case, fact_of(variable), BLANKS[variable.sort]
    if not fact or fact.position >= len(case.of_kind(fact.kind)) or not isinstance(value := fact.value(case), Open):
        return [blank]
    ends: list[Value | None] = [*value.choices[:2], *value.choices[2:][-1:]]
    if not ends:
        optional = premises.world.schema[fact.kind][fact.field].optional and not value.stated
        ends += bounds_of(premises.world, fact, value)
        ends = (ends or [blank]) + [None] * optional
    if variable.origin.role == "has":
        return [end is not None for end in ends]
    return [blank if end is None else constant(end) for end in ends]
