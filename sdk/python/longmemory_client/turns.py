"""What every adapter does: one search when a turn begins, and one save when it ends.

A turn is the user's message and the answer to it. With tools, it is several calls to the model.
"""

import logging
import threading
from collections.abc import Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, TypedDict

from .calls import digest
from .chats import Chat, Line, as_messages
from .exceptions import ConnectionFailed, RateLimited, ServerError
from .memory import AsyncMemory, BaseMemory, Memory

MAX_OPEN_TURNS = 1000  # One that is dropped is searched again if it goes on.

logger = logging.getLogger("longmemory_client")


class Options(TypedDict, total=False):
    search: Mapping[str, Any]  # More fields for each search, such as `token_budget`.
    fail_open: bool  # Go on without memory while the server is down.


@dataclass
class Turn:
    user_id: str
    conversation_id: str | None
    chat: Chat
    context: str = ""
    call_ids: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not self.user_id:  # A search without one would pass, and find nothing.
            raise ValueError("Memory needs a user_id.")

    def key(self, call_id: str | None = None) -> Hashable:
        return self.user_id, self.conversation_id, call_id or self.chat.lines

    def after(self, prompt: str | None) -> str:
        """A system prompt, followed by the context."""
        return "\n\n".join(filter(None, [prompt, self.context]))


class Turns:
    def __init__(
        self, memory: BaseMemory, *, search: Mapping[str, Any] = {}, fail_open: bool = False
    ) -> None:
        self.memory, self.async_memory = Memory.sharing(memory), AsyncMemory.sharing(memory)
        self.search, self.fail_open = search, fail_open
        self.open: dict[Hashable, Turn] = {}
        self.lock = threading.Lock()

    def begin(self, turn: Turn) -> Turn:
        """The turn with its context: the open one that it resumes, or else after a search."""
        if resumed := self.resumed(turn):
            return resumed
        with self.tolerating_outage():
            turn.context = self.memory.search(turn.user_id, **self.search_fields(turn)).context
        return self.keep(turn)

    async def abegin(self, turn: Turn) -> Turn:
        if resumed := self.resumed(turn):
            return resumed
        with self.tolerating_outage():
            found = await self.async_memory.search(turn.user_id, **self.search_fields(turn))
            turn.context = found.context
        return self.keep(turn)

    def end(self, turn: Turn, answer: str) -> None:
        if messages := self.close(turn, answer):
            with self.tolerating_outage():
                self.memory.save(
                    turn.user_id, messages=messages, conversation_id=turn.conversation_id
                )

    async def aend(self, turn: Turn, answer: str) -> None:
        if messages := self.close(turn, answer):
            with self.tolerating_outage():
                await self.async_memory.save(
                    turn.user_id, messages=messages, conversation_id=turn.conversation_id
                )

    def search_fields(self, turn: Turn) -> dict[str, Any]:
        messages = as_messages(turn.chat.lines)
        return {**self.search, **({"messages": messages} if messages else {"query": ""})}

    def resumed(self, turn: Turn) -> Turn | None:
        chat = turn.chat
        key = turn.key(None if chat.lines else chat.call_id)
        return self.open.get(key) if chat.is_resumed else None

    def keep(self, turn: Turn, call_ids: Iterable[str] = ()) -> Turn:
        """Also under these tool calls: a request may hold their results and no history."""
        turn.call_ids += tuple(call_ids)
        with self.lock:
            self.open |= dict.fromkeys(map(turn.key, [None, *turn.call_ids]), turn)
            while len(self.open) > MAX_OPEN_TURNS:
                del self.open[next(iter(self.open))]
        return turn

    def close(self, turn: Turn, answer: str) -> list[dict[str, Any]]:
        """Drop the open turn, and return the messages to save."""
        with self.lock:
            for call_id in None, *turn.call_ids:
                self.open.pop(turn.key(call_id), None)
        lines = [*turn.chat.question, Line("assistant", answer)]
        messages = as_messages([line for line in lines if line.content.strip()])
        # An exchange that repeats an earlier one is new, unless it follows the same history on the
        # same day: that is a retry, or a request for another answer. With no history to go by, the
        # answer must be the same too.
        history = turn.chat.lines[: -len(turn.chat.question)]
        seed = digest(history, [] if history else lines, datetime.now(UTC).date())
        for position, message in enumerate(messages):
            message["id"] = digest(seed, position, message["content"])
        return messages

    @contextmanager
    def tolerating_outage(self) -> Iterator[None]:
        try:
            yield
        except (ConnectionFailed, RateLimited, ServerError) as error:
            if not self.fail_open:
                raise
            logger.warning("Going on without memory. %s", error)
