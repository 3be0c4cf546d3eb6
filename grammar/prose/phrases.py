"""Parses free text into clauses of classed words, and finds the cue that gives a value its role."""

from collections.abc import Iterable
from datetime import date
from operator import attrgetter
from typing import Any, NamedTuple, Self

from grammar.facts import Open
from grammar.prose.lexicon import Tags, lexicon
from grammar.prose.names import Names
from grammar.prose.tokens import scanner
from grammar.values import Calendar, cents, whole

PLAIN_PUNCTUATION = str.maketrans("‘’‚“”„–—−‑‐\u00a0\u202f\u2009×İ", "'''\"\"\"-----   xI")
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
_MARKS = {"[": "(", "]": ")", "=": ":"}
_FLAGS = {"N": "no", "Y": "yes", "FALSE": "no", "false": "no", "NULL": "none", "null": "none"}
_NO_TAGS: Tags = frozenset()
_tags_of, _text_of = attrgetter("tags"), attrgetter("text")
_FUNCTION = frozenset(["small", "exact", "plain", "joint", "of", "to", "by", "from", "according", "old"])
_NOMINAL = frozenset(["product", "count", "item", "unit", "name", "buyer", "seller", "we", "id"])


class Group(list["Word"]):
    """A clause, a segment between semicolons or bars, or a sentence."""

    __slots__ = ("_tags",)

    def __init__(self, words: Iterable["Word"] = ()) -> None:
        self._tags: Tags | None = None
        if words:
            self.extend(words)

    @property
    def tags(self) -> Tags:
        if self._tags is None:
            self._tags = _NO_TAGS.union(*map(_tags_of, self))
        return self._tags

    def has(self, *tags: str) -> bool:
        return not (self._tags or self.tags).isdisjoint(tags)

    def find(self, *tags: str) -> list["Word"]:
        present = (self._tags or self.tags).intersection(tags)
        if len(present) == 1:
            [tag] = present
            return [word for word in self if tag in word.tags]
        return [word for word in self if not present.isdisjoint(word.tags)] if present else []

    def says(self, *texts: str) -> bool:
        return any(word.text in texts for word in self)

    def changed(self) -> None:
        self._tags = None


class Word:
    """A word, a set phrase or a value. `mark` is the punctuation just before it."""

    __slots__ = "at clause end mark passage segment sentence start tags text used value".split()
    at: int
    clause: Group
    segment: Group
    sentence: Group
    passage: "Passage"

    def __init__(self, text: str, tags: Tags, value: Any, start: int, end: int, mark: str = "") -> None:
        self.text, self.tags, self.value = text, tags, value
        self.start, self.end, self.mark = start, end, mark
        self.used = False

    def __repr__(self) -> str:
        return f"{self.text}<{' '.join(sorted(self.tags))}>"

    def has(self, *tags: str) -> bool:
        return not self.tags.isdisjoint(tags)

    def retag(self, add: Iterable[str] = (), remove: Iterable[str] = ()) -> None:
        if (tags := self.tags.difference(remove).union(add)) != self.tags:
            self.tags = tags
            for group in (self.clause, self.segment, self.sentence, self.passage):
                group.changed()

    def step(self, offset: int) -> "Word":
        """A neighbour in the same segment, or an empty word."""
        segment = self.segment
        at = self.at + offset - segment[0].at if segment else -1
        return segment[at] if 0 <= at < len(segment) else NO_WORD

    def before(self, *stop: str) -> list["Word"]:
        """The words before this one in its clause, nearest first, as far as one that has a tag in `stop`."""
        words = self.clause[: self.clause.index(self)][::-1]
        return _until(words, stop) if stop else words

    def after(self, *stop: str) -> list["Word"]:
        words = self.clause[self.clause.index(self) + 1 :]
        return _until(words, stop) if stop else words

    def follows(self, reach: int, *tags: str) -> bool:
        """One of the `reach` words before it in its clause, small words apart, has one of `tags`."""
        return any_has(meant(self.before())[:reach], *tags)

    def precedes(self, reach: int, *tags: str) -> bool:
        return any_has(meant(self.after())[:reach], *tags)


NO_WORD = Word("", frozenset(), None, 0, 0)
NO_WORD.at, NO_WORD.clause, NO_WORD.segment, NO_WORD.sentence = -1, Group([NO_WORD]), Group(), Group()


def _until(words: list[Word], stop: tuple[str, ...]) -> list[Word]:
    for count, word in enumerate(words):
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


class Setting(NamedTuple):
    """What the rest of the file supplies for reading its prose."""

    calendar: Calendar = Calendar()
    items: frozenset[str] = frozenset()
    names: Names = Names()


class Passage(Group):
    """The words of one piece of free text."""

    __slots__ = ("clauses", "segments", "sentences", "text")

    def __init__(self, text: str, setting: Setting, words: str = "records") -> None:
        self.text, self._tags = text, None
        self.clauses: list[Group] = []
        self.segments: list[Group] = []
        self.sentences: list[Group] = []
        plain = text if text.isascii() else text.translate(PLAIN_PUNCTUATION)
        split = lexicon(words).split
        segment, sentence, mark = Group(), Group(), ""
        for token in [*scanner().finditer(plain.lower())]:
            kind, run, at = token.lastgroup, token[0], token.start()
            if kind == "MARK" and run.rstrip() in _SPOKEN_MARKS:
                kind, run = "WORDS", _SPOKEN_MARKS[run.rstrip()]
            elif kind == "WORDS" and mark == ":":
                run = _FLAGS.get(plain[at : token.end()].rstrip(), run)
            if kind == "WORDS":
                for spelling, tags, value, start, end in split(run):
                    segment.append(Word(spelling, tags, value, at + start, at + end, mark))
                    mark = ""
            elif kind == "MARK":
                # A hyphen with no space after it joins, or is a minus sign; any other dash separates.
                mark += "~" if run == "-" else _MARKS.get(run.rstrip(), run.rstrip()[:1])
            elif kind in _KINDS:
                # No amount in a record is below zero, so one with a minus sign is only a figure.
                minus = kind == "SUM" and mark[-1:] == "~" and words == "records" and not plain[: at - 1][-1:].isalnum()
                text = plain[at : token.end()].rstrip()
                segment.append(_value(text, "figure" if minus else _KINDS[kind], at, mark, setting))
                mark = ""
            else:
                self._add(segment, sentence, setting.names)
                segment, sentence, mark = Group(), Group() if kind == "STOP" else sentence, ""
        self._add(segment, sentence, setting.names)

    def _add(self, segment: Group, sentence: Group, names: Names) -> None:
        """Cuts `segment` into clauses, and gives each word its place."""
        if not segment:
            return
        if not names.starts.isdisjoint(map(_text_of, segment)):
            _join_names(segment, names)
        clause: Group | None = None
        outer: Group | None = None
        start = len(self)
        for at, word in enumerate(segment, start):
            if mark := word.mark:
                if ")" in mark:
                    clause, outer = outer, None
                if "(" in mark:
                    clause, outer = None, clause
                elif (
                    "," in mark or "-" in mark or mark == ":" and clause and len(clause) > 4 and word.has("small", "we")
                ):
                    clause = None
            if clause is None or ("joint" in word.tags and not _lists_names(segment, at - start)):
                self.clauses.append(clause := Group())
            clause.append(word)
            word.at, word.clause, word.passage = at, clause, self
            word.segment, word.sentence = segment, sentence
        if not sentence:
            self.sentences.append(sentence)
        sentence += segment
        self.segments.append(segment)
        self.extend(segment)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """Words and their groups refer to each other. Parting them frees them now, which spares the collector."""
        for group in (*self.clauses, *self.segments, *self.sentences, self):
            group.clear()

    def quote(self, words: list[Word]) -> str:
        return f"`{self.text[words[0].start : words[-1].end]}`"


def _lists_names(segment: Group, at: int) -> bool:
    """The word at `at` is an `and` between two things, and not between two clauses."""
    if segment[at].text != "and" or not at or not segment[at - 1].has(*_NOMINAL):
        return False
    return any_has([word for word in segment[at + 1 : at + 3] if word.text != "the"][:1], *_NOMINAL)


def _value(text: str, kind: str, start: int, mark: str, setting: Setting) -> Word:
    value: str | int | date | Open = text.upper()
    if value in setting.items:
        kind = "product"
    elif text[0] == "0" and len(text) > 4 and text.lstrip("0") in setting.items:
        kind, value = "product", text.lstrip("0")
    elif kind == "date":
        value = setting.calendar.read(text)
    elif kind in ("count", "money"):
        value = whole(text) if kind == "count" else cents(text)
        kind = "figure" if isinstance(value, Open) else kind
    return Word(text, _TAGS[kind], value, start, start + len(text), mark)


def _join_names(words: list[Word], names: Names) -> None:
    """Makes one word of each name of a product or a party."""
    starts = names.starts
    for at, word in enumerate(words):
        if word.text in starts:
            for name, tags, value in names.starting(word.text.removesuffix("'s")):
                run = words[at : at + len(name)]
                if tuple([part.text.removesuffix("'s") for part in run]) == name:
                    words[at : at + len(name)] = [Word(" ".join(name), tags, value, word.start, run[-1].end, word.mark)]
                    break


def cue(value: Word, kind: str, *tags: str) -> Word:
    """The word with one of `tags` that governs `value`, which is one of several values tagged `kind`.

    English puts it before the value, in a bracket just after it, or else later in the clause. Failing those, it is
    in the nearest clause of the sentence that has no such value of its own.
    """
    if not value.sentence.has(*tags):
        return NO_WORD
    for place in (_cue_just_after, _cue_in_the_clause, _cue_in_another_clause):
        if (found := place(value, kind, tags)) is not NO_WORD:
            return found
    return NO_WORD


def _cue_just_after(value: Word, kind: str, tags: tuple[str, ...]) -> Word:
    """`3 March is when it was signed` and `3 March (signed)`."""
    following = value.step(1)
    if following.text in ("is", "was") and value.step(2).text in ("when", "just", "only"):
        named = first(value.segment[value.segment.index(value) + 1 :], kind, *tags)
        if named.has(*tags):
            return named
    return first(following.clause, *tags) if "(" in following.mark and not following.clause.has(kind) else NO_WORD


def _cue_in_the_clause(value: Word, kind: str, tags: tuple[str, ...]) -> Word:
    """In `3 March sent 5 March signed`, each label follows its value."""
    values = value.clause.find(kind)
    labels_follow = (
        len(values) > 1
        and not any_has(values[0].before(), *tags)
        and any_has(values[-1].after(), *tags)
        and any_has(values[0].after(kind)[:1], *tags)
    )
    return first(value.after(kind) if labels_follow else [*value.before(kind), *value.after(kind)], *tags)


def _cue_in_another_clause(value: Word, kind: str, tags: tuple[str, ...]) -> Word:
    for group in (value.segment, value.sentence):
        position = value.at - group[0].at
        for side in (group[:position][::-1], group[position + 1 :]):
            for word in side:
                if word.clause is not value.clause and word.clause.has(kind):
                    break
                if word.clause is not value.clause and word.has(*tags):
                    return word
    return NO_WORD
