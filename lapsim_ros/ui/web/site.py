"""What is served over plain HTTP: the page's own files, and what it may read of the runs."""

import html
import json
from http import HTTPStatus
from pathlib import Path
from typing import Any, Protocol
from urllib.parse import unquote

from websockets.datastructures import Headers
from websockets.http11 import Request, Response

from lapsim_ros.exercises.catalogue import BUILT_IN, picture_of
from lapsim_ros.ui.web.access import Refusal, query

_STATIC = Path(__file__).with_name("static")
_HTML, _JSON = "text/html; charset=utf-8", "application/json"
_TYPES = {
    ".css": "text/css; charset=utf-8",
    ".html": _HTML,
    ".js": "text/javascript; charset=utf-8",
    ".png": "image/png",
    ".svg": "image/svg+xml",
}
_POLICY = "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
# A report is one file with its styles inside. It may come from anyone, so it can run nothing.
_SELF_CONTAINED = (
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'; sandbox"
)
_NOTICE = """<!DOCTYPE html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta name="color-scheme" content="light dark"><title>{title}</title>
<body style="font: 1.1rem/1.5 system-ui, sans-serif; max-width: 34rem; margin: 20vh auto">
<main><h1>{title}</h1><p>{advice}</p></main></body></html>
"""


class Runs(Protocol):
    """The run folders, which a page names only by the ids that it is given here."""

    def progress(self, name: str) -> dict[str, Any]:
        """Return a person's attempts, exercise by exercise."""

    def table(self, name: str) -> bytes:
        """Return the same as CSV."""

    def attempt(self, key: str) -> dict[str, Any] | None:
        """Return one attempt beside its trainee's best, once it is saved."""

    def report(self, run_id: str) -> bytes | None:
        """Return a run's report, once it is written."""


class Site:
    """Answers accepted requests. No part of a request ever becomes a path."""

    def __init__(self, runs: Runs) -> None:
        self._runs = runs
        self._files = {f"/{file.name}": file for file in _STATIC.iterdir() if file.suffix in _TYPES}
        self._files["/"] = _STATIC / "index.html"
        self._files |= {
            f"/pictures/{task}.png": picture for task in BUILT_IN if (picture := picture_of(task))
        }

    def respond(self, request: Request) -> Response:
        """Return a file or an answer from the runs. This may wait for the disk."""
        path, name = unquote(request.path.partition("?")[0]), query(request, "name") or ""
        if file := self._files.get(path):
            return _response(file.read_bytes(), _TYPES[file.suffix])
        if path == "/progress":
            return _response(json.dumps(self._runs.progress(name)).encode(), _JSON)
        if path == "/progress.csv":
            return _response(self._runs.table(name), "text/csv; charset=utf-8")
        if path == "/attempt":
            attempt = self._runs.attempt(query(request, "key") or "")
            return _response(json.dumps(attempt).encode(), _JSON)
        if path == "/report":
            return self._report(query(request, "run") or "")
        return notice(HTTPStatus.NOT_FOUND, "There is no such page", "Go back to the trainer.")

    def _report(self, run_id: str) -> Response:
        if report := self._runs.report(run_id):
            return _response(report, _HTML, policy=_SELF_CONTAINED)
        advice = "The lab can write it with the command lapsim report."
        return notice(HTTPStatus.NOT_FOUND, "This attempt has no report", advice)


def refused(refusal: Refusal) -> Response:
    """Return the page that says why a request is turned away."""
    return notice(HTTPStatus.FORBIDDEN, *refusal.value)


def notice(status: HTTPStatus, title: str, advice: str) -> Response:
    """Return a page of a few words, which needs no other file."""
    page = _NOTICE.format(title=html.escape(title), advice=html.escape(advice))
    return _response(page.encode(), _HTML, status, _SELF_CONTAINED)


def welcome(cookie: str) -> Response:
    """Set a cookie, and take the token out of the browser's address bar."""
    response = _response(b"", _HTML, HTTPStatus.SEE_OTHER)
    response.headers.update({"Location": "/", "Set-Cookie": cookie})
    return response


def _response(
    body: bytes, content_type: str, status: HTTPStatus = HTTPStatus.OK, policy: str = _POLICY
) -> Response:
    headers = {
        "Content-Type": content_type,
        "Content-Length": str(len(body)),
        "Connection": "close",
        "Cache-Control": "no-store",
        "Content-Security-Policy": policy,
        "Cross-Origin-Resource-Policy": "same-origin",
        "Referrer-Policy": "no-referrer",
        "X-Content-Type-Options": "nosniff",
    }
    return Response(status, status.phrase, Headers(headers), body)
