"""`/memories` as one worker sees it: their own store, with a task's stores as folders in it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from urllib.parse import unquote

from longmemory.core.db.transactions import writing
from longmemory.core.errors import Invalid, Refused
from longmemory.tenants.actors import Actor
from longmemory.tenants.models import Access
from longmemory.tenants.owners import owner_lock_key
from memories.models import Note
from memories.notes import paths
from memories.notes.errors import PathConflict
from memories.notes.folders import notes_at
from memories.notes.listing import sizes_below
from stores.models import Mount, Store
from stores.mounts import ROOT
from stores.services import ensure_own_store, find_own_store


@dataclass
class Place:
    """A path in a store. The store's own top is the empty path."""

    store: Store
    path: str

    def note(self) -> Note | None:
        return self.store.notes.filter(path=self.path).first()

    def exists(self) -> bool:
        return notes_at(self.store, self.path).exists()


@dataclass
class Files:
    actor: Actor
    owner_name: str
    mounts: Sequence[Mount]

    def locate(self, given: str) -> tuple[Mount | None, str]:
        """The mount that a path is in, if any, and the path within that store."""
        path = jailed(given)
        mount = next((m for m in self.mounts if f"{path}/".startswith(f"{m.path}/")), None)
        inner = path.removeprefix(mount.path if mount else ROOT)
        return mount, inner and paths.clean(inner)

    def store_of(self, mount: Mount | None) -> Store | None:
        return mount.store if mount else find_own_store(self.actor.tenant_id, self.owner_name)

    def peek(self, given: str) -> tuple[str, Note | None]:
        """A path to change and its note, read without the lock, to make a draft from."""
        mount, path = self.locate(given)
        check_changeable(mount, path)
        store = self.store_of(mount)
        return path, Place(store, path).note() if store else None

    def read(self, given: str) -> Note | list[tuple[str, int]] | None:
        """The note at a path, or the sizes of a folder's files by relative path, or nothing."""
        mount, path = self.locate(given)
        store = self.store_of(mount)
        if store and path and (note := Place(store, path).note()):
            return note
        sizes = sizes_below(store.pk, path) if store else []
        if not (mount or path):
            for each in self.mounts:
                sizes += sizes_below(each.store_id, "", under=f"{each.folder}/")
        return sizes if sizes or not path else None

    @contextmanager
    def changing(self, *given: str) -> Iterator[list[Place]]:
        """One transaction on these paths' stores. If it fails, not even an own store is made."""
        located = [self.locate(path) for path in given]
        for mount, path in located:
            check_changeable(mount, path)
        with writing(owner_lock_key(self.actor.tenant_id, self.owner_name)):
            places = [Place(m.store if m else self.own_store(), path) for m, path in located]
            with writing(*(place.store.lock_key for place in places)), naming(located[-1][0]):
                yield places

    def own_store(self) -> Store:
        return ensure_own_store(actor=self.actor, owner_name=self.owner_name)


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
        rival = (mount.path if mount else ROOT) + conflict.extra["conflicting_path"]
        raise Refused(f"A path can't be both a file and a folder, and {rival} is a file.") from None
