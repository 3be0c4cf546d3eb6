"""Looks words and set phrases up in a lexicon file."""

import tomllib
from collections.abc import Iterator
from functools import cache, lru_cache, partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

Tags = frozenset[str]
UNKNOWN: Tags = frozenset(["unknown"])
PLAIN: Tags = frozenset(["plain"])
COUNT: Tags = frozenset(["count", "spelled"])
_ENDINGS = [("ies", "y"), ("ied", "y"), ("s", ""), ("es", ""), ("d", ""), ("ed", ""), ("ing", "e"), ("ing", "")]
_UNINFLECTED = ("small", "joint", "determiner")
_PARTICLES = ("back", "off", "out", "up", "good", "down", "in", "over", "forward")
_OBJECTS = {"it", "them", "this", "em"} | {
    f"{a} {b}" for a in ("the", "this") for b in ("notice", "amendment", "offer", "change", "shortage", "date", "start")
}
"""In `took it back`, an object splits a set phrase."""
_OBJECT_STARTS = {phrase.split()[0] for phrase in _OBJECTS}
_ONES = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen""".split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
NUMERALS = {word: n for n, word in enumerate(_ONES)} | {word: n * 10 for n, word in enumerate(_TENS, 2)}
_NUMBER_WORDS = {*NUMERALS, "dozen", "hundred"}


class Entry(NamedTuple):
    """A word or set phrase found in a run of words."""

    text: str
    tags: Tags
    value: int | None
    start: int
    end: int


_entry = partial(tuple.__new__, Entry)
"""Makes an `Entry` without the Python call that its own constructor costs."""


class Lexicon:
    """A lexicon file lists words and phrases under each class. A word's regular inflections share its classes."""

    def __init__(self, path: Path) -> None:
        classes: dict[str, set[str]] = {}
        for tag, listed in tomllib.loads(path.read_text(encoding="utf-8")).items():
            for phrase in listed.split():
                classes.setdefault(phrase, set()).add(tag)
        self._tags = {phrase: frozenset(tags) for phrase, tags in classes.items()}
        self._prefixes = {phrase[:i] for phrase in classes if "_" in phrase for i, c in enumerate(phrase) if c == "_"}
        self._parts = {part for phrase in classes for part in phrase.split("_")}
        self._forms = lru_cache(maxsize=20_000)(self._find_forms)
        self._alone = lru_cache(maxsize=20_000)(self._classify)
        self._goes_on = lru_cache(maxsize=20_000)(self._may_go_on)
        self.split = lru_cache(maxsize=8192)(self._split)

    def _find_forms(self, word: str) -> tuple[str, ...]:
        """The word as written, and then the words that it could be an inflection of."""
        if word.endswith("n't"):
            return ("not",)
        word = word if word in self._tags else word.removesuffix("'s").rstrip("'.").replace("'", "")
        if "exact" in self._tags.get(word, UNKNOWN):
            return (word,)
        stems = [word.removesuffix(end) + new for end, new in _ENDINGS if word.endswith(end)]
        stems += [stem[:-1] for stem in stems if len(stem) > 3 and stem[-1] == stem[-2]]
        found = (
            s for s in stems if len(s) > 2 and s in self._parts and self._tags.get(s, UNKNOWN).isdisjoint(_UNINFLECTED)
        )
        return word, *islice(found, 1)

    def _classify(self, word: str) -> tuple[Tags, bool]:
        """The classes of `word` on its own, and whether it can start a set phrase or a number."""
        forms = self._forms(word)
        tags = frozenset().union(*(self._tags.get(form, ()) for form in forms))
        if not tags and word[0].isdigit():
            tags = PLAIN if word in ("1st", "2nd", "3rd") else self._tags.get("tenth", PLAIN)
        elif not tags:
            tags = PLAIN if word.endswith("ly") and word[:-2] in self._tags else UNKNOWN
        return tags, word in _NUMBER_WORDS or not self._prefixes.isdisjoint(forms)

    def _may_go_on(self, word: str, following: str) -> bool:
        pairs = [f"{a}_{b}" for a in self._forms(word) for b in self._forms(following)]
        return following in _OBJECT_STARTS or any(pair in self._tags or pair in self._prefixes for pair in pairs)

    def _split(self, run: str) -> tuple[Entry, ...]:
        words = run.lower().replace("-", " ").rstrip().split(" ")
        entries, at, start = [], 0, 0
        while at < len(words):
            text, value, length = words[at], None, 1
            if text:
                tags, starts = self._alone(text)
                if starts and (text in _NUMBER_WORDS or (at + 1 < len(words) and self._goes_on(text, words[at + 1]))):
                    length, tags, value = self._longest(words, at) or (1, tags, None)
                    text = " ".join(words[at : at + length])
                entries.append(_entry((text, tags, value, start, start + len(text))))
            at, start = at + length, start + len(text) + 1
        return tuple(entries)

    def _longest(self, words: list[str], at: int) -> tuple[int, Tags, int | None] | None:
        """The length, classes and value of the longest set phrase or number that starts at `at`."""
        value, length = _numeral(words, at)
        phrases = list(self._phrases(words, at, ""))
        longest = max([end - at for end, _ in phrases], default=0)
        if length > longest:
            return length, COUNT, value
        if longest > 1:
            return longest, frozenset().union(*[tags for end, tags in phrases if end == at + longest]), None
        return None

    def _phrases(self, words: list[str], at: int, before: str) -> Iterator[tuple[int, Tags]]:
        for form in self._forms(words[at]):
            phrase = before + form
            if phrase in self._tags:
                yield at + 1, self._tags[phrase]
            if phrase in self._prefixes and at + 1 < len(words):
                yield from self._phrases(words, at + 1, phrase + "_")
            for gap in (2, 3) if phrase in self._prefixes else ():
                if (
                    " ".join(words[at + 1 : at + gap]) in _OBJECTS
                    and at + gap < len(words)
                    and words[at + gap] in _PARTICLES
                ):
                    yield from self._phrases(words, at + gap, phrase + "_")


def _numeral(words: list[str], start: int) -> tuple[int | None, int]:
    """The number that is spelled out at `start`, and how many words it takes."""
    if words[start] not in _NUMBER_WORDS:
        return None, 0
    total, at, room = 0, start, 100
    while at < len(words):
        word = words[at]
        if word in ("hundred", "dozen") and total < 20:
            total, room = (total or 1) * (100 if word == "hundred" else 12), 100 if word == "hundred" else 0
        elif NUMERALS.get(word, 100) < room:
            total, room = total + NUMERALS[word], 10 if word in _TENS else 0
        elif not (
            word == "and" and at > start and words[at - 1] == "hundred" and NUMERALS.keys() & words[at + 1 : at + 2]
        ):
            break
        at += 1
    return total, at - start


@cache
def lexicon(name: str) -> Lexicon:
    return Lexicon(Path(__file__).with_name(f"{name}.toml"))
