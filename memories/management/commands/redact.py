from typing import Any

from django.core.management import CommandParser
from tqdm import tqdm

from longmemory.core.commands import DataCommand
from longmemory.tenants.actors import operator
from longmemory.tenants.models import Tenant
from longmemory.tenants.services import tenant_named
from memories.models import Version
from memories.notes.redaction import redact_containing


class Command(DataCommand):
    help = "Redact every past version that holds a text, and list the notes that still hold it."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--containing", required=True, metavar="TEXT", help="case matters")
        parser.add_argument("--tenant", metavar="NAME", help="default: every tenant")
        parser.add_argument("--dry-run", action="store_true", help="count, and redact nothing")

    def handle(self, *, containing: str, tenant: str | None, dry_run: bool, **options: Any) -> str:
        tenants = Tenant.objects.all() if tenant is None else [tenant_named(tenant)]
        to_read = Version.objects.filter(store__tenant__in=tenants, redacted_at=None).count()
        total, live = 0, []
        with tqdm(total=to_read, unit=" versions", delay=1, leave=False) as progress:
            for each in tenants:
                actor = operator(each.pk)
                for sweep in redact_containing(actor=actor, text=containing, dry_run=dry_run):
                    progress.update(sweep.read)
                    total += sweep.redacted
                    live += [f"{n.store.public_id} {n.public_id} {n.path}" for n in sweep.live]
        did = "Would redact" if dry_run else "Redacted"
        lines = [f"{did} {total:,} version{'s' * (total != 1)}."]
        if live:
            lines += [
                "These notes still hold the text. Change or delete them, then run this again:"
            ]
        return "\n".join(lines + live)
