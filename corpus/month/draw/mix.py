"""Draws the whole quarter, keeping the outcomes to their shares."""

from collections.abc import Callable
from functools import partial
from random import Random

from corpus.month.draw import unsaleables
from corpus.month.draw.dealer import Dealer, deck, scenes
from corpus.month.draw.ledger import Intent
from corpus.month.draw.stories import STORIES
from corpus.month.draw.trade import Trade
from corpus.month.draw.undecided import ASKED, HELD
from corpus.month.quarter import EVERY_CHEQUE
from corpus.month.records import Tables, days

SHARES = {"valid": 0.45, "denied": 0.45, "held": 0.06, "asked": 0.04}


def singles(valid: bool) -> list[Callable[[Dealer], None]]:
    return [partial(Dealer.single, scene=scene) for scene in scenes(valid)]


def quiet_trade(trade: Trade, count: int) -> None:
    """Sales that nobody disputes, though a few arrive short, late or with no notice."""
    for cheque in EVERY_CHEQUE:
        for _ in range(3 + count // 500):
            sale = trade.sell(
                cheque.customer,
                cheque.dated - days(trade.between(25, 27)),
                lines=trade.between(2, 5),
                days_late=1 if trade.chance(0.06) else None,
                asn_minutes=None if trade.chance(0.04) else -trade.between(120, 1000),
            )
            if trade.chance(0.08):
                trade.note_short(sale, next(iter(sale.lines)), trade.between(1, 12))


def draw(count: int, rng: Random) -> tuple[Tables, dict[str, Intent]]:
    dealer = Dealer(rng)
    plots = {"valid": singles(True), "denied": singles(False) + STORIES, "held": HELD, "asked": ASKED}
    decks = {outcome: deck(cards, rng) for outcome, cards in plots.items()}
    ledger = dealer.ledger
    monthly = min(count // 20, unsaleables.MOST)
    quiet_trade(dealer.trade, count)
    to_come = {"valid": monthly / 2, "denied": monthly / 2, "held": 0, "asked": 0}
    while (total := len(ledger.intents) + monthly) < count:
        behind = max(SHARES, key=lambda outcome: SHARES[outcome] * total - ledger.outcomes[outcome] - to_come[outcome])
        next(decks[behind])(dealer)
    unsaleables.draw(dealer, monthly)
    return dealer.trade.tables, ledger.intents
