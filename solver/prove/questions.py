"""For a case that is not settled: the fewest questions that would settle it, and the outcomes still possible."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from grammar.display import listed, spelled
from grammar.facts import Case, Open, Source, Type, Unread, Value
from grammar.ranges import LIMITS
from grammar.rules.syntax import ASK, DENIALS, Expr
from solver.encode.terms import Term, Variable, and_, differ, eq, not_, replaced, sub, variables
from solver.explain.sentences import say, text_of
from solver.prove.judge import Judge
from solver.prove.premises import Fact, fact_of

MOST_WEIGHED = 40
"""With more unknowns than this, each open fact that the outcome mentions is asked, needed or not."""


@dataclass(frozen=True, slots=True)
class Question:
    id: str
    """What `ctt answer` calls it."""
    record: str
    source: Source
    ask: str
    type: Type = Type.TEXT
    choices: tuple[Value | None, ...] = ()
    optional: bool = False
    """The answer may be `none`."""
    closed: tuple[str, ...] = ()
    """If not empty, no other answer is possible."""
    alternatives: tuple["Question", ...] = ()
    """Where any of several facts may be the wrong one, a question on each."""


@dataclass(frozen=True, slots=True)
class Possible:
    decision: str
    clause: str
    hold_reason: str
    least: int | None = None
    most: int | None = None
    """The bounds of the amount. For a denial, None means that none was found."""


def question_on(judge: Judge, fact: Fact, ask: str = "") -> Question:
    record, value = fact.record(judge.case), fact.value(judge.case)
    column = judge.model.logic.schema[fact.kind][fact.field]
    choices = value.choices if isinstance(value, Open) else ()
    if not ask:
        wanted = f"is it true that {column.words}?" if column.type == Type.TRUTH else f"what is the {column.words}?"
        wanted = wanted.replace("is the cases", "is the number of cases")
        among = f" It may be {spelled(value, column.type)}." if choices and column.type != Type.TRUTH else ""
        why = f" {value.why[:1].upper()}{value.why[1:]}." if isinstance(value, Open) else ""
        ask = f"In {record.id if record.id != fact.kind else f'the {record.noun}'}, {wanted}{why}{among}"
    source = record.source_of(fact.field)
    rules = judge.model.rules
    closed = rules.inputs[fact.field].choices if fact.kind == "terms" else tuple(rules.types) * (fact.field == "type")
    return Question(f"{record.id}.{fact.field}", record.id, source, ask, column.type, choices, column.optional, closed)


def gap_question(gap: Unread) -> Question:
    ask = f"{gap.why[:1].upper()}{gap.why[1:]}. Can that be set aside, as hiding no record and changing none?"
    return Question(gap.id, gap.id, gap.source, ask, Type.TRUTH)


def ask(judge: Judge, terms: Sequence[Term], varies: bool = False) -> list[Question]:
    """Questions on the unknowns that `terms` depend on. With those answered, `terms` can have only one value.

    An unknown matters if two readings that differ only in it can differ in `terms`. No smaller set would do.
    If it is known that `terms` vary, a lone unknown matters.
    """
    case = judge.case
    unknowns: dict[Fact | tuple[str, str], list[Variable]] = {}
    terms = judge.fold(terms)
    for variable in variables(terms):
        role, kind, _, search = variable.origin
        fact = fact_of(variable)
        if fact and fact.position < len(case.of_kind(kind)) and isinstance(fact.value(case), Open):
            unknowns.setdefault(fact, []).append(variable)
        elif role == "pick" and search not in case.picks:
            unknowns.setdefault((role, search), []).append(variable)
        elif role in ("closed", "unseen") and kind in judge.model.shape.unread:
            unknowns.setdefault(("unread", kind), []).append(variable)
    kept: list[Fact | tuple[str, str]] = []
    for unknown, members in unknowns.items():
        if (varies and len(unknowns) == 1) or (len(unknowns) > MOST_WEIGHED and isinstance(unknown, Fact)):
            kept.append(unknown)
            continue
        twins = {variable.name: variable.twin("b") for variable in members}
        allowed = [premise.term for variable in members if (premise := judge.premises(variable))]
        allowed_too, *other = replaced([and_(*allowed), *terms], twins)
        if judge.prover.check(allowed_too, differ(terms, other)).status != "unsat":
            kept.append(unknown)
    # A tie that would arise only from one particular answer can wait for that answer.
    searches = judge.model.encoder.searches
    kept = [u for u in kept if u[0] != "pick" or judge.prover.proves(searches[str(u[1])].tied)] or kept
    return list({question.id: question for unknown in kept for question in _questions(judge, unknown)}.values())


def _questions(judge: Judge, unknown: Fact | tuple[str, str]) -> Iterator[Question]:
    if isinstance(unknown, Fact):
        yield question_on(judge, unknown)
    elif unknown[0] == "unread":
        yield from (gap_question(gap) for gap in judge.case.unread if unknown[1] in gap.lists)
    else:
        search = judge.model.encoder.searches[unknown[1]]
        rivals = [slot.place for slot, best in search.rivals if not judge.prover.proves(not_(and_(best, search.tied)))]
        records = [judge.case.of_kind(kind)[position] for kind, position in rivals]
        ids = tuple(record.id for record in records)
        for first in records[:1]:
            ask = f"{listed(ids)} could each be the {first.noun} that counts. Which is it?"
            source = first.source._replace(text="\n".join(record.source.text for record in records))
            yield Question(f"tie.{search.name}", first.id, source, ask, Type.TEXT, ids, closed=ids)


def asked_by(judge: Judge, index: int) -> tuple[list[Question], list[Fact]]:
    """The question that the row `index` asks, and the facts that it calls into doubt."""
    model, row = judge.model, judge.model.rules.rows[index]
    used = {fact_of(variable) for variable in variables([model.step(index).when.value])}
    facts = [fact for expr in row.about for fact in _facts(judge, expr)]
    facts = [fact for fact in facts if fact in used] or facts
    text = text_of(say(judge, row.saying) or say(judge, row.saying[:1], unknown="?"))
    if not facts:
        return [Question("deduction", "deduction", judge.case.deduction.source, text)], []
    each = tuple(question_on(judge, fact, _on_one_of_several(judge, fact)) for fact in facts) * (len(facts) > 1)
    also = f" Correct {listed([question.id for question in each], 'or')}." if each else ""
    return [replace(question_on(judge, facts[0], text + also), alternatives=each)], facts


def _on_one_of_several(judge: Judge, fact: Fact) -> str:
    column = judge.model.logic.schema[fact.kind][fact.field]
    return f"{column.words.capitalize()}, now {spelled(fact.value(judge.case), column.type)}"


def _facts(judge: Judge, expr: Expr) -> Iterator[Fact]:
    if expr.op == "name":
        yield Fact("terms", 0, str(expr.value))
        return
    for slot, chosen in judge.model.meaning(expr.args[0]).options:
        if slot.place[1] >= 0 and expr.value != "id" and not judge.prover.proves(not_(chosen)):
            yield Fact(*slot.place, str(expr.value))


def possible(judge: Judge) -> list[Possible]:
    model, prover = judge.model, judge.prover
    verdicts = prover.possible(model.verdict, sorted({model.logic.verdicts[index] for index in model.steps}))
    ceiling = LIMITS[Type.MONEY][1]

    def bounds(verdict: int) -> tuple[int | None, int | None]:
        amounts = (step.amount.value for row, step in model.steps.items() if model.logic.verdicts[row] == verdict)
        amount, *others = set(judge.fold([*amounts]))
        if isinstance(amount, int) and amount >= 0 and not others:
            return amount, amount
        this = eq(model.verdict, verdict)
        most = prover.least(sub(0, model.amount), -ceiling, this)
        return prover.least(model.amount, 0, this), None if most is None or most == -ceiling else -most

    rows = {verdict: model.rules.rows[verdict] for verdict in verdicts}
    return [
        Possible(row.decision, row.clause, row.reason, *(bounds(verdict) if row.decision in DENIALS else ()))
        for verdict, row in rows.items()
        if row.decision != ASK
    ]


def doubting(case: Case, facts: Sequence[Fact]) -> Case:
    for fact in facts:
        case = case.with_fact(*fact, Open("it is in doubt"))
    return case
