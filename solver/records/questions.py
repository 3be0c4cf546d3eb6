"""Words the questions that would settle a deduction from declared tables."""

from collections.abc import Iterable

from grammar.display import listed, money
from grammar.facts import Open, Type
from grammar.records.rows import COUNTS, OTHER, Cell, NoColumn, Row, in_words, shown
from grammar.rules.syntax import ASK, TURN
from solver.explain.sentences import text_of
from solver.prove.questions import Question
from solver.records.cascade import WITHOUT_AN_AMOUNT
from solver.records.ruling import Ruling, doubted
from solver.records.scope import Cause
from solver.records.sentences import say

MOST_ASKED = 20


def questions_of(ruling: Ruling) -> list[Question]:
    deduction = ruling.deduction
    if step := ruling.asking:
        row = step.cascade.rows[step.rows()[0]]
        text = text_of(say(step.scope, row.saying, unknown="?")) if row.decision == ASK else WITHOUT_AN_AMOUNT
        return [_on_any_of([*doubted(step)], text, deduction)]
    if ruling.unbalanced is not None:
        lines = ruling.head.scope.ledger.lines_of(deduction)
        deducted = money(deduction["amount"])
        text = f"The lines come to {money(ruling.unbalanced)}, and {deducted} was deducted. Which figure is wrong?"
        text = text if lines else f"No line says what the {deducted} was deducted for. Add its lines."
        return [_on_any_of([Cell(row, "amount") for row in (deduction, *lines)], text, deduction)]
    if ruling.causes:
        return questions_on(ruling.causes)
    step = next((step for step in ruling.lines if not step.is_settled), ruling.head)
    why = (
        f"Z3 ran out of work on the rows from line {step.cascade.rows[0].span.line} of the rule file. "
        "Fill in the open cells, or rewrite any product or quotient of two of them."
    )
    return [referral(deduction, why)]


def referral(deduction: Row, why: str) -> Question:
    return Question("deduction", "deduction", deduction.source, f"{why} A person must decide it.")


def questions_on(causes: Iterable[Cause]) -> list[Question]:
    found: dict[str, Question] = {}
    for cause in causes:
        question = question_on(cause) if isinstance(cause, Cell) else _waiting(cause)
        found[question.id] = question
        if len(found) == MOST_ASKED:
            break
    return [*found.values()]


def _waiting(earlier: Row) -> Question:
    name = earlier.id or f"on row {earlier.line}"
    ask = f"The earlier deduction {name} is not settled, and may draw on the same balance. Settle that one first."
    return Question(f"earlier-{earlier.name}".replace(".", "-"), earlier.name, earlier.source, ask)


def _on_any_of(cells: list[Cell], text: str, deduction: Row) -> Question:
    if not cells:
        return referral(deduction, text)
    if len(cells) == 1:
        return question_on(cells[0], text)
    each = tuple(question_on(cell) for cell in cells[:MOST_ASKED])
    first = question_on(cells[0], f"{text} Correct {listed([question.id for question in each], 'or')}.")
    return Question(first.id, first.record, first.source, first.ask, first.type, alternatives=each)


def question_on(cell: Cell, ask: str = "") -> Question:
    row = cell.row
    if cell.field == TURN:
        return question_on(Cell(row, "taken" if isinstance(row["taken"], Open) else row.table.id))
    if cell.field == COUNTS or not row.line:
        return Question(Cell(row, COUNTS).id, row.name, row.source, _whether_it_counts(row), Type.TRUTH)
    field, value = row.table.fields[cell.field], cell.value
    choices = shown(value, field.type).choices if isinstance(value, Open) else ()
    if isinstance(value, NoColumn):
        ask = f"{value.why}. Add it, or say what the {field.words} is in every row."
    elif not ask:
        wanted = f"is it true that {field.words}?" if field.type is Type.TRUTH else f"what is the {field.words}?"
        ask = f"In {row.title}, {wanted} "
        if isinstance(value, Open):
            ask += f"{value.why[:1].upper()}{value.why[1:]}."
            ask += f" It may be {in_words(value, field.type)}." * (1 < len(choices) < 6)
            ask += f" Answer {OTHER} if it is for none of these deductions." * (OTHER in choices)
        else:
            is_a_reference = field.kind not in (field.type, "id", "customer", "one of")
            ask += f"It is now {in_words(value, field.type)}{f', which is not in {field.kind}' * is_a_reference}."
    return Question(cell.id, row.name, cell.source, ask, field.type, choices, field.optional, field.choices)


def _whether_it_counts(row: Row) -> str:
    why = row.doubt.why if row.doubt else "another row could be the one that the rules look for"
    why = f"{why[:1].upper()}{why[1:]}."
    if not row.line:
        return f"{why} Supply its rows, or answer no if it has none that count."
    return f"Does {row.title} count? {why} Answer no for each row that does not."
