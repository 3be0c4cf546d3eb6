"""Each obligation can fail, and a second solver agrees with Z3."""

import re
from dataclasses import replace

import cvc5
import pytest

import ctt
from corpus.traps import BASES, case_text
from ctt.policy import Policy
from grammar.facts import Open
from solver.batch.shapes import General
from solver.encode.model import Model
from solver.encode.terms import variables
from solver.encode.world import Shape
from solver.prove import proof
from solver.prove.judge import Judge
from tests.cases import CHECKER, SAMPLES, decide, read

NOTICES = BASES["notice"]["notices"] + "\nPN-200 lists item 44121 at 20.00 per case from 1 February 2026."
PRICING = case_text("notice", notices=NOTICES)
OLD, NEW, INVOICE = ("notices", 0), ("notices", 1), ("invoice", 0)


def unmet(cited, text=PRICING, amount=120000):
    ruling = CHECKER.ruling(read(text))
    return [each.name for each in proof.citations(ruling.judge, ruling.rows, amount, cited) if not each.met]


def edited(old, new):
    assert old in CHECKER.policy.source
    return ctt.Checker(Policy(CHECKER.policy.source.replace(old, new), "edited.ctt"))


def test_the_right_citations_meet_every_obligation():
    assert unmet([NEW, INVOICE]) == []


@pytest.mark.parametrize("cited", [[NEW], [INVOICE]])
def test_a_dropped_citation_is_neither_permitted_nor_sufficient(cited):
    assert unmet(cited) == ["Permitted", "Sufficient"]


def test_a_forbidden_citation_is_sufficient_but_not_permitted():
    assert unmet([NEW, INVOICE, OLD]) == ["Permitted"]


def test_another_amount_is_not_entailed():
    assert unmet([NEW, INVOICE], amount=120001) == ["Consistent", "Sufficient"]


def test_contradictory_premises_prove_nothing():
    case = read(PRICING).with_fact("notices", 1, "price", Open("impossible", low=2001, high=2000))
    judge = Judge(CHECKER.policy.logic, case)
    consistent, _ = proof.whole_file(judge, [0] * len(judge.model.outcome))
    assert not consistent.met
    assert CHECKER.decide(case).decision is None


def test_an_open_price_is_not_unique():
    judge = Judge(CHECKER.policy.logic, read(PRICING).with_fact("notices", 1, "price", Open("smudged")))
    consistent, unique = proof.whole_file(judge, judge.prover.check(want=judge.model.outcome).values)
    assert consistent.met and not unique.met


def test_a_denial_that_needs_no_record_does_not_leave_the_solver():
    checker = edited("when age > deduction_window", "when deduction.amount > 0")
    got = decide(PRICING, checker)
    assert got.decision is None and "no records at all" in got.questions[0].ask
    assert all(checker.ruling(read(PRICING), batch=True).row is None for _ in range(6))


def test_a_denial_whose_own_record_is_forbidden_does_not_leave_the_solver():
    checker = edited("never cite n in notices where n.withdrawn", "never cite n in notices where not n.withdrawn")
    case = read(PRICING)
    long = replace(
        case, lines=(*case.lines, *(replace(case.lines[0], id=f"line-{n}", item=str(n)) for n in range(3, 9)))
    )
    assert all(checker.ruling(each, batch=True).row is None for each in [case, long] * 6)


def test_a_record_that_is_not_needed_is_reported():
    ruling = CHECKER.ruling(read(PRICING))
    found = proof.needed(ruling.judge, ruling.rows, ruling.amount, [NEW, INVOICE, ("backup", 0)])
    assert [each.met for each in found] == [True, True, False]


def test_the_second_proof_sees_only_the_cited_records():
    ruling = CHECKER.ruling(read(PRICING))
    second = proof.Entailment(ruling.judge, ruling.rows, ruling.amount, [NEW, INVOICE])
    assert not [variable for variable in variables([second.claim]) if variable.origin[1:3] == OLD]
    assert "PN-100" not in "\n".join(second.prover.script(second.claim))


@pytest.mark.parametrize("type", CHECKER.policy.rules.types)
def test_every_row_is_proved_for_its_shape(type):
    general = General(Model(CHECKER.policy.logic, Shape(type, (4,) * 7, True)))
    assert all(general.holds(index) for index in general.model.steps)


def test_supporting_records_follow_the_required_ones():
    amendment = "PA-4100 sets PC-2100 at 2.50 per case. Countersigned by both parties on 9 March 2026."
    promotions = f"{BASES['amendment']['promotions']}\n{amendment}"
    assert decide(case_text("amendment", promotions=promotions)).evidence == ("PA-4100", "PC-2100")
    assert decide(case_text("notation", notation="6 cases short.")).evidence == ("BOL-500100", "INV-3000100")


def answers_from_cvc5(script):
    manager = cvc5.TermManager()
    solver, symbols = cvc5.Solver(manager), cvc5.SymbolManager(manager)
    parser = cvc5.InputParser(solver, symbols)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, script, "obligations")
    answers = []
    while not (command := parser.nextCommand()).isNull():
        answers += command.invoke(solver, symbols).split()
    return answers


@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: path.stem)
def test_cvc5_confirms_the_obligations(path):
    script = CHECKER.smt2(path)
    expected = re.findall(r":status (\w+)", script)
    assert len(expected) >= 2
    assert answers_from_cvc5(re.sub(r"\(set-info .*", "", script)) == expected
