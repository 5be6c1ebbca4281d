"""Starting, cancelling and archiving dreams."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import timedelta

from django.db.models import QuerySet

from longmemory.core import clock
from longmemory.core.db.transactions import writing
from longmemory.core.errors import Conflict, NotFound, Refused
from longmemory.tenants.actors import Actor
from memories.dreams.models import Dream
from memories.models import Conversation
from stores import services as stores
from stores.models import Store
from stores.services import update

DREAM_NOT_FOUND = "Dream not found."
NO_MODEL = {"id": "none", "speed": "standard"}
LEASE = timedelta(seconds=10)
MAX_UNENDED = 100


def create_dream(
    *,
    actor: Actor,
    store_id: str,
    session_ids: Sequence[str] = (),
    in_place: bool = False,
    model: Mapping[str, str] = NO_MODEL,
    claimed: bool = False,
) -> Dream:
    """Queue a dream. One that is `claimed` is for the caller to run."""
    if not (store := Store.objects.filter(tenant=actor.tenant_id, public_id=store_id).first()):
        raise NotFound(stores.STORE_NOT_FOUND)
    found = conversations(actor.tenant_id, session_ids).values_list("public_id", flat=True)
    if missing := set(session_ids).difference(found):
        raise NotFound(f"Conversation {min(missing)} not found.")
    stores.check_texts(actor, model=model["id"])
    with stores.locked(store) as store:
        stores.check_live(store.archived_at)
        unended = Dream.objects.filter(tenant=actor.tenant_id, ended_at=None)
        if in_place and (other := unended.filter(input_id=store_id, in_place=True).first()):
            raise Conflict(f"Dream {other.public_id} is still changing this store in place.")
        if unended.count() >= MAX_UNENDED:
            raise Refused(f"{MAX_UNENDED} dreams are waiting already. Cancel some, or wait.")
        return Dream.objects.create(
            tenant_id=actor.tenant_id,
            input_id=store_id,
            origin_id=origin_of(store_id),
            session_ids=sorted(session_ids),
            in_place=in_place,
            model=model,
            created_by=actor.id,
            leased_until=clock.now() + LEASE * claimed,
        )


def origin_of(store_id: str) -> str:
    """The store that dreams copied this one from, directly or not, or else itself."""
    maker = Dream.objects.filter(output_id=store_id).first()
    return maker.origin_id if maker else store_id


def conversations(tenant_id: int, session_ids: Sequence[str]) -> QuerySet[Conversation]:
    found = Conversation.objects.filter(public_id__in=session_ids, store__tenant=tenant_id)
    return found.select_related("store__owner").order_by("created_at", "id")


def cancel_dream(*, actor: Actor, dream: Dream) -> Dream:
    """Stop a dream. What it has written stays, and it writes no more."""
    with locked(dream) as dream:
        if not dream.ended_at:
            update(dream, status=Dream.Status.CANCELED, ended_at=clock.now())
        elif dream.status != Dream.Status.CANCELED:
            raise Refused(f"This dream has {dream.status}, so it can't be canceled.")
    return dream


def archive_dream(*, actor: Actor, dream: Dream) -> Dream:
    with locked(dream) as dream:
        check_ended(dream)
        if not dream.archived_at:
            update(dream, archived_at=clock.now())
    return dream


def check_ended(dream: Dream) -> None:
    if not dream.ended_at:
        raise Refused(f"This dream is {dream.status}. Wait for it to end, or cancel it.")


@contextmanager
def locked(dream: Dream) -> Iterator[Dream]:
    """The dream as it is under its lock, which is taken before a store's."""
    with writing(dream.lock_key):
        if not (fresh := Dream.objects.filter(pk=dream.pk, tenant__erased=False).first()):
            raise NotFound(DREAM_NOT_FOUND)
        yield fresh
