"""Reviewing findings as an agent: only in its own store and in those that it may write to."""

from collections.abc import Mapping, Sequence
from itertools import islice

from longmemory.core.db import sql
from longmemory.core.errors import NotFound
from longmemory.core.prompt import inline
from longmemory.tenants.actors import Actor
from longmemory.tenants.models import Access
from memories.dreams import findings
from memories.dreams.models import Finding
from memories.dreams.review import Side, with_notes
from stores.models import Mount, Store
from stores.mounts import ROOT
from stores.services import find_own_store

SHOWN, SHOWN_CHARS = 10, 500


def writable_stores(actor: Actor, owner_name: str, mounts: Sequence[Mount]) -> dict[Store, str]:
    """Each with the folder at which the agent sees it."""
    own = find_own_store(actor.tenant_id, owner_name)
    shared = {each.store: each.path for each in mounts if each.access == Access.READ_WRITE}
    return ({own: ROOT} if own else {}) | shared


def describe_open(stores: Mapping[Store, str]) -> str:
    folders = {store.pk: folder for store, folder in stores.items()}
    waiting = (
        (finding, sides)
        for some in sql.chunks(findings.open_questions(stores), 50)
        for finding, sides in with_notes(some)
        if all(side.is_live for side in sides)
    )
    lines = [
        line
        for finding, sides in islice(waiting, SHOWN)
        for line in [
            f"{finding.public_id} ({finding.kind})",
            *(describe(side, folders[finding.store_id]) for side in sides),
        ]
    ]
    return "\n".join(lines) or "Nothing to review."


def describe(side: Side, folder: str) -> str:
    text = inline(f"{folder}{side.path}: {(side.text or '')[:SHOWN_CHARS]}")
    return f"- {side.id} [{side.at:%Y-%m-%d}] {text}"


def settle(actor: Actor, stores: Mapping[Store, str], finding_id: str, keep: str | None) -> None:
    if not (finding := Finding.objects.filter(public_id=finding_id, store__in=stores).first()):
        raise NotFound(findings.FINDING_NOT_FOUND)
    findings.settle_finding(actor=actor, finding=finding, keep=keep)
