"""Public ids: a prefix that names the kind, and 32 hex digits."""

import re
import secrets
import time
from dataclasses import dataclass

from django.utils.deconstruct import deconstructible

from longmemory.core.errors import Invalid


@deconstructible
@dataclass(unsafe_hash=True)
class IdKind:
    prefix: str
    noun: str

    def __call__(self) -> str:
        """A new id. It starts with the time, so that new rows share the end of an index."""
        return f"{self.prefix}_{time.time_ns() // 1_000_000:012x}{secrets.token_hex(10)}"

    @property
    def pattern(self) -> str:
        return f"^{self.prefix}_[0-9a-f]{{32}}$"

    def matches(self, value: str) -> bool:
        return re.fullmatch(self.pattern, value) is not None

    def check(self, value: str, field: str) -> str:
        if not self.matches(value):
            raise Invalid(f"Not a {self.noun} id.", field=field)
        return value
