"""Reads a log entry: the kind, date and reference of the correspondence, and nothing that it says."""

from typing import Any

from grammar.facts import Open, one_of
from grammar.prose.doubt import unexplained
from grammar.prose.phrases import Passage, Word, any_has, meant

KINDS = ("email", "letter", "fax")


def kind_of(word: Word) -> str:
    return next((kind for kind in KINDS if kind in word.tags), "call" if word.has("oral") else "other").upper()


def read_entry(passage: Passage) -> dict[str, Any]:
    """Ids that name other records on the file come marked as used."""
    dates = passage.find("date")
    alone = [word for word in dates if len(word.segment) <= 3] or [w for w in dates if w.sentence is dates[0].sentence]
    dated = one_of("it does not give one date", *(word.value for word in alone))
    head = alone[0].sentence if alone else passage.sentences[0] if passage.sentences else passage
    kinds = (
        [word for word in passage.find(*KINDS, "oral", "paper") if len(word.segment) == 1]
        or [word for word in head.find(*KINDS) if len(word.segment) <= 3 or alone and word.clause is alone[0].clause]
        or head.find(*KINDS)
        or [word for word in passage.find(*KINDS) if word.sentence is passage.sentences[0] or len(word.sentence) < 7]
        or head.find("oral")
    )
    fields = {"dated": dated, "kind": one_of("it does not give one kind", *map(kind_of, kinds)), "reference": None}
    references = [word for word in passage.find("id") if not word.used]
    own = [word for word in references if _own(word, head is word.sentence)]
    if own:
        fields["reference"] = (
            own[0].value if len(own[0].segment) <= 3 else one_of("it gives several references", *(w.value for w in own))
        )
    elif doubtful := [
        word
        for word in references
        if word.sentence is head
        and not (
            _mentioned(word)
            and len(word.segment) > 4
            and not word.segment.has("date")
            or any_has(word.before()[:4], "replying")
        )
    ]:
        fields["reference"] = Open(f"{unexplained(doubtful[0])} may be its own reference", (doubtful[0].value, None))
    return fields


def _own(reference: Word, in_head: bool) -> bool:
    if len(reference.segment) == 1 or reference.at == 0:
        return True
    labelled = any_has(reference.before()[:3], "reference", "number", *KINDS) or len(meant(reference.clause)) < 4
    return (
        labelled
        and not _mentioned(reference)
        and (in_head or len(reference.sentence) < 7 or reference.sentence is reference.passage.sentences[0])
    )


def _mentioned(reference: Word) -> bool:
    return any_has(reference.before(), "mention")
