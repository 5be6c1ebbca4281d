"""The `metadata` filter as a field of a body and as a query parameter."""

from typing import Any

from rest_framework.exceptions import ValidationError

from longmemory.core.db.labels import parse_filter
from longmemory.core.errors import Invalid
from longmemory.core.http import fields
from longmemory.core.http.bodies import parse_json


class LabelFilter(fields.JsonObject):
    def to_internal_value(self, data: Any) -> dict[str, Any]:
        wanted = super().to_internal_value(data)
        try:
            parse_filter(wanted)
        except Invalid as error:
            raise ValidationError(error.message) from None
        return wanted


class LabelFilterText(fields.Text):
    def clean(self, text: str) -> dict[str, Any]:
        try:
            data = parse_json(text.encode())
        except Invalid:
            raise Invalid('Must be a JSON object, such as {"source": "import"}.') from None
        return LabelFilter().to_internal_value(data)
