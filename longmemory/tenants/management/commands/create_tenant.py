from argparse import ArgumentParser
from typing import Any

from longmemory.core.commands import DataCommand
from longmemory.core.http.serializers import validated
from longmemory.tenants.admin_serializers import TenantRequest
from longmemory.tenants.management.terms import add_terms, given_terms
from longmemory.tenants.modes import is_keyed
from longmemory.tenants.services import create_tenant_with_key


class Command(DataCommand):
    help = "Make a tenant, and print its first API key."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")
        add_terms(parser)

    def handle(self, **options: Any) -> str:
        given = given_terms(options)
        tenant, secret = create_tenant_with_key(**validated(TenantRequest, given))
        if not is_keyed():
            self.stderr.write("From now on this data is served only with LM_ADMIN_KEY set.", str)
        self.stderr.write(f"Made {tenant.public_id}. Its key is shown only this once:", str)
        return secret
