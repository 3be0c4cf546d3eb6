"""The RETAIL terms against their independent rulebook, and generated rule files against exact arithmetic."""

import csv
import json
import math
import re
import shutil
from datetime import date, timedelta
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from corpus.month.build import build
from corpus.month.score import score
from ctt import Checker
from ctt.policy import Policy
from tests.cases import ROOT
from tests.test_proofs import answers_from_cvc5

SAMPLE = ROOT / "corpus" / "policy_samples" / "RETAIL"
RETAIL = Checker("RETAIL")


@pytest.mark.parametrize("seed", [11, 12])
def test_every_deduction_of_a_quarter_is_right_by_both_routes(cli, tmp_path, seed):
    build(tmp_path, 150, seed)
    runs = [cli("decide", tmp_path / "tables", "--policy", "RETAIL", "--json", *more).stdout for more in ([], ["--prove-each"], ["--jobs", 2])]  # fmt: skip
    rows = [json.loads(line) for line in runs[0].splitlines()]
    assert len({*runs}) == 1 and {grade for grade, _ in score(tmp_path, rows, balances=True)} == {"right"}
    assert all(row["letter_body"] for row in rows if row["outstanding"] not in (None, "0.00"))


def test_each_draft_passes_and_cvc5_confirms_each_proof():
    for case in RETAIL.locate(SAMPLE):
        got = RETAIL.decide(case)
        assert not got.letter_body or RETAIL.verify(case, got.letter_body).verdict == "PASS"
        script = RETAIL.smt2(case)
        assert answers_from_cvc5(re.sub(r"\(set-info .*", "", script)) == re.findall(r":status (\w+)", script)


def test_the_customers_page_holds_the_schedule(tmp_path):
    build(tmp_path, 60, 1)
    got = next(each for each in RETAIL.decide_all(tmp_path / "tables", packets=True) if each.has_schedule and each.letter_body)  # fmt: skip
    assert "attached schedule" in got.letter_body and "Schedule: each" in got.pages["customer"]


def outcomes(folder):
    found = Checker("RETAIL").decide_all(folder)
    return {d.case: (d.decision, d.clause, d.hold_reason, d.amount, d.send_route, [line[:3] for line in d.lines or ()]) for d in found}  # fmt: skip


@settings(max_examples=120)
@given(st.data())
def test_one_spoilt_cell_never_gives_another_confident_outcome(tmp_path_factory, data):
    tables = RETAIL.policy.rules.tables
    folder = shutil.copytree(SAMPLE, tmp_path_factory.mktemp("spoilt") / "tables")
    name = data.draw(st.sampled_from([*tables, *["deductions", "claim_lines"] * 5]))
    head, *rows = csv.reader((folder / f"{name}.csv").read_text().splitlines())
    row, at = data.draw(st.sampled_from(rows)), data.draw(st.integers(0, len(head) - 1))
    has_a_meaning = tables[name].fields[head[at]].optional or len(head) == 1
    row[at] = data.draw(st.sampled_from(["???", "#N/A", "xx", f"{row[at]}x", *[""] * (not has_a_meaning)]))
    with (folder / f"{name}.csv").open("w", newline="") as file:
        csv.writer(file).writerows([head, *rows])
    before = outcomes(SAMPLE)
    assert all(got == before[case] for case, got in outcomes(folder).items() if got[0] and case in before)


RULES = """policy P "Generated"
record deductions "deduction" case: id, customer: customer, amount: money, taken: date, group: count
record parts "part" id: id, group: count, price: money, rate: rate, share: percent, weight: quantity, made: date
record holidays "holiday" day: date
given holidays
clause C-1 "Limit"
balance pot per customer, deduction.group = {limit}
decide in order
  when {test} then allow from pot under C-1 on the terms alone
  otherwise VALID-NO-LETTER
route ANYONE
letter within 9000 characters "On {{deduction.case}}, see {{outcome.clause}}." "See {{outcome.evidence}}." "Repay {{outcome.amount}}."
"""
START = date(2026, 12, 21)
HOLIDAYS = [START + timedelta(4), START + timedelta(11)]


def business_days_after(day, count):
    while count:
        day += timedelta(1)
        count -= day.weekday() < 5 and day not in HOLIDAYS
    return day


FILTERS = {
    "true": lambda d, p: True,
    "p.group = deduction.group": lambda d, p: p["group"] == d["group"],
    "p.made <= deduction.taken and deduction.group = p.group": lambda d, p: p["made"] <= d["taken"] and p["group"] == d["group"],
    "month_of(p.made) = month_of(deduction.taken)": lambda d, p: p["made"].month == d["taken"].month,
    "weekday(p.made) != FRIDAY or p.share > 12.5%": lambda d, p: p["made"].weekday() != 4 or p["share"] > Fraction(1, 8),
    "business_days_after(p.made, 3, holidays) >= deduction.taken": lambda d, p: business_days_after(p["made"], 3) >= d["taken"],
    "p.made < last_day(month_of(deduction.taken)) - 3 days and p.rate >= 0.125": lambda d, p: p["made"] < date(d["taken"].year, d["taken"].month, 28) and p["rate"] >= Fraction(25, 2),
}  # fmt: skip
VALUES = {
    "p.price": lambda p: p["price"],
    "p.rate * p.weight": lambda p: p["rate"] * p["weight"],
    "p.price * p.share + 0.005": lambda p: p["price"] * p["share"] + Fraction(1, 2),
    "p.price / 3 - 1.00": lambda p: Fraction(p["price"], 3) - 100,
    "round(p.price / (p.weight + 0.5))": lambda p: math.floor(p["price"] / (p["weight"] + Fraction(1, 2)) + Fraction(1, 2)),
}  # fmt: skip
ROUNDINGS = {"round": lambda x: math.floor(x + Fraction(1, 2)), "round_up": math.ceil, "round_down": math.floor}
sums = st.tuples(st.sampled_from([*VALUES]), st.sampled_from([*FILTERS])).map(
    lambda pair: (
        f"(sum p in parts of {pair[0]} where {pair[1]})",
        lambda d, parts: sum(VALUES[pair[0]](p) for p in parts if FILTERS[pair[1]](d, p)),
    )
)
JOINS = {
    "({} + {})": lambda a, b: a + b,
    "({} - {})": lambda a, b: a - b,
    "greater({}, {})": max,
    "lesser({}, {})": min,
}
amounts = st.recursive(
    sums,
    lambda inner: st.tuples(st.sampled_from([*JOINS]), inner, inner).map(
        lambda t: (t[0].format(t[1][0], t[2][0]), lambda d, parts: JOINS[t[0]](t[1][1](d, parts), t[2][1](d, parts)))
    ),
    max_leaves=3,
)
days = st.integers(0, 20).map(lambda n: START + timedelta(n))
deductions = st.fixed_dictionaries({"amount": st.integers(1, 9000), "taken": days, "group": st.integers(1, 2)})
parts = st.fixed_dictionaries(
    {
        "group": st.integers(1, 2),
        "price": st.integers(0, 3000),
        "rate": st.integers(0, 3000).map(lambda n: Fraction(n, 100)),
        "share": st.integers(0, 400).map(lambda n: Fraction(n, 1000)),
        "weight": st.integers(0, 900).map(lambda n: Fraction(n, 10)),
        "made": days,
    }
)


@settings(max_examples=60)
@given(amounts, st.sampled_from([*ROUNDINGS]), st.sampled_from([*FILTERS]), st.lists(deductions, min_size=1, max_size=4), st.lists(parts, max_size=6), st.booleans())  # fmt: skip
def test_both_routes_give_the_exact_result_of_a_generated_rule_file(tmp_path_factory, limit, rounding, test, claims, rows, blank):  # fmt: skip
    policy = Policy(RULES.format(limit=f"{rounding}({limit[0]})", test=f"some p in parts where {test}"), "p.ctt")
    folder = tmp_path_factory.mktemp("generated")
    tables = {
        "holidays": [["day"], *([day] for day in HOLIDAYS)],
        "deductions": [["case", "customer", "amount", "taken", "group"]] + [[f"D-{n}", "Acme", d["amount"] / 100, d["taken"], d["group"]] for n, d in enumerate(claims)],
        "parts": [["id", "group", "price", "rate", "share", "weight", "made"]] + [[f"P-{n}", p["group"], p["price"] / 100, f"{float(p['rate']) / 100:.4f}", f"{float(p['share'] * 100)}%", float(p["weight"]), "" if blank and not n else p["made"]] for n, p in enumerate(rows)],
    }  # fmt: skip
    for name, table in tables.items():
        with (folder / f"{name}.csv").open("w", newline="") as file:
            csv.writer(file).writerows(table)
    exact, drawn = {}, {1: 0, 2: 0}
    for n, d in sorted(enumerate(claims), key=lambda pair: pair[1]["taken"]):
        allowed = d["amount"]
        if any(FILTERS[test](d, p) for p in rows):
            allowed = max(min(allowed, ROUNDINGS[rounding](limit[1](d, rows)) - drawn[d["group"]]), 0)
            drawn[d["group"]] += allowed
        exact[f"D-{n}"] = d["amount"] - allowed
    compiled, proved = ([*Checker(policy, prove_each=each).decide_all(folder)] for each in (False, True))
    assert compiled == proved
    assert all((got.amount or 0) == exact[got.case] if got.decision else blank for got in compiled)
