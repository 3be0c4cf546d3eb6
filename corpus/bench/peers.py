"""D-3 for other engines. zen-engine and Cedar are handed records that are already selected, which favours them."""

import json
import operator
from collections.abc import Callable
from typing import Any

import cedarpy
import z3
import zen

from corpus import rulebook
from corpus.records import DAMAGE, PRICING, PROMOTION, SHORTAGE, Case

Facts = dict[str, int]
Result = tuple[str, int]
"""The clause or hold reason, and the amount."""
TYPES = [PROMOTION, SHORTAGE, DAMAGE, PRICING]
STEPS = [
    ("CORRESPONDENCE-NOT-ON-FILE", "logged == 0", ""),
    ("TT-5.1", "age > deduction_window", "deducted"),
    ("PRICE-NOTICE-NOT-ON-FILE", "type == 3, list == 0", ""),
    ("TT-2.1", "type == 3, list >= price", "deducted"),
    ("TT-2.1", "type == 3, list > paid", "cases * (list - paid)"),
    ("none", "type == 3", ""),
    ("PROMOTION-NOT-ON-FILE", "type == 0, promoted == 0", ""),
    ("DELIVERY-PROOF-NOT-ON-FILE", "shipped == 0", ""),
    ("TT-4.1", "type == 1, short == 0", "deducted"),
    ("TT-4.1", "type == 1, short < cases", "(cases - short) * price"),
    ("TT-4.2", "type == 2, delay > damage_window", "deducted"),
    ("TT-3.3", "type == 0, credited == 1", "deducted"),
    ("TT-3.1", "type == 0, shipped < start", "deducted"),
    ("TT-3.1", "type == 0, shipped > end", "deducted"),
    ("TT-3.2", "type == 0, claimed > rate", "cases * (claimed - rate)"),
    ("none", "type >= 0", ""),
]
"""Each is a result, the comparisons that lead to it, and its amount."""
_TESTS = [[test.split() for test in tests.split(", ")] for _, tests, _ in STEPS]
_AMOUNTS = [compile(amount or "0", "amount", "eval") for _, _, amount in STEPS]
_OPERATORS = {"==": operator.eq, "<": operator.lt, ">": operator.gt, ">=": operator.ge}


def flat(case: Case) -> Facts:
    claim, delivery, notice = case.backup, case.delivery, rulebook.notice_in_force(case)
    start, end = (day.toordinal() for day in rulebook.window(case)) if case.promotion else (0, 0)
    return dict(
        type=TYPES.index(case.type), deducted=case.deducted, logged=int(rulebook.correspondence_on_file(case)),
        age=(case.taken - case.invoice_date).days, deduction_window=case.deduction_window,
        damage_window=case.damage_window, price=case.line.price, list=notice.price if notice else 0,
        cases=claim.cases, paid=claim.paid or 0, claimed=claim.rate or 0, promoted=int(bool(case.promotion)),
        credited=int(rulebook.credited_off_invoice(case)), start=start, end=end,
        rate=rulebook.governing(case, "rate").rate or 0 if case.promotion else 0,
        shipped=delivery.shipped.toordinal() if delivery else 0, short=delivery.short or 0 if delivery else 0,
        delay=(rulebook.written_report(case) - delivery.delivered).days if delivery else 0,
    )  # fmt: skip


def plain_python(case: Case) -> Result:
    outcome = rulebook.decide(case)
    return outcome.hold_reason if outcome.amount is None else outcome.clause, outcome.amount or 0


def zen_engine() -> Callable[[str], Result]:
    """It is fastest given JSON text, one case at a time."""
    rules = [
        {"_id": str(at), "if": tests.replace(", ", " and "), "why": json.dumps(why), "amount": amount or "0"}
        for at, (why, tests, amount) in enumerate(STEPS)
    ]
    outputs = [{"id": name, "name": name, "field": name} for name in ("why", "amount")]
    table = {"hitPolicy": "first", "inputs": [{"id": "if", "name": "if"}], "outputs": outputs, "rules": rules}
    nodes: list[dict[str, Any]] = [
        {"id": kind, "name": kind, "type": f"{kind}Node"} for kind in ("input", "decisionTable", "output")
    ]
    nodes[1]["content"] = table
    edges = [{"id": str(at), "sourceId": nodes[at]["id"], "targetId": nodes[at + 1]["id"]} for at in (0, 1)]
    loader: Any = {"type": "static", "content": {"terms": {"nodes": nodes, "edges": edges}}}
    engine = zen.ZenEngine({"loader": loader})

    def decide(facts: str) -> Result:
        result: Any = engine.evaluate("terms", facts)["result"]
        return result["why"], result["amount"]

    return decide


def cedar(cases: list[Facts]) -> list[Result]:
    """Cedar names the policies that match. It cannot return a sum, so Python works out the amount."""

    def clause(test: list[str]) -> str:
        return " ".join(f"context.{word}" if word[0].isalpha() else word for word in test)

    policies = "\n".join(
        f"permit(principal, action, resource) when {{ {' && '.join(map(clause, tests))} }};" for tests in _TESTS
    )
    request = {"principal": 'Desk::"desk"', "action": 'Action::"decide"', "resource": 'Case::"case"'}
    replies = cedarpy.is_authorized_batch([request | {"context": facts} for facts in cases], policies, [])
    steps = (min(int(reason.removeprefix("policy")) for reason in reply.diagnostics.reasons) for reply in replies)
    return [(STEPS[at][0], eval(_AMOUNTS[at], {}, facts)) for at, facts in zip(steps, cases, strict=True)]


def naive_z3(case: Case, facts: Facts) -> Result:
    """New terms and a new solver for each case. Z3 selects the notice and amendments, and checks uniqueness."""
    solver, terms = z3.Solver(), {name: z3.Int(name) for name in facts}

    def given(name: str, value: int) -> Any:
        solver.add(z3.Int(name) == value)
        return z3.Int(name)

    def latest(name: str, base: int, limit: int, records: list[tuple[int, int]]) -> None:
        best, value, last = z3.IntVal(0), given(f"{name}.base", base), given(f"{name}.limit", limit)
        for at, record in enumerate(records):
            day, own = (given(f"{name}.{at}.{part}", number) for part, number in enumerate(record))
            wins = z3.And(day <= last, day > best)
            best, value = z3.If(wins, day, best), z3.If(wins, own, value)
        solver.add(terms[name] == value)
        selected.add(name)

    selected: set[str] = set()
    notices = [n for n in case.notices if n.item == case.backup.item and not n.withdrawn]
    latest("list", 0, case.po_date.toordinal(), [(n.effective.toordinal(), n.price) for n in notices])
    if promotion := case.promotion:
        signed = [(a.signed.toordinal(), a) for a in case.amendments if a.promotion == promotion.id and a.signed]
        end = promotion.end.toordinal()
        latest("rate", promotion.rate, end, [(day, a.rate) for day, a in signed if a.rate is not None])
        latest("end", end, end, [(day, a.end.toordinal()) for day, a in signed if a.end])
    solver.add(*(terms[name] == value for name, value in facts.items() if name not in selected))
    step, amount = z3.IntVal(-1), z3.IntVal(0)
    for at in reversed(range(len(STEPS))):
        holds = z3.And([_OPERATORS[op](terms[a], int(b) if b.isdigit() else terms[b]) for a, op, b in _TESTS[at]])
        step, amount = z3.If(holds, at, step), z3.If(holds, eval(_AMOUNTS[at], {}, terms), amount)
    solver.check()
    at, cents = (solver.model().eval(term).as_long() for term in (step, amount))
    solver.add(z3.Or(step != at, amount != cents))
    if solver.check() != z3.unsat:
        raise SystemExit(f"naive Z3 finds two outcomes for {case.id}")
    return STEPS[at][0], cents
