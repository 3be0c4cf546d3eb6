"""The desk's pages on all the cases: the queue, uploads, the register and the audit."""

from collections import Counter
from datetime import date
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from flask import Blueprint, abort, current_app, redirect, render_template, request, url_for
from werkzeug import Response
from werkzeug.datastructures import FileStorage
from werkzeug.utils import secure_filename

from ctt.auditing import report
from ctt.auditing.register import register_entries
from ctt.desk.worklist import STATES, Worklist
from ctt.intake.inputs import RawCase
from ctt.ledger import reviewing
from ctt.render.spreadsheet import csv_file
from grammar.diagnostic import CttError
from grammar.text import MAX_BYTES

PAGE = 50
MAX_AUDITED = 50_000
"""Rows of a register. They all go on one page."""
pages = Blueprint("queue", __name__)


def worklist() -> Worklist:
    served: Worklist = current_app.config["DOCKET"]
    return served


@pages.get("/")
def show(refused: list[str] | None = None, added: int = 0) -> str:
    queue, state, search = worklist().queue(), request.args.get("state", ""), request.args.get("q", "")
    words = search.casefold().split()
    items = [(key, item) for key, item in queue.items() if not state or item.state == state]
    for word in words:
        items = [(key, item) for key, item in items if word in item.words]
    last = max(1, -(-len(items) // PAGE))
    page = min(max(request.args.get("page", 1, int), 1), last)
    counts = Counter(item.state for item in queue.values())
    return render_template(
        "desk/queue.html",
        items=items[(page - 1) * PAGE : page * PAGE], found=len(items), total=len(queue), page=page, last=last,
        states={name: counts[name] for name in STATES}, state=state, search=search,
        set_aside=worklist().set_aside, inbox=worklist().inbox,
        refused=refused or [], added=added or request.args.get("added", 0, int),
    )  # fmt: skip


@pages.post("/upload")
def upload() -> Response | tuple[str, int]:
    files = [file for file in request.files.getlist("files") if file.filename]
    refused = [f"{file.filename}: {why}" for file in files if (why := _save(file))]
    if refused or not files:
        return show(refused or ["Choose one or more case files first."], len(files) - len(refused)), 422
    return redirect(url_for("queue.show", added=len(files)), 303)


def _save(file: FileStorage) -> str:
    """Returns why the file was refused, if it was."""
    name, inbox, content = secure_filename(file.filename or ""), worklist().inbox, file.read()
    if not inbox or not name.lower().endswith(".txt"):
        return "only case files that end in .txt can be added" if inbox else "the desk serves no folder of case files"
    if len(content) > MAX_BYTES:
        return f"it is larger than the limit of {MAX_BYTES:,} bytes"
    try:
        worklist().checker.unpack(RawCase(name, content))
        with (inbox / name).open("xb") as saved:
            saved.write(content)
    except CttError as error:
        return error.message
    except FileExistsError:
        return "a file of that name is there already, and was left as it is"
    except OSError as error:
        return f"it cannot be saved: {error.strerror}"
    return ""


@pages.get("/register.csv")
def register() -> Response:
    rows = [reviewing.register_row(item.review) for item in worklist().queue().values() if item.review]
    with TemporaryDirectory() as scratch:
        path = Path(scratch, "register.csv")
        with csv_file(path, (*reviewing.REGISTER, "reviewed_by", "reviewed_at")) as table:
            for row in sorted(rows, key=lambda row: row["case"]):
                table.add(list(row.values()))
        disposition = {"Content-Disposition": f"attachment; filename={path.name}"}
        return Response(path.read_bytes(), mimetype="text/csv", headers=disposition)


@pages.get("/audit")
def ask_for_register() -> str:
    return render_template("desk/audit.html", lines=None)


@pages.post("/audit")
def audit() -> str:
    file = request.files.get("register")
    if not file or not file.filename:
        abort(422, "Choose a register first.")
    checker, queue, totals, today = worklist().checker, worklist().queue(), report.Totals(), date.today()
    lines = []
    with TemporaryDirectory() as scratch:
        path = Path(scratch, f"register.{secure_filename(Path(file.filename).suffix)[:9] or 'csv'}")
        file.save(path)
        try:
            if any(islice(register_entries(path), MAX_AUDITED, None)):
                raise CttError(
                    f"the desk audits a register of {MAX_AUDITED:,} rows at most", help="use `ctt audit` for this one"
                )
            for audited in checker.audit([item.located for item in queue.values()], path, jobs=None, reasons=True):
                totals.add(audited)
                line = report.line_of(audited, today)
                lines.append(line._replace(problems=line.problems.replace(str(path), file.filename)))
        except CttError as error:
            abort(422, str(error).replace(str(path), file.filename))
    return render_template(
        "desk/audit.html",
        lines=lines, work=report.work_list(lines), totals=totals, as_of=today,
        policy=checker.policy.name, policy_hash=checker.policy.hash,
        link=lambda number: url_for("case.show", key=number) if number in queue else url_for("queue.show", q=number),
    )  # fmt: skip
