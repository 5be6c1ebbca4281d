"""A form that is sent twice, by a double click or a reload, acts once and gets the same answer.

Each rendering of a form has its own CSRF token, so two equal bodies are one submission. The answer
can hold a new key, so it is encrypted with a key made from the body, which only the browser keeps.
"""

import base64
import json
import time
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from cryptography.fernet import Fernet
from django.http import HttpRequest, HttpResponse
from django.utils.crypto import salted_hmac

from longmemory.console.models import Submission
from longmemory.core import clock
from longmemory.core.db.transactions import writing
from longmemory.core.errors import Conflict

KEPT = timedelta(hours=1)
WAIT_SECONDS = 30
DONE = (201, 302)  # A form that is shown again, with its errors, may be sent again.


def once(request: HttpRequest, respond: Callable[[], Any]) -> Any:
    if "csrfmiddlewaretoken" not in request.POST or request.FILES:
        return respond()
    sent = f"{request.user.pk} {request.path} {request.POST.urlencode()}"
    secret = salted_hmac("submission", sent, algorithm="sha512").digest()
    digest, cipher = secret[:32].hex(), Fernet(base64.urlsafe_b64encode(secret[32:]))
    if answer := claim(digest):
        return HttpResponse(**json.loads(cipher.decrypt(answer)))
    ours = Submission.objects.filter(digest=digest)
    try:
        response = respond()
        if response.status_code in DONE:
            ours.update(answer=cipher.encrypt(serialized(response)).decode())
        return response
    finally:
        ours.filter(answer="").delete()


def claim(digest: str) -> str:
    """Wait for the answer to the same submission. Empty means that this is the first."""
    deadline = time.monotonic() + WAIT_SECONDS
    while time.monotonic() < deadline:
        with writing("submissions"):
            Submission.objects.filter(at__lt=clock.now() - KEPT).delete()
            submission, is_first = Submission.objects.get_or_create(digest=digest)
        if is_first or submission.answer:
            return submission.answer
        time.sleep(0.2)
    raise Conflict("This form was sent twice, and the first has not finished. Check its result.")


def serialized(response: Any) -> bytes:
    content = response.render().content if hasattr(response, "render") else response.content
    answer = {"status": response.status_code, "headers": dict(response.headers)}
    return json.dumps(answer | {"content": content.decode()}).encode()
