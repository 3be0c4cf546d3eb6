"""Deals scenes from shuffled decks, so that a small exam still has them all, and makes deductions of them."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import TypeVar

from corpus.month.draw import deals, fines, goods, returns
from corpus.month.draw.ledger import Ledger
from corpus.month.draw.scene import SCENES, Charge, Make, Scene, Setting
from corpus.month.draw.trade import Trade

Card = TypeVar("Card")

# For each type, a scene whose valid side claims exactly what is earned.
PLAIN: dict[str, Make] = {
    **dict.fromkeys(("SHORTAGE", "PRICE"), goods.plain),
    **dict.fromkeys(("BILLBACK", "SCAN"), deals.plain),
    "RETURN": returns.plain,
    **dict.fromkeys(("LATE", "ASN", "DISCOUNT"), fines.plain),
}


def deck(cards: Sequence[Card], rng: Random) -> Iterator[Card]:
    while True:
        yield from rng.sample(cards, len(cards))


def scenes(valid: bool, kind: str = "") -> list[Scene]:
    return [scene for scene in SCENES if scene.valid == valid and kind in ("", scene.type) for _ in range(scene.weight)]


class Dealer:
    def __init__(self, rng: Random) -> None:
        self.rng = rng
        self.trade = Trade(rng)
        self.ledger = Ledger(self.trade)
        self.decks = {(kind, valid): deck(scenes(valid, kind), rng) for kind in PLAIN for valid in (True, False)}

    def more_lines(self, s: Setting, denied_share: float = 0) -> tuple[list[Charge], list[str]]:
        """Further lines and their traps, for as many deductions as keeps a third of them at two to six lines."""
        behind = 3 * self.ledger.with_several_lines <= len(self.ledger.intents)
        charges, traps = [], []
        for _ in range(self.rng.choice((1, 1, 1, 2, 2, 3, 4, 5)) if self.trade.chance(0.8 if behind else 0.1) else 0):
            cards = self.decks[s.type, not self.trade.chance(denied_share)]
            scene = next(scene for scene in cards if s.cheque in scene.cheques)
            charges.append(scene.play(s))
            traps.append(scene.trap)
        return charges, traps

    def single(self, scene: Scene) -> None:
        s = Setting(self.trade, self.rng.choice(scene.cheques), scene.type)
        lead = scene.play(s)
        assert (not lead.requested) == scene.valid, scene.trap
        charges, traps = self.more_lines(s, 0 if scene.valid else 0.45)
        charges.insert(self.trade.between(0, len(charges)), lead)
        deduction = self.ledger.take(s.cheque, s.type, charges, [scene.trap, *traps])
        if not scene.valid and self.trade.chance(0.3):
            self.ledger.repay(deduction)
