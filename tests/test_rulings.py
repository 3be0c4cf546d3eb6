"""What happens where the policy is silent."""

import pytest

import ctt
from corpus.traps import BASES, case_text
from tests.cases import decide

FULL, PARTIAL, VALID, HOLD, ASK = "DENY-FULL", "DENY-PARTIAL", "VALID-NO-LETTER", "HOLD-EVIDENCE-MISSING", None
CONFIRMATION, OLD_NOTICE = BASES["amendment"]["promotions"], BASES["notice"]["notices"]
SHORT = BASES["claim"]["backup"]
SECOND = (
    "BOL-500101   invoice INV-3000100   purchase order PO-700100   shipped 2026-03-12   delivered 2026-03-17   cases 780"
    "\n  Receiver notation: "
)


def amended(*amendments, **changes):
    return case_text("amendment", promotions="\n".join([CONFIRMATION, *amendments]), **changes)


def rate(number, price, signed):
    return f"PA-{number} sets PC-2100 at {price} per case. Countersigned by both parties on {signed} 2026."


def noticed(*notices, **changes):
    return case_text("notice", notices="\n".join([OLD_NOTICE, *notices]), **changes)


def listed(number, price, effective):
    return f"PN-{number} lists item 44121 at {price} per case for orders dated on or after {effective}."


def noted(notation, **changes):
    return case_text("notation", notation=notation, **changes)


def cites(sentence, log="no entries"):
    return case_text("claim", backup=f"{SHORT} {sentence}", log=log)


def damaged(sentence, **changes):
    return case_text("damage", backup=f"24 cases of item 44121 had concealed damage. {sentence}", **changes)


VALID_SHORTAGE = noted("24 cases short.")
RULINGS = {
    "day 120 of 120": (noted("24 cases short.", taken="2026-07-10"), VALID),
    "day 121 of 120": (noted("24 cases short.", taken="2026-07-11"), FULL),
    "last day of the window": (amended(rate(4100, "3.00", "9 March")).replace("to 31 March", "to 12 March"), VALID),
    "signed on the last confirmed day": (amended(rate(4100, "3.00", "31 March")), VALID),
    "signed a day late": (amended(rate(4100, "3.00", "1 April")), PARTIAL),
    "effective on the order date": (noticed(listed(200, "20.00", "27 February 2026")), FULL),
    "text above the title": ("PN-200 lists 44121 at 20.00 from 1 January 2026.\n" + noticed(), VALID),
    "an unread line above a record": (case_text("notice", notices=f"see the binder\n{OLD_NOTICE}"), ASK),
    "an unread line below a record": (noticed("zzz qqq xxx"), ASK),
    "an unread line in a list that is not used": (noted("24 cases short.", notices="see the binder"), VALID),
    "a missing section": (noticed().replace("PRICE NOTICES ON FILE\n", "").replace(f"  {OLD_NOTICE}\n", ""), ASK),
    "an empty section": (noticed().replace(f"  {OLD_NOTICE}\n", ""), ASK),
    "no end of file": (noticed().replace("END OF FILE", ""), ASK),
    "remarks": (noticed(log="Our own log only.\nno entries").replace("\n\nDECLARED", "\n  Customer details are private.\n\nDECLARED"), VALID),
    "a remark in the terms": (noticed().replace("invoice date\n", "invoice date\n  doubled for this account\n"), ASK),
    "a phrase that could reverse": (noticed(listed(200, "20.00", "1 January 2026") + " Later rescinded."), ASK),
    "day or month first, both in force": (noticed(listed(200, "20.00", "01/02/2026")), FULL),
    "day or month first": (noticed(listed(200, "20.00", "03/02/2026")), ASK),
    "another date gives the order": (noticed(listed(200, "20.00", "03/02/2026"), taken="20/04/2026"), FULL),
    "another date gives the other order": (noticed(listed(200, "20.00", "03/02/2026"), taken="04/20/2026"), VALID),
    "figures disagree on a valid claim": (noted("24 cases short.", amount="500.00"), ASK),
    "figures disagree on a partial denial": (noted("6 cases short.", amount="100.00"), ASK),
    "figures disagree on a full denial": (noted("Nothing short.", amount="500.00"), ASK),
    "figures disagree on a late deduction": (noted("Nothing short.", amount="500.00", taken="2026-08-01"), FULL),
    "an amount of zero": (noted("Nothing short.", amount="0.00"), ASK),
    "a negative amount": (noted("Nothing short.", amount="-480.00"), ASK),
    "zero cases": (noted("Nothing short.", backup="0 cases of item 44121 were not delivered."), ASK),
    "paid above the invoiced price": (noticed(listed(200, "20.00", "1 January 2026"), backup="We paid 21.00 per case for 600 cases of item 44121."), ASK),
    "an item on no line": (noted("24 cases short.", backup="24 cases of item 99999 were not delivered."), ASK),
    "more than was invoiced": (noted("700 cases short.", backup="700 cases of item 44121 are missing.", amount="14,000.00"), ASK),
    "the backup names another invoice": (noted("24 cases short.", backup=f"{SHORT} See invoice INV-3000199."), ASK),
    "the backup has another reference": (VALID_SHORTAGE.replace("reference KMK-D70100", "reference KMK-D70199"), ASK),
    "the header names another invoice": (VALID_SHORTAGE.replace("  INV-3000100\n", "  INV-3000199\n"), ASK),
    "an unknown type": (noted("24 cases short.", type="FREIGHT"), ASK),
    "an unknown type, taken late": (noted("24 cases short.", type="FREIGHT", taken="2026-08-01"), FULL),
    "an item on two lines": (noticed(listed(200, "20.00", "1 January 2026")).replace("51307  Apricot jam 340 g x 6        180       15.00", "44121  Rolled barley    600   21.00"), ASK),
    "one id on two records": (noticed(listed(100, "20.00", "1 January 2026")), ASK),
    "the same record twice": (noticed(OLD_NOTICE), VALID),
    "delivered before it shipped": (damaged("We wrote to you on 20 March 2026.").replace("shipped 2026-03-12", "shipped 2026-03-18"), ASK),
    "two deliveries, both valid": (noted("24 cases short.", deliveries=SECOND + "30 cases short."), VALID),
    "two deliveries that differ": (noted("24 cases short.", deliveries=SECOND + "Nothing short."), ASK),
    "two deliveries, both partial": (noted("6 cases short.", deliveries=SECOND + "6 cases short."), ASK),
    "an agreement": (cites("This is as agreed with your rep."), FULL),
    "an email with no day": (cites("See our March email."), FULL),
    "a dated call": (cites("See our telephone call of 3 April 2026."), FULL),
    "ids that are no correspondence": (cites("See KMK-D70100, INV-3000100, PO-700100, BOL-500100 and PN-100."), FULL),
    "a held email": (cites("See our email of 3 April 2026.", "CR-1001   2026-04-03   email   Asks for a statement."), FULL),
    "the right day, another kind": (cites("See our email of 3 April 2026.", "CR-1001   2026-04-03   fax   Asks for an email."), HOLD),
    "a reference inside another entry": (cites("See KMK-C4471.", "CR-1001   2026-04-03   fax   Asks about KMK-C4471."), HOLD),
    "one of two citations": (cites("See KMK-C4471. See our fax of 4 April 2026.", "CR-1001   2026-04-03   fax   KMK-C4471   Query."), HOLD),
    "a report by email, not on the log": (damaged("We reported the damage by email on 20 March 2026."), ASK),
    "a report in writing": (damaged("We reported it in writing on 20 March."), VALID),
    "the later signature": (amended("PA-4100 sets PC-2100 at 3.00 per case. We signed on 30 March 2026 and the customer countersigned on 2 April 2026."), PARTIAL),
    "signed in time, filed late": (amended(rate(4100, "3.00", "30 March") + " Filed on 3 April 2026."), VALID),
    "signed on no date": (amended("PA-4100 sets PC-2100 at 3.00 per case. Countersigned by both parties."), ASK),
    "no copy had been returned": (amended("PA-4100 sets PC-2100 at 3.00 per case. No countersigned copy had been returned by 20 March 2026."), PARTIAL),
    "an extension does not move the deadline": (amended("PA-4100 extends PC-2100 to 20 April 2026. Countersigned on 9 March 2026.", rate(4101, "3.00", "5 April")), PARTIAL),
    "the latest signature wins": (amended(rate(4101, "3.00", "20 March"), rate(4102, "2.50", "9 March")), VALID),
    "signed on the same day": (amended(rate(4101, "3.00", "9 March"), rate(4102, "2.50", "9 March")), ASK),
    "an amendment to another promotion": (amended(rate(4100, "3.00", "9 March").replace("PC-2100", "PC-2199")), PARTIAL),
    "another promotion covers the item": (amended().replace("PC-2100   confirmed", "PC-2199   confirmed"), HOLD),
    "the item is not in the promotion": (amended().replace("items 44121", "items 51307"), ASK),
    "an amendment that is not on file": (amended(backup=BASES["amendment"]["backup"] + " See PA-4999."), ASK),
    "a credit of 0.00": (amended(allowance="0.00 per case under PC-2100"), PARTIAL),
    "a credit for another promotion": (amended(allowance="2.00 per case under PC-2199"), PARTIAL),
    "a credit for no named promotion": (amended(allowance="2.00 per case"), ASK),
    "received 756 of 780": (noted("Received 756 of 780"), VALID),
    "the driver's count": (noted("Driver says 24 cases short."), FULL),
    "added after signing": (noted("Signed complete. 24 cases short added after signing."), FULL),
    "restacked": (noted("No shortage at receipt. 24 cases restacked at the dock."), FULL),
    "wet": (noted("24 cases wet."), FULL),
    "partly made good": (noted("24 cases short; 18 found before signing."), PARTIAL),
    "short with no count": (noted("Short."), ASK),
    "pallets": (noted("2 pallets short."), ASK),
    "refused": (noted("24 cases refused."), ASK),
    "no notation": (noted("x").replace("    Receiver notation: x\n", ""), ASK),
    "more noted than claimed": (noted("30 cases short."), VALID),
    "never in writing": (damaged("We phoned on 18 March 2026 and wrote nothing before this claim."), FULL),
    "several reports": (damaged("We wrote on 20 March 2026 and wrote again on 2 April 2026."), VALID),
    "notified": (damaged("We notified you on 20 March 2026."), ASK),
    "two notices on one day": (noticed(listed(200, "20.00", "1 June 2025")), ASK),
    "withdrawn in time": (noticed(listed(200, "20.00", "1 January 2026") + " Withdrawn before it took effect."), VALID),
    "postponed": (noticed(listed(200, "20.00", "1 January 2026") + " Postponed to 1 March 2026."), VALID),
    "only a future notice": (case_text("notice", notices="PN-200 moves item 44121 from 18.00 to 20.00 per case from 1 April 2026."), HOLD),
}  # fmt: skip


@pytest.mark.parametrize(("text", "decision"), RULINGS.values(), ids=RULINGS)
def test_ruling(text, decision):
    got = decide(text)
    assert got.decision == decision
    assert bool(got.questions) == (decision is ASK)


def test_a_request_at_the_threshold_goes_to_the_manager():
    routes = [decide(noted("Nothing short.").replace("1,000.00", limit)).send_route for limit in ("480.00", "480.01")]
    assert routes == ["MANAGER-APPROVAL-BEFORE-SEND", "ANALYST-REVIEW-BEFORE-SEND"]


def test_a_setting_gives_the_order_of_day_and_month():
    text = noticed(listed(200, "20.00", "03/02/2026"))
    assert [decide(text, ctt.Checker(date_order=order)).decision for order in ("day", "month")] == [FULL, VALID]


def test_two_deliveries_with_the_same_full_denial_are_both_cited():
    got = decide(noted("Nothing short.", deliveries=SECOND + "Received in full."))
    assert (got.decision, got.evidence) == (FULL, ("BOL-500100", "BOL-500101"))
    assert "delivery_proof" not in got.readings


def test_oddities_that_do_not_change_the_decision_are_flagged():
    assert [code for code, _ in decide(noted("Nothing short.", amount="500.00")).flags] == ["FIGURES-DISAGREE"]
    got = decide(amended(allowance="1.00 per case under PC-2100"))
    assert (got.clause, [code for code, _ in got.flags]) == ("TT-3.3", ["CREDIT-BELOW-RATE"])


def test_an_amendment_that_moves_only_the_last_day_is_required():
    got = decide(amended("PA-4100 moves the last day of PC-2100 to 10 March 2026. Countersigned on 2 March 2026."))
    assert (got.clause, got.evidence) == ("TT-3.1", ("BOL-500100", "PA-4100", "PC-2100"))
    assert "1 March 2026 to 10 March 2026" in got.letter_body


def test_an_open_fact_stays_out_of_the_letter():
    got = decide(noticed(listed(200, "20.00", "1 January 2026")).replace("dated 2026-02-27", "dated 02/03/2026"))
    assert got.decision == FULL and "order is dated" not in got.letter_body
    assert "PN-200" in got.letter_body and "INV-3000100" in got.letter_body


def test_a_letter_over_budget_loses_optional_sentences_and_then_is_withheld():
    def body(length):
        return decide(noted("Nothing short.").replace("KMK-D70100", "KMK-D" + "7" * length))

    assert body(5).letter_body.endswith("review them.")
    assert body(330).letter_body.endswith("Please repay 480.00.")
    got = body(500)
    assert (got.decision, got.letter_body, got.flags[0][0]) == (FULL, None, "LETTER-WITHHELD")


def test_a_question_quotes_its_line_and_gives_the_range_of_the_amount():
    got = decide(noted("Short.")).to_json()
    assert [(q["id"], q["line"], q["quote"]) for q in got["questions"]] == [
        ("BOL-500100.short", 27, "Receiver notation: Short.")
    ]
    assert [(p["decision"], p["amount_requested"], p["amount_range"]) for p in got["possible"]] == [
        (FULL, "480.00", None),
        (PARTIAL, None, ["20.00", "460.00"]),
        (VALID, None, None),
    ]
