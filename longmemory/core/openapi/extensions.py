"""What drf-spectacular can't work out by itself. Defining an extension registers it."""

from typing import Any

from drf_spectacular.extensions import (
    OpenApiAuthenticationExtension,
)

BEARER = {"type": "http", "scheme": "bearer"}


class TenantKey(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = "longmemory.tenants.api.KeyAuthentication"
    name = "apiKey"

    def get_security_definition(self, auto_schema: Any) -> dict[str, Any]:
        return BEARER | {"description": "A tenant's key. The `x-api-key` header works too."}


class AdminKey(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = "longmemory.tenants.api.AdminAuthentication"
    name = "adminKey"

    def get_security_definition(self, auto_schema: Any) -> dict[str, Any]:
        return BEARER | {"description": "The server's `LM_ADMIN_KEY`."}
