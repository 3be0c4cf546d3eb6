"""The manual's example of declared records, with a few tables for it."""

import re

from ctt import Checker
from ctt.policy import Policy
from tests.cases import ROOT

SOURCE = re.search(r"```ctt\n(.*?)```", (ROOT / "docs" / "records.md").read_text(), re.S)[1]
TABLES = {
    "deductions": "case,customer,reference,type,amount,taken\nD-1,Acme Stores,A-101,WAITING,150.00,2026-11-10\nD-2,Acme Stores,A-102,WAITING,90.00,2026-11-12\nD-3,Acme Stores,A-103,FUEL,30.00,2026-11-12\n",
    "charges": "case,line,amount,load\nD-1,1,100.00,L-17\nD-1,2,50.00,L-18\nD-2,1,90.00,L-17\nD-3,1,30.00,L-17\n",
    "loads": "id,customer,due,arrived,miles\nL-17,Acme Stores,2026-11-03T08:00,2026-11-03T12:01,100.5\nL-18,Acme Stores,2026-11-04T08:00,2026-11-04T10:00,40\nL-19,Corner Pantry,2026-11-04T08:00,2026-11-04T10:00,40\n",
    "tariffs": "customer,valid_from,hourly,rebate\nAcme Stores,2026-01-01,45.00,0.125\nAcme Stores,2027-01-01,60.00,0.2\n",
}
RIGHT = {"D-1": 5000, "D-2": 5500, "D-3": 1744}
"""The cents requested. L-17 earns three hours, or 135.00, and 12.5625 for fuel."""


def checker(*changes, **settings):
    source = SOURCE
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert old in source
        source = source.replace(old, new, 1)
    return Checker(Policy(source, "haulage.ctt"), **settings)


def saved(folder, **changed):
    """A change is a table's whole text, None to leave it out, or a text and what replaces it."""
    folder.mkdir(exist_ok=True)
    for name, change in (TABLES | changed).items():
        if isinstance(change, tuple):
            assert change[0] in TABLES[name]
            change = TABLES[name].replace(*change)
        (folder / f"{name}.csv").unlink(missing_ok=True)
        if change is not None:
            (folder / f"{name}.csv").write_text(change)
    return folder


def requests(folder, used=None):
    return {got.case: got.amount or got.decision for got in (used or checker()).decide_all(folder)}
