"""What a `Checker` is under a rule file that declares its own records."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from ctt.checker import CaseOrPath, Checker
from ctt.intake import inputs
from ctt.intake.folders import TableSet, contents_of
from ctt.intake.inputs import Located, Opened, Paths, Place, RawCase
from ctt.ledger import answering
from ctt.ledger.store import Event, answers_in
from ctt.records.deciding import deadline, decision_of, number_of, rows_consulted
from ctt.results.decision import Decision, unreadable
from grammar.diagnostic import CttError
from grammar.facts import Case, Open, SetAside
from grammar.records.answers import cells_named, value_of
from grammar.records.reading import read_records
from grammar.records.rows import COUNTS, Cell, Records, Row, as_cell, in_words, shown
from grammar.records.words import Words
from grammar.tables.columns import Mapping, read_mapping
from solver.records.ledger import Ledger
from solver.records.questions import question_on
from solver.records.ruling import Ruling, rule

if TYPE_CHECKING:
    from ctt.auditing.checking import Audited
    from ctt.letters.claimed import Draft
    from ctt.results.explanation import Explanation
    from ctt.results.verdict import Verdict


class _Loaded:
    """A set of tables, until one of its files or its store changes."""

    def __init__(self, ledger: Ledger, stamp: object) -> None:
        self.ledger, self.stamp = ledger, stamp
        self.named = {row.name: row for row in ledger.order}
        self.numbered: dict[str, list[Located]] = {}
        self.cases: list[Located] = []


class RecordsChecker(Checker):
    """Deductions draw on balances in their order, so each set of tables is decided in this process."""

    @cached_property
    def _loaded(self) -> dict[str, _Loaded]:
        return {}

    @cached_property
    def _mapping(self) -> Mapping:
        return read_mapping(inputs.mapping_path(self.mapping), self.policy.rules) if self.mapping else Mapping()

    def locate(self, paths: Paths, count: bool = True) -> Iterator[Located]:
        for place in [paths] if isinstance(paths, str | Path) else paths:
            if isinstance(place, Located):
                yield place
                continue
            contents = contents_of(path := Path(place))
            why = f"{self.policy.name} declares its own records, so it reads tables and no case files"
            found = [Located(file, str(path), CttError(why, file=file)) for file in contents.case_files]
            found += [Located(error.file, str(path), error) for error in contents.errors]
            for tables in contents.tables:
                found += self.open_tables(tables, beside=contents.set_aside())[0]
            yield from found or [inputs.no_case_in(path, contents)]

    def open_tables(self, tables: TableSet, count: bool = True, beside: Iterable[SetAside] = ()) -> Opened:
        file, folder = str(tables.path), str(tables.path if tables.path.is_dir() else tables.path.parent)
        try:
            stamp = [*map(_stamp, [*tables.files, *tables.strays, self.store(file).path])]
            if file not in self._loaded or self._loaded[file].stamp != stamp:
                self._loaded.clear()
                self._loaded[file] = self._load(tables, folder, stamp, beside)
        except CttError as error:
            return [Located(file, folder, error.within(file))], []
        empty = Located(file, folder, CttError("the table of deductions holds no deduction", file=file))
        return self._loaded[file].cases or [empty], []

    def _load(self, tables: TableSet, folder: str, stamp: object, beside: Iterable[SetAside]) -> _Loaded:
        assert self.policy.model
        file, rules = str(tables.path), self.policy.rules
        answers = answers_in(self._events(file))
        records = read_records(tables.path, tables.files, tables.strays, rules, self._mapping, self.date_order, answers)
        stale = (
            SetAside(f"{old.who}'s answer on {old.fact}", "what it was about has changed") for old in records.stale
        )
        records.set_aside = (*beside, *records.set_aside, *stale)
        loaded = _Loaded(Ledger(self.policy.model, records), stamp)
        for row in records.deductions:
            error = CttError(row.doubt.why, file=file) if row.doubt and not row.line else None
            loaded.cases.append(located := Located(file, folder, error, number_of(row), row.name))
            loaded.numbered.setdefault(located.case.upper(), []).append(located)
        return loaded

    def _events(self, file: str) -> list[Event]:
        """An answer holds for every deduction of the tables that it was given on, wherever those have moved."""
        store, tables = self.store(file), self.policy.rules.tables
        return [
            event._replace(case_id="")
            for event in store.events()
            if event.kind in ("answer", "retraction")
            and event.mark == "tables"
            and event.subject.partition(".")[0] in tables
            if event.file == store.name_of(file) or not (store.path.resolve().parent / event.file).exists()
        ]

    def find(self, path: Place, id: str | None = None) -> Located:
        """A row whose number another has too goes by the name that its questions give it."""
        if isinstance(path, Located):
            return path
        located = [*self.locate([path])]
        loaded = self._loaded.get(str(path)) if id else None
        if loaded and id and len(found := loaded.numbered.get(id.upper(), [])) != 0:
            return found[0]
        return next((each for each in located if each.mark == id), None) or super().find(path, id)

    def open(self, case: CaseOrPath, id: str | None = None) -> CaseOrPath:
        if isinstance(case, Case):
            self.only_for_case_files("this")
        located = self.find(case, id)
        if isinstance(located.fetch, CttError):
            raise located.fetch
        return located

    def _row(self, case: CaseOrPath, refresh: bool = True) -> tuple[Ledger, Row]:
        located = self.open(case)
        assert isinstance(located, Located)
        if refresh or located.file not in self._loaded:
            for again in self.locate([located.file]):
                if isinstance(again.fetch, CttError) and located.file not in self._loaded:
                    raise again.fetch
                break
        loaded = self._loaded[located.file]
        if located.mark not in loaded.named:
            raise CttError(f"{located.case} is no longer among the deductions", file=located.file)
        return loaded.ledger, loaded.named[located.mark]

    def _proved(self, case: CaseOrPath) -> tuple[Ruling, Decision]:
        ruling = rule(*self._row(case), by_z3=True)
        return ruling, decision_of(ruling, self.policy, by_z3=True)

    def decide(self, case: CaseOrPath) -> Decision:
        return self._proved(case)[1]

    def decide_all(
        self, paths: Paths, jobs: int | None = 1, cluster: str | None = None, packets: bool = False
    ) -> Iterator[Decision]:
        from ctt.records.packet import pages

        for _, group in groupby(self.locate(paths), lambda located: located.file):
            cases, decisions = [*group], dict[int, Decision]()
            rows = {at: self._row(each, False) for at, each in enumerate(cases) if not isinstance(each.fetch, CttError)}
            for at in sorted(rows, key=lambda at: rows[at][0].turns[rows[at][1]]):
                ruling = rule(*rows[at], self.prove_each)
                decisions[at] = decision_of(ruling, self.policy, self.prove_each)
                decisions[at].pages = pages(ruling, decisions[at]) if packets else None
            for at, each in enumerate(cases):
                yield (
                    unreadable(each.fetch, self.policy, each.case)
                    if isinstance(each.fetch, CttError)
                    else decisions.pop(at)
                )

    def packet(self, case: CaseOrPath, body: str | None = None) -> dict[str, str]:
        from ctt.records.packet import pages

        return pages(*self._proved(case), body)

    def explain(self, case: CaseOrPath, why_not: str | None = None) -> Explanation:
        from ctt.records.explaining import explanation_of

        return explanation_of(*self._proved(case), why_not)

    def smt2(self, case: CaseOrPath) -> str:
        from ctt.records.explaining import obligations
        from ctt.results.explanation import smt2

        ruling, decision = self._proved(case)
        return smt2(decision.case, decision.policy, obligations(ruling, decision))

    def verify(self, case: CaseOrPath, letter: Draft) -> Verdict:
        from ctt.letters.claimed import claimed_for
        from ctt.letters.verifying import verify
        from ctt.records.letters import RecordChecks

        ruling, expected = self._proved(case)
        return verify(RecordChecks(ruling, expected), expected, claimed_for(expected.case, letter))

    def audit(
        self, paths: Paths, register: str | Path | None = None, jobs: int | None = 1, cluster: str | None = None,
        reasons: bool = False, possible: bool = True,
    ) -> Iterator[Audited]:  # fmt: skip
        from ctt.auditing.checking import Header, audited, tasks, unread
        from ctt.records.letters import RecordChecks

        def fetch(located: Located) -> RawCase:
            return RawCase(
                located.file,
                located.fetch if isinstance(located.fetch, CttError) else located.mark.encode(),
                located.case,
            )

        for task in tasks(self.locate(paths), Path(register) if register else None, fetch):
            file, content, number = task.raw_case[:3]
            if isinstance(content, CttError):
                yield unread(task, unreadable(content, self.policy, number))
                continue
            assert isinstance(content, bytes)
            ledger, row = self._row(Located(file, "", None, number, content.decode()), False)
            ruling = rule(ledger, row, self.prove_each)
            expected = decision_of(
                ruling, self.policy, self.prove_each, bool(task.entry.cells.get("letter_body")), possible
            )
            known = {name: shown(row[name], field.type) for name, field in row.table.fields.items()}
            header = Header(*(known.get(name) for name in ("customer", "analyst", "type", "taken", "amount")))
            result = audited(task, RecordChecks(ruling, expected), expected, header, deadline(ruling))
            expected.letter_body = None
            yield result

    def answer(self, case: CaseOrPath, question: str, value: str, *, by: str, why: str = "") -> None:
        ledger, row = self._row(case)
        if not (cells := cells_named(ledger.records, [question]).get(question)):
            raise CttError(
                f"{number_of(row)} has no question or fact `{question}`", help="--facts lists what can be answered"
            )
        asked, read = (
            question_on(cells[0]),
            value_of(str(value).strip(), cells[0], Words(self.policy.rules, self._mapping)),
        )
        if isinstance(read, Open) or not isinstance(value, str) or not value.strip():
            raise CttError(f"`{value}` does not answer {asked.id}", help=f"give {answering.expected(asked)}")
        if read is True and cells[0].field == COUNTS and not cells[0].row.line:
            raise CttError("its rows cannot be given as an answer", help="put the table beside the others")
        if not by.strip():
            raise CttError("an answer needs the name of the person who gives it", help="pass --by NAME")
        kept = as_cell(read, asked.type) or "none"
        self._append(ledger, Event("answer", number_of(row), asked.id, kept, asked.source.text, by.strip(), why))

    def retract(self, case: CaseOrPath, question: str, *, by: str, why: str = "") -> None:
        ledger, row = self._row(case)
        self._append(ledger, answering.retraction(self._events(ledger.records.file), number_of(row), question, by, why))

    def _append(self, ledger: Ledger, event: Event) -> None:
        store = self.store(ledger.records.file)
        store.append(event._replace(file=store.name_of(ledger.records.file), mark="tables"))
        self._loaded.clear()

    def history(self, case: CaseOrPath) -> list[tuple[Event, str]]:
        records = self._row(case)[0].records
        return [*answering.history({answer.fact for answer in records.stale}, self._events(records.file))]

    def facts(self, case: CaseOrPath) -> Iterator[answering.Correctable]:
        for row in dict.fromkeys(rows_consulted(self._proved(case)[0])):
            for name, field in row.table.fields.items() if row.line else ():
                yield answering.Correctable(Cell(row, name).id, in_words(row[name], field.type), row.line, field.words)

    def records(self, path: Place) -> Records:
        """Each table's rows, with people's answers in place."""
        return self._row(next(self.locate([path])))[0].records

    def read(self, case: CaseOrPath, id: str | None = None) -> NoReturn:
        self.only_for_case_files("this")

    def raw_cases(self, paths: Paths) -> NoReturn:
        self.only_for_case_files("this")

    def decide_facts(self, cases: Iterable[Case]) -> NoReturn:
        self.only_for_case_files("this")

    def only_for_case_files(self, what: str) -> NoReturn:
        hint = "use decide, explain, verify, answer, audit or export"
        raise CttError(f"{what} works only on case files, and {self.policy.name} declares its own records", help=hint)


def _stamp(file: Path) -> object:
    with suppress(OSError):
        status = file.stat()
        return file, status.st_mtime_ns, status.st_size
    return file
