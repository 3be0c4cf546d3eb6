"""Cuts the labelled lines of a case file's header, standards and terms."""

import re
from collections.abc import Iterator
from functools import lru_cache

from grammar.casefile.layout import Section, with_plain_marks
from grammar.diagnostic import CttError, Span
from grammar.draft import Draft, Sketch
from grammar.facts import Open, Source
from grammar.prose.tokens import pattern
from grammar.rules.syntax import Rules

LABELS = {
    "case": "Case",
    "customer": "Customer",
    "reference": "Customer reference",
    "type": "Deduction type",
    "invoice": "Invoice",
    "amount": "Amount deducted",
    "taken": "Deduction taken",
    "repaid": "Amount repaid",
    "repeats": "Repeats",
    "analyst": "Analyst",
    "opened": "File opened",
    "gate": "Send gate",
}
_WORDS_ONLY = ("customer", "type", "analyst", "gate")
_FIGURE = re.compile(r"\d")
_REPAID = re.compile(r"\b(?:repaid|recovered|refunded|paid back)\b", re.I)
_OWN_LABEL = re.compile(r"[^\d:]+?(?::\s|\s\s|\t)\s*\S")
_CLAUSE = r"(?:[a-z]{1,5}-\d[\d.]*:?\s+)?"
_HEADER = re.compile(r"case\s+header\W*$", re.I | re.M)
_TITLE = re.compile(r"deduction\s+case\s+file|^end of file", re.I | re.M)
_CASE = re.compile(r"^[ \t]*case(?:[ \t]*:[ \t]*|[ \t]+)(\S*\d\S*)[ \t]*$", re.I | re.M)
_INVOICE = re.compile(r"^[ \t]*invoice[ \t:]+(\S*\d\S*)[ \t]*$", re.I | re.M)
_TERMS_NAME = re.compile(r"\(([^()]+)\)")


@lru_cache(maxsize=16)
def _labels(rules: Rules) -> tuple[re.Pattern[str], list[tuple[str, str, set[str]]]]:
    """A pattern for any known label, and for each of its groups the record and field that it fills."""
    fields = [("deduction", name, label) for name, label in LABELS.items()]
    fields += [("terms", name, item.label) for name, item in rules.inputs.items()]
    fields.sort(key=lambda field: -len(field[2]))
    words = [re.findall(r"\w+", label.lower()) for *_, label in fields]
    choices = "|".join(f"({'[-/ ]+'.join(label)})" for label in words)
    return re.compile(rf"{_CLAUSE}(?:{choices})(?:\s*:\s*|\s+|$)", re.I), [
        (kind, name, set(label)) for (kind, name, _), label in zip(fields, words, strict=True)
    ]


def case_number(text: str) -> str:
    """The case number alone, for matching a file to a register without reading it."""
    text = with_plain_marks(text)
    header = _HEADER.search(text)
    found = header and _CASE.search(text, header.end())
    return found[1] if found else ""


def invoice_number(text: str) -> str:
    """The header's invoice, where it can be found without reading the file."""
    found = _INVOICE.search(text)
    return found[1] if found else ""


def is_a_case_file(text: str) -> bool:
    """Or a part of one."""
    return bool(_HEADER.search(text) or _TITLE.search(text))


def read_header(sections: dict[str, Section], file: str, rules: Rules) -> Draft:
    header, terms = sections["HEADER"], sections.get("TERMS")
    sketches = {"deduction": Sketch("deduction", header.heading), "terms": Sketch("terms", (terms or header).heading)}
    unknown: list[Source] = []
    for name in ("HEADER", "STANDARDS", "TERMS"):
        if name in sections:
            unknown += _read_labelled(sections[name], sketches, rules)
    id = sketches["deduction"].cells.get("case")
    if not isinstance(id, str) or len(id.split()) != 1:
        span = Span(sketches["deduction"].source_of("case").line)
        raise CttError(
            "the header does not give one case number", span, "give one with a digit, as in `Case  DDC-0001`"
        )
    draft = Draft(file, id)
    for line in unknown:
        draft.put_aside(f"line {line.line}", f"{rules.name} has no use for `{line.text[:60]}`")
    if terms and (named := _TERMS_NAME.search(terms.heading.text)):
        draft.terms_name = Source(terms.heading.line, named[1].strip())
    for kind, sketch in sketches.items():
        draft.sketches[kind].append(sketch)
    return draft


def _read_labelled(section: Section, sketches: dict[str, Sketch], rules: Rules) -> Iterator[Source]:
    """Fills the sketches, and yields the lines that hold a figure under a label that is not known.

    Outside the terms, a line with no figure is a remark, unless it has a label whose value is words.
    """
    above: tuple[Sketch, str] | None = None
    for line in section.lines:
        text = line.text
        kind, field, value, figures = _parts(text, rules)
        matters = figures or section.name == "TERMS"
        if field:
            if matters or _takes_words(rules, kind, field, sketches[kind]):
                above = sketches[kind], field
                _fill(sketches[kind], field, value, line)
        elif section.name == "HEADER" and _REPAID.search(text):
            _fill(sketches["deduction"], "repaid", Open(f"line {line.line} speaks of a repayment", stated=True), line)
        elif matters:
            words = set(re.findall(r"\w+", text.lower()))
            touched = [
                (sketches[kind], field) for kind, field, label in _labels(rules)[1] if _touches(field, label, words)
            ]
            if above and not _OWN_LABEL.match(re.sub(f"(?i)^{_CLAUSE}", "", text)):
                _continue(*above, line)
                touched = [pair for pair in touched if pair != above and figures]
            else:
                above = None
                if section.name == "HEADER" and pattern("SUM").search(text):
                    touched.append((sketches["deduction"], "amount"))
                if not touched:
                    yield line
            for sketch, field in touched:
                _fill(sketch, field, Open(f"line {line.line} may change it"), line)


@lru_cache(maxsize=4096)
def _parts(text: str, rules: Rules) -> tuple[str, str, str, bool]:
    """A line's record, field and value, if it has a label, and whether it holds a figure. Most lines recur."""
    labelled, fields = _labels(rules)
    found, figures = labelled.match(text), bool(_FIGURE.search(text))
    return (*fields[(found.lastindex or 0) - 1][:2], text[found.end() :], figures) if found else ("", "", "", figures)


def _takes_words(rules: Rules, kind: str, field: str, sketch: Sketch) -> bool:
    if kind == "terms":
        return rules.inputs[field].type in ("text", "truth")
    return field in _WORDS_ONLY and (field not in sketch.cells or field == "type")


def _touches(field: str, label: set[str], words: set[str]) -> bool:
    """Whether a line that was not read speaks of this field."""
    return field in words if field in ("amount", "taken") else field not in LABELS and len(label) > 1 and label <= words


def _fill(sketch: Sketch, field: str, value: str | Open, line: Source) -> None:
    if sketch.cells.setdefault(field, value) != value:
        sketch.cells[field] = value if isinstance(value, Open) else Open(f"line {line.line} gives another value")
        line = Source(sketch.sources[field].line, f"{sketch.sources[field].text}\n{line.text}")
    sketch.sources[field] = line


def _continue(sketch: Sketch, field: str, line: Source) -> None:
    value, source = sketch.cells[field], sketch.sources[field]
    if isinstance(value, str) and field != "case":
        sketch.cells[field] = f"{value} {line.text}"
        sketch.sources[field] = Source(source.line, f"{source.text} {line.text}")
