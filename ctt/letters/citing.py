"""Checks a draft's sentences and citations against a case file."""

from collections.abc import Iterator

from ctt.letters.reading import Reading, read_letter
from ctt.letters.verifying import Places
from ctt.results.verdict import Finding, Verdict
from grammar.display import listed
from grammar.letters.parts import Letter
from solver.explain.forcing import barred
from solver.explain.glossary import counterexample
from solver.prove import proof
from solver.prove.ruling import Ruling


class CaseChecks:
    """With `counterexamples`, a missing citation comes with a file that shows why it is needed."""

    def __init__(self, ruling: Ruling, counterexamples: bool = True) -> None:
        self._ruling, self._counterexamples, self.rules = ruling, counterexamples, ruling.judge.model.rules

    def read(self, letter: Letter, due: int | None) -> Reading:
        return read_letter(letter, self._ruling, due)

    def citations(self, ids: Places, denies: bool, verdict: Verdict) -> Iterator[Finding]:
        ruling, counterexamples, judge = self._ruling, self._counterexamples, self._ruling.judge
        case = judge.case
        if {*map(judge.id, ruling.required)} <= ids.keys() <= {*map(judge.id, ruling.cited)}:
            # The ruling's own citations are proved.
            return
        on_file = {record.id: (kind, at) for kind, at, record in case.records()}
        cited = [on_file[id] for id in ids if id in on_file]
        for id in ids:
            if id not in on_file and case.unread:
                verdict.unchecked.append(f"({id} may be in the part of the file that was not read.)")
            elif id not in on_file:
                yield Finding(
                    "RECORD-NOT-ON-FILE", f"{id} is not on the file", "cite only records on the file", *ids[id]
                )
        banned = barred(judge, cited)
        for place, why in banned.items():
            id = judge.id(place)
            if why:
                yield Finding("FORBIDDEN-RECORD", why.rstrip("."), f"do not name {id}, even to dismiss it", *ids[id])
            else:
                verdict.unchecked.append(f"(Whether {id} may be cited rests on an open fact.)")
        if ruling.amount is None or not denies:
            return
        missing = [place for place in ruling.required if place not in cited]
        # The procedure does not make a letter name the supporting records, so the proof may use them unnamed.
        granted = [*dict.fromkeys([*cited, *(place for place in ruling.cited if place not in ruling.required)])]
        example = (
            missing and counterexamples and counterexample(ruling, [place for place in cited if place not in banned])
        )
        for place in missing:
            message = f"{judge.id(place)} must be cited" + (f". {example.rstrip('.')}" if example else "")
            yield Finding("MISSING-EVIDENCE", message, f"cite {listed([judge.id(place) for place in ruling.required])}")
        # An instance needs no more proof, as adding a record never breaks an entailment.
        if ruling.proofs and not (missing or banned) and set(granted) != set(ruling.cited):
            unmet = [each for each in proof.citations(judge, ruling.rows, ruling.amount, granted) if not each.met]
            verdict.unchecked += [f"(It is not proved that {each.meaning}.)" for each in unmet]
