"""Request fields that also take what a model writes."""

from typing import Any

from longmemory.core.errors import Invalid
from longmemory.core.http import fields
from longmemory.core.http.serializers import Strict
from preferences.assertions.contexts import DAY_NAMES, DAYS
from preferences.words import fold

LONGEST_LABEL = 200
LONGEST_VALUE = 2000
LONGEST_DOMAIN_BYTES = 2000  # PostgreSQL can index no row that is much longer.
ANY = "any"  # What a model picks where a list of choices can't hold "".


class Label(fields.Text):
    """A name, a key or a value: short, and not blank."""

    def __init__(self, max_length: int = LONGEST_LABEL, **options: Any) -> None:
        super().__init__(max_length=max_length, **options)

    def clean(self, text: str) -> str:
        if not text.strip():
            raise Invalid("This field may not be blank.")
        return text


class Domain(Label):
    def clean(self, text: str) -> str:
        folded = fold(super().clean(text))
        if len(folded.encode()) > LONGEST_DOMAIN_BYTES:
            raise Invalid(f"Must be at most {LONGEST_DOMAIN_BYTES:,} bytes long.")
        return folded


class Keyword(fields.Choice):
    """A choice in any letter case: providers don't promise to keep an enum's."""

    def to_internal_value(self, data: Any) -> str:
        return super().to_internal_value(fold(data) if isinstance(data, str) else data)


class Day(Keyword):
    def __init__(self, **options: Any) -> None:
        super().__init__([*DAYS, ANY], **options)

    def to_internal_value(self, data: Any) -> str:
        in_full = isinstance(data, str) and fold(data) in DAY_NAMES
        return super().to_internal_value(fold(data)[:3] if in_full else data)


def is_blank(value: Any) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def without_blanks(value: Any) -> Any:
    return [item for item in value if not is_blank(item)] if isinstance(value, list) else value


class Sparse(Strict):
    """Reads "" and null as absent, since a model's schema makes it send every field."""

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, dict):
            data = {
                name: without_blanks(value)
                for name, value in data.items()
                if not is_blank(value) or name not in self.fields
            }
        return super().to_internal_value(data)
