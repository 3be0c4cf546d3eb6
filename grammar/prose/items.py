"""Finds which item each count in a receiver's notation is of."""

from grammar.prose.doubt import Doubt, unexplained
from grammar.prose.phrases import Passage, Word, first, meant


def items_of(passage: Passage, counts: list[Word], claimed: str) -> dict[Word, str]:
    """The item that each count is of, where the text names one."""
    products = [word for word in passage.find("product") if not word.has("denied")]
    if not products:
        return {}
    items: dict[Word, str] = {}
    for sentence in passage.sentences:
        its_counts = [word for word in counts if word.sentence is sentence]
        if len(its_counts) > 1:
            named = _distinct([word for word in products if word.sentence is sentence and not _said_whole(word)])
            if len(named) > 1 and (part := next(filter(_is_a_part, its_counts), None)):
                raise _unclear(part)
            if len(named) == len(its_counts):
                items.update((count, product.value) for count, product in zip(its_counts, named, strict=True))
    for count in counts:
        if count not in items and (product := _product_of(count, products)):
            if product.value != claimed and _is_busy_elsewhere(product, count, counts):
                raise _unclear(count)
            items[count] = product.value
    return items


def _unclear(count: Word) -> Doubt:
    return Doubt(f"which item {unexplained(count)} is of is unclear")


def _is_a_part(count: Word) -> bool:
    """`24 short, of which 14 are ...` and `14 of them`."""
    pairs = ((count.step(at), count.step(at + 1)) for at in (-2, 1))
    of_a_total = any(of.text == "of" and (total.text == "which" or total.has("plural")) for of, total in pairs)
    return of_a_total or count.step(-1).text in ("including", "incl")


def _is_busy_elsewhere(product: Word, count: Word, counts: list[Word]) -> bool:
    """A count is not set aside as another item's on the strength of a distant mention alone."""
    if product.clause is count.clause:
        return False
    return product.clause.has("other") or any(word.value != count.value and word in counts for word in product.clause)


def _product_of(count: Word, products: list[Word]) -> Word | None:
    for group in (count.clause, count.segment, count.sentence, count.passage):
        named = [word for word in group if word in products and (group is count.clause or not _said_whole(word))]
        if len({word.value for word in named}) > 1:
            nearest = first([*count.after("count")[:4], *count.before("count")], "product")
            if not nearest.tags:
                raise _unclear(count)
            return nearest
        if named:
            return named[0]
    return None


def _said_whole(product: Word) -> bool:
    """It is named only to say that it all came."""
    clause = product.clause
    if len(meant(clause)) < 3 and not clause.has("complete", "fine", "count") and product.step(1).tags:
        clause = product.step(1).clause
    if clause.has("short"):
        return False
    came = clause.has("complete", "fine") or (clause.has("all") and clause.has("got"))
    return clause.has("denial") or (came and not clause.has("back", "except"))


def _distinct(products: list[Word]) -> list[Word]:
    return [word for at, word in enumerate(products) if not at or products[at - 1].value != word.value]
