"""Parses a rule file into its syntax tree."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from decimal import Decimal
from functools import cache
from typing import Any, TypeVar

from lark import Lark, Token, Transformer, UnexpectedCharacters, UnexpectedToken, v_args

from grammar import parsers
from grammar.diagnostic import NOWHERE, CttError, Span, suggest
from grammar.facts import CASE_FILE_TYPES, DAY, Type
from grammar.rules.syntax import (
    ALLOW,
    ASK,
    BY_LINE,
    NONE,
    Balance,
    Ban,
    Expr,
    Field,
    Heading,
    Input,
    Lines,
    Named,
    Panel,
    Row,
    Rules,
    Sentence,
    Table,
    Term,
    Theorem,
)

MAX_CHARACTERS = 200_000
PLACEHOLDER = re.compile(r"\{([^{}]*)\}|[{}]")
Declared = TypeVar("Declared")
Item = tuple[str, Any]
_FORMS = {
    "balance": "`balance NAME per customer, KEY, ... = AMOUNT`",
    "record": '`record NAME "noun"`, and then its fields as `name: KIND, ...`',
    "allow": "`allow from BALANCE under CLAUSE` or `allow up to AMOUNT under CLAUSE`",
    "waive": '`waive "theorem" because "reason"`',
    "part": "`part of its FIELD`, straight after the record's noun",
}
_PHRASES = {
    "_RECORD": 'record name "noun"', "COLUMN": "name:", "PART_OF": "part of its", "_REPAID_IS": "repaid is",
    "BALANCE": "balance name per customer", "_SCHEDULE_OF": "schedule of", "_FOR_EACH": "for each",
    "ALLOW_FROM": "allow from", "ALLOW_UP_TO": "allow up to", "BY_LINE": "line by line", "_OUTCOME": "outcome",
    "ALONE": "on the terms alone", "_NEVER_SAY": "never say", "_WAIVE": "waive", "_BECAUSE": "because",
}  # fmt: skip


def parse_rules(source: str) -> Rules:
    if len(source) > MAX_CHARACTERS:
        raise CttError(f"a rule file may hold at most {MAX_CHARACTERS:,} characters")
    rules: Rules = _parse(source, "start")
    return rules


@cache
def parser() -> Lark:
    return parsers.build("rules/rules.lark", start=["start", "expression"], transformer=_Builder())


def _parse(source: str, start: str) -> Any:
    try:
        return parser().parse(source, start)
    except UnexpectedCharacters as error:
        hint = "close the quotation" if error.char == '"' else "remove it, or start a comment with #"
        raise CttError(f"unexpected `{error.char}`", Span(error.line, error.column, 1), hint) from None
    except UnexpectedToken as error:
        token = error.token
        expected = sorted({_describe(name) for name in error.expected})
        if token.type == "$END":
            span = Span(token.end_line or 1, token.end_column or 1, 1)
            raise CttError("the text ends too soon", span, f"expected {', '.join(expected[:10])}") from None
        hint = suggest(token, [word.strip("`") for word in expected])
        if token in _FORMS:
            hint = f"write {_FORMS[token]}"
        elif token.type == "NAME" and source[: token.start_pos or 0][-1:].isupper():
            hint = "write a word all in capitals, or put it in quotation marks"
        elif not hint.startswith("did"):
            hint = f"expected {', '.join(expected[:10])}{', ...' * (len(expected) > 10)}"
        raise CttError(f"unexpected `{token.splitlines()[0]}`", _span(token), hint) from None


def _describe(terminal: str) -> str:
    if terminal.startswith(("$", "<")):
        return "the end"
    pattern = parser().get_terminal(terminal).pattern
    if terminal in _PHRASES:
        return f"`{_PHRASES[terminal]}`"
    return f"`{pattern.value}`" if pattern.type == "str" else f"a {terminal.lower()}"


def _span(token: Token) -> Span:
    return Span(token.line or 0, token.column or 0, len(token))


def _last_word(token: Token) -> Token:
    """The name in `, name:`, with its own place."""
    name = token.rstrip(": \t\r\n").replace(",", " ").split()[-1]
    before = token[: token.rindex(name)]
    column = len(before) - before.rfind("\n") if "\n" in before else (token.column or 1) + len(before)
    return Token("NAME", name, line=(token.line or 1) + before.count("\n"), column=column)


def _words(token: Token) -> str:
    return " ".join(token[1:-1].split())


def _parts(token: Token) -> Iterator[str | Expr]:
    done = 1
    for found in PLACEHOLDER.finditer(token):
        before = token[: found.start() + 1]
        line = (token.line or 1) + before.count("\n")
        column = len(before) - before.rfind("\n") if "\n" in before else (token.column or 1) + len(before)
        if not re.sub("#.*", "", found[1] or "").strip():
            raise CttError("a brace with no value in it", Span(line, column - 1, 1), "write a value as {invoice.dated}")
        yield re.sub(r"\s+", " ", token[done : found.start()])
        # The padding makes the placeholder's positions those of the whole file.
        yield _parse("\n" * (line - 1) + " " * (column - 1) + found[1], "expression")
        done = found.end()
    yield re.sub(r"\s+", " ", token[done:-1])


def _declare(table: dict[str, Declared], name: str, value: Declared, span: Span) -> None:
    if name in table:
        raise CttError(f"`{name}` is declared twice", span, "rename or remove one of them")
    table[name] = value


def _assemble(rules: Rules, items: tuple[Item, ...]) -> Rules:
    heading = ""
    once: dict[str, None] = {}
    for kind, item in items:
        match kind:
            case "heading":
                _declare(rules.headings, heading := item.id, item, item.span)
            case "type":
                _declare(rules.types, str(item[0]), item[1], _span(item[0]))
            case "inputs" | "readings" | "theorems" | "tables" | "outcomes" | "waivers":
                _declare(getattr(rules, kind), item.name, item, item.span)
            case "lets" | "balances":
                _declare(getattr(rules, kind), item.name, replace(item, heading=heading), item.span)
            case "lines":
                _declare(once, "for each", None, item.span)
                rules.lines = replace(item, rows=[replace(row, heading=heading) for row in item.rows])
            case "given" | "desk" | "scheduled" | "unsayable":
                getattr(rules, kind).extend(item)
            case "term":
                rules.terms.append(Term(item[0], item[1], heading if heading in rules.clauses else ""))
            case "decide in order":
                _declare(once, kind, None, item[0].span)
                rules.rows = [replace(row, heading=heading) for row in item]
            case "letter":
                _declare(once, kind, None, item[1][0].span)
                rules.budget, rules.letter = item
            case "deadline" | "repaid":
                _declare(once, kind, None, item.span)
                setattr(rules, kind, item)
            case _:
                getattr(rules, kind).append(item)
    return rules


@v_args(inline=True)
class _Builder(Transformer[Token, Any]):
    """One method for each rule of `rules.lark`."""

    def start(self, rules: Rules, *items: Item) -> Rules:
        return _assemble(rules, items)

    def policy(self, name: Token, title: Token, wording: str) -> Rules:
        return Rules(str(name), _words(title), wording)

    def wording(self, *lines: Token) -> str:
        return " ".join(line[1:].strip() for line in lines)

    def strings(self, *strings: Token) -> tuple[str, ...]:
        return tuple(map(_words, strings))

    def expressions(self, *items: Any) -> tuple[Any, ...]:
        return items

    symbols = sentences = keys = expressions

    def type(self, name: Token, spellings: tuple[str, ...]) -> Item:
        return "type", (name, spellings)

    def plain_input(self, name: Token) -> tuple[Type, tuple[str, ...]]:
        if name not in CASE_FILE_TYPES:
            raise CttError(f"unknown kind of value `{name}`", _span(name), suggest(name, CASE_FILE_TYPES))
        return Type(name), ()

    def choice_input(self, symbols: tuple[Token, ...]) -> tuple[Type, tuple[str, ...]]:
        return Type.TEXT, tuple(map(str, symbols))

    def input(self, name: Token, kind: tuple[Type, tuple[str, ...]], label: Token, unit: Token | None) -> Item:
        name = _last_word(name)
        return "inputs", Input(str(name), kind[0], _words(label), _words(unit) if unit else "", kind[1], _span(name))

    def record(self, name: Token, noun: Token, part_of: Token | None, *columns: Field) -> Item:
        fields: dict[str, Field] = {}
        for column in columns:
            _declare(fields, column.name, column, column.span)
        return "tables", Table(str(name), _words(noun), fields, part_of.split()[-1] if part_of else "", _span(name))

    def column(self, name: Token, *rest: Any) -> Field:
        *kinds, optional, words = rest
        name, choices = _last_word(name), tuple(str(kind) for kind in kinds if kind.type == "SYMBOL")
        said = _words(words) if words else name.replace("_", " ")
        return Field(str(name), "one of" if choices else str(kinds[0]), bool(optional), said, choices, _span(name))

    def balance(self, head: Token, keys: tuple[Expr, ...] | None, _: Token, earned: Expr) -> Item:
        return "balances", Balance(head.split()[1], keys or (), earned, _span(head))

    def lines(self, variable: Token, over: Token, number: Expr, *rows: Row) -> Item:
        return "lines", Lines(str(variable), str(over), number, [*rows], _span(over))

    def repaid(self, value: Expr) -> Item:
        return "repaid", value

    def schedule(self, tables: tuple[Expr, ...]) -> Item:
        return "scheduled", tables

    def outcome(self, name: Token, meaning: Token) -> Item:
        return "outcomes", Named(str(name), _span(name), heading=_words(meaning))

    def unsayable(self, phrases: tuple[str, ...]) -> Item:
        return "unsayable", phrases

    def waiver(self, theorem: Token, reason: Token) -> Item:
        return "waivers", Named(_words(theorem), _span(theorem), heading=_words(reason))

    def desk(self, names: tuple[str, ...]) -> Item:
        return "desk", names

    def given(self, values: tuple[Expr, ...]) -> Item:
        return "given", values

    def clause(self, name: Token, title: Token, wording: str) -> Item:
        return "heading", Heading(str(name), _words(title), wording, True, _span(name))

    def procedure(self, name: Token, title: Token, wording: str) -> Item:
        return "heading", Heading(str(name), _words(title), wording, False, _span(name))

    def let(self, name: Token, value: Expr) -> Item:
        return "lets", Named(str(name), _span(name), value)

    def reading(self, name: Token, value: Expr, only_if: Expr | None) -> Item:
        return "readings", Named(str(name), _span(name), value, only_if)

    def never(self, variable: Token, over: Token, where: Expr, saying: tuple[Sentence, ...]) -> Item:
        return "bans", Ban(str(variable), str(over), where, saying, _span(over))

    def flag(self, code: Token, only_if: Expr, saying: tuple[Sentence, ...]) -> Item:
        return "flags", Named(str(code), _span(code), None, only_if, saying)

    def route(self, name: Token, only_if: Expr | None) -> Item:
        return "routes", Named(str(name), _span(name), None, only_if)

    def deadline(self, value: Expr) -> Item:
        return "deadline", value

    def panel(self, label: Token, shows: tuple[Expr, ...], only_if: Expr | None) -> Item:
        return "panels", Panel(_words(label), shows, only_if)

    def letter(self, budget: Token, sentences: tuple[Sentence, ...]) -> Item:
        return "letter", (int(budget), sentences)

    def term(self, value: Expr, names: tuple[str, ...]) -> Item:
        return "term", (value, names)

    def always(self, name: Token, claim: Expr) -> Item:
        return "theorems", Theorem(_words(name), "always", (claim,), _span(name))

    def ignoring(self, name: Token, facts: tuple[Expr, ...]) -> Item:
        return "theorems", Theorem(_words(name), "ignoring", facts, _span(name))

    def raising(self, name: Token, fact: Expr, value: Expr, only_if: Expr | None) -> Item:
        return "theorems", Theorem(_words(name), "raising", (fact, value), _span(name), only_if)

    def cascade(self, *rows: Row) -> Item:
        return "decide in order", rows

    def row(self, when: Expr, action: Row, failing: tuple[Sentence, ...] | None) -> Row:
        return replace(action, when=when, failing=failing or ())

    def last_row(self, action: Row) -> Row:
        return action

    def decision(self, name: Token, clause: Token | None, reason: Token | None, amount: Expr | None, *rest: Any) -> Row:
        citing, support, alone, saying = (part or () for part in rest)
        span, under, why = _span(name), str(clause or NONE), str(reason or NONE)
        return Row(_always(span), str(name), span, under, why, amount, citing, support, (), saying, alone=bool(alone))

    def allowance(self, verb: Token, limit: Expr, clause: Token, *rest: Any) -> Row:
        row: Row = self.decision(verb, clause, None, limit, *rest)
        return replace(row, decision=ALLOW, balance=limit if verb.type == "ALLOW_FROM" else None)

    def by_line(self, words: Token) -> Row:
        return Row(_always(_span(words)), BY_LINE, _span(words))

    def ask(self, question: Token, about: tuple[Expr, ...] | None) -> Row:
        span = _span(question)
        return Row(_always(span), ASK, span, about=about or (), saying=(Sentence(tuple(_parts(question)), span),))

    def sentence(self, optional: Token | None, text: Token, only_if: Expr | None) -> Sentence:
        return Sentence(tuple(_parts(text)), _span(text), bool(optional), only_if)

    def choice(self, word: Token, *args: Expr) -> Expr:
        return Expr("if", args, _span(word))

    def single(self, word: Token, variable: Token, over: Token, where: Expr | None, *rest: Expr) -> Expr:
        return Expr(str(word), (where or _always(NOWHERE), *rest), _span(over), str(variable), str(over))

    some = every = single

    def ranked(self, word: Token, variable: Token, over: Token, key: Expr, where: Expr | None) -> Expr:
        ranked: Expr = self.single(word, variable, over, where, key)
        return ranked

    def binary(self, left: Expr, op: Token, right: Expr) -> Expr:
        return Expr(str(op), (left, right), _span(op))

    def unary(self, op: Token, operand: Expr) -> Expr:
        return Expr(str(op), (operand,), _span(op))

    def test(self, operand: Expr, op: Token) -> Expr:
        return Expr(op.type.lower(), (operand,), _span(op))

    def percent(self, share: Token, whole: Expr) -> Expr:
        return Expr("%", (whole,), _span(share), int(Decimal(share[:-1]) * 10**4))

    def field(self, record: Expr, name: Token) -> Expr:
        return Expr("field", (record,), _span(name), name[1:])

    def name(self, name: Token) -> Expr:
        return Expr("name", (), _span(name), str(name))

    def symbol(self, name: Token) -> Expr:
        return Expr("symbol", (), _span(name), str(name))

    def period(self, number: Token, unit: Token) -> Expr:
        return Expr(str(unit), (), _span(number), int(number))

    def call(self, name: Token, args: tuple[Expr, ...]) -> Expr:
        return Expr("call", args, _span(name), str(name))

    def literal(self, token: Token) -> Expr:
        match token.type:
            case "NUMBER":
                return Expr("count", (), _span(token), int(token))
            case "MONEY":
                return Expr("money", (), _span(token), int(re.sub(r"\D", "", token)))
            case "DECIMAL" | "PERCENT":
                number = Decimal(token.removesuffix("%")) * (10**4 if token.type == "PERCENT" else 10**6)
                kind = "percent" if token.type == "PERCENT" else "quantity" if token[-2] == "." else "rate"
                return Expr(kind, (), _span(token), int(number))
            case "MINUTES":
                return Expr("minutes", (), _span(token), int(token.split()[0]) * (60 if "hour" in token else 1))
            case "CLOCK":
                hours, minutes = map(int, token.split(":"))
                if minutes > 59 or hours * 60 + minutes >= DAY:
                    raise CttError(f"`{token}` is not a time of day", _span(token), "write 00:00 to 23:59")
                return Expr("clock", (), _span(token), hours * 60 + minutes)
            case "STRING":
                return Expr("symbol", (), _span(token), _words(token))
            case "DATE":
                try:
                    return Expr("date", (), _span(token), date.fromisoformat(token))
                except ValueError:
                    raise CttError(f"`{token}` is not a date", _span(token), "write year-month-day") from None
        return Expr("truth", (), _span(token), token == "true")


def _always(span: Span) -> Expr:
    return Expr("truth", (), span, True)
