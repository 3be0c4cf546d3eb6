"""Encodes a case file's records, whose lists are short enough to spell out each search."""

from collections.abc import Callable
from itertools import accumulate

from grammar.facts import SINGLES, Type
from grammar.rules.sorts import Typer
from grammar.rules.syntax import SELECTORS, Expr
from solver.encode.expressions import Encoder, Meaning, Scope, Search, record
from solver.encode.numbers import scaled
from solver.encode.terms import Origin, Term, Variable, and_, eq, implies, ite, lt, not_, or_, sort_of, total
from solver.encode.world import ID, Slot, World


class ListEncoder(Encoder):
    def __init__(self, typer: Typer, world: World, outcome: Callable[[str], Term]) -> None:
        super().__init__(typer, outcome)
        self._world = world
        self.searches: dict[str, Search] = {}

    def field(self, of: Meaning, name: str) -> Meaning:
        assert of.default
        meaning = super().field(of, name)
        for slot, _ in of.options:
            if slot.kind in SINGLES:
                self._trace.fields[slot.kind, name] = None
        if len(of.options) > 1:
            type = self._world.schema[of.default.kind].get(name, ID).type
            self.landmarks |= {meaning.value: type, meaning.has: Type.TRUTH}
        return meaning

    def _single(self, name: str) -> Meaning:
        if name in SINGLES:
            return record(self._world.slots[name][0])
        return self.field(self._single("terms"), name)

    def _search(self, expr: Expr, scope: Scope) -> Meaning:
        outer = [meaning.default for meaning in scope.values() if meaning.default]
        name = "@".join(
            [self._names.get(expr) or f"rule-{expr.span.line}-{expr.span.column}", *(s.name for s in outer)]
        )
        slots, unseen = self._world.slots[expr.over], Slot(self._world, expr.over, -1, name)
        tests = [self._test(expr, slot, scope) for slot in slots]
        passes, per = [test[0] for test in tests], self._fixed_per(expr, [test[1] for test in tests])
        keys = [scaled(test[1].value, per // int(str(test[1].per))) for test in tests]
        sound = and_(*(test[2] for test in tests))
        origin = Origin("closed", expr.over, -1, name)
        closed: Term = Variable(f"{name}@closed", "Bool", origin) if expr.over in self._world.shape.unread else True
        search = Search(name, ())
        if expr.op in SELECTORS:
            self.demands.append(sound)
            best = passes
            if len(expr.args) > 1 and len(slots) > 1:
                floor = self.encode(expr.args[1], {**scope, str(expr.value): record(unseen)}).value
                best = _best(passes, keys, floor, latest=expr.op == "latest")
            chosen, tied = _one(best, Variable(f"{name}@pick", "Int", origin._replace(role="pick")))
            needed = best if expr.op == "each" else chosen
            stranger = () if closed is True else ((unseen, and_(not_(closed), self._test(expr, unseen, scope)[0])),)
            options, cites = (
                tuple((slot, and_(closed, it)) for slot, it in zip(slots, terms, strict=True) if it is not False)
                + stranger
                for terms in (chosen, needed)
            )
            has = or_(and_(closed, or_(*passes)), *(term for _, term in stranger))
            maybe_tied = Variable(f"{name}@tied", "Bool", origin._replace(role="unseen"))
            meaning = Meaning(False, has, options, unseen, cites, ite(closed, tied, maybe_tied))
            search = Search(name, (), tuple(zip(slots, best, strict=True)), tied)
        else:
            value = (
                or_(*passes)
                if expr.op == "some"
                else and_(*map(implies, passes, keys))
                if expr.op == "every"
                else total(ite(passed, key, 0) for passed, key in zip(passes, keys, strict=True))
            )
            unknown = Variable(f"{name}@result", sort_of(value), origin._replace(role="unseen"))
            meaning = Meaning(ite(closed, value, unknown), sound, per=per)
            needed = _one(passes, -1)[0] if expr.op == "some" else passes
        if not outer:
            self.landmarks[meaning.has if expr.op in SELECTORS else meaning.value] = Type.TRUTH
        reached = and_(*(slot.present for slot in outer))
        needs = tuple(
            (slot.place, and_(reached, term)) for slot, term in zip(slots, needed, strict=True) if term is not False
        )
        self.searches[name] = self._trace.searches[name] = search._replace(needs=needs)
        return meaning

    def _test(self, expr: Expr, slot: Slot, scope: Scope) -> tuple[Term, Meaning, Term]:
        """Whether `slot` passes the search's filter, its key, and whether both use only values that are there."""
        scope = {**scope, str(expr.value): record(slot)}
        where = self.need(expr.args[0], scope)
        passes = and_(slot.present, where.value)
        key = self.need(expr.args[1], scope) if len(expr.args) > 1 and passes is not False else Meaning(0)
        return passes, key, and_(implies(slot.present, where.has), implies(passes, key.has))


def _best(passes: list[Term], keys: list[Term], top: Term, latest: bool) -> list[Term]:
    """For each record, whether it passes and no other that passes outranks it. `top` starts as any value."""
    found: Term = False
    for passed, key in zip(passes, keys, strict=True):
        outranks = lt(top, key) if latest else lt(key, top)
        found, top = or_(found, passed), ite(and_(passed, or_(not_(found), outranks)), key, top)
    return [and_(passed, eq(key, top)) for passed, key in zip(passes, keys, strict=True)]


def _one(best: list[Term], pick: Term) -> tuple[list[Term], Term]:
    """Keeps one of `best`, and says whether there was a tie. `pick` is free, so a tie can go any way."""
    if len(best) < 2:
        return best, False
    earlier: list[Term] = [False, *accumulate(best[:-1], or_)]
    tied = or_(*map(and_, earlier, best))
    named = [eq(pick, position) for position in range(len(best))]
    picked = and_(tied, or_(*map(and_, best, named)))
    return [and_(it, ite(picked, this, not_(seen))) for it, this, seen in zip(best, named, earlier, strict=True)], tied
