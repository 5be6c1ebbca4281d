"""`/memories` as one worker sees it: their own store, with a task's stores as folders in it."""

import heapq
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import unquote

from longmemory.core.db.transactions import writing
from longmemory.core.errors import Invalid, Refused
from longmemory.tenants.actors import Actor
from longmemory.tenants.models import Access
from longmemory.tenants.owners import owner_lock_key
from memories.models import Note
from memories.notes import listing, paths
from memories.notes.errors import PathConflict
from memories.notes.folders import notes_at, settled
from memories.notes.listing import Child
from stores.models import Mount, Store
from stores.mounts import MOUNT_MARK, ROOT
from stores.services import ensure_own_store, find_own_store
from stores.tasks import uses_shared_stores


@dataclass
class Place:
    """A path in a store. The store's own top is the empty path."""

    store: Store
    path: str

    def note(self) -> Note | None:
        return next(iter(self.store.notes.filter(path=self.path)), None) if self.path else None

    def exists(self) -> bool:
        return notes_at(self.store, self.path).exists()


@dataclass
class Files:
    actor: Actor
    owner_name: str
    mounts: Sequence[Mount]
    expects_mounts: bool  # True in a task and under MCP, even if no store is mounted.

    def locate(self, given: str) -> tuple[Mount | None, str]:
        """The mount that a path is in, if any, and the path within that store."""
        path = jailed(given)
        mount = next((m for m in self.mounts if f"{path}/".startswith(f"{m.path}/")), None)
        inner = path.removeprefix(mount.path if mount else ROOT)
        return mount, inner and paths.clean(inner)

    @cached_property
    def own_store(self) -> Store | None:
        return find_own_store(self.actor.tenant_id, self.owner_name)

    def place(self, given: str) -> Place | None:
        """Where a path is, unless that is in an own store that no write has made yet."""
        mount, path = self.locate(given)
        store = mount.store if mount else self.own_store
        return Place(store, path) if store else None

    def children(self, folder: str) -> Iterator[Child]:
        place = self.place(folder)
        found = listing.children(place.store.pk, place.path) if place else iter(())
        mounted = [
            Child(f"{mount.folder}/", *listing.totals(mount.store_id, ["/"])["/"])
            for mount in self.mounts_in(folder)
        ]
        return heapq.merge(found, sorted(mounted))

    def has_more_children(self, folder: str, count: int) -> bool:
        return any(listing.has_more_children(*place, count) for place in self.places_below(folder))

    def size(self, folder: str) -> int:
        return sum(
            listing.totals(store_id, [f"{path}/"])[f"{path}/"][1]
            for store_id, path in self.places_below(folder)
        )

    def mounts_in(self, folder: str) -> Sequence[Mount]:
        return self.mounts if jailed(folder) == ROOT else ()

    def places_below(self, given: str) -> list[tuple[int, str]]:
        """The store id and the path of each part of what is at a path."""
        own = [(place.store.pk, place.path)] if (place := self.place(given)) else []
        return own + [(mount.store_id, "") for mount in self.mounts_in(given)]

    def peek(self, given: str) -> tuple[str, Note | None]:
        """A path to change and its note, read without the lock, to make a draft from."""
        mount, path = self.locate(given)
        check_changeable(mount, path)
        with settled(*self.places_below(given)):
            return path, place.note() if (place := self.place(given)) else None

    @contextmanager
    def changing(self, *given: str) -> Iterator[list[Place]]:
        """One transaction on these paths' stores. If it fails, not even an own store is made."""
        located = [self.locate(path) for path in given]
        for mount, path in located:
            check_changeable(mount, path)
        with writing(owner_lock_key(self.actor.tenant_id, self.owner_name)):
            places = [Place(m.store, path) if m else self.own_place(path) for m, path in located]
            with writing(*(place.store.lock_key for place in places)), naming(located[-1][0]):
                yield places

    def own_place(self, path: str) -> Place:
        """A path meant for a shared store must not end up here, unseen by those who share it."""
        store = ensure_own_store(actor=self.actor, owner_name=self.owner_name)
        top = "/" + path.split("/")[1]
        if top.startswith(f"/{MOUNT_MARK}") and self.is_meant_as_mount(Place(store, top)):
            mounted = ", ".join(mount.path for mount in self.mounts) or "none"
            raise Refused(
                f'No store is mounted at {ROOT}{top}, and a name that starts with "{MOUNT_MARK}" '
                f"is kept for shared stores. Mounted now: {mounted}."
            )
        return Place(store, path)

    def is_meant_as_mount(self, top: Place) -> bool:
        if top.exists():
            return False
        return self.expects_mounts or uses_shared_stores(self.actor.tenant_id, self.owner_name)


def jailed(given: str) -> str:
    if len(given) > 4 * paths.MAX_BYTES:
        raise Invalid(paths.TOO_LONG)
    if not f"{given}/".startswith(f"{ROOT}/"):
        raise Invalid(f"A path must be {ROOT} or start with {ROOT}/.")
    decoded = given
    while decoded != (decoded := unquote(decoded)):
        pass
    if "\\" in decoded or ".." in decoded.split("/"):
        raise Invalid('A path holds no backslash and no ".." part, plain or percent-encoded.')
    return given.removesuffix("/")


def check_changeable(mount: Mount | None, path: str) -> None:
    if mount and mount.access == Access.READ_ONLY:
        raise Refused(f"{mount.path} is read-only in this task.")
    if not path:
        top = mount.path if mount else ROOT
        raise Refused(f"{top} itself can't be written, deleted or renamed. Name a path inside it.")


@contextmanager
def naming(mount: Mount | None) -> Iterator[None]:
    """Word a path conflict with the path that the model knows."""
    try:
        yield
    except PathConflict as conflict:
        taken = (mount.path if mount else ROOT) + conflict.extra["conflicting_path"]
        raise Refused(f"A path can't be both a file and a folder, and {taken} is a file.") from None
