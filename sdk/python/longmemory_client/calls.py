"""One call to the API: how it is written, and whether it may be sent twice."""

import json
from collections.abc import Mapping, Sequence
from datetime import date
from hashlib import blake2b
from typing import Any, NamedTuple
from urllib.parse import quote, urlencode

OMITTED: Any = object()  # The default of a field for which None means null.
READS_BY_POST = ("/v1/search", "/v1/recall", "/v1/events/search")


class Call(NamedTuple):
    method: str
    route: str
    path: Mapping[str, str] = {}
    query: Mapping[str, Any] = {}
    body: Mapping[str, Any] | None = None
    files: Sequence[tuple[str, bytes]] = ()  # With any, the body is a form.

    @property
    def target(self) -> str:
        path = self.route.format_map({name: segment(name, v) for name, v in self.path.items()})
        query = urlencode(as_form(self.query), doseq=True) if self.query else ""
        return f"{path}?{query}" if query else path

    @property
    def content(self) -> dict[str, Any]:
        """The body, as arguments for httpx."""
        if self.body is None:
            return {}
        if self.files:
            return {"data": as_form(self.body), "files": [("file", each) for each in self.files]}
        return {"content": encode(given(self.body))}

    @property
    def is_repeatable(self) -> bool:
        """Whether sending it again is harmless even if the server has carried it out."""
        if self.method == "GET" or self.route in READS_BY_POST:
            return True
        if self.route not in ("/v1/memories", "/v1/events"):
            return False
        # A second copy would reinforce a preference, and count an event that has no id twice.
        body = json.loads(encode(given(self.body or {})))
        events = [*body.get("events", ()), *body.get("episodes", ())]
        return not body.get("preferences") and all("id" in event for event in events)


def segment(name: str, value: str) -> str:
    if value in ("", ".", ".."):  # The URL would name another route.
        raise ValueError(f"{name} must not be {value!r}.")
    return quote(value, safe="")


def given(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not OMITTED}


def as_form(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {name: as_text(value) for name, value in given(fields).items()}


def as_text(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [as_text(each) for each in value]
    if isinstance(value, date):
        return value.isoformat()
    return value if isinstance(value, str) else encode(value).decode()


def as_json(value: Any) -> Any:
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(value, "to_dict"):  # One of our models, or a message of OpenAI's or Anthropic's.
        return value.to_dict()
    raise TypeError(f"A {type(value).__name__} can't be sent as JSON.")


ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=as_json)


def encode(value: Any) -> bytes:
    # Half of a character goes as its JSON escape, so that the server's error names the field.
    return ENCODER.encode(value).encode(errors="backslashreplace")


def digest(*parts: object) -> str:
    return blake2b(encode(parts), digest_size=16).hexdigest()
