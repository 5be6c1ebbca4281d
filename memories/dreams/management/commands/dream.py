from collections import Counter
from typing import Any

from django.core.management import CommandError, CommandParser

from longmemory.core import clock
from longmemory.core.commands import DataCommand
from longmemory.core.prompt import inline
from longmemory.tenants.actors import operator
from memories.dreams import planning, running, services
from memories.dreams.attempts import Failed
from memories.dreams.models import Dream
from stores.models import STORE_ID, Store


class Command(DataCommand):
    help = "Tidy a store now: merge repeats, drop expired notes and report conflicts."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("store", metavar="STORE", help="a store's id or name, or a user's id")
        parser.add_argument("--tenant", metavar="NAME", help="if several have a store of that name")
        parser.add_argument("--in-place", action="store_true", help="default: write a new store")
        parser.add_argument("--dry-run", action="store_true", help="list, and change nothing")

    def handle(
        self, *, store: str, tenant: str | None, in_place: bool, dry_run: bool, **options: Any
    ) -> str:
        found = find_store(store, tenant)
        return preview(found) if dry_run else tidy(found, in_place)


def find_store(name: str, tenant: str | None) -> Store:
    stores = Store.objects.filter(tenant__erased=False, archived_at=None)
    stores = stores.filter(tenant__name=tenant) if tenant else stores
    match list(stores.filter(**{"public_id" if STORE_ID.matches(name) else "name": name})[:10]):
        case [store]:
            return store
        case []:
            raise CommandError(f"No live store has the id or name {name!r}.")
        case several:
            ids = ", ".join(store.public_id for store in several)
            raise CommandError(f"Several stores are named {name!r}. Give an id: {ids}")


def preview(store: Store) -> str:
    try:
        planning.check_size(store)
    except Failed as failure:
        raise CommandError(failure) from None
    ignored = planning.dismissed(services.origin_of(store.public_id))
    proposals = list(planning.propose(store, clock.now(), ignored))
    lines = [
        f"{'ask' if is_question else 'delete'} ({kind}): "
        + (" or " if is_question else ", which repeats ").join(inline(n.path) for n in notes[::-1])
        for kind, notes, is_question in proposals
    ]
    counts = summary(Counter((each.kind, each.is_question) for each in proposals))
    return "\n".join([*lines, f"A dream would find {counts}. Nothing was changed."])


def tidy(store: Store, in_place: bool) -> str:
    # With no server running, nothing else would finish a dream that was cut short.
    for unfinished in running.waiting().filter(input_id=store.public_id):
        running.run(unfinished)
    dream = services.create_dream(
        actor=operator(store.tenant_id), store_id=store.public_id, in_place=in_place, claimed=True
    )
    running.run(dream)
    dream.refresh_from_db()
    if dream.status != Dream.Status.COMPLETED:
        cause = dream.error["message"] if dream.error else ""
        raise CommandError(f"Dream {dream.public_id}: {dream.status}. {cause}".strip())
    counts = summary(Counter(dream.findings.values_list("kind", "is_question")))
    return f"Dream {dream.public_id} found {counts}. The result is in {dream.output_id}."


def summary(counts: Counter[Any]) -> str:
    questions = sum(count for (_, is_question), count in counts.items() if is_question)
    repeats, expired = counts["duplicate", False], counts["expired", False]
    return f"{repeats:,} repeated, {expired:,} expired and {questions:,} to review"
