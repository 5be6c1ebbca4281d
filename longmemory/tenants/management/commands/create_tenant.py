from argparse import SUPPRESS, ArgumentParser
from typing import Any

from longmemory.core.commands import DataCommand
from longmemory.core.http.serializers import validated
from longmemory.tenants.admin_serializers import TenantRequest
from longmemory.tenants.services import Terms, create_tenant_with_key


class Command(DataCommand):
    help = "Make a tenant, and print its first API key."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")
        parser.add_argument(
            "--rate-rps", type=float, default=SUPPRESS, help="requests a second (default: no limit)"
        )
        parser.add_argument(
            "--retention-days",
            type=int,
            default=SUPPRESS,
            help="days to keep versions (default 30)",
        )

    def handle(self, **options: Any) -> str:
        given = {name: options[name] for name in Terms.__annotations__ if name in options}
        tenant, secret = create_tenant_with_key(**validated(TenantRequest, given))
        self.stderr.write(f"Made {tenant.public_id}. Its key is shown only this once:", str)
        return secret
