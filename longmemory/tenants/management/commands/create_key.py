from argparse import ArgumentParser
from typing import Any

from longmemory.core.commands import DataCommand
from longmemory.core.http.serializers import validated
from longmemory.tenants.admin_serializers import KeyRequest
from longmemory.tenants.keys import create_key
from longmemory.tenants.models import Access
from longmemory.tenants.services import tenant_named


class Command(DataCommand):
    help = "Make an API key for a tenant, and print it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("tenant", help="the tenant's name; local mode's data is in `default`")
        parser.add_argument("--name", default="", help="what the key is for")
        parser.add_argument("--access", choices=Access.values, default=Access.READ_WRITE.value)

    def handle(self, *, tenant: str, name: str, access: str, **options: Any) -> str:
        given = validated(KeyRequest, {"name": name, "access": access})
        key, secret = create_key(tenant=tenant_named(tenant), **given)
        self.stderr.write(f"Made {key.public_id}. It is shown only this once:", str)
        return secret
