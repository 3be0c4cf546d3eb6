"""The only module that talks to Z3."""

import json
import re
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import z3

from solver.encode.terms import Node, Term, Variable, and_, differ, eq, le, not_, sort_of
from solver.prove.smtlib import Printer

RLIMIT = 3_000_000
"""Z3's own measure of work. Unlike a timeout, it does not depend on the machine's speed."""
SURVEY_RLIMIT = 5 * RLIMIT
"""For a query about every case of a policy."""
LARGEST_SHRUNK = 200
"""A larger core is given as Z3 found it: each member would cost a query on the whole of it."""
Status = Literal["sat", "unsat", "unknown"]


class _Unknown:
    def __repr__(self) -> str:
        return "UNKNOWN"

    def __bool__(self) -> bool:
        raise TypeError("an unknown value is neither true nor false")


UNKNOWN: Any = _Unknown()
"""Stands for a value that the premises do not force."""


class Premise(NamedTuple):
    term: Term
    note: str = ""


@dataclass(frozen=True, slots=True)
class Reply:
    status: Status
    values: tuple[Any, ...] = ()

    def __bool__(self) -> bool:
        raise TypeError("compare the status: `unknown` is neither yes nor no")


class _Thread(threading.local):
    """Z3 objects are not thread-safe, so each thread has its own context. Its provers take turns in it."""

    context: Any = None
    limit = RLIMIT
    loaded: object = None
    sent = 0
    """How many commands of the `loaded` printer the context has."""
    busy = False
    """A query is open. If the next one finds it so, an exception has cut it short."""
    pending = ""
    """Commands that can wait for the next call, as each call costs more than most commands."""

    def run(self, commands: str) -> str:
        if self.context is None:
            self._open()
        commands, self.pending = self.pending + commands, ""
        with _uninterrupted() if "(check-sat" in commands else nullcontext():
            return str(z3.Z3_eval_smtlib2_string(self.context.ref(), commands))

    def _open(self) -> None:
        """Options are also set for the whole process. The context keeps its limit, so that one is put back."""
        with _opening:
            self.context, self.pending, limit = z3.Context(), "", z3.get_param("rlimit")
            options = (":produce-unsat-assumptions true", f":rlimit {self.limit}")
            self.run("".join(f"(set-option {option})" for option in options) + "(push 1)")
            z3.set_param("rlimit", limit)

    def restart(self, limit: int) -> None:
        self.context, self.loaded, self.limit = None, None, limit

    def pop(self) -> None:
        self.pending, self.busy = "(pop 1)", False

    def begin(self) -> None:
        if self.busy:
            self.restart(self.limit)
        self.busy = True


_thread, _opening = _Thread(), threading.RLock()
_settings: list[str] = []
"""For each query that is running, what `ctrl_c` was before it."""


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """With `ctrl_c` on, Z3 would take a person's interrupt for itself. It is one setting for the whole process."""
    with _opening:
        _settings.append(z3.get_param("ctrl_c"))
        z3.Z3_global_param_set("ctrl_c", "false")
    try:
        yield
    finally:
        with _opening:
            z3.Z3_global_param_set("ctrl_c", _settings.pop())


@contextmanager
def surveying() -> Iterator[None]:
    """Gives queries more work, and a new context: the work that one takes varies with what its context did before."""
    _thread.restart(SURVEY_RLIMIT)
    try:
        yield
    finally:
        _thread.restart(RLIMIT)


class Prover:
    """Answers queries under the premises that `known` gives for each variable that they mention.

    `fold` rewrites each term to an equal one first. Z3 is not asked what that alone settles.
    `samples` gives the values of terms in a few cases that meet the premises, which spares Z3 finding such cases.
    """

    def __init__(
        self,
        known: Callable[[Variable], Premise | None] = lambda _: None,
        fold: Callable[[Sequence[Term]], list[Term]] = list,
        samples: Callable[[Sequence[Term]], list[Sequence[Any]]] = lambda _: [],
    ) -> None:
        self._known, self._fold, self._samples = known, fold, samples
        self._printer = Printer()
        self._asserted: set[Term] = set()
        self._retried = False

    def check(self, *terms: Term, want: Sequence[Term] = ()) -> Reply:
        """Whether `terms` can all hold and, if so, the values of `want` in one such case."""
        claim, *want = self._fold([and_(*terms), *want])
        asked = [term for term in want if isinstance(term, Node)]
        if claim is False or (claim is True and not asked):
            return Reply("sat", tuple(want)) if claim else Reply("unsat")
        query, *texts = self._print([claim, *asked])
        _thread.begin()
        status = self._solve_whole(f"(push 1)(assert {query})(check-sat)")
        found = iter(self._values(asked, texts) if status == "sat" else ())
        _thread.pop()
        if status != "sat":
            return Reply(status)
        return Reply(status, tuple(next(found) if isinstance(term, Node) else term for term in want))

    def proves(self, claim: Term, *premises: Term) -> bool:
        return self.check(*premises, not_(claim)).status == "unsat"

    def varies(self, terms: Sequence[Term]) -> bool:
        """The samples alone show that one of `terms` can have two values."""
        return len({*map(tuple, self._samples(self._fold(terms)))}) > 1

    def settled(self, terms: Sequence[Term]) -> list[Any]:
        """The one value that each term can have, or UNKNOWN."""
        terms = self._fold(terms)
        values: list[Any] = list(terms)
        same = [i for i, term in enumerate(terms) if isinstance(term, Node)]
        wanted = [terms[i] for i in same]
        found = self._samples(wanted) or [self.check(want=wanted).values or [UNKNOWN] * len(same)]
        for i, (first, *others) in zip(same, zip(*found, strict=True), strict=True):
            values[i] = first if all(other == first for other in others) else UNKNOWN
        while same := [i for i in same if values[i] is not UNKNOWN]:
            wanted = [terms[i] for i in same]
            reply = self.check(differ(wanted, [values[i] for i in same]), want=wanted)
            if reply.status == "unsat":
                break
            for position, i in enumerate(same):
                if reply.status == "unknown" or reply.values[position] != values[i]:
                    values[i] = UNKNOWN
        return values

    def possible(self, term: Term, candidates: Sequence[int], *premises: Term) -> list[int]:
        """The values among `candidates`, which must cover all of `term`'s, that are not ruled out."""
        found: list[int] = []
        while (reply := self.check(*premises, *(not_(eq(term, v)) for v in found), want=[term])).status == "sat":
            found.append(reply.values[0])
        if reply.status == "unknown":
            return [v for v in candidates if v in found or not self.proves(not_(eq(term, v)), *premises)]
        return sorted(found)

    def least(self, term: Term, floor: int, *premises: Term) -> int | None:
        """The least value of `term`, counting all below `floor` as `floor`. None if that cannot be proved."""
        reply = self.check(*premises, want=[term])
        if reply.status != "sat":
            return None
        low, high = floor, max(floor, reply.values[0])
        # The least is often the value in hand, or at the floor. The first is tried again when halving finds nothing.
        guesses = [floor + 1, high - 1]
        while low < high:
            halving = not guesses
            probe = (low + high) // 2 if halving else min(max(guesses.pop(), low), high - 1)
            reply = self.check(*premises, le(term, probe), want=[term])
            if reply.status == "unknown":
                return None
            low, high = (low, max(floor, reply.values[0])) if reply.status == "sat" else (probe + 1, high)
            guesses += [high - 1] * (halving and reply.status == "unsat")
        return high

    def core(self, assumptions: Sequence[Term], *premises: Term) -> list[int] | None:
        """The positions of a minimal set of `assumptions` that contradicts `premises`, or None if all do not.

        Z3's own cores are neither minimal nor stable, so this deletes members in order.
        """
        texts = self._print([*premises, *assumptions])
        setup = "".join(f"(assert {text})" for text in texts[: len(premises)]) + "".join(
            f"(declare-const a!{i} Bool)(assert (=> a!{i} {text}))" for i, text in enumerate(texts[len(premises) :])
        )

        def refute(members: list[int], before: str = "") -> set[int] | None:
            if not before and _thread.loaded is not self._printer:
                return None
            solve = self._solve_whole if before else self._solve
            if solve(f"{before}(check-sat-assuming ({' '.join(f'a!{i}' for i in members)}))") != "unsat":
                return None
            return set(map(int, re.findall(r"\d+", _thread.run("(get-unsat-assumptions)"))))

        kept = list(range(len(assumptions)))
        _thread.begin()
        enough = refute(kept, f"(push 1){setup}")
        if enough is not None and len(enough) <= LARGEST_SHRUNK:
            for member in range(len(assumptions)):
                rest = [i for i in kept if i != member]
                if member not in enough:
                    kept = rest
                elif (smaller := refute(rest)) is not None:
                    kept, enough = rest, smaller
        _thread.pop()
        return None if enough is None else sorted(enough)

    def script(self, *terms: Term) -> list[str]:
        """The query as SMT-LIB commands that stand alone, with the premises that it depends on."""
        alone = Prover(self._known)
        texts = alone._print(terms, notes=True)
        return [*alone._printer.commands, *(f"(assert {text})" for text in texts), "(check-sat)"]

    def _print(self, terms: Sequence[Term], notes: bool = False) -> list[str]:
        printer = self._printer
        texts = printer.print(terms)
        while printer.fresh:
            fresh, printer.fresh = printer.fresh, []
            premises = [p for p in dict.fromkeys(map(self._known, fresh)) if p and p.term not in self._asserted]
            self._asserted.update(premise.term for premise in premises)
            for premise, text in zip(premises, printer.print(premise.term for premise in premises), strict=True):
                note = f" ; {json.dumps(premise.note)[1:-1]}" if notes and premise.note else ""
                printer.commands.append(f"(assert {text}){note}")
        return texts

    def _solve_whole(self, query: str) -> Status:
        """A used context can fail at what a new one finds easy, so a prover's first `unknown` is tried in a new one."""
        used = _thread.context is not None
        status = self._solve(query)
        if status == "unknown" and used and not self._retried:
            self._retried = True
            _thread.restart(_thread.limit)
            return self._solve(query)
        return status

    def _solve(self, query: str) -> Status:
        start = ""
        if _thread.loaded is not self._printer:
            start, _thread.sent = "(pop 1)(push 1)", 0
        commands = self._printer.commands
        try:
            answer = _thread.run(start + "".join(commands[_thread.sent :]) + query).strip()
        except z3.Z3Exception as error:
            if not re.search("canceled|resource limit", str(error)):
                raise
            # Z3 ran out of work part way through the commands, so its state cannot be trusted.
            _thread.restart(_thread.limit)
            return "unknown"
        _thread.loaded, _thread.sent = self._printer, len(commands)
        return "sat" if answer == "sat" else "unsat" if answer == "unsat" else "unknown"

    def _values(self, terms: Sequence[Node], texts: Sequence[str]) -> list[Any]:
        if not terms:
            return []
        rows = _thread.run("".join(f"(eval {text} :completion true)" for text in texts)).splitlines()
        words = {code: word for word, code in self._printer.codes.items()}
        values: list[Any] = []
        for term, row in zip(terms, rows, strict=True):
            if sort_of(term) == "Bool":
                values.append(row == "true")
                continue
            number = -int(row[3:-1]) if row[0] == "(" else int(row)
            if term.sort == "Text" and number not in words:
                # A text that the file never mentions: it gets a name, so that later queries can refer to it.
                words[number] = self._printer.unnamed(number)
            values.append(words[number] if term.sort == "Text" else number)
        return values
