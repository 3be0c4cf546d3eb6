"""The Python interface. The command line and the review desk call it, and hold no rule of their own."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from ctt import batch
from ctt.intake import identity, inputs
from ctt.intake.folders import TableSet, contents_of
from ctt.intake.inputs import Located, Opened, Paths, Place, RawCase
from ctt.ledger import answering
from ctt.ledger.store import NAME, Event, Store, answers_in
from ctt.policy import DEFAULT, Policy, load_policy
from ctt.results.decision import Decision, decision_of, unreadable
from grammar.answers import about, still_so
from grammar.diagnostic import CttError
from grammar.display import spelled
from grammar.draft import Form
from grammar.facts import Answer, Case
from grammar.values import Order
from solver.batch.instances import Shapes
from solver.prove.decide import decide
from solver.prove.premises import Fact
from solver.prove.ruling import Ruling

if TYPE_CHECKING:
    # The methods import these modules, so that deciding a case does not wait for them.
    from ctt.auditing.checking import Audited, Task
    from ctt.letters.claimed import Draft
    from ctt.results.explanation import Explanation
    from ctt.results.verdict import Verdict

CaseOrPath = Case | Place


def _loaded(policy: str | Path | Policy) -> Policy:
    return policy if isinstance(policy, Policy) else load_policy(policy)


class Checker:
    """Decides, explains and verifies cases under one policy.

    `policy` is a bundled name, a rule file, or a TOML file that names one for each customer.
    `store` holds people's answers; by default each folder of cases has its own.
    `date_order` says whether `04/05/2026` puts the day or the month first. `mapping` adapts the column
    names and codes of tables. With `prove_each`, a batch sends every case to Z3, as a single case always is.
    Without `own_terms_only`, a case that names other trade terms is decided under this policy all the same.
    """

    def __new__(cls, policy: str | Path | Policy = DEFAULT, **_: object) -> Checker:
        """Declared records, and a choice of rule files by customer, each have a checker of their own."""
        if cls is Checker and str(policy).lower().endswith(".toml"):
            from ctt.by_customer import ByCustomer

            return super().__new__(ByCustomer)
        if cls is Checker and policy != DEFAULT and _loaded(policy).model:
            from ctt.records.checker import RecordsChecker

            return super().__new__(RecordsChecker)
        return super().__new__(cls)

    def __init__(
        self,
        policy: str | Path | Policy = DEFAULT,
        *,
        store: str | Path | None = None,
        date_order: Order = "",
        mapping: str | Path | None = None,
        prove_each: bool = False,
        own_terms_only: bool = True,
    ) -> None:
        self.policy = _loaded(policy)
        self.date_order, self.mapping, self.prove_each = date_order, mapping, prove_each
        self._store, self._own_terms_only = store, own_terms_only

    def only_for_case_files(self, what: str) -> None:
        """Raises unless this decides case files, under one rule file."""

    def store(self, file: str | Path) -> Store:
        """The store for the cases at `file`."""
        path = Path(file)
        return Store(Path(self._store) if self._store else (path if path.is_dir() else path.parent) / NAME)

    def locate(self, paths: Paths, count: bool = True) -> Iterator[Located]:
        """Each case at `paths`, once. `count` is as for `open_tables`."""
        places = [paths] if isinstance(paths, str | Path) else [*paths]
        cases: list[Located] = []
        for place in places:
            if isinstance(place, Located):
                cases.append(place)
            else:
                contents = contents_of(path := Path(place))
                found = inputs.cases_in(path, contents, partial(self.open_tables, count=count))
                cases += found or [inputs.no_case_in(path, contents)]
        return iter(cases) if all(isinstance(place, Located) for place in places) else self.distinct(cases)

    def open_tables(self, tables: TableSet, count: bool = True) -> Opened:
        return inputs.open_tables(tables, self.policy.rules, self.date_order, self.mapping, count)

    def distinct(self, cases: list[Located]) -> Iterator[Located]:
        def read(located: Located) -> Case:
            return self.unpack(located.raw_case())

        return identity.with_repeats([*identity.distinct(cases, read)], read)

    def fetcher(self, supposed: Answer | None = None) -> Callable[[Located], RawCase]:
        """Fetches cases with the answers that are theirs, reading each store once."""
        stored = lru_cache(maxsize=16)(lambda folder: (store := self.store(folder), store.by_case()))

        def fetch(located: Located) -> RawCase:
            try:
                store, events = stored(located.folder)
            except CttError as error:
                return RawCase(located.file, error, located.case)
            if not supposed and not (located.case in events if located.case else events):
                return located.raw_case()
            mark = located.mark or identity.mark_of(located.file)
            is_own = partial(identity.is_for, store, located.file, mark, located.one_of_several)
            answers = {
                number: answers_in([*filter(is_own, events.get(number, ()))]) + [*filter(None, [supposed])]
                for number in ([located.case] if located.case else events)
            }
            return located.raw_case(answers.get(located.case, ()))._replace(answers=answers)

        return fetch

    def events(self, case: Case, stored: Iterable[Event] | None = None) -> list[Event]:
        """The case's own, among those with its number. An outdated answer is kept, to be shown as stale."""
        store = self.store(case.file)
        return [
            event
            for event in (store.events(case.id) if stored is None else stored)
            if identity.is_for(store, case.file, case.mark, case.one_of_several, event)
            and (event.kind in ("answer", "retraction") or still_so(case, event.about))
        ]

    def record(self, case: Case, event: Event, after: int | None = None) -> None:
        """Stores an event, with what tells its case from any other."""
        store = self.store(case.file)
        subject = event.subject if event.kind == "answer" else ""
        store.append(event._replace(file=store.name_of(case.file), mark=case.mark, about=about(case, subject)), after)

    def raw_cases(self, paths: Paths) -> Iterator[RawCase]:
        return map(self.fetcher(), self.locate(paths))

    def unpack(self, raw_case: RawCase, lazy: bool = False) -> Case:
        [case] = inputs.unpack([raw_case], [self._form(raw_case, lazy)])
        if isinstance(case, CttError):
            raise case
        return case

    def _form(self, raw_case: RawCase, lazy: bool) -> Form:
        return Form(self.policy.rules, self.date_order, raw_case.answers, self._own_terms_only, lazy)

    def _rulings(self, raw_cases: list[RawCase], lazy: bool) -> list[Ruling | CttError]:
        cases = inputs.unpack(raw_cases, [self._form(raw_case, lazy) for raw_case in raw_cases])
        return [case if isinstance(case, CttError) else self.ruling(case, batch=True) for case in cases]

    def read(self, case: CaseOrPath, id: str | None = None) -> Case:
        """The facts of one case. `id` picks it out of a folder or a set of tables."""
        if isinstance(case, Case):
            return case
        return self.unpack(self.fetcher()(self.find(case, id)))

    def open(self, case: CaseOrPath, id: str | None = None) -> CaseOrPath:
        """One case, as the other methods take it, under any kind of rule file. It raises if that cannot be read."""
        return self.read(case, id)

    def find(self, path: Place, id: str | None = None) -> Located:
        """A sheet that could not be read stands in the way only if no case is found."""
        located = [*self.locate([path], count=False)]
        errors = [each for each in located if isinstance(each.fetch, CttError)]
        cases = [each for each in located if not isinstance(each.fetch, CttError)]
        found = [each for each in cases if id is None or each.number().upper() == id.upper()] or errors[:1]
        if len(found) != 1:
            message = f"holds {len(found)} cases" + f" numbered {id}" * bool(id)
            hint = "name its file, or renumber one" if id else "name one with --case, or from Python with `id`"
            raise CttError(message, help=hint if found else "", file=str(path))
        return found[0]

    def ruling(self, case: CaseOrPath, batch: bool = False) -> Ruling:
        return decide(self.policy.logic, self.read(case), self._shapes if batch else None)

    @property
    def _shapes(self) -> Shapes | None:
        return None if self.prove_each else self.policy.shapes

    def decide(self, case: CaseOrPath) -> Decision:
        """The decision on one case, proved by Z3, with its draft letter if one is due."""
        return decision_of(self.ruling(case), self.policy)

    def decide_all(
        self, paths: Paths, jobs: int | None = 1, cluster: str | None = None, packets: bool = False
    ) -> Iterator[Decision]:
        """A decision for each case at `paths`, in order. One that cannot be read has the status `unreadable`.

        `jobs` is the number of processes, or None to suit the batch. With `packets`, each has its `pages`.
        """
        work = partial(self._decide_chunk, packets=packets)
        return batch.run(work, self.lost, self.raw_cases(paths), jobs, cluster, RawCase.size)

    def decide_facts(self, cases: Iterable[Case]) -> Iterator[Decision]:
        """The fastest route, for cases that are already read. It words no reason and drafts no letter."""
        policy, logic, shapes = self.policy, self.policy.logic, self._shapes
        return (decision_of(decide(logic, case, shapes), policy, False, False) for case in cases)

    def _decide_chunk(self, raw_cases: list[RawCase], packets: bool) -> list[Decision]:
        decisions = []
        for raw_case, ruling in zip(raw_cases, self._rulings(raw_cases, lazy=not packets), strict=True):
            if isinstance(ruling, CttError):
                decisions.append(decision := unreadable(ruling, self.policy, raw_case.case))
                decision.set_aside = raw_case.set_aside
                continue
            decisions.append(decision := decision_of(ruling, self.policy))
            if packets and decision.decision:
                decision.pages = self.packet(ruling.judge.case)
        return decisions

    def packet(self, case: CaseOrPath, body: str | None = None) -> dict[str, str]:
        """Printable pages by their reader: `customer` and `reviewer` for a denial, `wanted` for a hold.

        `body` replaces the draft letter.
        """
        from ctt.render.packet import pages

        ruling = self.ruling(case)
        return pages(ruling, decision_of(ruling, self.policy), body)

    def lost(self, raw_case: RawCase, why: str) -> Decision:
        return unreadable(CttError(why, file=raw_case.file), self.policy, raw_case.case)

    def explain(self, case: CaseOrPath, why_not: str | None = None) -> Explanation:
        """The rules and facts that force the decision. `why_not` is another decision, clause or hold reason."""
        from ctt.results.explanation import explanation_of

        ruling = self.ruling(case)
        return explanation_of(ruling, decision_of(ruling, self.policy), why_not)

    def what_if(self, path: Place, fact: str, value: str) -> Decision:
        """The decision if `fact` had `value`. Nothing is stored."""
        located = self.find(path)
        case = self.read(located)
        question = answering.find(self.ruling(case), fact)
        value = answering.canonical(question, value)
        supposed = Answer(fact=question.id, value=value, quote=question.source.text, who="a supposition", when="")
        return self.decide(self.unpack(self.fetcher(supposed)(located._replace(case=case.id))))

    def smt2(self, case: CaseOrPath) -> str:
        """The decision's proof obligations, for any SMT solver."""
        from ctt.results.explanation import smt2
        from solver.explain.forcing import obligations

        ruling = self.ruling(case)
        return smt2(ruling.judge.case.id, self.policy.name, obligations(ruling))

    def verify(self, case: CaseOrPath, letter: Draft) -> Verdict:
        """Checks a draft: its text, the `Path` of its file, or an answer with the fields of a decision."""
        from ctt.letters.citing import CaseChecks
        from ctt.letters.claimed import claimed_for
        from ctt.letters.verifying import verify

        ruling = self.ruling(case)
        return verify(CaseChecks(ruling), decision_of(ruling, self.policy), claimed_for(ruling.judge.case.id, letter))

    def audit(
        self,
        paths: Paths,
        register: str | Path | None = None,
        jobs: int | None = 1,
        cluster: str | None = None,
        reasons: bool = False,
        possible: bool = True,
    ) -> Iterator[Audited]:
        """A verdict on each row of `register`, in order, and then each case that has no row. It drafts no letters.

        With `reasons`, each decision says why. With `possible`, an undecided one lists the outcomes left.
        """
        from ctt.auditing.checking import tasks, unread

        def lost(task: Task, why: str) -> Audited:
            return unread(task, self.lost(task.raw_case, why))

        work = tasks(self.locate(paths), Path(register) if register else None, self.fetcher())
        check = partial(self._audit_tasks, reasons=reasons, possible=possible)
        return batch.run(check, lost, work, jobs, cluster, lambda task: task.raw_case.size())

    def _audit_tasks(self, work: list[Task], reasons: bool, possible: bool) -> list[Audited]:
        from ctt.auditing.checking import audited_case, unread

        # A letter may speak of any fact, so nothing is put off for a register that holds letters.
        lazy = not any(task.entry.cells.get("letter_body") for task in work)
        return [
            unread(task, unreadable(ruling, self.policy, str(task.entry.cells.get("case") or task.raw_case.case)))
            if isinstance(ruling, CttError)
            else audited_case(task, ruling, decision_of(ruling, self.policy, reasons, letter=False, possible=possible))
            for task, ruling in zip(work, self._rulings([task.raw_case for task in work], lazy), strict=True)
        ]

    def answer(self, case: CaseOrPath, question: str, value: str, *, by: str, why: str = "") -> None:
        """Stores a person's answer to a question, or their correction of a fact."""
        ruling = self.ruling(case)
        event = answering.answer_event(ruling.judge.case.id, answering.find(ruling, question), value, by, why)
        self.record(ruling.judge.case, event)

    def history(self, case: CaseOrPath) -> list[tuple[Event, str]]:
        """Each answer and retraction on the case, with its state today."""
        read = self.read(case)
        return [*answering.history({answer.fact for answer in read.stale}, self.events(read))]

    def facts(self, case: CaseOrPath) -> Iterator[answering.Correctable]:
        read = self.read(case)
        for kind, at, record in read.records():
            for field, column in self.policy.logic.schema[kind].items():
                value, line = spelled(Fact(kind, at, field).value(read), column.type), record.source_of(field).line
                yield answering.Correctable(f"{record.id}.{field}", value, line, column.words)

    def retract(self, case: CaseOrPath, question: str, *, by: str, why: str = "") -> None:
        read = self.read(case)
        self.record(read, answering.retraction(self.events(read), read.id, question, by, why))
