"""Calling an OpenAI-compatible `/embeddings` route, and checking what it answers."""

import time
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

import numpy as np
import orjson
from django.conf import settings

from longmemory.core.errors import Unavailable
from longmemory.search.arrays import Floats

if TYPE_CHECKING:
    import httpx2

BATCH = 32  # texts in a call. OpenAI takes 2,048 and 300,000 tokens, but small servers take fewer
MAX_DIMENSIONS = 16_384
MAX_ANSWER_BYTES = BATCH * MAX_DIMENSIONS * 40
BAD_INPUT = {400, 413, 422}
LONGEST_PAUSE_SECONDS = 300


class ServiceFailed(Unavailable):
    """Its message quotes nothing of the answer, which may repeat a user's text or the key."""

    def __init__(self, what: str, status: int = 0, retry_after: float = 0) -> None:
        super().__init__(f"The embeddings service {what}.")
        self.service_status, self.retry_after = status, retry_after


class BatchFailed(ServiceFailed):
    """Fewer or shorter texts may succeed."""


@cache
def connection_pool() -> "httpx2.Client":
    """Made before the fork. On macOS that reads the proxy settings, which is unsafe after it."""
    import httpx2  # Slow to import, and most servers never need it.

    return httpx2.Client(headers={"Content-Type": "application/json"})


def embed(texts: Sequence[str], *, timeout: float) -> Floats:
    """A unit vector for each text, in order. No text may be empty."""
    body = _post({"model": settings.CONFIG.embeddings_model, "input": texts}, timeout)
    try:
        items = sorted(orjson.loads(body)["data"], key=lambda item: item.get("index", 0))
        vectors = np.array([item["embedding"] for item in items], np.float64)
    except (ValueError, TypeError, KeyError, AttributeError):
        raise BatchFailed("answered with something other than embeddings") from None
    in_order = all(item.get("index", place) == place for place, item in enumerate(items))
    if vectors.ndim != 2 or len(vectors) != len(texts) or not in_order:
        raise BatchFailed("didn't answer with one vector for each text")
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    if not (np.isfinite(lengths).all() and lengths.all() and vectors.shape[1] <= MAX_DIMENSIONS):
        raise BatchFailed("answered with a vector that can't be used")
    return (vectors / lengths).astype(np.float32)


def _post(request: object, timeout: float) -> bytearray:
    import httpx2

    config, deadline, body = settings.CONFIG, time.monotonic() + timeout, bytearray()
    url = f"{config.embeddings_url}/embeddings"
    headers = {"Authorization": f"Bearer {config.embeddings_key}"} if config.embeddings_key else {}
    try:
        with connection_pool().stream(
            "POST", url, content=orjson.dumps(request), headers=headers, timeout=timeout
        ) as response:
            if response.status_code != 200:
                raise _refusal(response.status_code, response.headers.get("Retry-After", ""))
            for chunk in response.iter_bytes():
                body += chunk
                # The library's timeout applies to each read, so an endless answer would pass it.
                if time.monotonic() > deadline or len(body) > MAX_ANSWER_BYTES:
                    raise BatchFailed("took too long over its answer")
    except httpx2.ReadTimeout:
        raise BatchFailed(f"didn't answer in {timeout:g} seconds") from None
    except httpx2.HTTPError as error:
        raise ServiceFailed(f"can't be reached ({type(error).__name__})") from None
    return body


def _refusal(status: int, retry_after: str) -> ServiceFailed:
    hints = {
        401: ": check LM_EMBEDDINGS_KEY",
        404: ": check LM_EMBEDDINGS_URL and LM_EMBEDDINGS_MODEL",
    }
    # llama.cpp answers 500 to a text that is too long.
    kind = BatchFailed if status in BAD_INPUT or status == 500 else ServiceFailed
    seconds = min(float(retry_after), LONGEST_PAUSE_SECONDS) if retry_after.isdecimal() else 0
    return kind(f"answered {status}{hints.get(status, '')}", status, seconds)
