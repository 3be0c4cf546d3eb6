from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

import ctt
from ctt.cli import main

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def checker():
    return ctt.Checker()


@pytest.fixture
def write(tmp_path):
    def write(text, name="case.txt"):
        path = Path(tmp_path, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    return write


@pytest.fixture
def cli(monkeypatch):
    monkeypatch.delenv("CTT_STORE", raising=False)
    return lambda *arguments, input=None: CliRunner().invoke(
        main, [*map(str, arguments)], input, catch_exceptions=False
    )
