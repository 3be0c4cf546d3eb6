"""The solver against the plain rulebook, on true records."""

from dataclasses import replace
from datetime import date
from random import Random

import pytest
import z3
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from corpus import rulebook
from corpus.ready import facts_of
from ctt.results.decision import decision_of
from grammar.facts import LISTS, Open
from solver.batch import instances
from solver.explain import forcing
from solver.prove import prover
from solver.prove.decide import decide
from solver.prove.premises import Fact
from tests.cases import CHECKER, outcome, seeds, truth

SCHEMA = CHECKER.policy.logic.schema


def every_fact(case):
    return [Fact(kind, at, field) for kind, at, _ in case.records() for field in SCHEMA[kind]]


def hiding(case, facts):
    for fact in facts:
        case = case.with_fact(*fact, Open("hidden"))
    return case


@settings(max_examples=400)
@given(seeds)
def test_agrees_with_the_rulebook(seed):
    case = truth(seed)
    got = CHECKER.decide(facts_of(case))
    expected, *others = rulebook.outcomes(case)
    if others:
        assert got.decision is None and got.questions
        assert {o.decision for o in (expected, *others)} <= {possible.decision for possible in got.possible}
        return
    assume(got.decision or all(a.status != "status_unclear" for a in case.amendments))
    assert outcome(got)[:5] == (
        expected.decision,
        expected.clause,
        expected.hold_reason,
        expected.amount,
        rulebook.route(case, expected),
    )
    assert got.evidence[: len(expected.evidence)] == expected.evidence
    assert not set(got.evidence) & set(rulebook.forbidden(case))
    assert got.readings.items() <= rulebook.settled_readings(case).items()


@settings(max_examples=300)
@given(seeds)
def test_the_compiled_route_gives_what_z3_gives(seed):
    case = facts_of(truth(seed))
    assert decision_of(CHECKER.ruling(case, batch=True), CHECKER.policy) == CHECKER.decide(case)


@settings(max_examples=200)
@given(seeds, st.data())
def test_hiding_a_fact_gives_the_same_outcome_or_a_question_on_it(seed, data):
    case = facts_of(truth(seed))
    before = CHECKER.ruling(case)
    assume(before.row)
    fact = data.draw(
        st.sampled_from(forcing.forcing_facts(before) * 3 + every_fact(case)).filter(lambda f: f.field != "id")
    )
    after = CHECKER.decide(hiding(case, [fact]))
    if after.decision:
        assert outcome(after)[:5] == outcome(CHECKER.decide(case))[:5]
    else:
        asked = {question.id for question in after.questions}
        already_open = {
            f"{r.id}.{field}"
            for *_, r in case.records()
            for field, value in r.facts().items()
            if isinstance(value, Open)
        }
        assert asked - already_open == {f"{fact.record(case).id}.{fact.field}"}
        assert before.row.decision in {possible.decision for possible in after.possible}


@given(seeds)
def test_the_order_of_records_changes_nothing(seed):
    case = facts_of(truth(seed))
    shuffled = replace(
        case, **{kind: tuple(Random(seed).sample(case.of_kind(kind), len(case.of_kind(kind)))) for kind in LISTS}
    )
    one, other = CHECKER.decide(case), CHECKER.decide(shuffled)
    assert (outcome(one), one.readings) == (outcome(other), other.readings)


@settings(max_examples=25)
@given(seeds)
def test_an_explanation_is_sufficient_and_minimal(seed):
    case = facts_of(truth(seed))
    ruling = CHECKER.ruling(case)
    assume(ruling.row)
    core = forcing.forcing_facts(ruling)
    # Ids cannot be hidden, so only a fact that no id could stand in for is tried for minimality.
    bare = hiding(case, [fact for fact in every_fact(case) if fact not in core])

    def forced(case):
        judge = type(ruling.judge)(CHECKER.policy.logic, case)
        return [value for value in judge.prover.settled(judge.model.outcome) if value is not False]

    assert forced(bare) == forced(case)
    for fact in core:
        assert fact.field == "id" or prover.UNKNOWN in forced(hiding(bare, [fact])), fact


@settings(max_examples=20)
@given(seeds, st.sampled_from(["VALID-NO-LETTER", "DENY-FULL", "DENY-PARTIAL", "TT-5.1"]))
def test_the_change_that_why_not_offers_gives_that_outcome(seed, asked):
    case = facts_of(truth(seed))
    ruling = CHECKER.ruling(case)
    rows = [i for i, row in enumerate(CHECKER.policy.rules.rows) if asked in (row.decision, row.clause)]
    found = forcing.why_not(ruling.judge, rows)
    assume(found.changes)
    for fact, value in found.changes:
        case = case.with_fact(*fact, value)
    changed = CHECKER.decide(case)
    assert asked in (changed.decision, changed.clause)
    assert {fact for fact, _ in found.changes} & set(found.ruled_out_by)


def test_unknown_from_the_solver_is_never_a_decision(monkeypatch):
    case = facts_of(truth(1))
    assert CHECKER.decide(case).decision
    solve = prover.Prover._solve
    for first_unknown in range(3):
        calls = iter(range(10**6))
        monkeypatch.setattr(
            prover.Prover, "_solve",
            lambda self, query, c=calls, n=first_unknown: (solve(self, query), "unknown")[next(c) >= n],
        )  # fmt: skip
        got = CHECKER.decide(case)
        assert (got.decision is None and got.questions) or (first_unknown == 2 and got.amount is None)


def test_running_out_of_work_asks_and_leaves_the_solver_usable(monkeypatch):
    case = facts_of(truth(1))
    monkeypatch.setattr(prover, "SURVEY_RLIMIT", 50)
    with prover.surveying():
        got = CHECKER.decide(case)
    assert got.decision is None and got.questions
    assert CHECKER.decide(case).decision


def test_a_query_that_a_used_context_gives_up_on_is_tried_in_a_new_one(monkeypatch):
    def worn_out(self, query):
        status = solve(self, query)
        return "unknown" if prover._thread.context is worn else status

    before = CHECKER.decide(facts_of(truth(1)))
    solve, worn = prover.Prover._solve, prover._thread.context
    monkeypatch.setattr(prover.Prover, "_solve", worn_out)
    assert before.decision and CHECKER.decide(facts_of(truth(1))) == before
    assert prover._thread.context is not worn


def test_a_query_that_is_interrupted_leaves_the_solver_usable(monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    before = CHECKER.decide(facts_of(truth(1)))
    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(prover.Prover, "_values", interrupt)
        CHECKER.decide(facts_of(truth(1)))
    assert CHECKER.decide(facts_of(truth(1))) == before


def test_no_setting_is_left_on_other_users_of_z3():
    prover._thread.restart(prover.RLIMIT)
    assert CHECKER.decide(facts_of(truth(1))).decision
    assert (z3.get_param("rlimit"), z3.get_param("ctrl_c")) == ("0", "true")


def test_the_function_of_a_shape_gives_what_z3_gives():
    logic, cases = CHECKER.policy.logic, [facts_of(truth(seed)) for seed in range(150)]
    shapes = instances.Shapes(logic)
    for case in cases:
        assert decision_of(decide(logic, case, shapes), CHECKER.policy) == CHECKER.decide(case)


def test_prose_that_a_batch_puts_off_is_read_the_same():
    raw_cases = list(CHECKER.raw_cases(["corpus/samples/cases"]))
    lazy = [CHECKER.unpack(raw_case, lazy=True) for raw_case in raw_cases]
    assert any(isinstance(delivery.short, Open) and delivery.short.later for delivery in lazy[0].deliveries)
    for case, raw_case in zip(lazy, raw_cases, strict=True):
        whole = CHECKER.unpack(raw_case)
        assert all(fact.value(case) == fact.value(whole) for fact in every_fact(whole))


@settings(max_examples=100)
@given(seeds, st.integers(3, 45))
def test_a_batch_decides_a_case_with_long_lists_as_z3_does(seed, more):
    case, rng = facts_of(truth(seed)), Random(seed)
    lines = [replace(case.lines[0], id=f"line-{n + 9}", item=f"9{n}") for n in range(more)]
    older = [
        replace(notice, id=f"PN-{n}", item=rng.choice([notice.item, "90", "91"]), effective=date(2020, 1, 1 + n % 28))
        for n, notice in enumerate(case.notices * (more // 4))
    ]
    case = replace(case, lines=(*lines, *case.lines), notices=(*older, *case.notices))
    assert decision_of(CHECKER.ruling(case, batch=True), CHECKER.policy) == CHECKER.decide(case)
