"""Parses free text into clauses of classed words, and finds the cue that gives a value its role."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date
from functools import cache
from typing import Any

from lark import Lark, Token, Transformer

from grammar import parsers
from grammar.facts import Open
from grammar.prose.lexicon import Lexicon, Tags, lexicon
from grammar.values import Calendar, cents, whole

PLAIN_PUNCTUATION = str.maketrans("‘’‚“”„–—−‑‐\u00a0\u202f\u2009×", "'''\"\"\"-----   x")
_KINDS = {"DAY": "date", "SUM": "money", "CODE": "id", "COUNT": "count", "FIGURE": "figure", "TIME": "time"}
_TAGS = {kind: frozenset([kind]) for kind in [*_KINDS.values(), "product", "name"]}
_SPOKEN_MARKS = {
    "&": "and",
    "+": "and",
    "@": "at",
    "/": "per",
    "->": "to",
    "=>": "to",
    ">": "to",
    "→": "to",
    ">=": "from",
}
_FLAGS = {"N": "no", "Y": "yes", "FALSE": "no", "false": "no", "NULL": "none", "null": "none"}
_FUNCTION = frozenset(["small", "exact", "plain", "joint", "of", "to", "by", "from", "according", "old"])
_NOMINAL = frozenset(["product", "count", "item", "unit", "name", "buyer", "seller", "we", "id"])


class Group(list["Word"]):
    """A clause, a segment between semicolons or bars, or a sentence."""

    __slots__ = ("_tags",)

    @property
    def tags(self) -> Tags:
        try:
            return self._tags
        except AttributeError:
            self._tags: Tags = frozenset().union(*[word.tags for word in self])
            return self._tags

    def has(self, *tags: str) -> bool:
        return not self.tags.isdisjoint(tags)

    def find(self, *tags: str) -> list["Word"]:
        return [word for word in self if not word.tags.isdisjoint(tags)]

    def says(self, *texts: str) -> bool:
        return any(word.text in texts for word in self)

    def changed(self) -> None:
        if hasattr(self, "_tags"):
            del self._tags


class Word:
    """A word, a set phrase or a value. `mark` is the punctuation just before it."""

    __slots__ = (
        "at",
        "clause",
        "end",
        "mark",
        "passage",
        "segment",
        "sentence",
        "start",
        "tags",
        "text",
        "used",
        "value",
    )
    at: int
    clause: Group
    segment: Group
    sentence: Group
    passage: "Passage"

    def __init__(self, text: str, tags: Tags, value: Any, start: int, end: int, mark: str = "") -> None:
        self.text, self.tags, self.value, self.start, self.end, self.mark = text, tags, value, start, end, mark
        self.used = False

    def __repr__(self) -> str:
        return f"{self.text}<{' '.join(sorted(self.tags))}>"

    def has(self, *tags: str) -> bool:
        return not self.tags.isdisjoint(tags)

    def retag(self, add: Iterable[str] = (), remove: Iterable[str] = ()) -> None:
        self.tags = self.tags.difference(remove).union(add)
        for group in (self.clause, self.segment, self.sentence, self.passage):
            group.changed()

    def step(self, offset: int) -> "Word":
        """A neighbour in the same segment, or an empty word."""
        segment = self.segment
        at = self.at + offset - segment[0].at if segment else -1
        return segment[at] if 0 <= at < len(segment) else NO_WORD

    def before(self, *stop: str) -> list["Word"]:
        """The words before this one in its clause, nearest first, as far as one that has a tag in `stop`."""
        return _until(self.clause[: self.clause.index(self)][::-1], stop)

    def after(self, *stop: str) -> list["Word"]:
        return _until(self.clause[self.clause.index(self) + 1 :], stop)

    def follows(self, reach: int, *tags: str) -> bool:
        """One of the `reach` words before it in its clause, small words apart, has one of `tags`."""
        return any_has(meant(self.before())[:reach], *tags)

    def precedes(self, reach: int, *tags: str) -> bool:
        return any_has(meant(self.after())[:reach], *tags)


NO_WORD = Word("", frozenset(), None, 0, 0)
NO_WORD.at, NO_WORD.clause, NO_WORD.segment, NO_WORD.sentence = -1, Group([NO_WORD]), Group(), Group()


def _until(words: list[Word], stop: tuple[str, ...]) -> list[Word]:
    for count, word in enumerate(words if stop else ()):
        if not word.tags.isdisjoint(stop):
            return words[:count]
    return words


def first(words: Iterable[Word], *tags: str) -> Word:
    """The first of `words` that has one of `tags`, or an empty word."""
    for word in words:
        if not word.tags.isdisjoint(tags):
            return word
    return NO_WORD


def any_has(words: Iterable[Word], *tags: str) -> bool:
    return first(words, *tags) is not NO_WORD


def meant(words: Iterable[Word]) -> list[Word]:
    """`words` without those that only hold a sentence together."""
    return [word for word in words if not ("small" in word.tags and word.tags <= _FUNCTION)]


@dataclass(frozen=True)
class Setting:
    """What the rest of the file supplies for reading its prose."""

    calendar: Calendar = field(default_factory=Calendar)
    items: frozenset[str] = frozenset()
    names: Mapping[str, list[tuple[list[str], Tags, str]]] = field(default_factory=dict)
    """For each word that can start a name: the name's words, its tags and its value."""


class Passage(Group):
    """The words of one piece of free text."""

    __slots__ = ("clauses", "segments", "sentences", "text")

    def __init__(self, text: str, setting: Setting, words: str = "records") -> None:
        self.text = text
        self.clauses: list[Group] = []
        self.segments: list[Group] = []
        self.sentences: list[Group] = []
        known = lexicon(words)
        sentences: Any = parser().parse(text if text.isascii() else text.translate(PLAIN_PUNCTUATION))
        for segments in sentences:
            sentence = Group()
            for tokens in segments:
                if segment := Group(_named(list(_words(tokens, setting, known)), setting)):
                    self._add(segment, sentence)
            if sentence:
                self.sentences.append(sentence)

    def _add(self, segment: Group, sentence: Group) -> None:
        clause: Group | None = None
        outer: Group | None = None
        for i, word in enumerate(segment):
            mark = word.mark
            if mark and mark != ":" and mark != "#":
                if ")" in mark:
                    clause, outer = outer, None
                if "(" in mark:
                    clause, outer = None, clause
                elif "," in mark or "-" in mark:
                    clause = None
            if (
                "joint" in word.tags
                and not (word.text == "and" and _joins_names(segment, i))
                or mark == ":"
                and clause
                and len(clause) > 4
                and word.has("small", "we")
            ):
                clause = None
            if clause is None:
                self.clauses.append(clause := Group())
            clause.append(word)
            word.at, word.clause, word.segment, word.sentence, word.passage = len(self), clause, segment, sentence, self
            self.append(word)
        sentence += segment
        self.segments.append(segment)

    def quote(self, words: list[Word]) -> str:
        return f"`{self.text[words[0].start : words[-1].end]}`"


def _joins_names(segment: Group, at: int) -> bool:
    following = [word for word in segment[at + 1 : at + 3] if word.text != "the"][:1]
    return at > 0 and any_has(following, *_NOMINAL) and segment[at - 1].has(*_NOMINAL)


def _words(tokens: list[Token], setting: Setting, known: Lexicon) -> Iterator[Word]:
    mark = ""
    for token in tokens:
        kind, text, start = token.type, token.rstrip(), token.start_pos or 0
        if kind == "MARK":
            if text in _SPOKEN_MARKS:
                kind, text = "WORDS", _SPOKEN_MARKS[text]
            else:
                # A hyphen with no space after it joins, or is a minus sign; any other dash separates.
                mark += "~" if token == "-" else {"[": "(", "]": ")", "=": ":"}.get(text, text[:1])
                continue
        if kind == "WORDS":
            for entry in known.split(_FLAGS.get(text, text) if mark == ":" else text):
                yield Word(entry.text, entry.tags, entry.value, start + entry.start, start + entry.end, mark)
                mark = ""
            continue
        kind = _KINDS[kind]
        value: str | int | date | Open = text.upper()
        if value in setting.items:
            kind = "product"
        elif kind == "date":
            value = setting.calendar.read(text)
        elif kind in ("count", "money"):
            value = whole(text) if kind == "count" else cents(text)
            kind = "figure" if isinstance(value, Open) else kind
        yield Word(text, _TAGS[kind], value, start, start + len(text), mark)
        mark = ""


def _named(words: list[Word], setting: Setting) -> list[Word]:
    """Makes one word of each name of a product or a party."""
    at = 0
    while at < len(words):
        word = words[at]
        for name, tags, value in setting.names.get(word.text.removesuffix("'s"), ()):
            run = words[at : at + len(name)]
            if [part.text.removesuffix("'s") for part in run] == name:
                words[at : at + len(name)] = [Word(" ".join(name), tags, value, word.start, run[-1].end, word.mark)]
                break
        at += 1
    return words


def cue(value: Word, kind: str, *tags: str) -> Word:
    """The word with one of `tags` that governs `value`, which is one of several values tagged `kind`.

    English puts it before the value, in a bracket just after it, or else later in the clause. Failing those, it is
    in the nearest clause of the sentence that has no such value of its own.
    """
    following = value.step(1)
    if (
        following.text in ("is", "was")
        and value.step(2).text in ("when", "just", "only")
        and (named := first(value.segment[value.segment.index(value) + 1 :], kind, *tags)).has(*tags)
    ):
        return named
    if "(" in following.mark and not following.clause.has(kind) and following.clause.has(*tags):
        return first(following.clause, *tags)
    values = value.clause.find(kind)
    labels_follow = (
        len(values) > 1
        and not any_has(values[0].before(), *tags)
        and any_has(values[-1].after(), *tags)
        and any_has(values[0].after(kind)[:1], *tags)
    )
    found = first([*value.before(kind), *value.after(kind)] if not labels_follow else value.after(kind), *tags)
    if found is not NO_WORD:
        return found
    for group in (value.segment, value.sentence):
        position = value.at - group[0].at
        for side in (group[:position][::-1], group[position + 1 :]):
            for word in side:
                if word.clause is not value.clause and word.clause.has(kind):
                    break
                if word.clause is not value.clause and word.has(*tags):
                    return word
    return NO_WORD


class _Lists(Transformer[Token, Any]):
    def start(self, children: list[Any]) -> list[Any]:
        return children

    sentence = segment = start


@cache
def parser() -> Lark:
    return parsers.build("prose/prose.lark", transformer=_Lists())
