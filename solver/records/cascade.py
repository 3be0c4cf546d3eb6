"""A cascade of rows as terms: which row applies to a deduction or to one of its lines, and what follows from it."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from grammar.rules.syntax import ALLOW, ASK, BY_LINE, DENIALS, DENY_FULL, DENY_PARTIAL, HOLD, NONE, VALID, Row
from solver.encode.expressions import Meaning
from solver.encode.terms import Term, and_, eq, first_of, ite, le, lt, or_, sub
from solver.records.encode import RecordEncoder, Source

WITHOUT_AN_AMOUNT = "The rule file's amount is not between zero and the amount claimed."


class Result(NamedTuple):
    """As terms, or as their values. A value that the records do not settle is `UNKNOWN`."""

    row: Any
    decision: Any
    clause: Any
    requested: Any
    stop: Any
    """The hold's reason, `ASK`, or '' if it goes on to an amount."""
    asks: Any
    balance: Any
    """The one that it draws on, or ''."""

    @property
    def outcome(self) -> tuple[Any, ...]:
        return self.decision, self.clause, self.requested, self.stop


def decision_on(requested: Term, claimed: Term) -> Term:
    """The same for a line and for a whole deduction."""
    return ite(eq(requested, 0), VALID, ite(eq(requested, claimed), DENY_FULL, DENY_PARTIAL))


class Cascade:
    def __init__(self, encoder: RecordEncoder, rows: Sequence[Row], subject: Source) -> None:
        self.rows, self.subject, self.claimed = rows, subject, subject.read("amount")[0]
        self.whens = [encoder.need(row.when, {}) for row in rows]
        self.amounts = [encoder.need(row.amount, {}) if row.amount else Meaning(0) for row in rows]
        self.citing = [[encoder.record(expr, {}) for expr in row.citing + row.support] for row in rows]
        self.requests = [self._requested(row, amount.value) for row, amount in zip(rows, self.amounts, strict=True)]
        self.denials = [at for at, row in enumerate(rows) if row.decision in (*DENIALS, ALLOW)]
        self.row = first_of([(when.value, at) for at, when in enumerate(self.whens[:-1])], len(rows) - 1)
        self.fires = [eq(self.row, at) for at in range(len(rows))]
        requested = self._by_row(self.requests.__getitem__, 0)
        sound = and_(le(0, requested), le(requested, self.claimed))
        denying = self._any(lambda row: row.decision in (*DENIALS, ALLOW))
        others = self._by_row(lambda at: rows[at].decision if at not in self.denials else VALID, VALID)
        asks = or_(self._any(lambda row: row.decision == ASK), ite(sound, False, True))
        self.result = Result(
            self.row,
            ite(asks, ASK, ite(denying, decision_on(requested, self.claimed), others)),
            ite(eq(requested, 0), NONE, self._by_row(lambda at: rows[at].clause, NONE)),
            requested,
            ite(asks, ASK, self._by_row(lambda at: rows[at].reason if rows[at].decision == HOLD else "", "")),
            asks,
            self._by_row(lambda at: str(balance.value) if (balance := rows[at].balance) else "", ""),
        )
        self.by_line = self._any(lambda row: row.decision == BY_LINE)

    def _requested(self, row: Row, amount: Term) -> Term:
        if row.decision == ALLOW:
            return ite(le(self.claimed, amount), 0, ite(lt(amount, 0), self.claimed, sub(self.claimed, amount)))
        return self.claimed if row.decision == DENY_FULL else amount

    def _by_row(self, value: Callable[[int], Term], usual: Term) -> Term:
        return first_of([(fires, value(at)) for at, fires in enumerate(self.fires) if value(at) != usual], usual)

    def _any(self, test: Callable[[Row], bool]) -> Term:
        return or_(*(fires for fires, row in zip(self.fires, self.rows, strict=True) if test(row)))

    def breach(self, index: int, requested: Term) -> Term:
        """The row's own condition holds, and it requests that amount."""
        return and_(self.whens[index].value, eq(self.requests[index], requested))
