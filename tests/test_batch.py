"""A batch against each case's own proof, on rule files that the bundled ones do not resemble."""

import gc
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import date

import pytest

from corpus.ready import facts_of
from ctt import Checker, batch
from ctt.policy import Policy
from ctt.results.decision import decision_of
from grammar.diagnostic import CttError
from grammar.facts import Open
from solver.batch import instances
from solver.explain.glossary import deadline
from solver.prove.decide import decide
from solver.prove.prover import UNKNOWN, Prover
from tests.cases import CHECKER, truth

RULES = """
policy T "Terms"
type SHORTAGE "Shortage"
input strict: truth "Strict"
given deduction, terms
clause S-1 "Shortage"
  | Words.
  let delivery = the d in deliveries where d.invoice = deduction.invoice
decide in order
  {rows}
  otherwise VALID-NO-LETTER saying "It is in order."
{more}
route ANALYST
letter within 400 characters
  "We deny {{deduction.reference}} under {{outcome.clause}}. See {{outcome.evidence}}. Repay {{outcome.amount}}."
"""


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(instances, "WORTH_PROVING", 0)
    monkeypatch.setattr(instances, "WORTH_A_LARGER_SHAPE", 0)


def policy_of(*conditions, citing="delivery", more=""):
    rows = (f'when {when} then DENY-FULL under S-1 citing {citing} saying "It is denied."' for when in conditions)
    return Policy(RULES.format(rows="\n".join(rows), more=more), "rules.ctt")


def shortage(lines=1, notices=1):
    """One delivery with nothing short, and a withdrawn notice for each of the first lines."""
    case = next(case for seed in range(99) if (case := facts_of(truth(seed))).notices and case.deliveries)
    return replace(
        case,
        deduction=replace(case.deduction, type="SHORTAGE"),
        terms=replace(case.terms, inputs={"strict": True}),
        lines=tuple(replace(case.lines[0], id=f"line-{n}", item=f"9{n}") for n in range(lines)),
        deliveries=(replace(case.deliveries[0], invoice=case.deduction.invoice, short=0),),
        notices=tuple(replace(case.notices[0], id=f"PN-{n}", item=f"9{n}", withdrawn=True) for n in range(notices)),
    )


def agreed(policy, case):
    alone = decision_of(decide(policy.logic, case), policy)
    assert decision_of(decide(policy.logic, case, policy.shapes), policy) == alone
    return alone


def test_a_function_with_a_nested_choice_loads_no_absent_record():
    policy = policy_of("some l in lines where (the n in notices where n.item = l.item) is present", citing="invoice")
    case = shortage(notices=2)
    assert all(agreed(policy, case).decision for _ in range(2))


@pytest.mark.parametrize(
    ("when", "lines", "notices"),
    [
        ("delivery.short = 0 or (some n in notices where n.withdrawn)", 9, 1),
        ("every n in notices where true satisfies n.effective > invoice.dated", 1, 0),
        ("some l in lines where l.item = backup.item and (some n in notices where n.item = l.item)", 9, 2),
    ],
)  # fmt: skip
def test_a_batch_cites_what_the_cases_own_proof_cites(when, lines, notices):
    policy = policy_of(f"delivery is present and ({when})")
    agreed(policy, shortage().with_fact("invoice", 0, "dated", date(2000, 1, 1)))
    assert agreed(policy, shortage(lines, notices).with_fact("backup", 0, "item", "90")).evidence


def test_two_rows_that_together_need_no_record_deny_nothing():
    policy = policy_of("invoice.dated < 2026-01-01", "invoice.dated >= 2026-01-01", citing="invoice")
    assert not agreed(policy, shortage().with_fact("invoice", 0, "dated", Open("hidden"))).decision


def test_an_unknown_from_the_solver_is_not_passed_on_to_later_cases(monkeypatch):
    policy = policy_of("delivery is present and delivery.short < 5")
    with monkeypatch.context() as starved:
        starved.setattr(Prover, "settled", lambda _, terms: [UNKNOWN] * len(terms))
        policy.shapes.rule(shortage().with_fact("deliveries", 0, "short", Open("smudged", (1, 2))))
    assert agreed(policy, shortage()).decision


def test_a_deadline_is_found_past_an_open_fact_that_does_not_matter():
    more = "deadline if strict and deduction.amount < 0 then invoice.dated else deduction.taken"
    policy, case = (
        policy_of("delivery is present", more=more),
        shortage().with_fact("terms", 0, "strict", Open("hidden")),
    )
    for shapes in (None, policy.shapes):
        assert deadline(decide(policy.logic, case, shapes).judge) == case.deduction.taken


@pytest.mark.parametrize(
    "use",
    [
        "reading later = CHOICE",
        'panel "Later" shows CHOICE',
        'flag LATER if strict saying "See {CHOICE}."',
        'never cite n in notices where n.withdrawn saying "See {CHOICE}."',
    ],
)
def test_a_choice_that_is_only_shown_may_not_rest_on_a_missing_value(use):
    choice = "the d in deliveries where d.delivered > backup.written"
    with pytest.raises(CttError, match="may be missing"):
        policy_of("delivery is present", more=use.replace("CHOICE", choice))
    guarded = choice.replace("where", "where backup.written is present and")
    assert agreed(policy_of("delivery is present", more=use.replace("CHOICE", guarded)), shortage()).decision


def test_a_shared_model_does_not_grow_with_each_case():
    choice = "(the n in notices where n.withdrawn)"
    policy = policy_of(f"{choice} is present", citing="invoice", more=f"reading price = {choice}.price")
    rulings = (decide(policy.logic, shortage()) for _ in range(3))
    models = ((ruling.judge.model, ruling.judge.model.unseen_beside()) for ruling in rulings)
    assert len({tuple(len(model.encoder.demands) for model in pair) for pair in models}) == 1


def test_threads_may_share_a_checker():
    cases = [facts_of(truth(seed)) for seed in range(20)]
    expected = list(Checker(prove_each=True).decide_facts(cases))
    checker, interval = Checker(Policy(CHECKER.policy.source, CHECKER.policy.file)), sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(lambda _: list(checker.decide_facts(cases)), range(4))) == [expected] * 4
    finally:
        sys.setswitchinterval(interval)


def test_large_cases_go_fewer_to_a_chunk_and_none_is_lost():
    sizes = [1] * 150 + [300_000] * 3 + [900_000, 1]
    chunks = list(batch.run(lambda chunk: [chunk], lambda *_: None, sizes, size=int))
    assert [len(chunk) for chunk in chunks] == [100, 52, 2, 1]
    assert sum(chunks, []) == sizes and gc.isenabled()
