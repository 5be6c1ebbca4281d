"""Load a folder's files as documents, and keep the documents in step with them."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from django.db.models import QuerySet

from documents import removal, services
from documents.models import Document, collection_lock_key
from documents.readers.formats import File
from documents.staging import Place, Stored
from longmemory.core.db import sql
from longmemory.core.db.transactions import writing
from longmemory.core.errors import Invalid, Refused, TooLarge
from longmemory.tenants.actors import Actor


class Found(NamedTuple):
    name: str  # Its path below the folder, so that namesakes in subfolders both stay.
    path: Path
    source: str


@dataclass
class Ingest:
    """One run. With `dry_run`, it notes what it would do and writes nothing."""

    actor: Actor
    place: Place
    sync: bool = False
    dry_run: bool = False
    encoding: str | None = None
    loaded: dict[str, Stored | None] = field(default_factory=dict)
    unchanged: set[str] = field(default_factory=set)
    removed: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    _unlisted: list[Path] = field(default_factory=list)  # Folders that couldn't be opened.

    def files_in(self, root: Path) -> Iterator[Found]:
        if not root.exists():
            raise Invalid(f"{root} does not exist.")
        source = _source(root)
        if not root.is_dir():
            yield Found(root.name, root, source)
            return
        for folder, folders, names in os.walk(root, onerror=self._skip_folder):
            folders[:] = _visible(folders)
            for path in (Path(folder, name) for name in _visible(names)):
                yield Found(path.relative_to(root).as_posix(), path, source)

    def load(self, found: Found) -> None:
        try:
            self._load(*found)
        except (Invalid, Refused, TooLarge) as error:
            self.skipped.append(error.message)
        except OSError as error:
            self.skipped.append(str(error))

    def remove_missing(self, root: Path, files: list[Found]) -> None:
        """Only of documents that came from this folder, and not where it couldn't be listed."""
        names = {found.name for found in files}
        ours = self._documents().filter(source=_source(root))
        missing = [
            name
            for name in ours.order_by("name").values_list("name", flat=True)
            if name not in names and not any(map((root / name).is_relative_to, self._unlisted))
        ]
        self.removed += missing
        for some in sql.chunks([] if self.dry_run else missing):
            for document in ours.filter(name__in=some)[:1]:
                removal.remove(document.collection, ours.filter(name__in=some))

    def _load(self, name: str, path: Path, source: str) -> None:
        if name in self.loaded or name in self.unchanged:
            raise Invalid(f'"{path}" has the name of another file that was just loaded.')
        if not path.is_file():
            raise Invalid(f'"{name}" is not a regular file.')
        services.check_size(services.check_name(name), path.stat().st_size)
        file = File(name, path.read_bytes(), encoding=self.encoding)
        same = self._documents().filter(name=name, digest=services.digest_of(file))
        if self.sync and (sources := list(same.values_list("source", flat=True))):
            self.unchanged.add(name)
            if sources != [source] and not self.dry_run:  # The folder has moved.
                with writing(collection_lock_key(self.actor.tenant_id, *self.place)):
                    same.update(source=source)
        elif self.dry_run:
            services.read_file(actor=self.actor, file=file)
            self.loaded[name] = None
        else:
            (self.loaded[name],) = services.upload_documents(
                actor=self.actor, files=[file], source=source, **self.place._asdict()
            )

    def _documents(self) -> QuerySet[Document]:
        return Document.objects.filter(
            collection__tenant_id=self.actor.tenant_id,
            collection__name=self.place.knowledge_base,
            collection__owner__name=self.place.owner_name,
        )

    def _skip_folder(self, error: OSError) -> None:
        self.skipped.append(str(error))
        self._unlisted.append(Path(error.filename))


def _source(root: Path) -> str:
    return root.resolve().as_uri()


def _visible(names: list[str]) -> list[str]:
    """Office keeps a lock file, such as `~$plan.docx`, beside each open one."""
    return sorted(name for name in names if not name.startswith((".", "~$")))
