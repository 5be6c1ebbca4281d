"""Letting a client finish sending a body that we have already refused."""

import time
from contextlib import suppress
from typing import Any

SECONDS = 5.0


def discard_refused_body(worker: Any, request: Any, environ: dict[str, Any], response: Any) -> None:
    """gunicorn's `post_request` hook.

    Most clients read only after sending. gunicorn hangs up after 64 kB of an unread body, so they
    would see a broken pipe instead of the reason.
    """
    if response is None or (response.status_code or 0) < 400:
        return
    connection = environ["gunicorn.socket"]
    deadline = time.monotonic() + SECONDS
    with suppress(OSError):
        usual_timeout = connection.gettimeout()
        connection.settimeout(SECONDS)
        while time.monotonic() < deadline and environ["wsgi.input"].read(64 * 1024):
            pass
        connection.settimeout(usual_timeout)
