"""Serializer fields that take JSON as it is: nothing trimmed, no type coerced."""

import math
from datetime import datetime
from functools import cache
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from django.core.validators import ProhibitNullCharactersValidator
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.validators import ProhibitSurrogateCharactersValidator

from longmemory.core import clock
from longmemory.core.characters import has_control
from longmemory.core.errors import Invalid
from longmemory.core.ids import IdKind


class Text(serializers.CharField):
    default_error_messages = {"invalid": "Must be a string."}

    def __init__(self, **options: Any) -> None:
        super().__init__(trim_whitespace=False, **options)
        # NUL is text like any other, and the JSON parser has refused surrogates.
        needless = ProhibitNullCharactersValidator | ProhibitSurrogateCharactersValidator
        self.validators = [check for check in self.validators if not isinstance(check, needless)]

    def to_internal_value(self, data: Any) -> Any:
        if not isinstance(data, str):
            self.fail("invalid")
        try:
            return self.clean(data)
        except Invalid as error:
            raise serializers.ValidationError(error.message, code="unusable") from None

    def clean(self, text: str) -> Any:
        """A subclass's own rule, which raises `Invalid`."""
        return text


class Line(Text):
    """A short text with no control character, such as a name."""

    def __init__(self, **options: Any) -> None:
        super().__init__(max_length=255, **options)

    def clean(self, text: str) -> str:
        if has_control(text):
            raise Invalid("Must hold no control character.")
        return text


class Id(Text):
    def __init__(self, kind: IdKind, **options: Any) -> None:
        super().__init__(**options)
        self.kind = kind

    def clean(self, text: str) -> str:
        if not self.kind.matches(text):
            raise Invalid(f"Not a {self.kind.noun} id.")
        return text


@extend_schema_field({"type": "string", "examples": ["2026-07-08T20:00:00+05:30", "2026-07-08"]})
class Moment(Text):
    """A time or a date, for `clock.start_of` or `clock.end_of` to place in the request's zone."""

    def clean(self, text: str) -> clock.Moment:
        try:
            return clock.parse(text)
        except ValueError:
            raise Invalid(
                "Must be an RFC 3339 time with its offset, such as 2026-07-08T20:00:00Z, "
                "or a date such as 2026-07-08."
            ) from None


class Stamp(serializers.DateTimeField):
    """A time in an answer."""

    def to_representation(self, value: datetime) -> str:
        return clock.stamp(value)


zone_names = cache(available_timezones)


class Zone(Text):
    def clean(self, text: str) -> ZoneInfo:
        if text not in zone_names() or text == "localtime":
            raise Invalid("Must be an IANA time zone, such as Europe/Lisbon.")
        return ZoneInfo(text)


class Integer(serializers.IntegerField):
    def to_internal_value(self, data: Any) -> int:
        if type(data) not in (int, float):
            self.fail("invalid")
        return super().to_internal_value(data)


class Number(serializers.FloatField):
    def to_internal_value(self, data: Any) -> float:
        if type(data) not in (int, float) or not math.isfinite(data):
            self.fail("invalid")
        return float(data)


class Flag(serializers.BooleanField):
    def to_internal_value(self, data: Any) -> bool:
        if not isinstance(data, bool):
            self.fail("invalid", input=data)
        return data


class Choice(serializers.ChoiceField):
    def to_internal_value(self, data: Any) -> str:
        if not isinstance(data, str) or data not in self.choices:
            code = "unusable" if isinstance(data, str) else "invalid"
            raise serializers.ValidationError(f"Must be one of {', '.join(self.choices)}.", code)
        return data


class Many(serializers.ListField):
    def to_internal_value(self, data: Any) -> list[Any]:
        # DRF would validate every item before it counts them.
        if isinstance(data, list) and self.max_length and len(data) > self.max_length:
            self.fail("max_length", max_length=self.max_length)
        return super().to_internal_value(data)


@extend_schema_field({"type": "object", "additionalProperties": True})
class JsonObject(serializers.Field):
    def to_internal_value(self, data: Any) -> dict[str, Any]:
        if not isinstance(data, dict):
            raise serializers.ValidationError("Must be an object.")
        return data

    def to_representation(self, value: dict[str, Any]) -> dict[str, Any]:
        return value
