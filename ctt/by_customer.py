"""What a `Checker` is when customers have different rule files."""

from __future__ import annotations

import tomllib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from ctt.checker import CaseOrPath, Checker
from ctt.intake.inputs import Located, Paths, Place
from ctt.policy import bundled, load_policy
from ctt.results.decision import Decision, unreadable
from grammar.diagnostic import CttError
from grammar.keys import plain_name, plainly_another
from grammar.text import decode, read_bytes

if TYPE_CHECKING:
    from ctt.auditing.checking import Audited
    from ctt.ledger.answering import Correctable
    from ctt.ledger.store import Event
    from ctt.letters.claimed import Draft
    from ctt.results.explanation import Explanation
    from ctt.results.verdict import Verdict

Result = TypeVar("Result")


class Choice(BaseModel):
    """Each rule file is a bundled name, or a path from this file's folder."""

    model_config = ConfigDict(frozen=True, extra="forbid")
    default: str = ""
    customers: dict[str, str]


def _read(path: Path) -> Choice:
    try:
        return Choice.model_validate(tomllib.loads(decode(read_bytes(path))))
    except tomllib.TOMLDecodeError as error:
        raise CttError(f"this is not valid TOML: {error}", file=str(path)) from None
    except ValidationError as error:
        problem, hint = error.errors()[0], 'under [customers], write lines such as "Acme Stores" = "RETAIL"'
        raise CttError(f"`{'.'.join(map(str, problem['loc']))}`: {problem['msg']}", help=hint, file=str(path)) from None


class ByCustomer(Checker):
    """The input is read under each rule file, and each deduction keeps the result under its customer's own."""

    def __init__(self, policy: str | Path, **settings: Any) -> None:
        self._file, choice = Path(policy), _read(Path(policy))
        if not (names := [*dict.fromkeys(filter(None, [choice.default, *choice.customers.values()]))]):
            raise CttError("this names no rule file", file=str(policy))
        found = {name: name if name.upper() in bundled() else self._file.parent / name for name in names}
        self._checkers = {name: Checker(load_policy(found[name]), **settings) for name in names}
        self._customers = {name: self._checkers[file] for name, file in choice.customers.items()}
        self._default = self._checkers.get(choice.default)
        self._opened: dict[int, tuple[CaseOrPath, Checker]] = {}
        super().__init__(self._checkers[names[0]].policy, **settings)

    def only_for_case_files(self, what: str) -> None:
        raise CttError(f"{what} takes one rule file", help="name it with --policy", file=str(self._file))

    def _checker_of(self, customer: str) -> Checker | None:
        """A name that may be meant for a listed one does not fall to the default."""
        own = [checker for name, checker in self._customers.items() if plain_name(name) == plain_name(customer)]
        is_another = bool(customer) and all(plainly_another(customer, name) for name in self._customers)
        return own[0] if own else self._default if is_another else None

    def _unplaced(self, decision: Decision) -> Decision:
        whose = f"the customer `{decision.customer}`" if decision.customer else "a customer that was not read"
        why = f"{decision.case}: {self._file.name} gives no rule file for {whose}"
        error = CttError(why, help="add that spelling under [customers], or correct the name", file=decision.path)
        return unreadable(error, self.policy, decision.case)

    def _merged(
        self, results: Callable[[Checker], Iterable[Result]], decision: Callable[[Result], Decision],
        key: Callable[[Result], object], lost: Callable[[Result, Decision], Result],
    ) -> Iterator[Result]:  # fmt: skip
        found: dict[object, dict[Checker, Result]] = {}
        for checker in self._checkers.values():
            seen: dict[object, int] = {}
            for result in results(checker):
                seen[key(result)] = seen.get(key(result), 0) + 1
                found.setdefault((key(result), seen[key(result)]), {})[checker] = result
        read = {
            decision(result).path for each in found.values() for result in each.values() if not decision(result).error
        }
        for each in found.values():
            if not (legible := [result for result in each.values() if not decision(result).error]):
                first = next(iter(each.values()))
                yield from [first] * (len(each) == len(self._checkers) or decision(first).path not in read)
                continue
            own = self._checker_of(decision(legible[0]).customer)
            why = (
                f"{decision(legible[0]).case} cannot be read under {own and own.policy.name}, its customer's rule file"
            )
            misread = unreadable(CttError(why, file=decision(legible[0]).path), self.policy, decision(legible[0]).case)
            yield (
                each[own] if own in each else lost(legible[0], misread if own else self._unplaced(decision(legible[0])))
            )

    def decide_all(
        self, paths: Paths, jobs: int | None = 1, cluster: str | None = None, packets: bool = False
    ) -> Iterator[Decision]:
        places = [paths] if isinstance(paths, str | Path) else [*paths]
        return self._merged(
            lambda checker: checker.decide_all(places, jobs, cluster, packets),
            lambda each: each,
            lambda each: (each.path, each.case),
            lambda _, instead: instead,
        )

    def audit(
        self, paths: Paths, register: str | Path | None = None, jobs: int | None = 1, cluster: str | None = None,
        reasons: bool = False, possible: bool = True,
    ) -> Iterator[Audited]:  # fmt: skip
        from ctt.auditing.checking import Audited
        from ctt.results.verdict import Verdict

        places = [paths] if isinstance(paths, str | Path) else [*paths]
        return self._merged(
            lambda checker: checker.audit(places, register, jobs, cluster, reasons, possible),
            lambda each: each.verdict.expected,
            lambda each: each.row or (each.verdict.expected.path, each.verdict.expected.case),
            lambda each, instead: Audited(Verdict(instead), each.row),
        )

    def _owner(self, case: CaseOrPath, id: str | None = None) -> tuple[CaseOrPath, Checker]:
        if known := self._opened.get(object.__hash__(case)):
            return known
        errors = []
        for checker in self._checkers.values():
            try:
                decision = checker.decide(checker.open(case, id))
            except CttError as error:
                errors.append(error)
                continue
            if not (own := self._checker_of(decision.customer)):
                raise CttError(self._unplaced(decision).error)
            located = own.find(case, id) if isinstance(case, str | Path) else case
            return self._opened.setdefault(object.__hash__(located), (located, own))
        raise errors[0]

    def open(self, case: CaseOrPath, id: str | None = None) -> CaseOrPath:
        return self._owner(case, id)[0]

    def find(self, path: Place, id: str | None = None) -> Located:
        located = self._owner(path, id)[0]
        assert isinstance(located, Located)
        return located

    def decide(self, case: CaseOrPath) -> Decision:
        case, own = self._owner(case)
        return own.decide(case)

    def explain(self, case: CaseOrPath, why_not: str | None = None) -> Explanation:
        case, own = self._owner(case)
        return own.explain(case, why_not)

    def smt2(self, case: CaseOrPath) -> str:
        case, own = self._owner(case)
        return own.smt2(case)

    def verify(self, case: CaseOrPath, letter: Draft) -> Verdict:
        case, own = self._owner(case)
        return own.verify(case, letter)

    def packet(self, case: CaseOrPath, body: str | None = None) -> dict[str, str]:
        case, own = self._owner(case)
        return own.packet(case, body)

    def answer(self, case: CaseOrPath, question: str, value: str, *, by: str, why: str = "") -> None:
        case, own = self._owner(case)
        own.answer(case, question, value, by=by, why=why)

    def retract(self, case: CaseOrPath, question: str, *, by: str, why: str = "") -> None:
        case, own = self._owner(case)
        own.retract(case, question, by=by, why=why)

    def history(self, case: CaseOrPath) -> list[tuple[Event, str]]:
        case, own = self._owner(case)
        return own.history(case)

    def facts(self, case: CaseOrPath) -> Iterator[Correctable]:
        case, own = self._owner(case)
        return own.facts(case)
