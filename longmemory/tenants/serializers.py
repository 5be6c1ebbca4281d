from typing import Any

from drf_spectacular.utils import OpenApiParameter
from rest_framework.exceptions import ValidationError

from longmemory.core.http import fields
from longmemory.core.http.serializers import Strict
from longmemory.tenants.owners import check_name


class Name(fields.Text):
    def clean(self, text: str) -> str:
        return check_name(text)


class OwnerRequest(Strict):
    """Names an owner by `user_id` or `owner_id`. Validated data has it as `user_id`."""

    owner_required = True

    user_id = Name(required=False, help_text="The end user or worker whose memory this is.")
    owner_id = Name(required=False, help_text="Another name for `user_id`.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        other = attrs.pop("owner_id", None)
        name = attrs.setdefault("user_id", other)
        if other not in (None, name):
            raise ValidationError({"owner_id": "Differs from user_id. Send only one of them."})
        if name is None and self.owner_required:
            raise ValidationError({"user_id": "This field (or owner_id) is required."})
        return attrs


class AnyOwner(OwnerRequest):
    owner_required = False


# For the schema of a route that calls `owner_in_query`.
OWNER_IN_QUERY = OpenApiParameter(
    "user_id", required=True, description="Whose data to read. `owner_id` is another name for it."
)
