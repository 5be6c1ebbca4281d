"""`Memory` and `AsyncMemory`. Their method for each route is generated, in `routes.py`."""

import asyncio
import os
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, Self, TypeVar, Unpack

from .calls import Call
from .connection import Connection
from .models import UploadResult
from .routes import AsyncRoutes, Routes

if TYPE_CHECKING:
    from .turns import Options

DEFAULT_URL = "http://127.0.0.1:8080"

T = TypeVar("T")
File = str | os.PathLike[str] | tuple[str, bytes]


class Page(Protocol[T]):
    data: list[T]
    next_page: str | None


class BaseMemory:
    def __init__(
        self,
        url: str | None = None,
        api_key: str | None = None,
        *,
        timeout: float = 30,
        retries: int = 2,
    ) -> None:
        """`url` and `api_key` default to the variables LONGMEMORY_URL and LONGMEMORY_KEY."""
        url = url or os.environ.get("LONGMEMORY_URL") or DEFAULT_URL
        api_key = os.environ.get("LONGMEMORY_KEY") if api_key is None else api_key
        self._connection = Connection(url, api_key, timeout, retries)
        self._cleanup = ExitStack()
        self._cleanup.callback(self._connection.close)

    @classmethod
    def local(
        cls,
        data_dir: str | os.PathLike[str] | None = None,
        api_key: str | None = None,
        *,
        timeout: float = 30,
        retries: int = 2,
    ) -> Self:
        """Join the server on a data folder, or start one that ends with its last client."""
        from .local import LocalServer  # It needs fcntl, which Windows lacks.

        server = LocalServer(data_dir)
        memory = cls(server.url, api_key, timeout=timeout, retries=retries)
        memory._cleanup.callback(server.leave)
        return memory

    @classmethod
    def sharing(cls, other: "BaseMemory") -> Self:
        """A client on another's connection: `AsyncMemory.sharing(memory)`, or the reverse."""
        memory = cls.__new__(cls)
        memory._connection, memory._cleanup = other._connection, ExitStack()
        return memory

    @property
    def url(self) -> str:
        return self._connection.url

    def wrap(
        self,
        client: T,
        *,
        user_id: str,
        conversation_id: str | None = None,
        **options: "Unpack[Options]",
    ) -> T:
        """A copy of an OpenAI or Anthropic client that searches before a turn and saves it."""
        from .turns import Turns
        from .wrapping import Wrapper

        return Wrapper(Turns(self, **options), user_id, conversation_id).wrap(client)


class Memory(BaseMemory, Routes):
    """A LongMemory server. Each route is a method, named as its operation in OpenAPI."""

    def upload(
        self,
        *files: File,
        user_id: str | None = None,
        knowledge_base: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        encoding: str | None = None,
    ) -> UploadResult:
        """Upload documents, each a path or `(name, content)`."""
        call = upload_call(files, user_id, knowledge_base, metadata, encoding)
        return UploadResult.from_dict(self._connection.send(call))

    def each(self, method: Callable[..., Page[T]], /, *args: Any, **fields: Any) -> Iterator[T]:
        """The items of all pages: `memory.each(memory.list_memories, "ann")`."""
        while True:
            page = method(*args, **fields)
            yield from page.data
            if not page.next_page:
                return
            fields["page"] = page.next_page

    def close(self) -> None:
        self._cleanup.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


class AsyncMemory(BaseMemory, AsyncRoutes):
    """`Memory` for asyncio."""

    async def upload(
        self,
        *files: File,
        user_id: str | None = None,
        knowledge_base: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        encoding: str | None = None,
    ) -> UploadResult:
        """Upload documents, each a path or `(name, content)`."""
        fields = (user_id, knowledge_base, metadata, encoding)
        call = await asyncio.to_thread(upload_call, files, *fields)
        return UploadResult.from_dict(await self._connection.asend(call))

    async def each(
        self, method: Callable[..., Awaitable[Page[T]]], /, *args: Any, **fields: Any
    ) -> AsyncIterator[T]:
        """The items of all pages: `async for note in memory.each(memory.list_memories, "ann")`."""
        while True:
            page = await method(*args, **fields)
            for item in page.data:
                yield item
            if not page.next_page:
                return
            fields["page"] = page.next_page

    async def close(self) -> None:
        await self._connection.aclose()
        await asyncio.to_thread(self._cleanup.close)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        await self.close()


def upload_call(files: tuple[File, ...], *values: object) -> Call:
    if not files:
        raise ValueError("Give at least one file to upload.")
    fields = zip(("user_id", "knowledge_base", "metadata", "encoding"), values, strict=True)
    read = [f if isinstance(f, tuple) else (Path(f).name, Path(f).read_bytes()) for f in files]
    form = {name: value for name, value in fields if value is not None}
    return Call("POST", "/v1/documents", body=form, files=read)
