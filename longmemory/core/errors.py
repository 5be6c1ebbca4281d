"""What services raise. The API, the console and commands each show them in their own way."""

from typing import Any


class DomainError(Exception):
    status = 500
    code = "internal_error"
    type = "api_error"  # The store routes' name for the kind of error.

    def __init__(self, message: str, *, field: str = "", **extra: Any) -> None:
        super().__init__(message)
        self.message = message
        self.field = field  # The input at fault, for a form to mark. Empty if no one input is.
        self.extra = extra
        self.headers: dict[str, str] = {}

    def __str__(self) -> str:
        """With the field's name, for where no form shows the message beside its field."""
        is_named = not self.field or self.message.startswith(self.field)
        return self.message if is_named else f"{self.field}: {self.message}"


class Invalid(DomainError):
    status, code, type = 400, "validation_error", "invalid_request_error"


class Refused(DomainError):
    """A well-formed request that a rule forbids, such as a write to an archived store."""

    status, code, type = 400, "invalid_request", "invalid_request_error"


class Unauthenticated(DomainError):
    status, code, type = 401, "unauthorized", "authentication_error"


class Forbidden(DomainError):
    status, code, type = 403, "forbidden", "permission_error"


class NotFound(DomainError):
    status, code, type = 404, "not_found", "not_found_error"


class WrongMethod(DomainError):
    status, code, type = 405, "method_not_allowed", "invalid_request_error"


class Conflict(DomainError):
    status, code, type = 409, "conflict", "conflict_error"


class TooLarge(DomainError):
    status, code, type = 413, "request_too_large", "request_too_large"


class RateLimited(DomainError):
    status, code, type = 429, "rate_limited", "rate_limit_error"


class NotConfigured(DomainError):
    status, code = 501, "not_configured"


class Unavailable(DomainError):
    status, code = 503, "unavailable"
