"""An imported row keeps its id, unless another store has it. Then it gets a stand-in.

A stand-in is the same each time, so that a second import knows the row again.
"""

from collections.abc import Callable, Collection

from django.utils.crypto import salted_hmac

from longmemory.core.ids import IdKind
from memories.models import NOTE_ID, VERSION_ID, Version
from stores.models import Store

CLAIMING = "imported ids"  # The subject of a write that takes such ids.


def note_ids(store: Store, wanted: Collection[str]) -> dict[str, str]:
    # A note's id lives on in its versions, and every live note has one.
    return choose(store, wanted, NOTE_ID, "note_id")


def version_ids(store: Store, wanted: Collection[str]) -> dict[str, str]:
    return choose(store, wanted, VERSION_ID, "public_id")


def choose(store: Store, wanted: Collection[str], kind: IdKind, column: str) -> dict[str, str]:
    options = {given: (given, stand_in(store, given)) for given in wanted}
    rows = Version.objects.filter(**{f"{column}__in": [i for two in options.values() for i in two]})
    holders = dict(rows.values_list(column, "store_id").distinct())
    return {given: best(two, holders, store.pk, kind) for given, two in options.items()}


def best(
    options: tuple[str, str], holders: dict[str, int], store_id: int, new: Callable[[], str]
) -> str:
    ours = [option for option in options if holders.get(option) == store_id]
    free = [option for option in options if option not in holders]
    return [*ours, *free, new()][0]


def stand_in(store: Store, given: str) -> str:
    keyed = salted_hmac(CLAIMING, f"{store.pk}:{given}", algorithm="sha256")
    return given[:-20] + keyed.hexdigest()[:20]
