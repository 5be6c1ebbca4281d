"""The client of the LongMemory server. Start with `Memory`."""

from .client import AuthenticatedClient, Client
from .exceptions import (
    APIError,
    BadRequest,
    Conflict,
    ConnectionFailed,
    Forbidden,
    LongMemoryError,
    NotFound,
    RateLimited,
    ServerError,
    Timeout,
    TooLarge,
    Unauthorized,
)
from .memory import AsyncMemory, Memory

__all__ = [
    "APIError",
    "AsyncMemory",
    "AuthenticatedClient",
    "BadRequest",
    "Client",
    "Conflict",
    "ConnectionFailed",
    "Forbidden",
    "LongMemoryError",
    "Memory",
    "NotFound",
    "RateLimited",
    "ServerError",
    "Timeout",
    "TooLarge",
    "Unauthorized",
]
