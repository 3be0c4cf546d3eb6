import json
import re

import pytest

import ctt
from corpus.traps import case_text
from ctt.policy import Policy, bundled
from solver.prove import prover
from solver.theorems.statements import theorems
from solver.theorems.survey import Survey
from tests.cases import CASES, CHECKER, ROOT, read

SOURCE = CHECKER.policy.source
KROGER, SMYYTH = "BUYER-KROGER", "POST-AUDIT-SMYYTH"
RELEASED = ROOT / "tests" / "released"


def mutant(old, new):
    assert old in SOURCE and "\n" not in old + new
    return SOURCE.replace(old, new, 1)


@pytest.mark.parametrize("name", bundled())
def test_every_theorem_of_a_bundled_policy_is_proved(cli, name):
    done = cli("policy", "check", name, "--json")
    results = [json.loads(line) for line in done.stdout.splitlines()]
    assert done.exit_code == 0 and {(row["result"], row["bound"]) for row in results} == {("proved", 8)}
    assert sum(len(row["notes"]) for row in results) == 3 * (name == "CTT-2025")


def test_the_work_of_a_theorem_does_not_depend_on_earlier_queries(monkeypatch):
    def counted(self, query):
        status = solve(self, query)
        counts.append(re.search(r"rlimit-count +(\d+)", prover._thread.run("(get-info :all-statistics)"))[1])
        return status

    solve, counts, runs = prover.Prover._solve, [], []
    monkeypatch.setattr(prover.Prover, "_solve", counted)
    name = "Removing a forbidden record changes nothing"
    for path in sorted(CASES.glob("*.txt"))[:2]:
        CHECKER.decide(path)
        counts.clear()
        assert Survey(CHECKER.policy.logic, 3).prove(name, theorems(CHECKER.policy.rules)[name]).result == "proved"
        runs.append(counts.copy())
    assert runs[0] and runs[0] == runs[1]


MUTANTS = {
    "Total": ("when damage and delay <= damage_window", "when damage and delay < damage_window"),
    "Deterministic": ("the l in lines where l.item = backup.item", "the l in lines where l.cases > 0"),
    "Required records": ("where n.effective > invoice.order_date", "where n.effective >= invoice.order_date"),
    "Cited records entail": ("TT-2.1 citing notice, invoice", "TT-2.1 citing invoice"),
    "No denial holds": ("when age > deduction_window", "when deduction.amount > 5,000.00"),
    "Removing a forbidden": (" and not n.withdrawn", ""),
    "The order of records": ("the l in lines where l.item = backup.item", "the l in lines where l.cases > 0"),
    "Shifting all dates": ("when age > deduction_window", "when invoice.dated < 2025-01-01"),
    "A letter is due": ("for unnoted * line.price", "for unnoted * line.price - 5.00"),
    "Missing correspondence": ("when not correspondence_held", "when not correspondence_held and pricing"),
    "Otherwise, a late": ("when age > deduction_window", "when age > deduction_window + 1 days"),
    "A partial denial": ("for unnoted * line.price", "for backup.cases * line.price"),
    "A deduction is accepted": ("when not adds_up", "when not adds_up and pricing"),
    "No part of a possible": ("when deduction.repeats is present", "when deduction.repeats is present and pricing"),
    "A repayment": ("when age > deduction_window", "when age > deduction_window and deduction.repaid = 0"),
    "More cases noted": ("for unnoted * line.price", "for delivery.short * line.price"),
    "A higher list price": ("for backup.cases * (notice.price - backup.paid)", "for backup.cases * (line.price - notice.price)"),
    "Amendments cannot": ("and a.signed <= promotion.end", ""),
    "Announcement": ("first(backup.written, backup.received)", "first(backup.phoned, backup.received)"),
    "A withdrawn notice": (" and not n.withdrawn", ""),
    "Damage reported": ("when damage and delay > damage_window", "when damage and delay >= damage_window"),
    "An allowance that": ("line.off_rate > 0", "line.off_rate > 1.00"),
    "A manager sees": ("if outcome.amount >= threshold", "if outcome.amount > threshold"),
}  # fmt: skip


@pytest.mark.parametrize("theorem", theorems(CHECKER.policy.rules))
def test_each_theorem_refutes_a_one_line_mutant_with_a_case_that_reads(theorem):
    [change] = [change for start, change in MUTANTS.items() if theorem.startswith(start)]
    policy = Policy(mutant(*change), "mutant.ctt")
    _, result, example, _ = Survey(policy.logic, 2).prove(theorem, theorems(policy.rules)[theorem])
    assert result == "refuted"
    assert not read(example.text, ctt.Checker(policy)).unread


def test_a_row_that_can_never_fire_is_found(cli, write):
    done = cli("policy", "check", write(mutant("and unnoted <= 0", "and unnoted > 5"), "own.ctt"), "--bound", 2)
    assert done.exit_code == 1 and "refuted  Every row can decide some case" in done.stdout


def test_diff_proves_a_rewording_equivalent(cli, write):
    same = write(mutant("when age > deduction_window", "when not age <= deduction_window"), "own.ctt")
    done = cli("policy", "diff", "CTT-2025", same)
    assert done.exit_code == 0 and done.stdout.startswith("Equivalent")


def test_diff_lists_the_past_cases_that_would_change(cli, write):
    looser = write(mutant("and delay > damage_window", "and false"), "own.ctt")
    done = cli("policy", "diff", "CTT-2025", looser, CASES, "--json", "--bound", 2)
    changed = {row["case"] for row in map(json.loads, done.stdout.splitlines()) if "before" in row}
    assert done.exit_code == 1 and changed == {d.case for d in CHECKER.decide_all([CASES]) if d.clause == "TT-4.2"}


@pytest.mark.parametrize(
    ("policy", "case", "decision", "readings"),
    [
        (KROGER, "FINE-10000", "DENY-PARTIAL", {"fine_due": "250.00"}),
        (KROGER, "FINE-25000", "DENY-PARTIAL", {"fine_due": "250.00"}),
        (KROGER, "FINE-40000", "VALID-NO-LETTER", {"fine_due": "400.00"}),
        (KROGER, "NOTICE-1", None, {"notice_days": 46, "notice_sufficient": True}),
        (KROGER, "NOTICE-2", "VALID-NO-LETTER", {"notice_days": 46, "notice_sufficient": False}),
        (KROGER, "SHORT-1", "DENY-FULL", {}),
        (SMYYTH, "EARLY-1", "DENY-FULL", {"research_days": 74}),
        (SMYYTH, "IN-TIME-1", "VALID-NO-LETTER", {"research_days": 75}),
        (SMYYTH, "LAST-DAY-1", "VALID-NO-LETTER", {"claims_close": "2024-06-30"}),
        (SMYYTH, "LATE-1", "DENY-FULL", {"claims_close": "2024-06-30"}),
    ],
)
def test_the_worked_checks_of_the_other_policies(policy, case, decision, readings):
    """Also under the rule file as it was released, on case files."""
    for checker, path in (
        (ctt.Checker(policy), ROOT / "corpus" / "policy_samples" / policy),
        (ctt.Checker(RELEASED / f"{policy}.ctt"), RELEASED / policy),
    ):
        found = checker.decide(opened := checker.open(path, case))
        assert found.decision == decision and readings.items() <= found.readings.items()
        assert found.amount is None or checker.verify(opened, found.letter_body).verdict == "PASS"


def test_a_pricing_case_with_no_order_price_raises_a_question():
    text = (RELEASED / KROGER / "NOTICE-2.txt").read_text()
    checker = ctt.Checker(RELEASED / f"{KROGER}.ctt")
    asked = checker.decide(read(re.sub(r"  Order price.*\n", "", text), checker)).questions
    assert "terms.order_price" in {question.id for question in asked}


def test_a_customer_in_a_rule_matches_however_it_is_written():
    source = mutant("when age > deduction_window", "when age >= 0 days and deduction.customer = KESTREL-MARKETS")
    assert ctt.Checker(Policy(source, "own.ctt")).decide(read(case_text("claim"), ctt.Checker(Policy(source, "own.ctt")))).clause == "TT-5.1"  # fmt: skip


def test_given_limits_the_proof():
    with pytest.raises(ctt.CttError, match="deduction_window"):
        Policy(mutant("given deduction, terms,", "given deduction,"), "own.ctt")


def test_a_denial_may_rest_on_the_terms_alone_with_an_outcome_and_a_waiver_of_its_own(cli, write):
    rows = "when deduction.amount < 1.00 then WRITE-OFF when deduction.taken < 2026-06-01 then DENY-FULL under TT-5.1 on the terms alone when age > deduction_window"
    source = (
        mutant("when age > deduction_window", rows)
        + 'outcome WRITE-OFF "Too small"\nwaive "Shifting all dates changes nothing" because "A cut-off."'
    )
    checker = ctt.Checker(rules := write(source, "own.ctt"))
    got = checker.decide(case := read(case_text("claim"), checker))
    assert (got.clause, got.evidence) == ("TT-5.1", ()) and checker.verify(case, got.letter_body).verdict == "PASS"
    assert checker.decide(read(case_text("claim", amount="0.50"), checker)).decision == "WRITE-OFF"
    printed = cli("policy", "check", rules, "--bound", 2).stdout
    assert "waived   Shifting" in printed and "proved   No denial holds" in printed


def test_a_case_under_other_terms_is_refused(cli):
    done = cli("decide", CASES / "DDC-0001.txt", "--policy", RELEASED / f"{KROGER}.ctt")
    assert done.exit_code == 2 and "CTT-2025" in done.stderr


def test_no_python_names_a_clause_or_one_of_the_other_policies():
    sources = [path.read_text() for folder in ("ctt", "solver", "grammar") for path in (ROOT / folder).rglob("*.py")]
    assert not re.findall(r"[\"'](?:TT-\d|KR-\d|SP-\d)|KROGER|SMYYTH|R-1\b", "".join(sources))
