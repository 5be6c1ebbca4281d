"""Calling Anthropic's API, and telling the caller what went wrong with it."""

from functools import cache
from typing import TYPE_CHECKING, Any

from django.conf import settings

from longmemory.core.errors import DomainError, RateLimited, Unavailable

if TYPE_CHECKING:
    import anthropic

TIMEOUT_SECONDS = 25
MAX_TOKENS = 8192
UNFINISHED = {
    "refusal": "The model refused this text.",
    "max_tokens": "The model's reply was cut off. Send a shorter text.",
}


class ModelFailed(DomainError):
    status, code = 502, "model_failed"


class ModelTimedOut(DomainError):
    status, code = 504, "model_timeout"


class ModelRateLimited(RateLimited):
    code = "model_rate_limited"


class ModelOverloaded(Unavailable):
    code = "model_overloaded"


WORTH_RETRYING = {429: ModelRateLimited, 503: ModelOverloaded, 529: ModelOverloaded}


def connect() -> None:
    """Build the client before the fork. On macOS that reads the proxy settings, unsafe after it."""
    if settings.CONFIG.anthropic_key:
        client(settings.CONFIG.anthropic_key, settings.CONFIG.anthropic_base_url)


@cache
def client(key: str, base_url: str) -> "anthropic.Anthropic":
    import anthropic  # Slow to import, and most servers never need it.

    # A retry would keep the caller waiting twice as long, so it is theirs to make.
    return anthropic.Anthropic(api_key=key, base_url=base_url or None, max_retries=0)


def ask(system: str, text: str, schema: Any) -> str:
    """The model's reply, as JSON of that schema."""
    import anthropic

    config = settings.CONFIG
    try:
        message = client(config.anthropic_key, config.anthropic_base_url).messages.create(
            model=config.anthropic_model,
            max_tokens=MAX_TOKENS,
            system=system,
            messages=[{"role": "user", "content": text}],
            output_config={"format": {"type": "json_schema", "schema": schema}},
            timeout=TIMEOUT_SECONDS,
        )
    except anthropic.APITimeoutError:
        raise ModelTimedOut(f"The model didn't answer in {TIMEOUT_SECONDS} seconds.") from None
    except anthropic.APIStatusError as error:
        raise refusal(error) from None
    except (anthropic.APIError, ValueError) as error:
        raise ModelFailed(f"The call to Anthropic's API failed: {error}") from None
    if not isinstance(message, anthropic.types.Message):
        raise ModelFailed("The answer is not a message. Check LM_ANTHROPIC_BASE_URL.")
    if (reason := message.stop_reason) != "end_turn":
        raise ModelFailed(UNFINISHED.get(str(reason), f"The model stopped early: {reason}."))
    return "".join(block.text for block in message.content or () if block.type == "text")


def refusal(error: "anthropic.APIStatusError") -> DomainError:
    """Names only the kind of error, since its message may describe the operator's account."""
    kind = WORTH_RETRYING.get(error.status_code, ModelFailed)
    ours = kind(f"Anthropic's API answered {error.status_code}: {error.type or 'an error'}.")
    if wait := error.response.headers.get("Retry-After"):
        ours.headers["Retry-After"] = wait
    return ours
