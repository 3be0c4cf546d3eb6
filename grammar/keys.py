"""Tells whether two ids, or two companies' names, are the same, different, or too alike to say."""

import re
from collections.abc import Collection
from difflib import SequenceMatcher
from functools import lru_cache
from unicodedata import normalize

_PADDING = re.compile(r"(?<!\d)0+(?=\d)")
_NOT_DIGITS = re.compile(r"\D")
_MISTYPED_DIGITS = re.compile(r"(?<=[\d-])[oil]+(?=\d)|(?<=\d)[oil]+$")
_ACCOUNT = re.compile(r",?\s+\(?acc(?:oun)?t\b.*", re.I)
LEGAL_FORMS = frozenset(
    "inc incorporated llc llp lp ltd limited co corp corporation company plc gmbh ag kg sa sas bv nv pty".split()
)
TRADES = frozenset(
    """store stores market markets supermarket supermarkets mart food foods grocer grocers grocery groceries wholesale
    wholesalers retail retailers group holdings distributors distribution trading brands club cooperative coop
    provisions pharmacy enterprises""".split()
)
"""What many companies' names end in."""
_ANYONE = frozenset(
    "all any default everyone general standard various none na tbd unknown customers ditto same".split()
)


@lru_cache(maxsize=8192)
def plain_id(text: str) -> str:
    """An id without its letter case, padding and punctuation."""
    return "".join(filter(str.isalnum, _PADDING.sub("", normalize("NFKC", text).casefold())))


@lru_cache(maxsize=8192)
def numbers_of(text: str) -> frozenset[str]:
    """An id's digits, with the padding inside it left out or kept. Ids that are nearly the same share one."""
    typed = _as_digits(text)
    digits = _NOT_DIGITS.sub("", typed)
    return frozenset([_NOT_DIGITS.sub("", _PADDING.sub("", typed)), digits.lstrip("0") or "0"] if digits else [])


def nearly(one: str, other: str) -> bool:
    """Two ids that are not the same may be meant for each other. Ids that differ in a digit are not."""
    if not (numbers_of(one) and numbers_of(other)):
        words = [text for text in (one, other) if not numbers_of(text)]
        return len(words) == 1 or SequenceMatcher(None, plain_id(one), plain_id(other)).ratio() >= 0.85
    if numbers_of(one).isdisjoint(numbers_of(other)):
        return False
    first, second = ("".join(sorted(filter(str.isalpha, _as_digits(text)))) for text in (one, other))
    shorter, longer = sorted(map(plain_id, (one, other)), key=len)
    return not (first and second) or longer.endswith(shorter) or SequenceMatcher(None, first, second).ratio() >= 0.6


def _as_digits(text: str) -> str:
    """Reads O for 0, and I or l for 1, among digits."""
    typed = normalize("NFKC", text).casefold()
    return _MISTYPED_DIGITS.sub(lambda run: run[0].translate(str.maketrans("oil", "011")), typed)


def matches(id: str, known: Collection[str]) -> tuple[list[str], list[str]]:
    """Those of `known` that are the same as `id`, and those that nearly are."""
    same = [other for other in known if plain_id(other) == plain_id(id)]
    return same, [other for other in known if other not in same and nearly(id, other)]


def without_account(name: str) -> str:
    return _ACCOUNT.sub("", name)


@lru_cache(maxsize=8192)
def name_words(name: str) -> tuple[str, ...]:
    """A company's name without its letter case, accents, punctuation, account number and legal form."""
    text = normalize("NFKD", without_account(name)).casefold().replace("&", " and ")
    words = re.findall(r"[^\W_]+", _PADDING.sub("", re.sub(r"['’.\u0300-\u036f]", "", text)))
    start = int(words[:1] == ["the"] and len(words) > 1)
    while len(words) > start + 1 and (words[-1] in LEGAL_FORMS or words[-1] == "and"):
        words.pop()
    return tuple(words[start:])


def plain_name(name: str) -> str:
    return "".join(name_words(name))


@lru_cache(maxsize=8192)
def plainly_another(name: str, ours: str) -> bool:
    """`name` is no spelling, part, abbreviation or account number of `ours`."""
    theirs, own = name_words(name), name_words(ours)
    if not theirs or not own or _ANYONE.issuperset(theirs):
        return False
    if (numbered := [bool(numbers_of(words[0])) for words in (theirs, own)]) != [False, False]:
        return all(numbered) and plain_name(name) != plain_name(ours) and not nearly(name, ours)
    first, second = ([w for w in words if w not in TRADES and w != "and"] or [*words] for words in (theirs, own))
    pairs = [(a, b) for a in (*first, "".join(first)) for b in (*second, "".join(second))]
    return not (
        any(min(len(a), len(b)) > 2 and SequenceMatcher(None, a, b).ratio() >= 0.7 for a, b in pairs)
        or any(_abbreviates("".join(short), "".join(long)) for short, long in ((first, own), (second, theirs)))
    )


def _abbreviates(short: str, long: str) -> bool:
    letters = iter(long)
    return short[0] == long[0] and all(letter in letters for letter in short)
