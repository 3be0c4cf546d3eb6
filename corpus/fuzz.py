"""Fuzzes one of ctt's parsers with atheris: `python -m corpus.fuzz case|prose|rules|letter [libFuzzer options]`."""

import sys
from contextlib import suppress
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import atheris

with atheris.instrument_imports(include=["grammar", "ctt"]):
    import ctt.api
    import ctt.letters.verifying
    from ctt.intake.inputs import RawCase
    from ctt.policy import Policy, bundled

from corpus.samples import FOLDER

CHECKER = ctt.Checker()
FILES = [path.read_bytes() for path in sorted((FOLDER / "cases").iterdir())]
CASES = [CHECKER.unpack(RawCase("case.txt", content)) for content in FILES]
DENIED = [(case, body) for case in CASES if (body := CHECKER.decide(case).letter_body)]
PROSE = [
    (content, record.prose.encode())
    for content, case in zip(FILES, CASES, strict=True)
    for _, _, record in case.records()
    if record.prose and record.prose.encode() in content
][:256]
WORDS = sorted({word for content in FILES for word in content.split()})


def case(data: bytes) -> None:
    [*CHECKER.decide_facts([CHECKER.unpack(RawCase("case.txt", data))])]


def prose(data: bytes) -> None:
    """The first byte picks the record whose words are replaced."""
    content, words = PROSE[data[0] % len(PROSE)]
    CHECKER.unpack(RawCase("case.txt", content.replace(words, data[1:])))


def rules(data: bytes) -> None:
    Policy(data.decode(errors="replace"), "fuzz.ctt")


def letter(data: bytes) -> None:
    CHECKER.verify(DENIED[data[0] % len(DENIED)][0], data[1:].decode(errors="replace"))


def mutate(data: bytes, size: int, seed: int) -> bytes:
    """Half the changes move whole words, which reaches deeper into a grammar than changed bytes do."""
    rng, words = Random(seed), data.split(b" ")
    if rng.random() < 0.5:
        return bytes(atheris.Mutate(data, size))
    at = rng.randrange(len(words))
    words[at : at + rng.randrange(3)] = rng.choices(rng.choice([words, WORDS]), k=rng.randrange(3))
    return b" ".join(words)[:size]


def main(name: str, options: list[str]) -> None:
    target, seeds = {
        "case": (case, FILES),
        "prose": (prose, [bytes([at]) + words for at, (_, words) in enumerate(PROSE)]),
        "rules": (rules, [path.read_bytes() for path in bundled().values()]),
        "letter": (letter, [bytes([at]) + body.encode() for at, (_, body) in enumerate(DENIED)]),
    }[name]

    def attempt(data: bytes) -> None:
        with suppress(ctt.CttError):
            target(data or b" ")

    with TemporaryDirectory() as folder:
        for at, seed in enumerate(seeds):
            Path(folder, str(at)).write_bytes(seed)
        atheris.Setup([sys.argv[0], folder, "-timeout=20", *options], attempt, custom_mutator=mutate)
        atheris.Fuzz()


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])
