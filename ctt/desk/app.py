"""Makes the desk's web application, and keeps other sites and hosts out of it."""

from collections.abc import Callable
from urllib.parse import urlsplit

from flask import Flask, Response, abort, render_template, request
from jinja2 import StrictUndefined
from werkzeug.exceptions import HTTPException

from ctt.desk import case, queue
from ctt.desk.worklist import Worklist
from ctt.intake.inputs import Located
from ctt.render.pages import FILTERS
from ctt.results.decision import Decision
from grammar.diagnostic import CttError

MAX_UPLOAD = 20_000_000
MAX_FILES = 10_000
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'; form-action 'self'; base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def create_app(worklist: Worklist, suggest: Callable[[Located, Decision], Decision] | None = None) -> Flask:
    app = Flask(__name__, template_folder="../templates")
    app.config.update(TRUSTED_HOSTS=["localhost", "127.0.0.1"], MAX_CONTENT_LENGTH=MAX_UPLOAD)
    app.config.update(MAX_FORM_PARTS=MAX_FILES, DOCKET=worklist, SUGGEST=suggest)
    app.jinja_options = {"undefined": StrictUndefined, "trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.filters |= FILTERS
    app.jinja_env.globals["policy_in_use"] = worklist.checker.policy
    app.register_blueprint(queue.pages)
    app.register_blueprint(case.pages)

    @app.get("/desk.css")
    def style() -> Response:
        return Response(render_template("desk/desk.css"), mimetype="text/css")

    @app.before_request
    def refuse_other_sites() -> None:
        """A browser always names the site that a write comes from, in at least one of these."""
        site, origin = request.headers.get("Sec-Fetch-Site"), request.origin or request.referrer
        foreign = site not in (None, "same-origin", "none") or origin and urlsplit(origin).netloc != request.host
        if request.method == "POST" and foreign:
            abort(403, "This came from another site, so nothing was changed.")

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(HEADERS)
        return response

    @app.errorhandler(HTTPException)
    def http_error(error: HTTPException) -> tuple[str, int]:
        limit = f"An upload may hold {MAX_UPLOAD // 10**6} MB and {MAX_FILES:,} files at most."
        message = limit if error.code == 413 else error.description
        return render_template("desk/error.html", title=error.name, message=message), error.code or 500

    @app.errorhandler(CttError)
    def input_error(error: CttError) -> tuple[str, int]:
        return render_template("desk/error.html", title="This cannot be read", message=str(error)), 422

    return app
