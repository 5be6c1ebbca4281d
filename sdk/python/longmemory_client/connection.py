"""Sending calls, with timeouts and retries."""

import asyncio
import json
import random
import time
from functools import cached_property
from typing import Any

import httpx

from .calls import Call
from .exceptions import ConnectionFailed, Timeout, error_for

LOOPBACK = ("127.0.0.1", "::1", "localhost")
CONNECT_SECONDS = 5
FIRST_PAUSE = 0.2
LONGEST_PAUSE = 10
# After these, the server has certainly done nothing.
NOT_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout)
REFUSED = (429, 503)
# After these, it may have.
GATEWAY_FAILED = (502, 504)

Outcome = httpx.Response | httpx.RequestError


class Connection:
    """Safe to share between threads and event loops."""

    def __init__(self, url: str, api_key: str | None, timeout: float, retries: int) -> None:
        parsed = httpx.URL(url)
        if parsed.scheme not in ("http", "https") or not parsed.host:
            raise ValueError(f"The server's URL must start with http:// or https://, not {url!r}.")
        self.url, self.retries = url.rstrip("/"), retries
        self.shown_url = str(parsed.copy_with(userinfo=b""))
        self.headers = {"Authorization": f"Bearer {api_key.strip()}"} if api_key else {}
        self.timeout = httpx.Timeout(timeout, connect=min(timeout, CONNECT_SECONDS))
        self.extensions = {"timeout": self.timeout.as_dict()}
        self.options: dict[str, Any] = {
            "base_url": self.url,
            "headers": self.headers,
            "timeout": self.timeout,
            "trust_env": parsed.host not in LOOPBACK,  # HTTP_PROXY can't reach this machine.
        }
        self.async_clients: dict[asyncio.AbstractEventLoop, httpx.AsyncClient] = {}

    @cached_property
    def client(self) -> httpx.Client:
        return httpx.Client(**self.options)

    @property
    def async_client(self) -> httpx.AsyncClient:
        """One for each event loop, since a socket belongs to the loop that opened it."""
        if (loop := asyncio.get_running_loop()) not in self.async_clients:
            for ended in [each for each in list(self.async_clients) if each.is_closed()]:
                self.async_clients.pop(ended, None)
            self.async_clients[loop] = httpx.AsyncClient(**self.options)
        return self.async_clients[loop]

    def send(self, call: Call) -> Any:
        attempt = 0
        while True:
            try:
                outcome: Outcome = self.client.send(self.request(call))
            except httpx.RequestError as error:
                outcome = error
            if (pause := self.pause_before_retry(call, outcome, attempt)) is None:
                return self.answer(outcome)
            time.sleep(pause)
            attempt += 1

    async def asend(self, call: Call) -> Any:
        attempt = 0
        while True:
            try:
                outcome: Outcome = await self.async_client.send(self.request(call))
            except httpx.RequestError as error:
                outcome = error
            if (pause := self.pause_before_retry(call, outcome, attempt)) is None:
                return self.answer(outcome)
            await asyncio.sleep(pause)
            attempt += 1

    def request(self, call: Call) -> httpx.Request:
        headers = self.headers | ({} if call.files else {"Content-Type": "application/json"})
        url = self.url + call.target
        return httpx.Request(
            call.method, url, headers=headers, extensions=self.extensions, **call.content
        )

    def pause_before_retry(self, call: Call, outcome: Outcome, attempt: int) -> float | None:
        """Seconds to wait, or None if this outcome is final."""
        if isinstance(outcome, httpx.Response):
            status, asked = outcome.status_code, outcome.headers.get("Retry-After", "")
            is_safe = status in REFUSED or (status in GATEWAY_FAILED and call.is_repeatable)
        else:
            is_safe, asked = isinstance(outcome, NOT_SENT) or call.is_repeatable, ""
        if not is_safe or attempt >= self.retries:
            return None
        if asked.isdecimal():
            return int(asked) if int(asked) <= LONGEST_PAUSE else None
        return min(FIRST_PAUSE * 2.0**attempt, LONGEST_PAUSE) * random.uniform(0.5, 1)

    def answer(self, outcome: Outcome) -> Any:
        if isinstance(outcome, httpx.TimeoutException):
            raise Timeout(f"LongMemory at {self.shown_url} didn't answer in time.") from outcome
        if isinstance(outcome, httpx.RequestError):
            message = f"Can't reach LongMemory at {self.shown_url}: {outcome}"
            raise ConnectionFailed(message) from outcome
        if not outcome.is_success:
            raise error_for(outcome)
        try:
            return json.loads(outcome.content)
        except ValueError:
            raise error_for(outcome) from None

    def close(self) -> None:
        if client := self.__dict__.pop("client", None):
            client.close()

    async def aclose(self) -> None:
        if client := self.async_clients.pop(asyncio.get_running_loop(), None):
            await client.aclose()
