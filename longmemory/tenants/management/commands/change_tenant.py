from argparse import ArgumentParser
from typing import Any

from longmemory.core.commands import DataCommand
from longmemory.core.http.serializers import validated
from longmemory.tenants.admin_serializers import TenantChange
from longmemory.tenants.management.terms import add_terms, given_terms
from longmemory.tenants.services import change_tenant, tenant_named


class Command(DataCommand):
    help = "Change a tenant's rate limit, retention or search log. What is left out stays."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("tenant", help="the tenant's name; local mode's data is in `default`")
        add_terms(parser)

    def handle(self, *, tenant: str, **options: Any) -> None:
        change_tenant(tenant=tenant_named(tenant), **validated(TenantChange, given_terms(options)))
