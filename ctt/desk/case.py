"""The desk's page on one case, and what can be done there."""

from collections.abc import Callable
from functools import partial
from io import BytesIO
from typing import Any

from flask import Blueprint, abort, current_app, redirect, render_template, request, send_file, url_for
from werkzeug import Response

from ctt.desk import marking
from ctt.desk.queue import worklist
from ctt.intake.inputs import Located
from ctt.ledger import answering, reviewing
from ctt.ledger.store import Conflict, Event
from ctt.render import terminal
from ctt.render.output import file_name
from ctt.render.packet import timeline
from ctt.results.decision import Decision
from ctt.results.explanation import outcome_words
from grammar.diagnostic import CttError
from grammar.facts import Case
from solver.prove.questions import Question

pages = Blueprint("case", __name__)


def _open(key: str) -> tuple[Located, Case, list[Event]]:
    """Every event with its number is read first, so that one which lands in between makes a later write conflict."""
    item = worklist().find(key) or abort(404, f"No case {key} is served here. Its file may have been moved.")
    events = worklist().checker.store(item.located.folder).events(item.number)
    return item.located, worklist().checker.read(item.located), events


def _suggested(located: Located, decision: Decision) -> Decision:
    suggest: Callable[[Located, Decision], Decision] | None = current_app.config["SUGGEST"]
    return suggest(located, decision) if suggest else decision


def _typed_letter() -> str:
    return request.form.get("letter", "").replace("\r\n", "\n").strip()


def _checked(case: Case, letter: str) -> dict[str, Any]:
    try:
        verdict = reviewing.checked(worklist().checker, case, letter)
    except CttError as error:
        return {"verdict": None, "fault": error.message}
    return {"verdict": verdict, "pieces": list(marking.letter_pieces(verdict))}


def _outcomes(located: Located, question: Question) -> dict[str, str]:
    """Where a question has only a few answers, what each would give."""
    checker = worklist().checker
    return {text: terminal.result(checker.what_if(located, question.id, text)) for text in answering.choices(question)}


@pages.get("/case/<path:key>")
def show(key: str, error: CttError | None = None) -> str:
    located, case, stored = _open(key)
    checker = worklist().checker
    events = checker.events(case, stored)
    ruling, explanation = checker.ruling(case), checker.explain(case)
    decision, basis = _suggested(located, explanation.decision), reviewing.basis(case, checker)
    letter = _typed_letter() if "letter" in request.form else reviewing.letter_of(decision, events)
    review = reviewing.standing_review(events, basis)
    return render_template(
        "desk/case.html",
        after=stored[-1].number if stored else 0, approved=review and reviewing.approved_text(review),
        key=key, case=case, decision=decision, explanation=explanation, error=error, basis=basis, events=events,
        lines=marking.file_lines(located, case, explanation), anchor=marking.anchor, timeline=timeline(ruling),
        questions=decision.questions, outcomes_of=partial(_outcomes, located),
        expected=answering.expected, answers=list(answering.history({old.fact for old in case.stale}, events)),
        facts=sorted(answering.answerable(ruling)), outcomes=outcome_words(checker.policy.rules),
        letter=letter, review=review,
        who=request.form.get("who") or request.cookies.get("who", ""),
        **(_checked(case, letter) if decision.outstanding else {}),
    )  # fmt: skip


@pages.post("/check/<path:key>")
def check(key: str) -> str:
    return render_template("desk/check.html", **_checked(_open(key)[1], _typed_letter()))


@pages.get("/suppose/<path:key>")
def suppose(key: str) -> str:
    """Answers "why not" or "what if". It stores nothing."""
    located, case, _ = _open(key)
    found: dict[str, Any] = {"why_not": None, "supposed": None, "fault": ""}
    try:
        if "outcome" in request.args:
            found["why_not"] = worklist().checker.explain(case, request.args["outcome"]).why_not
        else:
            found["supposed"] = worklist().checker.what_if(located, request.args["question"], request.args["value"])
    except CttError as error:
        found["fault"] = str(error)
    return render_template("desk/suppose.html", anchor=marking.anchor, **found)


@pages.post("/case/<path:key>")
def change(key: str) -> Response | tuple[str, int]:
    """Every write says what its page last saw, and is refused if the case has moved on since."""
    located, case, _ = _open(key)
    checker, form = worklist().checker, request.form
    try:
        if form["basis"] != reviewing.basis(case, checker):
            raise Conflict("the file changed while this page was open, so nothing was saved", help="look it over again")
        checker.record(case, _event(located, case), after=form.get("after", -1, int))
    except CttError as error:
        return show(key, error), 409 if isinstance(error, Conflict) else 422
    response = redirect(url_for("case.show", key=key), 303)
    response.set_cookie("who", form.get("who", "")[:100], max_age=365 * 86400, httponly=True, samesite="Strict")
    return response


def _event(located: Located, case: Case) -> Event:
    checker, form = worklist().checker, request.form
    who = form.get("who", "").strip()
    match form["action"]:
        case "answer":
            question = answering.find(checker.ruling(case), form["question"])
            return answering.answer_event(case.id, question, form.get("value", ""), who, form.get("why", ""))
        case "accept":
            decision = _suggested(located, checker.decide(case))
            return answering.acceptance(decision, form["question"], who)
        case "retract" if who:
            return answering.retraction(checker.events(case), case.id, form["question"], who)
        case "save" | "reset" as action:
            return Event("draft", case.id, "letter", _typed_letter() if action == "save" else "", "", who)
        case "approve":
            return reviewing.review_event(checker, case, _typed_letter(), form.getlist("confirmed"), who)
    raise CttError("give your name first" if form["action"] == "retract" else "the desk has no such action")


@pages.post("/packet/<path:key>")
def packet(key: str) -> Response | tuple[str, int]:
    """The customer's page holds the approved text and no other. The reviewer's holds the letter as it is typed."""
    _, case, stored = _open(key)
    checker, reader, letter = worklist().checker, request.form["reader"], _typed_letter()
    basis = reviewing.basis(case, checker)
    review = reviewing.standing_review(checker.events(case, stored), basis)
    if request.form.get("basis") != basis or request.form.get("after", -1, int) != (stored[-1].number if stored else 0):
        return show(key, Conflict("the case changed while this page was open", help="look it over again")), 409
    if reader == "customer" and not (review and letter == reviewing.approved_text(review)):
        return show(key, CttError("the customer's page holds only an approved letter", help="approve this text")), 422
    if reader != "wanted" and checker.verify(case, letter).findings:
        return show(key, CttError("a failing letter gets no packet", help="mend each finding first")), 422
    page = checker.packet(case, letter or None).get(reader) or abort(404, "This case has no such page.")
    name = f"{file_name(case.id)}-{reader}.html"
    return send_file(BytesIO(page.encode(errors="replace")), "text/html", as_attachment=True, download_name=name)
