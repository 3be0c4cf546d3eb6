"""Files, packets and workers, when a command is run again, fails or is stopped."""

import re
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import psutil
import pytest
from distributed import LocalCluster

from corpus.traps import case_text
from ctt import CttError, batch, cluster
from tests.cases import CASES, ROOT

DENIED, VALID = case_text("claim"), case_text("claim", notation="24 cases short.")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize(("mine", "out"), [("out/deliveries.csv", "out"), ("book.xlsx", "book.xlsx")])
def test_an_export_replaces_a_users_file_only_when_told_to(cli, write, tmp_path, mine, out):
    own, command = write("my work", mine), ["export", write(DENIED, "cases/a.txt"), "--out", tmp_path / out]
    assert cli(*command).exit_code == 2 and own.read_text() == "my work"
    assert cli(*command, "--overwrite").exit_code == 0 and own.read_bytes() != b"my work"


@pytest.mark.parametrize("moves", [0, 3, 13])
def test_a_failed_export_leaves_the_old_tables_as_they_were(cli, write, tmp_path, monkeypatch, moves):
    def failing(source, target):
        done.append(out in (source.parent, target.parent))
        if sum(done) == moves + 1 and done[-1]:
            raise OSError(28, "No space left on device")
        return replace(source, target)

    out, done, replace = tmp_path / "out", [], Path.replace
    cli("export", write(DENIED), "--out", out)
    before = contents(out)
    monkeypatch.setattr(Path, "replace", failing)
    assert cli("export", CASES / "DDC-0001.txt", "--out", out, "--overwrite").exit_code == 2
    assert contents(out) == before


@pytest.mark.parametrize("later", [VALID, case_text("claim", notation="Short.")])
def test_no_page_outlives_its_decision(cli, write, tmp_path, later):
    mine = write("mine", "packets/DDC-0100-notes.html")
    cli("decide", write(DENIED), "--packet", mine.parent)
    assert len(contents(mine.parent)) == 3
    cli("decide", write(later), "--packet", mine.parent)
    assert list(mine.parent.iterdir()) == [mine]


def test_another_customers_case_of_the_same_number_keeps_its_pages(cli, write, tmp_path):
    for name in ("Acme Stores", "Corner Pantry", "Acme Stores"):
        text = re.sub(r"(?m)^( *Customer  +).*", rf"\g<1>{name}", DENIED)
        cli("decide", write(text, f"{name}.txt"), "--packet", tmp_path / "packets")
    assert len(list((tmp_path / "packets").glob("*-customer.html"))) == 2


def test_no_two_cases_share_a_page_even_in_separate_runs(cli, write, tmp_path):
    for number in ("案件-1", "請求-1", "A/1", "A_1"):
        cli("decide", write(DENIED.replace("DDC-0100", number)), "--packet", tmp_path / "packets")
    assert len(list((tmp_path / "packets").glob("*-customer.html"))) == 4


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL])
def test_no_worker_outlives_the_command(write, tmp_path, stop):
    for number in range(1500):
        write(DENIED.replace("DDC-0100", f"DDC-{number}"), f"{number}.txt")
    command = [sys.executable, "-m", "ctt", "decide", tmp_path, "--json", "--jobs", "2"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, cwd=ROOT) as parent:
        parent.stdout.readline()
        workers = psutil.Process(parent.pid).children(recursive=True)
        parent.send_signal(stop)
        parent.communicate(timeout=60)
    left = psutil.wait_procs(workers, timeout=1)[1]
    assert len(workers) >= 2 and not [worker for worker in left if worker.status() != psutil.STATUS_ZOMBIE]


def local_cluster(workers):
    return LocalCluster(n_workers=workers, processes=False, protocol="tcp://", host="127.0.0.1", dashboard_address="127.0.0.1:0")  # fmt: skip


def test_a_cluster_with_no_worker_says_so(cli, write, monkeypatch):
    monkeypatch.setattr(cluster, "PATIENCE", 1)
    with local_cluster(0) as local:
        done = cli("decide", write(DENIED), "--cluster", local.scheduler_address)
    assert done.exit_code == 2 and "waiting up to" in done.stderr and "no worker" in done.stderr


def slowly(numbers):
    time.sleep(0.2)
    return numbers


@pytest.mark.parametrize(("loses", "message"), [("workers", "no worker"), ("scheduler", "stopped answering")])
def test_a_cluster_that_fails_in_mid_batch_is_an_error(monkeypatch, loses, message):
    monkeypatch.setattr(cluster, "PATIENCE", 2)
    with local_cluster(1) as local:
        results = batch.run(slowly, lambda *_: None, range(100_000), cluster=local.scheduler_address)
        assert next(results) == 0
        (stopping := threading.Thread(target=local.close if loses == "scheduler" else lambda: local.scale(0))).start()
        with pytest.raises(CttError, match=message):
            list(results)
        stopping.join()
