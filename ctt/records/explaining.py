"""Says which rules, facts and balances force a decision on declared tables."""

from collections.abc import Iterator, Sequence

from ctt.records.deciding import number_of
from ctt.records.drafting import line_number
from ctt.results.decision import Decision, outcome_name
from ctt.results.explanation import Balance, Drawing, Explanation, Proof, Stated, WhyNot, outcome_words
from grammar.diagnostic import CttError, suggest
from grammar.display import listed, money, plain
from grammar.facts import SCALES, Type
from grammar.records.rows import Row, in_words, shown
from grammar.rules.syntax import ALLOW, ASK, DENIALS, HOLD, NONE, TURN, VALID, Heading
from solver.encode.numbers import rounded
from solver.encode.terms import Substitution, Variable
from solver.explain.sentences import text_of
from solver.prove.proof import Obligation
from solver.records import proof
from solver.records.encode import DRAWN, GIVEN
from solver.records.ruling import Ruling, Step
from solver.records.scope import Doubt, Scope
from solver.records.sentences import decided, say


def explanation_of(ruling: Ruling, decision: Decision, why_not: str | None = None) -> Explanation:
    steps = _deciding(ruling) if decision.decision else []
    model = ruling.head.scope.ledger.model
    used = ((step.scope, step.scope.used(model.bundle(step.cascade, tuple))) for step in steps)
    return Explanation(
        decision,
        _rules(steps),
        _facts(used),
        [each for step in steps for each in _passed(step)],
        {},
        [],
        [Proof(each.name, each.meaning, each.met) for each in obligations(ruling, decision)],
        _why_not(ruling, decision, why_not.upper()) if why_not else None,
        [balance for step in ruling.lines or [ruling.head] for balance in _balance(step)],
        [row.source for step in ruling.denied for row in step.evidence.schedule()],
        is_minimal=False,
    )


def _deciding(ruling: Ruling) -> list[Step]:
    lines = ruling.lines
    return [
        ruling.head,
        *([next(step for step in lines if step.result.stop)] if ruling.decision == HOLD and lines else lines),
    ]


def _about(step: Step) -> str:
    return f"on line {line_number(step)}, " if step.cascade is step.scope.ledger.model.line else ""


def obligations(ruling: Ruling, decision: Decision) -> Iterator[Obligation]:
    for step in _deciding(ruling) if decision.decision else ():
        yield from proof.obligations(step, _about(step), step in ruling.denied)


def _rules(steps: Sequence[Step]) -> list[Heading]:
    rows = [(step.scope.ledger.model.rules, step.cascade.rows[index]) for step in steps for index in step.rows()]
    headings = {
        rules.headings[name]: None
        for rules, row in rows
        for name in (row.clause, row.heading)
        if name not in (NONE, "")
    }
    return sorted(headings, key=lambda heading: not heading.citable)


def _facts(used: Iterator[tuple[Scope, list[Variable]]]) -> list[Stated]:
    found = {fact: None for scope, variables in used for variable in variables for fact in _stated(scope, variable)}
    return [*found]


def _stated(scope: Scope, variable: Variable) -> Iterator[Stated]:
    role, _, _, field = variable.origin
    source, value = scope.ledger.model.encoder.source_of(variable), scope.value(variable)
    rows, name = scope.found(source).rows, source.name.partition("@")[0].rstrip("!").replace("_", " ")
    if source.op == DRAWN or field == TURN:
        return
    table = scope.ledger.model.rules.tables[source.kind]
    if role == "present" and value is False:
        yield Stated(name, "", None, 0, table.name, f"No {table.noun} is on file as `{name}`")
    elif role == "has" and value is False and rows or role == "value" and field and rows:
        yield _of_a_row(rows[0], field)
    elif role == "value" and not field:
        type = source.columns[""].type
        value = (
            None
            if isinstance(value, Doubt)
            else rounded("round", (value * SCALES[type], source.per))
            if type in SCALES
            else value
        )
        named = [str(row.line) for row in rows[:5]] + [f"{len(rows) - 5:,} more"] * (len(rows) > 5)
        origin = f"from row{'s' * (len(rows) > 1)} {listed(named)}" if rows else "from no row"
        said = in_words(value, type) if value is not None else "not known"
        yield Stated(name, "", plain(shown(value, type), type), 0, table.name, f"{name.capitalize()}: {said}, {origin}")
    if source.op != GIVEN and role != "has":
        yield from (fact for outer in source.outer if outer.origin.role == "value" for fact in _stated(scope, outer))


def _of_a_row(row: Row, name: str) -> Stated:
    field, title = row.table.fields[name], f"{row.table.noun} {row.id}".strip()
    said = in_words(row[name], field.type)
    value = plain(shown(row[name], field.type), field.type) if isinstance(row[name], int | str | None) else said
    return Stated(
        row.id or row.name, name, value, row.line, row.sheet, f"{title[0].upper()}{title[1:]}, {field.words}: {said}"
    )


def _passed(step: Step) -> Iterator[tuple[str, str]]:
    """Rows that only check the records, and rows that the claim's own texts rule out, are left out."""
    model, scope = step.scope.ledger.model, step.scope
    own = Substitution(lambda v: scope.known(v) if v.sort == "Text" and model.encoder.source_of(v).op == GIVEN else v)
    for row, when in zip(step.cascade.rows[: min(step.rows())], step.cascade.whens, strict=False):
        if row.decision != ASK and own([when.value])[0] is not False:
            name = outcome_name("An allowance" if row.decision == ALLOW else row.decision, row.clause, row.reason)
            why = text_of(say(decided(scope, {}), row.failing)) or "Its condition does not hold."
            yield f"{_about(step).capitalize()}{name}", why


def _balance(step: Step) -> Iterator[Balance]:
    scope, name = step.scope, step.result.balance
    if not (isinstance(name, str) and name):
        return
    ledger, model = scope.ledger, scope.ledger.model
    source, declared = model.encoder.drawn[name], model.rules.balances[name]
    terms = model.bundle(declared, lambda: [model.encoder.earned(declared).value, source.read("")[0], *source.terms])
    earned, drawn, *key = scope.attempt(terms)
    deduction = scope.owner(model.deduction).row
    history = [] if Doubt in map(type, key) else ledger.balances.history(name, tuple(key), ledger.turns[deduction])
    draws = [Drawing(number_of(row), money(amount), certain) for row, amount, certain in history]
    if isinstance(drawn, int) and (own := drawn - sum(amount for _, amount, _ in history)):
        draws.append(Drawing(number_of(deduction), money(own), True))
    types = [Type.TEXT, *(sort if isinstance(sort := model.sorts[each], Type) else Type.TEXT for each in declared.keys)]
    said = [
        in_words(part, kind) if type(part) is not Doubt and part else "none"
        for part, kind in zip(key, types, strict=True)
    ]
    left = max(earned - drawn, 0) if isinstance(earned, int) and isinstance(drawn, int) else None
    allowed = (
        scope.row["amount"] - step.result.requested
        if step.is_settled and isinstance(scope.row["amount"], int)
        else None
    )
    amounts = (money(each) if isinstance(each, int) else None for each in (earned, left, allowed))
    yield Balance(name, said, line_number(step) if step.cascade is model.line else None, draws, *amounts)


def _why_not(ruling: Ruling, decision: Decision, asked: str) -> WhyNot:
    model = ruling.head.scope.ledger.model
    if asked not in (known := outcome_words(model.rules)):
        raise CttError(f"no step of {model.rules.name} gives `{asked}`", help=suggest(asked, known))
    given = [decision.decision, decision.hold_reason, decision.clause, *(line.clause for line in decision.lines or ())]
    given += [word for each in decision.possible for word in (each.decision, each.clause, each.hold_reason)]
    if asked in given or not (decision.decision or decision.possible):
        return WhyNot(asked, True, [], None)

    def used() -> Iterator[tuple[Scope, list[Variable]]]:
        for step in (ruling.head, *ruling.lines):
            rows, first = step.cascade.rows, min(step.rows())
            wanted = [at for at, row in enumerate(rows) if asked in (row.decision, row.clause, row.reason)]
            # A later row is ruled out by the one that applied, and an amount by what it is worked out from.
            is_by_amount = asked in (*DENIALS, VALID) and bool(rows[first].amount)
            for at in {min(at, first) for at in wanted + [first] * (is_by_amount or len(ruling.lines) < 1)}:
                terms = model.grounds(step.cascade, at) if at == first else model.condition(step.cascade, at)
                yield step.scope, step.scope.used(terms)

    return WhyNot(asked, False, _facts(used()), None)
