"""Sending calls, with timeouts and retries."""

import asyncio
import json
import random
import time
from contextlib import aclosing, closing
from functools import cached_property, lru_cache
from typing import Any
from urllib.request import getproxies, proxy_bypass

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


parse_url = lru_cache(maxsize=64)(httpx.URL)


class Connection:
    """Safe to share between threads and event loops.

    It uses httpx's transports and not its clients, whose cookies and redirects would take a third
    of a call's time.
    """

    def __init__(self, url: str, api_key: str | None, timeout: float, retries: int) -> None:
        parsed = parse_url(url)
        if parsed.scheme not in ("http", "https") or not parsed.host or parsed.userinfo:
            raise ValueError("The server's URL must be http://HOST:PORT or https://HOST.")
        self.url, self.retries, self.proxy = url.rstrip("/"), retries, proxy_for(parsed)
        self.headers = {"Authorization": f"Bearer {api_key.strip()}"} if api_key else {}
        limits = httpx.Timeout(timeout, connect=min(timeout, CONNECT_SECONDS))
        self.extensions = {"timeout": limits.as_dict()}
        self.async_transports: dict[asyncio.AbstractEventLoop, httpx.AsyncHTTPTransport] = {}

    @cached_property
    def transport(self) -> httpx.HTTPTransport:
        return httpx.HTTPTransport(proxy=self.proxy)

    @property
    def async_transport(self) -> httpx.AsyncHTTPTransport:
        """One for each event loop, since a socket belongs to the loop that opened it."""
        if (loop := asyncio.get_running_loop()) not in self.async_transports:
            for ended in [each for each in list(self.async_transports) if each.is_closed()]:
                self.async_transports.pop(ended, None)
            self.async_transports[loop] = httpx.AsyncHTTPTransport(proxy=self.proxy)
        return self.async_transports[loop]

    def send(self, call: Call) -> Any:
        attempt = 0
        while True:
            outcome = self.attempt(call)
            if (pause := self.pause_before_retry(call, outcome, attempt)) is None:
                return self.answer(outcome)
            time.sleep(pause)
            attempt += 1

    async def asend(self, call: Call) -> Any:
        attempt = 0
        while True:
            outcome = await self.async_attempt(call)
            if (pause := self.pause_before_retry(call, outcome, attempt)) is None:
                return self.answer(outcome)
            await asyncio.sleep(pause)
            attempt += 1

    def attempt(self, call: Call) -> Outcome:
        try:
            with closing(self.transport.handle_request(self.request(call))) as response:
                response.read()
        except httpx.RequestError as error:
            return error
        return response

    async def async_attempt(self, call: Call) -> Outcome:
        try:
            response = await self.async_transport.handle_async_request(self.request(call))
            async with aclosing(response):
                await response.aread()
        except httpx.RequestError as error:
            return error
        return response

    def request(self, call: Call) -> httpx.Request:
        headers = self.headers | ({} if call.files else {"Content-Type": "application/json"})
        url = parse_url(self.url + call.target)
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
            raise Timeout(f"LongMemory at {self.url} didn't answer in time.") from outcome
        if isinstance(outcome, httpx.RequestError):
            message = f"Can't reach LongMemory at {self.url}: {outcome}"
            raise ConnectionFailed(message) from outcome
        if not outcome.is_success:
            raise error_for(outcome)
        try:
            return json.loads(outcome.content)
        except ValueError:
            raise error_for(outcome) from None

    def close(self) -> None:
        if transport := self.__dict__.pop("transport", None):
            transport.close()

    async def aclose(self) -> None:
        if transport := self.async_transports.pop(asyncio.get_running_loop(), None):
            await transport.aclose()


def proxy_for(url: httpx.URL) -> str | None:
    """As HTTP_PROXY, HTTPS_PROXY and NO_PROXY say. No proxy can reach this machine's loopback."""
    if url.host in LOOPBACK or proxy_bypass(url.netloc.decode()):
        return None
    proxy = getproxies().get(url.scheme)
    return f"http://{proxy}" if proxy and "://" not in proxy else proxy
