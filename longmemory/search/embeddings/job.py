"""The background job that embeds stored texts, on one node at a time."""

import logging
import socket
import time
from datetime import timedelta

import numpy as np
from django.conf import settings
from django.db.models import Q
from django.db.models.functions import Now

from longmemory.core.db import sql
from longmemory.core.db.transactions import writing
from longmemory.core.errors import Unavailable
from longmemory.index.models import Scope
from longmemory.search.arrays import Floats, unit
from longmemory.search.embeddings import backlog, client, profiles, storage
from longmemory.search.embeddings.backlog import Stretch
from longmemory.search.embeddings.client import BatchFailed, ServiceFailed
from longmemory.search.embeddings.models import Lease, Progress
from longmemory.search.embeddings.profiles import Calibration
from longmemory.search.storage import tables

logger = logging.getLogger("longmemory.embeddings")

ROUND = 64  # entries between two looks at the backlog
TIMEOUT_SECONDS = 30
# A lease outlasts a call.
LEASE, RENEW_AFTER = timedelta(seconds=45), timedelta(seconds=10)
RUN_SECONDS = 5  # so that the job's metrics move during a long backlog
IDLE_SHARE = 0.05  # of a core, that looking through very many scopes may take
SHORTEST_TEXT = 40

# By profile, the vectors of a round that failed. Under a tight rate limit, none would ever end.
_unstored: dict[int, dict[str, Floats]] = {}


class LeaseTaken(Exception):
    """Another node runs the job."""


def embed_texts() -> None:
    deadline = time.monotonic() + RUN_SECONDS
    try:
        while embed_some() and time.monotonic() < deadline:
            pass
    except LeaseTaken:
        return
    except ServiceFailed as failure:
        time.sleep(failure.retry_after)
        raise


def embed_some() -> bool:
    """Whether more may be waiting."""
    if not (calibration := profiles.current()):
        hold_lease()
        profiles.measure(TIMEOUT_SECONDS)
        return True
    if profiles.is_due(calibration):
        confirm(calibration)
    start = time.thread_time()
    if not (stretches := next_stretches(calibration)):
        time.sleep((time.thread_time() - start) / IDLE_SHARE)
        return False
    wanted = {piece for each in stretches for pieces in each.pieces.values() for piece in pieces}
    earlier = _unstored.pop(calibration.profile, {})
    vectors = _unstored[calibration.profile] = {t: v for t, v in earlier.items() if t in wanted}
    for batch in sql.chunks(sorted(wanted - vectors.keys(), key=len), client.BATCH):
        vectors |= embed_or_split(calibration, batch)
    for stretch in stretches:
        store(calibration, stretch, vectors)
    _unstored.clear()
    return True


def next_stretches(calibration: Calibration) -> list[Stretch]:
    stretches, room, failure = list[Stretch](), ROUND, None
    for source, scope in backlog.waiting_scopes(calibration.profile):
        try:
            stretches.append(backlog.next_stretch(source, scope, room))
        except Unavailable as error:  # One tenant's unreadable passwords must not stop the others.
            failure = error
            continue
        if (room := room - max(len(stretches[-1].pieces), 1)) == 0:
            break
    if failure and not stretches:
        raise failure
    return stretches


def embed_or_split(calibration: Calibration, texts: list[str]) -> dict[str, Floats]:
    """One text that the service can't take must not hold up the rest for ever."""
    try:
        return dict(zip(texts, embed(calibration, texts), strict=True))
    except BatchFailed:
        confirm(calibration)  # This raises if the fault is not the texts'.
    if len(texts) == 1:
        return embed_shortened(calibration, texts[0])
    halves = texts[: len(texts) // 2], texts[len(texts) // 2 :]
    return embed_or_split(calibration, halves[0]) | embed_or_split(calibration, halves[1])


def embed_shortened(calibration: Calibration, text: str) -> dict[str, Floats]:
    """Whole once more, and then ever less of it."""
    for halvings in range(4):
        try:
            return {
                text: embed(calibration, [text[: max(len(text) >> halvings, SHORTEST_TEXT)]])[0]
            }
        except BatchFailed:
            confirm(calibration)
    logger.warning("The embeddings service refuses one text, which is left to match by its words.")
    return {}


def embed(calibration: Calibration, texts: list[str]) -> Floats:
    hold_lease()
    prefixed = [settings.CONFIG.embeddings_passage_prefix + text for text in texts]
    return calibration.checked(client.embed(prefixed, timeout=TIMEOUT_SECONDS))


def confirm(calibration: Calibration) -> None:
    hold_lease()
    profiles.confirm(calibration, TIMEOUT_SECONDS)


def store(calibration: Calibration, stretch: Stretch, vectors: dict[str, Floats]) -> None:
    blobs = {
        id_: storage.quantised(unit(np.sum(found, axis=0)) - calibration.text_centre)
        for id_, pieces in stretch.pieces.items()
        if (found := [len(piece) * vectors[piece] for piece in pieces if piece in vectors])
    }
    start, stop = stretch.serials.start, stretch.serials.stop
    with writing():
        if not Scope.objects.select_for_update().filter(pk=stretch.scope_id, entries__gt=0):
            return
        # A new revision makes every process catch up its copy.
        scope = tables.count_change(stretch.scope_id, entries=0, words=0, terms=0)
        if len(storage.embedded_ids(scope, calibration.profile)) != start:
            return  # Another node took over meanwhile.
        storage.replace(scope.ids[start:stop], blobs)
        Progress(scope_id=scope.id, profile=calibration.profile, next_serial=stop).save()


def hold_lease() -> None:
    """For longer than a call can take. A node that restarts takes its own lease back at once."""
    node = f"{socket.gethostname()}:{settings.CONFIG.data_dir}"
    ours = Q(node=node)
    if Lease.objects.filter(ours, expires_at__gt=Now() + (LEASE - RENEW_AFTER)).exists():
        return
    with writing("embeddings-lease"):
        if Lease.objects.filter(~ours, expires_at__gt=Now()).exists():
            raise LeaseTaken
        Lease(pk=1, node=node, expires_at=Now() + LEASE).save()
