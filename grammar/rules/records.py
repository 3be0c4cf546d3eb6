"""Checks the records that a rule file declares."""

from grammar.diagnostic import CttError, Span, suggest
from grammar.facts import FIELD_TYPES
from grammar.rules.syntax import ALLOW, BY_LINE, DEDUCTIONS, EARLIER, LATER, TURN, Rules, Table

KINDS = (*FIELD_TYPES, "id", "customer")
_OF_A_DEDUCTION = {"case": "id", "customer": "customer", "amount": "money", "taken": "date"}


def check_records(rules: Rules) -> None:
    for table in rules.tables.values():
        _table(table, rules)
    if DEDUCTIONS not in rules.tables:
        span = next(iter(rules.tables.values())).span
        raise CttError("no record is called `deductions`", span, 'add `record deductions "deduction"` and its fields')
    _needs(rules.tables[DEDUCTIONS], _OF_A_DEDUCTION)
    for item in rules.inputs.values():
        raise CttError("`input` is for case files", item.span, "declare it as a field of a record, such as `terms`")
    if rules.panels:
        raise CttError("`panel` is for case files", rules.panels[0].shows[0].span, "remove it")
    _lines(rules)


def refuse_what_needs_records(rules: Rules) -> None:
    """A case file holds one deduction with one claim, and so has no lines or balances."""
    spans = [balance.span for balance in rules.balances.values()]
    spans += [each.span for each in (rules.lines, rules.repaid, *rules.scheduled) if each]
    spans += [row.span for row in rules.rows if row.decision in (ALLOW, BY_LINE)]
    if spans:
        raise CttError("this needs records of the rule file's own", spans[0], "declare them with `record`")


def _table(table: Table, rules: Rules) -> None:
    if table.name in (*KINDS, EARLIER, LATER, "outcome"):
        raise CttError(f"`{table.name}` already has a meaning", table.span, "choose another name")
    for field in table.fields.values():
        if field.kind not in (*KINDS, "one of", *rules.tables):
            hint = suggest(field.kind, [*KINDS, *rules.tables])
            raise CttError(f"`{field.kind}` is neither a kind of value nor a record", field.span, hint)
        if field.kind in rules.tables and not rules.tables[field.kind].id:
            raise CttError(f"`{field.kind}` has no id to refer to", field.span, "give it a field such as `id: id`")
        if field.kind == "id" and (field.optional or field.name != table.id):
            raise CttError("a record has one id, which is never empty", field.span, "make this field `text`")
        if field.name in ("counts", TURN) or field.name == "id" and field.kind != "id":
            raise CttError(f"`{field.name}` already has a meaning", field.span, "choose another name")
    holder = table.fields.get(table.part_of)
    if table.part_of and not (holder and holder.kind in rules.tables and not holder.optional):
        references = [name for name, field in table.fields.items() if field.kind in rules.tables]
        message = f"`{table.part_of}` is no field that always names another record"
        raise CttError(message, table.span, suggest(table.part_of, references))


def _needs(table: Table, fields: dict[str, str], span: Span | None = None) -> None:
    for name, kind in fields.items():
        field = table.fields.get(name)
        if not field or field.kind != kind or field.optional:
            where = field.span if field else span or table.span
            raise CttError(f"`{table.name}` needs the field `{name}: {kind}`", where, "declare it so, with no `?`")


def _lines(rules: Rules) -> None:
    lines, by_line = rules.lines, [row for row in rules.all_rows if row.decision == BY_LINE]
    if not lines:
        if by_line:
            raise CttError("no rows decide a line", by_line[0].span, "add `for each claim in TABLE by claim.line`")
        return
    if lines.over not in rules.tables:
        raise CttError(f"unknown list `{lines.over}`", lines.span, suggest(lines.over, rules.tables))
    table = rules.tables[lines.over]
    if not table.part_of or table.fields[table.part_of].kind != DEDUCTIONS:
        hint = "give it a field `case: deductions`, and add `part of its case` after its noun"
        raise CttError(f"`{table.name}` is not part of a deduction", table.span, hint)
    _needs(table, {"amount": "money"})
    number = lines.number
    if number.op != "field" or number.args[0].value != lines.variable or number.value not in table.fields:
        raise CttError("lines are numbered by a field of their own", number.span, f"write {lines.variable}.line")
    _needs(table, {str(number.value): "count"})
    if not by_line:
        raise CttError(
            "no deduction reaches these rows", lines.span, "end `decide in order` with `otherwise line by line`"
        )
    for row in by_line:
        if row in lines.rows:
            raise CttError("a line has no lines of its own", row.span, "allow it, deny it, hold it or ask")
