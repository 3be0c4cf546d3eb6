"""Says why a letter on one deduction must not name a record."""

from collections.abc import Iterator

from grammar.records.rows import Row
from solver.explain.sentences import text_of
from solver.records.scope import Scope
from solver.records.sentences import say


def rows_named(scope: Scope, name: tuple[str, str]) -> list[Row]:
    """`name` is a table and an id."""
    return [row for row in scope.ledger.by_id(name[0]).under((name[1],)) if row.id]


def barred(scope: Scope, name: tuple[str, str]) -> Iterator[str]:
    """Another customer's record always is. A ban that rests on an open fact counts too."""
    model, ours = scope.ledger.model, scope.row["customer"]
    for row in rows_named(scope, name):
        whose = row[field] if (field := row.table.first("customer")) else None
        if isinstance(whose, str) and isinstance(ours, str) and whose != ours:
            yield f"{row.title[0].upper()}{row.title[1:]} is another customer's."
        for ban in (ban for ban in model.rules.bans if model.typer.lists[ban.over] == name[0]):
            bound, names = model.banned(ban)
            inner = Scope(scope.ledger, bound, row, scope)
            if inner.attempt(model.bundle(ban, lambda: [model.holds(ban.where, names)]))[0] is not False:  # noqa: B023 - it runs at once.
                yield text_of(say(inner, ban.saying, names)) or f"{row.id} does not hold for this deduction."
