import pytest

from tests.cases import CASES, CHECKER


def altered(number, change):
    """The verdict on a sample's own draft, with a sentence added or with `old => new` made."""
    path = CASES / f"DDC-{number:04}.txt"
    body = CHECKER.decide(path).letter_body
    old, replaces, new = change.partition(" => ")
    assert not replaces or old in body
    return CHECKER.verify(path, body.replace(old, new) if replaces else f"{body} {change}").verdict


@pytest.mark.parametrize(
    ("number", "sentence", "expected"),
    [
        (1, "Under TT-2.1, the price in force on the order date counts.", "PASS"),
        (1, "The list price that counts is the one in force on the date of the purchase order.", "PASS"),
        (1, "Under TT-2.1, the price in force on the invoice date counts.", "FAIL"),
        (1, "Under TT-2.1, the earlier notice governs.", "UNDECIDED"),
        (1, "Under TT-2.1, any price applies.", "UNDECIDED"),
        (2, "Under TT-3.1, cases outside the window do not earn the allowance.", "PASS"),
        (2, "Under TT-3.1, cases outside the window earn the allowance.", "FAIL"),
        (2, "Under TT-3.1, only cases delivered within the window earn the allowance.", "UNDECIDED"),
        (2, "TT-3.1 applies to cases shipped outside the window.", "UNDECIDED"),
        (2, "Under TT-3.1, the goods shipped within the window.", "FAIL"),
        (6, "Under TT-3.2, nothing above the governing rate is earned.", "PASS"),
        (6, "Under TT-3.2, each case earns the rate claimed.", "FAIL"),
        (22, "Under TT-3.3, an allowance cannot be claimed twice.", "PASS"),
        (22, "Under TT-3.3, an allowance credited on the invoice is not settled.", "FAIL"),
        (22, "Under TT-3.3, an allowance not credited on the invoice cannot be deducted.", "UNDECIDED"),
        (8, "Under TT-4.1, cases not noted short are accepted as delivered.", "PASS"),
        (8, "Under TT-4.1, cases noted short are accepted as delivered.", "FAIL"),
        (8, "Under TT-4.1, a shortage counts only if we note it.", "UNDECIDED"),
        (14, "Under TT-4.2, a telephone call does not count.", "PASS"),
        (14, "Under TT-4.2, a telephone call counts.", "FAIL"),
        (20, "Under TT-5.1, a deduction must be taken within 90 days of the invoice date.", "PASS"),
        (20, "Under TT-5.1, a deduction must be taken within 90 days of delivery.", "FAIL"),
    ],
)
def test_a_restated_clause_passes_only_as_the_rule_file_puts_it(number, sentence, expected):
    assert altered(number, sentence) == expected


@pytest.mark.parametrize(
    ("number", "change", "expected"),
    [
        (1, "can accept only part of => cannot accept", "UNDECIDED"),
        (1, "Deduction HGR-D96452 is declined, as you paid below list.", "UNDECIDED"),
        (1, "We cannot accept the deduction in full.", "PASS"),
        (1, "We decline the rest of the deduction.", "PASS"),
        (1, "We cannot accept any of the deduction.", "FAIL"),
        (1, "Please repay the whole deduction.", "FAIL"),
        (1, "TT-2.1 allows this.", "UNDECIDED"),
        (6, "We accept the excess.", "UNDECIDED"),
        (8, "We accept the 13 cases noted short.", "PASS"),
        (8, "We deny the 13 cases noted short.", "UNDECIDED"),
        (8, "We accept the remaining 29 cases.", "UNDECIDED"),
        (2, "The allowance was earned.", "UNDECIDED"),
        (2, "We agree with your deduction.", "FAIL"),
    ],
)
def test_a_letter_grants_and_refuses_only_what_the_decision_does(number, change, expected):
    assert altered(number, change) == expected


@pytest.mark.parametrize(
    ("number", "change"),
    [
        (14, "first reported => last reported"),
        (14, "first reported in writing => first found"),
        (14, "the damage was first => the shortage was first"),
        (14, "the damage was first reported => we first reported the damage"),
        (14, "19 days later => 19 days late"),
        (14, "19 days later => over 19 days later"),
        (14, "19 days later => 19 days after the invoice"),
        (14, "19 days later => 19 days before delivery"),
        (14, "TT-4.2 allows 15 working days."),
        (14, "TT-4.2 does not allow 15 days."),
        (20, "was taken on => was denied on"),
        (20, "is dated => was due"),
        (20, "You missed the window by 90 days."),
        (2, "were shipped on => were ordered on"),
        (2, "shipment window => delivery window"),
        (2, "PA-4474 has expired."),
        (2, "BOL-506392 is for another invoice."),
        (1, "set the list price at => raised the list price by"),
        (1, "The list price was not 12.59."),
        (1, "Please repay at least 282.00."),
        (6, "You claimed => You repaid"),
        (8, "your receiver => our receiver"),
        (8, "13 short => 13 delivered"),
        (8, "noted 13 => wrongly noted 13"),
        (8, "Your receiver noted all the cases short."),
        (18, "The 60 cases were short."),
        (22, "this promotion => another promotion"),
    ],
)
def test_a_word_that_nothing_accounts_for_spoils_true_figures(number, change):
    assert altered(number, change) != "PASS"


@pytest.mark.parametrize(
    ("number", "sentence"),
    [
        (18, "You say the cases were short."),
        (8, "No quarrel with the other 13."),
        (1, "We cannot pay the claim in full."),
        (1, "We agree that the invoice was too high, but only down to 12.59 per case."),
        (8, "You claimed 29 more cases than were noted."),
        (14, "Your report was 4 days late."),
        (22, "You were billed net of the 3.00 allowance."),
        (6, "We have no record of a higher rate."),
        (14, "We did not receive written notice until 4 July 2026."),
    ],
)
def test_a_true_sentence_that_looks_false_is_not_failed(number, sentence):
    assert altered(number, sentence) != "FAIL"


@pytest.mark.parametrize(
    ("number", "true", "false"),
    [
        (8, "The other 29 were not noted at signing.", "The other 13 were not noted at signing."),
        (6, "We cannot accept the part above.", "We cannot accept the part below."),
        (1, "On 9 October 2025 the list price was 12.59.", "On 9 October 2025 you paid 12.12 per case."),
    ],
)
def test_a_name_or_a_negation_goes_to_the_word_that_it_belongs_to(number, true, false):
    assert altered(number, true) == "PASS" != altered(number, false)


@pytest.mark.parametrize(
    ("number", "true", "false"),
    [
        (1, "The rest is denied.", "The rest is also denied."),
        (1, "Please repay a total of 282.00.", "Please repay a further 282.00."),
        (1, "You owe 282.00 in total.", "You paid 12.12 in total."),
        (1, "You paid 0.47 per case short of list.", "You paid 12.12 per case above list."),
        (1, "Your order is dated 9 October 2025.", "Your payment is dated 9 October 2025."),
        (1, "PN-595 sets the price.", "INV-3559023 sets the price."),
        (1, "On 9 October 2025, list was 12.59.", "On 9 October 2025, list was 12.12."),
        (1, "It was not the 12.12 paid but the 12.59 listed.", "List was not the 12.59 listed but the 12.12 paid."),
        (1, "Your price, 12.12, is lower than list.", "Your price, 12.12, is higher than list."),
        (2, "PA-4474 governs the window.", "PC-2237 governs the window."),
        (2, "The window was amended by PA-4474.", "The window was amended by PC-2237."),
        (2, "The window does not include the ship date.", "The window does not include 1 March 2026."),
        (6, "TT-3.2 does not cover the 5.15 per case you took.", "TT-3.2 does not cover the 4.40 per case."),
        (6, "TT-3.2 limits the claim to 4.40 per case.", "TT-3.2 limits the claim to 5.15 per case."),
        (8, "The 29 cases are considered delivered.", "The 13 cases are considered delivered."),
        (14, "You had 15 days to report.", "You had 19 days to report."),
        (14, "It had closed before your written report.", "It had closed before delivery."),
        (14, "The deadline for reporting was 30 June 2026.", "The deadline was 4 July 2026."),
        (14, "Replies may be sent by mail or through the portal.", "A telephone call is sufficient."),
        (14, "No special form is needed to reply.", "No reply was sent."),
        (20, "Deduction OMW-D94025 on INV-3655911 was late.", "INV-3655911 was late."),
    ],
)
def test_a_true_figure_or_condition_passes_only_in_its_own_role(number, true, false):
    assert altered(number, true) == "PASS" != altered(number, false)


def test_no_allowance_is_due_only_under_a_full_denial():
    assert altered(2, "The allowance is not due.") == "PASS" != altered(6, "The allowance is not due.")


def test_a_heading_is_no_part_of_a_restated_clause():
    rule = "Your reference TRO-D79819: only cases shipped between 1 March 2026 and 1 April 2026"
    assert altered(2, f"{rule} qualify.") == "PASS" != altered(2, f"{rule} do not qualify.")


@pytest.mark.parametrize(
    ("number", "true", "false"),
    [
        (1, "Our trade terms tie the price to the order date.", "Our trade terms tie the price to the invoice date."),
        (2, "TT-3.1 pays only on goods shipped inside the window.", "TT-3.1 pays on goods shipped outside the window."),
        (2, "The allowance applies to shipments during the window.", "It applies to shipments outside the window."),
        (6, "TT-3.2 allows nothing beyond the rate.", "Under TT-3.2, we pay more than the governing rate."),
        (8, "TT-4.1 counts a shortage written on the receipt.", "TT-4.1 counts a shortage written on the claim."),
        (14, "We need written notice within 15 days of delivery.", "We need notice within 15 days of the invoice."),
        (20, "TT-5.1 does not allow this deduction.", "Under TT-5.1, no deduction is allowed."),
        (
            20,
            "Dear Oakmere Wholesale, the deduction was late.",
            "Dear Oakmere Wholesale, under TT-5.1 any date counts.",
        ),
    ],
)
def test_a_rule_may_be_put_in_everyday_words(number, true, false):
    assert altered(number, true) == "PASS" != altered(number, false)


@pytest.mark.parametrize(
    ("number", "true", "false"),
    [
        (1, "The total owed is 600 cases at 0.47, or 282.00.", "The total owed is 600 cases at 12.12, or 282.00."),
        (1, "The difference adds up to 282.00.", "The deduction adds up to 282.00."),
        (1, "You over-deducted 282.00.", "You over-deducted 2,376.00."),
        (6, "You took 0.75 per case too much.", "You took 5.15 per case too much."),
        (6, "The additional 0.75 per case is not payable.", "The 4.40 per case is not payable."),
        (2, "BOL-506392 is dated 25 February 2026.", "The delivery is dated 25 February 2026."),
        (8, "The other 29 cases were signed for without exception.", "42 cases were signed for without exception."),
        (20, "We cannot accept a late deduction.", "We do not accept that the deduction was late."),
        (20, "We received your deduction for 547.20.", "We received your deduction on 29 March 2026."),
        (14, "We received your written report on 4 July 2026.", "We received the goods on 4 July 2026."),
        (14, "Your report reached us on 4 July 2026.", "The goods reached us on 4 July 2026."),
        (14, "After reviewing CB-7275, we deny the claim.", "The damage was reported after our review."),
        (14, "We have reviewed your concealed damage claim, OMW-D70550.", "We reviewed your repayment."),
    ],
)
def test_everyday_phrasing_passes_only_where_it_is_true(number, true, false):
    assert altered(number, true) == "PASS" != altered(number, false)


@pytest.mark.parametrize(
    ("courtesy", "statement"),
    [
        ("You can call us at any time.", "A phone call can be accepted."),
        ("You may send questions by email.", "Damage can be reported by phone."),
        ("We are happy to review your deduction.", "We are happy to accept your deduction."),
        ("We look forward to your answer.", "Our future as partners depends on your answer."),
        ("A reply by email is fine.", "Your deduction is fine."),
        ("We are sorry for any inconvenience.", "We are sorry that we damaged the goods."),
        ("Thank you for your patience.", "We are sorry about the shortage."),
        ("If you have already sent payment, please disregard this.", "Please disregard this."),
    ],
)
def test_a_polite_sentence_that_decides_or_states_something_is_no_courtesy(courtesy, statement):
    assert altered(14, courtesy) == "PASS" != altered(14, statement)


@pytest.mark.parametrize(
    ("number", "sentence"),
    [
        (20, "The window was already closed on 28 June 2026."),
        (14, "The time limit had expired on 4 July 2026."),
        (20, "We decline it on timing."),
        (25, "Deduction HGR-D78724 says that we overbilled."),
        (6, "Our terms do not allow us to pay more than the governing rate."),
        (22, "We gave you this promotion up front."),
        (2, "The shipment fell outside the window in PA-4474."),
    ],
)
def test_a_true_sentence_is_not_failed_for_another_sense_of_its_words(number, sentence):
    assert altered(number, sentence) != "FAIL"
