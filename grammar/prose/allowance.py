"""Reads an invoice line's off-invoice cell."""

from typing import Any

from grammar.facts import Open, one_of
from grammar.prose.doubt import Doubt, account, use
from grammar.prose.phrases import Passage

NOTHING = ("none", "n/a", "na", "nil", "no", "-", "--", "—", "–", "0")


def read_allowance(passage: Passage) -> dict[str, Any]:
    rates, ids = passage.find("money"), passage.find("id")
    use(rates, ids)
    try:
        if not rates:
            raise Doubt("the cell gives no rate" if passage else "the cell is empty")
        account(passage, ("credit", "unit"), "not", "withdraw", "future", "unsigned", "condition", "hedge")
    except Doubt as doubt:
        return dict.fromkeys(("off_rate", "off_promotion"), Open(str(doubt)))
    rate = one_of("the cell gives several rates", *(word.value for word in rates))
    return {"off_rate": rate, "off_promotion": one_of("the cell does not name one promotion", *(w.value for w in ids))}
