"""Finds the lines of a case file that start a record of another section."""

from collections.abc import Iterator, Mapping

from grammar.casefile.blocks import leading_id
from grammar.casefile.layout import HEADINGS, Section
from grammar.draft import Draft
from grammar.facts import Source
from grammar.prose.backup import USUAL_PREFIXES
from grammar.prose.tokens import pattern
from grammar.values import prefix

LISTS_OF = {
    "INVOICE": ("lines",),
    "DELIVERIES": ("deliveries",),
    "PROMOTIONS": ("promotions", "amendments"),
    "NOTICES": ("notices",),
    "LOG": ("log",),
    "BACKUP": ("citations",),
}
"""The lists that each section holds."""
_HOMES = {kind: name for name in ("DELIVERIES", "PROMOTIONS", "NOTICES", "LOG") for kind in LISTS_OF[name]}
_USUAL = {start: _HOMES[kind] for start, kind in USUAL_PREFIXES.items() if kind in _HOMES}


def doubt_misfiled(draft: Draft, sections: Mapping[str, Section]) -> None:
    """Leaves each such line unread in its own list. Notes and the match panel never hold facts."""
    homes: dict[str, set[str]] = {}
    filed = {sketch.id: home for kind, home in _HOMES.items() for sketch in draft.sketches[kind]}
    for id, home in filed.items():
        start = prefix(id)
        homes.setdefault(start, set()).add(_USUAL.get(start, home))
    for name, section in sections.items():
        for id, line in _starts(section) if name not in ("PANEL", "NOTES") else ():
            start = prefix(id)
            for home in sorted(homes.get(start) or {_USUAL.get(start, name)}) if start else ():
                if home == name or filed.get(id) == home and len(homes[start]) == 1:
                    continue
                why = f"{id} stands under {section.title}, but may belong under {HEADINGS[home]}"
                draft.leave_unread(line, why, *LISTS_OF[home])


def _starts(section: Section) -> Iterator[tuple[str, Source]]:
    """A wrapped sentence can leave an id first on a line too, but then no date follows it so soon."""
    ended = True
    for line in section.lines:
        id = leading_id(line.text.lstrip("-*• "))
        if id and (ended and len(line.text.split()) > 3 or pattern("DAY").search(line.text)):
            yield id, line
        ended = line.text.endswith((".", '"', "”")) or len(line.text.split()) < 4
