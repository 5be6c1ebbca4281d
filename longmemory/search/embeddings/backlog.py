"""What is not yet embedded. A save records nothing for this: each scope keeps a cursor."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from django.conf import settings
from django.db.models import Case, F, Func, OuterRef, QuerySet, Sum, When

from longmemory.core.db.transactions import reading
from longmemory.index.models import Entry, Scope
from longmemory.search.embeddings import profiles, texts
from longmemory.search.embeddings.texts import TextSource
from longmemory.search.storage.tables import SERIAL_BITS
from longmemory.search.text.analysis import TRAITS


class Stretch(NamedTuple):
    """A scope's next entries."""

    scope_id: int
    serials: range
    pieces: dict[int, list[str]]  # by entry id, for those that have anything to send


def count_pending(**scopes: Any) -> int:
    """The entries that wait, in the scopes that pass this filter."""
    calibration = profiles.current()
    first = OuterRef("pk") * 2**SERIAL_BITS
    waiting = Entry.objects.filter(
        pk__gte=first + OuterRef("done"), pk__lt=first + OuterRef("next_serial")
    ).values(count=Func("pk", function="COUNT"))
    counts = (
        _behind(source, calibration.profile if calibration else 0)
        .filter(**scopes)
        .annotate(waiting=waiting)
        .aggregate(total=Sum("waiting", default=0))["total"]
        for source in texts.sources
    )
    return int(sum(counts))  # PostgreSQL's sum is a decimal.


def pending_stats(**scopes: Any) -> dict[str, int]:
    """Empty where there is no service."""
    return {"embeddings_pending": count_pending(**scopes)} if settings.CONFIG.embeddings_url else {}


def waiting_scopes(profile: int) -> Iterator[tuple[TextSource, Any]]:
    """The least behind first, so that a large upload delays no one's new memory."""
    columns = "pk", "tenant_id", "done", "next_serial"
    found = [
        (source, scope)
        for source in texts.sources
        for scope in _behind(source, profile).values_list(*columns, named=True)
    ]
    return iter(sorted(found, key=lambda pair: pair[1].next_serial - pair[1].done))


@reading()
def next_stretch(source: TextSource, scope: Any, count: int) -> Stretch:
    first = scope.pk << SERIAL_BITS
    waiting = Entry.objects.filter(pk__gte=first + scope.done, pk__lt=first + scope.next_serial)
    entries = list(waiting.order_by("pk").values_list("pk", "ref", "traits")[:count])
    stop = entries[-1][0] + 1 - first if len(entries) == count else scope.next_serial
    wholes = source.read(scope.tenant_id, [ref for _, ref, _ in entries])
    pieces = {id_: texts.pieces(_passage(wholes.get(ref, ""), t)) for id_, ref, t in entries}
    return Stretch(scope.pk, range(scope.done, stop), {k: v for k, v in pieces.items() if v})


def _passage(text: str, traits: bytes | memoryview) -> str:
    """An entry with no span is of the whole text."""
    (record,) = np.frombuffer(traits, TRAITS)
    return text[record["start"] : record["end"] or None]


def _behind(source: TextSource, profile: int) -> QuerySet[Any]:
    done = Case(
        When(embedded__profile=profile, then="embedded__next_serial"),
        default=0,
        output_field=Scope._meta.get_field("next_serial"),
    )
    return Scope.objects.annotate(done=done).filter(
        pk__in=source.owners.values("scope"),
        tenant__erased=False,
        entries__gt=0,
        next_serial__gt=F("done"),
    )
