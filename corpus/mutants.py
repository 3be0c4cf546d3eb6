"""Changes each comparison and constant of CTT-2025 in turn, to test `policy diff` and the cases that the tests use."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta
from typing import Any

import ctt
from corpus.build import drawn
from corpus.ready import facts_of
from corpus.samples import OPEN_BANKS
from ctt.policy import Policy, load_policy
from grammar.facts import Case
from solver.explain.forcing import barred
from solver.theorems.difference import differences

_SWAPS = {"<": "<=", "<=": "<", ">": ">=", ">=": ">", "=": "!=", "!=": "="}
_SITE = re.compile(
    r'"[^"]*"|[|#].*|(?:let|reading) \w+ =|[A-Z][\w.-]*|(?P<operator>[<>!]=|[<>=])|(?P<number>\b\d+)(?:\.\d+)?'
)


def mutants(source: str) -> Iterator[tuple[str, str]]:
    """Each is where and what the change is, and the changed rule file."""
    for site in _SITE.finditer(source):
        if kind := site.lastgroup:
            new = _SWAPS[site[kind]] if kind == "operator" else str(int(site[kind]) + 1)
            line = source.count("\n", 0, site.start()) + 1
            yield f"line {line}: {site[kind]} to {new}", source[: site.start(kind)] + new + source[site.end(kind) :]


def edges(case: Case) -> Iterator[Case]:
    """The boundaries that the generator never draws, because a file that is in order does not reach them."""
    at = next(at for at, line in enumerate(case.lines) if line.item == case.backup.item)
    line: Any = case.lines[at]
    order: Any = case.invoice.order_date
    for value in (0, 1):
        yield case.with_fact("deduction", 0, "amount", value)
        yield case.with_fact("backup", 0, "cases", value)
        yield case.with_fact("lines", at, "off_rate", value)
    yield case.with_fact("backup", 0, "paid", line.price)
    yield case.with_fact("backup", 0, "amendment", case.amendments[0].id if case.amendments else "PA-1")
    yield case.with_fact("terms", 0, "threshold", case.deduction.amount)
    claimed: Any = case.backup.cases
    for short in (1, claimed - 1, claimed) if case.deliveries else ():
        edge = case.with_fact("deliveries", 0, "short", short)
        yield from (
            edge,
            replace(edge, deliveries=(edge.deliveries[0], replace(edge.deliveries[0], id="BOL-1"))),
        )
    other = [replace(n, id=f"{n.id}0", item="1") for n in case.notices]
    yield replace(case, notices=(*case.notices, *other))
    yield replace(case, notices=(*case.notices, *other, *(replace(n, id="PN-1", effective=order) for n in other[:1])))
    for n in range(len(case.notices)):
        yield from (case.with_fact("notices", n, "effective", order - timedelta(days)) for days in (0, 1))
    for field in ("reference", "kind"):
        yield from (case.with_fact("citations", 0, field, entry.id) for entry in case.log[:1] if case.citations)


def outcomes(policy: Policy, cases: list[Case]) -> Iterator[object]:
    checker = ctt.Checker(policy)
    for case in cases:
        ruling = checker.ruling(case, batch=True)
        row = ruling.row and (ruling.row.decision, ruling.row.clause, ruling.row.reason)
        yield (
            row,
            ruling.amount,
            ruling.route,
            ruling.cited,
            ruling.possible(),
            ruling.amount and {*barred(ruling.judge)},
        )


def main() -> None:
    policy, counts = load_policy(), Counter[str]()
    cases = [facts_of(case) for case, _ in drawn(OPEN_BANKS, 1, range(600))]
    cases += [edge for case in cases[:80] for edge in edges(case)]
    expected = list(outcomes(policy, cases))
    for change, source in mutants(policy.source):
        try:
            mutant = Policy(source, "mutant.ctt")
        except ctt.CttError:
            counts["refused on load"] += 1
            continue
        difference = next(differences(policy.logic, mutant.logic, 2), None)
        if difference is None:
            result = "proved equivalent"
        elif not difference[1]:
            result = "NO EXAMPLE"
        else:
            caught = any(a != b for a, b in zip(expected, outcomes(mutant, cases), strict=True))
            result = "differs, and is caught" if caught else "differs, and is NOT CAUGHT"
        counts[result] += 1
        print(f"{change}: {result}", flush=True)
    print(dict(counts))
    raise SystemExit(any("NO" in result for result in counts))


if __name__ == "__main__":
    main()
