"""`memory.wrap`.

Every method of OpenAI's and Anthropic's clients ends in the client's `post`, so replacing that one
covers `create`, `parse`, `stream`, raw responses and tool runners, and keeps their types.
"""

import inspect
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

from .exceptions import LongMemoryError
from .providers import BY_PATH, Exchange
from .turns import Turn, Turns

T = TypeVar("T")
Post = Callable[..., Any]


class Wrapper:
    def __init__(self, turns: Turns, user_id: str, conversation_id: str | None) -> None:
        self.turns, self.new_turn = turns, partial(Turn, user_id, conversation_id)

    def wrap(self, client: T, **options: Any) -> T:
        # The class's own methods, so that wrapping a wrapped client replaces its user.
        kind: Any = type(client)
        if not (hasattr(kind, "post") and hasattr(kind, "with_options")):
            raise TypeError(f"Expected an OpenAI or Anthropic client, not {kind.__name__}.")
        copy = kind.copy(client, **options)
        post = self.apost if inspect.iscoroutinefunction(kind.post) else self.post
        copy.post = partial(post, copy.post)
        copy.copy = copy.with_options = partial(self.wrap, copy)
        return copy  # type: ignore[no-any-return]

    def post(self, post: Post, path: str, **request: Any) -> Any:
        if not (exchange := exchange_for(path, request)):
            return post(path, **request)
        turn = self.turns.begin(self.new_turn(exchange.chat))
        request["body"] = exchange.with_context(turn) if turn.context else exchange.body

        def finish() -> None:
            if self.is_over(turn, exchange):
                self.turns.end(turn, exchange.answer)

        if request.get("stream"):
            request["stream_cls"] = observed(request["stream_cls"], exchange, finish)
            return post(path, **request)
        reply = post(path, **request)
        if raw := getattr(reply, "http_response", None):
            raw.read()
        exchange.read(raw.json() if raw else reply)
        with keeping(reply):
            finish()
        return reply

    async def apost(self, post: Post, path: str, **request: Any) -> Any:
        if not (exchange := exchange_for(path, request)):
            return await post(path, **request)
        turn = await self.turns.abegin(self.new_turn(exchange.chat))
        request["body"] = exchange.with_context(turn) if turn.context else exchange.body

        async def finish() -> None:
            if self.is_over(turn, exchange):
                await self.turns.aend(turn, exchange.answer)

        if request.get("stream"):
            request["stream_cls"] = async_observed(request["stream_cls"], exchange, finish)
            return await post(path, **request)
        reply = await post(path, **request)
        if raw := getattr(reply, "http_response", None):
            await raw.aread()
        exchange.read(raw.json() if raw else reply)
        with keeping(reply):
            await finish()
        return reply

    def is_over(self, turn: Turn, exchange: Exchange) -> bool:
        if exchange.wants_tools:
            self.turns.keep(turn, exchange.call_ids)
        return not exchange.wants_tools


def exchange_for(path: str, request: dict[str, Any]) -> Exchange | None:
    kind = BY_PATH.get(path.partition("?")[0])
    return kind(request["body"]) if kind and isinstance(request.get("body"), dict) else None


@contextmanager
def keeping(reply: object) -> Iterator[None]:
    """A reply that was paid for is not lost with a failed save."""
    try:
        yield
    except LongMemoryError as error:
        error.reply = reply
        raise


def observed(stream_cls: Any, exchange: Exchange, finish: Callable[[], None]) -> type:
    """A stream that saves the turn at the reply's last event, since a reader may stop there."""

    def observe(event: T) -> T:
        if exchange.read_event(event):
            finish()
        return event

    class Stream(stream_cls):  # type: ignore[misc]
        def __next__(self) -> Any:
            return observe(super().__next__())

        def __iter__(self) -> Iterator[Any]:
            yield from map(observe, super().__iter__())

    return Stream


def async_observed(stream_cls: Any, exchange: Exchange, finish: Callable[[], Any]) -> type:
    async def observe(event: T) -> T:
        if exchange.read_event(event):
            await finish()
        return event

    class AsyncStream(stream_cls):  # type: ignore[misc]
        async def __anext__(self) -> Any:
            return await observe(await super().__anext__())

        async def __aiter__(self) -> AsyncIterator[Any]:
            async for event in super().__aiter__():
                yield await observe(event)

    return AsyncStream
