"""Decides one deduction: first as a whole, and then line by line if its row says so."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from grammar.facts import Open, Type
from grammar.ranges import LIMITS
from grammar.records.rows import COUNTS, Cell, Row
from grammar.rules.syntax import ASK, BY_LINE, HOLD, NONE
from solver.encode.terms import Node, Substitution, Term, Variable, variables
from solver.prove.prover import UNKNOWN
from solver.records.balances import Draw
from solver.records.cascade import Cascade, Result, decision_on
from solver.records.encode import GIVEN
from solver.records.evidence import Evidence
from solver.records.ledger import OWN_DRAWS, Ledger
from solver.records.scope import Cause, Doubt, Scope, is_settled


@dataclass(slots=True)
class Step:
    """What a cascade came to for a deduction or for one of its lines."""

    cascade: Cascade
    scope: Scope
    result: Result
    evidence: Evidence = field(default_factory=Evidence)
    required: tuple[str, ...] = ()
    """The ids that its row says a letter must cite."""

    @property
    def is_settled(self) -> bool:
        return is_settled(self.result.outcome)

    @property
    def denies(self) -> bool:
        return self.is_settled and not self.result.stop and self.result.requested > 0

    def rows(self) -> list[int]:
        """Every row that could have decided."""
        if self.result.row is not UNKNOWN:
            return [self.result.row]
        return self.scope.prover().possible(self.cascade.row, range(len(self.cascade.rows)))


@dataclass(slots=True)
class Ruling:
    """With no `decision`, one of `causes`, `asking` and `unbalanced` says why, or else Z3 ran out of work."""

    deduction: Row
    head: Step
    lines: list[Step] = field(default_factory=list)
    decision: str | None = None
    clause: str = NONE
    reason: str = NONE
    requested: int = 0
    causes: tuple[Cause, ...] = ()
    asking: Step | None = None
    unbalanced: int | None = None
    """The sum of its lines, where that is not its amount."""

    @property
    def denied(self) -> list[Step]:
        return [step for step in self.lines or [self.head] if step.denies] if self.requested else []


def rule(ledger: Ledger, deduction: Row, by_z3: bool = False) -> Ruling:
    """Any earlier deductions are decided first, for what they draw."""
    for earlier in ledger.order[ledger.entered : ledger.turns[deduction]]:
        _rule(ledger, earlier, False)
    return _rule(ledger, deduction, by_z3)


def _rule(ledger: Ledger, deduction: Row, by_z3: bool) -> Ruling:
    head = _step(ledger.model.head, ledger.scope(deduction), by_z3)
    ruling, draws = Ruling(deduction, head), list[Draw]()
    if deduction.doubt or not deduction.id:
        ruling.causes = (Cell(deduction, COUNTS if deduction.doubt else deduction.table.id),)
    elif head.result.asks is True:
        ruling.asking = head
    elif not head.is_settled:
        ruling.causes = head.scope.deciding(head.cascade.result.outcome)
    elif head.result.decision == BY_LINE:
        _by_line(ledger, ruling, draws, by_z3)
    else:
        ruling.decision, ruling.clause, ruling.requested = head.result.outcome[:3]
        ruling.reason = head.result.stop or NONE
        draws += _draws(head)
    if ruling.decision in (None, HOLD):
        draws = [*_possible_draws(ledger, ruling)]
    ledger.enter(deduction, draws)
    return ruling


def _step(cascade: Cascade, scope: Scope, by_z3: bool) -> Step:
    terms = scope.ledger.model.bundle(cascade, lambda: cascade.result)
    return Step(cascade, scope, Result._make(scope.settled(terms, by_z3)))


def _by_line(ledger: Ledger, ruling: Ruling, draws: list[Draw], by_z3: bool) -> None:
    cascade, deduction, lines = ledger.model.line, ruling.deduction, ledger.lines_of(ruling.deduction)
    assert cascade and ledger.model.rules.lines
    if causes := tuple(_unread_lines(deduction, lines, str(ledger.model.rules.lines.number.value))):
        ruling.causes = causes
        return
    if (total := sum(line["amount"] for line in lines)) != deduction["amount"]:
        ruling.unbalanced = total
        return
    for line in lines:
        scope = Scope(ledger, cascade.subject, line, ruling.head.scope)
        scope[OWN_DRAWS] = draws.copy()
        ruling.lines.append(step := _step(cascade, scope, by_z3))
        draws += _draws(step)
    _roll_up(ruling)


def _unread_lines(deduction: Row, lines: Sequence[Row], number: str) -> Iterator[Cell]:
    if isinstance(deduction["amount"], Open):
        yield Cell(deduction, "amount")
    for line in lines:
        fields = (line.table.part_of, number, "amount")
        yield from [Cell(line, COUNTS)] if line.doubt else (Cell(line, f) for f in fields if isinstance(line[f], Open))


def _roll_up(ruling: Ruling) -> None:
    """A line that asks comes first, then the first line that is held, and then the amounts."""
    steps = ruling.lines
    stopping = [step for step in steps if step.result.stop is UNKNOWN or step.result.stop]
    if asking := [step for step in stopping if step.result.asks is True]:
        ruling.asking = asking[0]
    elif any(step.result.stop is not UNKNOWN for step in stopping):
        held = next(at for at, step in enumerate(stopping) if step.result.stop is not UNKNOWN)
        doubts = [(step, step.cascade.result.stop) for step in stopping[:held]]
        doubts += [(step, step.cascade.result.asks) for step in stopping[held:] if step.result.asks is UNKNOWN]
        ruling.causes = tuple(cause for step, term in doubts for cause in step.scope.deciding([term]))
        if not doubts:
            ruling.decision, ruling.reason = HOLD, stopping[0].result.stop
    elif unsettled := [step for step in steps if not step.is_settled]:
        ruling.causes = tuple(cause for step in unsettled for cause in step.scope.deciding(step.cascade.result.outcome))
    else:
        ruling.requested = sum(step.result.requested for step in steps)
        ruling.decision = str(decision_on(ruling.requested, ruling.deduction["amount"]))
        ruling.clause = next((step.result.clause for step in steps if step.result.requested), NONE)


def _draws(step: Step) -> list[Draw]:
    result, claimed = step.result, step.scope.row["amount"]
    if not (step.is_settled and result.balance is not UNKNOWN and isinstance(claimed, int)):
        return [*_may_draw(step.cascade, step.scope, ())]
    if not result.balance or claimed == result.requested:
        return []
    key = _key(step.scope, result.balance)
    return [Draw(result.balance, key, claimed - result.requested, Doubt not in map(type, key))]


def _key(scope: Scope, balance: str) -> tuple[Any, ...]:
    model = scope.ledger.model
    return tuple(scope.attempt(model.bundle(balance, lambda: model.encoder.drawn[balance].terms)))


def doubted(step: Step) -> Iterator[Cell]:
    """The cells that a row which asks calls into doubt."""
    model, scope = step.scope.ledger.model, step.scope
    for index in step.rows():
        for expr in step.cascade.rows[index].about:
            for variable in variables(model.shown(expr)[:1]):
                if variable.origin.role == "value" and variable.origin.field == expr.value:
                    found = scope.found(model.encoder.source_of(variable))
                    yield from (Cell(row, variable.origin.field) for row in found.rows[:1])


def _possible_draws(ledger: Ledger, ruling: Ruling) -> Iterator[Draw]:
    """A deduction that is held or asked may yet draw anything up to its lines' amounts."""
    model, head = ledger.model, ruling.head
    if not model.rules.balances:
        return
    cells = [*doubted(ruling.asking)] if ruling.asking else []
    yield from _may_draw(model.head, head.scope, cells)
    if model.line:
        for line in ledger.lines_of(ruling.deduction):
            yield from _may_draw(model.line, Scope(ledger, model.line.subject, line, head.scope), cells)


def _may_draw(cascade: Cascade, scope: Scope, cells: Sequence[Cell]) -> Iterator[Draw]:
    """Only the claim's own facts rule a row out, since any other record may yet arrive."""
    encoder = scope.ledger.model.encoder

    def certain(variable: Variable) -> Term:
        source = encoder.source_of(variable)
        if source.op != GIVEN or Cell(scope.owner(source).row, variable.origin.field) in cells:
            return variable
        return scope.known(variable)

    fold, claimed = Substitution(certain), scope.row["amount"]
    if not isinstance(claimed, int) or Cell(scope.row, "amount") in cells:
        claimed = LIMITS[Type.MONEY][1]
    drawn_on = set[str]()
    for row, when in zip(cascade.rows, cascade.whens, strict=True):
        if row.decision in (ASK, HOLD) or (holds := fold([when.value])[0]) is False:
            continue
        if row.balance and (name := str(row.balance.value)) not in drawn_on:
            drawn_on.add(name)
            parts = zip(fold(encoder.drawn[name].terms), _key(scope, name), strict=True)
            # A key that is looked up counts as known if its record is on file.
            key = tuple(
                part if not isinstance(part, Node) else value if value and not cells else Doubt(())
                for part, value in parts
            )
            yield Draw(name, key, claimed, False)
        if holds is True:
            return


def cite(step: Step) -> tuple[Cause, ...]:
    """Fills in a denial's evidence. Returns what must be asked if it is not known which record must be cited."""
    cascade, scope, model = step.cascade, step.scope, step.scope.ledger.model
    rows = step.rows()
    for index in rows:
        for source, condition in model.citing(cascade, index):
            [is_meant], found = scope.attempt(condition), scope.found(source)
            if is_meant is not False and (found.doubtful or found.causes and not (source.op == "each" and found.rows)):
                return found.causes
            step.evidence.cite(found.rows if is_meant is True else ())
    step.required = step.evidence.ids
    for index in rows:
        step.evidence.gather(scope, scope.used(model.grounds(cascade, index)))
    step.evidence.named.pop((step.scope.ledger.model.deduction.kind, scope.owner(model.deduction).row.id), None)
    return tuple(step.evidence.nameless)
