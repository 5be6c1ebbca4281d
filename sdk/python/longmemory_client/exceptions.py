"""What `Memory` raises."""

import httpx


class LongMemoryError(Exception):
    reply: object = None  # The model's answer, if a wrapped client got one and couldn't save it.


class ConnectionFailed(LongMemoryError):
    """No answer came."""


class Timeout(ConnectionFailed):
    """No answer came in time."""


class APIError(LongMemoryError):
    """The server answered with an error."""

    def __init__(self, status: int, code: str, message: str, request_id: str | None) -> None:
        super().__init__(status, code, message, request_id)
        self.status, self.code, self.message, self.request_id = status, code, message, request_id

    def __str__(self) -> str:
        return f"{self.status} {self.code}: {self.message}"


class BadRequest(APIError): ...


class Unauthorized(APIError): ...


class Forbidden(APIError): ...


class NotFound(APIError): ...


class Conflict(APIError): ...


class TooLarge(APIError): ...


class RateLimited(APIError): ...


class ServerError(APIError): ...


BY_STATUS = {
    400: BadRequest,
    401: Unauthorized,
    403: Forbidden,
    404: NotFound,
    409: Conflict,
    413: TooLarge,
    429: RateLimited,
}


def error_for(response: httpx.Response) -> APIError:
    try:
        error = response.json()["error"]
        code, message = error.get("code") or error["error_code"], error["message"]
    except (ValueError, LookupError, TypeError, AttributeError):  # Such as a proxy's page.
        code, message = "unexpected_answer", f"Not LongMemory's answer: {response.text[:200]!r}"
    kind = ServerError if response.is_server_error else BY_STATUS.get(response.status_code)
    request_id = response.headers.get("request-id")
    return (kind or APIError)(response.status_code, code, message, request_id)
